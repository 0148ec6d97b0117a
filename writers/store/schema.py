"""The store's tables, as `docs/collections.md` describes them, and how it is opened."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gnnrr.law.roles import ROLES
from gnnrr.readers.errors import MAX_BYTES, UserError
from gnnrr.results.types import Result

STORE_VERSION = 1
APPLICATION_ID = int.from_bytes(b"GNNR")
MAGIC = b"SQLite format 3\0"
TOKENIZER = "porter unicode61 remove_diacritics 2"
# A column of the index for each of our roles, one for any other label, and one for footnotes.
WORD_COLUMNS = (*ROLES, "OTHER", "NOTES")
_WAIT_SECONDS = 60

_TABLES = f"""
CREATE TABLE results (key INTEGER PRIMARY KEY, id TEXT, source TEXT, sha256 TEXT, error TEXT, json BLOB NOT NULL);
CREATE INDEX results_by_id ON results (id);
CREATE INDEX results_by_content ON results (sha256);
CREATE TABLE judgments (
    key INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
    id TEXT, title TEXT, court TEXT, date TEXT, number TEXT, citation TEXT, judges TEXT, outcome TEXT, holding TEXT
);
CREATE INDEX judgments_by_date ON judgments (date);
CREATE TABLE sentences (
    judgment INTEGER NOT NULL REFERENCES judgments ON DELETE CASCADE,
    number INTEGER NOT NULL, role TEXT, confidence REAL, paragraph TEXT, page INTEGER, quoted INTEGER, text TEXT
);
CREATE UNIQUE INDEX sentences_by_judgment ON sentences (judgment, number);
CREATE TABLE provisions (
    judgment INTEGER NOT NULL REFERENCES judgments ON DELETE CASCADE,
    provision TEXT, statute TEXT, statute_key TEXT, initials TEXT, year TEXT, sentences TEXT, roles TEXT
);
CREATE INDEX provisions_by_judgment ON provisions (judgment);
CREATE INDEX provisions_by_name ON provisions (provision, statute_key);
CREATE INDEX provisions_by_statute ON provisions (statute_key);
CREATE INDEX provisions_by_initials ON provisions (initials);
CREATE TABLE precedents (
    key INTEGER PRIMARY KEY, judgment INTEGER NOT NULL REFERENCES judgments ON DELETE CASCADE,
    name TEXT, treatment TEXT, confidence REAL, sentences TEXT, roles TEXT
);
CREATE INDEX precedents_by_judgment ON precedents (judgment);
CREATE INDEX precedents_by_name ON precedents (name);
CREATE TABLE citations (precedent INTEGER NOT NULL REFERENCES precedents ON DELETE CASCADE, citation TEXT, key TEXT);
CREATE INDEX citations_by_precedent ON citations (precedent);
CREATE INDEX citations_by_key ON citations (key);
CREATE TABLE name_words (word TEXT, name TEXT, PRIMARY KEY (word, name)) WITHOUT ROWID;
CREATE TABLE roles (role TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIRTUAL TABLE words USING fts5({", ".join(WORD_COLUMNS)}, content='', tokenize='{TOKENIZER}');
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {STORE_VERSION};
"""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """SQLite's errors, as one line that names the file."""
    try:
        yield
    except sqlite3.Error as error:
        full = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR"))
        advice = (
            "make room, and run again with --resume" if full else "give a store that `gnnrr label -o cases.db` wrote"
        )
        raise UserError(f"{path}: {error}; {advice}") from None


def open_store(path: Path, create: bool = False) -> sqlite3.Connection:
    """It is opened for writing where it can be, so that a transaction which a kill cut short is rolled back."""
    if not create and not path.is_file():
        raise UserError(f"{path}: no such store; make one with `gnnrr label FILES -o {path.stem}.db`")
    with explained(path):
        store = sqlite3.connect(f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}", _WAIT_SECONDS, uri=True)
        store.executescript("PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF; PRAGMA synchronous = NORMAL")
        application, version, tables = store.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not tables:  # new, or killed before its first transaction ended
            store = store if create else sqlite3.connect("")
            store.executescript(f"BEGIN; {_TABLES} COMMIT")
        elif application != APPLICATION_ID:
            raise UserError(f"{path}: it is a database that gnnrr did not write; name another file")
        elif version > STORE_VERSION:
            raise UserError(f"{path}: it was written by a newer gnnrr; upgrade gnnrr to open it")
    return store


def storable(value: Any) -> Any:
    """SQLite takes only true UTF-8."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def unpack(blob: bytes) -> Result:
    try:
        return json.loads(zlib.decompressobj().decompress(blob, 10 * MAX_BYTES))
    except (zlib.error, ValueError):
        raise UserError("a result in the store is damaged; restore the file from a copy") from None
