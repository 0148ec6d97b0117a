"""One key for each person, body, court and date, however a judgment writes it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from gnnrr.law.mentions import Mention, entity_key
from gnnrr.text.dates import parse_date

_NAMED = frozenset("PETITIONER RESPONDENT OTHER_PERSON WITNESS LAWYER JUDGE ORG".split())
_TITLES = re.compile(
    r"^(?:\W*(?:the|m/s|messrs|mrs?|ms|miss|dr|prof|sh?ri|sh|smt|kumari|kum|km|mst|late|hon'?ble|justice)\b)*\W*", re.I
)
_ENDINGS = re.compile(
    r"(?:\W+(?:(?:and|&) (?:ors|anr|others|another)|ors|anr|pvt|private|\(p\)|ltd|limited)\b)+\W*$", re.I
)
_COMMON_NAMES = frozenset("singh kumar lal devi ram prasad bai khan ali rao state".split())
_COURT_FILLERS = frozenset("the of at for in india judicature hon ble learned ld".split())


def _name_keys(names: dict[int, str]) -> dict[int, str]:
    """A name with and without its title is one. So is a first or last name alone, if only one person has it."""
    bare = {index: _ENDINGS.sub("", _TITLES.sub("", name[:200])).casefold() or name for index, name in names.items()}
    parts = {index: re.findall(r"[^\W_]+", name) for index, name in bare.items()}
    owners: dict[str, set[str]] = defaultdict(set)
    for index, words in parts.items():
        if 1 < len(words) <= 4:
            for word in {words[0], words[-1]} - _COMMON_NAMES:
                owners[word].add(entity_key("name", bare[index]))
    keys = {}
    for index, words in parts.items():
        titled = bool(re.match(r"(?:mrs?|ms|dr|sh?ri|smt)\b", names[index], re.I)) or names[index].istitle()
        sole = owners.get(words[0], set()) if len(words) == 1 and len(words[0]) > 3 and titled else set()
        keys[index] = min(sole) if len(sole) == 1 else entity_key("name", bare[index])
    return keys


def _plain_key(kind: str, text: str) -> str:
    if kind == "DATE":
        return f"date:{parse_date(text)}" if parse_date(text) else entity_key("date", text)
    if kind == "COURT":  # "Delhi High Court", "High Court of Delhi"
        words = set(re.findall(r"\w+", text.casefold().replace("apex", "supreme"))) - _COURT_FILLERS
        return entity_key("court", " ".join(sorted(words)))
    return entity_key(kind.lower(), text)


def with_keys(flat: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Give a key to each mention that has none. Offsets are `flat`'s."""
    words = [flat[mention.start : mention.end] for mention in mentions]
    names = _name_keys({index: words[index] for index, mention in enumerate(mentions) if mention.type in _NAMED})
    return [
        replace(mention, keys=mention.keys or (names.get(index) or _plain_key(mention.type, words[index]),))
        for index, mention in enumerate(mentions)
    ]
