"""What a release stored must open in every later one. Add a folder to `fixtures` for each new version; change none."""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
import torch
from comparing.experiments import Experiment

import gnnrr
from gnnrr.runtime.checkpoints import load_checkpoint
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.run import RunOptions
from gnnrr.writers.stamp import software_stamp
from support import EXAMPLE, FIXTURES, read_jsonl

V1, V2, V3 = FIXTURES / "v1", FIXTURES / "v2", FIXTURES / "v3"


def test_a_checkpoint_gives_the_logits_it_gave():
    checkpoint, expected = load_checkpoint(V1 / "checkpoint"), json.loads((V1 / "logits.json").read_text())
    logits = checkpoint.model(**checkpoint.processor(sentences=expected["sentences"], mentions=[])).logits
    torch.testing.assert_close(logits, torch.tensor(expected["logits"]), atol=1e-4, rtol=0)
    assert checkpoint.record["model"] == checkpoint.fingerprint()
    assert checkpoint.model.config.entity_types == ["GPE", "OTHER_PERSON"]


@pytest.mark.parametrize("folder", [V1 / "all-parts", V2 / "checkpoint", V3 / "checkpoint"])
def test_so_does_one_with_cues_a_lexicon_a_shortcut_and_a_tagger(folder):
    checkpoint, expected = load_checkpoint(folder), json.loads((folder / "expected.json").read_text())
    logits = checkpoint.model(**checkpoint.processor(expected["text"], expected["sentences"])).logits
    torch.testing.assert_close(logits, torch.tensor(expected["logits"]), atol=1e-4, rtol=0)


def test_its_record_makes_a_card(cli, tmp_path):
    assert cli("export", "model", tmp_path / "out", "--model", V1 / "checkpoint").status == 0
    assert "Trained on 5 of the 6" in (tmp_path / "out" / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("folder", [V1, V3])
def test_a_training_state_resumes(train, tmp_path, folder):
    shutil.copy(folder / "training_state.safetensors", tmp_path)
    outcome = train(
        "--init-from",
        V1 / "checkpoint",
        "--train-file",
        V1 / "corpus.jsonl",
        "--recipe",
        V1 / "recipe.toml",
        "--output-dir",
        tmp_path,
        "--resume",
    )
    assert "resuming at step 5" in outcome.err
    assert [entry["epoch"] for entry in load_checkpoint(tmp_path).record["history"]] == [1, 2]


@pytest.mark.parametrize("name", ["results.jsonl", "results.csv", "results.json"])
def test_results_read_as_labelled_data(name):
    stored = read_jsonl((V1 / "results.jsonl").read_text(encoding="utf-8"))
    read = [[(d.text[s.start : s.end], s.role) for s in d.sentences] for d in read_labelled(V1 / name)]
    assert read == [[(row["text"], row["role"]) for row in result["sentences"]] for result in stored]


def test_resume_makes_the_first_releases_results_again_so_that_no_file_mixes_versions(cli, tmp_path, monkeypatch):
    out = shutil.copy(V1 / "results.jsonl", tmp_path)
    monkeypatch.chdir(V1)
    command = ["label", "corpus.jsonl", "--model", "checkpoint", "--precision", "fp32", "-o", out, "--resume"]
    assert "--force once" in cli(*command).refusal()
    assert [cli(*command, *force).status for force in (["--force"], [])] == [0, 0]
    for new, old in zip(gnnrr.read_results(out), gnnrr.read_results(V1 / "results.jsonl"), strict=True):
        assert new["software"] == software_stamp()
        assert [row["role"] for row in new["sentences"]] == [row["role"] for row in old["sentences"]]


@pytest.mark.parametrize("name", ["results.jsonl", "results.csv", "results.json"])
def test_the_first_releases_results_render_to_what_it_wrote(cli, tmp_path, name):
    assert cli("render", V1 / "results.jsonl", "-o", tmp_path / name).status == 0
    assert (tmp_path / name).read_bytes() == (V1 / name).read_bytes()


@pytest.mark.parametrize("folder", [V2, V3])
def test_a_checkpoint_with_the_briefs_heads_gives_the_findings_it_gave(folder):
    label = gnnrr.load(folder / "checkpoint", precision="fp32")
    rows = read_jsonl((folder / "corpus.jsonl").read_text())
    for row, stored in zip(rows[:2], gnnrr.read_results(folder / "results.jsonl"), strict=False):
        result = label(row)
        for new, old in zip(*([r["outcome"], *r["holding"], *r["precedents"]] for r in (result, stored)), strict=True):
            assert new == old | {"confidence": pytest.approx(old["confidence"], abs=1e-3)}


@pytest.mark.parametrize("name", ["results.jsonl", "results.parquet", "results.db"])
@pytest.mark.parametrize("folder", [V2, V3])
def test_stored_results_read_whole(folder, name):
    expected = read_jsonl((folder / "results.jsonl").read_text(encoding="utf-8"))
    assert list(gnnrr.read_results(folder / name)) == expected


@pytest.mark.parametrize("name", ["results.csv", "results.parquet", "results.db", "folder/"])
def test_a_stored_record_shows_its_output_to_be_ours(cli, tmp_path, name):
    copy = shutil.copytree(V3, tmp_path / "copy", ignore=shutil.ignore_patterns("*.safetensors"))
    options = ["--format", "brief"] if name == "folder/" else []
    outcome = cli("render", V3 / "results.jsonl", "-o", f"{copy}/{name}", *options)
    assert (outcome.status, "--force" in outcome.err) == (0, False)


def test_a_stored_manifest_tells_our_files_from_changed_ones(cli, tmp_path):
    folder = shutil.copytree(V3 / "metric", tmp_path / "metric")
    assert cli("export", "metric", folder).status == 0
    shutil.copytree(V3 / "metric", folder, dirs_exist_ok=True)
    (folder / "index.html").write_text("Mine.")
    assert "--force" in cli("export", "metric", folder).refusal()


def test_stored_results_render_to_the_chunks_they_gave(cli):
    gave = [
        chunk | {"case": chunk["case"] | {"forum": None}} for chunk in read_jsonl((V2 / "chunks.jsonl").read_text())
    ]
    assert read_jsonl(cli("render", V2 / "results.jsonl", "--format", "chunks").out) == gave


def test_a_store_takes_more_and_is_searched(cli, tmp_path):
    store = shutil.copy(V2 / "results.db", tmp_path)
    assert cli("render", V1 / "results.jsonl", "-o", store).status == 0
    assert len(list(gnnrr.read_results(store))) == 3 + len(list(gnnrr.read_results(V1 / "results.jsonl")))
    query = ["entrusted", "--cites", "Kishan Verma", "--provision", "s. 405 IPC", "--outcome", "allowed"]
    assert [hit["id"] for hit in read_jsonl(cli("search", store, *query, "--json").out)] == ["case-71"]


def test_a_folders_index_is_added_to(cli, tmp_path):
    folder = shutil.copytree(V2 / "folder", tmp_path / "folder")
    assert cli("render", V1 / "results.jsonl", "-o", f"{folder}/", "--format", "brief").status == 0
    assert not (folder / ".gnnrr-journal.jsonl").exists()
    index = (folder / "index.md").read_text(encoding="utf-8")
    assert all(words in index for words in ("(case-70.md)", "(case-71.md)", "its text is empty", "(case-0.md)"))


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_released_sheet_is_added_to_if_its_journal_shows_it_unchanged(label_cli, tmp_path, is_edited):
    sheet = shutil.copytree(V2 / "sheet", tmp_path / "sheet") / "results.csv"
    command = [EXAMPLE, "-o", sheet, "--resume"]
    if is_edited:
        sheet.write_bytes(sheet.read_bytes().replace(b",RPC,", b",RATIO,"))
        assert "--force once" in label_cli(*command).refusal()
    assert label_cli(*command, *["--force"] * is_edited).status == 0
    assert sheet.read_bytes().startswith((V2 / "sheet" / "results.csv").read_bytes())
    assert {file.name for file in sheet.parent.iterdir()} == {"results.csv", ".results.csv.record"}


def test_a_released_page_is_replaced_only_if_it_is_unchanged(cli, tmp_path):
    folder = shutil.copytree(V2 / "folder", tmp_path / "folder")
    (folder / "case-70.md").write_text("Mine.")
    command = ["render", V2 / "results.jsonl", "-o", f"{folder}/", "--format", "brief"]
    assert "case-70.md: it cannot be shown to be unchanged" in cli(*command).err
    assert (folder / "case-70.md").read_text() == "Mine."
    cli(*command, "--force")
    assert "--force" not in cli(*command).err
    assert sorted(file.name for file in folder.iterdir()) == [
        ".gnnrr-index.jsonl",
        "case-70.md",
        "case-71.md",
        "index.md",
    ]


def test_a_released_store_keeps_its_corrections_and_forgets_what_was_deleted(cli, tmp_path):
    store = shutil.copy(V2 / "results.db", tmp_path)
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("DELETE FROM results WHERE id = 'case-71'")
        database.execute("UPDATE sentences SET role = 'MINE' WHERE number = 1")
    assert "case-70: it has been changed" in cli("render", V2 / "results.jsonl", "-o", store).err
    assert b"case-71" not in Path(store).read_bytes()


def test_a_comparisons_result_counts_every_gold_sentence(tmp_path):
    corpus = V1 / "corpus.jsonl"
    options = RunOptions(tmp_path, str(V1 / "recipe.toml"), train_file=corpus)
    stored = Experiment(options, V1 / "comparison.json", gold=corpus).result()
    counted = [{role: sum(row.values()) for role, row in document.items()} for document in stored]
    assert counted == [Counter(s.role for s in document.sentences) for document in read_labelled(corpus)]


def test_the_public_names():
    assert all(
        callable(getattr(gnnrr, name))
        for name in (
            "GnnrrConfig",
            "GnnrrModel",
            "GnnrrProcessor",
            "GraphCollator",
            "Result",
            "load",
            "chunks",
            "read_results",
        )
    )
