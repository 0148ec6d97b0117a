"""Where formatted results go. Nothing is opened until the first result is written."""

import re
import sqlite3
import sys
from itertools import count
from pathlib import Path
from typing import BinaryIO, Protocol

from gnnrr.results.types import Result
from gnnrr.writers.atomic import atomic_file
from gnnrr.writers.base import Writer, name_of
from gnnrr.writers.index import index_for

_UNSAFE = re.compile(r"[^\w .,&()+@\-\u0900-\u0dff]|^[. -]")
_NAME_BYTES = 200


class Sink(Protocol):
    def write(self, result: Result) -> None: ...

    def close(self) -> None: ...


class _Stream:
    """A file that its first write replaces, or standard output. Each write is flushed."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._file: BinaryIO | None = None

    def write(self, text: str) -> None:
        if self._file is None:
            self._file = self.path.open("wb") if self.path else sys.stdout.buffer
        self._file.write(text.encode(errors="backslashreplace"))
        self._file.flush()

    def close(self) -> None:
        if self._file and self.path:
            self._file.close()


class FileSink:
    """All results in one file, or on standard output."""

    def __init__(self, path: Path | None, writer: Writer, alone: bool) -> None:
        """`alone` says that there will be one judgment, after which a page may be named."""
        self.stream, self.writer, self.alone, self.count = _Stream(path), writer, alone, 0

    def write(self, result: Result) -> None:
        self.count += 1
        opening = self.writer.opening(name_of(result) if self.alone else None) if self.count == 1 else ""
        self.stream.write(opening + self.writer.document(result, self.count))

    def close(self) -> None:
        self.stream.write(self.writer.closing())
        self.stream.close()


def file_name(result: Result, extension: str, copy: int = 1) -> str:
    """A name that any system takes, such as "2024_CA_1.pdf.html" for the id "2024/CA_1.pdf"."""
    stem = _UNSAFE.sub("_", name_of(result)).encode()[:_NAME_BYTES].decode(errors="ignore") or "judgment"
    return f"{stem}-{copy}.{extension}" if copy > 1 else f"{stem}.{extension}"


class FolderSink:
    """A file for each judgment, and an index. No file takes the name of another, or of one of `inputs`."""

    def __init__(self, folder: Path, writer: Writer, inputs: list[Path]) -> None:
        self.folder, self.writer, self.index = folder, writer, index_for(writer.extension)
        self.stream, self.started = _Stream(folder / self.index.name), False
        self._names = sqlite3.connect("")  # on disk, which keeps memory flat
        self._names.execute("CREATE TABLE taken (name BLOB PRIMARY KEY)")
        here = folder.resolve()
        neighbours = [p.name for path in inputs for p in (path, path.resolve()) if p.parent.resolve() == here]
        for name in [self.index.name, *neighbours]:
            self._claim(name)

    def _claim(self, name: str) -> bool:
        key = name.casefold().encode(errors="replace")
        return bool(self._names.execute("INSERT OR IGNORE INTO taken VALUES (?)", (key,)).rowcount)

    def write(self, result: Result) -> None:
        name = None
        if "error" not in result:
            name = next(filter(self._claim, (file_name(result, self.writer.extension, copy) for copy in count(1))))
            with atomic_file(self.folder / name) as path:
                path.write_bytes(self.writer.whole(result).encode(errors="backslashreplace"))
        self.stream.write(("" if self.started else self.index.opening()) + self.index.entry(result, name))
        self.started = True

    def close(self) -> None:
        self.stream.write(self.index.closing)
        self.stream.close()
        self._names.close()
