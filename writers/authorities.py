"""The provisions and precedents of a result, each with the sentences that cite it."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from gnnrr.results.types import Precedent, Result
from gnnrr.writers.base import Numbered, View

PROVISION_KEY = re.compile(r"(?P<provision>(?:Section|Article|Order|Rule|Regulation) [^,#]+)(?:, (?P<statute>[^#]+))?")


@dataclass
class Authority:
    name: str
    citing: list[Numbered] = field(default_factory=list)
    precedent: Precedent | None = None
    treated: Numbered | None = None  # the sentence that shows a precedent's treatment


def current(result: Result) -> Result:
    """With today's fields. Only a result of the first release has to wait for the rules to load."""
    if "precedents" in result or "error" in result:
        return result
    from gnnrr.results.upgrade import upgraded

    return upgraded(result)


def sentence_at(result: Result, offset: int) -> Numbered | None:
    """None between sentences, and for one that `--roles` left out of a stored result."""
    number = bisect_right(result["sentences"], offset, key=lambda row: row["start"])
    return (number, row) if number and offset < (row := result["sentences"][number - 1])["end"] else None


def _citing(result: Result, kind: str, view: View) -> dict[str, list[Numbered]]:
    found: dict[str, dict[int, Numbered]] = {}
    for entity in result["entities"]:
        if entity["type"] == kind and (item := sentence_at(result, entity["start"])) and view.shows(item[1]["role"]):
            for key in entity["keys"]:
                found.setdefault(key, {})[item[0]] = item
    return {key: list(items.values()) for key, items in found.items()}


def find_provisions(result: Result, view: View) -> list[Authority]:
    """In the order of their first mention in a sentence that `view` shows."""
    return [
        Authority(key, items)
        for key, items in _citing(result, "PROVISION", view).items()
        if PROVISION_KEY.fullmatch(key)
    ]


def find_precedents(result: Result, view: View) -> list[Authority]:
    """Those that a sentence which `view` shows cites, in its words or its footnotes."""
    citing, found = _citing(result, "PRECEDENT", view), []
    for precedent in result["precedents"]:
        items, treated = citing.get(precedent["key"], []), sentence_at(result, precedent["start"])
        if treated and not view.shows(treated[1]["role"]):
            treated = None
        if items := sorted(dict([*items, *filter(None, [treated])]).items()):
            citations = [citation for citation in precedent["citations"] if citation != precedent["name"]]
            found.append(Authority(", ".join([precedent["name"], *citations]), items, precedent, treated))
    return found
