"""From a tagger's spans to mentions with keys, which are what the word graph joins."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence

from gnnrr.law.links.precedents import link_precedents, separate_cases
from gnnrr.law.links.sides import find_links
from gnnrr.law.links.statutes import legislation_keys
from gnnrr.law.mentions import VERSUS, Mention, entity_key, legislation, match_patterns, without_overlaps
from gnnrr.text.dates import parse_date
from gnnrr.text.normalising import normalise

_NAMED = frozenset("PETITIONER RESPONDENT OTHER_PERSON WITNESS LAWYER JUDGE ORG".split())
_TITLES = re.compile(
    r"^(?:\W*(?:the|m/s|messrs|mrs?|ms|miss|dr|prof|sh?ri|sh|smt|kumari|kum|km|mst|late|hon'?ble|justice)\b)*\W*", re.I
)
_ENDINGS = re.compile(
    r"(?:\W+(?:(?:and|&) (?:ors|anr|others|another)|ors|anr|pvt|private|\(p\)|ltd|limited)\b)+\W*$", re.I
)
_COMMON_NAMES = frozenset("singh kumar lal devi ram prasad bai khan ali rao state".split())
_COURT_FILLERS = frozenset("the of at for in india judicature hon ble learned ld".split())


def _overlay(
    mentions: list[Mention], others: Sequence[Mention], yields: Callable[[Mention, Mention], bool]
) -> list[Mention]:
    """Add each of `others` for which every mention that it overlaps `yields`. Both are in order."""
    starts, ends = [mention.start for mention in mentions], [mention.end for mention in mentions]
    added, dropped = [], set[int]()
    for other in others:
        overlapped = range(bisect_right(ends, other.start), bisect_left(starts, other.end))
        if all(yields(mentions[index], other) for index in overlapped):
            added.append(other)
            dropped.update(overlapped)
    return without_overlaps([*(m for index, m in enumerate(mentions) if index not in dropped), *added])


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


def plain_key(kind: str, text: str) -> str:
    if kind == "DATE":
        return f"date:{parse_date(text)}" if parse_date(text) else entity_key("date", text)
    if kind == "COURT":  # "Delhi High Court", "High Court of Delhi"
        words = set(re.findall(r"\w+", text.casefold().replace("apex", "supreme"))) - _COURT_FILLERS
        return entity_key("court", " ".join(sorted(words)))
    return entity_key(kind.lower(), text)


def find_mentions(
    text: str, tagged: Sequence[tuple[int, int, str]] | None = None, rules_version: int = 1
) -> list[Mention]:
    """Entities in order, none overlapping, from a tagger's spans or else from patterns. Offsets are `text`'s.

    From `rules_version` 2, the mentions that link the sides and their cases come after them.
    """
    normal = normalise(text)
    flat = normal.flat
    if tagged is None:
        mentions = match_patterns(normal)
    else:
        bounds = normal.from_original([span[:2] for span in tagged]).tolist()
        spans = (Mention(a + flat.startswith(" ", a), b, span[2]) for (a, b), span in zip(bounds, tagged, strict=True))
        mentions = without_overlaps(m for span in spans for m in separate_cases(flat, span) if m.start < m.end)
        mentions = _overlay(mentions, legislation(flat), lambda old, new: new.start <= old.start and old.end <= new.end)

    mentions, references = link_precedents(flat, mentions)
    mentions = _overlay(mentions, references, lambda old, _: not VERSUS.search(flat, old.start, old.end))
    laws = legislation_keys(flat, mentions)
    names = _name_keys({i: flat[m.start : m.end] for i, m in enumerate(mentions) if m.type in _NAMED})
    linked = []
    for index, mention in enumerate(mentions):
        words = flat[mention.start : mention.end]
        if index in laws:
            # "Sub-section (2)" alone does not say of what, so it is linked to nothing.
            keys = laws[index] or (f"{words} #{index}",)
        else:
            keys = mention.keys or (names.get(index) or plain_key(mention.type, words),)
        linked.append(Mention(mention.start, mention.end, mention.type, keys))
    if rules_version >= 2:
        linked += find_links(normal, linked)
    offsets = normal.to_original([(mention.start, mention.end) for mention in linked]).tolist()
    return [Mention(start, end, m.type, m.keys) for m, (start, end) in zip(linked, offsets, strict=True)]
