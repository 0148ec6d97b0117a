"""The inputs in the shared folder's lists of faults, each with its right value."""

import json

import pytest

from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.errors import InputError
from gnnrr.readers.inputs import read_path


@pytest.fixture
def file(data):
    def find(name):
        (path,) = [*(data / "faults").glob(f"*/{name}*"), *(data / "forums" / "dev").glob(f"*{name}.pdf")]
        return path

    return find


def read(path):
    return next(read_path(path, InputOptions())).read()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("03_right", "has held a licence for it since 2009. By an order dated 06.05.2022 the District"),
        ("04_columns", "whether a licence can be cancelled without hearing its holder.\n\n5. The record"),
        ("05_struck", "petition is allowed. The order dated 06.05.2022 is quashed."),
        ("06_struck", "petition is allowed. The order dated 06.05.2022 is quashed."),
        ("strike.docx", "the appeal is dismissed."),
        ("sup.docx", "Section 30 of"),
        ("sup.html", "(2001) 3 SCC 99."),
        ("form.pdf", "the appeal is dismissed with costs."),
        ("encodings/declares-8859", "€500"),
        ("encodings/declares-mac", "“no”"),
        ("2b6b2cef", "the application under section 34"),
        ("fa394ac2", "along with pending applications, if any, are disposed of."),
    ],
)
def test_the_text(file, name, words):
    assert words in read(file(name)).text


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("01_scan", "scanned"),
        ("encodings/mac", "bad_encoding"),
        ("encodings/windows", "bad_encoding"),
        ("encodings/word", "old_doc"),
    ],
)
def test_the_refusal(file, name, code):
    with pytest.raises(InputError) as refusal:
        read(file(name))
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("name", "code", "outcome"),
    [
        ("02_black", "hidden_text", "dismissed"),
        ("13_legacy", "not_english", "allowed"),
        ("bundle.pdf", "several_judgments", "dismissed"),
        ("stamped-scan", "unreadable_pages", None),
        ("last-page", "missing_pages", None),
    ],
)
def test_the_warning_and_the_outcome(bundled, file, name, code, outcome):
    result = bundled(file(name))
    assert [warning["code"] for warning in result["warnings"]] == [code, *([] if outcome else ["no_decision"])]
    assert (result["outcome"] or {}).get("label") == outcome
    assert not any("eSa" in result["text"][held["start"] : held["end"]] for held in result["holding"])


def test_masked_words_are_nowhere(bundled, file):
    assert "evidence of is consistent" in json.dumps(bundled(file("02_black")))


@pytest.mark.parametrize(
    ("name", "party", "citation"),
    [
        ("09_parallel", "Sundari", "2007 Cri LJ 5166"),
        ("10_page", "Kolte", "(2011) 14 SCC 902"),
        ("10_page", "Sundari", "AIR 1987 SC 2981"),
        ("11_ex_parte", "Marlby", "[1971] 2 All ER 1278"),
        ("c65910ea", "Vidyarthi", "(2015) 16 SCC 46"),
        ("c65910ea", "Nepal Das", "2011 (1) GLR 23"),
        ("2b6b2cef", "Tecco Trichy", "(2005) 4 SCC 238"),
    ],
)
def test_the_citation(label, file, name, party, citation):
    assert [
        one["name"] for one in label(file(name))["precedents"] if citation in one["citations"] and party in one["name"]
    ]


@pytest.mark.parametrize(
    ("name", "date"), [("order-sheet", "2023-05-09"), ("4503beff", "2026-08-07"), ("2b6b2cef", "2026-08-10")]
)
def test_the_date(bundled, file, name, date):
    assert bundled(file(name))["case"]["date"] == date


def test_sentences_and_paragraphs(label, file):
    numbers = [row["paragraph"] for row in label(file("12_no_space"))["sentences"]]
    assert (numbers.count("2"), numbers.count("3")) == (3, 3)
    rows = label(file("017ed24b"))["sentences"]
    assert [row["paragraph"] for row in rows if row["text"].startswith("16 The present contempt")] == ["16"]
