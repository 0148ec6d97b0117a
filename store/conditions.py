"""A query, and the judgments that meet each of its filters."""

import json
import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from gnnrr.law.heading.forum import OTHERS, forum_of
from gnnrr.readers.errors import UsageError
from gnnrr.store.cases import citing_case
from gnnrr.store.citing import Found
from gnnrr.store.database import Database, storable
from gnnrr.store.provisions import citing_provision

_MOST_WORDS = 50
_SMALL_WORDS = frozenset(
    "the of and at for judicature justice mr mrs ms dr hon ble honble j cj cji v vs versus".split()
)


@dataclass(frozen=True)
class Query:
    words: str | None = None
    roles: Sequence[str] | None = None
    cites: Sequence[str] = ()
    provision: Sequence[str] = ()
    outcome: str | None = None
    court: str | None = None
    since: str | None = None
    until: str | None = None
    judge: str | None = None
    party: str | None = None
    like: str | None = None  # a stored judgment's id, or a file
    like_key: int | None = None
    encoding: str | None = None  # of that file


@dataclass(frozen=True)
class Condition:
    name: str  # as the user would know it
    keys: set[int]  # of the judgments that meet it
    untested: set[int] = field(default_factory=set)  # of those that lack what it asks about
    lacking: str = ""  # what they lack
    citing: Found | None = None
    kind: str = ""  # the field of a hit that shows `citing`


def day_of(text: str, name: str) -> str:
    """Return the first day that `since` means, or the last that `until` does. A year or a month counts whole."""
    parts = re.split(r"[-./]", str(text).strip())
    with suppress(ValueError, OverflowError):
        year, *rest = map(int, parts if len(parts[0]) == 4 else parts[::-1])  # a judgment puts the day first
        month = rest[0] if rest else 1 if name == "since" else 12
        day = rest[1] if rest[1:] else 1 if name == "since" else monthrange(year, month)[1]
        if year > 1000 and len(rest) <= 2:
            return date(year, month, day).isoformat()
    raise UsageError(f"--{name}: {text!r} is not a date; write it as 2024-03-12, 2024-03 or 2024")


def keys_where(store: Database, condition: str, values: Sequence[object] = ()) -> set[int]:
    return set(json.loads(store.value(f"SELECT json_group_array(key) FROM judgments WHERE {condition}", values)))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", storable(text).lower())[:_MOST_WORDS]


def _court_words(court: str) -> list[str]:
    """Spell out initials such as SC, ITAT and HC."""
    full = OTHERS | {"HC": "High Court", "SCI": OTHERS["SC"]}
    words = _words(" ".join(full.get(word.upper(), word) for word in _words(court.replace(".", ""))))
    return [word for word in words if word not in _SMALL_WORDS]


def _court(store: Database, court: str) -> set[int]:
    """A court's whole name means that court alone, so "Delhi High Court" does not find a tribunal that sits there."""
    words = _court_words(court)
    forum = forum_of(" ".join(words))
    if forum and set(words) <= set(_words(forum)) and (keys := keys_where(store, "forum = ?", [forum])):
        return keys
    has_word = "instr(lower(coalesce(forum, '') || ' ' || coalesce(court, '')), ?)"
    return keys_where(store, " AND ".join([has_word] * len(words)) or "1", words)


def _named(store: Database, column: str, name: str) -> set[int]:
    """Every word must be a whole word of one judge's name, or of the title."""
    words = [word for word in _words(name) if word not in _SMALL_WORDS] or _words(name)
    holding_them = " AND ".join([f"instr(lower({column}), ?)"] * len(words)) or "0"
    rows = store.run(f"SELECT key, {column} FROM judgments WHERE {holding_them}", words)
    return {key for key, names in rows if any(set(words) <= set(_words(one)) for one in names.split("; "))}


def _by_case(store: Database, query: Query) -> Iterator[Condition]:
    def condition(name: str, keys: set[int], column: str, lacking: str) -> Condition:
        return Condition(
            storable(f"--{name} {getattr(query, name)}"), keys, keys_where(store, f"{column} IS NULL"), lacking
        )

    if query.court is not None:
        yield condition("court", _court(store, query.court), "coalesce(forum, court)", "a court")
    if query.outcome is not None:
        yield condition("outcome", keys_where(store, "outcome = ?", [query.outcome]), "outcome", "a certain outcome")
    for name, test, text in (("since", "date >= ?", query.since), ("until", "date <= ?", query.until)):
        if text is not None:
            yield condition(name, keys_where(store, test, [day_of(text, name)]), "date", "a date")
    if query.judge is not None:
        yield condition("judge", _named(store, "judges", query.judge), "judges", "a judge's name")
    if query.party is not None:
        yield condition("party", _named(store, "title", query.party), "title", "a title")


def _within(found: Found, roles: Sequence[str] | None) -> Found:
    kept = {key: [one for one in own if not roles or set(one.roles) & set(roles)] for key, own in found.items()}
    return {key: own for key, own in kept.items() if own}


def conditions_of(store: Database, query: Query, roles: Sequence[str] | None) -> Iterator[Condition]:
    """`roles` are those in which a citation must be."""
    for option, kind, find in (("cites", "cites", citing_case), ("provision", "provisions", citing_provision)):
        for text in getattr(query, option):
            found = _within(find(store, storable(text)), roles)
            yield Condition(storable(f"--{option} {text}"), set(found), citing=found, kind=kind)
    yield from _by_case(store, query)
