"""Put results into a store, each in one transaction."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gnnrr.law.authorities.case_names import party_words
from gnnrr.law.authorities.citations import citation_key
from gnnrr.results.types import Result
from gnnrr.writers.authorities import PROVISION_KEY, Authority, current, find_precedents, find_provisions
from gnnrr.writers.base import View, name_of, outcome_of
from gnnrr.writers.data import to_json
from gnnrr.writers.store.keys import statute_keys
from gnnrr.writers.store.schema import WORD_COLUMNS, explained, open_store, storable, unpack

_INDEX = f"INSERT INTO words (words, rowid, {', '.join(WORD_COLUMNS)}) VALUES (?, ?{', ?' * len(WORD_COLUMNS)})"


def words_of(result: Result) -> list[str]:
    """The index keeps no text, and forgets a judgment only when given the same words again. So this may not change."""
    columns: dict[str, list[str]] = {name: [] for name in WORD_COLUMNS}
    for row in result["sentences"]:
        columns.get(row["role"], columns["OTHER"]).append(row["text"])
    columns["NOTES"] += [note["text"] for note in result.get("footnotes", ())]
    return [storable("\n".join(texts)) for texts in columns.values()]


def _places(authority: Authority) -> tuple[str, str]:
    """The sentences that cite it, that of its treatment first, and their roles: two JSON lists."""
    items = dict([*filter(None, [authority.treated]), *authority.citing])
    return json.dumps(list(items)), json.dumps(sorted({row["role"] for row in items.values()}))


class Store:
    """Open for one run. Nothing is made until the first result comes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection = open_store(path, create=True) if path.exists() else None
        self._written = sqlite3.connect("")  # the keys of this run; on disk, which keeps memory flat
        self._written.execute("CREATE TABLE keys (key INTEGER PRIMARY KEY)")

    def with_content(self, sha256: str | None) -> Iterator[Result]:
        with explained(self.path):
            query = "SELECT json FROM results WHERE sha256 = ? LIMIT 20"
            found = self._connection.execute(query, (sha256,)).fetchall() if self._connection else []
        return (unpack(blob) for (blob,) in found)

    def _insert(self, store: sqlite3.Connection, table: str, rows: Iterable[Iterable[Any]]) -> None:
        if values := [list(map(storable, row)) for row in rows]:
            store.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(values[0]))})", values)

    def _index(self, store: sqlite3.Connection, key: int, stored: Result) -> None:
        result, everything = current(stored), View()
        case, text = result.get("case", {}), result["text"]
        held = next((text[item["start"] : item["end"]] for item in result["holding"]), None)
        about = map(case.get, ("title", "court", "date", "number", "citation"))
        judges = "; ".join(case.get("judges") or ()) or None
        self._insert(store, "judgments", [(key, name_of(result), *about, judges, outcome_of(result), held)])
        fields = ("role", "confidence", "paragraph", "page", "quoted", "text")
        self._insert(store, "sentences", ((key, n, *map(row.get, fields)) for n, row in everything.sentences(result)))
        self._insert(store, "roles", ((role,) for role in {row["role"] for row in result["sentences"]}))
        store.execute(_INDEX, (None, key, *words_of(stored)))
        for authority in find_provisions(result, everything):
            if match := PROVISION_KEY.fullmatch(authority.name):
                keys = statute_keys(match["statute"]) if match["statute"] else (None, None, None)
                self._insert(store, "provisions", [(key, *match.groups(), *keys, *_places(authority))])
        for authority in find_precedents(result, everything):
            if item := authority.precedent:
                name = storable(item["name"])
                self._insert(
                    store, "precedents", [(None, key, name, item["treatment"], item["confidence"], *_places(authority))]
                )
                (precedent,) = store.execute("SELECT last_insert_rowid()").fetchone()
                self._insert(store, "citations", ((precedent, one, citation_key(one)) for one in item["citations"]))
                self._insert(store, "name_words", ((word, name) for word in party_words(name)))

    def _earlier(self, store: sqlite3.Connection, result: Result) -> int | None:
        """The same judgment has the same id, and the same source or content. Within a run, only content counts."""
        name, source, sha256 = storable(name_of(result)), storable(result["source"]), result.get("sha256")
        query = "SELECT key FROM results WHERE sha256 = ? AND +id = ? LIMIT 1"
        if same := store.execute(query, (sha256, name)).fetchone():
            return same[0]
        for (key,) in store.execute(
            "SELECT key FROM results WHERE id = ? AND source IS ? ORDER BY key DESC", (name, source)
        ).fetchall()[::-1]:
            if not self._written.execute("SELECT 1 FROM keys WHERE key = ?", (key,)).fetchone():
                return key
        return None

    def add(self, result: Result) -> None:
        """A judgment that is there already is replaced, in its place. A failure replaces only a failure."""
        if self._connection is None:
            self._connection = open_store(self.path, create=True)
        with explained(self.path), self._connection as store:
            if (key := self._earlier(store, result)) is not None:
                earlier = unpack(store.execute("SELECT json FROM results WHERE key = ?", (key,)).fetchone()[0])
                if earlier == result or ("error" in result and "error" not in earlier):
                    self._written.execute("INSERT OR IGNORE INTO keys VALUES (?)", (key,))
                    return
                if "error" not in earlier:
                    store.execute(_INDEX, ("delete", key, *words_of(earlier)))
                store.execute("DELETE FROM results WHERE key = ?", (key,))
            error = result["error"]["message"] if "error" in result else None
            line = zlib.compress(to_json(result).encode())
            self._insert(
                store, "results", [(key, name_of(result), result["source"], result.get("sha256"), error, line)]
            )
            (key,) = store.execute("SELECT last_insert_rowid()").fetchone()
            self._written.execute("INSERT OR IGNORE INTO keys VALUES (?)", (key,))
            if error is None:
                self._index(store, key, result)

    def close(self) -> None:
        self._written.close()
        if self._connection:
            self._connection.close()
