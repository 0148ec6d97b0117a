"""Files and layouts that are easily misread, each with its right value."""

import json

import pytest

from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.inputs import read_path
from support import FAULTS, JUDGMENT

FILES, LAYOUT = FAULTS / "files", FAULTS / "layout"


def text_of(path):
    (document,) = read_path(path, InputOptions())
    return document.read().text


@pytest.mark.parametrize("name", ["art.html", "art2.html", "j.mhtml", "j.txt.gz", "j.txt.bz2", "j.tar.gz", "rot90.pdf"])
def test_the_whole_judgment_and_nothing_else(name):
    assert text_of(FILES / name).split() == JUDGMENT.split()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("after.html", "Page one. Heard.\n\nPage two. The appeal is allowed."),
        ("pre.html", "1. He was charged under\nSection 302\n\n2. Heard counsel\n\nORDER\n\n3. Dismissed."),
        ("tracked.docx", "2. The trial court convicted him.\n\n3. The appeal is allowed."),
        ("hidden.docx", "The appeal is allowed."),
        ("override.docx", "1. First.\n\n2. Second."),
        ("stylelink.docx", "1. First.\n\n2. Second."),
    ],
)
def test_the_text(name, text):
    assert text_of(FILES / name).endswith(text)


def test_offsets_survive_json_past_a_character_above_uffff(label):
    result = json.loads(json.dumps(label(FILES / "astral.pdf")))
    assert "\U0001d465" in result["text"]
    assert all(result["text"][row["start"] : row["end"]] == row["text"] for row in result["sentences"])


def test_corpora(label):
    assert [result["id"] for result in label(FILES / "fmt.csv")] == list("abcd")
    assert [result["text"] for result in label(FILES / "zero_date.parquet")] == ["Heard A.", "Heard B."]
    assert len({result["id"] for result in label(FILES / "c.jsonl.gz") if "error" not in result}) == 50
    assert "lines 2 to 5" in next(label(FILES / "stray.csv"))["error"]["message"]
    first, second, torn = label(FILES / "torn.jsonl")
    assert "“Section 302” fails — ₹5,000" in first["text"] == second["text"]
    assert torn["error"]["code"] == "bad_encoding"


def paragraphs(result):
    return [row["paragraph"] for row in result["sentences"]]


def layout(number):
    return next(LAYOUT.glob(f"{number:02}_*"))


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5, 6, 7, 32, 33])
def test_a_pdf_gives_its_nine_paragraphs_and_no_furniture(label, number):
    result = label(layout(number))
    rows = [row for row in result["sentences"] if row["paragraph"]]
    assert [row["paragraph"] for row in rows] == list("123456789")
    assert [row["text"].split()[1:] for row in rows] == [line.split() for line in NINE]
    assert [note["text"] for note in result["footnotes"]] == (["2018 SCC OnLine Utt 77"] if number == 3 else [])


NINE = """\
The petitioner runs a rice mill on the edge of the town and has held a licence for it since his father retired \
from the trade.
An inspector came to the mill on a market day and sealed the store without recording any reason in the visit book \
kept there.
The petitioner wrote twice to the Collector and received no answer to either of the letters that he sent by registered \
post.
Counsel for the State accepts that no notice was given before the seal was put on the door of the store by the \
inspector.
A licence cannot be made useless by an order which gives no reasons and which was passed behind the back of its holder.
The grain in the store has lain there for eleven months and a good part of it is said to have rotted during the rains.
The rules allow a seal only where the stock is found to differ from the register, and nobody says that it \
differed here.
The officer who signed the counter affidavit was not present on that day and speaks only from the file placed before \
him.
The writ petition is allowed and the seal shall be removed.""".splitlines()


def test_a_true_hyphen_stays():
    assert "counter-affidavit" in text_of(layout(8))


@pytest.mark.parametrize("number", [9, 31])
def test_numbered_parties_and_the_reporters_questions_are_no_paragraphs(label, number):
    assert set(paragraphs(label(layout(number)))) == {None}


@pytest.mark.parametrize("number", [13, 14])
def test_a_quotation_without_marks(bundled, number):
    assert [row["quoted"] for row in bundled(layout(number))["sentences"]] == [False, False, True, True, False]


@pytest.mark.parametrize("number", [15, 21])
def test_abbreviations_and_dots_end_no_sentence(label, number):
    assert len(label(layout(number))["sentences"]) == 2


def test_several_judgments_are_warned_of_and_their_numbers_restart(label):
    result = label(layout(30))
    assert [warning["code"] for warning in result["warnings"]] == ["several_judgments"]
    assert "".join(filter(None, paragraphs(result))) == "234" * 3
