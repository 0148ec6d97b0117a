"""The index of an output folder: each judgment's file, its case, its size and the start of its decision."""

from urllib.parse import quote

from gnnrr.results.types import Result
from gnnrr.writers.base import case_line, messages_of, name_of
from gnnrr.writers.escaping import for_html, for_markdown
from gnnrr.writers.page import PAGE_CLOSING, page_opening
from gnnrr.writers.spreadsheet import BYTE_ORDER_MARK, csv_lines

_HEADINGS = ("Judgment", "Case", "Sentences", "Decision", "Notes")
_CASE = ("title", "court", "date", "citation")
_DECISION_LENGTH = 300


def _summary(result: Result) -> tuple[str, str, str]:
    rows = result.get("sentences", [])
    decision = " ".join(" ".join(row["text"].split()) for row in rows if row["role"] == "RPC" and not row["quoted"])
    if len(decision) > _DECISION_LENGTH:
        decision = decision[:_DECISION_LENGTH].rpartition(" ")[0] + " …"
    return str(len(rows) or ""), decision, "; ".join(messages_of(result))


class CsvIndex:
    name = "index.csv"
    closing = ""

    def opening(self) -> str:
        return BYTE_ORDER_MARK + csv_lines([["id", "source", "file", *_CASE, "sentences", "decision", "note"]])

    def entry(self, result: Result, file: str | None) -> str:
        case = map(result.get("case", {}).get, _CASE)
        return csv_lines([[name_of(result), result["source"], file, *case, *_summary(result)]])


class HtmlIndex(CsvIndex):
    name = "index.html"
    closing = "</table></div>\n" + PAGE_CLOSING

    def opening(self) -> str:
        headings = "".join(f"<th>{heading}</th>" for heading in _HEADINGS)
        return page_opening("Judgments") + f'<div class="index"><h1>Judgments</h1><table>\n<tr>{headings}</tr>\n'

    def entry(self, result: Result, file: str | None) -> str:
        name = for_html(name_of(result))
        cells = [
            f'<a href="{quote(file)}">{name}</a>' if file else name,
            *map(for_html, (case_line(result), *_summary(result))),
        ]
        return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>\n"


class MarkdownIndex(CsvIndex):
    name = "index.md"

    def opening(self) -> str:
        return f"# Judgments\n\n| {' | '.join(_HEADINGS)} |\n|{'---|' * len(_HEADINGS)}\n"

    def entry(self, result: Result, file: str | None) -> str:
        name = for_markdown(name_of(result))
        cells = [
            f"[{name}]({quote(file)})" if file else name,
            *map(for_markdown, (case_line(result), *_summary(result))),
        ]
        return f"| {' | '.join(cells)} |\n"


def index_for(extension: str) -> CsvIndex:
    """Pages and briefs are indexed in their own format, and the rest in CSV."""
    return {"html": HtmlIndex, "md": MarkdownIndex}.get(extension, CsvIndex)()
