"""The default recipe's stages at a tiny size: adapters, a head for each convention, and the brief's heads."""

import json
import re

import pytest
import torch
from safetensors.torch import load_file

import gnnrr
from gnnrr.law.roles import ROLES
from gnnrr.runtime.checkpoints import load_checkpoint
from gnnrr.train_accelerate import main
from gnnrr.training.bundle import bundle
from gnnrr.training.corpora.gathering import gather
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.evaluation.alignment import Alignment
from gnnrr.training.state import TrainingState
from support import EXAMPLE, EXTRA_PARTS, JUDGMENT, run_python, write_recipe
from support.tiny import tiny_encoder

CASE = "Kishan Verma v. Dakshina Bank"


def judgment(number, convention="default"):
    """BUILD calls a precedent ANALYSIS."""
    outcome, treatment = ("allowed", "followed") if number % 2 else ("dismissed", "distinguished")
    how = "squarely covers this appeal" if number % 2 else "is distinguished, and has no application"
    precedent = "PRE_RELIED" if number % 2 else "PRE_NOT_RELIED"
    rows = [
        (f"The appellant was a cashier in {1950 + number}.", "FAC"),
        (f"The decision of {1900 + number} in {CASE} {how}.", precedent if convention == "default" else "ANALYSIS"),
        ("We hold that the money was entrusted to him.", "RATIO"),
        (f"The appeal is {outcome}.", "RPC"),
    ]
    row = {"id": f"{convention}{number}", "sentences": [text for text, _ in rows], "labels": [role for _, role in rows]}
    brief = {"outcome": outcome, "decision": [3], "holding": [2], "quoted": []}
    brief["precedents"] = [{"name": CASE, "sentence": 1, "treatment": treatment}]
    return row | brief if convention == "default" else row


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def arguments(folder, encoder_dir):
    model = EXTRA_PARTS | {"freeze_encoder": True}
    recipe = write_recipe(folder / "recipe.toml", model, epochs=5, held_out=0.35, checkpoint_steps=7)
    stages = "[tuning]\nlayers = 1\nrank = 1\nepochs = 1\n[tagger]\nepochs = 1\n[verdicts]\nepochs = 2\n"
    recipe.write_text(recipe.read_text() + stages)
    entities = [{"id": 1, "text": "He saw Kishan.", "entities": [{"start": 7, "end": 13, "type": "OTHER_PERSON"}]}]
    files = {
        "--train-file": write_rows(folder / "recent.jsonl", map(judgment, range(40))),
        "--build-file": write_rows(folder / "build.jsonl", (judgment(n, "build") for n in range(40, 60))),
        "--entity-file": write_rows(folder / "entities.jsonl", entities),
    }
    options = {
        "--recipe": recipe,
        "--encoder": encoder_dir,
        "--cache-dir": folder / "cache",
        "--output-dir": folder / "out",
    }
    return [str(part) for pair in (files | options).items() for part in pair]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, encoder_dir):
    folder = tmp_path_factory.mktemp("trained")
    assert main(arguments(folder, encoder_dir)) == 0
    return folder / "out"


def test_each_convention_has_its_roles_and_both_the_same_brief(trained):
    for number, outcome, treatment in ((70, "dismissed", "distinguished"), (71, "allowed", "followed")):
        for convention, role in (("default", judgment(number)["labels"][1]), ("build", "ANALYSIS")):
            result = gnnrr.load(trained, convention=convention)({"sentences": judgment(number)["sentences"]})
            rows = result["sentences"]
            assert [row["role"] for row in rows] == ["FAC", role, "RATIO", "RPC"]
            assert (result["outcome"]["label"], result["outcome"]["start"]) == (outcome, rows[3]["start"])
            assert result["holding"][0]["start"] == rows[2]["start"]
            assert [(item["name"], item["treatment"]) for item in result["precedents"]] == [(CASE, treatment)]


def test_only_the_top_layer_is_tuned(trained):
    before, after = tiny_encoder().state_dict(), load_checkpoint(trained).model.encoder.state_dict()
    changed = {name.split(".")[2] for name, tensor in after.items() if not torch.equal(tensor, before[name])}
    assert changed == {"1"}


def test_a_run_that_is_stopped_in_every_stage_goes_on_to_the_same_weights(trained, encoder_dir, tmp_path, monkeypatch):
    save, stopped = TrainingState.save, []

    def save_and_stop(state, path):
        save(state, path)
        if list(state.progress)[-1] not in stopped:
            stopped.append(list(state.progress)[-1])
            raise KeyboardInterrupt

    monkeypatch.setattr(TrainingState, "save", save_and_stop)
    assert [main([*arguments(tmp_path, encoder_dir), "--resume"]) for _ in range(5)] == [130, 130, 130, 130, 0]
    assert stopped == ["tagger", "network", "verdicts", "adapters"]
    assert load_checkpoint(tmp_path / "out").fingerprint() == load_checkpoint(trained).fingerprint()


def test_a_slim_checkpoint_holds_the_adapters_as_their_factors(trained, tmp_path):
    bundle(trained, tmp_path)
    stored = [name for name in load_file(tmp_path / "trained.safetensors") if name.startswith("encoder.")]
    assert {name.rpartition(":")[2] for name in stored} == {"left", "right"}
    whole, slim = (load_checkpoint(folder).model.encoder.state_dict() for folder in (trained, tmp_path))
    torch.testing.assert_close(slim, whole, atol=1e-5, rtol=0)


def test_forward_the_pipeline_and_the_command_give_the_same_roles(cli, trained, tmp_path):
    assert cli("export", "model", tmp_path / "pub", "--model", trained).status == 0
    assert not [file for file in (tmp_path / "pub").iterdir() if "migrations" in file.name or "released" in file.name]
    code = """
import json, transformers
label = transformers.pipeline("rhetorical-roles", model="pub", trust_remote_code=True, device="cpu")
text = open(sys.argv[1]).read()
numbers = label.model(**label.processor(text)).predictions[0]
print(json.dumps([label(text), [label.model.config.roles[number] for number in numbers]]))
"""
    piped, forward = json.loads(run_python(code, tmp_path, EXAMPLE, HF_HUB_OFFLINE="1"))
    ours = json.loads(cli("label", EXAMPLE, "--model", trained, "--precision", "fp32", "--format", "jsonl").out)
    assert piped == {name: ours[name] for name in piped}
    assert forward == [row["role"] for row in ours["sentences"]]


def test_fine_tuning_on_roles_alone_keeps_the_other_heads(train, trained, tmp_path):
    rows = ({name: judgment(number)[name] for name in ("sentences", "labels")} for number in range(80, 86))
    files = ["--train-file", write_rows(tmp_path / "a.jsonl", rows), "--output-dir", tmp_path / "mine"]
    assert train("--init-from", trained, *files).status == 0
    result = gnnrr.load(tmp_path / "mine")({"sentences": judgment(70)["sentences"]})
    assert (result["outcome"]["label"], result["precedents"][0]["treatment"]) == ("dismissed", "distinguished")


def test_evaluate_reads_the_original_files_and_scores_the_brief(cli, trained, tmp_path):
    rows = [judgment(number) | {"file": f"{number}.txt"} for number in (70, 71)]
    for row in rows:
        (tmp_path / row["file"]).write_text("\n\n".join(row["sentences"]))
        row["sentences"].append("Page 1 of 1")  # which an earlier reader had left in
        row["labels"].append("NONE")
    (tmp_path / "71.txt").write_text((tmp_path / "71.txt").read_text().replace("allowed", "dismissed"))
    command = ["evaluate", write_rows(tmp_path / "gold.jsonl", rows), "--model", trained]
    scores = json.loads(cli(*command, "--json").out)
    counts = {name: (row["count"], row["of"]) for name, row in scores["brief"].items()}
    assert (scores["from"], scores["micro_f1"]) == ("files", 1)
    assert (counts["outcome"], counts["outcome_swapped"]) == ((1, 2), (1, 2))
    assert (counts["holding"], counts["precedents"]) == ((2, 2), (2, 2))
    assert re.search(r"outcome right +100.0% +2 of 2", cli(*command, "--given-sentences").out)


def test_a_row_that_says_so_is_never_held_out(tmp_path):
    file = write_rows(tmp_path / "a.jsonl", (judgment(n) | ({"held_out": False} if n < 10 else {}) for n in range(20)))
    corpus = gather({"default": (file, read_labelled(file))}, None, list(ROLES), 0.5)
    assert corpus.held_out and not {one.id for one in corpus.held_out} & {f"default{n}" for n in range(10)}
    assert len(corpus.train) + len(corpus.held_out) == 20


def test_spans_are_carried_past_what_one_reading_dropped():
    source = JUDGMENT.replace("The trial", "Page 3 of 9 The trial")
    align, sentence = Alignment(source, JUDGMENT.replace("\n\n", "\n")), "His bail bonds stand discharged"
    start, end = align(source.index(sentence), source.index(sentence) + len(sentence))
    assert JUDGMENT.replace("\n\n", "\n")[start:end] == sentence
    assert align(source.index("Page 3"), source.index("Page 3") + 11) is None


def test_unlabelled_judgments_teach_what_the_teacher_knows_and_never_a_held_out_one(
    trained, train, encoder_dir, tmp_path
):
    labelled = [{name: judgment(number)[name] for name in ("id", "sentences", "labels")} for number in range(6)]
    unlabelled = [{"id": f"new{n}", "text": " ".join(judgment(n)["sentences"])} for n in (*range(6), *range(60, 90))]
    recipe = write_recipe(tmp_path / "recipe.toml", EXTRA_PARTS | {"freeze_encoder": True}, epochs=1, held_out=0.35)
    files = ["--train-file", write_rows(tmp_path / "few.jsonl", labelled), "--output-dir", tmp_path / "out"]
    files += ["--unlabelled-file", write_rows(tmp_path / "many.jsonl", unlabelled), "--encoder", encoder_dir]
    assert "`teacher`" in train(*files, "--recipe", recipe).refusal()

    recipe.write_text(f"teacher = {json.dumps(str(trained))}\n{recipe.read_text()}")
    torn = write_rows(tmp_path / "torn.jsonl", [unlabelled[0], {"id": "x", "text": None}])
    assert "torn.jsonl" in train(*files, "--recipe", recipe, "--unlabelled-file", torn).refusal()
    assert train(*files, "--recipe", recipe).status == 0
    student = load_checkpoint(tmp_path / "out")
    assert [(file["documents"], file["model_labelled"]) for file in student.record["more_data"]] == [(30, True)]
    assert not any(name.startswith("new") for name in student.record["held_out"]["ids"])
    assert {"outcome", "holding", "treatment"} <= set(student.model.heads)


def test_a_document_that_a_cut_would_leave_without_a_stages_labels_is_shown_whole(train, encoder_dir, tmp_path):
    rows = [{name: value for name, value in judgment(n).items() if name != "outcome"} for n in range(4)]
    recipe = write_recipe(tmp_path / "recipe.toml", {"freeze_encoder": True}, {"cut": 0.99}, epochs=1, held_out=0)
    recipe.write_text(recipe.read_text() + "[verdicts]\nepochs = 1\n")
    files = ["--train-file", write_rows(tmp_path / "a.jsonl", rows), "--output-dir", tmp_path / "out"]
    assert train(*files, "--recipe", recipe, "--encoder", encoder_dir, "--cache-dir", tmp_path / "cache").status == 0
    assert load_checkpoint(tmp_path / "out").record["other_stages"]["verdicts"][0]["loss"] > 0
