"""The one record of finished work: an entry for each judgment that an output holds."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gnnrr.batch.identity import Identity, naming_of, settings_of
from gnnrr.readers.errors import UserError
from gnnrr.readers.result_checks import NEWER
from gnnrr.results.filtering import kept_roles
from gnnrr.results.types import Result
from gnnrr.writers.atomic import atomic_file
from gnnrr.writers.index import Row

RECORD_VERSION = 2


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    identity: Identity
    key: int = 0  # its place in the output; 0 until the record gives it one
    problem: str | None = None  # a failure's code
    settings: str | None = None  # see `settings_of`
    naming: str | None = None
    roles: list[str] | None = None  # if it was filtered
    # Where it is, as far as its kind of output needs to know.
    format: str = ""
    layout: str = ""
    file: str | None = None
    start: int = 0
    end: int = 0
    digests: list[str] = []  # of what we wrote, the newest first; none if it cannot be shown to be ours
    row: Row | None = None  # in a folder's index


def entry_of(result: Result, identity: Identity, format: str) -> Entry:
    if "error" in result:
        return Entry(replace(identity, content=None, alias=None), problem=result["error"]["code"], format=format)
    naming = naming_of(result["id"], result["source"], result["meta"])
    return Entry(identity, settings=settings_of(result), naming=naming, roles=kept_roles(result), format=format)


def to_text(value: msgspec.Struct) -> str:
    return json.dumps(msgspec.to_builtins(value))  # msgspec's own encoder refuses half a surrogate pair


def entry_from(text: str) -> Entry:
    return msgspec.convert(json.loads(text), Entry)


class Line(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A line of a record's file. It is written before what it tells of, so a kill leaves nothing of ours unknown."""

    format_version: int
    entry: Entry | None = None
    part: str | None = None  # the entry's text, in a journal
    file: str | None = None  # a whole file that we wrote, with its `digests`
    digests: list[str] = []
    size: int | None = None  # how much of an output `digests` covers
    writing: int = 0  # how many more bytes are about to be added to it
    finished: bool = False

    def encoded(self) -> bytes:
        return f"{to_text(self)}\n".encode()


def line(**fields: object) -> Line:
    return Line(format_version=RECORD_VERSION, **fields)  # type: ignore[arg-type]


def read_lines(path: Path) -> Iterator[tuple[int, Line]]:
    """Yield each line with its offset. One that a kill tore is passed over."""
    with suppress(FileNotFoundError), path.open("rb") as stream:
        offset = 0
        for text in stream:
            found = None
            with suppress(ValueError, TypeError, KeyError):
                value = json.loads(text)
                found = Line(format_version=int(value["format_version"]))
                found = msgspec.convert(value, Line) if found.format_version == RECORD_VERSION else found
            if found and found.format_version > RECORD_VERSION:
                raise UserError(f"{path}: {NEWER}")
            if found:
                yield offset, found
            offset += len(text)


def append_line(path: Path, new: Line) -> int:
    """Return its offset. It starts afresh, in case a kill tore the line before."""
    with path.open("ab") as stream:
        offset = stream.tell() + 1
        stream.write(b"\n" + new.encoded())
    return offset


def write_lines(path: Path, lines: Iterable[Line], mode_of: Path | None = None) -> None:
    with atomic_file(path, mode_of) as temporary, temporary.open("wb") as stream:
        stream.writelines(one.encoded() for one in lines)


_TABLES = """
CREATE TABLE entries (
    key INTEGER PRIMARY KEY, id BLOB, content TEXT, origin TEXT, alias TEXT, settings TEXT, file TEXT,
    claimed INTEGER, turn INTEGER, entry TEXT
);
CREATE INDEX by_origin ON entries (origin, claimed, content);
CREATE INDEX by_alias ON entries (alias, claimed);
CREATE INDEX by_id ON entries (id, claimed, content);
CREATE INDEX by_settings ON entries (settings);
CREATE INDEX by_file ON entries (file);
CREATE INDEX by_turn ON entries (turn);
"""
# What makes an earlier entry the same judgment, the surest first.
_SAME_JUDGMENT = (
    "origin = :origin AND content = :content",
    "origin = :origin AND content IS NOT NULL",  # it was edited
    "alias = :alias",  # it was renamed
    "id = :id AND content = :content",  # it was moved, or came through a pipe
    "origin = :origin",  # it failed
    "id = :id AND content IS NULL AND origin IS NULL",
)


def _names(identity: Identity) -> dict[str, object]:
    return msgspec.structs.asdict(identity) | {"id": identity.id.encode(errors="surrogatepass")}


class Record:
    """The working copy, which is on disk so that memory stays flat.

    A run claims the earlier entry of each judgment that it meets, so that no two judgments take the same one. It then
    puts a new entry in its place, or puts the same one back.
    """

    def __init__(self) -> None:
        self._table = sqlite3.connect("", check_same_thread=False)
        self._table.executescript(_TABLES)
        self._last_key = 0
        self.turns = 0  # entries that this run has put

    def _select(self, condition: str, values: Sequence[object] | dict[str, object] = ()) -> Iterator[Entry]:
        rows = self._table.execute(f"SELECT entry FROM entries WHERE {condition}", values)
        return (entry_from(text) for (text,) in rows)

    def _first(self, condition: str, values: Sequence[object] | dict[str, object] = ()) -> Entry | None:
        return next(self._select(f"{condition} LIMIT 1", values), None)

    def new_key(self) -> int:
        self._last_key += 1
        return self._last_key

    def load(self, entry: Entry, claimable: bool = True, turn: int | None = None) -> Entry:
        """Add an entry of an earlier run, in place of any with its key."""
        entry = entry if entry.key else replace(entry, key=self.new_key())
        self._last_key = max(self._last_key, entry.key)
        values = _names(entry.identity) | {
            "key": entry.key,
            "settings": entry.settings,
            "file": entry.file and entry.file.casefold(),
            "claimed": 1 if turn else 0 if claimable else -1,
            "turn": turn,
            "entry": to_text(entry),
        }
        columns = "key, id, content, origin, alias, settings, file, claimed, turn, entry"
        self._table.execute(f"REPLACE INTO entries ({columns}) VALUES (:{columns.replace(' ', ' :')})", values)
        return entry

    def put(self, entry: Entry) -> Entry:
        """Add an entry of this run."""
        self.turns += 1
        return self.load(entry, turn=self.turns)

    def drop(self, key: int) -> None:
        self._table.execute("DELETE FROM entries WHERE key = ?", (key,))

    def claim(self, identity: Identity) -> Entry | None:
        for condition in _SAME_JUDGMENT:
            if entry := self._first(f"claimed = 0 AND {condition}", _names(identity)):
                self._table.execute("UPDATE entries SET claimed = 1 WHERE key = ?", (entry.key,))
                return entry
        return None

    def release(self, key: int | None = None) -> None:
        """Give up a claim, or all of them."""
        if key is None:
            self._table.execute("UPDATE entries SET claimed = 0 WHERE claimed = 1")
        else:
            self._table.execute("UPDATE entries SET claimed = 0 WHERE key = ?", (key,))

    def repeats(self, identity: Identity) -> bool:
        """Whether this run has already put this very judgment, as when a file is named twice."""
        same = "origin = :origin AND claimed = 1 AND content = :content AND turn IS NOT NULL"
        return self._first(same, _names(identity)) is not None

    def with_settings(self, settings: Sequence[str]) -> Entry | None:
        return self._first(f"settings IN ({', '.join('?' * len(settings))})", settings)

    def in_file(self, name: str) -> list[Entry]:
        return list(self._select("file = ? ORDER BY key", (name.casefold(),)))

    def entries(self) -> Iterator[Entry]:
        return self._select("1 ORDER BY key")

    def of_this_run(self) -> Iterator[Entry]:
        return self._select("turn IS NOT NULL ORDER BY turn")

    def unclaimed(self) -> Iterator[Entry]:
        return self._select("claimed = 0 ORDER BY key")

    def namesakes(self) -> Iterator[Entry]:
        """Yield the unclaimed results that may be an earlier text of one of this run's, for want of an origin."""
        placed = "SELECT id FROM entries WHERE turn IS NOT NULL AND content IS NOT NULL"
        namesake = f"(origin IS NULL AND id IN ({placed})) OR id IN ({placed} AND origin IS NULL)"
        return self._select(f"claimed = 0 AND content IS NOT NULL AND ({namesake})")

    def close(self) -> None:
        self._table.close()
