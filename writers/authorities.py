"""The provisions and precedents of a result, each with the sentences that cite it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from gnnrr.results.filtering import sentence_numbers
from gnnrr.results.types import Precedent, Result
from gnnrr.writers.base import DOUBTFUL, Numbered, pages_between, place_of

TREATMENT_TITLES = {
    "followed": "Followed",
    "distinguished": "Distinguished",
    "disapproved": "Disapproved",
    "argued": "Cited by a party or the court below",
    "referred": "Referred to",
    None: "Treatment not determined",
}
PROVISION_KEY = re.compile(r"(?P<provision>(?:Section|Article|Order|Rule|Regulation) [^,#]+)(?:, (?P<statute>[^#]+))?")


@dataclass(frozen=True)
class Citing:
    """A sentence that cites an authority."""

    number: int
    place: str  # its paragraph, and the page that the mention is on
    is_quoted: bool


@dataclass(frozen=True)
class Authority:
    name: str
    citing: list[Citing]
    precedent: Precedent | None = None
    treated: int | None = None  # the number of the sentence that shows a precedent's treatment

    @property
    def is_doubtful(self) -> bool:
        return bool(self.precedent and self.precedent["treatment"] and (self.precedent["confidence"] or 0) < DOUBTFUL)


def sentence_at(result: Result, offset: int) -> Numbered | None:
    """None between sentences, and for one that `--roles` left out of a stored result."""
    count = bisect_right(result["sentences"], offset, key=lambda row: row["start"])
    if count and offset < (row := result["sentences"][count - 1])["end"]:
        return sentence_numbers(result)[count - 1], row
    return None


def _citing_at(result: Result, offset: int) -> Citing | None:
    if not (item := sentence_at(result, offset)):
        return None
    number, row = item
    page = next(iter(pages_between(result, offset, offset + 1)), row["page"])
    return Citing(number, place_of(row | {"page": page}) or f"sentence {number}", row["quoted"])


def _citing(result: Result, kind: str) -> dict[str, dict[int, Citing]]:
    """Return, for each key, its first mention in each sentence."""
    found: dict[str, dict[int, Citing]] = {}
    for entity in result["entities"]:
        if entity["type"] == kind and (citing := _citing_at(result, entity["start"])):
            for key in entity["keys"]:
                found.setdefault(key, {}).setdefault(citing.number, citing)
    return found


def _in_order(citing: dict[int, Citing]) -> list[Citing]:
    return [citing[number] for number in sorted(citing)]


def find_provisions(result: Result) -> list[Authority]:
    """Return the most cited first. A bare provision joins its namesake, if it has only one with a statute."""
    found = {key: citing for key, citing in _citing(result, "PROVISION").items() if PROVISION_KEY.fullmatch(key)}
    for bare in [key for key in found if "," not in key]:
        if len(namesakes := [key for key in found if key.startswith(f"{bare},")]) == 1:
            found[namesakes[0]] = found.pop(bare) | found[namesakes[0]]
    provisions = (Authority(key, _in_order(citing)) for key, citing in found.items())
    return sorted(provisions, key=lambda provision: -len(provision.citing))


def find_precedents(result: Result) -> list[Authority]:
    """Return those that a sentence cites, in its words or its footnotes."""
    mentions = _citing(result, "PRECEDENT")
    found = []
    for precedent in result["precedents"]:
        treated = _citing_at(result, precedent["start"])
        if citing := ({treated.number: treated} if treated else {}) | mentions.get(precedent["key"], {}):
            citations = [citation for citation in precedent["citations"] if citation != precedent["name"]]
            name = ", ".join([precedent["name"], *citations])
            found.append(Authority(name, _in_order(citing), precedent, treated.number if treated else None))
    return found


def find_overruled(result: Result) -> list[Authority]:
    """Return each with who overruled it, and the sentence that says so."""
    return [
        Authority(f"{case['name']}, by {case['by']}" if case["by"] else case["name"], [citing])
        for case in result["overruled"]
        if (citing := _citing_at(result, case["start"]))
    ]


def by_treatment(precedents: Sequence[Authority]) -> dict[str, list[Authority]]:
    """Group them under their titles. The title is empty if the model gave no treatments at all."""
    groups = {
        title: own
        for treatment, title in TREATMENT_TITLES.items()
        if (own := [item for item in precedents if item.precedent and item.precedent["treatment"] == treatment])
    }
    is_judged = any(item.precedent and item.precedent["confidence"] is not None for item in precedents)
    return groups if is_judged or not precedents else {"": list(precedents)}
