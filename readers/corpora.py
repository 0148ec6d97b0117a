"""Turn the rows of a corpus, or a caller's strings and mappings, into documents."""

import html
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any

from gnnrr.readers.decoding import check_decoded, checked_encoding, parse_json
from gnnrr.readers.document import Content, Document, sha256_of, unreadable
from gnnrr.readers.errors import MAX_BYTES, MAX_PAGES, InputError, check_bytes, check_length
from gnnrr.readers.label_studio import is_task, task_sentences
from gnnrr.readers.parquet_results import from_row, is_result_row
from gnnrr.readers.tables import column_key, csv_rows, json_lines, parquet_rows, text_stream
from gnnrr.text.spans import place_sentences

_KANOON_COLUMNS = {"tid", "doc"}  # of Indian Kanoon's API: the id, and the judgment as HTML
_OPENING_TAG = re.compile(
    r"\s*<(?:\?xml|!doctype|!--|(?:html|head|body|div|p|pre|h[1-6]|article|section|main|table|center|span|font"
    r"|blockquote|[abiu]|strong|em|[ou]l)\b)",
    re.IGNORECASE,
)
_ANY_END = re.compile(r"</\w+>|<br\b|<p\b", re.IGNORECASE)
_LINE_TAG = re.compile(r"<(?:br ?/?|/?p|/div)>", re.IGNORECASE)


@dataclass(frozen=True)
class InputOptions:
    """The user's names for the columns of the text and the id, and for the encoding; and whether to read scans."""

    text: str | None = None
    id: str | None = None
    ocr: bool = False
    most_scanned: int = MAX_PAGES  # pages of one document
    encoding: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "encoding", self.encoding and checked_encoding(self.encoding))


def _find(row: Mapping, name: str) -> Any:
    """The row's own spelling of a column's name."""
    return name if name in row else next((key for key in row if column_key(str(key)) == column_key(name)), None)


def _plain(value: object) -> Any:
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


def _with_layout(content: Content, result: Mapping) -> Content:
    """A stored result that is labelled again keeps what only its file could tell: pages, footnotes and quotations."""
    try:
        rows = result["sentences"]
        firsts = {row["page"]: row["start"] for row in reversed(rows) if row.get("page")}
        pages = range(1, min(max(firsts, default=0), MAX_PAGES) + 1)
        starts = result.get("page_starts") or [min(at for page, at in firsts.items() if page >= n) for n in pages]
        notes: Any = [
            {"marker": str(note["marker"]), "text": str(note["text"]), "page": note["page"], "anchor": note["anchor"]}
            for note in result.get("footnotes") or ()
        ]
        quotes = [(row["start"], row["end"]) for row in rows if row.get("quoted")]
    except (KeyError, TypeError, AttributeError):
        raise InputError("bad_row", "it looks like a result of gnnrr, but is not whole; label its file again") from None
    return replace(content, page_starts=starts or None, footnotes=notes, quotations=quotes)


def _content(row: Mapping, text: object, mentions: list | None) -> Content:
    if not isinstance(text, str | None):
        raise InputError(
            "no_text", f"its text is of type {type(text).__name__}; name a column of strings with --text-column"
        )
    if "format_version" in row and isinstance(row.get("options"), Mapping) and "roles" in row["options"]:
        raise InputError("bad_row", "it was written with --roles, so sentences are missing; label its file instead")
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
    content = Content(text, sentences, mentions=mentions)
    return _with_layout(content, row) if "format_version" in row and sentences else content


def _is_markup(text: str) -> bool:
    """A judgment that quotes a tag or two is not."""
    return bool(_OPENING_TAG.match(text) and _ANY_END.search(text)) or len(_LINE_TAG.findall(text)) >= 3


def _as_web_page(content: Content) -> Content:
    from gnnrr.readers.web_page import read_markup

    return replace(read_markup(content.text), furniture=content.furniture)


def _kanoon_heading(row: Mapping) -> list[str]:
    """Return what Indian Kanoon says of a case as lines of a heading, for where the judgment's own is silent."""
    title, court, date = (str(row.get(name) or "") for name in ("title", "docsource", "publishdate"))
    day = ".".join(reversed(date[:10].split("-")))
    return [html.unescape(re.sub(r"</?\w+>", "", title)), court.upper(), f"Date of decision: {day}"]


def row_document(
    row: object, options: InputOptions, source: str | None = None, place: str = "", default_id: object = None
) -> Document:
    """A row is a Label Studio task, or has a text, `sentences` or both. Only a caller's row may bring mentions."""
    is_typed = isinstance(row, str)  # and so is a text, whatever it looks like
    row = {options.text or "text": row} if is_typed else row
    if not isinstance(row, Mapping):
        error = row if isinstance(row, InputError) else InputError("bad_row", "it is not an object with a text in it")
        return unreadable(default_id, source, error, place)
    fields = row["data"] if is_task(row) else row
    text_key, id_key = _find(fields, options.text or "text"), _find(fields, options.id or "id")
    if is_kanoon := fields.keys() >= _KANOON_COLUMNS:
        text_key = text_key or (None if options.text else "doc")
        id_key = id_key or (None if options.id else "tid")
    own_id = row.get("id") if id_key is None or (is_task(row) and not options.id and "id" in row) else fields[id_key]
    has_own_id = own_id not in (None, "")
    name = _plain(own_id) if has_own_id else default_id
    try:
        has = f"it has {', '.join(map(str, fields))[:200] or 'none'}"
        if text_key is None and (options.text or "sentences" not in row):
            raise InputError(
                "no_text", f"it has no column {options.text or 'text'!r} ({has}); name one with --text-column"
            )
        if options.id and id_key is None and options.id != "id":
            raise InputError("no_id", f"it has no column {options.id!r} ({has}); check --id-column")
        content = _content(row, fields.get(text_key), None if source or place else row.get("mentions"))
    except InputError as error:
        return replace(unreadable(name, source, error, place), has_own_id=has_own_id)

    used = (text_key, id_key, *(("sentences",) if content.sentences else ()), *(() if source else ("mentions",)))
    meta = {} if "format_version" in row else {key: value for key, value in fields.items() if key not in used}
    if (is_task(row) or "format_version" in row) and isinstance(row.get("meta"), Mapping):
        ours = ("format_version", "messages", "case", "entities") if "format_version" in row["meta"] else ()
        meta = {key: value for key, value in row["meta"].items() if key not in ours} | meta
    # Given sentences are part of the input: the same text, split otherwise, has another result.
    given = json.dumps([(s.start, s.end, _plain(s.id)) for s in content.sentences]) if content.sentences else ""
    is_markup = not (is_typed or content.sentences or content.mentions or is_task(row)) and _is_markup(content.text)
    content = replace(content, furniture=_kanoon_heading(fields)) if is_kanoon else content
    read = partial(_as_web_page, content) if is_markup else content.itself
    return Document(name, source, sha256_of(content.text + given), read, _plain(meta), place, has_own_id=has_own_id)


def _json_rows(stream: IO[bytes], suffix: str, encoding: str | None) -> tuple[str, Iterable[tuple[int, object]]]:
    """People give either name to either form, so the start of the text decides."""
    sample, text = text_stream(stream, encoding)
    first, _, rest = sample.lstrip().partition("\n")
    by_line = first.rstrip().endswith("}") and rest.lstrip().startswith("{")
    if not first or (not first.startswith("[") and (by_line or suffix != ".json")):
        return "line", json_lines(text)
    whole = text.read(MAX_BYTES + 1)
    check_bytes(len(whole))
    check_decoded(whole)
    value = parse_json(whole)
    return "item", enumerate(value if isinstance(value, list) else [value], 1)


def _rows(stream: IO[bytes], suffix: str, options: InputOptions) -> tuple[str, Iterable[tuple[int, object]]]:
    if suffix == ".parquet":
        return "row", ((n, from_row(row) if is_result_row(row) else row) for n, row in parquet_rows(stream))
    if suffix in (".csv", ".tsv"):
        name = options.text or "text"
        wanted = f"column {name!r}; name the column of judgments with --text-column"
        names = [{column_key(name)}, *([] if options.text else [_KANOON_COLUMNS])]
        return "row", csv_rows(stream, lambda keys: any(one <= set(keys) for one in names), wanted, options.encoding)
    return _json_rows(stream, suffix, options.encoding)


def read_corpus(
    stream: IO[bytes], suffix: str, name: str | None, source: str | None, options: InputOptions
) -> Iterator[Document]:
    """A row without an id is called by the file's `name` and its own count among the rows."""
    unit, rows = _rows(stream, suffix, options)
    count = 0
    for count, (number, row) in enumerate(rows, 1):
        yield row_document(row, options, source, f"{unit} {number}", f"{name}:{count}" if name else count)
    if not count:
        raise InputError("empty", "it is empty: it has no rows")
