"""Turn the rows of a corpus, or a caller's strings and mappings, into documents."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, BinaryIO

from gnnrr.readers.decoding import parse_json
from gnnrr.readers.document import Content, Document, sha256_of, unreadable
from gnnrr.readers.errors import MAX_BYTES, InputError, check_bytes, check_length
from gnnrr.readers.label_studio import is_task, task_sentences
from gnnrr.readers.tables import column_key, csv_rows, json_lines, parquet_rows, text_stream
from gnnrr.text.spans import place_sentences

CORPUS_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")


@dataclass(frozen=True)
class Columns:
    """The user's names for the columns of the text and the id."""

    text: str | None = None
    id: str | None = None


def _find(row: Mapping[Any, Any], name: str) -> Any:
    """The row's own spelling of a column's name."""
    return name if name in row else next((key for key in row if column_key(str(key)) == column_key(name)), None)


def _plain(value: Any) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _content(row: Mapping[Any, Any], text: Any, mentions: Any) -> Content:
    if not isinstance(text, str | None):
        raise InputError(
            "no_text", f"its text is of type {type(text).__name__}; name a column of strings with --text-column"
        )
    sentences = None
    if is_task(row):
        sentences = task_sentences(dict(row), text or "") or None
    elif isinstance(row.get("sentences"), list | tuple) and row["sentences"]:
        try:
            text, sentences = place_sentences(row["sentences"], text)
        except ValueError as error:
            raise InputError("bad_row", f"{error}; mend its `sentences`, or leave them out") from None
    if not text or text.isspace():
        raise InputError("empty", "its text is empty")
    check_length(max(len(text), sum(sentence.end - sentence.start for sentence in sentences or ()) // 2))
    return Content(text, sentences, mentions=mentions)


def row_document(
    row: Any, columns: Columns, source: str | None = None, place: str = "", default_id: Any = None
) -> Document:
    """A row is a Label Studio task, or has a text, `sentences` or both. Only a caller's row may bring mentions."""
    row = {columns.text or "text": row} if isinstance(row, str) else row
    if not isinstance(row, Mapping):
        error = row if isinstance(row, InputError) else InputError("bad_row", "it is not an object with a text in it")
        return unreadable(default_id, source, error, place)
    fields = row["data"] if is_task(row) else row
    text_key, id_key = _find(fields, columns.text or "text"), _find(fields, columns.id or "id")
    own_id = row.get("id") if id_key is None or (is_task(row) and not columns.id and "id" in row) else fields[id_key]
    name = default_id if own_id in (None, "") else _plain(own_id)
    try:
        has = f"it has {', '.join(map(str, fields))[:200] or 'none'}"
        if text_key is None and (columns.text or "sentences" not in row):
            raise InputError(
                "no_text", f"it has no column {columns.text or 'text'!r} ({has}); name one with --text-column"
            )
        if columns.id and id_key is None and columns.id != "id":
            raise InputError("no_id", f"it has no column {columns.id!r} ({has}); check --id-column")
        content = _content(row, fields.get(text_key), None if source else row.get("mentions"))
    except InputError as error:
        return unreadable(name, source, error, place)

    used = (text_key, id_key, *(("sentences",) if content.sentences else ()), *(() if source else ("mentions",)))
    meta = {} if "format_version" in row else {key: value for key, value in fields.items() if key not in used}
    if (is_task(row) or "format_version" in row) and isinstance(row.get("meta"), Mapping):
        ours = ("format_version", "messages", "case", "entities") if "format_version" in row["meta"] else ()
        meta = {key: value for key, value in row["meta"].items() if key not in ours} | meta
    # Given sentences are part of the input: the same text, split otherwise, has another result.
    given = json.dumps([(s.start, s.end, _plain(s.id)) for s in content.sentences]) if content.sentences else ""
    return Document(name, source, sha256_of(content.text + given), content.itself, _plain(meta), place)


def _json_rows(stream: BinaryIO, suffix: str) -> tuple[str, Iterable[tuple[int, Any]]]:
    """People give either name to either form, so the start of the text decides."""
    sample, text = text_stream(stream)
    first, _, rest = sample.lstrip().partition("\n")
    by_line = first.rstrip().endswith("}") and rest.lstrip().startswith("{")
    if not first or (not first.startswith("[") and (by_line or suffix != ".json")):
        return "line", json_lines(text)
    whole = text.read(MAX_BYTES + 1)
    check_bytes(len(whole))
    value = parse_json(whole)
    return "item", enumerate(value if isinstance(value, list) else [value], 1)


def _rows(stream: BinaryIO, suffix: str, columns: Columns) -> tuple[str, Iterable[tuple[int, Any]]]:
    if suffix == ".parquet":
        return "row", parquet_rows(stream)
    if suffix in (".csv", ".tsv"):
        name = columns.text or "text"
        wanted = f"column {name!r}; name the column of judgments with --text-column"
        return "row", csv_rows(stream, lambda keys: column_key(name) in keys, wanted)
    return _json_rows(stream, suffix)


def read_corpus(stream: BinaryIO, suffix: str, name: str, source: str, columns: Columns) -> Iterator[Document]:
    """A row without an id is called by the file's `name` and its own count among the rows."""
    unit, rows = _rows(stream, suffix, columns)
    count = 0
    for count, (number, row) in enumerate(rows, 1):
        yield row_document(row, columns, source, f"{unit} {number}", f"{name}:{count}")
    if not count:
        raise InputError("empty", "it is empty: it has no rows")
