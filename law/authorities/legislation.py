"""Tie each provision to its statute. A wrong Act is worse than none, so a provision in doubt gets none."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from gnnrr.law.authorities.acts import CIVIL_PROCEDURE, CONSTITUTION, GENERIC, KINDS, kind_of, signature, year_of
from gnnrr.law.authorities.provisions import PROVISION, provision_names
from gnnrr.law.authorities.statutes import Naming, Statutes, statute_mentions
from gnnrr.law.mentions import Mention

_CLAUSES = r"(?:(?:[ ,&]|and|or|to){0,5}\( ?\w{1,5} ?\))*(?:,? (?:[Pp]art|[Cc]lause)[ -]?\(?\w{1,3}\)?)?"
_OF = re.compile(
    rf"{_CLAUSES}[ ,.(\[]{{0,3}}(?:respectively )?(?:(?i:of|under|in) ?)?(?:(?i:the) )?(?:said |aforesaid )?[\"']?"
)
_OF_GENERIC = re.compile(
    rf"{_CLAUSES},? ?of (?:the |(?P<this>this )|(?P<that>that ))?(?P<said>said |aforesaid |same )?[\"']?"
    rf"(?P<name>(?:\d{{4}} )?(?:{'|'.join(KINDS)}|Regulation)\b(?:(?:,? | of )\d{{4}})?)"
)
_OF_SHORT_NAME = re.compile(
    rf"{_CLAUSES},? ?(?:of (?:the )?)?[\"']?(?P<name>(?:[A-Z][\w.&-]{{0,15}} ?){{1,4}}(?:,? \d{{4}})?)"
)
_OF_SOMETHING = re.compile(rf"{_CLAUSES},? ?(?:of|to) (?:the |this |that |said )*(?!Section|Rule|Order|Article)[A-Z]")
_AND = re.compile(
    r"(?:[ ,/&]|\b(?:and|or|also|(?:read|coupled|along|together) ?with|as well as|r/w\.?|r\.w\.?|rw|under|u/)\b/?"
    r"|\(\w{1,4}\)){0,20}",
    re.IGNORECASE,
)


@dataclass
class _Provision:
    start: int
    end: int
    names: list[str] = field(default_factory=list)
    title: str | None = None  # as the words beside it state
    generic: re.Match[str] | None = None  # "of the Act", where the judgment has not defined it
    foreign: bool = False  # of something that is no statute, such as an agreement
    joined: bool = False  # what it has, it has from the next one


def _provisions(flat: str, tagged: Sequence[Mention]) -> list[_Provision]:
    """The pattern's matches, widened by the tagger's spans, which take in "sub-section (2) of"."""
    found = [
        _Provision(*match.span(), names) for match in PROVISION.finditer(flat) if (names := provision_names(match))
    ]
    merged: list[_Provision] = []
    for item in sorted([*found, *(_Provision(m.start, m.end) for m in tagged)], key=lambda item: item.start):
        if merged and item.start < merged[-1].end:
            merged[-1].end, merged[-1].names = max(merged[-1].end, item.end), merged[-1].names + item.names
        else:
            merged.append(item)
    return merged


def _fits(name: str, title: str, stated: bool) -> bool:
    """The Constitution has no sections and a Code no articles. What is only inferred must fit more closely."""
    unit, kind = name.split()[0], kind_of(title)
    if unit == "Article":
        return title == CONSTITUTION or (stated and kind != "Code")
    if unit == "Section":
        return title != CONSTITUTION and (stated or kind not in ("Rules", "Regulations"))
    if unit == "Order":
        return stated or title == CIVIL_PROCEDURE
    return kind == f"{unit}s" or (stated and title != CONSTITUTION and kind != "Act")


def _state(flat: str, provisions: list[_Provision], mentions: Sequence[Mention], statutes: Statutes) -> None:
    """Read the words beside each provision."""
    starts, claimed = [mention.start for mention in mentions], set()
    for index in reversed(range(len(provisions))):
        own, after = provisions[index], provisions[index + 1 : index + 2]
        near, reach = bisect_left(starts, own.end), own.end + 120
        generic, short = _OF_GENERIC.match(flat, own.end, reach), _OF_SHORT_NAME.match(flat, own.end, reach)
        if (
            near < len(starts)
            and starts[near] < reach
            and statutes.keys[near]
            and _OF.fullmatch(flat, own.end, starts[near])
        ):
            own.title = statutes.keys[near]
            claimed.add(near)
        elif generic and not generic["this"]:
            own.title = statutes.resolve(generic["name"], own.start)
            own.generic = None if own.title else generic
        elif short and (title := statutes.by_definition(short["name"], own.start)):
            own.title = title
        elif after and after[0].start < own.end + 40 and _AND.fullmatch(flat, own.end, after[0].start):
            own.title, own.generic, own.joined = after[0].title, after[0].generic, True
        else:
            own.foreign = not generic and bool(_OF_SOMETHING.match(flat, own.end, reach))
    for own in provisions:  # "IPC Section 302"
        before = bisect_left(starts, own.start) - 1
        is_open = before >= 0 and before not in claimed and not (own.title or own.generic or own.foreign)
        if is_open and flat[mentions[before].end : min(own.start, mentions[before].end + 3)] in (" ", ", "):
            own.title, own.joined = statutes.keys[before], True


class _Evidence:
    """The statutes with which the judgment names each provision elsewhere."""

    def __init__(self, provisions: Sequence[_Provision], quoted: Callable[[int], bool]) -> None:
        self.quoted = quoted
        self.namings: dict[tuple[str, bool], list[Naming]] = defaultdict(list)
        for own in provisions:
            for name in own.names:
                if own.title and _fits(name, own.title, not own.joined):
                    self.namings[name, own.joined].append(Naming(own.start, own.title, quoted(own.start)))

    def titles(self, name: str, place: int, from_lists: bool = True) -> Iterator[str]:
        """Nearest first, the earlier before the later. A later quotation says nothing of the court's own words."""
        for joined in (False, True) if from_lists else (False,):
            namings = self.namings.get((name, joined), [])
            index = bisect_right(namings, place, key=lambda naming: naming.start)
            near = [*reversed(namings[max(0, index - 10) : index]), *namings[index : index + 10]]
            yield from (naming.title for naming in near if not naming.quoted or self.quoted(place))
        if from_lists:
            yield from (naming.title for naming in self.namings.get((name, False), [])[:1] if naming.start < place)


def _title(name: str, own: _Provision, statutes: Statutes, evidence: _Evidence) -> str | None:
    if own.title and _fits(name, own.title, not own.joined):
        # In "Section 482 and Section 138 of the NI Act", the first may be known to belong elsewhere.
        elsewhere = list(evidence.titles(name, own.start, from_lists=False)) if own.joined else []
        return elsewhere[0] if elsewhere and own.title not in elsewhere else own.title
    if own.foreign:
        return None
    known = evidence.titles(name, own.start)
    if own.generic:
        kind, year = GENERIC.get(signature(own.generic["name"]), ""), year_of(own.generic["name"])
        pointed = statutes.last_named(kind, own.start) if own.generic["said"] or own.generic["that"] else None
        same = None if year else next((title for title in known if kind_of(title) == kind), None)
        title = same or pointed or statutes.main(kind, year)
        if title and _fits(name, title, not own.joined):
            return title
    usual = {"Article": CONSTITUTION, "Order": CIVIL_PROCEDURE}.get(name.split()[0])
    if own.generic:
        return usual if own.joined or name.startswith("Order") else None
    return next(known, usual)


def find_legislation(
    flat: str, tagged: Sequence[Mention], quoted: Callable[[int], bool], notes: Sequence[tuple[int, str]] = ()
) -> list[Mention]:
    """Provisions and statutes in order, with keys such as "Section 302, Indian Penal Code". Offsets are `flat`'s."""
    provisions = _provisions(flat, [mention for mention in tagged if mention.type == "PROVISION"])
    starts = [own.start for own in provisions]

    def follows_provision(place: int) -> bool:
        index = bisect_right(starts, place) - 1
        return (
            index >= 0
            and place - provisions[index].end < 60
            and bool(_OF.fullmatch(flat, provisions[index].end, place))
        )

    mentions = []
    for mention in statute_mentions(flat, [m for m in tagged if m.type == "STATUTE"], follows_provision):
        index = bisect_left(starts, mention.end) - 1
        if index < 0 or provisions[index].end <= mention.start:
            mentions.append(mention)
        elif (
            provisions[index].start < mention.start
            and provisions[index].end <= mention.end
            and len(signature(flat[mention.start : mention.end])) > 2
        ):
            provisions[index].end = len(flat[: mention.start].rstrip(" ,"))  # the tagger ran on into the name
            mentions.append(mention)
    statutes = Statutes(flat, mentions, quoted, notes)
    _state(flat, provisions, mentions, statutes)
    evidence = _Evidence(provisions, quoted)

    found = [
        Mention(m.start, m.end, m.type, (key or flat[m.start : m.end],))
        for m, key in zip(mentions, statutes.keys, strict=True)
    ]
    for number, own in enumerate(provisions):
        keys = (", ".join(filter(None, [name, _title(name, own, statutes, evidence)])) for name in own.names)
        # "Sub-section (2)" alone does not say of what, so it is linked to nothing.
        unlinked = (f"{flat[own.start : own.end]} #{number}",)
        found.append(Mention(own.start, own.end, "PROVISION", tuple(dict.fromkeys(keys)) or unlinked))
    return sorted(found, key=lambda mention: mention.start)
