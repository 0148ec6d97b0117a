"""Read what has been filled into a page's form fields."""

import ctypes
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gnnrr.readers.pdf.drawing import Box, annotations, boxes_of

_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)


class Field(NamedTuple):
    text: str
    box: Box


def _value(form: raw.FPDF_FORMHANDLE, widget: raw.FPDF_ANNOTATION) -> str:
    """Return the words that a field shows, which for a choice are its label and not its code."""
    options = range(max(raw.FPDFAnnot_GetOptionCount(form, widget), 0))
    chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, widget, index)]
    calls = [(raw.FPDFAnnot_GetOptionLabel, [index]) for index in chosen] or [(raw.FPDFAnnot_GetFormFieldValue, [])]
    values = []
    for get, arguments in calls:
        size = get(form, widget, *arguments, None, 0)
        units = (ctypes.c_ushort * (size // 2))()
        get(form, widget, *arguments, units, size)
        values.append(bytes(units)[:-2].decode("utf-16-le", "replace"))
    return " ".join(", ".join(values).split())


def _is_secret(form: raw.FPDF_FORMHANDLE, widget: raw.FPDF_ANNOTATION) -> bool:
    return bool(raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD)


def read_fields(page: pdfium.PdfPage) -> Iterator[Field]:
    """The document's forms must have been set up. A password's field shows nothing, and gives nothing."""
    if not page.formenv:
        return
    form = page.formenv.raw
    for widget, kind in annotations(page):
        field_type = raw.FPDFAnnot_GetFormFieldType(form, widget) if kind == raw.FPDF_ANNOT_WIDGET else None
        if field_type in _TICKED:
            yield Field("☒" if raw.FPDFAnnot_IsChecked(form, widget) else "☐", boxes_of(widget)[0])
        elif field_type in _TYPED and not _is_secret(form, widget) and (value := _value(form, widget)):
            yield Field(value, boxes_of(widget)[0])
