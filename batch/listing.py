"""What an output folder holds, from all the runs into it, and the name of each judgment's file."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from gnnrr.readers.errors import UserError
from gnnrr.results.types import Result
from gnnrr.writers.atomic import atomic_file
from gnnrr.writers.base import name_of
from gnnrr.writers.index import Entry, entry_of, index_for

LISTING = ".gnnrr-index.jsonl"
JOURNAL = ".gnnrr-journal.jsonl"
LISTING_VERSION = 1

_UNSAFE = re.compile(r"[^\w .,&()+@\-\u0900-\u0dff]|^[. -]")
_NAME_BYTES = 200
_TABLES = """
CREATE TABLE entries (key INTEGER PRIMARY KEY, by_source TEXT, by_content TEXT, file TEXT, fresh INT, line TEXT);
CREATE INDEX by_source ON entries (by_source, fresh);
CREATE INDEX by_content ON entries (by_content, fresh);
CREATE INDEX by_file ON entries (file);
CREATE TABLE taken (name TEXT PRIMARY KEY, copies INT);
"""


def has_listing(folder: Path | None) -> bool:
    return folder is not None and (folder / LISTING).exists()


def file_name(result: Result, extension: str, copy: int = 1) -> str:
    """A name that any system takes, such as "2024_CA_1.pdf.html" for the id "2024/CA_1.pdf"."""
    stem = _UNSAFE.sub("_", name_of(result)).encode()[:_NAME_BYTES].decode(errors="ignore") or "judgment"
    return f"{stem}-{copy}.{extension}" if copy > 1 else f"{stem}.{extension}"


def _lines(path: Path) -> Iterator[dict]:
    with suppress(FileNotFoundError), path.open("rb") as stream:
        for line in stream:
            with suppress(ValueError):  # a kill tore it
                yield json.loads(line)


class Listing:
    """A hidden file gets a line as each judgment is written, and is tidied when a run ends.

    A judgment that comes again, with its id and its source or content, keeps its file and its place in the index.
    No other takes a name that is in use, or one of `reserved`. The working copy is on disk, which keeps memory flat.
    """

    def __init__(self, folder: Path, format: str, extension: str, reserved: Iterable[str]) -> None:
        self.folder, self.format, self.extension = folder, format, extension
        self._store = sqlite3.connect("")
        self._store.executescript(_TABLES)
        self._reserved, index = {name.casefold() for name in reserved}, index_for(format)
        # The first release kept no listing, and wrote over the files that it had made.
        self._inherited = not has_listing(folder) and index.is_ours(folder / index.name)
        for line in _lines(folder / LISTING):
            if line["format_version"] > LISTING_VERSION:
                raise UserError(f"{folder}: it was written by a newer gnnrr; upgrade gnnrr, or choose another -o")
            self._put(line["entry"], line["format"], line["key"], fresh=False)
        for result in _lines(folder / JOURNAL) if self._inherited else ():
            if "error" not in result and (folder / (name := self._new_name(result))).exists():  # type: ignore[arg-type]
                self._record(entry_of(result, name), None, fresh=False)  # type: ignore[arg-type]

    @staticmethod
    def _identities(entry: Entry, format: str) -> tuple[str, str]:
        by_source = json.dumps([format, entry["id"], entry["source"], entry["file"] is None])
        return by_source, json.dumps([format, entry["id"], entry["sha256"]]) if entry["file"] else by_source

    def _put(self, entry: Entry, format: str, key: int | None, fresh: bool) -> str:
        if key is None:
            (key,) = self._store.execute("SELECT coalesce(max(key), 0) + 1 FROM entries").fetchone()
        line = json.dumps({"format_version": LISTING_VERSION, "key": key, "format": format, "entry": entry}) + "\n"
        file = entry["file"] and entry["file"].casefold()
        row = key, *self._identities(entry, format), file, fresh, line
        self._store.execute("REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?)", row)
        return line

    def _record(self, entry: Entry, key: int | None, fresh: bool = True) -> None:
        with (self.folder / LISTING).open("ab") as stream:
            stream.write(b"\n" + self._put(entry, self.format, key, fresh).encode())

    def _earlier(self, column: str, identity: str) -> tuple[int, Entry] | None:
        query = f"SELECT key, line FROM entries WHERE {column} = ? AND fresh = 0 ORDER BY key LIMIT 1"
        found = self._store.execute(query, (identity,)).fetchone()
        return found and (found[0], json.loads(found[1])["entry"])

    def _is_free(self, name: str) -> bool:
        listed = self._store.execute("SELECT 1 FROM entries WHERE file = ?", (name.casefold(),)).fetchone()
        return not (listed or name.casefold() in self._reserved or (not self._inherited and self._exists(name)))

    def _exists(self, name: str) -> bool:
        return (self.folder / name).exists() or (self.folder / name).is_symlink()

    def _new_name(self, result: Result) -> str:
        """Counting goes on from where it stopped, so that a thousand judgments with one id cost no more than others."""
        first = file_name(result, self.extension).casefold()
        (copy,) = self._store.execute("SELECT coalesce(max(copies), 0) FROM taken WHERE name = ?", (first,)).fetchone()
        while not self._is_free(name := file_name(result, self.extension, copy := copy + 1)):
            pass
        self._store.execute("REPLACE INTO taken VALUES (?, ?)", (first, copy))
        return name

    def add(self, result: Result) -> str | None:
        """The name of its file; None for a failure, which replaces only a failure."""
        entry = entry_of(result, None if "error" in result else "?")
        by_source, by_content = self._identities(entry, self.format)
        failure = self._earlier("by_source", self._identities(entry | {"file": None}, self.format)[0])
        earlier = self._earlier("by_content", by_content) or self._earlier("by_source", by_source)
        if entry["file"]:
            name = earlier and earlier[1]["file"]
            usable = name and name == Path(name).name and name.casefold() not in self._reserved
            entry["file"] = name if usable else self._new_name(result)
            if earlier and failure:
                self._store.execute("DELETE FROM entries WHERE key = ?", (failure[0],))
        self._record(entry, place[0] if (place := earlier or failure) else None)
        return entry["file"]

    def tidy(self) -> None:
        """Forget files that are gone, and the mistyped paths of earlier runs."""
        with atomic_file(self.folder / LISTING) as temporary, temporary.open("wb") as stream:
            for fresh, line in self._store.execute("SELECT fresh, line FROM entries ORDER BY key"):
                entry = json.loads(line)["entry"]
                if self._exists(entry["file"]) if entry["file"] else fresh or entry["problem"] != "not_found":
                    stream.write(line.encode())
        self._store.close()

    def entries(self) -> Iterator[Entry]:
        """Those that share an index with this format, once the listing is tidy."""
        name = index_for(self.format).name
        return (line["entry"] for line in _lines(self.folder / LISTING) if index_for(line["format"]).name == name)
