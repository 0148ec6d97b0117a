"""List each case that a judgment cites once, with its citations and every place that mentions it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from gnnrr.law.authorities.acts import year_of
from gnnrr.law.authorities.case_names import (
    VERSUS,
    Party,
    follows,
    named_cases,
    outline,
    outlines_in,
    parties_of,
    party_words,
    same_parties,
    telling,
)
from gnnrr.law.authorities.citations import CITATION, WELL_KNOWN, citation_key, find_citations
from gnnrr.law.authorities.short_names import NAME_AFTER, REFERS_BACK, called_cases, starts_before
from gnnrr.law.mentions import Mention, without_overlaps
from gnnrr.text.normalising import NormalText, Span

_IN_RE = re.compile(r"\bIn [Rr]e\b|\bR[Ee] ?:")
_DESIGNATION = re.compile(r"(?:\.{2}|-|\n) ?(?:appellant|petitioner|respondent|applicant|opposite part)", re.I)
_UNDER_APPEAL = re.compile(
    r"\b(?:impugned|challeng\w+|assail\w+|directed against|aris\w+ (?:out of|from))\b(?:(?![a-z]{3}\. [A-Z]|reli"
    r"|held)[^;]){0,220}$"
)
_CANDIDATES = 20
# A footnote's mark may follow a case's name after "& Ors." or a comma.
_MARK_REACH = 12


@dataclass(eq=False)
class CitedCase:
    name: str
    parties: tuple[Party, ...] = ()
    citations: dict[str, str] = field(default_factory=dict)  # by their keys
    places: list[Span] = field(default_factory=list)  # in the text; a footnote's is its anchor, with no width
    key: str = ""

    def years(self) -> set[int]:
        return {int(year) for citation in self.citations if (year := year_of(citation))}


class _Register:
    def __init__(self) -> None:
        self.cases: list[CitedCase] = []
        self.by_word: dict[str, deque[CitedCase]] = defaultdict(lambda: deque(maxlen=_CANDIDATES))
        self.by_citation: dict[str, CitedCase] = {}

    def _sharing(self, words: Party) -> Iterator[CitedCase]:
        for word in sorted(telling(words) or words):
            yield from reversed(self.by_word.get(word, ()))

    def by_short_name(self, name: str, whole: bool = False) -> CitedCase | None:
        """A party's name, or unless it must be `whole`, a part of one."""
        words, best = party_words(name), (0.0, None)
        for case in self._sharing(words):
            for party in case.parties or (party_words(case.name),):
                own, asked = (telling(party), telling(words)) if telling(words) else (party, words)
                shared = len(own & asked)
                fits = own == asked if whole or not telling(words) else 3 * shared >= 2 * len(asked)
                if fits and (score := shared + len(party & words) / len(party | words)) > best[0]:
                    best = score, case  # type: ignore[assignment]
        return best[1]

    @cached_property
    def _by_outline(self) -> dict[str, list[CitedCase]]:
        found = defaultdict(list)
        for case in self.cases:
            for short in outlines_in(case.name):
                found[short].append(case)
        return found

    def by_other_spelling(self, name: str) -> CitedCase | None:
        """Return the only case of that name, spelt or spaced otherwise. Ask once the full names are all listed."""
        cases = self._by_outline.get(outline(name), ())
        return cases[0] if len(cases) == 1 else None

    def cite(self, case: CitedCase, citations: Sequence[str]) -> None:
        for citation in citations:
            if self.by_citation.setdefault(key := citation_key(citation), case) is case:
                case.citations.setdefault(key, citation)

    def add(self, name: str, citations: Sequence[str], place: Span) -> CitedCase:
        """An earlier case with the same citation, or the same parties in the same years; or else a new one."""
        parties, years = parties_of(name), {int(year) for citation in citations if (year := year_of(citation))}
        words = frozenset[str]().union(*parties) or party_words(name)
        cited = (self.by_citation[key] for key in map(citation_key, citations) if key in self.by_citation)
        case = next((c for c in cited if not (parties and c.parties) or words & frozenset().union(*c.parties)), None)
        for other in self._sharing(words) if parties and not case else ():
            apart = years and other.years() and min(abs(a - b) for a in years for b in other.years()) > 2
            if same_parties(parties, other.parties) and not apart:
                case = other
                break
        if not case:
            self.cases.append(case := CitedCase(name, parties))
        elif parties and not case.parties:
            case.name, case.parties = name, parties
        for word in words:
            if case not in self.by_word[word]:
                self.by_word[word].append(case)
        self.cite(case, citations)
        case.places.append(place)
        return case


def _is_own(name: str, cited: bool, before: str, own: Sequence[Party]) -> bool:
    """This very case, or an earlier stage of it, whose parties may have changed places."""
    parties = parties_of(name)
    if same_parties(parties, own) or same_parties(parties, own[::-1]):
        return True
    shared = any(telling(side) and telling(side) == telling(party) for side in own for party in parties)
    return not cited and (shared or "No" in before[-90:]) and bool(_UNDER_APPEAL.search(before[-250:]))


def _tidy(words: str) -> str:
    return " ".join(words.split()).replace(" ,", ",").replace("( ", "(").replace(" )", ")").strip(" ,;:'\"")


def _citations_at(flat: str, place: int) -> Iterator[str]:
    """Yield the citation that starts about there, and the parallel ones after it."""
    cited = CITATION.search(flat, place, place + 50)
    is_its_own = cited and cited.start() <= place + 3
    while cited and is_its_own:
        yield _tidy(cited[0])
        place = cited.end()
        cited = CITATION.search(flat, place, place + 50)
        is_its_own = cited and follows(flat, place, cited.start(), after_citation=True)


def _short_names(flat: str, register: _Register, own: Sequence[Party]) -> Iterator[tuple[Span, CitedCase]]:
    for tail in REFERS_BACK.finditer(flat):
        starts, end = starts_before(flat, tail.start())
        citations = list(_citations_at(flat, tail.end()))
        for start in starts:
            name = flat[start:end]
            if (case := register.by_short_name(name)) and ("supra" in tail[0].lower() or party_words(name) not in own):
                register.cite(case, citations)
                yield (start, end), case
                break
        else:
            if starts and citations and not VERSUS.search(flat, max(0, starts[0] - 80), end):
                register.add(f"{flat[starts[0] : end]}'s case", citations, (starts[0], end))
    for match in NAME_AFTER.finditer(flat):  # "In Bhajan Lal, the Court held"
        name = match[1].rstrip(".")
        is_telling = telling(words := party_words(name)) and words not in own and len(words) > 1
        if is_telling and (case := register.by_short_name(name, whole=True)):
            yield (match.start(1), match.start(1) + len(name)), case


def _without_versus(flat: str, mention: Mention, register: _Register) -> CitedCase | None:
    """What the tagger takes for a case: "In re Berubari", a short name with a citation, or a citation alone."""
    words = flat[mention.start : mention.end]
    citations = list(CITATION.finditer(flat, mention.start, mention.end + 25))
    citations = [match for match in citations if match.start() < mention.end + 8]
    name = _tidy(flat[mention.start : min(citations[0].start(), mention.end)].rstrip("([ ") if citations else words)
    name = REFERS_BACK.split(name)[0] if party_words(name) else ""
    known = next(
        (register.by_citation[k] for m in citations if (k := citation_key(m[0])) in register.by_citation), None
    )
    if case := known or (register.by_short_name(name) if name else None):
        register.cite(case, [_tidy(match[0]) for match in citations])
        case.places.append((mention.start, mention.end))
        return case
    if citations or _IN_RE.search(words):
        return register.add(
            name or _tidy(citations[0][0]), [_tidy(m[0]) for m in citations], (mention.start, mention.end)
        )
    return None


def _read_notes(notes: Sequence[tuple[int, str]], register: _Register, own: Sequence[Party]) -> None:
    """A footnote names cases, or gives the citation of the one before its mark."""
    ends = sorted(((end, case) for case in register.cases for _, end in case.places), key=lambda item: item[0])
    for anchor, note in notes:
        named = list(named_cases(note))
        before = bisect_right(ends, anchor + 1, key=lambda item: item[0]) - 1
        marked = ends[before][1] if before >= 0 and anchor - ends[before][0] <= _MARK_REACH else None
        for found in named:
            name, citations = _tidy(note[found.start : found.end]), [_tidy(one.text) for one in found.citations]
            if not _is_own(name, bool(citations), note[: found.start], own):
                register.add(name, citations, (anchor, anchor))
        if not named and (citations := [_tidy(match[0]) for match in CITATION.finditer(note)]):
            if marked:
                register.cite(marked, citations)
            elif known := register.by_citation.get(citation_key(citations[0])):
                known.places.append((anchor, anchor))


def _add_unnamed(text: str, register: _Register, heading_end: int, is_free: Callable[[int, int], bool]) -> None:
    """Give each citation that is left over to the case just before it, or else list it by itself."""
    citations = find_citations(text)
    own = {citation_key(citation.text) for citation in citations if citation.start < heading_end}
    ends = {end: case for case in register.cases for _, end in case.places}
    for start, end, words in citations:
        is_header = not text[start - 1 : start].strip("\n\u2029") and not text[end : end + 1].strip("\n\u2029")
        is_new = citation_key(words) not in own and citation_key(words) not in register.by_citation
        if is_new and is_free(start, end) and WELL_KNOWN.search(words) and not is_header:
            near = (place for place in range(start, max(start - 40, 0), -1) if place in ends)
            before = next(near, None)
            if before is not None and follows(text, before, start, after_citation=True):
                register.cite(ends[before], [_tidy(words)])
                ends[end] = ends[before]
            else:
                ends[end] = register.add(_tidy(words), [_tidy(words)], (start, end))


def _add_short_names_alone(flat: str, register: _Register, own: Sequence[Party], heading_end: int) -> None:
    """List the cases that are never named in full. Wherever else such a name stands, it means that case too."""
    is_taken = bytearray(b"\1" * heading_end).ljust(len(flat), b"\0")
    for start, end in (place for case in register.cases for place in case.places):
        is_taken[start:end] = b"\1" * (end - start)
    for name in dict.fromkeys(flat[start:end] for start, end in called_cases(flat)):
        words = telling(party_words(name))
        if any(words <= side for side in own):
            continue
        places = (match.span() for match in re.finditer(rf"(?<!\w){re.escape(name)}(?![A-Za-z])", flat))
        for start, end in places:
            if any(is_taken[start:end]) or VERSUS.search(flat, max(0, start - 12), end + 12):
                continue
            is_taken[start:end] = b"\1" * (end - start)
            if case := register.by_short_name(name) or register.by_other_spelling(name):
                case.places.append((start, end))
            else:
                register.add(name, [], (start, end))


def find_cases(
    normal: NormalText, tagged: Sequence[Mention], title: str | None, heading_end: int, notes: Sequence[tuple[int, str]]
) -> tuple[list[CitedCase], list[Mention]]:
    """The cases in the order of their first mention, and those mentions. Offsets are `normal`'s.

    `title` is the judgment's own, and `notes` are its footnotes' anchors and normalised texts.
    """
    flat, register, own = normal.flat, _Register(), parties_of(title or "")
    spans = [m for m in tagged if m.type == "PRECEDENT" or (m.type == "CASE_NUMBER" and CITATION.match(flat, m.start))]
    taken: list[Span] = []
    for found in named_cases(normal.text, [(mention.start, mention.end) for mention in spans]):
        name, citations = _tidy(flat[found.start : found.end]), [_tidy(one.text) for one in found.citations]
        place = found.start, max([found.end, *(one.end for one in found.citations)])
        taken.append((min([found.start, *(one.start for one in found.citations)]), place[1]))
        in_title = found.start < heading_end or _DESIGNATION.search(normal.text, found.start, found.end + 20)
        if not (in_title and not citations) and not _is_own(
            name, bool(citations), flat[max(0, found.start - 250) : found.start], own
        ):
            register.add(name, citations, place)
    _read_notes(notes, register, own)

    def is_free(start: int, end: int) -> bool:
        index = bisect_left(taken, (end, 0))
        return start >= heading_end and not (index and taken[index - 1][1] > start)

    short = [(span, case) for span, case in _short_names(flat, register, own) if is_free(*span)]
    for mention in spans:
        if is_free(mention.start, mention.end) and not VERSUS.search(flat, mention.start, mention.end):
            _without_versus(flat, mention, register)
    for span, case in short:
        case.places.append(span)
    _add_unnamed(normal.text, register, heading_end, is_free)
    # What only a short name shows is too unsure to be an entity.
    entities = [(place, case) for case in register.cases for place in sorted(case.places)]
    _add_short_names_alone(flat, register, own, heading_end)

    keys: set[str] = set()
    for number, case in enumerate(cases := sorted(register.cases, key=lambda case: min(case.places))):
        case.key = next(
            key
            for key in (case.name, f"{case.name} ({min(case.years(), default=number)})", f"{case.name} #{number}")
            if key not in keys
        )
        keys.add(case.key)
        case.places.sort()
    mentions = (Mention(a, b, "PRECEDENT", (case.key,)) for (a, b), case in entities if a < b)
    return cases, without_overlaps(mentions)
