"""Stream the rows of JSON Lines, CSV and Parquet files. A row that is broken comes as its error."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from typing import IO, TYPE_CHECKING, Any

from gnnrr.readers.decoding import MARK_BAD, check_decoded, decode, encoding_of, parse_json
from gnnrr.readers.errors import MAX_BYTES, InputError, first_line

if TYPE_CHECKING:
    import pyarrow

Row = dict[str, Any]  # its cells, by their columns' names
Rows = Iterator[tuple[int, Any]]  # a row's number as its own program counts it, and the row

_SAMPLE = 4_000_000
_TITLE_ROWS = 20


class Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self.head, self.rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head.read(len(buffer)) or self.rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def text_stream(stream: IO[bytes], encoding: str | None = None) -> tuple[str, io.TextIOWrapper]:
    """The start of a text, and all of it as a stream."""
    head = stream.read(_SAMPLE)
    whole = io.BufferedReader(Rewound(head, stream))
    return decode(head, encoding), io.TextIOWrapper(whole, encoding_of(head, encoding), MARK_BAD, "")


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
                check_decoded(line)
                yield number, parse_json(line)
            except InputError as error:
                yield number, error


def column_key(name: str) -> str:
    """Headers match whatever their case and spacing."""
    return "".join(filter(str.isalnum, name.casefold())) or name.strip()


def _find_header(sample: str, is_header: Callable[[Sequence[str]], bool]) -> tuple[str, int, list[str]] | None:
    """The separator, and the number and cells of the header.

    It is the first row that fits, unless that is a lone word above a wider one. A later row that fits is data.
    """
    found = []
    for separator in ",;\t|":
        rows = list(islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator), _TITLE_ROWS))
        fitting = [(number, row) for number, row in enumerate(rows, 1) if is_header([column_key(c) for c in row])]
        wide = [(number, row) for number, row in fitting if sum(map(bool, row)) > 1 or (len(row) > 1 and not row[0])]
        found += [(separator, number, row) for number, row in (wide or fitting)[:1]]
    return max(found, key=lambda header: (len(header[2]), -header[1]), default=None)


def csv_rows(
    stream: IO[bytes], is_header: Callable[[Sequence[str]], bool], wanted: str, encoding: str | None = None
) -> Rows:
    """Rows as mappings. Titles above the header, empty rows and repeats of the header are passed over.

    `is_header` is given a row's `column_key`s. `wanted` says what it looks for, and what to do without it.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    sample, text = text_stream(stream, encoding)
    if not sample.strip():
        raise InputError("empty", "it is empty; give a file with text in it")
    if not (header := _find_header(sample, is_header)):
        raise InputError("no_text", f"its header, {sample.strip().splitlines()[0][:100]!r}, has no {wanted}")
    separator, header_number, cells = header
    check_decoded(separator.join(cells))
    names = [cell.strip() for cell in cells]
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError("bad_csv", f"two of its columns are called {repeated!r}; rename one")
    spaced = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
    reader = csv.reader(text, delimiter=separator, skipinitialspace=spaced, strict=True)
    for number in count(1):
        first = reader.line_num + 1
        try:
            row = next(reader, None)
        except csv.Error as error:
            lines = (
                f"lines {first} to {reader.line_num}, which are all lost"
                if reader.line_num > first
                else f"line {first}"
            )
            if number > header_number:
                yield number, InputError("bad_csv", f"a stray quotation mark takes in {lines} ({error}); mend it")
            continue
        if row is None:
            return
        if number <= header_number or row == cells or not "".join(row).strip("\x1a \t\r\n"):
            continue
        try:
            yield number, _named(row, names)
        except InputError as error:
            yield number, error


def _named(row: list[str], names: list[str]) -> Row:
    check_decoded(",".join(row))
    if any(cell.strip() for cell in row[len(names) :]):
        raise InputError("bad_csv", f"it has {len(row)} cells under {len(names)} headers; put its text in quotes")
    padded = zip(names, row + [""] * len(names), strict=False)
    return {name or f"column {index}": cell for index, (name, cell) in enumerate(padded, 1) if name or cell}


def _cell(cell: "pyarrow.Scalar") -> object:
    try:
        return cell.as_py()
    except (OverflowError, ValueError):  # a date that Python cannot hold, such as a database's 0000-00-00
        return None


def _batch_rows(batch: "pyarrow.RecordBatch") -> list[Row]:
    return [dict(zip(batch.schema.names, map(_cell, cells), strict=True)) for cells in zip(*batch.columns, strict=True)]


def parquet_rows(stream: IO[bytes], check: Callable[[dict[bytes, bytes]], None] = lambda _: None) -> Rows:
    """`check` is first shown the file's metadata."""
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        check(file.schema_arrow.metadata or {})
        batches = file.iter_batches(16)
        yield from enumerate((row for batch in batches for row in _batch_rows(batch)), 1)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError("damaged", f"it is cut off or not Parquet ({first_line(error)[:80]}); copy it again") from None
