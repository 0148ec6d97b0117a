"""Check where a run may write, so that it never destroys an input or reads its own output."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from gnnrr.readers.errors import UsageError, UserError
from gnnrr.readers.inputs import STANDARD_INPUT
from gnnrr.store.schema import MAGIC
from gnnrr.writers.atomic import sweep
from gnnrr.writers.formats import BINARY_FORMATS, format_of
from gnnrr.writers.index import index_for


def _identity(file: Path | int) -> object:
    """The same for two names of one file or folder; None for a device, a pipe or nothing.

    Some of Windows's network drives number every file 0, and its real path must then do.
    """
    with suppress(OSError, ValueError):
        status = os.stat(file)  # noqa: PTH116 (it takes a descriptor too)
        if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
            if status.st_ino:
                return status.st_dev, status.st_ino
            return f"descriptor {file}" if isinstance(file, int) else os.path.normcase(os.path.realpath(file))
    return None


def _stream_identity(stream: object) -> object:
    with suppress(OSError, ValueError, AttributeError):
        return _identity(stream.fileno())  # type: ignore[attr-defined]
    return None


@dataclass(frozen=True)
class Destination:
    path: Path | None  # None for standard output
    is_folder: bool
    format: str
    force: bool = False

    @classmethod
    def parse(cls, output: str | None, format: str | None, force: bool = False) -> "Destination":
        if output is None or output == "-":
            if format in BINARY_FORMATS and (format == "sqlite" or sys.stdout.isatty()):
                raise UsageError(f"--format {format} makes a file; name one with -o")
            return cls(None, False, format or "text")
        path = Path(output)
        is_folder = output.endswith(("/", os.sep)) or os.path.isdir(path)  # noqa: PTH112 (a link may loop)
        if is_folder and os.path.lexists(path) and not os.path.isdir(path):  # noqa: PTH112
            raise UsageError(f"{path}: it is a file, not a folder; choose another -o")
        if path.suffix.lower() in (".pdf", ".xlsx") and not is_folder and not format:
            kinds = ".html, .docx, .md, .csv, .jsonl, .json, .parquet, .db or .txt"
            raise UsageError(f"{path}: gnnrr cannot write {path.suffix}; choose {kinds}")
        if is_folder and format == "sqlite":
            raise UsageError(f"{path}: a store is one file, not a folder; try -o cases.db")
        return cls(path, is_folder, format or format_of("" if is_folder else path.suffix), force)

    @property
    def is_stream(self) -> bool:
        """Standard output, a pipe or a device."""
        return self.path is None or (self.path.exists() and not _identity(self.path))

    def hidden(self, kind: str) -> Path:
        """Return the path of a working file: inside a folder, or beside a file."""
        real = Path(os.path.realpath(self.path or ""))
        return real / f".gnnrr.{kind}" if self.is_folder else real.with_name(f".{real.name}.{kind}")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Refuse a second run on this output. The system frees the lock of a run that was killed."""
        if self.path is None or self.is_stream:
            yield
            return
        from filelock import FileLock, Timeout

        file = self.hidden("lock")
        made = [folder for folder in file.parents if not folder.exists()]
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(file).acquire(blocking=False)
        except Timeout:
            raise UserError(f"{self.path}: another run is writing it; wait for that, or choose another -o") from None
        try:
            with lock:
                try:
                    sweep(file.parent)
                    yield
                finally:
                    with suppress(OSError):  # while it is held, so that nobody locks a file that is about to go
                        file.unlink()
        finally:
            with suppress(OSError):
                for folder in made:
                    folder.rmdir()

    def is_output(self, path: Path) -> bool:
        identity = _identity(self.path) if self.path else _stream_identity(sys.stdout)
        return identity is not None and _identity(path) == identity

    def holds_something(self) -> bool:
        if self.path is None or not _identity(self.path):
            return False
        return any(self.path.iterdir()) if self.is_folder else self.path.stat().st_size > 0

    def _is_ours(self) -> bool:
        """Whether a record lies with it. The output's own kind then decides whether it is unchanged."""
        from gnnrr.migrations.outputs import may_have_written

        assert self.path
        if self.is_folder:
            return any(self.path.glob(".gnnrr-*.jsonl"))
        with self.path.open("rb") as stream:
            is_store = stream.read(len(MAGIC)) == MAGIC
        return is_store or self.hidden("record").exists() or may_have_written(self.path)

    def check(self, inputs: list[Path]) -> None:
        written = {_identity(self.path) if self.path else _stream_identity(sys.stdout)}
        if self.path and self.is_folder:
            written.add(_identity(self.path / index_for(self.format).name))
        for path in inputs:
            if (_stream_identity(sys.stdin) if path is STANDARD_INPUT else _identity(path)) in written - {None}:
                advice = "choose another -o" if self.path else "send the output elsewhere"
                raise UsageError(f"{path}: it is an input, and would be overwritten; {advice}")
            if self.path and path is not STANDARD_INPUT:
                inside = Path(os.path.realpath(path)) in Path(os.path.realpath(self.path)).parents
                if inside and self.holds_something() and not self._is_ours():
                    raise UsageError(
                        f"{self.path}: it is among the inputs in {path}, and gnnrr did not write it; choose another -o"
                    )
