"""Where formatted results go. Nothing is opened until the first result is written."""

import logging
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO, Protocol

from gnnrr.batch.destination import Destination
from gnnrr.batch.listing import Listing
from gnnrr.results.types import Result
from gnnrr.writers.atomic import atomic_file
from gnnrr.writers.base import Writer, title_of
from gnnrr.writers.index import index_for

logger = logging.getLogger(__name__)


class Sink(Protocol):
    def write(self, result: Result) -> None: ...

    def close(self) -> None:
        """The run is complete."""


def _stream(path: Path | None, cleanup: ExitStack) -> BinaryIO:
    return cleanup.enter_context(path.open("wb")) if path else sys.stdout.buffer


class TextSink:
    """All results in one file, or on standard output, each as soon as it comes."""

    def __init__(self, path: Path | None, writer: Writer, cleanup: ExitStack) -> None:
        self.stream, self.writer, self.count = _stream(path, cleanup), writer, 0
        self._first: Result | None = None  # it waits, if the opening will name it should no other come

    def _put(self, text: str) -> None:
        self.stream.write(text.encode(errors="backslashreplace"))
        self.stream.flush()

    def _open(self, title: str | None) -> None:
        if self._first is not None:
            self._put(self.writer.opening(title) + self.writer.document(self._first, 1))
            self._first = None

    def write(self, result: Result) -> None:
        self.count += 1
        if self.count == 1:
            self._first = result
        if self.count > 1 or not self.writer.is_titled:
            self._open(None)
        if self.count > 1:
            self._put(self.writer.document(result, self.count))

    def close(self) -> None:
        self._open((self._first and title_of(self._first)) or None)
        self._put(self.writer.closing())


@contextmanager
def _whole_file(destination: Destination) -> Iterator[Any]:
    """For a format that is of no use until it is complete: an earlier file stays until then."""
    if destination.path and not destination.is_stream:
        with atomic_file(Path(os.path.realpath(destination.path))) as temporary, temporary.open("wb") as stream:
            yield stream
        return
    with TemporaryFile() as spare, ExitStack() as cleanup:
        yield spare
        spare.seek(0)
        shutil.copyfileobj(spare, _stream(destination.path, cleanup))


class ParquetSink:
    def __init__(self, destination: Destination, writer: Writer, cleanup: ExitStack) -> None:
        from gnnrr.writers.parquet import ParquetRows

        self.own = cleanup.enter_context(ExitStack())
        self.rows = ParquetRows(self.own.enter_context(_whole_file(destination)), writer.view)
        self.own.callback(self.rows.file.close)

    def write(self, result: Result) -> None:
        self.rows.write(result)

    def close(self) -> None:
        self.rows.close()
        self.own.close()


class WordSink:
    """The briefs are small, and wait in memory."""

    def __init__(self, destination: Destination, writer: Any) -> None:
        self.destination, self.writer, self.briefs = destination, writer, list[Any]()

    def write(self, result: Result) -> None:
        self.briefs.append(self.writer.outline(result))

    def close(self) -> None:
        with _whole_file(self.destination) as stream:
            stream.write(self.writer.together(self.briefs))


class FolderSink:
    """A file for each judgment, and an index. Neither takes the place of an input, or of a file that is not ours."""

    def __init__(self, folder: Path, format: str, writer: Writer, inputs: list[Path]) -> None:
        self.folder, self.writer, self.index = folder, writer, index_for(format)
        usual = folder / self.index.name
        choices = chain([usual], (usual.with_stem(f"gnnrr-index-{n}" if n > 1 else "gnnrr-index") for n in count(1)))
        self.index_path = next(path for path in choices if not os.path.lexists(path) or self.index.is_ours(path))
        if self.index_path != usual:
            logger.warning("%s is not gnnrr's, so the index is %s", usual, self.index_path.name)
        here, named = os.path.realpath(folder), (one for path in inputs for one in (path, os.path.realpath(path)))
        neighbours = [Path(path).name for path in named if os.path.realpath(Path(path).parent) == here]
        self.listing = Listing(folder, format, writer.extension, [usual.name, self.index_path.name, *neighbours])

    def write(self, result: Result) -> None:
        if name := self.listing.add(result):
            with atomic_file(self.folder / name) as path:
                path.write_bytes(self.writer.file(result))

    def close(self) -> None:
        self.listing.tidy()
        with atomic_file(self.index_path) as temporary, temporary.open("wb") as stream:
            stream.writelines(text.encode(errors="backslashreplace") for text in self.index.write(self.listing.entries))


def file_sink(destination: Destination, writer: Writer, cleanup: ExitStack) -> Sink:
    if destination.format == "parquet":
        return ParquetSink(destination, writer, cleanup)
    if destination.format == "docx":
        return WordSink(destination, writer)
    return TextSink(destination.path, writer, cleanup)
