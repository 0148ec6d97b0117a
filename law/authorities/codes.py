"""Which sections of the old criminal codes answer to which of those in force since 1 July 2024."""

import csv
from functools import cache
from pathlib import Path

from gnnrr.law.authorities.acts import KNOWN, signature

Section = tuple[str, str]  # a code's title, and a number such as "103(1)"


@cache
def _pairs() -> list[tuple[Section, Section]]:
    """Return each row of the official tables, in both directions."""
    with Path(__file__).with_name("criminal-codes.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    old, new = (
        [(KNOWN[signature(row[f"{age}_code"])], row[f"{age}_section"]) for row in rows] for age in ("old", "new")
    )
    return [*zip(old, new, strict=True), *zip(new, old, strict=True)]


def overlap(first: str, second: str) -> bool:
    """Whether one number is the other, or a part of it."""
    return first == second or first.startswith(f"{second}(") or second.startswith(f"{first}(")


def counterparts(code: str, number: str) -> list[Section]:
    """Return the sections of the other code. A sub-section has only its own, if the tables list it."""
    found = (other for (title, own), other in _pairs() if title == code and overlap(own, number))
    return list(dict.fromkeys(found))
