"""Tell a page that is a picture of text from one that has text, whatever is typed over it."""

import pypdfium2 as pdfium

from gnnrr.readers.pdf.drawing import Drawing, area_of
from gnnrr.readers.pdf.hidden import Raster, unrotated, without
from gnnrr.readers.pdf.page import Line, Page

_PICTURED = 0.3  # of the page
_FEWEST_CHARACTERS = 60
_MOST_STAMPED = 700  # characters, away from the top and the bottom
_MARGIN = 0.15  # of the height, at the top and at the bottom
_STAMP_MARGIN = 0.08
_INK = 170  # a watermark is paler


def _is_mostly_untyped(page: pdfium.PdfPage, drawing: Drawing) -> bool:
    """Whether most of the ink is away from the stored text, which on a scan with OCR lies where the ink is.

    The margins are left out, since stamps and letterheads stand there.
    """
    left, bottom, right, top = page.get_bbox()
    margin = _STAMP_MARGIN * (top - bottom)
    raster = Raster((left, bottom + margin, right, top - margin), 1)
    with unrotated(page):
        whole = (raster.drawn(page).max(2) < _INK).sum()
        with without(drawing.texts):
            untyped = raster.drawn(page).max(2) < _INK
    for text in drawing.texts:
        if min(text.box[2] - text.box[0], text.box[3] - text.box[1]) < 40:  # not a stamp across the page
            untyped[raster.at(text.box)] = False
    # Lines of words cross many columns of pixels, and an emblem or a seal does not.
    return 2 * untyped.sum() > whole and untyped.any(0).mean() > 0.25


def _is_inner(line: Line, page: Page) -> bool:
    return not line.turn and _MARGIN < line.baseline / max(page.height, 1) < 1 - _MARGIN


def mark_scan(page: Page, source: pdfium.PdfPage, drawing: Drawing) -> None:
    """Set `pictured` and `is_scan`. A scan may be one image, or a stack of strips. Its stamps are dropped."""
    share = sum(area_of(picture.box) for picture in drawing.pictures) / max(area_of(source.get_bbox()), 1)
    page.pictured = share > _PICTURED
    inner = [line for line in page.lines if _is_inner(line, page)]
    if page.pictured and sum(len(line.text) for line in inner) < _MOST_STAMPED:
        is_bare = sum(len(line.text) for line in page.lines) < _FEWEST_CHARACTERS
        page.is_scan = is_bare or _is_mostly_untyped(source, drawing)
    if page.is_scan:
        page.lines = inner if share < 0.7 else []  # beside a smaller picture there may be typed paragraphs
