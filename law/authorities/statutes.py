"""Find the statutes that a judgment names, and what it means by "the Act" or by a short name."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from gnnrr.law.authorities.acts import (
    GENERIC,
    INITIALS,
    KINDS,
    KNOWN,
    kind_of,
    name_words,
    plain_title,
    signature,
    year_of,
)
from gnnrr.law.mentions import Mention, without_overlaps
from gnnrr.text.abbreviations import OPENERS

MAIN_CODE = re.compile(
    r"(?<![\w.])(?:(?i:I\.? ?P\.? ?C|Cr\.? ?P\.? ?C|C\.?P\.?C|BNSS?)|B\.?N\.?S\.?S|B\.?N\.?S|B\.?S\.?A)"
    r"(?!\w)(?:(?<=\.[A-Z])\.)?"
    r"|(?i:\b(?:Indian Penal Code|Code of (?:Criminal|Civil) Procedure|Constitution of India"
    r"|Bharatiya (?:Nyaya Sanhita|Nagarik Suraksha Sanhita|Sakshya Adhiniyam))\b)(?:,? (?:18|19|20)\d\d\b)?"
)
_KIND = "|".join(KINDS)
_YEAR = r"(?:,? ?(?:of )?(?:18|19|20)\d\d\b)?"
_WORD = r"(?:\(?[A-Z][\w'/&-]{0,25}\)?,?|(?:[A-Z]\.){1,5}|and|of|for|from|to|the|on|in|&|[a-z]{2,12}\))"
_KIND_WORD = re.compile(rf"\b(?:{_KIND}|ACT|CODE|RULES)\b{_YEAR}")
_NAME_BEFORE = re.compile(rf"(?<![\w.])(?:{_WORD}(?: |(?<=\.))){{1,20}}$")
_INITIALS = re.compile(rf"(?<![\w.])(?:{'|'.join(INITIALS)})\b(?: Act\b)?{_YEAR}")
# What may stand between the start of a sentence, or a provision, and the name itself.
_LEAD = re.compile(
    r".*\b(?:(?:of|under|in|to|by|and|from|on|for) the (?!People|Scheduled)|Section \S+ (?:of )?)|(?:The |[a-z&]+ )*"
)
_OPEN = r"[\"']{0,2}(?:[Tt]he |this )?[\"']{0,2}"
_SHORT = rf"{_OPEN}(?P<name>(?:said )?[A-Z0-9][\w.,&/ -]{{1,40}}?)"
_SHORTLY = (
    r"(?i:here ?in ?-?after|hence ?forth|(?:for|in) (?:short|brief)|for (?:the sake of )?(?:brevity|convenience)"
    r"|shortly)"
)
_CALLED = r"(?:[ ,]{1,2}[a-z][a-z ,]{0,40}?)?[ ,:-]{0,3}"
_DEFINITION = re.compile(
    rf"{_YEAR}(?: ?\([\w. ]{{0,20}} of \d{{4}}\))?(?:,? as amended[\w ]{{0,25}})?[,.]? ?"
    rf"(?:[(\[{{] ?(?:[a-z ]{{0,10}}{_SHORTLY}{_CALLED})?{_SHORT}[\"']{{0,2}},?(?: {_SHORTLY})?\.? ?[)\]}}]"
    rf"|{_SHORTLY}{_CALLED}{_SHORT.replace('name', 'bare')}(?:[\"',;]|\. ))"
)
_NOTED_DEFINITION = re.compile(rf"\W*(?:{_SHORTLY}{_CALLED})?{_SHORT}[\"'.]{{0,3}},?(?: {_SHORTLY})?\.?")
# The one Act that a judgment is about is named at least this many times as often as any other.
_DOMINANCE = 3


def _named_by_pattern(flat: str) -> Iterator[Mention]:
    for kind in _KIND_WORD.finditer(flat):
        if run := _NAME_BEFORE.search(flat, max(0, kind.start() - 160), kind.start()):
            earlier = list(_KIND_WORD.finditer(flat, run.start(), kind.start()))
            start = earlier[-1].end() if earlier else run.start()
            start += len(flat[start : kind.start()]) - len(flat[start : kind.start()].lstrip(" ,()"))
            lead = _LEAD.match(flat, start, kind.start())
            start = lead.end() if lead else start
            words = flat[start : kind.start()].split()
            if words and words[0][0].isupper() and words[0].lower().strip(",") not in OPENERS and words[-1][-1] != ",":
                yield Mention(start, kind.end(), "STATUTE")


def _trimmed(flat: str, mention: Mention) -> Mention:
    """A tagger may run on into the brackets that define the name."""
    kind = _KIND_WORD.search(flat, mention.start, mention.end)
    rest = flat[kind.end() : mention.end] if kind else ""
    if kind and rest.lstrip(" ,").startswith(("(", "[")) and not re.search(rf"\) ?(?:{_KIND})", rest):
        return Mention(mention.start, kind.end(), "STATUTE")
    return mention


def statute_mentions(flat: str, tagged: Sequence[Mention], after_provision: Callable[[int], bool]) -> list[Mention]:
    """The tagger's, and those with a regular form. A plain name counts beside a provision, or with its year."""
    sure = [Mention(*match.span(), "STATUTE") for form in (MAIN_CODE, _INITIALS) for match in form.finditer(flat)]
    for mention in _named_by_pattern(flat):
        name = flat[mention.start : mention.end]
        if after_provision(mention.start) or year_of(name) or signature(name) in KNOWN:
            sure.append(mention)
    own = [_trimmed(flat, mention) for mention in tagged]
    # The tagger knows better where a name starts, unless it has missed the word that ends it.
    whole = [
        m for m in own if _KIND_WORD.search(flat, m.start, m.end) and signature(flat[m.start : m.end]) not in GENERIC
    ]
    ends = {place for mention in whole for place in range(mention.start + 1, mention.end + 7)}
    sure = [m for m in sure if m.end not in ends or signature(flat[m.start : m.end]) in KNOWN]
    return without_overlaps([*sure, *own])


@dataclass(frozen=True)
class Naming:
    start: int
    title: str
    quoted: bool


class Statutes:
    """The statutes of one judgment. `notes` are its footnotes' anchors and texts, which may define short names."""

    def __init__(
        self, flat: str, mentions: Sequence[Mention], quoted: Callable[[int], bool], notes: Sequence[tuple[int, str]]
    ) -> None:
        self.quoted, self.titles = quoted, dict(KNOWN)
        self.years: dict[str, dict[str, None]] = defaultdict(dict)
        self.defined: dict[tuple[str, str], list[Naming]] = defaultdict(list)
        self.by_kind: dict[str, list[Naming]] = defaultdict(list)
        self._in_force: dict[str, str] = {}  # of two Acts of one name, the year last given
        self._counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        names = [flat[mention.start : mention.end] for mention in mentions]
        self._learn_titles(names)
        noted = {anchor + step: text for anchor, text in notes for step in (-2, -1, 0)}
        self.keys: list[str | None] = []
        for mention, name in zip(mentions, names, strict=True):
            self.keys.append(title := self.resolve(name, mention.start))
            if title and signature(name) not in GENERIC:
                naming = Naming(mention.start, title, quoted(mention.start))
                self.by_kind[kind_of(title)].append(naming)
                for year in {"", year_of(name)} if not naming.quoted else ():
                    self._counts[kind_of(title), year][title] += 1
                found = _DEFINITION.match(flat, mention.end, mention.end + 160)
                self._define(found or _NOTED_DEFINITION.fullmatch(noted.get(mention.end, "")), naming)

    def _learn_titles(self, names: Sequence[str]) -> None:
        for name in names:
            if signature(name) not in GENERIC:
                title = self.titles.setdefault(signature(name), plain_title(name))
                self.years[title] |= dict.fromkeys(filter(None, [year_of(name)]))
        for words in map(name_words, names):  # "Delhi Rent Control Act" is also DRCA and DRC Act
            if len(words) > 2 and sum(len(word) > 2 for word in words) > 2:
                initials, title = "".join(word[0] for word in words), self.titles["".join(words)]
                self.titles |= {
                    short: title for short in (initials, initials[:-1] + words[-1]) if initials not in KNOWN
                }

    def _define(self, definition: re.Match[str] | None, naming: Naming) -> None:
        if definition and (name := definition["name"] or definition["bare"]):
            is_name = _KIND_WORD.search(name) or re.fullmatch(r"(?:[A-Z&][a-z]?\.? ?){2,10}(?:,? \d{4})?", name)
            if is_name and not re.search(r"\d of \d|\b[IVXLC]+ of \d", name):
                self.defined[signature(name), year_of(name)].append(naming)

    def by_definition(self, name: str, place: int) -> str | None:
        """The latest before `place`, or else the first. One inside a quotation holds only for quotations."""
        namings = self.defined.get((signature(name), year_of(name)), ())
        usable = [naming for naming in namings[:20] if not naming.quoted or self.quoted(place)]
        return next(
            (naming.title for naming in reversed(usable) if naming.start <= place), usable[0].title if usable else None
        )

    def resolve(self, name: str, place: int) -> str | None:
        """The title that a name stands for. None for "the Act", unless the judgment has defined it."""
        if defined := self.by_definition(name, place):
            return defined
        code = MAIN_CODE.match(name)  # a tagger may take a stray word with it
        if (own := signature(code[0] if code else name)) in GENERIC or not own:
            return None
        title = self.titles.setdefault(own, plain_title(name))
        if len(self.years[title]) > 1 and "Code" not in title:  # two Acts of one name
            self._in_force[title] = year_of(name) or self._in_force.get(title) or next(iter(self.years[title]))
            return f"{title}, {self._in_force[title]}"
        return title

    def last_named(self, kind: str, place: int) -> str | None:
        """What "the said Act" points back to."""
        namings = self.by_kind.get(kind, [])
        index = bisect_left(namings, place, key=lambda naming: naming.start)
        return namings[index - 1].title if index and (self.quoted(place) or not namings[index - 1].quoted) else None

    def main(self, kind: str, year: str) -> str | None:
        """The only one of its kind and year that the court itself names, or one that it names far more than any."""
        (title, count), (_, rival) = [*self._counts[kind, year].most_common(2), ("", 0), ("", 0)][:2]
        return title if count and count >= _DOMINANCE * rival else None
