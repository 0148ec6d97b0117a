"""Which of a judgment's sentences a brief shows."""

import re
from collections.abc import Sequence

from gnnrr.results.filtering import kept_roles
from gnnrr.results.order import LIST_ITEM, reads_alone
from gnnrr.results.types import Result
from gnnrr.text.structure import parts_of
from gnnrr.writers.authorities import sentence_at
from gnnrr.writers.base import DOUBTFUL, Numbered, numbered

_ASKS = re.compile(
    r"\?|\bwhether\b|\b(?:question|issue|point|controversy|dispute)s?\b[^.]{0,80}\b(?:is|are|was|aris\w+|arose|relates?"
    r"|concerns?|pertains?|involved|framed?|formulated?|consideration|determination)\b|\bcalled upon to\b",
    re.IGNORECASE,
)
_FRAMED_BELOW = re.compile(
    r"\b(?:tribunal|(?:trial|lower|labour|family|appellate|district) (?:court|judge|forum)|courts? below"
    r"|arbitrator|commissioner)"
    r"\b[^.]{0,60}\b(?:framed|formulated|settled|struck)\b|\b(?:issues|points) were (?:framed|settled|struck)\b",
    re.IGNORECASE,
)
_FRAMES = re.compile(
    r"\bthe (?:only|sole|short|main|core|limited) (?:question|issue|point)\b[^.]{0,50}"
    r"\b(?:before (?:us|me|this court)|for (?:our |my )?(?:consideration|determination))\b[^.]{0,40}\bis\b",
    re.IGNORECASE,
)
_FORM = re.compile(r"\bwhether\b[^.?]{0,60}\b(?:report(?:ers?|able|ing|ed)|speaking|fair copy|digest)\b", re.IGNORECASE)
_HOLDS = re.compile(r"\b(?:we|I),? (?:\w+,? ){0,3}(?:hold|conclude)\b", re.IGNORECASE)


def judgment_rows(result: Result) -> list[Numbered]:
    """Without a Record of Proceedings, which repeats the order in the registry's words."""
    records = [part for part in parts_of(result["text"]) if not part.is_judgment]
    return [item for item in numbered(result) if not any(part.start <= item[1]["start"] < part.end for part in records)]


def order_of(result: Result) -> list[Numbered]:
    return [item for span in result["order"] if (item := sentence_at(result, span["start"]))]


def issues_of(rows: Sequence[Numbered]) -> list[Numbered]:
    """The runs of ISSUE that ask something, and were not framed by the court below or printed on a form.

    Where there is none, a sentence that says in so many words what the question before this court is.
    """
    runs: list[list[int]] = []
    for index, (_, row) in enumerate(rows):
        if row["role"] == "ISSUE" and not _FORM.search(row["text"]):
            # A quotation of the issues below may run on into this court's own.
            goes_on = runs and runs[-1][-1] == index - 1 and (row["quoted"] or not rows[index - 1][1]["quoted"])
            runs[-1].append(index) if goes_on else runs.append([index])
    issues = []
    for run in runs:
        lead = run[0]
        while lead and rows[lead][1]["quoted"]:
            lead -= 1
        is_theirs = _FRAMED_BELOW.search(rows[lead][1]["text"]) or (
            lead < run[0] and rows[lead][1]["role"] not in ("ISSUE", "FAC", "ANALYSIS")
        )
        if LIST_ITEM.match(rows[lead][1]["text"]) and lead:
            is_theirs = is_theirs or bool(_FRAMED_BELOW.search(rows[lead - 1][1]["text"]))
        if not is_theirs and any(_ASKS.search(rows[index][1]["text"]) for index in run):
            issues += [rows[index] for index in run]
    spoken = (item for item in rows if not item[1]["quoted"])
    own = (
        item for item in spoken if item[1]["role"] in ("FAC", "ANALYSIS", "NONE") or item[1]["confidence"] < DOUBTFUL
    )
    return issues or [item for item in own if _FRAMES.search(item[1]["text"])][:1]


def holding_of(result: Result, rows: Sequence[Numbered], limit: int = 5) -> list[Numbered]:
    """The result's own, best first. Where it has none: what the court says that it holds, and its surest ratio."""
    if result.get("holding") or kept_roles(result) is not None:
        return [item for held in result.get("holding", ()) if (item := sentence_at(result, held["start"]))]
    own = [item for item in rows if not item[1]["quoted"] and reads_alone(item[1])]
    holds = [
        item for item in own if item[1]["role"] in ("RATIO", "ANALYSIS", "ISSUE") and _HOLDS.search(item[1]["text"])
    ]
    ratio = sorted((item for item in own if item[1]["role"] == "RATIO"), key=lambda item: -item[1]["confidence"])
    return sorted(list(dict([*holds[-3:], *ratio]).items())[:limit])


def opening_of(rows: Sequence[Numbered], limit: int) -> list[Numbered]:
    """The first that are worth reading, the court's own words before what it quotes."""

    def rank(item: Numbered) -> tuple[bool, bool, bool, int]:
        return not reads_alone(item[1]), item[1]["quoted"], item[1]["confidence"] < DOUBTFUL, item[0]

    return sorted(sorted(rows, key=rank)[:limit], key=lambda item: item[0])
