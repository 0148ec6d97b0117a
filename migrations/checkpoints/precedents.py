"""Give one key to each cited case: its full name, its citation, its short name and its "(supra)"."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from gnnrr.law.mentions import Mention, entity_key
from gnnrr.migrations.checkpoints.patterns import CITATION, VERSUS

_FILLERS = frozenset(
    "m s ms messrs mr mrs dr sri shri smt the and of ors anr others another etc ltd limited pvt private p co company "
    "inc in re alias by through lrs dead".split()
)
# Parties to so many cases that they name none.
_COMMON = frozenset("state union india commissioner income tax cit c i t government govt singh kumar lal".split())
_END_OF_NAME = re.compile(r"[\[(;]? ?\d|\b(?:reported|A\.?I\.?R|I\.?L\.?R|MANU|JT|supra)\b")
_REFERS_BACK = re.compile(r"(?:'s?)?(?: case)?,? ?[(\[]supra[)\]]|'s? case\b|, supra\b", re.IGNORECASE)
_NAME_WORDS = re.compile(r"(?:(?:[A-Z(][\w.')/-]{0,30}|and|&|of|v\.|vs\.) ){0,11}[A-Z(][\w.)/-]{0,30}$")
_JOINT = re.compile(r"(?:[,;](?: and)?| and) (?=[A-Z])(?!(?i:ors|anr|others|another|ltd|inc)\b)")
_CANDIDATES = 20


def name_words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d_]+", name.casefold())) - _FILLERS


def _telling(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in words - _COMMON if len(word) > 2)


def _alike(first: frozenset[str], second: frozenset[str]) -> bool:
    """Whether one name is the other, shortened."""
    first, second = (frozenset(word for word in words if len(word) > 1) for words in (first, second))
    return first <= second or second <= first


@dataclass(frozen=True)
class _Case:
    key: str
    parties: tuple[frozenset[str], ...]


class _Cases:
    def __init__(self) -> None:
        self.by_word: dict[str, deque[_Case]] = defaultdict(lambda: deque(maxlen=_CANDIDATES))
        self.by_citation: dict[str, _Case] = {}

    def _recent(self, words: frozenset[str]) -> Iterator[_Case]:
        for word in sorted(_telling(words)):
            yield from reversed(self.by_word.get(word, ()))

    def by_short_name(self, name: str, exact: bool = False) -> _Case | None:
        words = name_words(name)
        fits = frozenset.__eq__ if exact else frozenset.__le__
        return next((case for case in self._recent(words) if any(fits(words, party) for party in case.parties)), None)

    def add(self, text: str) -> _Case:
        """The case that `text` names: an earlier one with the same citation or parties, or else a new one."""
        versus, citations = VERSUS.search(text), [entity_key("", citation) for citation in CITATION.findall(text)]
        end = _END_OF_NAME.search(text, versus.end()) if versus else None
        name = text[: end.start() if end else None].strip(" ,;:([")
        parties = tuple(map(name_words, VERSUS.split(name, 1))) if versus else ()
        case = next((self.by_citation[citation] for citation in citations if citation in self.by_citation), None)
        if parties and not case:
            recent = self._recent(frozenset().union(*parties))
            case = next((c for c in recent if c.parties and all(map(_alike, c.parties, parties))), None)
        case = case or (None if versus or citations else self.by_short_name(text)) or _Case(name, parties)
        for word in _telling(frozenset().union(*parties)):
            self.by_word[word].append(replace(case, parties=parties))
        self.by_citation |= dict.fromkeys(citations, case)
        return case


def _references(flat: str, cases: _Cases) -> Iterator[Mention]:
    """Short names before "(supra)" or "'s case": the longest run of words that fits a case's party."""
    for tail in _REFERS_BACK.finditer(flat):
        if run := _NAME_WORDS.search(flat, max(0, tail.start() - 120), tail.start()):
            for word in re.finditer(r"(?<!\S)(?!In |The )[A-Z]", run[0]):
                if case := cases.by_short_name(run[0][word.start() :]):
                    yield Mention(run.start() + word.start(), run.end(), "PRECEDENT", (case.key,))
                    break


def separate_cases(flat: str, mention: Mention) -> Iterator[Mention]:
    """A tagger may take a list of cases for one. Each "v." is a case, and the last joint before it is its start."""
    start, marks = mention.start, VERSUS.finditer(flat, mention.start, mention.end)
    for earlier, later in pairwise(marks) if mention.type == "PRECEDENT" else ():
        joints = list(_JOINT.finditer(flat, earlier.end() + 2, later.start()))
        if joint := max(joints, key=lambda joint: (joint[0] != " and ", joint.start()), default=None):
            yield replace(mention, start=start, end=joint.start())
            start = joint.end()
    yield replace(mention, start=start)


def link_precedents(flat: str, mentions: Sequence[Mention]) -> tuple[list[Mention], list[Mention]]:
    """The mentions, with keys for those that name a case, and the short references that may be missing from them.

    A tagger takes "In Bhajan Lal, the Court held" for a person. It is the case, if a cited one has that party and
    this judgment has not.
    """
    cases, linked = _Cases(), list(mentions)
    for index, mention in enumerate(mentions):
        text, before = flat[mention.start : mention.end], linked[index - 1] if index else None
        if mention.type == "PRECEDENT" or (mention.type == "CASE_NUMBER" and CITATION.search(text)):
            follows = (
                before
                and before.type == "PRECEDENT"
                and flat[before.end : mention.start].strip(" ,:([") in ("", "reported in")
            )
            if before and follows and not VERSUS.search(text):  # a citation, marked apart from its case
                case = _Case(before.keys[0], ())
                cases.by_citation |= {entity_key("", citation): case for citation in CITATION.findall(text)}
            else:
                case = cases.add(text)
            linked[index] = replace(mention, keys=(case.key,))
    own = {name_words(flat[m.start : m.end]) for m in mentions if m.type in ("PETITIONER", "RESPONDENT")}
    for index, mention in enumerate(mentions):
        text, lead = flat[mention.start : mention.end], flat[max(0, mention.start - 12) : mention.start].lower()
        if (
            mention.type in ("OTHER_PERSON", "ORG")
            and lead.endswith((" in ", "case of "))
            and name_words(text) not in own
        ):
            short = cases.by_short_name(text, exact=True)
            linked[index] = replace(mention, type="PRECEDENT", keys=(short.key,)) if short else mention
    return linked, list(_references(flat, cases))
