"""A file for each judgment, and an index. Each file is whole once it is there, so a folder needs no journal."""

import dataclasses
import logging
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from msgspec.structs import replace

from gnnrr.batch.outputs.collection import Collection, Task, bytes_digest, changed_error, file_digest
from gnnrr.batch.record import RECORD_VERSION, Entry, Line, append_line, line, read_lines, write_lines
from gnnrr.migrations import outputs as released
from gnnrr.readers.errors import UserError
from gnnrr.results.types import Result
from gnnrr.writers.atomic import atomic_file
from gnnrr.writers.base import Writer, encoded, name_of
from gnnrr.writers.index import Row, index_for, row_of

logger = logging.getLogger(__name__)

FOLDER_RECORD = ".gnnrr-index.jsonl"

_UNSAFE = re.compile(r"[^\w .,&()+@\-\u0900-\u0dff]|^[. -]")
_NAME_BYTES = 200


def file_name(result: Result, extension: str, copy: int = 1) -> str:
    """Return a name that any system takes, such as "2024_CA_1.pdf.html" for the id "2024/CA_1.pdf"."""
    stem = _UNSAFE.sub("_", name_of(result)).encode()[:_NAME_BYTES].decode(errors="ignore") or "judgment"
    return f"{stem}-{copy}.{extension}" if copy > 1 else f"{stem}.{extension}"


def is_plain_name(name: str | None) -> bool:
    """A record may come from anywhere, and must not lead out of its folder."""
    return name is None or (name == Path(name).name and not name.startswith("."))


class FolderOutput(Collection):
    """With no `format`, it takes no results, and every entry can be deleted."""

    def __init__(self, path: Path, format: str, force: bool, inputs: Sequence[Path] = ()) -> None:
        super().__init__(path, format, force)
        self._record_file = path / FOLDER_RECORD
        self._indexes: dict[str, list[str]] = {}  # each one's name, and its digests
        self._copies = Counter[str]()  # of a name that has been taken, so that the search for the next is short
        self._is_released = all(found.format_version < RECORD_VERSION for _, found in read_lines(self._record_file))
        lines = (
            released.folder_lines(path) if self._is_released else (found for _, found in read_lines(self._record_file))
        )
        for found in lines:
            if found.entry and is_plain_name(found.entry.file):
                self.record.load(found.entry, claimable=found.entry.format == format)
            elif found.file and is_plain_name(found.file):
                self._indexes[found.file] = found.digests
        named = (one for path in inputs for one in (path, Path(os.path.realpath(path))))
        self._reserved = {
            one.name.casefold() for one in named if os.path.realpath(one.parent) == os.path.realpath(path)
        }
        formats = [format] if format else {entry.format for entry in self.record.entries()}
        self._index_paths = {index_for(one).name: (one, self._choose_index(one)) for one in formats}
        self._reserved |= {name.casefold() for usual, (_, at) in self._index_paths.items() for name in (usual, at.name)}

    def _choose_index(self, format: str) -> Path:
        usual = self.path / index_for(format).name
        others = (usual.with_stem(f"gnnrr-index-{number}" if number > 1 else "gnnrr-index") for number in count(1))
        ours = (self.path / name for name in self._indexes if Path(name).suffix == usual.suffix)
        chosen = next(chain(ours, (path for path in chain([usual], others) if not os.path.lexists(path))))
        if refusal := not self.force and self._file_change(chosen.name, self._indexes.get(chosen.name, [])):
            raise refusal
        if chosen != usual and format == self.format:
            logger.warning("%s is not gnnrr's, so the index is %s", usual, chosen.name)
        return chosen

    def _file_change(self, name: str, digests: list[str]) -> UserError | None:
        if file_digest(self.path / name) in (None, *digests):
            return None
        return changed_error(self.path / name, is_vouched=bool(digests))

    def change(self, entry: Entry) -> UserError | None:
        return self._file_change(entry.file, entry.digests) if entry.file else None

    def is_present(self, entry: Entry) -> bool:
        """A kill may have come between an entry and its file, which is then still the one before."""
        if not entry.file or not (self.path / entry.file).exists():
            return False
        return len(entry.digests) < 2 or file_digest(self.path / entry.file) not in entry.digests[1:]

    def _lines(self) -> Iterator[Line]:
        yield line()  # so that even an empty record has its version
        yield from (line(file=name, digests=digests) for name, digests in self._indexes.items())
        yield from (line(entry=entry) for entry in self.record.entries())

    def open(self, writer: Writer) -> None:
        _, index = self._index_paths[index_for(self.format).name]
        super().open(type(writer)(dataclasses.replace(writer.view, index=index.name)))
        self._upgrade()

    def _upgrade(self) -> None:
        if self._is_released:
            write_lines(self._record_file, self._lines())
            released.delete_folder_journals(self.path)
            self._is_released = False

    def _new_name(self, result: Result) -> str:
        first = file_name(result, self.writer.extension).casefold()
        for copy in count(self._copies.get(first, 0) + 1):
            name = file_name(result, self.writer.extension, copy)
            if not (
                name.casefold() in self._reserved or self.record.in_file(name) or os.path.lexists(self.path / name)
            ):
                break
        if copy > 1:
            self._copies[first] = copy
        return name

    def write(self, entry: Entry, task: Task, earlier: Entry | None) -> None:
        result = task.shown_by(self.writer)
        if entry.problem:
            entry = replace(entry, row=row_of(result, None))
            append_line(self._record_file, line(entry=self.record.put(entry)))
            return
        if not earlier and self.record.repeats(entry.identity):
            return
        old_name = earlier.file if earlier and (earlier.file or "").casefold() not in self._reserved else None
        name = old_name if old_name and earlier and earlier.identity.id == entry.identity.id else self._new_name(result)
        data = self.writer.file(result)
        entry = replace(entry, file=name, digests=[bytes_digest(data)], row=row_of(task.view, name))
        before = [one for one in [file_digest(self.path / name)] if one and one not in entry.digests]
        with atomic_file(self.path / name, mode_of=self.path / (old_name or name)) as temporary:
            temporary.write_bytes(data)
            if old_name and old_name != name:
                (self.path / old_name).unlink(missing_ok=True)
            pending = replace(entry, digests=entry.digests + before)
            append_line(self._record_file, line(entry=self.record.load(pending)))
        self.record.put(entry)

    def keep(self, entry: Entry, has_moved: bool) -> None:
        self.record.put(entry)
        if has_moved:
            append_line(self._record_file, line(entry=entry))

    def delete(self, entry: Entry) -> None:
        self._upgrade()
        if entry.file:
            (self.path / entry.file).unlink(missing_ok=True)
        super().delete(entry)

    def _write_index(self, format: str, path: Path) -> None:
        index = index_for(format)

        def rows() -> Iterator[Row]:
            return (e.row for e in self.record.entries() if e.row and index_for(e.format).name == index.name)

        with atomic_file(path) as temporary:
            with temporary.open("wb") as stream:
                stream.writelines(map(encoded, index.write(rows)))
            if refusal := not self.force and self._file_change(path.name, self._indexes.get(path.name, [])):
                raise refusal
            digests = list(filter(None, [file_digest(temporary), file_digest(path)]))
            append_line(self._record_file, line(file=path.name, digests=digests))
        self._indexes[path.name] = digests[:1]

    def finish(self, is_complete: bool) -> None:
        """Write the indexes, and leave in the record nothing of what was replaced or is gone."""
        gone = [e.key for e in self.record.entries() if e.file and not os.path.lexists(self.path / e.file)]
        for key in gone:
            self.record.drop(key)
        for format, path in self._index_paths.values():
            self._write_index(format, path)
        write_lines(self._record_file, self._lines())
