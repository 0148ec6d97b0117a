"""The operative order: the sentences that the network calls the ruling, with the rest of any list that they are in."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from gnnrr.results.types import ResultSentence, ResultSpan
from gnnrr.text.structure import parts_of

LIST_ITEM = re.compile(r"\W?\(?(?:[a-z]|[ivx]{1,5})[.)]|\(\d{1,2}\)|\d{1,3}\.\d|•", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\b(?:above|aforesaid|aforementioned|foregoing|these) terms\b|\bterms (?:\w+ )?above", re.I)
_GAP = 4  # sentences of other roles that may stand inside an order
_LONGEST_LIST = 80  # sentences


def reads_alone(row: ResultSentence) -> bool:
    """Whether it is neither a scrap, such as a heading, nor a page-long table."""
    return len(row["text"].split()) >= 4 and not row["text"].isupper() and len(row["text"]) <= 1500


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
        if rows[earlier]["role"] != "NONE" or not reads_alone(rows[earlier]):
            break
    return range(0)


def find_order(text: str, sentences: Sequence[ResultSentence], stating: Collection[int]) -> list[ResultSpan]:
    """Return the first judgment's order. A Record of Proceedings only repeats it in the registry's words.

    `stating` are the starts of the sentences that state the outcome, whatever their role.
    """
    judgment = next(part for part in parts_of(text) if part.is_judgment)
    rows = [row for row in sentences if judgment.start <= row["start"] < judgment.end]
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
    return [{"start": rows[index]["start"], "end": rows[index]["end"]} for index in sorted(chosen)]
