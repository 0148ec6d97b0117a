"""Give one key to each statute, and to each provision of a statute, however a judgment writes them."""

import re
from collections import defaultdict
from collections.abc import Sequence

from gnnrr.law.mentions import Mention
from gnnrr.migrations.checkpoints.patterns import MAIN_CODE, PROVISION

CONSTITUTION = "Constitution of India"
CIVIL_PROCEDURE = "Code of Civil Procedure"

_OTHER_NAMES = {
    "Indian Penal Code": "IPC; IP Code",
    "Code of Criminal Procedure": "CrPC; CrlPC; Criminal Procedure Code; Criminal PC; CrP Code",
    CIVIL_PROCEDURE: "CPC; Civil Procedure Code; Civil PC",
    "Indian Evidence Act": "IEA",
    CONSTITUTION: "Constitution",
    "Bharatiya Nyaya Sanhita": "BNS",
    "Bharatiya Nagarik Suraksha Sanhita": "BNSS",
    "Bharatiya Sakshya Adhiniyam": "BSA",
    "Income-tax Act": "",
    "Negotiable Instruments Act": "NI Act; Negotiable Instrument Act",
    "Prevention of Corruption Act": "PC Act",
    "Narcotic Drugs and Psychotropic Substances Act": "NDPS Act",
    "Protection of Children from Sexual Offences Act": "POCSO Act; POCSO",
    "Motor Vehicles Act": "MV Act",
    "Arbitration and Conciliation Act": "",
    "Transfer of Property Act": "TP Act",
}
_SMALL_WORDS = frozenset("the indian of and said from for".split())
_KINDS = "act code rules regulations constitution ordinance sanhita adhiniyam".split()
_YEAR = re.compile(r"\b(?:18|19|20)\d\d\b")
_ACT_NUMBER = re.compile(r"\((?:Act )?(?:No\. ?)?[\dIVXLC]+ of \d{4}\)")

_KIND = "(?:Act|Code|Rules|Regulations|Constitution|Ordinance|Sanhita)"
_OF = re.compile(r"(?: ?\(\w{1,4}\))*[ ,.(\[]*(?:(?:of|under|in) )?(?:the )?(?:said |aforesaid )?", re.I)
_GENERIC = re.compile(
    rf"(?: ?\(\w{{1,4}}\))*,? ?of (?:the|this|that) (?:said |aforesaid |same )?"
    rf"(?P<name>(?:\d{{4}} )?{_KIND}\b(?:(?:,| of) \d{{4}})?)"
)
_AND = re.compile(r"(?:[ ,/&]|\b(?:and|or|also|read with|r/w\.?|rw|under|u/)\b/?|\(\w{1,4}\))*", re.I)
_DEFINITION = re.compile(
    r"(?:,? \d{4})?,? ?[(\[](?:(?:herein ?after|for short|in short|for brevity|for convenience)[^()\"']{0,50}?"
    r"(?:as|called|short|brevity|[,:-])? ?[\"']?|[\"'])(?:[Tt]he )?[\"']?(?P<name>[A-Z0-9][\w.,& -]{1,40}?)"
    r"[\"']{0,2},?(?: for (?:short|brevity))?[)\]]"
)
_PROVISION_NUMBER = re.compile(r"(?<![(\w])\d+(?:-?[A-Z]{1,3}\b|[a-z]\b)?")
_LOOSE_SECTION = re.compile(r"(?i)^\W*(?:u/)?(?:ss?|secs?|sections?)\b\W*(?=\d)")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}


def _words(name: str) -> list[str]:
    return [word for word in re.findall(r"[a-z]+", _ACT_NUMBER.sub("", name).lower()) if word not in _SMALL_WORDS]


def _signature(name: str) -> str:
    return "".join(_words(name))


_KNOWN = {
    _signature(other): name for name, others in _OTHER_NAMES.items() for other in [name, *others.split("; ")] if other
}


def _year(name: str) -> str:
    return match[0] if (match := _YEAR.search(name)) else ""


class _Statutes:
    """The statutes that a judgment has named so far, and the short names that it has given them."""

    def __init__(self, names: Sequence[str]) -> None:
        self.titles = dict(_KNOWN)
        self.years: dict[str, dict[str, None]] = defaultdict(dict)
        for name in names:
            if len(words := _words(name)) > 1:
                plain = _YEAR.split(_ACT_NUMBER.sub("", name))[0].removesuffix(" of ").strip(" ,.(")
                title = self.titles.setdefault("".join(words), plain or name)
                self.years[title] |= dict.fromkeys(filter(None, [_year(name)]))
        for words in map(_words, names):  # "Delhi Rent Control Act" is also DRCA and DRC Act
            initials = "".join(word[0] for word in words)
            if len(words) > 2 and min(map(len, words)) > 1 and initials not in _KNOWN:
                self.titles[initials] = self.titles[initials[:-1] + words[-1]] = self.titles["".join(words)]
        self.defined: dict[tuple[str, str], str] = {}
        self.latest: dict[tuple[str, str], str] = {}  # by kind and year
        self.in_force: dict[str, str] = {}  # of two Acts of one name, the year last given

    def resolve(self, name: str) -> str | None:
        code = MAIN_CODE.search(name)  # a tagger may take a stray word with it
        signature, year = _signature(code[0] if code and not code.start() else name), _year(name)
        if defined := self.defined.get((signature, year)):
            return defined
        if signature in _KINDS and signature not in _KNOWN:  # "the Act", "the 1996 Act"
            return self.latest.get((signature, year))
        title = self.titles.setdefault(signature, name.strip(" ,."))
        if len(self.years[title]) > 1:  # two Acts of one name
            self.in_force[title] = year or self.in_force.get(title) or next(iter(self.years[title]))
            title = f"{title}, {self.in_force[title]}"
        for kind in set(_words(title)).intersection(_KINDS):
            self.latest[kind, ""] = self.latest[kind, year] = title
        return title

    def define(self, title: str, following: str) -> None:
        if definition := _DEFINITION.match(following):
            self.defined[_signature(definition["name"]), _year(definition["name"])] = title


def _arabic(numeral: str) -> int:
    if numeral.isdecimal():
        return int(numeral)
    values = [_ROMAN.get(letter, 1) for letter in numeral.lower()]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def provision_names(text: str) -> list[str]:
    """Such as "Section 498A" or "Order 7 Rule 10". A sub-section counts as its section."""
    names = []
    for match in PROVISION.finditer(_LOOSE_SECTION.sub("Section ", text)):
        unit = next((unit for unit in ("Section", "Article", "Rule", "Regulation") if match[unit]), None)
        unit = unit or f"Order {_arabic(match['order'])}{'A' if match['order_letter'] else ''} Rule"
        names += [f"{unit} {n.replace('-', '').upper()}" for n in _PROVISION_NUMBER.findall(match["numbers"])]
    return list(dict.fromkeys(names))


def _stated_statutes(flat: str, mentions: Sequence[Mention]) -> dict[int, str]:
    """By the mention's index: each statute's key, and for a provision the statute that the words beside it name."""
    statutes, stated = _Statutes([flat[m.start : m.end] for m in mentions if m.type == "STATUTE"]), {}
    for index, mention in enumerate(mentions):
        if mention.type == "STATUTE":
            name = flat[mention.start : mention.end]
            stated[index] = statutes.resolve(name) or name
            statutes.define(stated[index], flat[mention.end : mention.end + 150])
        elif mention.type == "PROVISION" and (generic := _GENERIC.match(flat, mention.end, mention.end + 80)):
            title = statutes.resolve(generic["name"])
            stated |= {index: title} if title else {}

    def joined(first: int, gap: re.Pattern[str]) -> bool:
        start, end = mentions[first].end, mentions[first + 1].start
        return end - start < 40 and bool(gap.fullmatch(flat, start, end))

    claimed = set()
    for index in reversed(range(len(mentions) - 1)):
        if mentions[index].type == "PROVISION" and index + 1 in stated:
            if mentions[index + 1].type == "STATUTE" and joined(index, _OF):
                stated[index] = stated[index + 1]
                claimed.add(index + 1)
            elif mentions[index + 1].type == "PROVISION" and index not in stated and joined(index, _AND):
                stated[index] = stated[index + 1]
    for index in range(1, len(mentions)):  # "IPC Section 302"
        before = mentions[index - 1]
        unclaimed = before.type == "STATUTE" and index - 1 not in claimed
        if (
            mentions[index].type == "PROVISION"
            and unclaimed
            and flat[before.end : mentions[index].start] in (" ", ", ")
        ):
            stated.setdefault(index, stated[index - 1])
    return stated


def _fits(provision: str, title: str | None) -> bool:
    """In "Article 226 and Section 482 CrPC", the Code has no articles, and the Constitution has no sections."""
    if provision.startswith("Article"):
        return title is not None and "Code" not in title
    return title not in (None, CONSTITUTION)


def legislation_keys(flat: str, mentions: Sequence[Mention]) -> dict[int, tuple[str, ...]]:
    """The keys of statutes and provisions, by their index, such as "Section 302, Indian Penal Code".

    A provision named without its statute takes the one with which the judgment last named it, or first will.
    """
    stated = _stated_statutes(flat, mentions)
    keys: dict[int, tuple[str, ...]] = {i: (title,) for i, title in stated.items() if mentions[i].type == "STATUTE"}
    provisions = {i: provision_names(flat[m.start : m.end]) for i, m in enumerate(mentions) if m.type == "PROVISION"}
    statute_of = {
        name: stated[i] for i, names in reversed(provisions.items()) for name in names if _fits(name, stated.get(i))
    }
    for index, names in provisions.items():
        statute_of |= {name: stated[index] for name in names if _fits(name, stated.get(index))}
        usual = {"Article": CONSTITUTION, "Order": CIVIL_PROCEDURE}
        titles = (statute_of.get(name) or usual.get(name.split()[0]) for name in names)
        keys[index] = tuple(", ".join(filter(None, pair)) for pair in zip(names, titles, strict=True))
    return keys
