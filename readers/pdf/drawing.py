"""What is drawn on a page and what is laid over it, in the order of painting. Boxes are in the page's own space."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

Box = tuple[float, float, float, float]  # left, bottom, right, top
Colour = tuple[int, int, int]

_THICKEST_RULE = 3.0
_MAX_DEPTH = 15
_WIDEST_LETTER = 30.0  # a narrower path is one rule or a drawn letter, and is not taken apart
_MAY_COVER = {
    getattr(raw, f"FPDF_ANNOT_{name}")
    for name in "FREETEXT LINE SQUARE CIRCLE POLYGON POLYLINE HIGHLIGHT STAMP INK".split()
}
_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class Painted(NamedTuple):
    handle: raw.FPDF_PAGEOBJECT | None  # None for an annotation
    order: int
    box: Box
    colour: Colour | None = None  # of a shape


@dataclass
class Drawing:
    texts: list[Painted] = field(default_factory=list)
    shapes: list[Painted] = field(default_factory=list)  # those that are thick enough to cover a letter
    pictures: list[Painted] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    redactions: list[Box] = field(default_factory=list)  # marked, but never applied
    strikes: list[Box] = field(default_factory=list)  # a reviewer's marks


def area_of(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def holds(box: Box, x: float, y: float) -> bool:
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]


def colour_of(handle: raw.FPDF_PAGEOBJECT, is_filled: bool = True) -> Colour:
    """Return the colour that an object has on white paper."""
    get = raw.FPDFPageObj_GetFillColor if is_filled else raw.FPDFPageObj_GetStrokeColor
    red, green, blue, opacity = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    if not get(handle, red, green, blue, opacity):
        return 0, 0, 0
    return _on_white(red.value, green.value, blue.value, opacity.value)


@lru_cache(maxsize=256)
def _on_white(red: int, green: int, blue: int, opacity: int) -> Colour:
    red, green, blue = (255 - (255 - channel) * opacity // 255 for channel in (red, green, blue))
    return red, green, blue


def _matrix_of(handle: raw.FPDF_PAGEOBJECT, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    raw.FPDFPageObj_GetMatrix(handle, matrix := raw.FS_MATRIX())
    own = pdfium.PdfMatrix.from_raw(matrix)
    return own.multiply(outer) if outer else own


def _objects(
    parent: raw.FPDF_PAGE | raw.FPDF_PAGEOBJECT, outer: pdfium.PdfMatrix | None = None, depth: int = 0
) -> Iterator[tuple[raw.FPDF_PAGEOBJECT, int, Box, pdfium.PdfMatrix | None]]:
    """Yield each object with its kind, its box, and the matrix of the forms that it is in."""
    count, get = raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject
    if depth:
        count, get = raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    for index in range(count(parent)):
        handle = get(parent, index)
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_DEPTH:
            yield from _objects(handle, _matrix_of(handle, outer), depth + 1)
        elif raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top):
            box = left.value, bottom.value, right.value, top.value
            yield handle, kind, outer.on_rect(*box) if outer else box, outer


def _subpaths(handle: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix) -> Iterator[Box]:
    x, y = ctypes.c_float(), ctypes.c_float()
    parts: list[list[tuple[float, float]]] = []
    for index in range(raw.FPDFPath_CountSegments(handle)):
        segment = raw.FPDFPath_GetPathSegment(handle, index)
        if not parts or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            parts.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        parts[-1].append(matrix.on_point(x.value, y.value))
    for points in parts:
        xs, ys = zip(*points, strict=True)
        yield min(xs), min(ys), max(xs), max(ys)


def _is_thin(box: Box) -> bool:
    return min(box[2] - box[0], box[3] - box[1]) <= _THICKEST_RULE


def _add_path(drawing: Drawing, path: Painted, outer: pdfium.PdfMatrix | None) -> None:
    """One path may hold many rules and boxes."""
    fill, stroke, width = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path.handle, fill, stroke)
    colour = colour_of(path.handle, bool(fill.value))
    if _is_thin(path.box):
        drawing.rules += [path.box] if min(colour) < 200 else []
        return
    matrix = _matrix_of(path.handle, outer)
    raw.FPDFPageObj_GetStrokeWidth(path.handle, width)
    pen = width.value * abs(matrix.a * matrix.d - matrix.b * matrix.c) ** 0.5 / 2 if stroke.value else 0
    is_wide = max(path.box[2] - path.box[0], path.box[3] - path.box[1]) > _WIDEST_LETTER
    for left, bottom, right, top in _subpaths(path.handle, matrix) if is_wide or pen else [path.box]:
        box = left - pen, bottom - pen, right + pen, top + pen
        if _is_thin(box):
            drawing.rules += [box] if min(colour) < 200 else []
        elif fill.value or 2 * pen > _THICKEST_RULE:
            drawing.shapes.append(Painted(path.handle, path.order, box, colour))


def annotations(page: pdfium.PdfPage) -> Iterator[tuple[raw.FPDF_ANNOTATION, int]]:
    """Yield those that a viewer shows, each with its kind."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(annotation) & _UNSHOWN:
                yield annotation, raw.FPDFAnnot_GetSubtype(annotation)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def boxes_of(annotation: raw.FPDF_ANNOTATION) -> list[Box]:
    """Return a box for each line that it marks, or else its one rectangle."""
    boxes, quad, rect = [], raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        boxes.append((min(xs), min(ys), max(xs), max(ys)))
    raw.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    return boxes or [(left, bottom, right, top)]


def read_drawing(page: pdfium.PdfPage) -> Drawing:
    drawing, order = Drawing(), 0
    for order, (handle, kind, box, outer) in enumerate(_objects(page.raw), 1):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            drawing.texts.append(Painted(handle, order, box))
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            _add_path(drawing, Painted(handle, order, box), outer)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            drawing.pictures.append(Painted(handle, order, box))
        else:
            drawing.shapes.append(Painted(handle, order, box))
    for annotation, kind in annotations(page):
        if kind == raw.FPDF_ANNOT_REDACT:
            drawing.redactions += boxes_of(annotation)
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            drawing.strikes += boxes_of(annotation)
        elif kind in _MAY_COVER:
            drawing.shapes += [Painted(None, order + 1, box) for box in boxes_of(annotation)]
    return drawing
