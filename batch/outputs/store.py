"""A store as a run's output. Its record is one of its tables, and changes in the same transactions."""

from pathlib import Path

from msgspec.structs import replace

from gnnrr.batch.identity import Identity
from gnnrr.batch.outputs.collection import Collection, Task, changed_error
from gnnrr.batch.record import Entry, entry_from, to_text
from gnnrr.readers.errors import UserError
from gnnrr.results.types import Result
from gnnrr.store.database import NotAStore
from gnnrr.store.writing import StoreWriter
from gnnrr.writers.atomic import atomic_file
from gnnrr.writers.base import Writer


class StoreOutput(Collection):
    def __init__(self, path: Path, force: bool) -> None:
        super().__init__(path, "sqlite", force)
        self._store: StoreWriter | None = None
        self._is_foreign = False
        try:
            self._store = StoreWriter(path) if path.exists() and path.stat().st_size else None
        except NotAStore as error:
            if not force:
                raise UserError(f"{error}, or add --force to replace it") from None
            self._is_foreign = True
        for key, text in self._store.database.each("record", "entry") if self._store else ():
            try:
                self.record.load(replace(entry_from(text), key=key))
            except (ValueError, TypeError):  # a damaged row costs only its own reuse
                (names,) = self.store.database.run("SELECT id, sha256 FROM results WHERE key = ?", (key,))
                self.record.load(Entry(Identity(*names), key=key, format=self.format))

    @property
    def store(self) -> StoreWriter:
        assert self._store, "there is no store until the first result comes"
        return self._store

    def may_refuse(self, is_filtered: bool) -> bool:
        return super().may_refuse(is_filtered) and (
            is_filtered or bool(self.store.database.run("SELECT 1 FROM record WHERE edited LIMIT 1"))
        )

    def change(self, entry: Entry) -> UserError | None:
        is_edited = self.store.database.value("SELECT edited FROM record WHERE key = ?", (entry.key,))
        return changed_error(f"{self.path}, {entry.identity.id}") if is_edited else None

    def stored(self, entry: Entry) -> Result | None:
        return self.store.result(entry.key)

    def is_present(self, entry: Entry) -> bool:
        return self.stored(entry) is not None

    def takes_failures(self, only_missing: bool) -> bool:
        return not self._is_foreign and not (only_missing and self._store)

    def open(self, writer: Writer) -> None:
        super().open(writer)
        if self._is_foreign:
            with atomic_file(self.path.resolve()):
                pass  # an empty file takes its place, with its mode
        self._store = self._store or StoreWriter(self.path, create=True)

    def write(self, entry: Entry, task: Task, earlier: Entry | None) -> None:
        result = task.shown_by(self.writer)
        if earlier and self.stored(earlier) == result and not self.change(earlier):
            self.keep(entry, has_moved=entry != earlier)
        elif earlier or not self.record.repeats(entry.identity):
            self.store.put(entry.key, result, task.view, to_text(entry))
            self.record.put(entry)

    def keep(self, entry: Entry, has_moved: bool) -> None:
        if has_moved:
            self.store.database.run("UPDATE record SET entry = ? WHERE key = ?", (to_text(entry), entry.key))
        self.record.put(entry)

    def delete(self, entry: Entry) -> None:
        self.store.delete(entry.key)
        super().delete(entry)

    def finish(self, is_complete: bool) -> None:
        if is_complete:
            self.store.add_vectors()

    def close(self) -> None:
        super().close()
        if self._store:
            self._store.close()
