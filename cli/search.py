"""`gnnrr search`."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from dataclasses import fields
from itertools import islice
from typing import Any

from gnnrr.cli.printing import print_entry
from gnnrr.readers.errors import UsageError
from gnnrr.store.conditions import Query
from gnnrr.store.database import open_to_read
from gnnrr.store.search import Search
from gnnrr.writers.base import case_line, name_of, outcome_of, title_of
from gnnrr.writers.history import overruled_note, pinpoint

logger = logging.getLogger(__name__)

_HOLDING_LINES = 1


def _passage(passage: Any, kind: str | None) -> str:
    notes = [pinpoint(passage), kind, passage["quoted"] and "quoted"]
    return f"[{', '.join(filter(None, notes))}] {passage['text']}"


def _lines(hit: Any, number: int, shows_holding: bool) -> Iterator[str]:
    court = case_line(hit, ("forum",)) or case_line(hit, ("court",))
    outcome = (outcome_of(hit) or "").replace("_", " ")
    about = [court, case_line(hit, ("date", "citation")), outcome, name_of(hit) if hit["case"].get("title") else ""]
    yield f"{number}. {title_of(hit)}"
    yield " · ".join(filter(None, about))
    if hit["overruled"]:
        yield overruled_note(hit["overruled"])
    if "only_roles" in hit:
        yield f"stored with --roles: only {', '.join(hit['only_roles'])}"
    yield from (f"{item['treatment'] or 'cited'}: {item['name']}" for item in hit.get("cites", ()))
    for item in hit.get("provisions", ()):
        if "counterpart_of" in item:
            yield f"cites {item['name']}, the counterpart of {item['counterpart_of']}"
    holding = hit["holding"][:_HOLDING_LINES] if shows_holding else []
    yield from (_passage(passage, "holding") for passage in holding)
    yield from (_passage(passage, passage["role"]) for passage in hit["passages"] if passage not in holding)
    if hit["missing"]:
        yield f"lacks: {', '.join(hit['missing'])}"


def _write(search: Search, keys: list[int], arguments: Namespace) -> None:
    from gnnrr.batch.destination import Destination
    from gnnrr.batch.notes import is_note, write_note, write_results
    from gnnrr.store.research import note_on

    destination = Destination.parse(arguments.output, arguments.format, arguments.force)
    if not keys:
        logger.info("nothing was written")
    elif is_note(destination) and not arguments.format:
        write_note(note_on(search.citator, search.query, keys), destination, arguments.store)
    else:
        write_results(search.citator, keys, destination)


def run(arguments: Namespace) -> int:
    is_written = bool(arguments.output or arguments.format)
    if is_written and arguments.json:
        raise UsageError("--json prints the hits; for whole results in a file, give -o FILE.jsonl alone")
    options = {field.name: getattr(arguments, field.name, None) for field in fields(Query)}
    query = Query(**options | {"words": " ".join(arguments.words).strip() or None})  # type: ignore[arg-type]
    with closing(open_to_read(arguments.store)) as store:
        search = Search(store, query)
        hits = list(islice(search.hits(), arguments.limit + 1))
        if is_written:
            _write(search, [hit["key"] for hit in hits[: arguments.limit]], arguments)
    for number, hit in enumerate(() if is_written else hits[: arguments.limit], 1):
        print_entry(hit, _lines(hit, number, shows_holding=bool(search.ranking)), arguments.json)
    for note in search.notes:
        logger.info("%s", note)
    if hits[arguments.limit :]:
        logger.info("these are the first %d; --limit shows more", arguments.limit)
    return 0
