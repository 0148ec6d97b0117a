"""`gnnrr remove`."""

import logging
from argparse import Namespace

from gnnrr.batch.remove import remove

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> int:
    count = remove(arguments.collection, arguments.ids, arguments.force)
    logger.info("removed %d judgment%s from %s", count, "" if count == 1 else "s", arguments.collection)
    return 0
