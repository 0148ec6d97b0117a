"""Build a text from the paragraphs of a web page or a Word file."""

import re

from gnnrr.readers.document import Content, hidden_text
from gnnrr.readers.errors import InputError, check_length
from gnnrr.results.types import Footnote
from gnnrr.text.normalising import TYPED_MARK, Span

_OWN_LEAD = re.compile(
    r"(?:\b(?:we|I) (?:\w+,? ){0,3}(?:direct|order|pass|hold)\b|following (?:order|directions?|conditions?)\W*$)[^.]*$",
    re.I,
)
_MARK = re.compile(r"(?:[\s,\[\]()–-]*(?:\d++|[*†‡]|(?<=[\[(])[a-z]{1,4}(?=[\])])))+[\s,\[\]()]*")
_POWER_OF = re.compile(r"(?:(?:\b|\d)(?:[kcm]?m|ft|yd|mtrs?)|[x×] ?10)$")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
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
        self.footnotes: list[Footnote] = []
        self._has_hidden = False
        self._pieces: list[str] = []
        self._gap = ""
        self._blocks: list[Span] = []
        self._quotes: list[Span] = []

    def space(self, gap: str) -> None:
        """Ask for " ", a line break or a blank line. The widest that is asked for wins."""
        self._gap = max(self._gap, gap, key=["", " ", "\n", "\n\n"].index)

    def write(self, text: str) -> None:
        text = TYPED_MARK.sub("", text)
        if text[:1].isspace():
            self.space(" ")
        if words := text.strip():
            piece = (self._gap if self.length else "") + words
            self._pieces.append(piece)
            self.length += len(piece)
            check_length(self.length)
            self._gap = " " if text[-1].isspace() else ""

    def write_raised(self, text: str) -> None:
        """Write a superscript. A footnote's mark is left out, unless it opens a line, as it does the note itself."""
        before = "".join(self._pieces[-4:])[-12:] + self._gap
        if len(text) > 30 or not _MARK.fullmatch(text):
            self.write(text)
        elif not self.length or "\n" in self._gap:
            self.write(f"{text} ")
        elif _POWER_OF.search(before) and text.strip().isdecimal():
            self._pieces.append(power := text.strip().translate(_RAISED))
            self.length += len(power)
        if text[-1:].isspace():
            self.space(" ")

    def hide(self, text: str) -> None:
        """Note that words which cannot be seen were left out."""
        self._has_hidden |= bool(text.strip())

    def write_lines(self, text: str) -> None:
        """Text whose line breaks mean something, as in `<pre>`, even at its ends."""
        before, after = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
        self.space("\n" * min(before.count("\n"), 2))
        self.write(text)
        self.space("\n" * min(after.count("\n"), 2))

    def quote_since(self, start: int, certain: bool = True) -> None:
        """Uncertain if only the indent says so."""
        for quotes in (self._blocks, self._quotes) if certain else (self._blocks,):
            first = start
            while quotes and quotes[-1][1] >= first:
                first = min(first, quotes.pop()[0])
            quotes.append((first, self.length))

    def content(self) -> Content:
        if not self.length:
            raise InputError("empty", "it is empty: it has no text; if it shows pictures of pages, run OCR on them")
        text = "".join(self._pieces)
        # A site may use <blockquote> to indent the whole judgment, or the court's own directions.
        quotes = [
            (a, b)
            for a, b in self._quotes
            if b - a < 0.9 * len(text) and not _OWN_LEAD.search(text[max(0, a - 120) : a].rstrip())
        ]
        warnings = [hidden_text("the text")] if self._has_hidden else []
        return Content(text, block_quotes=self._blocks, quotations=quotes, footnotes=self.footnotes, warnings=warnings)
