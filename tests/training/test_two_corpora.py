"""The default recipe's stages at a tiny size: tuning, a head for each convention, and the brief's heads."""

import json
import re

import pytest
import torch

import gnnrr
from gnnrr.network.encoder import TorchEncoder
from gnnrr.runtime.checkpoints import load_checkpoint
from gnnrr.train_accelerate import main
from gnnrr.training.evaluation.alignment import Alignment
from gnnrr.training.tuning import fitting
from gnnrr.training.tuning.packing import packed_states
from support import EXTRA_PARTS, JUDGMENT, write_recipe
from support.tiny import tiny_encoder, tiny_model

CASE = "Kishan Verma v. Dakshina Bank"


def judgment(number, convention="default"):
    """BUILD calls a precedent ANALYSIS."""
    outcome, treatment = ("allowed", "followed") if number % 2 else ("dismissed", "distinguished")
    how = "squarely covers this appeal" if number % 2 else "is distinguished, and has no application"
    precedent = "PRE_RELIED" if number % 2 else "PRE_NOT_RELIED"
    rows = [
        (f"The appellant was a cashier in {1950 + number}.", "FAC"),
        (f"The decision in {CASE} {how}.", precedent if convention == "default" else "ANALYSIS"),
        ("We hold that the money was entrusted to him.", "RATIO"),
        (f"The appeal is {outcome}.", "RPC"),
    ]
    row = {"id": f"{convention}{number}", "sentences": [text for text, _ in rows], "labels": [role for _, role in rows]}
    brief = {"outcome": outcome, "decision": [3], "holding": [2]}
    brief["precedents"] = [{"name": CASE, "sentence": 1, "treatment": treatment}]
    return row | brief if convention == "default" else row


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def arguments(folder, encoder_dir):
    model = EXTRA_PARTS | {"freeze_encoder": True, "rules_version": 2}
    recipe = write_recipe(folder / "recipe.toml", model, epochs=4, held_out=0.1)
    recipe.write_text(recipe.read_text() + "[tuning]\nlayers = 1\nepochs = 1\n[tagger]\nepochs = 1\n")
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


def test_tuning_that_is_stopped_goes_on_to_the_same_weights(trained, encoder_dir, tmp_path, monkeypatch):
    save = fitting._Tuner.save

    def save_and_stop(*given):
        save(*given)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(fitting, "_SAVE_STEPS", 5)
        patch.setattr(fitting._Tuner, "save", save_and_stop)
        assert main(arguments(tmp_path, encoder_dir)) == 130
    assert main(arguments(tmp_path, encoder_dir)) == 0
    assert load_checkpoint(tmp_path / "out").fingerprint() == load_checkpoint(trained).fingerprint()


def test_packed_windows_do_not_see_each_other():
    model, processor = tiny_model()
    features = processor.encode(JUDGMENT)
    given = features.input_ids, features.tokens_per_window
    model.encoder.set_attn_implementation("eager")
    torch.testing.assert_close(packed_states(model.encoder, *given), TorchEncoder(model.encoder, torch.float32)(*given))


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
    assert [counts[name] for name in ("outcome", "outcome_swapped", "holding", "precedents")] == [(1, 2)] * 2 + [
        (2, 2)
    ] * 2
    assert re.search(r"outcome right +100.0% +2 of 2", cli(*command, "--given-sentences").out)


def test_spans_are_carried_past_what_one_reading_dropped():
    source = JUDGMENT.replace("The trial", "Page 3 of 9 The trial")
    align, sentence = Alignment(source, JUDGMENT.replace("\n\n", "\n")), "His bail bonds stand discharged"
    start, end = align(source.index(sentence), source.index(sentence) + len(sentence))
    assert JUDGMENT.replace("\n\n", "\n")[start:end] == sentence
    assert align(source.index("Page 3"), source.index("Page 3") + 11) is None
