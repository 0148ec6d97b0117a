"""Bring a store of version 1 to version 2, which keeps a record of finished work."""

from contextlib import suppress

from gnnrr.batch.record import Entry, to_text
from gnnrr.migrations.outputs import released_entry, released_identity
from gnnrr.readers.errors import InputError
from gnnrr.results.types import Result
from gnnrr.store.database import Database, storable, unpack
from gnnrr.store.rows import judgment_row
from gnnrr.store.schema import RECORD_TABLES, REPAIR


def _is_edited(database: Database, key: int, result: Result) -> bool:
    """Compare what a user is likely to have corrected by SQL with the result that it came from."""
    case = judgment_row(key, result)
    found = database.run(f"SELECT {', '.join(case)} FROM judgments WHERE key = ?", (key,))
    sentences = database.run("SELECT role, text FROM sentences WHERE judgment = ? ORDER BY number", (key,))
    written = [(storable(row["role"]), storable(row["text"])) for row in result["sentences"]]
    return found != [tuple(map(storable, case.values()))] or sentences != written


def upgrade_store(database: Database) -> None:
    with database.transaction():
        if database.value("PRAGMA user_version") > 1:  # another process was first
            return
        for statement in RECORD_TABLES:
            database.run(statement)
        for key, name, source, sha256, blob in database.each("results", "id, source, sha256, json"):
            entry = Entry(released_identity(name, source, sha256), format="sqlite")
            is_edited = False
            with suppress(InputError):
                result = unpack(blob)
                entry = released_entry(result, "sqlite")
                is_edited = "error" not in result and _is_edited(database, key, result)
            database.insert("record", [{"key": key, "entry": to_text(entry), "edited": is_edited}])
        # It may hold the words of judgments that were replaced, or deleted by SQL.
        database.insert("chores", [{"name": REPAIR}])
