"""Time the reading of PDFs, with no model: python benchmarks/reading.py FOLDER...

It also times made-up pages with ever more boxes and rules, whose time should grow in step. Run it on an idle machine.
"""

import argparse
import io
import random
import time
from pathlib import Path

from reportlab.pdfgen.canvas import Canvas

from gnnrr.readers.formats import read_content


def crowded_page(shapes: int) -> bytes:
    """Return a page of text with so many shapes over it, half of them boxes and half rules."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer)
    chance = random.Random(0)
    for row in range(50):
        canvas.drawString(60, 780 - 14 * row, f"The witness in row {row} deposed that the goods were never delivered.")
    for _ in range(shapes // 2):
        x, y = chance.uniform(300, 560), chance.uniform(40, 800)
        canvas.rect(x, y, 6, 6, stroke=0, fill=1)
        canvas.line(x, y + 9, x + 25, y + 9)
    canvas.save()
    return buffer.getvalue()


def read(files: list[bytes]) -> tuple[float, int]:
    """Return the least seconds of three runs, and the number of pages."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        pages = sum(len(read_content(data, ".pdf").page_starts or ()) for data in files)
        runs.append(time.perf_counter() - start)
    return min(runs), pages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    files = [path.read_bytes() for folder in parser.parse_args().folders for path in sorted(folder.glob("*.pdf"))]
    seconds, pages = read(files)
    print(f"{len(files)} files, {pages} pages: {seconds:.2f} s, {1000 * seconds / pages:.1f} ms a page")
    for shapes in (2_500, 10_000, 40_000):
        print(f"one page with {shapes:,} boxes and rules: {read([crowded_page(shapes)])[0]:.2f} s")


if __name__ == "__main__":
    main()
