"""How many of their words PDFs give back once they are scanned: python benchmarks/scans.py PDF..."""

import argparse
import io
import re
import time
from collections import Counter
from pathlib import Path

import pypdfium2

from gnnrr.readers.pdf.reader import read_pdf

DPI, TILT = 200, 1.0


def first_pages(file: Path, count: int) -> tuple[bytes, bytes]:
    """As they are, and as pictures that are a little askew."""
    pdf, plain, scan = pypdfium2.PdfDocument(file), io.BytesIO(), io.BytesIO()
    while len(pdf) > count:
        pdf.del_page(count)
    pdf.save(plain)
    first, *rest = (page.render(DPI / 72, grayscale=True).to_pil().rotate(TILT, 3, fillcolor=255) for page in pdf)
    first.save(scan, "PDF", resolution=DPI, save_all=True, append_images=rest)
    return plain.getvalue(), scan.getvalue()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=3, metavar="N", help="of each (default: %(default)s)")
    arguments = parser.parse_args()
    right = total = pages = 0
    start = time.perf_counter()
    for path in arguments.files:
        contents = [
            read_pdf(data, ocr) for data, ocr in zip(first_pages(path, arguments.pages), (0, 10**4), strict=True)
        ]
        texts = (" ".join([content.text, *(note["text"] for note in content.footnotes)]) for content in contents)
        wanted, found = (Counter(re.findall(r"\w+", text.lower())) for text in texts)
        print(f"{path.name}: {(wanted & found).total() / wanted.total():.1%}")
        right, total = right + (wanted & found).total(), total + wanted.total()
        pages += len(contents[0].page_starts or ())
    seconds = time.perf_counter() - start
    print(f"{right / total:.1%} of {total:,} words on {pages} pages, at {seconds / pages:.1f} s a page")
