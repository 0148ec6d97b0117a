"""`gnnrr.read_results`: the results of a JSONL file, a Parquet file or a store, one at a time."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from gnnrr.batch.identity import Identity, digest, input_digest, real_path
from gnnrr.batch.outputs.collection import file_digest
from gnnrr.batch.outputs.file_record import record_path, recorded_entries
from gnnrr.batch.record import Entry, Record, entry_from
from gnnrr.readers import archives
from gnnrr.readers.decoding import opened
from gnnrr.readers.errors import MAX_BYTES, InputError, UserError
from gnnrr.readers.inputs import STANDARD_INPUT, Skip, is_folder, walk
from gnnrr.readers.names import suffix_of
from gnnrr.readers.parquet_results import PARQUET_VERSION, VERSION_KEY, from_row, is_result_row
from gnnrr.readers.result_checks import NEWER, checked_result
from gnnrr.readers.tables import Rewound, Rows, json_lines, parquet_rows, text_stream
from gnnrr.results.types import Result
from gnnrr.store.database import Database, unpack
from gnnrr.store.schema import MAGIC
from gnnrr.writers.base import name_of

_SUFFIXES = (".jsonl", ".ndjson", ".parquet", ".db", ".sqlite", ".sqlite3")


def _from_store(path: Path) -> Rows:
    with closing(Database(path)) as store:
        for key, blob in store.each("results", "json"):
            try:
                yield key, unpack(blob)
            except InputError as error:
                yield key, error


def _from_parquet(stream: IO[bytes]) -> Rows:
    def check(metadata: dict[bytes, bytes]) -> None:
        if int(metadata.get(VERSION_KEY, 0)) > PARQUET_VERSION:
            raise InputError("bad_row", NEWER)

    with archives.seekable(stream) as whole:
        for number, row in parquet_rows(whole, check):
            with suppress(ValueError, TypeError, KeyError):  # the check that follows refuses it
                row = from_row(row) if is_result_row(row) else row
            yield number, row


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
        try:
            if isinstance(value, InputError):
                raise value
            yield checked_result(value)
        except InputError as error:
            yield InputError(error.code, f"{path}, {unit} {number}: {error}")


def _files(path: Path, skip: Skip) -> Iterator[Path]:
    return (file for file in walk(path, skip) if suffix_of(file) in _SUFFIXES) if is_folder(path) else iter([path])


def _results(file: Path) -> Iterator[Result | InputError]:
    """A line or a file that cannot be read comes as its error."""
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


def _recorded(path: Path) -> Iterator[Entry]:
    """Yield what the record of a file, a folder or a store says of the judgments in it."""
    if path is STANDARD_INPUT:
        return
    with suppress(OSError, ValueError):
        for record in path.glob(".gnnrr-*.jsonl") if is_folder(path) else [record_path(Path(os.path.realpath(path)))]:
            yield from recorded_entries(record)
        if path.is_file():
            with closing(Database(path)) as store:
                yield from (entry_from(text) for _, text in store.each("record", "entry"))


def _is_made_from_source(result: Result) -> bool:
    """Whether its `source`, seen from this folder, is the very file that was labelled."""
    with suppress(OSError, ValueError):
        source = Path(result["source"] or "")
        return source.is_file() and source.stat().st_size <= MAX_BYTES and file_digest(source) == result.get("sha256")
    return False


def identified_results(
    path: Path, skip: Skip, chosen: Iterable[Result] | None = None
) -> Iterator[tuple[Result, Identity] | InputError]:
    """Yield each result, or the `chosen` ones, with the identity it was labelled under, or else its place here."""
    with closing(Record()) as known:
        for entry in _recorded(path):
            known.load(replace(entry, key=0))
        for file in _files(path, skip):
            for item in _results(file) if chosen is None else chosen:
                if isinstance(item, InputError):
                    yield item
                    continue
                identity = Identity(name_of(item), item.get("sha256"))
                if recorded := known.claim(identity):
                    identity = recorded.identity
                elif file is STANDARD_INPUT and _is_made_from_source(item):
                    identity = replace(identity, origin=digest(real_path(item["source"] or "")))
                elif file is not STANDARD_INPUT and file.is_file():
                    identity = replace(identity, origin=digest(real_path(file), item["source"], identity.id))
                yield item, replace(identity, input=input_digest(path))


def read_results(path: str | os.PathLike[str]) -> Iterator[Result]:
    """Yield each result as it was stored, failures too. What is not a result raises a `ValueError` that says where."""
    for file in _files(Path(path), lambda _: False):
        for item in _results(file):
            if isinstance(item, InputError):
                raise item
            yield item
