"""`gnnrr cited`."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing

from gnnrr.cli.printing import print_entry
from gnnrr.readers.errors import UsageError
from gnnrr.store.cited import Citator
from gnnrr.store.database import open_to_read
from gnnrr.writers.history import (
    STATUS_TITLES,
    History,
    counted,
    court_line,
    full_name,
    not_in_store,
    pinpoint,
    scope_line,
    treatment_title,
)

logger = logging.getLogger(__name__)


def _lines(history: History) -> Iterator[str]:
    yield full_name(history)
    yield f"{STATUS_TITLES[history['status']]}; cited by {counted(len(history['cited_by']), 'judgment')}."
    for one in history["cited_by"]:
        judgment = " · ".join(filter(None, [one["case"]["title"] or one["id"], court_line(one["case"])]))
        yield f"{treatment_title(one)}: {judgment}"
        if one["text"]:
            yield f"[{pinpoint(one)}{', quoted' if one['quoted'] else ''}] {one['text']}"


def _write(citator: Citator, asked: str, histories: list[History], arguments: Namespace) -> None:
    from gnnrr.batch.destination import Destination
    from gnnrr.batch.notes import is_note, write_note, write_results
    from gnnrr.writers.research import history_note

    destination = Destination.parse(arguments.output, None, arguments.force)
    if is_note(destination):
        write_note(history_note(asked, histories, citator.scope), destination, arguments.store)
    elif keys := list(dict.fromkeys(one["key"] for history in histories for one in history["cited_by"])):
        write_results(citator, keys, destination)


def run(arguments: Namespace) -> int:
    if arguments.output and arguments.json:
        raise UsageError("--json prints the history; for a file, redirect it, or give -o alone")
    asked = " ".join(arguments.case)
    with closing(open_to_read(arguments.store)) as store:
        citator = Citator(store)
        histories = list(citator.histories(asked))
        if arguments.output and histories:
            _write(citator, asked, histories, arguments)
        closing_lines = [*([] if histories else [not_in_store(asked)]), scope_line(citator.scope)]
    for history in () if arguments.output else histories:
        print_entry(history, _lines(history), arguments.json)
    for line in closing_lines:
        if arguments.json or arguments.output:
            logger.info("%s", line)
        else:
            print_entry(None, [line], as_json=False)
    return 0
