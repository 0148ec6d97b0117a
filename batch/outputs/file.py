"""All of a run's judgments in one file.

A new text file is written in place, as results finish. Otherwise they wait in a journal, and the file is put together
from that and from its own earlier parts when the run ends. So an earlier output stays until the new one is complete.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from gnnrr.batch.journal import Journal
from gnnrr.batch.outputs.collection import WAY_OUT, Collection, Task, bytes_digest, changed_error, file_digest
from gnnrr.batch.outputs.file_record import (
    hash_of_start,
    hidden_beside,
    record_path,
    recorded_entries,
    scan_results,
    vouching_line,
)
from gnnrr.batch.record import Entry, Line, append_line, line, write_lines
from gnnrr.migrations import outputs as released
from gnnrr.readers.errors import UserError
from gnnrr.results.types import Result
from gnnrr.writers.atomic import atomic_file
from gnnrr.writers.base import BinaryWriter, View, Writer, encoded, title_of
from gnnrr.writers.formats import BINARY_FORMATS, FOR_PEOPLE, WRITERS

_WHOLE_RESULTS = ("jsonl", "parquet")


class FileOutput(Collection):
    def __init__(self, path: Path, format: str, force: bool, resume: bool) -> None:
        super().__init__(path, format, force)
        self.adds = resume
        self._file = Path(os.path.realpath(path))
        self._record_file = record_path(self._file)
        self._next_record = hidden_beside(self._file, "next")  # stands for the record while the file is replaced
        self._journal = Journal(hidden_beside(self._file, "journal"))
        self._scratch = TemporaryDirectory()
        self._spare = Journal(Path(self._scratch.name, "spare"))  # the parts of a released output
        self._state = self._state_now()
        self._vouched: Line | None = None
        if self._state:
            self._load_file()
        self._parts = sum(1 for _ in self.record.entries())
        self._results = sum(not entry.problem for entry in self.record.entries())
        if resume:
            self._load_journal()
        self._earlier_keys = self.record.new_key()  # an entry with a lower key is from an earlier run
        self._in_order = all(entry.file is None for entry in self.record.entries())  # this run follows the file
        self._hash: hashlib._Hash | None = None  # of the file, once we add to it in place
        self._title: str | None = None

    def _state_now(self) -> tuple[int, int] | None:
        """Return the file's size and time, or None if there is nothing in it to lose."""
        status = self._file.stat() if self._file.exists() else None
        return (status.st_size, status.st_mtime_ns) if status and status.st_size else None

    def _load_file(self) -> None:
        for record in (self._record_file, self._next_record):
            if vouched := vouching_line(record, self._file):
                self._vouched = vouched
                for entry in recorded_entries(record):
                    self.record.load(replace(entry, key=0))
                unknown = any(not entry.digests for entry in self.record.entries())
                if unknown and not (self.adds or self.force):
                    raise changed_error(self.path, is_vouched=False)
                return
        if self.format == "jsonl" and self.adds:
            for entry in scan_results(self._file, self.force):
                self.record.load(entry)
        elif self._record_file.exists():
            if not self.force:
                raise changed_error(self.path)
        elif released.is_file_unchanged(self._file, self.format) or self.force:
            for entry, part in released.file_parts(self._file, self.format):
                self.record.load(self._spare.add(entry, part))
        elif released.may_have_written(self._file):
            raise changed_error(self.path, is_vouched=False)
        else:
            raise UserError(f"{self.path}: gnnrr has no record of writing it in this format; {WAY_OUT}")

    def _load_journal(self) -> None:
        """Take up what a stopped run had finished, as far as the rules let it replace what the file holds."""
        set_aside = (self._spare.add(*item) for item in released.set_aside_parts(self._file, self.format))
        for entry in chain(set_aside, self._journal.entries()):
            if entry.format == self.format:
                earlier = self.record.claim(entry.identity)
                is_loss = earlier and entry.problem and not earlier.problem
                if not is_loss and not self.refusal(earlier, entry.roles):
                    self.record.load(replace(entry, key=earlier.key if earlier else 0))
        self.record.release()

    def change(self, entry: Entry) -> UserError | None:
        return None if entry.digests else changed_error(f"{self.path}, {entry.identity.id}", is_vouched=False)

    def takes_failures(self, only_missing: bool) -> bool:
        return self.format not in FOR_PEOPLE and not self._state

    def may_refuse(self, is_filtered: bool) -> bool:
        unsure = any(not entry.digests or entry.format != self.format for entry in self.record.entries())
        return not self.force and ((is_filtered or unsure) if self.adds else self._results > 1)

    def _is_carried(self, entry: Entry) -> bool:
        """Whether an entry that this run has not met goes into the new file."""
        layout = self.writer.layout if hasattr(self, "writer") else entry.layout
        return self.adds and (entry.format, entry.layout) == (self.format, layout)

    def check_nothing_is_dropped(self) -> None:
        dropped = [entry for entry in self.record.unclaimed() if not entry.problem and not self._is_carried(entry)]
        if dropped and not self.force and (self.adds or self._results > 1):
            cause = f"this run would drop {len(dropped)} of the judgments in it, such as {dropped[0].identity.id}"
            advice = "repeat the --format and --scores that made them" if self.adds else "add --resume to keep them"
            raise UserError(f"{self.path}: {cause}; {advice}, {WAY_OUT}")

    @cached_property
    def _unpacked(self) -> list[Entry]:
        """Copy the parts of a binary file to where each can be read alone."""
        writer = WRITERS[self.format](View())
        assert isinstance(writer, BinaryWriter)
        placeholder = next(self.record.entries())
        return [self._spare.add(placeholder, part) for part in writer.unpack(self._file)]

    def _part(self, entry: Entry) -> str:
        if entry.file:
            return (self._spare if entry.file == self._spare.path.name else self._journal).part(entry)
        if self.format in BINARY_FORMATS:
            return self._spare.part(self._unpacked[entry.start])
        with self._file.open("rb") as stream:
            stream.seek(entry.start)
            part = stream.read(entry.end - entry.start).decode()
        return part.removeprefix("\ufeff").rstrip("\n") + "\n" if self.format == "jsonl" else part

    def stored(self, entry: Entry) -> Result | None:
        return json.loads(self._part(entry)) if entry.format == self.format in _WHOLE_RESULTS else None

    def open(self, writer: Writer) -> None:
        super().open(writer)
        if not self.adds:
            self._journal.delete()

    def _follows_file(self, entry: Entry) -> bool:
        return self._in_order and entry.key == self.record.turns + 1 <= self._parts

    def keep(self, entry: Entry, has_moved: bool) -> None:
        self._in_order = self._follows_file(entry)
        self.record.put(entry)

    def _can_append(self) -> bool:
        is_open = not self._state or bool(self.adds and self._vouched and not self._vouched.finished)
        is_plain = not self.writer.is_titled and self.format not in BINARY_FORMATS
        return is_open and is_plain and self._in_order and self.record.turns >= self._parts

    def _append(self, text: str, entry: Entry | None) -> Entry | None:
        """Add to the file in place, telling its record before and after."""
        if self._hash is None:
            self._size = (self._vouched and self._vouched.size) or 0
            self._file.touch()
            self._hash = hash_of_start(self._file, self._size)
            os.truncate(self._file, self._size)
            self._write_record(self._record_file, self.record.of_this_run(), self._hash.hexdigest(), self._size, False)
        lead = "" if entry is None else self.writer.separator if self._size else self.writer.opening()
        data = encoded(lead + text)
        append_line(self._record_file, line(writing=len(data)))
        with self._file.open("ab") as stream:
            stream.write(data)
        self._hash.update(data)
        self._size += len(data)
        entry = entry and replace(entry, start=self._size - len(encoded(text)), end=self._size)
        append_line(self._record_file, line(entry=entry, size=self._size, digests=[self._hash.hexdigest()]))
        return entry

    def write(self, entry: Entry, task: Task, earlier: Entry | None) -> None:
        result = task.shown_by(self.writer)
        part = self.writer.document(result, self.record.turns + 1)
        entry = replace(entry, layout=self.writer.layout, digests=[bytes_digest(encoded(part))])
        self._title = title_of(result)
        is_same = earlier and (earlier.digests, earlier.format) == (entry.digests, entry.format)
        if earlier and is_same and self.adds and self._follows_file(entry):  # a failure that has failed again
            self.record.put(replace(entry, start=earlier.start, end=earlier.end))
        elif self._can_append():
            self.record.put(self._append(part, entry) or entry)
        else:
            self._in_order = False
            self.record.put(self._journal.add(entry, part))

    def _write_record(self, path: Path, entries: Iterable[Entry], digest: str, size: int, finished: bool) -> None:
        lines = (line(entry=replace(entry, key=0)) for entry in entries)
        write_lines(path, chain(lines, [line(size=size, digests=[digest], finished=finished)]), mode_of=self._file)

    def _merged(self) -> Iterator[Entry]:
        """Yield this run's entries in its order, and each carried one before those that it stood before."""
        carried = filter(self._is_carried, self.record.unclaimed())
        waiting = next(carried, None)
        known = sum(entry.key < self._earlier_keys for entry in self.record.of_this_run())
        for entry in self.record.of_this_run():
            is_known = entry.key < self._earlier_keys
            while waiting and (waiting.key < entry.key if is_known else not known):
                yield waiting
                waiting = next(carried, None)
            known -= is_known
            yield entry
        yield from chain(filter(None, [waiting]), carried)

    def _put_together(self) -> None:
        placed = Journal(Path(self._scratch.name, "placed"))

        def documents() -> Iterator[str]:
            end = len(encoded(self.writer.opening(title))) - len(self.writer.separator)
            for index, entry in enumerate(self._merged()):
                part = self.writer.renumbered(self._part(entry), index + 1)
                start = end + len(self.writer.separator)
                end = start + len(data := encoded(part))
                span = (index, 0) if self.format in BINARY_FORMATS else (start, end)
                digests = [bytes_digest(data)] if entry.digests else []
                append_line(
                    placed.path, line(entry=replace(entry, file=None, start=span[0], end=span[1], digests=digests))
                )
                yield part

        title = self._title if sum(1 for _ in self._merged()) == 1 else None
        with atomic_file(self._file) as temporary:
            with temporary.open("wb") as stream:
                self.writer.write(stream, documents(), title)
            if self._state_now() != self._state and not self.force:
                raise UserError(
                    f"{self.path}: it was changed while gnnrr ran; move it away, and run again with --resume"
                )
            size = temporary.stat().st_size
            self._write_record(
                self._next_record, recorded_entries(placed.path), file_digest(temporary) or "", size, True
            )
        self._next_record.replace(self._record_file)

    def finish(self, is_complete: bool) -> None:
        if not is_complete:
            return
        is_whole = self._in_order and self.record.turns >= self._parts
        if is_whole and self._can_append():
            self._append(self.writer.closing(), None)
            assert self._hash
            self._write_record(self._record_file, self.record.of_this_run(), self._hash.hexdigest(), self._size, True)
        elif is_whole and self._vouched and self._vouched.finished:
            size = self._vouched.size or 0
            self._write_record(self._record_file, self.record.of_this_run(), self._vouched.digests[0], size, True)
        else:
            self._put_together()
        self._next_record.unlink(missing_ok=True)
        self._journal.delete()
        released.delete_journals(self._file)

    def close(self) -> None:
        super().close()
        self._scratch.cleanup()
