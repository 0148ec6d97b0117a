"""`gnnrr search`."""

import logging
import re
import shutil
import sys
import textwrap
from argparse import Namespace
from calendar import monthrange
from contextlib import suppress
from datetime import date
from typing import Any

from gnnrr.batch.search.finding import Query, search
from gnnrr.readers.errors import UsageError
from gnnrr.writers.base import case_line, name_of, outcome_of, place_of, title_of
from gnnrr.writers.data import to_json
from gnnrr.writers.escaping import for_terminal

logger = logging.getLogger(__name__)


def _day(text: str | None, flag: str) -> str | None:
    """A year or a month counts whole. Where the year comes last, the day comes first, as in a judgment."""
    if text is None:
        return None
    parts = re.split(r"[-./]", text.strip())
    with suppress(ValueError, OverflowError):
        year, *rest = map(int, parts if len(parts[0]) == 4 else parts[::-1])
        month = rest[0] if rest else 1 if flag == "--since" else 12
        day = rest[1] if rest[1:] else 1 if flag == "--since" else monthrange(year, month)[1]
        if year > 1000 and len(rest) <= 2:
            return date(year, month, day).isoformat()
    raise UsageError(f"{flag}: {text!r} is not a date; write it as 2024-03-12, 2024-03 or 2024")


def _lines(hit: Any, number: int) -> list[str]:
    outcome = (outcome_of(hit) or "").replace("_", " ")
    about = [case_line(hit, ("court", "date", "citation")), outcome, name_of(hit) if hit["case"].get("title") else ""]
    lines = [f"{number}. {title_of(hit)}", " · ".join(filter(None, about))]
    lines += [f"{item['treatment'] or 'cited'}: {item['name']}" for item in hit.get("cites", ())]
    for passage in hit["passages"]:
        place = f"footnote {passage['footnote']}" if "footnote" in passage else f"sentence {passage['sentence']}"
        notes = [place_of(passage) or place, passage["role"], passage["quoted"] and "quoted"]
        lines.append(f"[{', '.join(filter(None, notes))}] {passage['text']}")
    title, *rest = map(for_terminal, filter(None, lines))
    if not sys.stdout.isatty():
        return [title, *(f"   {line}" for line in rest)]
    width = max(shutil.get_terminal_size().columns, 30)
    return [title, *(textwrap.fill(line, width, initial_indent="   ", subsequent_indent="     ") for line in rest)]


def run(arguments: Namespace) -> int:
    query = Query(
        " ".join(arguments.words).strip() or None,
        **{name: getattr(arguments, name) for name in ("roles", "cites", "provision", "outcome", "court")},
        since=_day(arguments.since, "--since"),
        until=_day(arguments.until, "--until"),
    )
    number = 0
    for number, hit in enumerate(search(arguments.store, query, arguments.limit + 1), 1):
        if number > arguments.limit:
            logger.info("these are the first %d; --limit shows more", arguments.limit)
        else:
            text = to_json(hit) if arguments.json else "\n".join([*_lines(hit, number), ""])
            sys.stdout.buffer.write(f"{text}\n".encode(errors="backslashreplace"))
            sys.stdout.buffer.flush()
    if not number:
        logger.info("no judgment was found")
    return 0
