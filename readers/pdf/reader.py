"""From a PDF's bytes to its text, pages and footnotes."""

import io
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from gnnrr.readers.completeness import missing_pages
from gnnrr.readers.cores import usable_cores
from gnnrr.readers.document import Content, hidden_text
from gnnrr.readers.errors import OCR_ADVICE, InputError, check_length, first_line
from gnnrr.readers.pdf.body import measure_body
from gnnrr.readers.pdf.footnotes import take_footnotes
from gnnrr.readers.pdf.furniture import margin_lines, remove_furniture
from gnnrr.readers.pdf.margins import clear_margins
from gnnrr.readers.pdf.order import SIGNED, defer_stamps, order_lines
from gnnrr.readers.pdf.page import Page
from gnnrr.readers.pdf.pages import picture_of, read_pages
from gnnrr.readers.pdf.reflow import Reflow
from gnnrr.readers.pdf.stamps import remove_stamps
from gnnrr.results.types import Footnote, Problem

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

# What a font gives when it does not say which letters its shapes are.
_NO_LETTER = re.compile("[\x00-\x08\x0e-\x1f\ufffd\ue000-\uf8ff]")
# A scan often carries a line or two of real text, put there by the website.
_SCAN_CHARACTERS = 60
_STAMPED_SCAN_CHARACTERS = 400  # before its furniture is known


def _is_unreadable(page: Page, fewest: int = _SCAN_CHARACTERS) -> bool:
    text = "".join(line.text for line in page.lines)
    return page.damaged or page.is_scan or (page.pictured and len(text) < fewest) or _is_garbled(page)


def _is_garbled(page: Page) -> bool:
    text = "".join(line.text for line in page.lines)
    return 2 * len(_NO_LETTER.findall(text)) > len(text)


def _has_words(page: Page) -> bool:
    """A scan may have typed paragraphs beside its picture."""
    return bool(page.lines) and not _is_unreadable(replace(page, is_scan=False))


def _ranges(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _naming(numbers: list[int], total: int) -> str:
    return f"{'pages' if len(numbers) > 1 else 'page'} {_ranges(numbers)} of {total}"


def _require_text(pages: list[Page]) -> None:
    if any(_has_words(page) for page in pages):
        return
    if any(page.by_ocr for page in pages):
        raise InputError("empty", "it is empty: OCR found no words on its pages")
    if any(map(_is_unreadable, pages)):
        raise InputError("scanned", f"the PDF is scanned, or has no text that can be copied; {OCR_ADVICE}")
    raise InputError("empty", f"the PDF is empty: it has no text; if its pages show words, {OCR_ADVICE}")


def _by_ocr(picture: Callable[[int], tuple["Picture", float]], indices: Sequence[int], most: int) -> list[Page]:
    from gnnrr.readers.pdf.ocr import even_sizes, read_picture_page

    if len(indices) > most:
        message = f"its {len(indices):,} scanned pages are over the limit of {most:,}; split it into parts"
        raise InputError("too_large", message)
    with ThreadPoolExecutor(usable_cores()) as pool:
        pages = list(pool.map(lambda index: read_picture_page(*picture(index), index + 1), indices))
    even_sizes(pages)
    check_length(sum(len(line.text) for page in pages for line in page.lines))
    return pages


def _letters(page: Page) -> int:
    return sum(character.isalpha() for line in page.lines for character in line.text)


def read_pdf(data: bytes, most_scanned: int = 0) -> Content:
    """OCR reads the pages that lack text, unless `most_scanned` is 0."""
    pages = read_pages(data)
    if most_scanned:
        from gnnrr.readers.pdf.ocr import DPI, LONGEST_SIDE

        lacking = [
            i
            for i, page in enumerate(pages)
            if not page.damaged and (not page.lines or _is_unreadable(page, _STAMPED_SCAN_CHARACTERS))
        ]
        for index, page in zip(
            lacking, _by_ocr(lambda i: picture_of(data, i, DPI, LONGEST_SIDE), lacking, most_scanned), strict=True
        ):
            if _is_unreadable(pages[index]) or _letters(page) > 1.5 * _letters(pages[index]):
                pages[index] = replace(page, has_hidden=pages[index].has_hidden)
    return _content(pages)


def read_picture(data: bytes, most_scanned: int) -> Content:
    """A PNG, a JPEG, or a TIFF of any number of pages."""
    from PIL import Image, ImageOps

    from gnnrr.readers.pdf.ocr import LONGEST_SIDE

    def frame(index: int) -> tuple["Picture", float]:
        with Image.open(io.BytesIO(data), formats=formats) as image:
            image.seek(index)
            colour = ImageOps.exif_transpose(image).convert("RGBA")
        picture = Image.alpha_composite(Image.new("RGBA", colour.size, "white"), colour).convert("L")
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        return picture, max(min(picture.size) / 8.27, 100)  # as if it were A4: a camera's own figure means nothing

    formats = ["PNG", "JPEG", "TIFF"]
    try:
        with Image.open(io.BytesIO(data), formats=formats) as first:
            count = getattr(first, "n_frames", 1)
        return _content(_by_ocr(frame, range(count), most_scanned))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError("damaged", f"the picture is damaged or too large ({first_line(error)[:80]})") from None


def _content(pages: list[Page]) -> Content:
    _require_text(pages)
    missing = missing_pages([[line.text for line in margin_lines(page)] for page in pages])
    body = measure_body([line for page in pages for line in page.lines])
    clear_margins(pages, body)
    opening = [line for page in pages[:2] for line in page.lines]
    remove_furniture(pages, body)
    kept = {id(line) for page in pages[:2] for line in page.lines}
    furniture = [line.text for line in opening if id(line) not in kept]
    _require_text(pages)
    for page in pages:
        order_lines(page)
    body = measure_body([line for page in pages for line in page.lines])
    warnings: list[Problem] = [missing.warning] if missing else []
    if masked := [number for number, page in enumerate(pages, 1) if page.has_hidden]:
        warnings.append(hidden_text(_naming(masked, len(pages))))
    if lost := [number for number, page in enumerate(pages, 1) if _is_unreadable(page)]:
        message = f"no text could be read from {_naming(lost, len(pages))}; {OCR_ADVICE}"
        warnings.append({"code": "unreadable_pages", "message": message})
    if scanned := [number for number, page in enumerate(pages, 1) if page.by_ocr and page.lines]:
        message = f"OCR read {_naming(scanned, len(pages))}; check names and figures against the original"
        warnings.append({"code": "ocr", "message": message})

    notes = take_footnotes(pages, body)
    furniture += remove_stamps(pages, body)
    lines = defer_stamps([line for page in pages for line in page.lines], body)
    reflow = Reflow(lines, body)
    text, starts = reflow.join(lines)

    anchors: dict[int, int] = {}
    for line, start in zip(lines, starts, strict=True):
        for offset, index in line.anchors:
            anchors.setdefault(index, start + offset)
    footnotes: list[Footnote] = [
        {
            "marker": note.marker,
            "text": " ".join(reflow.join(note.lines)[0].split()),
            "page": note.page,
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
    is_signed = any(SIGNED.search(line.text) for line in lines[-10:] if line.size > 0.8 * body.size)
    return Content(
        text,
        page_starts=page_starts,
        block_quotes=block_quotes,
        footnotes=footnotes,
        furniture=furniture,
        warnings=warnings,
        is_cut_short=bool(missing and missing.is_at_end) or (len(pages) in lost and not is_signed),
    )
