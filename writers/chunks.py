"""Chunks for retrieval systems: runs of whole sentences with one role."""

import re
from collections.abc import Iterator
from typing import Any

from gnnrr.results.filtering import kept_roles
from gnnrr.results.types import Result, ResultSentence
from gnnrr.writers.base import Writer, pages_of
from gnnrr.writers.data import to_json

MAX_WORDS = 300
_WORD = re.compile(r"\S+")

_Piece = tuple[int, int, int, ResultSentence]  # its start, end and number of words, and the sentence that it is of


def _pieces(result: Result, max_words: int) -> Iterator[_Piece]:
    """Each sentence, cut between words if it is too long. Sentences that were given may overlap or leave gaps."""
    text, rows, reached = result["text"], sorted(result["sentences"], key=lambda row: row["start"]), 0
    whole = kept_roles(result) is None  # or else the gaps were asked for
    for index, row in enumerate(rows):
        start = reached if whole else max(reached, row["start"])
        end = len(text) if whole and index == len(rows) - 1 else row["end"]
        words = [word.span() for word in _WORD.finditer(text, start, end)]
        for first in range(0, len(words), max_words):
            part = words[first : first + max_words]
            yield part[0][0], part[-1][1], len(part), row
        reached = max(reached, end)


def chunks(result: Result, max_words: int = MAX_WORDS) -> list[dict[str, Any]]:
    """A result's chunks, in order. They never overlap, and cover all of its text but white space.

    A chunk has one role, and is quoted throughout or not at all. Only a sentence over `max_words` is cut.
    """
    if not isinstance(max_words, int) or max_words < 1:
        raise ValueError(f"max_words must be a whole number above 0, not {max_words!r}")
    runs: list[list[_Piece]] = []
    size = 0
    for piece in [] if "error" in result else _pieces(result, max_words):
        start, _, words, row = piece
        last = runs[-1][-1] if runs else None
        alike = last and (last[3]["role"], last[3]["quoted"]) == (row["role"], row["quoted"])
        if not (last and alike and size + words <= max_words and not result["text"][last[1] : start].strip()):
            runs.append([])
            size = 0
        runs[-1].append(piece)
        size += words
    return [
        {
            "id": result.get("id"),
            "case": result.get("case", {}),
            "role": run[0][3]["role"],
            "start": run[0][0],
            "end": run[-1][1],
            "text": result["text"][run[0][0] : run[-1][1]],
            "paragraphs": list(dict.fromkeys(row["paragraph"] for *_, row in run if row["paragraph"])),
            "pages": sorted({page for *_, row in run for page in pages_of(row, result)}),
            "quoted": run[0][3]["quoted"],
            **({"only_roles": roles} if (roles := kept_roles(result)) else {}),
        }
        for run in runs
    ]


class ChunksWriter(Writer):
    extension = "jsonl"

    def document(self, result: Result, number: int) -> str:
        return "".join(to_json(chunk) + "\n" for chunk in chunks(result))
