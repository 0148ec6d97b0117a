"""Write results as Parquet, a group of rows at a time."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from gnnrr.readers.parquet_results import from_row, schema, to_row
from gnnrr.readers.tables import parquet_rows
from gnnrr.writers.base import BinaryWriter
from gnnrr.writers.data import JsonLinesWriter

_GROUP_CHARACTERS = 16_000_000  # of JSON


class ParquetWriter(JsonLinesWriter, BinaryWriter):
    """A document is a result's line of JSON."""

    extension = "parquet"

    def write(self, stream: BinaryIO, documents: Iterable[str], title: str | None = None) -> None:
        import pyarrow.parquet

        with pyarrow.parquet.ParquetWriter(stream, schema(), compression="zstd") as file:
            rows = []
            size = 0
            for document in documents:
                rows.append(to_row(json.loads(document)))
                size += len(document)
                if size >= _GROUP_CHARACTERS:
                    file.write_table(pyarrow.Table.from_pylist(rows, schema()))
                    rows.clear()
                    size = 0
            if rows:
                file.write_table(pyarrow.Table.from_pylist(rows, schema()))

    def unpack(self, path: Path) -> Iterator[str]:
        with path.open("rb") as stream:
            for number, row in parquet_rows(stream):
                yield self.document(from_row(row), number)
