"""Check where a run may write, so that it never destroys an input or reads its own output."""

import os
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gnnrr.readers.errors import UsageError
from gnnrr.readers.inputs import STANDARD_INPUT
from gnnrr.writers.formats import WRITERS, format_of
from gnnrr.writers.index import index_for

_OUR_JSONL = b'{"format_version"'


def _identity(file: Path | int) -> tuple[int, int] | None:
    """The same for two names of one file or folder; None for a device, a pipe or nothing."""
    with suppress(OSError, ValueError):
        status = os.stat(file)  # noqa: PTH116 (it takes a descriptor too)
        if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def _stream_identity(stream: object) -> tuple[int, int] | None:
    with suppress(OSError, ValueError, AttributeError):
        return _identity(stream.fileno())  # type: ignore[attr-defined]
    return None


@dataclass(frozen=True)
class Destination:
    path: Path | None  # None for standard output
    is_folder: bool
    format: str

    @classmethod
    def parse(cls, output: str | None, format: str | None) -> "Destination":
        if output is None or output == "-":
            return cls(None, False, format or "text")
        path = Path(output)
        is_folder = output.endswith(("/", os.sep)) or path.is_dir()
        if is_folder and path.exists() and not path.is_dir():
            raise UsageError(f"{path}: it is a file, not a folder; choose another -o")
        if path.suffix.lower() in (".pdf", ".docx", ".xlsx", ".parquet") and not is_folder and not format:
            raise UsageError(
                f"{path}: gnnrr cannot write {path.suffix}; choose .html, .md, .csv, .jsonl, .json or .txt"
            )
        return cls(path, is_folder, format or format_of("" if is_folder else path.suffix))

    @property
    def journal(self) -> Path | None:
        """Where results are kept for `--resume`. A JSONL file is its own journal, and a stream has none."""
        if self.path is None or (self.path.exists() and not _identity(self.path)):
            return None
        if self.is_folder:
            return self.path / ".gnnrr-journal.jsonl"
        return self.path if self.format == "jsonl" else self.path.with_name(f".{self.path.name}.journal.jsonl")

    def is_output(self, path: Path) -> bool:
        identity = _identity(self.path) if self.path else _stream_identity(sys.stdout)
        return identity is not None and _identity(path) == identity

    def holds_something(self) -> bool:
        if self.path is None or not _identity(self.path):
            return False
        return any(self.path.iterdir()) if self.is_folder else self.path.stat().st_size > 0

    def _is_ours(self) -> bool:
        if self.path is None or self.journal != self.path:
            return bool(self.journal and self.journal.exists())
        with self.path.open("rb") as stream:
            return _OUR_JSONL.startswith(stream.read(len(_OUR_JSONL)))

    def check(self, inputs: list[Path]) -> None:
        if self.path is None:
            return
        index = self.path / index_for(WRITERS[self.format].extension).name
        written = {_identity(self.path), _identity(index)} - {None}
        for path in inputs:
            if (_stream_identity(sys.stdin) if path is STANDARD_INPUT else _identity(path)) in written:
                raise UsageError(f"{path}: it is an input, and would be overwritten; choose another -o")
            inside = path is not STANDARD_INPUT and path.resolve() in self.path.resolve().parents
            if inside and self.holds_something() and not self._is_ours():
                raise UsageError(
                    f"{self.path}: it is among the inputs in {path}, and gnnrr did not write it; choose another -o"
                )
