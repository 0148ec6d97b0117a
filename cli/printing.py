"""Print an entry of an answer: a line of JSON, or a title with indented lines."""

import shutil
import sys
import textwrap
from collections.abc import Iterable
from typing import Any

from gnnrr.writers.base import encoded
from gnnrr.writers.data import to_json
from gnnrr.writers.escaping import for_terminal


def _indented(line: str) -> str:
    if not sys.stdout.isatty():
        return f"   {line}"
    return textwrap.fill(
        line, max(shutil.get_terminal_size().columns, 30), initial_indent="   ", subsequent_indent="     "
    )


def print_entry(entry: Any, lines: Iterable[str], as_json: bool) -> None:
    title, *rest = map(for_terminal, filter(None, lines))
    text = to_json(entry) if as_json else "\n".join([title, *map(_indented, rest), ""])
    sys.stdout.buffer.write(encoded(f"{text}\n"))
    sys.stdout.buffer.flush()
