"""A run's results as JSON Lines, written as they finish, from which a later run takes what is still good."""

import glob
import json
import shutil
import sqlite3
from pathlib import Path
from typing import Any

from gnnrr.readers.document import Document
from gnnrr.readers.names import suffix_of
from gnnrr.results.types import RESULT_VERSION, Result
from gnnrr.writers.data import JsonLinesWriter
from gnnrr.writers.stamp import software_stamp


def _key(sha256: str | None, source: str | None, model: str, software: str | None, options: dict[str, Any]) -> str:
    # The extension counts, because it can decide how the same bytes are read.
    return json.dumps([sha256, suffix_of(source or ""), model, software, options], sort_keys=True)


def key_of(result: Result) -> str:
    """Two results with one key are alike but for their names."""
    return _key(result["sha256"], result["source"], result["model"], result.get("software"), result.get("options", {}))


def wanted_key(document: Document, model: str, writer: JsonLinesWriter) -> str:
    return _key(document.sha256, document.source, model, software_stamp(), writer.options())


class Journal:
    """A resumed run leaves the file alone for as long as it would write the same lines.

    At the first line that differs, the rest moves to a hidden spare file, which lasts until a run finishes. So a
    kill at any moment loses no result. Several processes each add to a hidden part, which lasts as long.
    The index of all these files is on disk, which keeps memory flat.
    """

    def __init__(self, path: Path, writer: JsonLinesWriter, resume: bool) -> None:
        self.path, self.spare = path, path.with_name(f".{path.name}.spare")
        self.writer, self.resume = writer, resume
        self.is_outdated = False  # whether it holds results of another version, which are not used
        self._agreed: int | None = 0  # bytes that need no rewriting; None once we append
        self._index = sqlite3.connect("")
        self._index.execute("CREATE TABLE lines (key TEXT PRIMARY KEY, file INT, start INT)")
        self._files = [path, self.spare, *sorted(path.parent.glob(f".{glob.escape(path.name)}.part*"))]
        for number in reversed(range(0 if resume else 2, len(self._files))):
            if self._files[number].exists():
                self._scan(number)

    def _scan(self, number: int) -> None:
        with self._files[number].open("rb") as stream:
            start = 0
            for line in stream:
                try:
                    result = json.loads(line)
                    if result["format_version"] == RESULT_VERSION:
                        self._index.execute("REPLACE INTO lines VALUES (?, ?, ?)", (key_of(result), number, start))
                        self.is_outdated |= result.get("software") != software_stamp()
                except (ValueError, KeyError, TypeError):
                    pass  # a torn line, or a failure, which is to be tried again
                start += len(line)

    def find(self, document: Document, model: str) -> Result | None:
        """An earlier result for the same content, model, version of gnnrr and options."""
        key = wanted_key(document, model, self.writer)
        if not (found := self._index.execute("SELECT file, start FROM lines WHERE key = ?", (key,)).fetchone()):
            return None
        with self._files[found[0]].open("rb") as stream:
            stream.seek(found[1])
            return json.loads(stream.readline())

    def _cut(self, end: int) -> None:
        with self.path.open("a+b") as stream:
            if not self.resume:
                self.spare.unlink(missing_ok=True)
            elif self._index.execute("SELECT 1 FROM lines WHERE file = 0 AND start >= ?", (end,)).fetchone():
                with self.spare.open("ab") as spare:
                    spare.write(b"\n")
                    shift = spare.tell() - stream.seek(end)
                    shutil.copyfileobj(stream, spare)
                update = "UPDATE lines SET file = 1, start = start + ? WHERE file = 0 AND start >= ?"
                self._index.execute(update, (shift, end))
            stream.truncate(end)
        self._agreed = None

    def write(self, result: Result) -> None:
        line = self.writer.document(result, 0).encode()
        if self._agreed is not None:
            if self.resume and self.path.exists():
                with self.path.open("rb") as stream:
                    stream.seek(self._agreed)
                    if stream.read(len(line)) == line:
                        self._agreed += len(line)
                        return
            self._cut(self._agreed)
        with self.path.open("ab") as stream:
            stream.write(line)

    def add_to_part(self, number: int, result: Result) -> None:
        """The line starts afresh, in case a kill tore the one before."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.with_name(f".{self.path.name}.part{number}").open("ab") as stream:
            stream.write(b"\n" + self.writer.document(result, 0).encode())

    def close(self) -> None:
        """The run is complete."""
        if self._agreed is not None:
            with self.path.open("ab") as stream:
                stream.truncate(self._agreed)
        self.drop_parts()

    def drop_parts(self) -> None:
        for file in self._files[1:]:
            file.unlink(missing_ok=True)
        self._index.close()


class StoreJournal(Journal):
    """A store is its own record, and needs a journal's files only for the parts of several processes."""

    def __init__(self, path: Path, writer: JsonLinesWriter, resume: bool) -> None:
        from gnnrr.writers.store.adding import Store

        super().__init__(path, writer, resume=False)
        self.store, self.resume = Store(path), resume

    def find(self, document: Document, model: str) -> Result | None:
        key, stored = wanted_key(document, model, self.writer), self.store.with_content(document.sha256)
        earlier = next((result for result in stored if key_of(result) == key), None) if self.resume else None
        return earlier or super().find(document, model)

    def write(self, result: Result) -> None:
        self.store.add(self.writer.shown(result))

    def close(self) -> None:
        self.store.close()
        self.drop_parts()
