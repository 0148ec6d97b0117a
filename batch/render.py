"""Turn stored results into any output, with no model."""

import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from gnnrr.batch.destination import Destination
from gnnrr.batch.journal import StoreJournal
from gnnrr.batch.output import Output, check_roles, chosen_roles, room_or_advice, writer_for
from gnnrr.batch.stored import stored_results
from gnnrr.law.roles import ROLES
from gnnrr.readers.errors import InputError, UserError
from gnnrr.results.types import Result
from gnnrr.writers.base import Writer, has_scores
from gnnrr.writers.data import JsonLinesWriter

logger = logging.getLogger(__name__)

_LOSSLESS = ("jsonl", "parquet", "sqlite")


def _role_set(result: Result) -> list[str]:
    """The first release did not record a label set of the user's own, so its roles must tell."""
    rows = result.get("sentences", [])
    found = list(dict.fromkeys([*(rows[0].get("scores", ()) if rows else ()), *(row["role"] for row in rows)]))
    return result.get("role_set") or (list(ROLES) if set(found) <= set(ROLES) else found)


def render(inputs: list[Path], destination: Destination, roles: list[str] | None) -> int:
    """As `label` would with the options that the results record. Returns how many are failures, or unreadable."""
    check_roles(destination, roles)
    destination.check(inputs)
    first: Result = {}
    unreadable, lacking = 0, set[str]()

    def results() -> Iterator[Result]:
        nonlocal first, unreadable
        for item in (item for path in inputs for item in stored_results(path, destination.is_output)):
            if isinstance(item, InputError):
                logger.error("%s", item)
                unreadable += 1
                continue
            if "error" in item:
                logger.error("%s", item["error"]["message"])
            else:
                first = first or item
                kept = item.get("options", {}).get("roles")
                check_roles(destination, kept)
                lacking.update(role for role in writer().view.keep or () if kept and role not in kept)
            yield item

    @cache
    def writer() -> Writer:
        known, scores = _role_set(first), destination.format in _LOSSLESS or has_scores(first)
        return writer_for(destination, known, chosen_roles(roles, known) if first else None, scores)

    def store() -> StoreJournal | None:
        if destination.path and destination.format == "sqlite":
            return StoreJournal(destination.path, JsonLinesWriter(writer().view), resume=False)
        return None

    with destination.locked(), room_or_advice(destination, resumable=False):
        done, failed = Output(destination, inputs, writer, store).write(results())
    if lacking:
        logger.warning("some results were stored with --roles, and have no %s", ", ".join(sorted(lacking)))
    if not done + failed + unreadable:
        raise UserError(f"{inputs[0]}: it holds no results; give what `gnnrr label` wrote")
    return failed + unreadable
