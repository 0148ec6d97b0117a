"""Earlier stores. Version 2 adds the record of finished work, and version 3 the tables for research."""

from contextlib import suppress
from functools import cache

from gnnrr.batch.record import Entry, to_text
from gnnrr.law.heading.forum import forum_of
from gnnrr.migrations.outputs import released_entry, released_identity
from gnnrr.readers.errors import InputError
from gnnrr.results.types import Result
from gnnrr.store.database import Database, storable, unpack
from gnnrr.store.rows import add_overruled, index_forms, judgment_row
from gnnrr.store.schema import RECORD_TABLES, REPAIR, RESEARCH_TABLES


def _is_edited(database: Database, key: int, result: Result) -> bool:
    """Compare what a user is likely to have corrected by SQL with the result that it came from."""
    case = judgment_row(key, result)
    found = database.run(f"SELECT {', '.join(case)} FROM judgments WHERE key = ?", (key,))
    sentences = database.run("SELECT role, text FROM sentences WHERE judgment = ? ORDER BY number", (key,))
    written = [(storable(row["role"]), storable(row["text"])) for row in result["sentences"]]
    return found != [tuple(map(storable, case.values()))] or sentences != written


def _add_record(database: Database) -> None:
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


def _add_research(database: Database) -> None:
    for statement in RESEARCH_TABLES:
        database.run(statement)
    unedited = [key for (key,) in database.run("SELECT key FROM record WHERE NOT edited")]
    database.define("forum_of", cache(forum_of))
    database.run("UPDATE judgments SET forum = forum_of(court, citation)")
    database.among("UPDATE record SET edited = 0 WHERE key {}", unedited)  # the triggers took that for a user's change
    for key, blob in database.each("results", "json"):
        with suppress(InputError):
            if "error" not in (result := unpack(blob)):
                index_forms(database, key, result)
                add_overruled(database, key, result)


def upgrade_store(database: Database) -> None:
    with database.transaction():
        for step in (_add_record, _add_research)[database.value("PRAGMA user_version") - 1 :]:
            step(database)


def view_as_today(database: Database) -> None:
    """Stand in for the tables of version 3, for this connection alone. There is no stand-in for `forms`."""
    database.define("forum_of", cache(forum_of))
    database.run("CREATE TEMP VIEW judgments AS SELECT *, forum_of(court, citation) AS forum FROM main.judgments")
    for statement in RESEARCH_TABLES:
        if statement.startswith("CREATE TABLE"):
            database.run(statement.replace("TABLE", "TEMP TABLE", 1))
