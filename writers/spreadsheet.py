"""CSV that Excel opens rightly: a byte-order mark, CRLF, no formulas and no overlong cells."""

import csv
import io
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from gnnrr.results.types import RESULT_VERSION, Result
from gnnrr.writers.base import Writer, filter_note, messages_of, name_of, numbered
from gnnrr.writers.escaping import for_spreadsheet, printable

BYTE_ORDER_MARK = "\ufeff"
# Excel holds 32,767 UTF-16 units in a cell, and a character may take two.
CELL_LENGTH = 16_000
_COLUMNS = (
    "id sentence role confidence text page paragraph quoted start end entities "
    "sentence_id source document note format_version"
)


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    buffer = io.StringIO()
    cells = ([for_spreadsheet(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(buffer).writerows(cells)
    return buffer.getvalue()


class CsvWriter(Writer):
    """A row for each sentence. A judgment that has none to show, or that failed, still gets one."""

    extension = "csv"
    is_verbatim = True

    @property
    def columns(self) -> list[str]:
        return _COLUMNS.split() + [f"score_{role}" for role in self.view.roles if self.view.scores]

    def opening(self, title: str | None = None) -> str:
        return BYTE_ORDER_MARK + csv_lines([self.columns])

    @property
    def layout(self) -> str:
        return " ".join(self.columns[len(_COLUMNS.split()) :])

    def renumbered(self, document: str, number: int) -> str:
        csv.field_size_limit(max(csv.field_size_limit(), len(document)))
        place = self.columns.index("document")
        rows = csv.reader(io.StringIO(document, newline=""))
        buffer = io.StringIO()
        csv.writer(buffer).writerows([*row[:place], number, *row[place + 1 :]] for row in rows)
        return buffer.getvalue()

    def _rows(self, result: Result) -> Iterator[dict[str, object]]:
        starts = [entity["start"] for entity in result.get("entities", ())]
        for number, row in [] if "error" in result else numbered(result):
            cells = row | {"sentence": number, "sentence_id": row.get("id"), "quoted": str(row["quoted"]).lower()}
            cells |= {f"score_{role}": chance for role, chance in row.get("scores", {}).items()}
            first, last = (bisect_left(starts, row[side]) for side in ("start", "end"))
            named = (
                f"{entity['type']}: {' '.join(entity['text'].split())}" for entity in result["entities"][first:last]
            )
            cells["entities"] = "; ".join(named)[:CELL_LENGTH]
            if re.fullmatch(r"\d+\.\d*0", row["paragraph"] or ""):
                cells["paragraph"] = f"{row['paragraph']}."  # as a number, paragraph 6.10 would turn into 6.1
            text = printable(row["text"])
            for start in range(0, len(text) or 1, CELL_LENGTH):
                yield cells | {"text": text[start : start + CELL_LENGTH]}

    def document(self, result: Result, number: int) -> str:
        rows = list(self._rows(result)) or [{}]
        rows[0]["note"] = "; ".join(filter(None, [*messages_of(result), filter_note(result)]))
        shared = {
            "id": name_of(result),
            "source": result["source"],
            "document": number,
            "format_version": RESULT_VERSION,
        }
        return csv_lines([shared.get(column, row.get(column)) for column in self.columns] for row in rows)
