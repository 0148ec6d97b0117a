"""Read our CSV after a person has corrected, sorted and saved it in a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import BinaryIO

from gnnrr.readers.errors import InputError
from gnnrr.readers.tables import column_key, csv_rows
from gnnrr.writers.escaping import from_spreadsheet
from gnnrr.writers.spreadsheet import CELL_LENGTH

_SPREADSHEET_ERRORS = ("#NAME?", "#VALUE!", "#REF!", "Err:")

# A row's place in its judgment, its number in the sheet, its text and its role.
_Row = tuple[float, int, str, str]


def _is_header(keys: Sequence[str]) -> bool:
    return "text" in keys and ("role" in keys or "label" in keys)


def _sentences(rows: list[_Row]) -> Iterator[dict[str, str]]:
    """Rows that share a number are one sentence too long for a cell, or one that the user has split."""
    for _, group in groupby(sorted(rows), key=lambda row: row[0]):
        (_, number, text, role), *rest = group
        for _, later, more, other in rest:
            if len(text) >= CELL_LENGTH and other == role:
                text += more
            elif more != text:
                yield {"id": f"row {number}", "text": text, "role": role}
                number, text, role = later, more, other
            elif other != role:
                raise InputError("bad_row", f"rows {number} and {later} give one sentence two roles; delete one")
        yield {"id": f"row {number}", "text": text, "role": role}


def read_sheet(stream: BinaryIO, encoding: str | None = None) -> list[tuple[str, list[dict[str, str]]]]:
    """Each judgment's id, and its sentences in their order. Only `text` and `role` must be among the columns."""
    judgments: dict[tuple[str, str, str], list[_Row]] = defaultdict(list)
    key, place = ("1", "", ""), 0.0
    wanted = "columns `text` and `role`; keep those that gnnrr wrote"
    for number, row in csv_rows(stream, _is_header, wanted, encoding):
        if isinstance(row, InputError):
            raise InputError(row.code, f"row {number}: {row}")
        cells = {column_key(name): from_spreadsheet(cell) for name, cell in row.items()}
        text, role, order = cells["text"], cells.get("role", cells.get("label", "")).strip(), cells.get("sentence", "")
        if not text.strip():
            continue  # the row of a judgment that failed
        if text.startswith(_SPREADSHEET_ERRORS):
            raise InputError(
                "bad_row", f"row {number}: the spreadsheet has turned its text into {text[:8]}; restore it"
            )
        if not role:
            raise InputError("bad_row", f"row {number} has no role; give it one, or delete the row")
        names = (cells.get("id", "").strip(), cells.get("source", "").strip(), cells.get("document", "").strip())
        key = names if any(names) else key  # an inserted row belongs with the one above it
        try:
            place = float(order.replace(",", ".")) if order.strip() else place if "sentence" in cells else number
        except ValueError:
            raise InputError(
                "bad_row", f"row {number}: its sentence number is {order[:20]!r}; make it a number"
            ) from None
        judgments[key].append((place, number, text, role))
    return [
        (name or source or document, list(_sentences(rows))) for (name, source, document), rows in judgments.items()
    ]
