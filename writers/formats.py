"""The output formats by name."""

from gnnrr.writers.base import Writer
from gnnrr.writers.brief import BriefWriter
from gnnrr.writers.data import JsonLinesWriter, LabelStudioWriter
from gnnrr.writers.page import HtmlWriter
from gnnrr.writers.spreadsheet import CsvWriter
from gnnrr.writers.terminal import TextWriter

WRITERS: dict[str, type[Writer]] = {
    "text": TextWriter,
    "jsonl": JsonLinesWriter,
    "csv": CsvWriter,
    "html": HtmlWriter,
    "brief": BriefWriter,
    "label-studio": LabelStudioWriter,
}

_BY_SUFFIX = {f".{writer.extension}": name for name, writer in WRITERS.items()} | {".htm": "html", ".ndjson": "jsonl"}


def format_of(suffix: str) -> str:
    return _BY_SUFFIX.get(suffix.lower(), "text")
