"""The output formats by name. A writer is imported when it is asked for, which keeps a command's start short."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from gnnrr.writers.base import Writer

# name: its module, its class, and the extensions that choose it
_FORMATS = {
    "text": ("terminal", "TextWriter", ".txt"),
    "jsonl": ("data", "JsonLinesWriter", ".jsonl .ndjson"),
    "csv": ("spreadsheet", "CsvWriter", ".csv"),
    "html": ("page", "HtmlWriter", ".html .htm"),
    "brief": ("brief.markdown", "BriefWriter", ".md"),
    "label-studio": ("data", "LabelStudioWriter", ".json"),
    "docx": ("brief.word", "WordWriter", ".docx"),
    "chunks": ("chunks", "ChunksWriter", ""),
    "parquet": ("parquet", "ParquetWriter", ".parquet"),
    "sqlite": ("data", "JsonLinesWriter", ".db .sqlite .sqlite3"),  # a store holds the lines of JSONL
}
BINARY_FORMATS = ("docx", "parquet", "sqlite")
FOR_PEOPLE = ("text", "html", "brief", "docx")


class _Writers(Mapping[str, type[Writer]]):
    def __getitem__(self, name: str) -> type[Writer]:
        module, writer, _ = _FORMATS[name]
        return getattr(import_module(f"gnnrr.writers.{module}"), writer)

    def __iter__(self) -> Iterator[str]:
        return iter(_FORMATS)

    def __len__(self) -> int:
        return len(_FORMATS)


WRITERS = _Writers()


def format_of(suffix: str) -> str:
    return next((name for name, (*_, suffixes) in _FORMATS.items() if suffix.lower() in suffixes.split()), "text")
