"""Stream the rows of JSON Lines, CSV and Parquet files. A row that is broken comes as its error."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from typing import Any, BinaryIO

from gnnrr.readers.decoding import decode, parse_json
from gnnrr.readers.errors import MAX_BYTES, InputError, first_line

# A row's number as its own program counts it, and the row.
Rows = Iterator[tuple[int, Any]]

_SAMPLE = 4_000_000
_TITLE_ROWS = 20


class Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self.head, self.rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head.read(len(buffer)) or self.rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def text_stream(stream: BinaryIO) -> tuple[str, io.TextIOWrapper]:
    """The start of a text, and all of it as a stream, in the encoding that its start has."""
    head = stream.read(_SAMPLE)
    # The sample must not end inside a character.
    start = head if len(head) < _SAMPLE else head[: head.rfind(b" ") // 4 * 4 if b"\0" in head else head.rfind(b" ")]
    sample = decode(start)
    buffer = io.BufferedReader(Rewound(head[len(start) - len(sample.markup) :], stream))  # less a byte-order mark
    return sample.unicode_markup or "", io.TextIOWrapper(buffer, sample.original_encoding or "utf-8", "replace", "")


def json_lines(stream: io.TextIOBase) -> Rows:
    for number in count(1):
        if not (line := stream.readline(MAX_BYTES + 1)):
            return
        if len(line) > MAX_BYTES:
            while line and not line.endswith(("\n", "\r")):
                line = stream.readline(_SAMPLE)
            yield (
                number,
                InputError("too_large", f"it is over the limit of {MAX_BYTES // 10**6} MB; split it into parts"),
            )
        elif line := line.strip().strip("\ufeff\x1a"):  # joined files keep their byte-order marks
            try:
                yield number, parse_json(line)
            except InputError as error:
                yield number, error


def column_key(name: str) -> str:
    """Headers match whatever their case and spacing."""
    return "".join(filter(str.isalnum, name.casefold())) or name.strip()


def _find_header(sample: str, is_header: Callable[[Sequence[str]], bool]) -> tuple[str, int, list[str]] | None:
    """The separator, and the number and cells of the header: of the rows that fit, the first of the widest."""
    found = []
    for separator in ",;\t|":
        rows = list(islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator), _TITLE_ROWS))
        fitting = [(number, row) for number, row in enumerate(rows, 1) if is_header([column_key(c) for c in row])]
        found += [(separator, number, row) for number, row in fitting]
    return max(found, key=lambda header: (sum(map(bool, header[2])), -header[1]), default=None)


def csv_rows(stream: BinaryIO, is_header: Callable[[Sequence[str]], bool], wanted: str) -> Rows:
    """Rows as mappings. Titles above the header, empty rows and repeats of the header are passed over.

    `is_header` is given a row's `column_key`s. `wanted` says what it looks for, and what to do without it.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    sample, text = text_stream(stream)
    if not sample.strip():
        raise InputError("empty", "it is empty; give a file with text in it")
    if not (header := _find_header(sample, is_header)):
        raise InputError("no_text", f"its header, {sample.strip().splitlines()[0][:100]!r}, has no {wanted}")
    separator, header_number, cells = header
    names = [cell.strip() for cell in cells]
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError("bad_csv", f"two of its columns are called {repeated!r}; rename one")
    spaced = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
    reader = csv.reader(text, delimiter=separator, skipinitialspace=spaced, strict=True)
    for number in count(1):
        try:
            row = next(reader, None)
        except csv.Error as error:
            if number > header_number:
                yield number, InputError("bad_csv", f"it is broken ({error}); look for a stray quotation mark in it")
            continue
        if row is None:
            return
        if number <= header_number or row == cells or not "".join(row).strip("\x1a \t\r\n"):
            continue
        if any(cell.strip() for cell in row[len(names) :]):
            yield (
                number,
                InputError("bad_csv", f"it has {len(row)} cells under {len(names)} headers; put its text in quotes"),
            )
        else:
            padded = zip(names, row + [""] * len(names), strict=False)
            yield number, {name or f"column {i}": cell for i, (name, cell) in enumerate(padded, 1) if name or cell}


def parquet_rows(stream: BinaryIO) -> Rows:
    import pyarrow
    import pyarrow.parquet

    try:
        batches = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False).iter_batches(16)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError("damaged", f"it is cut off or not Parquet ({first_line(error)[:80]}); copy it again") from None
