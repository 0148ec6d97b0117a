"""Change a store, a judgment to a transaction, and leave no trace of the words that went."""

import logging
import zlib
from pathlib import Path

from gnnrr.readers.errors import InputError
from gnnrr.results.types import Result
from gnnrr.store.database import Database, unpack
from gnnrr.store.meaning import load_encoder, vector_rows
from gnnrr.store.rows import add_rows, index_words
from gnnrr.store.schema import REPAIR, STORE_VERSION
from gnnrr.writers.base import name_of
from gnnrr.writers.data import to_json

logger = logging.getLogger(__name__)

# The chores. They are kept in the store, so that the next run finishes those of one that was killed.
_REINDEX = "reindex"  # the word index has a judgment whose result is gone, so it must be made anew
_SCRUB = "scrub"  # words were deleted, but the file's indexes and free space may still hold them

# What a user's own DELETE leaves behind, since SQLite's tools do not follow foreign keys unless asked.
_ORPHANS = (
    ("judgments", "key", "results"),
    ("record", "key", "results"),
    ("sentences", "judgment", "judgments"),
    ("provisions", "judgment", "judgments"),
    ("precedents", "judgment", "judgments"),
    ("citations", "precedent", "precedents"),
    ("overruled", "precedent", "precedents"),
    ("vectors", "judgment", "judgments"),
    ("sentence_vectors", "judgment", "judgments"),
)


def _wording(result: Result) -> list[object]:
    """Return all of a result that came from its file, and not from the model."""
    return [result.get(name) for name in ("id", "source", "meta", "text", "footnotes", "error")]


class StoreWriter:
    """The one writer of a store. Opening it brings the store to today's version."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self.database = Database(path, create)
        if self.database.version < STORE_VERSION:
            from gnnrr.migrations.store import upgrade_store

            upgrade_store(self.database)
        if self._has_chore(REPAIR):
            self._remove_orphans()

    def _has_chore(self, name: str) -> bool:
        return bool(self.database.run("SELECT 1 FROM chores WHERE name = ?", (name,)))

    def _add_chores(self, *names: str) -> None:
        self.database.insert("chores", ({"name": name} for name in names))

    def _drop_chore(self, name: str) -> None:
        self.database.run("DELETE FROM chores WHERE name = ?", (name,))

    def _remove_orphans(self) -> None:
        with self.database.transaction():
            # Whoever deletes a row of `judgments` means the judgment to go.
            self.database.run("DELETE FROM results WHERE error IS NULL AND key NOT IN (SELECT key FROM judgments)")
            for table, column, parent in _ORPHANS:
                self.database.run(f"DELETE FROM {table} WHERE {column} NOT IN (SELECT key FROM {parent})")
            self._drop_chore(REPAIR)
            self._add_chores(_REINDEX, _SCRUB)

    def result(self, key: int) -> Result | None:
        """Return None for one that is gone or damaged."""
        try:
            return unpack(self.database.value("SELECT json FROM results WHERE key = ?", (key,)))
        except InputError:
            return None

    def _delete(self, key: int, successor: Result | None) -> None:
        earlier = self.result(key)
        if earlier and "error" not in earlier:
            index_words(self.database, key, earlier, delete=True)
        elif self.database.run("SELECT 1 FROM judgments WHERE key = ?", (key,)):
            self._add_chores(_REINDEX)
        if not (earlier and successor and ("error" in earlier or _wording(earlier) == _wording(successor))):
            self._add_chores(_SCRUB)
        self.database.run("DELETE FROM record WHERE key = ?", (key,))  # first, which tells the triggers that it is we
        self.database.run("DELETE FROM results WHERE key = ?", (key,))

    def delete(self, key: int) -> None:
        with self.database.transaction():
            self._delete(key, None)

    def put(self, key: int, result: Result, view: Result, entry: str) -> None:
        """Add a result in place of any with its key. `view` has today's fields, and `entry` is its record."""
        row = {
            "key": key,
            "id": name_of(result),
            "source": result["source"],
            "sha256": result.get("sha256"),
            "error": result["error"]["message"] if "error" in result else None,
            "json": zlib.compress(to_json(result).encode()),
        }
        vectors = self._vector_rows(key, view)
        with self.database.transaction():
            if self.database.run("SELECT 1 FROM results WHERE key = ?", (key,)):
                self._delete(key, result)
            self.database.insert("results", [row])
            self.database.insert("record", [{"key": key, "entry": entry}])
            if "error" not in result:
                add_rows(self.database, key, view)
            for table, own in vectors.items():
                self.database.insert(table, [own])

    def _vector_rows(self, key: int, view: Result) -> dict[str, dict[str, object]]:
        encoder = None if "error" in view else load_encoder()
        return vector_rows(key, view, encoder) if encoder else {}

    def add_vectors(self) -> None:
        """Give them to the judgments that were stored without, each in a transaction of its own."""
        keys = self.database.run("SELECT key FROM judgments WHERE key NOT IN (SELECT judgment FROM vectors)")
        if not (keys and load_encoder()):
            return
        from gnnrr.migrations.results import upgraded

        logger.info("%s: adding vectors to %d judgments, for search by meaning", self.database.path, len(keys))
        for (key,) in keys:
            vectors = self._vector_rows(key, upgraded(result)) if (result := self.result(key)) else {}
            with self.database.transaction():
                for table, own in vectors.items():
                    self.database.insert(table, [own])

    def _tell_indexes(self, command: str) -> None:
        for index in ("words", "forms"):
            self.database.run(f"INSERT INTO {index} ({index}) VALUES (?)", (command,))

    def _reindex(self) -> None:
        self._tell_indexes("delete-all")
        for (key,) in self.database.run("SELECT key FROM judgments"):
            if result := self.result(key):
                index_words(self.database, key, result)

    def close(self) -> None:
        """Do the chores. Scrubbing rewrites the whole file, so it is done once a run."""
        database = self.database
        try:
            if self._has_chore(_REINDEX):
                with database.transaction():
                    self._reindex()
                    self._drop_chore(_REINDEX)
            if self._has_chore(_SCRUB):
                with database.transaction():
                    database.run("DELETE FROM name_words WHERE name NOT IN (SELECT name FROM precedents)")
                    self._tell_indexes("optimize")
                database.run("VACUUM")
                self._drop_chore(_SCRUB)
        finally:
            database.close()
