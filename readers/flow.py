"""Build a text from the paragraphs of a web page or a Word file."""

from typing import Any

from gnnrr.readers.document import Content
from gnnrr.readers.errors import InputError, check_length
from gnnrr.text.normalising import Span

_ROMAN = list(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)


def list_number(number: int, style: str) -> str:
    """An item's number in one of HTML's list styles: 1, a, A, i or I."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    written = ""
    if style in "aA":
        written = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            written += letters * count
    return written.upper() if style.isupper() else written


class Flow:
    """White space is held back until more text comes, so none is doubled or left at either end."""

    def __init__(self) -> None:
        self.length = 0
        self.footnotes: list[dict[str, Any]] = []
        self._pieces: list[str] = []
        self._gap = ""
        self._quotes: list[Span] = []

    def space(self, gap: str) -> None:
        """Ask for " ", a line break or a blank line. The widest that is asked for wins."""
        self._gap = max(self._gap, gap, key=["", " ", "\n", "\n\n"].index)

    def write(self, text: str) -> None:
        if text[:1].isspace():
            self.space(" ")
        if words := text.strip():
            piece = (self._gap if self.length else "") + words
            self._pieces.append(piece)
            self.length += len(piece)
            check_length(self.length)
            self._gap = " " if text[-1].isspace() else ""

    def quote_since(self, start: int) -> None:
        while self._quotes and self._quotes[-1][1] >= start:
            start = min(start, self._quotes.pop()[0])
        self._quotes.append((start, self.length))

    def content(self) -> Content:
        if not self.length:
            raise InputError("empty", "it is empty: it has no text; if it shows pictures of pages, run OCR on them")
        return Content("".join(self._pieces), block_quotes=self._quotes, footnotes=self.footnotes)
