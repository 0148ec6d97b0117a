"""From predictions to corrections to a fine-tuned model."""

import csv
import json

import pytest
import torch

from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import load_checkpoint
from gnnrr.training.corpora.gathering import Corpus
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.recipe import Recipe
from gnnrr.training.start import from_checkpoint
from gnnrr.writers.base import View
from gnnrr.writers.formats import BINARY_FORMATS, WRITERS
from support import SENTENCES, read_jsonl, write_corpus
from support.results import made_result
from support.tiny import role_output


def own_label(text):
    return "Outcome" if "The appeal is" in text else "Background"


def correct_in_a_spreadsheet(path):
    """As Excel saves it in much of Europe, after a sort."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["text"])
    with path.open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"role": own_label(row["text"]) + " ", "quoted": "FALSE"} for row in rows)


def correct_in_label_studio(path):
    """As it exports: new task numbers, spans in the order of their editing, and a skipped task."""
    tasks = json.loads(path.read_text())
    for number, task in enumerate(tasks):
        regions = task["predictions"][0]["result"][::-1]
        for region in regions:
            region["value"]["labels"] = [own_label(region["value"]["text"])]
        task.update(id=100 + number, predictions=[7], annotations=[{"was_cancelled": number == 0, "result": regions}])
    path.write_text(json.dumps(tasks))


@pytest.mark.parametrize(
    ("name", "correct"), [("a.csv", correct_in_a_spreadsheet), ("a.json", correct_in_label_studio)]
)
def test_corrections_with_a_new_label_set_reach_every_format(cli, label_cli, train, model_dir, tmp_path, name, correct):
    cases, corrected, tuned = tmp_path / "cases", tmp_path / name, tmp_path / "tuned"
    cases.mkdir()
    for number in range(4):
        (cases / f"{number}.txt").write_text(f"Case “{number}” is here.\n\n" + "\n\n".join(SENTENCES[number % 2]))
    label_cli(cases, "-o", corrected)
    correct(corrected)
    encoding = "cp1252" if name == "a.csv" else "utf-8"
    assert next(d.strings for d in read_labelled(corrected, encoding=encoding) if d.id == "1.txt")[1:] == SENTENCES[1]

    (tmp_path / "r.toml").write_text('extends = "finetune"\n[training]\nlearning_rate = 0.02\nheld_out = 0\n')
    options = ["--train-file", corrected, "--encoding", encoding, "--output-dir", tuned]
    assert train("--init-from", model_dir, "--recipe", tmp_path / "r.toml", *options).status == 0
    printed = {
        name: cli("label", cases / "1.txt", "--model", tuned, "--format", name).out
        for name in WRITERS
        if name not in BINARY_FORMATS
    }
    assert all("Outcome" in text and "Background" in text and "FAC" not in text for text in printed.values())
    assert all(row["role"] == own_label(row["text"]) for row in read_jsonl(printed["jsonl"])[0]["sentences"])
    assert "## Outcome\n\n- The appeal is dismissed." in printed["brief"]


def test_fine_tuning_on_some_of_our_roles_keeps_them_all(train, model_dir, tmp_path):
    assert (
        train(
            "--init-from",
            model_dir,
            "--train-file",
            write_corpus(tmp_path / "a.jsonl", 1),
            "--output-dir",
            tmp_path / "out",
        ).status
        == 0
    )
    tuned, parent = load_checkpoint(tmp_path / "out"), load_checkpoint(model_dir)
    assert tuned.model.config.roles == tuned.processor.roles == parent.model.config.roles
    assert tuned.record["init_from"]["model"] == parent.fingerprint() != tuned.fingerprint()


def test_a_role_that_keeps_its_name_keeps_its_weights(model_dir):
    parent = load_checkpoint(model_dir)
    model, processor = from_checkpoint(parent, Recipe(), ["Mine", "RPC", "FAC"], Corpus([], [], {}))
    batch, old = processor(sentences=SENTENCES[0]), [parent.model.config.label2id[role] for role in ("RPC", "FAC")]
    torch.testing.assert_close(model.eval()(**batch).logits[:, 1:], parent.model(**batch).logits[:, old])
    assert (
        role_output(model).role_crf.transitions[1, 2] == role_output(parent.model).role_crf.transitions[old[0], old[1]]
    )


def test_a_slip_of_the_keys_is_not_taken_for_a_new_label(train, model_dir, tmp_path):
    (tmp_path / "a.csv").write_text("text,role\nOne.,RATIO\nTwo.,ratio\nThree.,RATOI\n")
    line = train(
        "--init-from", model_dir, "--train-file", tmp_path / "a.csv", "--output-dir", tmp_path / "out"
    ).refusal()
    assert "(row 4): unknown role 'RATOI' looks like a slip for RATIO" in line


def spans_file(path, *spans):
    regions = [
        {"id": f"r{n}", "type": "labels", "value": {"start": a, "end": b, "labels": labels}}
        for n, (a, b, *labels) in enumerate(spans)
    ]
    others = [{"type": "relation", "from_id": "r0"}, {"type": "choices", "value": {"choices": ["Civil"]}}]
    path.write_text(
        json.dumps(
            [{"id": 3, "data": {"text": "One is. Two is. Three is."}, "annotations": [{"result": regions + others}]}]
        )
    )
    return path


def test_unlabelled_repeated_and_touching_spans_work(tmp_path, caplog):
    (document,) = read_labelled(spans_file(tmp_path / "a.json", (7, 15, "RPC"), (0, 8, "FAC"), (0, 8, "FAC"), (16, 25)))
    assert [(s.start, s.role) for s in document.sentences] == [(0, "FAC"), (7, "RPC")]
    assert "document 3: left out 'Three is.'" in caplog.text


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([(0, 15, "FAC"), (8, 25, "RPC")], "document 3: 'Two is.' .* overlapping spans, labelled FAC and RPC"),
        ([(0, 25, "FAC"), (0, 3, "FAC"), (16, 25, "RPC")], "document 3: 'Three is.' .* overlapping"),
        ([(0, 7, "FAC", "RPC")], r"id 3\): span r0 has the labels"),
    ],
)
def test_ambiguous_spans_are_named(tmp_path, spans, message):
    with pytest.raises(UserError, match=message):
        read_labelled(spans_file(tmp_path / "a.json", *spans))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,One.,FAC\n2,Two.,", "row 3 has no role"),
        ("1,#NAME?,FAC", "row 2: the spreadsheet has turned its text"),
        ("1,One.,FAC\n1,One.,RPC", "rows 2 and 3 give one sentence two roles"),
        ("first,One.,FAC", "row 2: its sentence number"),
    ],
)
def test_a_bad_row_of_a_sheet_is_named(tmp_path, rows, message):
    (tmp_path / "a.csv").write_text(f"sentence,text,role\n{rows}")
    with pytest.raises(UserError, match=message):
        read_labelled(tmp_path / "a.csv")


def test_our_csv_reads_back_whole_even_with_two_judgments_of_one_name(tmp_path):
    texts, writer = ["=1+1", "-- a dash", "'quoted'", "word " * 9000, "Two\nlines."], WRITERS["csv"](View())
    result = made_result(*((text, "FAC") for text in texts))
    (tmp_path / "a.csv").write_bytes((writer.whole(result) + writer.document(result, 2)).encode())
    assert [[d.text[s.start : s.end] for s in d.sentences] for d in read_labelled(tmp_path / "a.csv")] == [texts, texts]
