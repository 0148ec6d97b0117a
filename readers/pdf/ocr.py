"""Read the lines of a picture of a page, with Tesseract."""

import io
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from statistics import median
from typing import TYPE_CHECKING

import numpy as np
from lxml import etree

from gnnrr.readers.errors import InputError, UserError, first_line
from gnnrr.readers.pdf.page import Aside, Line, Page

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

DPI = 300
LONGEST_SIDE = 4200  # pixels; a larger page is read at a lower resolution
_SECONDS = 300
_TILTS = np.arange(-5, 5.1, 0.2)  # degrees
_SURE = 70  # of Tesseract's 100; below it the page may be on its side


def require_engine() -> None:
    try:
        import PIL  # noqa: F401
    except ImportError:
        raise UserError('--ocr needs the ocr extra: pip install "gnnrr[ocr]"') from None
    if not shutil.which("tesseract"):
        ways = "`apt install tesseract-ocr`, `brew install tesseract` or `conda install -c conda-forge tesseract`"
        raise UserError(f"--ocr needs the Tesseract program on the PATH; install it with {ways}")


def _level(picture: "Picture") -> "Picture":
    """Turn it until its rows of ink are sharpest, so that its margins are straight."""
    from PIL.Image import Resampling

    small = np.asarray(picture.reduce(4), dtype=np.float32)
    rows, columns = np.nonzero(small < 0.75 * np.median(small))
    if len(rows) < 100:
        return picture
    heights = (np.rint(rows + columns * np.tan(np.radians(tilt))).astype(int) for tilt in _TILTS)
    tilt = _TILTS[np.argmax([np.square(np.bincount(own - own.min()).astype(float)).sum() for own in heights])]
    return picture if abs(tilt) < 0.1 else picture.rotate(-tilt, Resampling.BICUBIC, fillcolor=255)


def _recognise(picture: "Picture", dpi: float) -> etree._Element:
    picture.save(data := io.BytesIO(), "PPM")
    # One block of text: a judgment has no columns, and its paragraph numbers must stay with their lines.
    command = [
        "tesseract",
        "-",
        "-",
        "-l",
        "eng",
        "--psm",
        "6",
        "--dpi",
        str(round(dpi)),
        "-c",
        "tessedit_create_hocr=1",
    ]
    try:
        # Its own threads gain nothing, and pages are read side by side.
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        done = subprocess.run(
            command, input=data.getvalue(), capture_output=True, timeout=_SECONDS, env=environment, check=True
        )
    except subprocess.SubprocessError as error:
        said = getattr(error, "stderr", None) or b""
        raise InputError(
            "failed", f"Tesseract failed ({said.decode(errors='replace')[:100] or first_line(error)})"
        ) from None
    return etree.fromstring(done.stdout, etree.HTMLParser(encoding="utf-8"))


def _numbers(element: etree._Element, name: str) -> list[float]:
    found = re.search(rf"\b{name} ([^;]*)", element.get("title", ""))
    return list(map(float, found[1].split())) if found else [0.0, 0.0]


def _confidence(root: etree._Element) -> float:
    return median([_numbers(word, "x_wconf")[0] for word in root.iterfind(".//span[@class='ocrx_word']")] or [100])


def _line(element: etree._Element, number: int, height: float, scale: float) -> Line | None:
    found = [(text, _numbers(word, "bbox")) for word in element if (text := "".join(word.itertext()).strip())]
    if not found:
        return None
    words, boxes = zip(*found, strict=True)
    left, _, right, bottom = _numbers(element, "bbox")
    baseline, size = (
        height - (bottom + _numbers(element, "baseline")[1]) * scale,
        _numbers(element, "x_size")[0] * scale,
    )
    line = Line(number, " ".join(words), left * scale, right * scale, baseline, size or 1.0)
    for end, inner, start in ((0, 1, 0), (-1, -2, len(line.text) - len(words[-1]))) if len(words) > 1 else ():
        if re.fullmatch(r"\S|\d{1,4}", words[end]):
            edges = boxes[end][0] * scale, boxes[end][2] * scale
            line.asides.append(
                Aside(
                    start,
                    start + len(words[end]),
                    *edges,
                    size,
                    boxes[inner][2 * end] * scale if not end else boxes[inner][2] * scale,
                )
            )
    return line


def read_picture_page(picture: "Picture", dpi: float, number: int) -> Page:
    """`picture` is a grey PIL image."""
    upright = _level(picture)
    root = _recognise(upright, dpi)
    for turn in (90, 270, 180):
        if _confidence(root) >= _SURE:
            break
        turned = _level(picture.rotate(turn, expand=True))
        if _confidence(other := _recognise(turned, dpi)) > _confidence(root) + 10:
            upright, root = turned, other
    height = upright.height * 72 / dpi
    elements = root.xpath("//span[span[@class='ocrx_word']]")
    return Page(
        [line for element in elements if (line := _line(element, number, height, 72 / dpi))], height, by_ocr=True
    )


def even_sizes(pages: Sequence[Page]) -> None:
    """A line's size is only measured, so those near the usual one are taken to be it."""
    lines = [line for page in pages if page.by_ocr for line in page.lines]
    usual = median([line.size for line in lines if len(line.text) > 30] or [line.size for line in lines] or [1])
    for line in lines:
        near = abs(line.size - usual) < (0.12 if len(line.text) > 30 else 0.35) * usual
        line.size = round(usual, 1) if near else round(line.size)
