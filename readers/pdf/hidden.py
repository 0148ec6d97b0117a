"""Find the characters that a page stores but does not show.

Boxes only raise a suspicion, since a highlight and a shaded cell are boxes too. The page is then drawn with and
without the suspected text, and a character that changes no pixel is hidden.
"""

import ctypes
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from gnnrr.readers.pdf.drawing import Box, Drawing, Painted, area_of, colour_of

_CONTRAST = 24  # of 255: a pixel that changes by less shows nothing to the eye
_ALIKE = 90  # colours that differ by less may not be told apart
_MOST_PIXELS = 2400  # along a side
_SCAN = 0.5  # pictures that take more of the page are no boxes, and text under them is what OCR read there
_PATCH = 0.05  # any smaller picture may be a box


class Raster:
    """Pixels over a part of a page."""

    def __init__(self, box: Box, scale: float) -> None:
        self.left, _, _, self.top = box
        self.scale = min(scale, _MOST_PIXELS / max(box[2] - box[0], box[3] - box[1], 1))
        self.shape = int((box[3] - box[1]) * self.scale) + 1, int((box[2] - box[0]) * self.scale) + 1

    def at(self, box: Box) -> tuple[slice, slice]:
        """Return the rows and the columns that `box` touches."""
        left, right = int((box[0] - self.left) * self.scale), int((box[2] - self.left) * self.scale) + 1
        top, bottom = int((self.top - box[3]) * self.scale), int((self.top - box[1]) * self.scale) + 1
        return slice(max(top, 0), max(bottom, 0)), slice(max(left, 0), max(right, 0))

    def drawn(self, page: pdfium.PdfPage) -> NDArray[np.int16]:
        """Return (rows, columns, colours) of a page that is not rotated."""
        left, bottom, right, top = page.get_bbox()
        rows, columns = self.shape
        place = round((left - self.left) * self.scale), round((self.top - top) * self.scale)
        size = round((right - left) * self.scale), round((top - bottom) * self.scale)
        with closing(pdfium.PdfBitmap.new_native(columns, rows, raw.FPDFBitmap_BGR)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, columns, rows)
            raw.FPDF_RenderPageBitmap(bitmap, page, *place, *size, 0, raw.FPDF_ANNOT)
            return bitmap.to_numpy().astype(np.int16)


@contextmanager
def unrotated(page: pdfium.PdfPage) -> Iterator[None]:
    rotation = page.get_rotation()
    page.set_rotation(0)
    try:
        yield
    finally:
        page.set_rotation(rotation)


@contextmanager
def without(objects: Sequence[Painted]) -> Iterator[None]:
    for one in objects:
        raw.FPDFPageObj_SetIsActive(one.handle, False)
    try:
        yield
    finally:
        for one in objects:
            raw.FPDFPageObj_SetIsActive(one.handle, True)


def _address(handle: raw.FPDF_PAGEOBJECT) -> int | None:
    return ctypes.addressof(handle.contents) if handle else None


def _midline(box: Box) -> Box:
    left, bottom, right, top = box
    x, y = (left + right) / 2, (bottom + top) / 2
    return (left, y, right, y) if right - left > top - bottom else (x, bottom, x, top)


def _suspects(drawing: Drawing, covers: Sequence[Painted], page: Box) -> tuple[list[Painted], list[Painted]]:
    """Return the texts that something was painted over, and those that are of their background's colour."""
    grid = Raster(page, 0.5)
    last = np.zeros(grid.shape, np.int32)  # at each place, the last cover's number in `covers`, from 1
    for number, cover in enumerate(covers, 1):
        last[grid.at(cover.box)] = number
    under, alike = [], []
    lowest = min((cover.box[1] for cover in covers), default=0)
    highest = max((cover.box[3] for cover in covers), default=0)
    for text in drawing.texts:
        is_near = text.box[1] < highest and text.box[3] > lowest
        touched = set(last[grid.at(_midline(text.box))].ravel().tolist()) if is_near else {0}
        if any(number and covers[number - 1].order > text.order for number in touched):
            under.append(text)
            continue
        own = colour_of(text.handle)
        if touched == {0} and min(own) < 255 - _ALIKE:
            continue
        # A picture's colours are not known, and it may be a black patch.
        grounds = [covers[number - 1].colour or own if number else (255, 255, 255) for number in touched]
        if any(max(abs(a - b) for a, b in zip(own, ground, strict=True)) < _ALIKE for ground in grounds):
            alike.append(text)
    return under, alike


def _raster_over(texts: Sequence[Painted]) -> Raster:
    lefts, bottoms, rights, tops = zip(*(text.box for text in texts), strict=True)
    return Raster((min(lefts), min(bottoms), max(rights), max(tops)), 2)


class _Characters:
    """A page's characters, each with the text object that it is in."""

    def __init__(self, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, text: str) -> None:
        self.page = page
        self.text_page = text_page
        self.text = text
        shown = (index for index, letter in enumerate(text) if not letter.isspace())
        self.owners = {index: _address(raw.FPDFText_GetTextObject(text_page, index)) for index in shown}

    def _of(self, texts: Sequence[Painted]) -> list[int]:
        addresses = {_address(text.handle) for text in texts}
        return [index for index, owner in self.owners.items() if owner in addresses]

    def _middle(self, index: int, loose: bool = False) -> Box:
        """Return a letter's middle, since a careless box leaves its tips showing; or the whole of a sign."""
        left, bottom, right, top = self.text_page.get_charbox(index, loose)
        tip = 0.35 * (top - bottom) if self.text[index].isalnum() else 0
        return left, bottom + tip, right, top - tip

    def unseen(self, texts: Sequence[Painted]) -> Iterator[int]:
        """Yield those of `texts` that change no pixel."""
        raster = _raster_over(texts)
        shown = raster.drawn(self.page)
        with without(texts):
            change = np.abs(shown - raster.drawn(self.page))
        for index in self._of(texts):
            pixels = change[raster.at(self._middle(index))]
            if pixels.size and pixels.max() < _CONTRAST:
                yield index

    def on_flat(self, texts: Sequence[Painted], palest: int) -> Iterator[int]:
        """Yield those of `texts`, which OCR laid unseen on a picture, where the page shows one flat colour."""
        raster = _raster_over(texts)
        shown = raster.drawn(self.page)
        for index in self._of(texts):
            pixels = shown[raster.at(self._middle(index, loose=True))]
            if pixels.size and np.ptp(pixels, axis=(0, 1)).max() < _CONTRAST and pixels.max() <= palest:
                yield index


def whole_words(text: str, indices: set[int], least: float) -> set[int]:
    """Return all of each word that is mostly among `indices`, and the part of one that has `least` characters there."""
    found: set[int] = set()
    for word in re.finditer(r"\w+|\S", text) if indices else ():
        own = indices.intersection(range(*word.span()))
        if 2 * len(own) > len(word[0]):
            found.update(range(*word.span()))
        elif len(own) >= least:
            found.update(own)
    return found


def marked(text_page: pdfium.PdfTextPage, text: str, marks: Sequence[Box], page: Box) -> set[int]:
    """Return the characters whose centres lie in `marks`."""
    if not marks:
        return set()
    raster = Raster(page, 2)
    inside = np.zeros(raster.shape, bool)
    for mark in marks:
        inside[raster.at(mark)] = True
    found = set()
    for index in (match.start() for match in re.finditer(r"\S", text)):
        left, bottom, right, top = text_page.get_charbox(index)
        x, y = (left + right) / 2, (bottom + top) / 2
        if inside[raster.at((x, y, x, y))].any():
            found.add(index)
    return found


def _is_flat(picture: Painted) -> bool:
    """Whether a picture takes as few bytes as one of a single colour does."""
    width, height = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(picture.handle, width, height)
    return raw.FPDFImageObj_GetImageDataRaw(picture.handle, None, 0) < 1000 + width.value * height.value / 60


def _is_from_ocr(text: Painted, is_scan: bool) -> bool:
    is_unpainted = raw.FPDFTextObj_GetTextRenderMode(text.handle) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    return is_unpainted or (is_scan and min(colour_of(text.handle)) > 255 - _CONTRAST)


def find_hidden(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, text: str, drawing: Drawing) -> set[int]:
    """Return the indices of the characters under a box or a redaction mark, or in the colour of what is behind them."""
    whole = page.get_bbox()
    area = max(area_of(whole), 1)
    is_scan = sum(area_of(picture.box) for picture in drawing.pictures) > _SCAN * area
    patches: list[Painted] = []
    others: list[Painted] = []
    for picture in drawing.pictures:  # a large one is a watermark or a scan, unless it is flat
        share = area_of(picture.box) / area
        is_strip = is_scan and picture.box[2] - picture.box[0] > 0.9 * (whole[2] - whole[0])
        is_patch = (share < _PATCH and not is_scan) or (share < _SCAN and not is_strip and _is_flat(picture))
        (patches if is_patch else others).append(picture)
    under, alike = _suspects(drawing, sorted([*drawing.shapes, *patches], key=lambda cover: cover.order), whole)
    found = marked(text_page, text, drawing.redactions, whole)
    # A mask may be part of a scan, with OCR's text laid on it or under it.
    on_scan = drawing.texts if is_scan else []
    laid = [one for one in on_scan if _is_from_ocr(one, is_scan) or (others and one.order < others[-1].order)]
    if under or alike or laid:
        characters = _Characters(page, text_page, text)
        with unrotated(page):
            if laid:
                found.update(characters.on_flat(laid, _ALIKE))
            for group, palest in ((under, 255), (alike, _ALIKE)):
                if from_ocr := [one for one in group if _is_from_ocr(one, is_scan)]:
                    found.update(characters.on_flat(from_ocr, palest))
                if painted := [one for one in group if not _is_from_ocr(one, is_scan)]:
                    with without([one for one in others if is_scan and one.order > painted[0].order]):
                        found.update(characters.unseen(painted))
    return whole_words(text, found, least=2)
