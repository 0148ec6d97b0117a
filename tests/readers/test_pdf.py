"""Kinds of layout, in PDFs made here."""

import pytest

from gnnrr.readers.pdf.reader import read_pdf
from support.files import PARAGRAPHS, Pdf, judgment_pdf

CLEAN = "\n\n".join(PARAGRAPHS)


def stamp(pdf, page):
    for row, text in enumerate(
        ["Signature Not Verified", "Digitally signed by", "A REGISTRAR", "Date: 2024.07.09", "17:03:11 IST", "Reason:"]
    ):
        pdf.put(text, 10, 200 - 7 * row, size=5)


def turned(degrees, x, y, size):
    def decorate(pdf, page):
        pdf.canvas.saveState()
        pdf.canvas.translate(x, y)
        pdf.canvas.rotate(degrees)
        pdf.put("Not for publication", 0, 0, size)
        pdf.canvas.restoreState()

    return decorate


def landscape(pdf, page):
    pdf.canvas.setPageSize((842, 595))
    pdf.canvas.translate(842, 0)
    pdf.canvas.rotate(90)
    pdf.put(f"Crl.A. 214/2021 - {page}", y=30)


FURNITURE = {
    "none": lambda pdf, page: None,
    "footer first in the text order": lambda pdf, page: pdf.put(f"Crl.A. 214/2021 Page {page} of 6", y=40, size=10),
    "bare numbers": lambda pdf, page: pdf.put(str(page), 290, 800),
    "numbers from a volume": lambda pdf, page: pdf.put(f"- {page + 412} -", 290, 40),
    "numbers in colons": lambda pdf, page: pdf.put(f":: {page} ::", 290, 790),
    "a header of three lines": lambda pdf, page: (
        pdf.put("NC: 2024:DHC:77", 400, 805).put("Kishan Lal v. State", 400, 791).put(f"{page}/6", 400, 777)
    ),
    "odd and even headers": lambda pdf, page: pdf.put(["LAW REPORTS", "VERMA v. STATE"][page % 2], y=790),
    "a download line": lambda pdf, page: pdf.put(
        "::: Uploaded on - 01/02/2024 ::: Downloaded on - 02/02/2024 :::", y=20
    ),
    "a signature stamp": lambda pdf, page: page == 1 and stamp(pdf, page),
    "a watermark": turned(45, 150, 250, 50),
    "a line up the margin": turned(90, 25, 300, 9),
    "a page on its side": landscape,
}


@pytest.mark.parametrize("per_page", [2, 6])
@pytest.mark.parametrize("name", FURNITURE)
def test_furniture_goes_and_the_text_stays(name, per_page):
    if (name, per_page) == ("odd and even headers", 6):
        per_page = 3  # a header that is seen once cannot be told from a heading
    assert read_pdf(judgment_pdf(FURNITURE[name], per_page)).text == CLEAN


def test_a_single_page_loses_its_page_label():
    assert read_pdf(judgment_pdf(FURNITURE["footer first in the text order"], per_page=20)).text == CLEAN


def test_the_neutral_citation_is_taken_from_the_header_before_that_goes(label, tmp_path):
    (tmp_path / "a.pdf").write_bytes(judgment_pdf(FURNITURE["a header of three lines"]))
    assert label(tmp_path / "a.pdf")["case"]["citation"] == "2024:DHC:77"


def test_text_that_repeats_on_each_page_is_not_a_header():
    pdf = Pdf()
    for page in range(1, 5):
        pdf.paragraph(f"{page}. {PARAGRAPHS[0][3:]}").turn()
    assert read_pdf(pdf.bytes()).text == "\n\n".join(f"{page}. {PARAGRAPHS[0][3:]}" for page in range(1, 5))


def test_each_sentence_has_the_page_on_which_it_starts(label, tmp_path):
    pdf = (
        Pdf()
        .paragraph(PARAGRAPHS[0])
        .put("2. The trial court, relying on the evidence of the auditor and the clerk, held that the")
    )
    pdf.turn().turn().put("entrustment was proved. It convicted him.")
    (tmp_path / "a.pdf").write_bytes(pdf.bytes())
    rows = label(tmp_path / "a.pdf")["sentences"]
    assert [row["page"] for row in rows] == [1, 1, 1, 1, 3]
    assert rows[3]["text"].endswith("held that the entrustment was proved.")


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("appel-", "lant", "appellant"),
        ("unconsti-", "tutional", "unconstitutional"),
        ("cross-", "examination", "cross-examination"),
        ("charge-", "sheet", "charge-sheet"),
        ("Sub-", "Inspector", "Sub-Inspector"),
        ("2015-", "16", "2015-16"),
    ],
)
def test_words_broken_at_a_lines_end(end, start, joined):
    pdf = (
        Pdf()
        .paragraph(PARAGRAPHS[0])
        .put(f"It is nowhere disputed on either side, and the whole record bears it out, that the {end}")
    )
    assert f"that the {joined} was there." in read_pdf(pdf.put(f"{start} was there.").bytes()).text


def test_footnotes_and_their_marks_move_out():
    pdf = Pdf()
    for page in range(1, 4):
        pdf.paragraph(PARAGRAPHS[page]).marked(
            "It is under the Act, 1961", str(page), ". The plot is of 40 m", "7", " in all."
        )
        pdf.marked("", str(page), f" ({1990 + 7 * page}) {page * page} SCC {page * 131}", y=80, size=9).put(
            str(page), 290, 40
        ).turn()
    content = read_pdf(pdf.bytes())
    assert content.text.count("under the Act, 1961. The plot is of 40 m7 in all.") == 3
    assert "SCC" not in content.text
    notes = [(note["marker"], note["text"], note["page"]) for note in content.footnotes]
    assert notes == [("1", "(1997) 1 SCC 131", 1), ("2", "(2004) 4 SCC 262", 2), ("3", "(2011) 9 SCC 393", 3)]
    assert all(content.text[: note["anchor"]].endswith("Act, 1961") for note in content.footnotes)


def test_a_footnote_runs_on_to_the_next_page():
    start = "The other view was taken in a long line of cases that we need not set out, "
    start += "since all of them turn on the words of the"
    pdf = Pdf().paragraph(PARAGRAPHS[0]).marked("That is one view.", "1").put(f"1 {start}", y=80, size=9.5).turn()
    content = read_pdf(pdf.paragraph(PARAGRAPHS[1]).put("older Act.", y=80, size=9.5).bytes())
    assert [note["text"] for note in content.footnotes] == [f"{start} older Act."]
    assert content.text == f"{PARAGRAPHS[0]}\n\nThat is one view.\n\n{PARAGRAPHS[1]}"


def test_small_numbered_print_at_the_foot_of_a_page_is_not_a_footnote():
    content = read_pdf(Pdf().paragraph(PARAGRAPHS[0]).put("1. Name of the assessee", 100, 80, size=10).bytes())
    assert content.text.endswith("1. Name of the assessee")
    assert not content.footnotes


def test_scanned_pages_among_others_get_a_warning():
    pdf = (
        Pdf().paragraph(PARAGRAPHS[0]).turn().scan().turn().scan().turn().turn().paragraph(PARAGRAPHS[1]).turn().scan()
    )
    (warning,) = read_pdf(pdf.bytes()).warnings
    assert warning["code"] == "unreadable_pages"
    assert "pages 2-3, 6 of 6" in warning["message"]
