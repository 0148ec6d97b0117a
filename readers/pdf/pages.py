"""Open a PDF with PDFium, and read each page as it is shown."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gnnrr.readers.errors import MAX_PAGES, InputError, check_length
from gnnrr.readers.pdf.drawing import holds, read_drawing
from gnnrr.readers.pdf.fields import read_fields
from gnnrr.readers.pdf.hidden import find_hidden, marked, whole_words
from gnnrr.readers.pdf.lines import PageText
from gnnrr.readers.pdf.page import Page
from gnnrr.readers.pdf.scans import mark_scan

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

_PDFIUM = threading.Lock()  # it is not thread-safe
_BLANK = re.compile(r"[_….]{3,}")  # on which a field is written
_COUNTED_FIRST = 150  # pages; a PDF with more has its characters counted before it is read


def _shown(source: pdfium.PdfPage, text_page: pdfium.PdfTextPage, text: PageText) -> Page:
    """Leave out what is hidden or struck out, and put in what has been filled in."""
    drawing = read_drawing(source)
    whole = source.get_bbox()
    hidden = find_hidden(source, text_page, text.text, drawing)
    struck = text.struck(drawing.rules) | marked(text_page, text.text, drawing.strikes, whole)
    filled = list(read_fields(source))
    masks = drawing.redactions + [shape.box for shape in drawing.shapes if not shape.handle] if filled else []
    fields = [one for one in filled if not any(holds(mask, one.box[0] + 5, one.box[3] - 5) for mask in masks)]
    blanks = {index for blank in _BLANK.finditer(text.text) for index in range(*blank.span())} if fields else set()
    blanks &= marked(text_page, text.text, [field.box for field in fields], whole)
    text.gone = hidden | whole_words(text.text, struck, least=2) | whole_words(text.text, blanks, least=1)
    lines = text.lines(bool(fields))
    page = Page(lines + [text.field_line(field, lines) for field in fields], text.height)
    page.has_hidden = len(fields) < len(filled) or any(text.text[index].isalnum() for index in hidden)
    mark_scan(page, source, drawing)
    return page


def _read_page(pdf: pdfium.PdfDocument, index: int) -> Page:
    try:
        with closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
            check_length(text_page.count_chars())
            text = PageText(page, text_page, index + 1)
            if text.angle == page.get_rotation() or not text.spans:
                return _shown(page, text_page, text)
            page.set_rotation(text.angle)  # PDFium orders the text rightly only if it would be shown upright
            with closing(page.get_textpage()) as upright:
                return _shown(page, upright, PageText(page, upright, index + 1))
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


def _show_forms(pdf: pdfium.PdfDocument) -> None:
    """This build of PDFium runs no script, and has no XFA: such a form's ordinary fields are read."""
    if pdf.get_formtype():
        pdf.init_forms()


def read_pages(data: bytes) -> list[Page]:
    # PDFium would rebuild what it can of a cut-off file, and say nothing of the rest.
    _, ending, tail = data.rpartition(b"%%EOF")
    if not ending or re.search(rb"\d obj\b", tail):
        raise InputError("cut_off", "the PDF is cut off before its end; download or copy it again")
    pages, characters = [], 0
    with _opened(data) as pdf:
        _check_size(pdf)
        _show_forms(pdf)
        for index in range(len(pdf)):
            pages.append(_read_page(pdf, index))
            check_length(characters := characters + sum(len(line.text) for line in pages[-1].lines))
    return pages


def picture_of(data: bytes, index: int, dpi: float, longest_side: int) -> tuple["Picture", float]:
    """Return a page as a grey image, blank where it is marked for redaction; and its resolution."""
    with _opened(data) as pdf, closing(pdf[index]) as page:
        scale = min(dpi / 72, longest_side / max(page.get_size()))
        with closing(page.render(scale, grayscale=True)) as bitmap:
            picture = bitmap.to_pil().convert("L").copy()
            for box in read_drawing(page).redactions:
                corners = (bitmap.get_posconv(page).to_bitmap(*corner) for corner in (box[:2], box[2:]))
                xs, ys = zip(*corners, strict=True)
                picture.paste(255, (min(xs), min(ys), max(xs), max(ys)))
            return picture, 72 * scale
