"""Open a store, so that readers and one writer can share it.

It keeps SQLite's rollback journal, since WAL does not work on a network share. A reader then blocks the writer, so
every read here is fetched whole at once, and each side waits for the other for as long as it takes.
"""

import json
import logging
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from gnnrr.readers.errors import MAX_BYTES, InputError, UserError
from gnnrr.readers.result_checks import NEWER, checked_result
from gnnrr.results.types import Result
from gnnrr.store.schema import APPLICATION_ID, STORE_VERSION, TABLES

logger = logging.getLogger(__name__)

Value = TypeVar("Value")
Row = tuple[Any, ...]

# SQLite's own wait is short, since Ctrl-C cannot end it and a waiting writer keeps new readers out.
_ATTEMPT_SECONDS = 0.5
_SILENT_ATTEMPTS = 10
_OLDEST_SQLITE = (3, 27)


class NotAStore(UserError):
    """The file is something else."""


def storable(value: Value) -> Value:
    """Replace half of a surrogate pair, since SQLite takes only true UTF-8."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value  # type: ignore[return-value]


def unpack(blob: bytes) -> Result:
    """Return the result in a row of `results`, or raise an `InputError`."""
    try:
        return checked_result(json.loads(zlib.decompressobj().decompress(blob, 10 * MAX_BYTES)))
    except InputError:
        raise
    except (zlib.error, ValueError, TypeError):
        raise InputError("damaged", "it is damaged; label its file again") from None


def file_uri(path: Path) -> str:
    """Return the URI with an empty authority, since SQLite takes no server's name there."""
    absolute = path.absolute().as_posix()
    return "file://" + quote(absolute if absolute.startswith("/") else f"/{absolute}", errors="surrogateescape")


class Database:
    """A connection whose errors are one line that names the file."""

    def __init__(self, path: Path, create: bool = False, read_only: bool = False) -> None:
        """Unless `read_only`, it is opened for writing where it can be, to roll back a transaction that a kill cut."""
        self.path = path
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise UserError(f"a store needs SQLite 3.27 or later, and this Python has {sqlite3.sqlite_version}")
        if not create and not path.is_file():
            raise UserError(f"{path}: no such store; make one with `gnnrr label FILES -o {path.stem}.db`")
        with self._explained():
            uri = f"{file_uri(path)}?mode={'rwc' if create else 'ro' if read_only else 'rw'}"
            self._connection = sqlite3.connect(uri, _ATTEMPT_SECONDS, isolation_level=None, uri=True)
        try:
            self.version = self._prepare(create)
        except BaseException:
            self.close()
            raise

    def _prepare(self, create: bool) -> int:
        """Check that the file is a store, or make it one. Return its version."""
        for setting in ("foreign_keys = ON", "trusted_schema = OFF", "synchronous = NORMAL", "secure_delete = ON"):
            self.run(f"PRAGMA {setting}")
        if not self.run("SELECT 1 FROM sqlite_master LIMIT 1"):  # new, or killed before its first transaction ended
            if not create:
                self._connection.close()
                self._connection = sqlite3.connect("", isolation_level=None)
            with self.transaction():
                for statement in TABLES:
                    self.run(statement)
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise NotAStore(f"{self.path}: it is a database that gnnrr did not write; name another file")
        if (version := self.value("PRAGMA user_version")) > STORE_VERSION:
            raise UserError(f"{self.path}: {NEWER}")
        return version

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name == "SQLITE_NOTADB":
                raise NotAStore(f"{self.path}: it is not a store that gnnrr wrote; name another file") from None
            if name == "SQLITE_READONLY_ROLLBACK":
                raise UserError(
                    f"{self.path}: a run was killed while it wrote; `gnnrr search` on it mends it"
                ) from None
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise UserError(f"{self.path}: {error}; make room, and run again with --resume") from None
            raise UserError(f"{self.path}: {error}; give a store that `gnnrr label -o cases.db` wrote") from None

    def run(self, statement: str, values: Sequence[object] | Mapping[str, object] = ()) -> list[Row]:
        """Run one statement and return all its rows, waiting while another program has the file."""
        attempts = 0
        with self._explained():
            while True:
                try:
                    return self._connection.execute(statement, values).fetchall()
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                        raise
                attempts += 1
                if attempts == _SILENT_ATTEMPTS:
                    logger.info("%s: waiting for another program that is using it", self.path)
                time.sleep(_ATTEMPT_SECONDS / 2)

    def value(self, statement: str, values: Sequence[object] = ()) -> Any:
        """Return the first value of the first row, or None."""
        rows = self.run(statement, values)
        return rows[0][0] if rows else None

    def among(self, statement: str, *lists: Iterable[object]) -> list[Row]:
        """Run a statement in which each `{}` tests for being in one of the lists, however long it is."""
        tests = ["IN (SELECT value FROM json_each(?))"] * len(lists)
        return self.run(statement.format(*tests), [json.dumps(list(values)) for values in lists])

    def insert(self, table: str, rows: Iterable[Mapping[str, object]]) -> None:
        """Add rows that have the same columns, inside a transaction. One that is there already is passed over."""
        if rows := list(rows):
            statement = f"INSERT OR IGNORE INTO {table} ({', '.join(rows[0])}) VALUES ({', '.join('?' * len(rows[0]))})"
            with self._explained():
                self._connection.executemany(statement, (list(map(storable, row.values())) for row in rows))

    def each(self, table: str, columns: str) -> Iterator[Row]:
        """Yield a table's rows in order, the key first. No lock is held between them, so the caller may be slow."""
        key = -1
        while rows := self.run(f"SELECT key, {columns} FROM {table} WHERE key > ? ORDER BY key LIMIT 20", (key,)):
            yield from rows
            key = rows[-1][0]

    @contextmanager
    def transaction(self, writing: bool = True) -> Iterator[None]:
        """A writer takes the whole file at the start, so that it never has to wait with work half done."""
        self.run("BEGIN EXCLUSIVE" if writing else "BEGIN")
        try:
            yield
            self.run("COMMIT")
        finally:
            self._connection.rollback()

    def define(self, name: str, function: Callable[..., Any]) -> None:
        """Let statements call a function of Python's."""
        self._connection.create_function(name, -1, function)

    def close(self) -> None:
        self._connection.close()


def open_to_read(path: Path, read_only: bool = False) -> Database:
    """Open a store of any version with today's tables, and leave its file as it is."""
    store = Database(path, read_only=read_only)
    if store.version < STORE_VERSION:
        from gnnrr.migrations.store import view_as_today

        view_as_today(store)
    return store
