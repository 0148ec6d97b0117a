"""The index of an output folder: each judgment's case, outcome and first holding, and what could not be read."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypedDict
from urllib.parse import quote

from gnnrr.results.types import Result
from gnnrr.writers.base import messages_of, name_of, outcome_of
from gnnrr.writers.escaping import for_markdown
from gnnrr.writers.spreadsheet import BYTE_ORDER_MARK, csv_lines

_CASE = ("title", "court", "date", "citation")
_LONGEST = 300  # characters of a holding or a decision


class Entry(TypedDict):
    id: str
    source: str | None
    sha256: str | None
    file: str | None  # None for one that failed or was skipped
    case: dict[str, str | None]
    sentences: int | None
    outcome: str | None
    holding: str
    decision: str
    problem: str | None  # the error's code
    note: str


Entries = Callable[[], Iterator[Entry]]


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST else (text[:_LONGEST].rpartition(" ")[0] or text[:_LONGEST]) + " …"


def entry_of(result: Result, file: str | None) -> Entry:
    from gnnrr.writers.brief.choosing import holding_of, judgment_rows

    rows = [] if "error" in result else judgment_rows(result)
    return {
        "id": name_of(result),
        "source": result["source"],
        "sha256": result.get("sha256"),
        "file": file,
        "case": {name: result.get("case", {}).get(name) for name in _CASE},  # type: ignore[misc]
        "sentences": len(result.get("sentences", ())) or None,
        "outcome": outcome_of(result),
        "holding": _short(next((row["text"] for _, row in holding_of(result, rows)), "")),
        "decision": _short(" ".join(row["text"] for _, row in rows if row["role"] == "RPC" and not row["quoted"])),
        "problem": result["error"]["code"] if "error" in result else None,
        "note": "; ".join(messages_of(result)),
    }


def _outcome(entry: Entry) -> str:
    return (entry["outcome"] or "").replace("_", " ").capitalize()


class CsvIndex:
    name = "index.csv"
    marks: tuple[str, ...] = (f"{BYTE_ORDER_MARK}id,source,file,title,court,date,citation,sentences,decision,note",)

    def is_ours(self, path: Path) -> bool:
        """Every release's index has these marks near its start."""
        with suppress(OSError), path.open("rb") as stream:
            start = stream.read(1024)
            return all(mark.encode() in start for mark in self.marks)
        return False

    def write(self, entries: Entries) -> Iterator[str]:
        rest = ("sentences", "decision", "note", "outcome", "holding")
        yield BYTE_ORDER_MARK + csv_lines([["id", "source", "file", *_CASE, *rest]])
        for entry in entries():
            yield csv_lines(
                [[entry["id"], entry["source"], entry["file"], *entry["case"].values(), *map(entry.get, rest)]]
            )


class HtmlIndex(CsvIndex):
    name = "index.html"
    marks = ("content=\"default-src 'none'; style-src 'unsafe-inline'", "<title>Judgments</title>\n<style>")

    def write(self, entries: Entries) -> Iterator[str]:
        from gnnrr.writers.pages import head, template

        yield template("head.html").render(head("index"), title="Judgments", filters=0, skip="Skip to the list")
        yield from template("index.html").generate(
            read=(
                entry | {"link": quote(entry["file"]), "said": _outcome(entry)} for entry in entries() if entry["file"]
            ),
            unread=(entry for entry in entries() if not entry["file"]),
            read_count=sum(bool(entry["file"]) for entry in entries()),
            unread_count=sum(not entry["file"] for entry in entries()),
        )


class MarkdownIndex(CsvIndex):
    name = "index.md"
    marks = ("# Judgments\n\n| Judgment | Case | ",)

    def write(self, entries: Entries) -> Iterator[str]:
        yield f"{self.marks[0]}Outcome | Holding | Notes |\n|---|---|---|---|---|\n"
        for entry in entries():
            name, case = for_markdown(entry["id"]), " · ".join(filter(None, entry["case"].values()))
            cells = map(for_markdown, (case, _outcome(entry), entry["holding"], entry["note"]))
            link = f"[{name}]({quote(entry['file'])})" if entry["file"] else name
            yield f"| {' | '.join([link, *cells])} |\n"


def index_for(format: str) -> CsvIndex:
    """Pages and Markdown briefs are indexed in their own format, and the rest in CSV."""
    return {"html": HtmlIndex, "brief": MarkdownIndex}.get(format, CsvIndex)()
