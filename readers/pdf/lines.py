"""Take each page's lines, with their places and sizes, from PDFium."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from statistics import median_high
from typing import TYPE_CHECKING, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gnnrr.readers.errors import MAX_PAGES, InputError, check_length
from gnnrr.readers.pdf.page import Aside, Line, Page

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

# PDFium ends a line with CRLF, or with one of these in place of a hyphen and with no CRLF.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(rf"[^\s{_HYPHENS}](?:[^\r\n{_HYPHENS}]*[^\s{_HYPHENS}])?(?: ?[{_HYPHENS}])?")
_MAY_BE_MARK = re.compile(r"[\d*†‡]+")
_LONE = re.compile(r"\S|\d{1,4}")
_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")
_PDFIUM = threading.Lock()  # it is not thread-safe
_OTHER_SIZE = 1.25
_LARGE_TYPE = 16.0
_COUNTED_FIRST = 150  # pages; a PDF with more has its characters counted before it is read


class _Glyph(NamedTuple):
    left: float
    right: float
    baseline: float
    size: float


def _characters(handle: raw.FPDF_TEXTPAGE) -> str:
    """One for each of PDFium's, which are UTF-16 units."""
    count = raw.FPDFText_CountChars(handle)
    units = (ctypes.c_ushort * (2 * count + 2))()
    if count > 0 and raw.FPDFText_GetText(handle, 0, count, units) == count + 1:
        text = bytes(units)[: 2 * count].decode("utf-16-le", "surrogatepass")
        if len(text) == count:
            return text.replace("\0", "\ufffd")
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
    return "".join(chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes)


class _PageText:
    def __init__(self, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, number: int) -> None:
        self.handle, self.number, self.text = text_page.raw, number, _characters(text_page.raw)
        self._glyphs: dict[int, _Glyph] = {}
        self._matrix, self._box, self._x, self._y = (
            raw.FS_MATRIX(),
            raw.FS_RECTF(),
            ctypes.c_double(),
            ctypes.c_double(),
        )
        self.spans = [match.span() for match in _LINE.finditer(self.text)]
        self.angles = {start: self._angle(start) for start, _ in self.spans}
        angles: Counter[int] = Counter()
        for start, end in self.spans:
            angles[self.angles[start] // 90 * 90] += end - start
        self.angle = angles.most_common(1)[0][0] if angles else 0
        left, bottom, right, top = page.get_bbox()
        xs, ys = zip(self._upright(left, bottom), self._upright(right, top), strict=True)
        self.corner, self.height = (min(xs), min(ys)), max(ys) - min(ys)

    def _angle(self, index: int) -> int:
        """To the nearest 15 degrees, which forgives a skewed scan."""
        raw.FPDFText_GetMatrix(self.handle, index, self._matrix)
        return round(math.degrees(math.atan2(self._matrix.b, self._matrix.a)) / 15) * 15 % 360

    def _upright(self, x: float, y: float) -> tuple[float, float]:
        return (x, y) if not self.angle else {90: (y, -x), 180: (-x, -y), 270: (-y, x)}[self.angle]

    def _glyph(self, index: int) -> _Glyph:
        if index not in self._glyphs:
            handle, matrix, box = self.handle, self._matrix, self._box
            raw.FPDFText_GetMatrix(handle, index, matrix)
            raw.FPDFText_GetCharOrigin(handle, index, self._x, self._y)
            raw.FPDFText_GetLooseCharBox(handle, index, box)
            left, right = sorted((self._upright(box.left, box.bottom)[0], self._upright(box.right, box.top)[0]))
            size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
            baseline = self._upright(self._x.value, self._y.value)[1] - self.corner[1]
            self._glyphs[index] = _Glyph(left - self.corner[0], right - self.corner[0], baseline, round(size, 1) or 1.0)
        return self._glyphs[index]

    def _is_pale(self, index: int) -> bool:
        red, green, blue, opacity = channels = [ctypes.c_uint() for _ in range(4)]
        known = self._glyph(index).size > _LARGE_TYPE and raw.FPDFText_GetFillColor(self.handle, index, *channels)
        return bool(known) and (min(red.value, green.value, blue.value) > 120 or 0 < opacity.value < 160)

    def _sample(self, pieces: list[tuple[int, int]]) -> list[_Glyph]:
        """A few of the letters, from one end to the other."""
        text, step = self.text, max(1, sum(end - start for start, end in pieces) // 5)
        letters = (
            next((i for i in range(at, min(at + step, end)) if text[i].isalpha()), None)
            for start, end in pieces
            for at in range(start, end, step)
        )
        return [self._glyph(index) for index in letters if index is not None] or [self._glyph(pieces[0][0])]

    def _continues(self, piece: tuple[int, int], start: int) -> bool:
        """PDFium breaks a line at a superscript. Such a piece follows on at about the same height."""
        last, first = self._glyph(piece[1] - 1), self._glyph(start)
        size = max(last.size, first.size)
        near = abs(first.baseline - last.baseline) < 0.7 * size and -0.5 * size < first.left - last.right < 3 * size
        return near and self.angles[piece[0]] == self.angles[start]

    def _asides(self, line: Line, indices: list[int], is_uneven: bool) -> Iterator[Aside]:
        """`indices` are PDFium's for each character of the line."""
        first, last = line.text.partition(" ")[0], line.text.rpartition(" ")[2]
        stretches = [(0, len(first))] if _LONE.fullmatch(first) else []
        stretches += [(len(line.text) - len(last), len(line.text))] if _LONE.fullmatch(last) else []
        if is_uneven:
            words = [
                (word.span(), self._glyph(indices[word.start()]).size / line.size)
                for word in re.finditer(r"\S+", line.text)
            ]
            runs = (list(run) for other, run in groupby(words, lambda w: max(w[1], 1 / w[1]) > _OTHER_SIZE) if other)
            stretches = [(run[0][0][0], run[-1][0][1]) for run in runs] or stretches
        for start, end in stretches:
            before, after = line.text[:start].rstrip(), line.text[end:].lstrip()
            if before or after:
                rest = self._glyph(indices[len(before) - 1]).right if before else self._glyph(indices[-len(after)]).left
                opening, closing = self._glyph(indices[start]), self._glyph(indices[end - 1])
                yield Aside(start, end, opening.left, closing.right, opening.size, rest, self._is_pale(indices[start]))

    def _line(self, pieces: list[tuple[int, int]]) -> Line:
        sample, first = self._sample(pieces), pieces[0][0]
        # A watermark that has joined a line may have more letters than the line, or all of them.
        if marked := self._is_pale(first) or self._is_pale(pieces[-1][1] - 1):
            sample += [self._glyph(first), self._glyph(pieces[-1][1] - 1)]
        sizes = [glyph.size for glyph in sample]
        joined = max(sizes) > max(_LARGE_TYPE, 2 * min(sizes)) and (marked or min(sizes) > 8.5)
        size = min(sizes) if joined else median_high(sizes)
        baseline = median_high(glyph.baseline for glyph in sample if glyph.size == size)
        text, raised, indices, right = "", [], list[int](), math.inf
        for start, end in pieces:
            if self._glyph(start).left - right > 0.12 * size or (text and self._glyph(start).size > 2 * size):
                text, indices = text + " ", [*indices, start]
            for run in _MAY_BE_MARK.finditer(self.text, start, end):
                if min(self._glyph(run.start()).size, self._glyph(run.end() - 1).size) < 0.9 * size:
                    glyphs = ((index, self._glyph(index)) for index in range(*run.span()))
                    if high := [
                        i for i, glyph in glyphs if glyph.size < 0.9 * size and glyph.baseline > baseline + 0.12 * size
                    ]:
                        raised.append((len(text) + high[0] - start, len(text) + high[-1] + 1 - start))
            text += self.text[start:end]
            indices += range(start, end)
            right = self._glyph(end - 1).right
        if text[-1] in _HYPHENS:
            text = text[:-1] + "-"
        turn = (self.angles[first] - self.angle) % 360
        line = Line(
            self.number, text, self._glyph(first).left, right, baseline, size, raised, turn, pale=self._is_pale(first)
        )
        sizes += [self._glyph(indices[0]).size, self._glyph(indices[-1]).size]
        asides = self._asides(line, indices, max(sizes) > _OTHER_SIZE * min(sizes))
        line.asides = [aside for aside in asides if (aside.start, aside.end) not in raised]
        for pair in reversed(list(_PAIR.finditer(text))):  # one character, as any other program will count it
            line.cut(pair.start() + 1, pair.end())
            whole = pair[0].encode("utf-16", "surrogatepass").decode("utf-16")
            line.text = line.text[: pair.start()] + whole + line.text[pair.start() + 1 :]
        return line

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
        with closing(pdf[index]) as page:
            for _ in range(2):
                with closing(page.get_textpage()) as text_page:
                    check_length(text_page.count_chars())
                    text = _PageText(page, text_page, index + 1)
                    lines = text.lines() if text.angle == page.get_rotation() or not text.spans else None
                if lines is not None:
                    break
                page.set_rotation(text.angle)  # PDFium orders the text rightly only if it would be shown upright
            return Page(
                lines or [], text.height, sum(len(line.text) for line in lines or ()) < 1000 and _is_pictured(page)
            )
    except pdfium.PdfiumError:
        return Page([], damaged=True)


def _check_size(pdf: pdfium.PdfDocument) -> None:
    """Counting is quicker than reading, so a long PDF that is over a limit is refused before it is read."""
    if len(pdf) > MAX_PAGES:
        raise InputError(
            "too_large", f"its {len(pdf):,} pages are over the limit of {MAX_PAGES:,}; split it into parts"
        )
    characters = 0
    for index in range(len(pdf) if len(pdf) > _COUNTED_FIRST else 0):
        try:
            with closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
                characters += text_page.count_chars()
        except pdfium.PdfiumError:
            continue  # reported when the page is read
        check_length(characters)


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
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
            yield pdf


def read_pages(data: bytes) -> list[Page]:
    # PDFium would rebuild what it can of a cut-off file, and say nothing of the rest.
    _, ending, tail = data.rpartition(b"%%EOF")
    if not ending or re.search(rb"\d obj\b", tail):
        raise InputError("cut_off", "the PDF is cut off before its end; download or copy it again")
    pages, characters = [], 0
    with _opened(data) as pdf:
        _check_size(pdf)
        for index in range(len(pdf)):
            pages.append(_read_page(pdf, index))
            check_length(characters := characters + sum(len(line.text) for line in pages[-1].lines))
    return pages


def picture_of(data: bytes, index: int, dpi: float, longest_side: int) -> tuple["Picture", float]:
    """A page as a grey PIL image, and its resolution."""
    with _opened(data) as pdf, closing(pdf[index]) as page:
        scale = min(dpi / 72, longest_side / max(page.get_size()))
        with closing(page.render(scale, grayscale=True)) as bitmap:
            return bitmap.to_pil().convert("L").copy(), 72 * scale
