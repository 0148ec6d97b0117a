"""The provisions and precedents of a result, each with the sentences that cite it."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from gnnrr.results.filtering import sentence_numbers
from gnnrr.results.types import Precedent, Result
from gnnrr.writers.base import Numbered

PROVISION_KEY = re.compile(r"(?P<provision>(?:Section|Article|Order|Rule|Regulation) [^,#]+)(?:, (?P<statute>[^#]+))?")


@dataclass
class Authority:
    name: str
    citing: list[Numbered] = field(default_factory=list)
    precedent: Precedent | None = None
    treated: Numbered | None = None  # the sentence that shows a precedent's treatment


def sentence_at(result: Result, offset: int) -> Numbered | None:
    """None between sentences, and for one that `--roles` left out of a stored result."""
    count = bisect_right(result["sentences"], offset, key=lambda row: row["start"])
    if count and offset < (row := result["sentences"][count - 1])["end"]:
        return sentence_numbers(result)[count - 1], row
    return None


def _citing(result: Result, kind: str) -> dict[str, list[Numbered]]:
    found: dict[str, dict[int, Numbered]] = {}
    for entity in result["entities"]:
        if entity["type"] == kind and (item := sentence_at(result, entity["start"])):
            for key in entity["keys"]:
                found.setdefault(key, {})[item[0]] = item
    return {key: list(items.values()) for key, items in found.items()}


def find_provisions(result: Result) -> list[Authority]:
    """Return them in the order of their first mention."""
    return [
        Authority(key, items) for key, items in _citing(result, "PROVISION").items() if PROVISION_KEY.fullmatch(key)
    ]


def find_precedents(result: Result) -> list[Authority]:
    """Return those that a sentence cites, in its words or its footnotes."""
    citing, found = _citing(result, "PRECEDENT"), []
    for precedent in result["precedents"]:
        items, treated = citing.get(precedent["key"], []), sentence_at(result, precedent["start"])
        if items := sorted(dict([*items, *filter(None, [treated])]).items()):
            citations = [citation for citation in precedent["citations"] if citation != precedent["name"]]
            found.append(Authority(", ".join([precedent["name"], *citations]), items, precedent, treated))
    return found
