"""What a judgment's file says about its text, besides the characters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict


class Footnote(TypedDict):
    marker: str
    text: str
    page: int | None
    anchor: int | None


@dataclass(frozen=True)
class Layout:
    page_starts: Sequence[int] | None = None
    block_quotes: Sequence[tuple[int, int]] = ()  # indented as quotations are, which a court's directions may be too
    footnotes: Sequence[Footnote] = ()
    furniture: Sequence[str] = ()  # the headers and footers of a PDF's first pages
    quotations: Sequence[tuple[int, int]] = ()  # those that its markup calls quotations
    is_cut_short: bool = False  # its last pages are missing
