"""Rank a store's judgments for a query, and pick the passages that show why each was found."""

import json
import logging
import re
import sqlite3
from calendar import monthrange
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

from gnnrr.law.roles import ROLES
from gnnrr.readers.errors import InputError, UsageError
from gnnrr.results.filtering import kept_roles
from gnnrr.results.types import Result
from gnnrr.store.cited import Citing, Found, citing_case, citing_provision
from gnnrr.store.database import Database, storable, unpack
from gnnrr.store.schema import TOKENIZER
from gnnrr.writers.base import chosen_roles, numbered

logger = logging.getLogger(__name__)

PASSAGES = 3  # for each thing asked
_MOST_TERMS = 200
_FIELDS = ("sentence", "role", "paragraph", "page", "quoted", "text")
_DEALT_WITH = ("followed", "distinguished", "disapproved")

Passage = dict[str, Any]
Hit = dict[str, Any]


@dataclass(frozen=True)
class Query:
    words: str | None = None
    roles: Sequence[str] | None = None
    cites: str | None = None
    provision: str | None = None
    outcome: str | None = None
    court: str | None = None
    since: str | None = None  # as 2024-01-31
    until: str | None = None


def day_of(text: str | None, name: str) -> str | None:
    """Return the first day that `since` means, or the last that `until` does. A year or a month counts whole."""
    if text is None:
        return None
    parts = re.split(r"[-./]", str(text).strip())
    with suppress(ValueError, OverflowError):
        year, *rest = map(int, parts if len(parts[0]) == 4 else parts[::-1])  # a judgment puts the day first
        month = rest[0] if rest else 1 if name == "since" else 12
        day = rest[1] if rest[1:] else 1 if name == "since" else monthrange(year, month)[1]
        if year > 1000 and len(rest) <= 2:
            return date(year, month, day).isoformat()
    raise UsageError(f"--{name}: {text!r} is not a date; write it as 2024-03-12, 2024-03 or 2024")


def _terms(words: str) -> list[str]:
    """Each word, and each phrase in quotation marks, as a string of FTS5's, in which nothing is syntax."""
    typed = re.findall(r'["“”]([^"“”]*)["“”]|([^\s"“”]+)', storable(words).replace("\0", " "))
    terms = dict.fromkeys(f'"{phrase or word}"' for phrase, word in typed if re.search(r"[^\W_]", phrase or word))
    return list(terms)[:_MOST_TERMS]


class _Search:
    def __init__(self, store: Database, query: Query) -> None:
        self.store, self.query, self.terms = store, query, _terms(query.words or "")
        stored = [role for (role,) in store.run("SELECT role FROM roles")]
        self.roles = chosen_roles(query.roles, list(dict.fromkeys([*ROLES, *stored])))
        self.cited: dict[str, Found] = {}
        if query.cites is not None:
            self.cited["cites"] = self._within_roles(citing_case(store, storable(query.cites)))
        if query.provision is not None:
            self.cited["provisions"] = self._within_roles(citing_provision(store, storable(query.provision)))
        self.scratch = sqlite3.connect(":memory:")
        self.scratch.execute(f"CREATE VIRTUAL TABLE texts USING fts5(text, content='', tokenize='{TOKENIZER}')")

    def _within_roles(self, found: Found) -> Found:
        """The roles are where the words must be, and with no words, where the citation must be."""
        if not self.roles or self.query.words is not None:
            return found
        kept = {key: [item for item in items if set(item.roles) & set(self.roles)] for key, items in found.items()}
        return {key: items for key, items in kept.items() if items}

    def _keys(self) -> list[tuple[int, float | None]]:
        """Best first, each with its BM25 score if there are words."""
        query = self.query
        filters: list[tuple[str, object]] = [
            ("outcome = ?", query.outcome),
            ("date >= ?", query.since),
            ("date <= ?", query.until),
            *(("instr(lower(court), ?)", word) for word in re.findall(r"[^\W_]+", (query.court or "").lower())[:50]),
            *(("+key IN (SELECT value FROM json_each(?))", json.dumps(list(found))) for found in self.cited.values()),
        ]
        filters = [(condition, value) for condition, value in filters if value is not None]
        where, values = " AND ".join(["1", *(condition for condition, _ in filters)]), [value for _, value in filters]
        if self.terms:
            match = " AND ".join(self.terms)
            if self.roles:
                match = f"{{{' '.join({role if role in ROLES else 'OTHER' for role in self.roles})}}}: ({match})"
            tables = "words CROSS JOIN judgments ON key = words.rowid"
            statement = f"SELECT key, -bm25(words) FROM {tables} WHERE words MATCH ? AND {where} ORDER BY 2 DESC, key"
            return self.store.run(statement, [match, *values])
        if query.words is not None:  # nothing in them is a word
            return []
        keys = self.store.run(f"SELECT key, NULL FROM judgments WHERE {where} ORDER BY date DESC, key", values)
        return sorted(keys, key=lambda row: self._weight(row[0]), reverse=True) if self.cited else keys

    def _weight(self, key: int) -> tuple[bool, int]:
        """A judgment that deals with it comes before one that only mentions it."""
        citing = [item for found in self.cited.values() for item in found[key]]
        return any(item.treatment in _DEALT_WITH for item in citing), sum(len(item.sentences) for item in citing)

    def _sentences(self, key: int) -> dict[int, Passage]:
        statement = (
            "SELECT number, role, paragraph, page, quoted, text FROM sentences WHERE judgment = ? ORDER BY number"
        )
        rows = self.store.run(statement, (key,))
        return {row[0]: dict(zip(_FIELDS, row, strict=True)) | {"quoted": bool(row[4])} for row in rows}

    def _matching(self, passages: Sequence[Passage]) -> tuple[list[Passage], bool]:
        """Those with the most of the terms first, and whether every term is in one of them."""
        self.scratch.execute("INSERT INTO texts (texts) VALUES ('delete-all')")
        self.scratch.executemany(
            "INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(p["text"] for p in passages)
        )
        statement = "SELECT rowid, rank FROM texts WHERE texts MATCH ?"
        each = [dict(self.scratch.execute(statement, (term,))) for term in self.terms]
        best = sorted(
            set[int]().union(*each),
            key=lambda i: (
                -sum(i in own for own in each),
                passages[i]["quoted"],
                sum(own.get(i, 0) for own in each),
                i,
            ),
        )
        return [passages[index] for index in best[:PASSAGES]], all(each)

    def _footnotes(self, result: Result) -> list[Passage]:
        notes = result.get("footnotes", ())
        blank = dict.fromkeys(_FIELDS) | {"quoted": False}
        return [blank | {"page": n["page"], "text": storable(n["text"]), "footnote": n["marker"]} for n in notes]

    def _citing(self, item: Citing, sentences: dict[int, Passage]) -> list[Passage]:
        own = [sentences[number] for number in item.sentences if number in sentences]
        return [p for p in own if not self.roles or self.terms or p["role"] in self.roles][:PASSAGES]

    def _hit(self, key: int, score: float | None) -> Hit | None:
        with self.store.transaction(writing=False):
            stored = self.store.run("SELECT id, json FROM results WHERE key = ?", (key,))
            sentences = self._sentences(key)
        if not stored:  # it has been removed
            return None
        try:
            result = unpack(stored[0][1])
        except InputError as error:
            logger.warning("%s, result %s: %s", self.store.path, stored[0][0], error)
            return None
        within = [passage for passage in sentences.values() if not self.roles or passage["role"] in self.roles]
        passages: list[Passage] = []
        if self.terms:
            passages, has_all = self._matching(within if self.roles else within + self._footnotes(result))
            if self.roles and not has_all:  # labels of the user's own share a column of the index
                return None
        elif not self.cited:
            held = {item["start"] for item in result.get("holding", ())}
            holding = [sentences[n] for n, row in numbered(result) if row["start"] in held and n in sentences]
            if not (passages := (within if self.roles else holding)[:PASSAGES]) and self.roles:
                return None
        hit = {name: result.get(name) for name in ("id", "source", "case", "outcome")} | {"score": score}
        if roles := kept_roles(result):
            hit["only_roles"] = roles
        for name, found in self.cited.items():
            hit[name] = [
                {"name": item.name}
                | ({"treatment": item.treatment, "confidence": item.confidence} if name == "cites" else {})
                for item in found[key]
            ]
            shown = [passage for item in found[key] for passage in self._citing(item, sentences)][:PASSAGES]
            passages += [passage for passage in shown if passage not in passages]
        return hit | {"passages": passages}

    def hits(self) -> Iterator[Hit]:
        return filter(None, (self._hit(key, score) for key, score in self._keys()))


def search(path: Path, query: Query, limit: int) -> Iterator[Hit]:
    """The first `limit` judgments found, as `gnnrr search --json` prints them."""
    with closing(Database(path)) as store:
        yield from islice(_Search(store, query).hits(), limit)
