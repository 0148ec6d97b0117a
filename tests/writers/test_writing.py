import csv
import io
import json
import re

import pytest
from markdown_it import MarkdownIt

from gnnrr.law.roles import ROLES
from gnnrr.writers.base import View
from gnnrr.writers.formats import WRITERS
from support import EXAMPLE, read_jsonl
from support.files import judgment_pdf
from support.results import HOSTILE, made_result


def csv_rows(text):
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


def brief(*rows, **view):
    return WRITERS["brief"](View(**view)).whole(made_result(*rows))


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_shows_the_paragraph_the_page_and_the_quoting(name):
    text = WRITERS[name](View()).whole(
        made_result(("Was it in time?", "ISSUE", {"paragraph": "71", "page": 93, "quoted": True}))
    )
    body = text.rpartition("</form>")[2]
    assert all(words in body for words in ("Was it in time?", "71", "93", "quoted"))


@pytest.mark.parametrize("name", WRITERS)
def test_no_format_passes_on_a_terminal_escape(label_cli, tmp_path, name):
    hostile = tmp_path / "=cmd(1)\x1b[2J\x9b<script>[a](b).txt"
    hostile.write_text(HOSTILE + " यह वाद खारिज किया जाता है।" * 9)
    outcome = label_cli(hostile, tmp_path / "\x1b]0;title\x07", "--format", name)
    assert "cmd" in outcome.out
    assert outcome.err.count("\n") == 2
    assert not re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]", outcome.out + outcome.err)


def test_csv_cells_are_never_formulas():
    texts = ["=cmd(1)", "+1", "-1", "@a", "\t=1", "'=1", 'He said, "no";\nthen left.']
    rows = csv_rows(WRITERS["csv"](View()).whole(made_result(*((text, "FAC") for text in texts), id="=x")))
    assert [row["text"] for row in rows] == [*(f"'{text}" for text in texts[:-1]), texts[-1]]
    assert rows[0]["id"] == "'=x"


def test_csv_fits_excels_cells_and_keeps_paragraph_numbers_from_rounding():
    rows = csv_rows(WRITERS["csv"](View()).whole(made_result(("word " * 9000, "FAC", {"paragraph": "6.10"}))))
    assert "".join(row["text"] for row in rows) == "word " * 9000
    assert max(len(row["text"]) for row in rows) < 32767
    assert {(row["sentence"], row["paragraph"]) for row in rows} == {("1", "6.10.")}


def test_a_brief_makes_no_link_tag_or_list_of_a_judgments_words():
    texts = [HOSTILE, "1. See www.example.com or a@example.com", "# ![x](y) `z` <b>*a*</b> &amp; \\"]
    text = WRITERS["brief"](View()).whole(made_result(*((text, "RPC") for text in texts), id="[a](b) <i>"))
    page = MarkdownIt().render(text)
    assert set(re.findall(r"<(\w+)", page)) == {"h1", "h2", "ul", "li", "em", "p", "hr"}
    assert "<li># ![x](y) `z` &lt;b&gt;*a*&lt;/b&gt; &amp;amp; \\ " in page
    assert not re.search(r"https://|www\.|\w@", text)


def test_a_brief_leads_with_the_decision_and_counts_what_it_leaves_out():
    rows = [(f"Fact number {number} is told.", "FAC", {"paragraph": str(number)}) for number in range(1, 11)]
    rows += [
        (f"The {role} is here.", role, {"page": 2})
        for role in ("ARG_RESPONDENT", "ARG_PETITIONER", "ISSUE", "RATIO", "STA", "RPC")
    ]
    text = brief(*rows)
    headings = ["Decision", "Issues", "Reasons", "Facts", "Petitioner's arguments", "Respondent's arguments"]
    assert re.findall("^## (.*)", text, re.MULTILINE) == headings
    assert "- The RPC is here. *(p. 2)*" in text
    assert "- Fact number 6 is told. *(¶ 6)*\n\n*4 more" in text
    assert "11 of the judgment's 16 sentences; 5 are left out" in text
    assert "doubtful" not in text


def test_a_long_order_keeps_its_operative_sentence_and_a_quoted_form_is_no_issue():
    directions = [(f"Direction {number} shall be obeyed.", "RPC") for number in range(20)]
    questions = [(f"Was question {n} put?", "ISSUE", {"quoted": True, "paragraph": str(n)}) for n in (1, 3)]
    text = brief(*questions, ("The appeal is allowed.", "RPC"), *directions)
    assert [words in text for words in ("is allowed", "Direction 19", "question 1", "question 3")] == [True] * 3 + [
        False
    ]


def test_a_brief_lists_authorities_with_their_places_and_never_says_that_one_was_followed():
    result = made_result(
        ("He cites Ram v. State and Section 3.", "ARG_PETITIONER", {"paragraph": "2"}),
        ("Ram (supra) binds us.", "PRE_RELIED", {"paragraph": "5"}),
        footnotes=[{"marker": "1", "text": "AIR 1960 SC 5", "page": 1, "anchor": 21}],
    )
    spans = [
        (9, 21, "PRECEDENT", "Ram v. State"),
        (26, 35, "PROVISION", "Section 3, Arms Act"),
        (37, 40, "PRECEDENT", "Ram v. State"),
    ]
    result["entities"] = [
        {"start": a, "end": b, "text": result["text"][a:b], "type": t, "keys": [key]} for a, b, t, key in spans
    ]
    text = WRITERS["brief"](View()).whole(result)
    assert "- Section 3, Arms Act *(Petitioner's argument: ¶ 2)*" in text
    assert "- Ram v. State, AIR 1960 SC 5 *(Petitioner's argument: ¶ 2; Precedent: ¶ 5)*" in text
    assert not re.search("relied|followed", text)
    assert 'title="Provision: Section 3, Arms Act">Section 3</mark>' in WRITERS["html"](View()).whole(result)
    assert (
        csv_rows(WRITERS["csv"](View()).whole(result))[0]["entities"] == "PRECEDENT: Ram v. State; PROVISION: Section 3"
    )


def test_a_quoted_ruling_is_never_the_decision():
    text = brief(("The suit is decreed.", "RPC", {"quoted": True}), ("The decree is set aside.", "RPC"), keep=["RPC"])
    assert re.findall("^- .*", text, re.MULTILINE) == ["- The decree is set aside. *(sentence 2)*"]


def test_without_an_issue_or_a_ratio_the_likeliest_are_offered_as_doubtful():
    def scores(**chances):
        return {"scores": dict.fromkeys(ROLES, 0.0) | chances}

    text = brief(
        ("Was it in time?", "ANALYSIS", scores(ISSUE=0.3)), ("It was a day late.", "ANALYSIS", scores(RATIO=0.2))
    )
    assert re.search(
        r"## Issues\n\n.*\n\n- Was it in time\? \*\(sentence 1; doubtful\)\*\n\n"
        r"## Reasons\n\n.*\n\n- It was a day late",
        text,
    )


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
    result = made_result(("He was a clerk.", "FAC"), ("Section 3 applies here.", "STA"), ("It is dismissed.", "RPC"))
    text = WRITERS[name](View(keep=["STA", "RPC"])).whole(result | {"text": ""})
    assert [words in text for words in ("a clerk", "3 applies", "is dismissed")] == [False, True, True]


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
    assert [path.name for path in (tmp_path / "new").iterdir()] == [name]
