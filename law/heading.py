"""The case's title, court, date and neutral citation, from its first and last lines."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from gnnrr.text.dates import DATE, parse_date
from gnnrr.text.normalising import normalise

_HEAD, _TAIL = 6000, 300
_NEUTRAL = re.compile(
    r"\b(?:19|20)\d\d ?INSC ?\d{1,5}\b|\b20\d\d ?: ?[A-Z]{2,8}(?:-[A-Z]{1,5})? ?: ?\d{1,7}(?:-[DF]B)?\b"
)
_COURT_LINE = re.compile(
    r"^\W{0,3}(?:IN THE |BEFORE THE )?((?:HON'BLE )?[A-Z ,.&-]{0,50}"
    r"(?:COURT|TRIBUNAL)(?: OF| FOR| AT|$)[A-Z ,.&-]{0,70})",
    re.M,
)
_SPACED = re.compile(r"\b(?:[A-Z] ){9,80}[A-Z]\b")
_COURT_WORDS = re.compile("^IN(?=THE)|THE|(?<=COURT)OF|COURT")
# In order of trust: the words that come before the judgment's own date.
_DATED = [
    re.compile(rf"{words}[\s:.-]{{0,6}}(?:the )?$", re.IGNORECASE)
    for words in (
        r"(?:date of (?:judge?ment|decision|order|pronouncement)|(?:delivered|pronounced|decided) on|dated this)",
        r"\bvs\b[^\n]{0,150} on",
        r"(?:^|\n)\W{0,2}dated?",
    )
]


def _date(head: str, tail: str) -> str | None:
    """A labelled date in the cause title, or else the one below the signatures."""
    dates = [(head[max(0, match.start() - 200) : match.start()], match[0]) for match in DATE.finditer(head)]
    labelled = (date for label in _DATED for before, date in dates if label.search(before))
    signed = (
        match[0]
        for match in DATE.finditer(tail)
        if re.search(r"(?:\n|(?i:dated?|delhi)\W{1,3})$", tail[: match.start()])
    )
    return parse_date(next(labelled, "") or next(signed, ""))


def _cause_title(text: str, sentences: Sequence[Mapping[str, Any]]) -> int:
    """Where it ends: at the court's first paragraph, or at the first sentence of prose."""
    for row in sentences:
        if row["paragraph"] or row["start"] > _HEAD or sum(word.islower() for word in row["text"].split()) > 30:
            return row["start"]
    return min(len(text), _HEAD)


def _first(entities: Sequence[Mapping[str, Any]], kind: str) -> str | None:
    return next((" ".join(entity["text"].split()) for entity in entities if entity["type"] == kind), None)


def describe_case(
    text: str, sentences: Sequence[Mapping[str, Any]], found: Sequence[Mapping[str, Any]], furniture: Sequence[str]
) -> dict[str, str | None]:
    """`furniture` is the lines removed from a PDF's first pages. What the text does not say is None."""
    end = _cause_title(text, sentences)
    head, tail = (normalise(part).text.replace("\u2029", "\n") for part in (text[:end], text[-_TAIL:]))
    entities = [entity for entity in found if entity["end"] <= end]
    parties = [_first(entities, side) for side in ("PETITIONER", "RESPONDENT")]
    above = list(takewhile(lambda entity: entity["type"] != "PETITIONER", entities))  # a lower court is named below
    closed_up = _SPACED.sub(
        lambda match: _COURT_WORDS.sub(r" \g<0> ", match[0].replace(" ", "")).replace("  ", " "), head
    )
    line, citation = _COURT_LINE.search(closed_up), _NEUTRAL.search("\n".join([head, *furniture]))
    return {
        "title": " v. ".join(filter(None, parties)) if all(parties) else None,
        "court": line[1].strip(" ,.-") if line else _first(above, "COURT"),
        "date": _date(head, tail),
        "citation": citation and citation[0],
    }
