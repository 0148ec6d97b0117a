"""From a PDF's bytes to its text, pages and footnotes."""

import re
from bisect import bisect_left
from itertools import groupby

from gnnrr.readers.document import Content
from gnnrr.readers.errors import InputError
from gnnrr.readers.pdf.body import measure_body
from gnnrr.readers.pdf.footnotes import take_footnotes
from gnnrr.readers.pdf.furniture import remove_furniture
from gnnrr.readers.pdf.lines import Page, read_pages
from gnnrr.readers.pdf.reflow import Reflow

_OCR = "run OCR first, such as `ocrmypdf --force-ocr in.pdf out.pdf`"
# What a font gives when it does not say which letters its shapes are.
_NO_LETTER = re.compile("[\x00-\x08\x0e-\x1f\ufffd\ue000-\uf8ff]")
# A scan often carries a line or two of real text, put there by the website.
_SCAN_CHARACTERS = 60


def _is_unreadable(page: Page) -> bool:
    text = "".join(line.text for line in page.lines)
    return (
        page.damaged
        or (page.pictured and len(text) < _SCAN_CHARACTERS)
        or 2 * len(_NO_LETTER.findall(text)) > len(text)
    )


def _ranges(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _require_text(pages: list[Page]) -> None:
    if any(page.lines and not _is_unreadable(page) for page in pages):
        return
    if any(map(_is_unreadable, pages)):
        raise InputError("scanned", f"the PDF is scanned, or has no text that can be copied; {_OCR}")
    raise InputError("empty", f"the PDF is empty: it has no text; if its pages show words, {_OCR}")


def read_pdf(data: bytes) -> Content:
    pages = read_pages(data)
    _require_text(pages)
    body = measure_body([line for page in pages for line in page.lines])
    opening = [line for page in pages[:2] for line in page.lines]
    remove_furniture(pages, body)
    kept = {id(line) for page in pages[:2] for line in page.lines}
    furniture = [line.text for line in opening if id(line) not in kept]
    _require_text(pages)
    warnings = []
    if lost := [number for number, page in enumerate(pages, 1) if _is_unreadable(page)]:
        which = f"{'pages' if len(lost) > 1 else 'page'} {_ranges(lost)} of {len(pages)}"
        warnings.append({"code": "unreadable_pages", "message": f"no text could be read from {which}; {_OCR}"})

    notes = take_footnotes(pages, body)
    lines = [line for page in pages for line in page.lines]
    reflow = Reflow(lines, body)
    text, starts = reflow.join(lines)

    anchors: dict[int, int] = {}
    for line, start in zip(lines, starts, strict=True):
        for offset, index in line.anchors:
            anchors.setdefault(index, start + offset)
    footnotes = [
        {
            "marker": note.marker,
            "text": " ".join(reflow.join(note.lines)[0].split()),
            "page": note.lines[0].page,
            "anchor": anchors.get(index),
        }
        for index, note in enumerate(notes)
    ]
    block_quotes = []
    for inset, run in groupby(zip(lines, starts, strict=True), key=lambda pair: body.is_inset(pair[0])):
        if inset and (placed := list(run)):
            block_quotes.append((placed[0][1], min(len(text), placed[-1][1] + len(placed[-1][0].text))))
    line_pages, offsets = [line.page for line in lines], [*starts, len(text)]
    page_starts = [offsets[bisect_left(line_pages, number)] for number in range(1, len(pages) + 1)]
    return Content(
        text,
        page_starts=page_starts,
        block_quotes=block_quotes,
        footnotes=footnotes,
        furniture=furniture,
        warnings=warnings,
    )
