"""`gnnrr.read_results`: the results of a JSONL file, a Parquet file or a store, one at a time."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from gnnrr.readers import archives
from gnnrr.readers.decoding import opened
from gnnrr.readers.errors import InputError, UserError
from gnnrr.readers.inputs import STANDARD_INPUT, is_folder, walk
from gnnrr.readers.names import suffix_of
from gnnrr.readers.parquet_results import PARQUET_VERSION, VERSION_KEY, from_row, is_result_row
from gnnrr.readers.tables import Rewound, Rows, json_lines, parquet_rows, text_stream
from gnnrr.results.types import RESULT_VERSION, Result
from gnnrr.writers.store.schema import MAGIC, explained, open_store, unpack

_SUFFIXES = (".jsonl", ".ndjson", ".parquet", ".db", ".sqlite", ".sqlite3")
_NEWER = "it was written by a newer gnnrr; upgrade gnnrr to read it"
_WHOLE = {"text": str, "model": str, "case": dict} | dict.fromkeys(
    ["sentences", "segments", "entities", "warnings"], list
)
_SPAN = {"start": int, "end": int}
_ITEMS: dict[str, dict[str, Any]] = {
    "sentences": _SPAN | {"text": str, "role": str, "confidence": int | float, "quoted": bool},
    "segments": _SPAN | {"role": str},
    "entities": _SPAN | {"type": str, "keys": list},
    "warnings": {"message": str},
}


def _has(value: Any, fields: dict[str, Any]) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(name), kind) for name, kind in fields.items())


def _problem(value: Any) -> InputError | None:
    if isinstance(value, InputError):
        return value
    if not _has(value, {"format_version": int}) or not {"id", "source"} <= value.keys():
        return InputError("bad_row", "it is not a result of gnnrr; give what `gnnrr label` wrote, or label it first")
    if value["format_version"] > RESULT_VERSION:
        return InputError("bad_row", _NEWER)
    if "error" in value:
        whole = _has(value["error"], {"code": str, "message": str})
    else:
        whole = _has(value, _WHOLE) and all(_has(item, own) for name, own in _ITEMS.items() for item in value[name])
    return None if whole else InputError("bad_row", "it is not a whole result; label its file again")


def _from_store(path: Path) -> Rows:
    with closing(open_store(path)) as store, explained(path):
        key = -1
        # One at a time, so that a slow reader does not keep a run from adding to the store.
        while row := store.execute("SELECT key, json FROM results WHERE key > ? ORDER BY key", (key,)).fetchone():
            yield (key := row[0]), unpack(row[1])


def _from_parquet(stream: IO[bytes]) -> Rows:
    def check(metadata: dict[bytes, bytes]) -> None:
        if int(metadata.get(VERSION_KEY, 0)) > PARQUET_VERSION:
            raise InputError("bad_row", _NEWER)

    with archives.seekable(stream) as whole:
        yield from ((n, from_row(row) if is_result_row(row) else row) for n, row in parquet_rows(whole, check))


def _from_stream(stream: IO[bytes], path: Path) -> tuple[str, Rows]:
    head = stream.read(len(MAGIC))
    if head == MAGIC and stream.seekable() and path is not STANDARD_INPUT:
        return "result", _from_store(path)
    if stream.seekable():
        stream.seek(-len(head), io.SEEK_CUR)
    else:
        stream = io.BufferedReader(Rewound(head, stream))
    if head.startswith(b"PAR1"):
        return "row", _from_parquet(stream)
    if archives.is_compressed(head):
        budget = archives.Budget()
        stream = archives.decompressed(head, io.BufferedReader(archives.Counted(stream, budget.read)), budget)
    sample, text = text_stream(stream)
    if sample.strip() and not sample.lstrip().startswith("{"):
        raise InputError("bad_row", "it is not JSONL, Parquet or a store that `gnnrr label` wrote; label it first")
    return "line", json_lines(text)


def _checked(stream: IO[bytes], path: Path) -> Iterator[Result | InputError]:
    unit, rows = _from_stream(stream, path)
    for number, value in rows:
        problem = _problem(value)
        yield InputError(problem.code, f"{path}, {unit} {number}: {problem}") if problem else value


def stored_results(path: Path, skip: Any = lambda _: False) -> Iterator[Result | InputError]:
    """A line or a file that cannot be read comes as its error. A folder gives those of its files, in order."""
    files = (file for file in walk(path, skip) if suffix_of(file) in _SUFFIXES) if is_folder(path) else [path]
    for file in files:
        try:
            if file is STANDARD_INPUT:
                yield from _checked(sys.stdin.buffer, file)
            else:
                with opened(file) as stream:
                    yield from _checked(stream, file)
        except InputError as error:
            yield InputError(error.code, f"{file}: {error}")
        except UserError as error:
            yield InputError("damaged", str(error))


def read_results(path: str | os.PathLike[str]) -> Iterator[Result]:
    """Each result as it was stored, failures too. What is not a result raises a `ValueError` that says where it is."""
    for item in stored_results(Path(path)):
        if isinstance(item, InputError):
            raise item
        yield item
