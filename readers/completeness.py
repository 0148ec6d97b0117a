"""Notice that a file has fewer pages than its own labels count."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gnnrr.results.types import Problem

_LABEL = re.compile(r"\bpage\s+(?:no\.? ?)?(\d{1,4}) ?(?:of|/) ?(\d{1,4})\b(?! [a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Missing:
    warning: Problem
    is_at_end: bool


def _label(lines: Sequence[str]) -> tuple[int, int] | None:
    """Return a page's number and the total. A sentence that cites a page of something else is no label."""
    for line in lines:
        match = _LABEL.search(line)
        if match and sum(word.islower() for word in line.split()) <= 4 and 0 < int(match[1]) <= int(match[2]):
            return int(match[1]), int(match[2])
    return None


def _missing(message: str, is_at_end: bool) -> Missing:
    return Missing({"code": "missing_pages", "message": f"{message}; get the whole judgment"}, is_at_end)


def missing_pages(margins: Sequence[Sequence[str]], is_whole_file: bool = True) -> Missing | None:
    """`margins` are the lines at the top and the bottom of each page, or only of the last."""
    labels = [(index, *label) for index, lines in enumerate(margins) if (label := _label(lines))]
    if not labels or 2 * len(labels) < len(margins):
        return None
    index, number, total = labels[-1]
    if number + len(margins) - 1 - index < total:
        return _missing(f'it stops at "Page {number} of {total}", so its order may be missing', True)
    if is_whole_file and len(margins) < total:
        return _missing(f"it has only {len(margins)} of its {total} pages", False)
    return None
