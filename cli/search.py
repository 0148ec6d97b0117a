"""`gnnrr search`."""

import logging
import shutil
import sys
import textwrap
from argparse import Namespace
from typing import Any

from gnnrr.store.api import Store
from gnnrr.writers.base import case_line, name_of, outcome_of, place_of, title_of
from gnnrr.writers.data import to_json
from gnnrr.writers.escaping import for_terminal

logger = logging.getLogger(__name__)

_CONDITIONS = ("roles", "cites", "provision", "outcome", "court", "since", "until")


def _lines(hit: Any, number: int) -> list[str]:
    outcome = (outcome_of(hit) or "").replace("_", " ")
    about = [case_line(hit, ("court", "date", "citation")), outcome, name_of(hit) if hit["case"].get("title") else ""]
    lines = [f"{number}. {title_of(hit)}", " · ".join(filter(None, about))]
    if "only_roles" in hit:
        lines.append(f"stored with --roles: only {', '.join(hit['only_roles'])}")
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
    conditions = {name: getattr(arguments, name) for name in _CONDITIONS}
    question = " ".join(arguments.words).strip() or None
    number = 0
    for number, hit in enumerate(Store(arguments.store).search(question, limit=arguments.limit + 1, **conditions), 1):
        if number > arguments.limit:
            logger.info("these are the first %d; --limit shows more", arguments.limit)
        else:
            text = to_json(hit) if arguments.json else "\n".join([*_lines(hit, number), ""])
            sys.stdout.buffer.write(f"{text}\n".encode(errors="backslashreplace"))
            sys.stdout.buffer.flush()
    if not number:
        logger.info("no judgment was found")
    return 0
