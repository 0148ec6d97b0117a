"""`gnnrr cluster`."""

import logging
from argparse import Namespace

from gnnrr.batch.cluster import label_on_ray

logger = logging.getLogger(__name__)

_OPTIONS = "resume force workers address gpus scores text_column id_column encoding".split()
_LOADING = "model device precision convention ocr".split()


def run(arguments: Namespace) -> int:
    options = {name: getattr(arguments, name) for name in _OPTIONS + _LOADING}
    done, failed = label_on_ray(arguments.inputs, arguments.output, **options)
    advice = f"; {failed} rows have an `error`" if failed else ""
    logger.info("labelled %d of %d judgments into %s%s", done, done + failed, arguments.output, advice)
    return 1 if failed else 0
