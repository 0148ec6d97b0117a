"""A PDF is read as a person sees it: without what is covered or struck out, and in the order of the page."""

import io
import random
import re
from itertools import pairwise

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName
from reportlab.pdfbase.pdfmetrics import stringWidth

from gnnrr.readers.errors import InputError
from gnnrr.readers.pdf.pages import picture_of
from gnnrr.readers.pdf.reader import read_pdf
from support.files import PARAGRAPHS, Pdf, judgment_pdf, scanned

BEFORE, NAME, AFTER = "The witness ", "Orvila Tondekar", " deposed that she was threatened."
X, Y, WIDTH = 72 + stringWidth(BEFORE, "Times-Roman", 12), 740, stringWidth(NAME, "Times-Roman", 12)
WITHOUT = BEFORE + AFTER.lstrip()


def box(canvas, colour=(0, 0, 0), alpha=1, y=Y - 3, height=13):
    canvas.saveState()
    canvas.setFillColorRGB(*colour, alpha=alpha)
    canvas.rect(X, y, WIDTH, height, stroke=0, fill=1)
    canvas.restoreState()


def line(canvas, y, width=0.7, left=X, right=X + WIDTH):
    canvas.setLineWidth(width)
    canvas.line(left, y, right, y)


def annotate(canvas, kind, **fields):
    entries = {"Type": PDFName("Annot"), "Subtype": PDFName(kind), "Rect": PDFArray([X, Y - 3, X + WIDTH, Y + 10])}
    canvas._addAnnotation(PDFDictionary(entries | {name: PDFArray(value) for name, value in fields.items()}))


def in_form(canvas):
    canvas.beginForm("mask")
    canvas.rect(0, 0, WIDTH / 2, 6.5, stroke=0, fill=1)
    canvas.endForm()
    canvas.translate(X, Y - 3)
    canvas.scale(2, 2)
    canvas.doForm("mask")


def multiplied(canvas):
    canvas.setBlendMode("Multiply")
    box(canvas, (1, 1, 0))


def framed(canvas):
    path = canvas.beginPath()
    path.rect(X - 5, Y - 8, WIDTH + 10, 24)
    path.rect(X - 2, Y - 5, WIDTH + 4, 18)
    canvas.drawPath(path, stroke=0, fill=1)


def page(over=lambda canvas: None, under=lambda canvas: None, rotation=0):
    pdf = Pdf()
    if rotation:
        pdf.canvas.translate(595, 842)
        pdf.canvas.rotate(rotation)
    under(pdf.canvas)
    pdf.put(BEFORE + NAME + AFTER)
    over(pdf.canvas)
    return read_pdf(pdf.bytes())


QUAD = [X, Y + 10, X + WIDTH, Y + 10, X, Y - 3, X + WIDTH, Y - 3]
COVERS = {
    "black": {"over": box},
    "upside down": {"over": box, "rotation": 180},
    "white": {"over": lambda canvas: box(canvas, (1, 1, 1))},
    "careless": {"over": lambda canvas: box(canvas, y=Y - 0.5, height=7.5)},
    "black highlight": {"under": box},
    "marker pen": {"over": lambda canvas: line(canvas, Y + 3, 13)},
    "in a form": {"over": in_form},
    "picture": {"over": lambda canvas: canvas.drawImage(ImageReader(Image.new("L", (9, 9))), X, Y - 3, WIDTH, 13)},
    "large picture": {
        "over": lambda canvas: canvas.drawImage(ImageReader(Image.new("L", (300, 900))), X, 200, WIDTH, 560)
    },
    "redaction mark": {"over": lambda canvas: annotate(canvas, "Redact")},
    "drawn in a viewer": {"over": lambda canvas: annotate(canvas, "Square", IC=[0, 0, 0])},
}
HARMLESS = {
    "highlight": {"under": lambda canvas: box(canvas, (1, 1, 0))},
    "shaded cell": {"under": lambda canvas: box(canvas, (0.7, 0.7, 0.7))},
    "see-through": {"over": lambda canvas: box(canvas, (1, 1, 0), alpha=0.4)},
    "multiplied": {"over": multiplied},
    "highlight in a viewer": {"over": lambda canvas: annotate(canvas, "Highlight", C=[1, 1, 0], QuadPoints=QUAD)},
    "outline in a viewer": {"over": lambda canvas: annotate(canvas, "Square", C=[1, 0, 0])},
    "frame": {"over": framed},
    "underline": {"over": lambda canvas: line(canvas, Y - 1.5)},
    "rule above": {"over": lambda canvas: line(canvas, Y + 10)},
    "a table's rule through it": {"over": lambda canvas: line(canvas, Y + 3.5, left=30, right=560)},
}
STRIKES = {
    "line": {"over": lambda canvas: line(canvas, Y + 3.5)},
    "upside down": {"over": lambda canvas: line(canvas, Y + 3.5), "rotation": 180},
    "thin box": {"under": lambda canvas: box(canvas, (1, 0, 0), y=Y + 3, height=0.6)},
    "one path": {"over": lambda canvas: canvas.lines([(X, Y + 3, X + WIDTH, Y + 3), (72, 300, 500, 300)])},
    "in a viewer": {"over": lambda canvas: annotate(canvas, "StrikeOut", QuadPoints=QUAD)},
}


def codes(content):
    return [warning["code"] for warning in content.warnings]


@pytest.mark.parametrize("name", COVERS)
def test_covered_words_are_left_out(name):
    content = page(**COVERS[name])
    assert (content.text, codes(content)) == (WITHOUT, ["hidden_text"])


@pytest.mark.parametrize("name", HARMLESS)
def test_words_that_can_be_read_stay(name):
    content = page(**HARMLESS[name])
    assert (content.text, codes(content)) == (BEFORE + NAME + AFTER, [])


@pytest.mark.parametrize("name", STRIKES)
def test_struck_words_are_left_out(name):
    assert page(**STRIKES[name]).text == WITHOUT


def test_what_is_written_on_a_box_takes_the_place_of_what_is_under_it():
    def relabel(canvas):
        canvas.drawString(72, 700, "She was believed.")
        box(canvas)
        canvas.setFillGray(1)
        canvas.drawString(X + 20, Y, "XYZ")

    assert page(relabel).text.split() == f"{BEFORE}XYZ{AFTER} She was believed.".split()


@pytest.mark.parametrize("seed", range(6))
def test_exactly_the_covered_words_go(seed):
    chance, pdf, kept = random.Random(seed), Pdf(), []
    for row in simpleSplit(" ".join(PARAGRAPHS[:3]), "Times-Roman", 12, 450):
        y = pdf.y
        pdf.put(row)
        for word in re.finditer(r"\S+", row):
            if chance.random() < 0.2:
                left, right = (72 + stringWidth(row[:end], "Times-Roman", 12) for end in word.span())
                pdf.canvas.rect(left - 0.5, y - 3, right - left + 1, 13, stroke=0, fill=1)
            else:
                kept.append(word[0])
    assert read_pdf(pdf.bytes()).text.split() == kept


@pytest.mark.parametrize("colour", [None, (0, 0, 0), (1, 1, 1), "in the picture"])
@pytest.mark.parametrize("layer", ["unpainted", "see-through", "under the picture", "under strips"])
def test_a_scans_own_text_stays_but_for_what_is_covered(layer, colour):
    typed = Pdf().put(BEFORE + NAME + AFTER)
    if colour == "in the picture":
        box(typed.canvas)
    picture = picture_of(typed.bytes(), 0, 144, 4000)[0]
    pdf = Pdf()
    strips = 30 if layer == "under strips" else 1

    def draw_picture():
        for strip in range(strips):
            part = picture.crop(
                (0, picture.height * strip // strips, picture.width, picture.height * (strip + 1) // strips)
            )
            pdf.canvas.drawImage(ImageReader(part), 0, 842 - 842 * (strip + 1) / strips, 595, 842 / strips)

    if not layer.startswith("under"):
        draw_picture()
    pdf.canvas.saveState()
    pdf.canvas.setFillAlpha(0 if layer == "see-through" else 1)
    pdf.canvas.setFont("Times-Roman", 12)
    for y, words in ((Y, BEFORE + NAME + AFTER), (Y - 200, "OCR found these words too, and many others.")):
        pdf.canvas.drawString(72, y, words, mode=3 if layer == "unpainted" else 0)
    pdf.canvas.restoreState()
    if layer.startswith("under"):
        draw_picture()
    if isinstance(colour, tuple):
        box(pdf.canvas, colour)
    assert read_pdf(pdf.bytes()).text.startswith(WITHOUT if colour else BEFORE + NAME + AFTER)


def test_ocr_does_not_read_under_a_redaction_mark(tesseract):
    typed = Pdf().put(BEFORE + NAME + AFTER).put("The appeal is dismissed with costs.")
    pdf = Pdf()
    pdf.canvas.drawImage(ImageReader(picture_of(typed.bytes(), 0, 200, 4000)[0]), 0, 0, 595, 842)
    annotate(pdf.canvas, "Redact")
    text = read_pdf(pdf.bytes(), most_scanned=1).text
    assert "deposed" in text and "Tondekar" not in text


def test_fields_are_read_in_their_place():
    pdf = Pdf().put("The appeal is ______________________ with costs of").put("Certified copy: ")
    form = pdf.canvas.acroForm
    form.textfield(value="Rs. 500.", x=345, y=736, width=80, height=16)
    form.choice(value="d", options=[("allowed", "a"), ("dismissed", "d")], x=140, y=736, width=130, height=16)
    form.textfield(value="secret", x=72, y=600, width=80, height=16, fieldFlags="password")
    form.checkbox(checked=True, x=150, y=719, size=12)
    assert (
        read_pdf(pdf.bytes()).text.split() == "The appeal is dismissed with costs of Rs. 500. Certified copy: ☒".split()
    )


@pytest.mark.parametrize("storing", ["left first", "right first", "by rows", "shuffled"])
def test_two_columns_are_read_down_and_then_across(storing):
    rows = simpleSplit(" ".join(PARAGRAPHS), "Times-Roman", 10, 215)
    half = (len(rows) + 1) // 2
    placed = [(row, 60 + 250 * (index >= half), 700 - 13 * (index % half)) for index, row in enumerate(rows)]
    key = {"left first": lambda one: one[1], "right first": lambda one: -one[1], "by rows": lambda one: -one[2]}
    placed = sorted(placed, key=key[storing]) if storing in key else random.Random(0).sample(placed, len(placed))
    pdf = Pdf().put("IN THE HIGH COURT OF DAKSHINA PRADESH", 170)
    for row, x, y in placed:
        pdf.put(row, x, y, size=10)
    assert read_pdf(pdf.bytes()).text.split()[7:] == " ".join(rows).split()


def test_a_cause_title_is_read_by_rows_and_a_table_by_cells():
    pdf = Pdf()
    for text, x, y in [("Orvale Mills", 72, 740), ("Versus", 72, 722), ("Tessik Traders", 72, 704)]:
        pdf.put(text, x, y)
    pdf.put("... Appellant", 400, 740).put("... Respondent", 400, 704)
    for x, cell in ((72, ["The price of the", "yarn supplied"]), (300, ["was claimed in", "the first suit."])):
        for index, text in enumerate(cell):
            pdf.put(text, x, 600 - 14 * index)
    title = "Orvale Mills ... Appellant Versus Tessik Traders ... Respondent"
    assert (
        read_pdf(pdf.bytes()).text.split()
        == f"{title} The price of the yarn supplied was claimed in the first suit.".split()
    )


@pytest.mark.parametrize("y", [100, 790])
def test_a_signature_never_lands_inside_a_sentence(y):
    rows = simpleSplit(" ".join(PARAGRAPHS[:3]), "Times-Roman", 12, 450)
    split = next(index for index, (_, lower) in enumerate(pairwise(rows), 1) if index > 3 and lower[0].islower())
    pdf = Pdf()
    for index, row in enumerate(rows):
        if index == split:
            pdf.turn().put("(A. ZORVAN)", 400, y).put("JUDGE", 415, y - 14)
        pdf.put(row)
    text = " ".join(read_pdf(pdf.bytes()).text.split())
    assert f"{rows[split - 1]} {rows[split]}" in text
    assert re.search(r"\. \(A\. ZORVAN\) JUDGE", text)


STAMP = "This is a digitally signed order, and its authenticity can be verified from the portal of the High Court."


def stamped_scan(pdf):
    pdf.canvas.drawImage(ImageReader(picture_of(scanned(judgment_pdf()), 1, 100, 2000)[0]), 0, 0, 595, 842)
    for y in (815, 420, 30, 20):
        pdf.put(STAMP, 40, y, size=8)
    return pdf


def test_a_picture_of_a_page_is_a_scan_whatever_is_typed_over_it():
    with pytest.raises(InputError) as refusal:
        read_pdf(stamped_scan(Pdf()).bytes())
    assert refusal.value.code == "scanned"
    content = read_pdf(stamped_scan(Pdf().paragraph(PARAGRAPHS[0]).turn()).bytes())
    assert (content.text, codes(content), content.is_cut_short) == (PARAGRAPHS[0], ["unreadable_pages"], True)


def test_a_short_order_on_a_watermark_is_no_scan():
    content = read_pdf(Pdf().scan().paragraph(PARAGRAPHS[0]).bytes())
    assert (content.text, codes(content)) == (PARAGRAPHS[0], [])


@pytest.mark.parametrize(("numbers", "warned", "cut"), [((1, 2, 3), 0, False), ((1, 2), 1, True), ((1, 3), 1, False)])
def test_missing_pages(label, numbers, warned, cut):
    pdf = Pdf()
    for number in numbers:
        pdf.paragraph(PARAGRAPHS[number]).put(f"Page {number} of 3", 270, 40).turn()
    content = read_pdf(pdf.bytes())
    assert (codes(content), content.is_cut_short) == (["missing_pages"] * warned, cut)
    typed = label(io.BytesIO(f"{PARAGRAPHS[0]}\nPage {numbers[-1]} of 3\n".encode()))
    assert [warning["code"] for warning in typed["warnings"]] == ["missing_pages", "no_decision"] * cut


def orders(*cases):
    pdf = Pdf()
    for number, date, order in cases:
        for text in ("IN THE HIGH COURT OF UTTARA PRADESH", f"Civil Appeal No. {number} of 2022", "Orvale Mills"):
            pdf.paragraph(text)
        for text in ("Versus", "Tessik Traders", "ORDER", date, order, "A. ZORVAN, J."):
            pdf.paragraph(text)
        pdf.turn()
    return pdf.bytes()


@pytest.mark.parametrize(
    ("numbers", "warnings", "date"),
    [((41, 41, 41), [], "2023-05-09"), ((41, 52, 67), ["several_judgments"], "2023-01-02")],
)
def test_an_order_sheet_is_one_case_and_a_bundle_several(label, numbers, warnings, date):
    said = ["Time is granted to the parties.", "The application is allowed.", "The appeal is dismissed."]
    result = label(orders(*zip(numbers, ["02.01.2023", "06.02.2023", "09.05.2023"], said, strict=True)))
    assert ([warning["code"] for warning in result["warnings"]], result["case"]["date"]) == (warnings, date)
