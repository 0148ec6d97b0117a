"""The operative order: the sentences that the network calls the ruling, with the rest of any list that they are in."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from gnnrr.law.roles import OTHERS_WORDS
from gnnrr.results.types import ResultSentence, ResultSpan
from gnnrr.text.headings import is_heading
from gnnrr.text.normalising import Span
from gnnrr.text.structure import parts_of

LIST_ITEM = re.compile(r"\W?\(?(?:[a-z]|[ivx]{1,5})[.)]|\(\d{1,2}\)|\d{1,3}\.\d|•", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\b(?:above|aforesaid|aforementioned|foregoing|these) terms\b|\bterms (?:\w+ )?above", re.I)
_GAP = 4  # sentences of other roles that may stand inside an order
_LONGEST_LIST = 80  # sentences


def _leads_in(row: ResultSentence) -> bool:
    return row["text"].rstrip().endswith((":", "–", "-"))


def _list_before(rows: Sequence[ResultSentence], index: int) -> int:
    """Return where the list begins, with its lead-in, that `index` is in or closely follows."""
    start = index
    for earlier in reversed(range(max(0, index - _LONGEST_LIST), index)):
        if _leads_in(rows[earlier]) and LIST_ITEM.match(rows[earlier + 1]["text"]):
            return earlier
        if LIST_ITEM.match(rows[earlier]["text"]):
            start = earlier
        elif start - earlier > _GAP:
            break
    return index


def _opening_directions(rows: Sequence[ResultSentence], first: int) -> range:
    """In an order that is all directions, return those between its heading and the first that has the ruling's role."""
    for earlier in reversed(range(max(0, first - _GAP - 1), first)):
        if "".join(filter(str.isalpha, rows[earlier]["text"])).upper() == "ORDER":
            return range(earlier + 1, first)
        if rows[earlier]["role"] != "NONE" or is_heading(rows[earlier]["text"]):
            break
    return range(0)


def _is_ordered(row: ResultSentence) -> bool:
    """A short item of a list is no heading."""
    is_item = LIST_ITEM.match(row["text"]) and not row["text"].isupper()
    return row["role"] not in OTHERS_WORDS and bool(is_item or not is_heading(row["text"]))


def find_order(
    text: str, sentences: Sequence[ResultSentence], stating: Collection[int], stretches: Sequence[Span] | None = None
) -> list[ResultSpan]:
    """Return the first judgment's order. A Record of Proceedings only repeats it in the registry's words.

    `stating` are the starts of the sentences that state the outcome, whatever their role. `stretches` are where the
    order may be, if judges wrote separately.
    """
    judgment = next(part for part in parts_of(text) if part.is_judgment)
    rows = [row for row in sentences if judgment.start <= row["start"] < judgment.end]
    if stretches is not None:
        rows = [row for row in rows if any(start < row["end"] <= end for start, end in stretches)]
    core = [
        index
        for index, row in enumerate(rows)
        if (row["role"] == "RPC" and not row["quoted"]) or row["start"] in stating
    ]
    chosen = {*core, *_opening_directions(rows, core[0])} if core else set()
    for index, following in pairwise(core):
        between = range(index + 1, following)
        is_listed = len(between) <= _GAP and any(LIST_ITEM.match(rows[i]["text"]) for i in [*between, following])
        # What the court quotes inside its order, such as agreed terms, is part of it, and is marked as quoted.
        is_introduced = _leads_in(rows[index]) and all(rows[i]["role"] == "RPC" for i in between)
        if is_listed or is_introduced:
            chosen.update(between)
    for index in core:
        if LIST_ITEM.match(rows[index]["text"]) or _POINTS_BACK.search(rows[index]["text"]):
            chosen.update(range(_list_before(rows, index), index))
    lines = (rows[index] for index in sorted(chosen))
    return [{"start": row["start"], "end": row["end"]} for row in lines if row["start"] in stating or _is_ordered(row)]
