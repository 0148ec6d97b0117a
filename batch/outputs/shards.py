"""A cluster's output: a folder of Parquet files, each with many results. A file is never changed, only replaced."""

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from gnnrr.batch.outputs.collection import Collection, Task, changed_error, file_digest
from gnnrr.batch.outputs.folder import is_plain_name
from gnnrr.batch.record import Entry, Line, append_line, line, read_lines, write_lines
from gnnrr.migrations import outputs as released
from gnnrr.readers.errors import UsageError
from gnnrr.results.types import Result
from gnnrr.writers.atomic import atomic_file
from gnnrr.writers.base import View
from gnnrr.writers.parquet import ParquetWriter

SHARD_RECORD = ".gnnrr-shards.jsonl"
_ROWS_A_FILE = 200


class ShardOutput(Collection):
    def __init__(self, path: Path, force: bool) -> None:
        super().__init__(path, "parquet", force)
        self.writer: ParquetWriter = ParquetWriter(View())
        self._record_file = path / SHARD_RECORD
        self._shards: dict[str, Line] = {}  # `size` is the number of its rows
        self._waiting: list[tuple[Entry, str]] = []
        is_recorded = self._record_file.exists()
        if not (is_recorded or force) and path.exists() and any(not one.name.startswith(".") for one in path.iterdir()):
            raise UsageError(
                f"{path}: it is not empty, and gnnrr has no record of what is in it; "
                "choose another -o, or add --force once to add to it"
            )
        for found in (
            (found for _, found in read_lines(self._record_file)) if is_recorded else released.shard_lines(path)
        ):
            name = found.entry.file if found.entry else found.file
            if name and is_plain_name(name) and (path / name).exists():
                if found.entry:
                    self.record.load(found.entry)
                else:
                    self._shards[name] = found
        self._changed = {name for name, shard in self._shards.items() if file_digest(path / name) not in shard.digests}
        if self._changed and not force:
            raise changed_error(path / min(self._changed))
        for entry in [entry for name in self._changed for entry in self.record.in_file(name)]:
            self.record.drop(entry.key)
        self._is_saved = is_recorded
        self._numbers = count(1)

    def may_refuse(self, is_filtered: bool) -> bool:
        return False

    def _save(self) -> None:
        entries = (line(entry=entry) for entry in self.record.entries())
        write_lines(self._record_file, (one for lines in (self._shards.values(), entries) for one in lines))
        self._is_saved = True

    def _flush(self) -> None:
        """Write the waiting rows as a new file."""
        if not self._is_saved:
            self._save()
        if not self._waiting:
            return
        names = (f"part-{number:06}.parquet" for number in self._numbers)
        name = next(name for name in names if not (self.path / name).exists())
        entries = [replace(entry, file=name, start=row) for row, (entry, _) in enumerate(self._waiting)]
        with atomic_file(self.path / name) as temporary:
            with temporary.open("wb") as stream:
                self.writer.write(stream, (part for _, part in self._waiting))
            self._shards[name] = line(file=name, digests=[file_digest(temporary)], size=len(entries))
            append_line(self._record_file, self._shards[name])
        # Until these are recorded, the file counts as one whose rows have all been replaced.
        for entry in entries:
            append_line(self._record_file, line(entry=self.record.put(entry)))
        self._waiting.clear()

    def _add_row(self, entry: Entry, part: str) -> None:
        self._waiting.append((entry, part))
        if len(self._waiting) >= _ROWS_A_FILE:
            self._flush()

    def write(self, entry: Entry, task: Task, earlier: Entry | None) -> None:
        result = task.shown_by(self.writer)
        self._add_row(entry, self.writer.document(result, 1))

    def results(self, name: str) -> Iterator[tuple[Entry, str]]:
        """Yield the rows of a file that have not been replaced."""
        if entries := self.record.in_file(name):
            parts = list(self.writer.unpack(self.path / name))
            yield from ((entry, parts[entry.start]) for entry in entries)

    def stored(self, entry: Entry) -> Result | None:
        return next(json.loads(part) for other, part in self.results(entry.file or "") if other.key == entry.key)

    def finish(self, is_complete: bool) -> None:
        """Move the rows that are still good out of each file that has others, and delete it."""
        self._flush()
        stale = [name for name, shard in self._shards.items() if len(self.record.in_file(name)) != shard.size]
        for name in stale:
            for entry, part in self.results(name):
                self._add_row(entry, part)
        self._flush()
        for name in stale:
            (self.path / name).unlink(missing_ok=True)
            del self._shards[name]
        self._save()
