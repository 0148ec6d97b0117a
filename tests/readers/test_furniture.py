"""Made-up pages, with stamps, headers and rotation added at random, give the clean text back."""

import io
import json
import random

import pypdfium2
import pytest
from reportlab.lib.utils import simpleSplit

from gnnrr.readers.formats import read_content
from support import JUDGMENT
from support.files import Pdf, scanned

WORDS = sorted({word for word in JUDGMENT.split() if word.isalpha() and word.islower()})
LINES_A_PAGE = 28


def made_up(chance):
    """Numbered paragraphs, and their lines."""
    sizes = [chance.randint(25, 90) for _ in range(chance.randint(22, 30))]
    paragraphs = [f"{n}. The {' '.join(chance.choices(WORDS, k=size))}." for n, size in enumerate(sizes, 1)]
    return paragraphs, [line for text in paragraphs for line in simpleSplit(text, "Times-Roman", 12, 430)]


def header(pdf, page, offset):
    pdf.put(f"W.P. No. {offset} of 2021", 80, 800, 10).put(f"Page {page} of 9", 450, 30, 10)


def running_head(pdf, page, offset):
    number = page + offset
    if page > 1:
        pdf.put(f"{number} UTTARA LAW REPORTS" if number % 2 else f"OBEROI v. STATE {number}", 150, 790, 11)


def signature(pdf, page, offset):
    for index, words in enumerate(["Digitally signed by", "A. N. OTHER", "Date: 2024.03.12", "10:41:07 +0530"]):
        pdf.put(words, 8, 300 + offset - 7 * index, 6)


def letters(pdf, page, offset):
    for index, letter in enumerate("ABCDEFGH"):
        pdf.put(letter, 545, 740 - 54 * index)


def watermark(pdf, page, offset):
    pdf.canvas.saveState()
    pdf.canvas.setFillGray(0.8)
    pdf.canvas.translate(120, 330)
    pdf.canvas.rotate(45 * (offset % 2))
    pdf.put("WEB COPY", 0, 0, 60).canvas.restoreState()


@pytest.mark.parametrize("seed", range(30))
def test_what_is_added_to_a_page_is_taken_off_again(seed):
    chance, pdf = random.Random(seed), Pdf()
    (paragraphs, lines), offset, angle = made_up(chance), chance.randint(100, 300), chance.choice([0, 90, 180, 270])
    added = [
        chance.choice([header, running_head]),
        *chance.sample([signature, letters, watermark], chance.randint(1, 3)),
    ]
    for page, first in enumerate(range(0, len(lines), LINES_A_PAGE), 1):
        early = chance.sample(added, chance.randint(0, len(added)))
        for decorate in early:
            decorate(pdf, page, offset)
        for line in lines[first : first + LINES_A_PAGE]:
            pdf.put(line, 80)
        for decorate in (other for other in added if other not in early):
            decorate(pdf, page, offset)
        pdf.turn()
    turned = pypdfium2.PdfDocument(pdf.bytes())
    for page in turned:
        page.set_rotation(angle)
    turned.save(data := io.BytesIO())
    assert read_content(data.getvalue(), ".pdf").text.split() == " ".join(paragraphs).split()


@pytest.mark.parametrize("seed", range(10))
def test_a_reprint_loses_the_stamps_of_the_original_pages(seed):
    chance, pdf = random.Random(seed), Pdf()
    (paragraphs, lines), every = made_up(chance), chance.randint(11, 19)
    stamp = chance.choice([["-{}-", "CRA No. 88 of 2021"], ["Downloaded from https://court.example/{}"]])
    for number, line in enumerate(lines, 1):
        pdf.put(line, 80)
        for words in stamp if number % every == 0 else ():
            pdf.put(words.format(number // every + 1), 80)
        if pdf.y < 200:
            pdf.turn()
    assert read_content(pdf.bytes(), ".pdf").text.split() == " ".join(paragraphs).split()


@pytest.mark.parametrize("tilt", [1.5, 90])
def test_ocr_reads_only_the_pages_that_lack_text_and_says_so(label_cli, tesseract, tmp_path, tilt):
    first, second = JUDGMENT.strip().split("\n\n")[8:10]
    pdf = pypdfium2.PdfDocument(Pdf().paragraph(first).bytes())
    pdf.import_pages(pypdfium2.PdfDocument(scanned(Pdf().paragraph(second).bytes(), tilt)))
    pdf.save(tmp_path / "a.pdf")
    assert "--ocr" in label_cli(tmp_path / "a.pdf", "-o", tmp_path / "a.jsonl").err
    assert label_cli(tmp_path / "a.pdf", "-o", tmp_path / "a.jsonl", "--resume", "--ocr").status == 0
    result = json.loads((tmp_path / "a.jsonl").read_text(encoding="utf-8"))
    ((code, message),) = (warning.values() for warning in result["warnings"])
    assert (code, "page 2 of 2" in message) == ("ocr", True)
    read = result["text"][result["page_starts"][1] :].split()
    assert result["text"][: result["page_starts"][1]].split() == first.split()
    assert sum(word in read for word in second.split()) >= 0.95 * len(second.split())


def test_without_the_flag_a_scan_names_it_and_without_tesseract_the_flag_says_so(label_cli, tmp_path, monkeypatch):
    (tmp_path / "a.pdf").write_bytes(Pdf().scan().bytes())
    assert "--ocr" in label_cli(tmp_path / "a.pdf").refusal()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Tesseract" in label_cli(tmp_path / "a.pdf", "--ocr").refusal()
