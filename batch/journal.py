"""Text that a run has finished but not yet put into its output. It is private, and goes when the run ends."""

import json
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from gnnrr.batch.record import Entry, append_line, line, read_lines


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, entry: Entry, part: str) -> Entry:
        """Return the entry, pointing at its text here."""
        self.path.touch(0o600)
        return replace(entry, file=self.path.name, start=append_line(self.path, line(entry=entry, part=part)))

    def entries(self) -> Iterator[Entry]:
        for offset, found in read_lines(self.path):
            if found.entry and found.part is not None:
                yield replace(found.entry, key=0, file=self.path.name, start=offset)

    def part(self, entry: Entry) -> str:
        with self.path.open("rb") as stream:
            stream.seek(entry.start)
            return json.loads(stream.readline())["part"]

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
