"""Take each page's lines, with their places and sizes, from PDFium."""

import ctypes
import math
import re
import threading
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from statistics import median_high

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gnnrr.readers.errors import MAX_PAGES, InputError, check_length

# PDFium ends a line with CRLF, or with one of these in place of a hyphen and with no CRLF.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(rf"[^\s{_HYPHENS}](?:[^\r\n{_HYPHENS}]*[^\s{_HYPHENS}])?(?: ?[{_HYPHENS}])?")
_MAY_BE_MARK = re.compile(r"[\d*†‡]+")
_PDFIUM = threading.Lock()  # it is not thread-safe


@dataclass
class Line:
    """Lengths are in points, from the page's lower left corner as its text is read."""

    page: int  # from 1
    text: str
    left: float
    right: float
    baseline: float
    size: float
    raised: list[tuple[int, int]] = field(default_factory=list)  # superscript digits and signs in `text`
    turn: int = 0  # degrees from the page's other lines
    anchors: list[tuple[int, int]] = field(default_factory=list)  # an offset in `text`, and a footnote's index


@dataclass
class Page:
    lines: list[Line]
    height: float = 0.0
    pictured: bool = False  # most of it is an image
    damaged: bool = False


@dataclass(frozen=True)
class _Glyph:
    left: float
    right: float
    baseline: float
    size: float


class _PageText:
    def __init__(self, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, number: int) -> None:
        self.handle, self.number = text_page, number
        codes = (raw.FPDFText_GetUnicode(text_page.raw, index) for index in range(text_page.count_chars()))
        self.text = "".join(chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes)
        self.spans = [match.span() for match in _LINE.finditer(self.text)]
        angles: Counter[int] = Counter()
        for start, end in self.spans:
            angles[self._angle(start) // 90 * 90] += end - start
        self.angle = angles.most_common(1)[0][0] if angles else 0
        left, bottom, right, top = page.get_bbox()
        xs, ys = zip(self._upright(left, bottom), self._upright(right, top), strict=True)
        self.corner, self.height = (min(xs), min(ys)), max(ys) - min(ys)

    def _matrix(self, index: int) -> raw.FS_MATRIX:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self.handle.raw, index, matrix)
        return matrix

    def _angle(self, index: int) -> int:
        """To the nearest 15 degrees, which forgives a skewed scan."""
        matrix = self._matrix(index)
        return round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360

    def _upright(self, x: float, y: float) -> tuple[float, float]:
        return {0: (x, y), 90: (y, -x), 180: (-x, -y), 270: (-y, x)}[self.angle]

    def _glyph(self, index: int) -> _Glyph:
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), self._matrix(index)
        raw.FPDFText_GetCharOrigin(self.handle.raw, index, x, y)
        box = self.handle.get_charbox(index, loose=True)
        left, right = sorted(self._upright(*corner)[0] - self.corner[0] for corner in (box[:2], box[2:]))
        size = abs(raw.FPDFText_GetFontSize(self.handle.raw, index)) * math.hypot(matrix.c, matrix.d)
        return _Glyph(left, right, self._upright(x.value, y.value)[1] - self.corner[1], round(size, 1) or 1.0)

    def _typical(self, pieces: list[tuple[int, int]]) -> tuple[float, float]:
        """The size and baseline of most of the letters."""
        visible = [i for start, end in pieces for i in range(start, end) if not self.text[i].isspace()]
        letters = [i for i in visible if self.text[i].isalpha()] or visible[:1]
        glyphs = [self._glyph(index) for index in letters[:: max(1, len(letters) // 5)]]
        size = median_high(glyph.size for glyph in glyphs)
        return size, median_high(glyph.baseline for glyph in glyphs if glyph.size == size)

    def _continues(self, piece: tuple[int, int], start: int) -> bool:
        """PDFium breaks a line at a superscript. Such a piece follows on at about the same height."""
        last, first = self._glyph(piece[1] - 1), self._glyph(start)
        size = max(last.size, first.size)
        return abs(first.baseline - last.baseline) < 0.7 * size and -0.5 * size < first.left - last.right < 3 * size

    def _line(self, pieces: list[tuple[int, int]]) -> Line:
        size, baseline = self._typical(pieces)
        text, raised, right = "", [], math.inf
        for start, end in pieces:
            text += " " if self._glyph(start).left - right > 0.12 * size else ""
            for run in _MAY_BE_MARK.finditer(self.text, start, end):
                high = [
                    index
                    for index in range(*run.span())
                    if (glyph := self._glyph(index)).size < 0.9 * size and glyph.baseline > baseline + 0.12 * size
                ]
                if high:
                    raised.append((len(text) + high[0] - start, len(text) + high[-1] + 1 - start))
            text += self.text[start:end]
            right = self._glyph(end - 1).right
        if text[-1] in _HYPHENS:
            text = text[:-1] + "-"
        first = pieces[0][0]
        turn = (self._angle(first) - self.angle) % 360
        return Line(self.number, text, self._glyph(first).left, right, baseline, size, raised, turn)

    def lines(self) -> list[Line]:
        rows: list[list[tuple[int, int]]] = []
        for span in self.spans:
            if rows and self._continues(rows[-1][-1], span[0]):
                rows[-1].append(span)
            else:
                rows.append([span])
        return [self._line(pieces) for pieces in rows]


def _is_pictured(page: pdfium.PdfPage) -> bool:
    """A scan may be one image, a stack of strips, or an image inside a form with a scale of its own."""
    area = 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=3):
        left, bottom, right, top = image.get_bounds()
        area += max((right - left) * (top - bottom), math.prod(image.get_px_size()) / 10 if image.level else 0)
    return area > 0.3 * math.prod(page.get_size())


def _read_page(pdf: pdfium.PdfDocument, index: int) -> Page:
    try:
        with closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
            text = _PageText(page, text_page, index + 1)
            return Page(text.lines(), text.height, _is_pictured(page))
    except pdfium.PdfiumError:
        return Page([], damaged=True)


def _check_size(pdf: pdfium.PdfDocument) -> None:
    """Counting is many times quicker than reading, so a PDF over a limit is refused before it is read."""
    if len(pdf) > MAX_PAGES:
        raise InputError(
            "too_large", f"its {len(pdf):,} pages are over the limit of {MAX_PAGES:,}; split it into parts"
        )
    characters = 0
    for index in range(len(pdf)):
        try:
            with closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
                characters += text_page.count_chars()
        except pdfium.PdfiumError:
            continue  # reported when the page is read
        check_length(characters)


def read_pages(data: bytes) -> list[Page]:
    # PDFium would rebuild what it can of a cut-off file, and say nothing of the rest.
    _, ending, tail = data.rpartition(b"%%EOF")
    if not ending or re.search(rb"\d obj\b", tail):
        raise InputError("cut_off", "the PDF is cut off before its end; download or copy it again")
    with _PDFIUM:
        try:
            pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InputError(
                    "password", "the PDF needs a password; save a copy without one, such as with `qpdf --decrypt`"
                ) from None
            raise InputError("damaged", "the PDF is damaged or has no pages; download or copy it again") from None
        with closing(pdf):
            _check_size(pdf)
            return [_read_page(pdf, index) for index in range(len(pdf))]
