"""When a name that we print is the one that was labelled. These share no code with the rules that they judge."""

import re
from collections.abc import Callable

_VERSUS = re.compile(r"\W(?:versus|v/s|vs|v)\W", re.IGNORECASE)
_SMALL = frozenset(
    "the of and at for in m s mr mrs ms dr sh shri sri smt ors anr others another etc ltd limited pvt private "
    "co company "
    "judicature bench case".split()
)
_KINDS_OF_COURT = frozenset("high court tribunal commission forum consumer disputes redressal state".split())


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=\b\w)\. ?(?=\w\b)", "", name.casefold()))) - _SMALL


def _overlap(first: set[str], second: set[str]) -> float:
    """The F1 of two sets of words."""
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def same_case(found: str, labelled: str) -> bool:
    """Each side has an F1 of a half, by its words. A label without a "v." is compared with the better side."""
    ours, theirs = ([_words(side) for side in _VERSUS.split(name, 1)] for name in (found, labelled))
    if len(ours) == len(theirs):
        return all(_overlap(a, b) >= 0.5 for a, b in zip(ours, theirs, strict=True))
    return any(_overlap(a, b) >= 0.5 for a in ours for b in theirs)


def same_court(found: str, labelled: str) -> bool:
    """An F1 of a half, and a word in common that tells it from other courts of its kind."""
    ours, theirs = _words(found), _words(labelled)
    places = theirs - _KINDS_OF_COURT
    return _overlap(ours, theirs) >= 0.5 and bool(ours & places or not places)


CASE_MATCHES: dict[str, Callable[[str, str], bool]] = {"title": same_case, "court": same_court, "date": str.__eq__}
