"""Write results as Parquet, a group of rows at a time."""

import io
from typing import Any, BinaryIO

from gnnrr.readers.parquet_results import schema, to_row
from gnnrr.results.types import Result
from gnnrr.writers.base import View, Writer
from gnnrr.writers.data import JsonLinesWriter

_GROUP_CHARACTERS = 4_000_000


class ParquetRows:
    """A Parquet file that is being written. It can be read only once it is closed."""

    def __init__(self, stream: BinaryIO, view: View) -> None:
        import pyarrow.parquet

        self.file = pyarrow.parquet.ParquetWriter(stream, schema(), compression="zstd")
        self.lines, self.rows, self.size = JsonLinesWriter(view), list[dict[str, Any]](), 0

    def write(self, result: Result) -> None:
        self.rows.append(to_row(self.lines.shown(result)))
        self.size += 2000 + len(result.get("text", ""))
        if self.size >= _GROUP_CHARACTERS:
            self._flush()

    def _flush(self) -> None:
        import pyarrow

        if self.rows:
            self.file.write_table(pyarrow.Table.from_pylist(self.rows, schema()))
        self.rows, self.size = [], 0

    def close(self) -> None:
        self._flush()
        self.file.close()


class ParquetWriter(Writer):
    extension = "parquet"

    def file(self, result: Result) -> bytes:
        rows = ParquetRows(stream := io.BytesIO(), self.view)
        rows.write(result)
        rows.close()
        return stream.getvalue()
