"""Tell what an output file holds from the hidden record beside it, and whether it is still as we wrote it."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from gnnrr.batch.identity import Identity
from gnnrr.batch.outputs.collection import WAY_OUT, bytes_digest
from gnnrr.batch.record import Entry, Line, Record, entry_of, read_lines
from gnnrr.readers.errors import UserError
from gnnrr.readers.result_checks import checked_result
from gnnrr.writers.base import name_of

_LINE_START = b'{"format_version"'


def hidden_beside(path: Path, kind: str) -> Path:
    return path.with_name(f".{path.name}.{kind}")


def record_path(path: Path) -> Path:
    return hidden_beside(path, "record")


def recorded_entries(record: Path) -> Iterator[Entry]:
    return (found.entry for _, found in read_lines(record) if found.entry)


def hash_of_start(path: Path, size: int) -> "hashlib._Hash":
    hashed = hashlib.sha256()
    with path.open("rb") as stream:
        while size and (data := stream.read(min(size, 1 << 20))):
            hashed.update(data)
            size -= len(data)
    return hashed


def vouching_line(record: Path, path: Path) -> Line | None:
    """Return the record's last word on the file, if the file is still so. Only what we were adding may follow."""
    last = None
    writing = 0
    for _, found in read_lines(record):
        last = found if found.size is not None else last
        writing = found.writing
    if last is None or last.size is None or not last.size <= path.stat().st_size <= last.size + writing:
        return None
    return last if hash_of_start(path, last.size).hexdigest() in last.digests else None


def scan_results(path: Path, force: bool) -> Iterator[Entry]:
    """Yield an entry for each line of a JSONL file. Only a line that its record knows keeps its digest."""
    known = Record()
    for entry in recorded_entries(record_path(path)):
        known.load(entry)
    with path.open("rb") as stream:
        end = 0
        for number, text in enumerate(stream, 1):
            start = end
            end += len(text)
            result = None
            with suppress(ValueError, RecursionError):
                result = checked_result(json.loads(text))
            if result is None:
                is_torn = not text.endswith(b"\n") and _LINE_START.startswith(text[: len(_LINE_START)])
                if force or is_torn or text.isspace():
                    continue
                raise UserError(f"{path}: line {number} is not a result as gnnrr wrote it; {WAY_OUT}")
            identity = Identity(name_of(result), result.get("sha256"))
            earlier = known.claim(identity)
            entry = entry_of(result, earlier.identity if earlier else identity, "jsonl")
            digests = [one for one in (earlier.digests if earlier else ()) if one == bytes_digest(text)]
            yield replace(entry, start=start, end=end, digests=[bytes_digest(text)] if entry.problem else digests)
    known.close()
