"""When two references are to one case. A citation tells; a name only if it is distinctive and nothing conflicts."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from gnnrr.law.authorities.case_names import Party, parties_of, party_words, same_parties, telling

_PAIR = re.compile(r"\b([^\W\d_]{3,}) (?=([^\W\d_]{3,}))")
_CONSONANT = "[b-df-hj-np-tv-z]"
_SHORT_A = re.compile(rf"(?<=[a-z]{_CONSONANT})a(?={_CONSONANT})")
_BY_VOLUME = re.compile(r"^\d{4} (?=(?:itr|stc|elt|itd|ia|us) \d+ \d+$)")  # reports whose volumes never start again
_YEAR = re.compile(r"(?:18|19|20)\d\d")
_STATE_INITIALS = {
    "ap": "Andhra Pradesh",
    "hp": "Himachal Pradesh",
    "jk": "Jammu Kashmir",
    "mp": "Madhya Pradesh",
    "tn": "Tamil Nadu",
    "up": "Uttar Pradesh",
    "wb": "West Bengal",
}
_STATE_OF = re.compile(r"(?<=\bstate of )([a-z])[. &]{0,4}([a-z])\b", re.IGNORECASE)
_YEARS_TO_BE_REPORTED = 2


def without_year(citation_key: str) -> str:
    """Return one key for "(2003) 263 ITR 706" and "263 ITR 706"."""
    return _BY_VOLUME.sub("", citation_key)


def key_spellings(citation_key: str) -> list[str]:
    """Return the keys under which a store may have this citation."""
    key = without_year(citation_key)
    return [key, *(dated for year in range(1870, 2060) if _BY_VOLUME.match(dated := f"{year} {key}"))]


def word_spellings(name: str) -> set[str]:
    """Return the words under which a store may have this name: parted, joined, and with a short "a" more or less."""
    words = telling(party_words(name))
    openings = {word[:size] for word in words for size in range(3, len(word) - 2)}
    joins = party_words(" ".join(map("".join, _PAIR.findall(name))))
    gaps = re.compile(f"(?<={_CONSONANT})(?={_CONSONANT})")
    longer = {f"{word[: gap.start()]}a{word[gap.start() :]}" for word in words for gap in gaps.finditer(word)}
    shorter = {word[: a.start()] + word[a.end() :] for word in words for a in _SHORT_A.finditer(word)}
    return {*(words or party_words(name)), *openings, *joins, *longer, *shorter}


def _loosely(words: Party) -> Party:
    """Make "Dharambir" and "Dharmbir" one."""
    distinctive = telling(words)
    return frozenset(_SHORT_A.sub("", word) if word in distinctive else word for word in words)


@lru_cache(maxsize=10_000)
def _sides(name: str, beside: str) -> tuple[Party, ...]:
    """Return the words of each party, with "Uma Devi" as one if the name `beside` it has it so."""
    others = _loosely(party_words(beside))

    def joined(pair: re.Match[str]) -> str:
        whole = _loosely(party_words(pair[1] + pair[2]))
        return pair[1] if whole and whole <= others else pair[0]

    name = _STATE_OF.sub(lambda state: _STATE_INITIALS.get((state[1] + state[2]).lower(), state[0]), name)
    name = _PAIR.sub(joined, name)
    return tuple(map(_loosely, parties_of(name) or [party_words(name)]))


def is_named(asked: str, other: str) -> bool:
    """With a "v.", both sides must agree. Without, every word must be on one side."""
    mine, theirs = _sides(asked, other), _sides(other, asked)
    if len(mine) == 2 and all(mine):
        return len(theirs) == 2 and same_parties(mine, theirs)
    return any(frozenset().union(*mine) <= side for side in theirs)


def _is_same_name(first: str, second: str) -> bool:
    """A short name stands for a longer one only if two distinctive words of it are left."""
    mine, theirs = _sides(first, second), _sides(second, first)
    if not (len(mine) == len(theirs) == 2 and same_parties(mine, theirs)):
        return False
    shared = sum(len(telling(one) & telling(other)) for one, other in zip(mine, theirs, strict=True))
    is_whole = all(one == other for one, other in zip(mine, theirs, strict=True) if telling(one | other))
    return shared >= 2 or (shared == 1 and is_whole)


def _report(key: str) -> str:
    return "".join(filter(str.isalpha, key))


@dataclass(frozen=True)
class Reference:
    """A case as one judgment writes it."""

    name: str
    keys: frozenset[str]  # of its citations, `without_year`
    year: int | None = None

    @classmethod
    def of(cls, name: str, keys: Iterable[str], date: str | None = None) -> "Reference":
        keys = list(keys)
        years = [int(year[0]) for text in (*keys, date or "") if (year := _YEAR.match(text))]
        return cls(name, frozenset(map(without_year, keys)), min(years, default=None))

    @cached_property
    def words(self) -> Party:
        return telling(_loosely(party_words(self.name))) if parties_of(self.name) else frozenset()

    @cached_property
    def openings(self) -> frozenset[str]:
        """Return how its words begin, which spelling and spacing seldom change."""
        return frozenset(word[:3] for word in self.words)


@dataclass(eq=False)
class Case:
    references: list[Reference] = field(default_factory=list)

    @property
    def keys(self) -> set[str]:
        return {key for reference in self.references for key in reference.keys}

    @property
    def openings(self) -> set[str]:
        return {opening for reference in self.references for opening in reference.openings}

    def shares_citation(self, other: "Case") -> bool:
        """A citation is sometimes misprinted, so two names with nothing in common are two cases all the same."""
        mine, theirs = self.openings, other.openings
        return bool(self.keys & other.keys) and bool(mine & theirs or not (mine and theirs))

    def shares_name(self, other: "Case") -> bool:
        """Two places in one series of reports, or years far apart, are two cases between the same parties."""
        if set(map(_report, self.keys)) & set(map(_report, other.keys)):
            return False
        mine, theirs = ([one.year for one in case.references if one.year] for case in (self, other))
        if mine and theirs and min(abs(a - b) for a in mine for b in theirs) > _YEARS_TO_BE_REPORTED:
            return False
        names, others = ({one.name for one in case.references} for case in (self, other))
        return any(_is_same_name(name, another) for name in names for another in others)

    def is_same(self, other: "Case") -> bool:
        return self.shares_citation(other) or self.shares_name(other)


def _by_citation(references: Iterable[Reference]) -> list[Case]:
    """Those with names come first, so that a bare citation cannot join two cases."""
    cases: dict[Case, None] = {}
    citing: dict[str, dict[Case, None]] = defaultdict(dict)
    for reference in sorted(references, key=lambda one: not one.words):
        case = Case([reference])
        for other in [other for key in reference.keys for other in citing[key]]:
            if other in cases and case.shares_citation(other):
                case.references += other.references
                del cases[other]
        cases[case] = None
        for key in case.keys:
            citing[key] = {other: None for other in (*citing[key], case) if other in cases}
    return list(cases)


def distinct_cases(references: Iterable[Reference]) -> list[Case]:
    """Group them. A name that would fit two cases joins neither."""
    cases: list[Case] = []
    by_opening: dict[str, dict[Case, None]] = defaultdict(dict)
    for case in sorted(
        _by_citation(references), key=lambda one: (not one.keys, -len(one.references), -len(one.openings))
    ):
        openings = case.openings
        near = dict.fromkeys(other for opening in openings for other in by_opening[opening])
        fitting = [other for other in near if case.shares_name(other)]
        if len(fitting) > 1 and not case.keys:  # it can be no more than one more mention of a case without a citation
            fitting = [other for other in fitting if not other.keys]
        if len(fitting) == 1:
            fitting[0].references += case.references
        else:
            cases.append(case)
        for opening in openings:
            by_opening[opening][fitting[0] if len(fitting) == 1 else case] = None
    return cases
