import csv
import io
import json
import re

import pytest

from gnnrr.results.filtering import keep_roles
from gnnrr.writers.base import View
from gnnrr.writers.formats import BINARY_FORMATS, WRITERS
from support import EXAMPLE, read_jsonl
from support.files import judgment_pdf
from support.results import HOSTILE, shown_result

TEXT_FORMATS = [name for name in WRITERS if name not in BINARY_FORMATS]


def csv_rows(text):
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_every_format_shows_the_paragraph_the_page_and_the_quoting(name):
    result = shown_result(("Was it in time?", "ISSUE", {"paragraph": "71", "page": 93, "quoted": True}))
    result["brief"] = [{"start": 0, "end": 15, "confidence": 0.9}]
    body = WRITERS[name](View()).whole(result).rpartition("</form>")[2]
    assert all(words in body for words in ("Was it in time?", "71", "93", "quoted"))


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_no_format_passes_on_a_terminal_escape(label_cli, tmp_path, name):
    hostile = tmp_path / "=cmd(1)\x1b[2J\x9b<script>[a](b).txt"
    hostile.write_text(HOSTILE + " यह वाद खारिज किया जाता है।" * 9)
    outcome = label_cli(hostile, tmp_path / "\x1b]0;title\x07", "--format", name)
    assert "cmd" in outcome.out
    assert outcome.err.count("\n") == 2
    assert not re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]", outcome.out + outcome.err)


def test_csv_cells_are_never_formulas():
    texts = ["=cmd(1)", "+1", "-1", "@a", "\t=1", "'=1", 'He said, "no";\nthen left.']
    rows = csv_rows(WRITERS["csv"](View()).whole(shown_result(*((text, "FAC") for text in texts), id="=x")))
    assert [row["text"] for row in rows] == [*(f"'{text}" for text in texts[:-1]), texts[-1]]
    assert rows[0]["id"] == "'=x"


def test_csv_fits_excels_cells_and_keeps_paragraph_numbers_from_rounding():
    rows = csv_rows(WRITERS["csv"](View()).whole(shown_result(("word " * 9000, "FAC", {"paragraph": "6.10"}))))
    assert "".join(row["text"] for row in rows) == "word " * 9000
    assert max(len(row["text"]) for row in rows) < 32767
    assert {(row["sentence"], row["paragraph"]) for row in rows} == {("1", "6.10.")}


def test_label_studio_tasks_hold_predictions_that_fit_their_text(label_cli, label):
    (task,) = json.loads(label_cli(EXAMPLE, "--format", "label-studio").out)
    regions = task["predictions"][0]["result"]
    assert len({region["id"] for region in regions}) == len(regions)
    for region, row in zip(regions, label(EXAMPLE)["sentences"], strict=True):
        assert (region["from_name"], region["to_name"], region["type"]) == ("label", "text", "labels")
        assert task["data"]["text"][region["value"]["start"] : region["value"]["end"]] == row["text"]
        assert region["value"]["labels"] == [row["role"]]


@pytest.mark.parametrize("name", ["text", "jsonl", "csv", "html", "brief"])
def test_roles_keeps_only_those_named(name):
    result = shown_result(("He was a clerk.", "FAC"), ("Section 3 applies here.", "STA"), ("It is dismissed.", "RPC"))
    text = WRITERS[name](View()).whole(keep_roles(result, ["STA", "RPC"]))
    assert [words in text for words in ("a clerk", "applies here", "is dismissed")] == [False, True, True]


def test_the_roles_and_scores_options(label_cli, label):
    role = label(EXAMPLE)["sentences"][0]["role"]
    (result,) = read_jsonl(label_cli(EXAMPLE, "--format", "jsonl", "--scores", "--roles", f" {role.lower()},").out)
    assert result["sentences"] == [row for row in label(EXAMPLE, scores=True)["sentences"] if row["role"] == role]
    assert label_cli(EXAMPLE, "--roles", "VERDICT").status == 2
    assert label_cli(EXAMPLE, "--roles", "FAC", "--format", "label-studio").status == 2


def test_text_is_coloured_only_when_asked_or_in_a_terminal(label_cli, monkeypatch):
    plain = label_cli(EXAMPLE).out
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured = label_cli(EXAMPLE).out
    assert coloured != plain == re.sub("\x1b\\[[\\d;]+m", "", coloured)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.JSONL", '{"format'),
        ("a.csv", "\ufeffid,"),
        ("a.html", "<!DOCTYPE"),
        ("a.md", "# "),
        ("a.json", "["),
        ("a.log", "== "),
    ],
)
def test_the_extension_chooses_the_format(label_cli, tmp_path, name, start):
    (tmp_path / "in.pdf").write_bytes(judgment_pdf())
    assert label_cli(tmp_path / "in.pdf", "-o", tmp_path / "new" / name).status == 0
    assert (tmp_path / "new" / name).read_text(encoding="utf-8").startswith(start)
    assert {path.name for path in (tmp_path / "new").iterdir()} == {name, f".{name}.record"}
