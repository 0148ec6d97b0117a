"""The index of an output folder: each judgment's case, outcome and first holding, and what could not be read."""

from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import TypedDict
from urllib.parse import quote

from gnnrr.results.types import Result
from gnnrr.writers.base import filter_note, messages_of, name_of, outcome_of, verdict_of
from gnnrr.writers.brief.choosing import sentences_at
from gnnrr.writers.escaping import for_markdown
from gnnrr.writers.spreadsheet import BYTE_ORDER_MARK, csv_lines

_CASE = ("title", "court", "date", "citation")
_LONGEST = 300  # characters of a holding or a decision


class Row(TypedDict):
    """It is kept in the folder's record, so it names no path outside the input."""

    id: str
    source: str | None
    file: str | None  # None for one that failed or was skipped
    case: dict[str, str | None]
    sentences: int | None
    outcome: str | None
    verdict: str  # the outcome as the brief words it
    holding: str
    decision: str
    problem: str | None  # the error's code
    note: str


Rows = Callable[[], Iterator[Row]]


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST else (text[:_LONGEST].rpartition(" ")[0] or text[:_LONGEST]) + " …"


def _source_within_input(result: Result) -> str | None:
    """Return the source as it was typed if that is below the working folder, and else only its own name."""
    if not (source := result["source"]):
        return None
    path = PurePath(source)
    if not (path.anchor or ".." in path.parts):
        return source
    return name_of(result) if path.as_posix().endswith(f"/{name_of(result)}") else path.name


def row_of(result: Result, file: str | None) -> Row:
    holding = sentences_at(result, result.get("holding", ())[:1])
    order = sentences_at(result, result.get("order", ()))
    source = _source_within_input(result)
    notes = [message.replace(result["source"] or "", source or "") for message in messages_of(result)]
    return {
        "id": name_of(result),
        "source": source,
        "file": file,
        "case": {name: result.get("case", {}).get(name) for name in (*_CASE, "forum", "number")},  # type: ignore[misc]
        "sentences": len(result.get("sentences", ())) or None,
        "outcome": outcome_of(result),
        "verdict": verdict_of(result),
        "holding": _short(" ".join(row["text"] for _, row in holding)),
        "decision": _short(" ".join(row["text"] for _, row in order)),
        "problem": result["error"]["code"] if "error" in result else None,
        "note": "; ".join(filter(None, [*notes, filter_note(result)])),
    }


class CsvIndex:
    name = "index.csv"

    def write(self, rows: Rows) -> Iterator[str]:
        rest = ("sentences", "decision", "note", "outcome", "holding")
        yield BYTE_ORDER_MARK + csv_lines([["id", "source", "file", *_CASE, *rest]])
        for row in rows():
            case = map(row["case"].get, _CASE)
            yield csv_lines([[row["id"], row["source"], row["file"], *case, *map(row.get, rest)]])


class HtmlIndex(CsvIndex):
    name = "index.html"

    def write(self, rows: Rows) -> Iterator[str]:
        from gnnrr.writers.pages import head, template

        yield template("head.html").render(
            head(["index.css"], ["index.js"]), title="Judgments", filters=0, skip="Skip to the list"
        )
        yield from template("index.html").generate(
            read=(row | {"link": quote(row["file"])} for row in rows() if row["file"]),
            unread=(row for row in rows() if not row["file"]),
            read_count=sum(bool(row["file"]) for row in rows()),
            unread_count=sum(not row["file"] for row in rows()),
        )


class MarkdownIndex(CsvIndex):
    name = "index.md"

    def write(self, rows: Rows) -> Iterator[str]:
        yield "# Judgments\n\n| Judgment | Case | Outcome | Holding | Notes |\n|---|---|---|---|---|\n"
        for row in rows():
            name, case = for_markdown(row["id"]), " · ".join(filter(None, map(row["case"].get, _CASE)))
            cells = map(for_markdown, (case, row["verdict"], row["holding"], row["note"]))
            link = f"[{name}]({quote(row['file'])})" if row["file"] else name
            yield f"| {' | '.join([link, *cells])} |\n"


def index_for(format: str) -> CsvIndex:
    """Pages and Markdown briefs are indexed in their own format, and the rest in CSV."""
    return {"html": HtmlIndex, "brief": MarkdownIndex}.get(format, CsvIndex)()
