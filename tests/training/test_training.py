import json
import math
import subprocess
import sys
import time

import pytest
import torch
from comparing.comparison import PAPER
from safetensors.torch import load_file

from gnnrr.law.roles import ROLES
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.encoder import TorchEncoder
from gnnrr.network.heads import role
from gnnrr.runtime.checkpoints import load_checkpoint
from gnnrr.training.bundle import bundle
from gnnrr.training.cache import StateCache
from gnnrr.training.corpora.labelled import read_labelled
from gnnrr.training.corpora.splits import duplicate_groups, hold_out
from gnnrr.training.recipe import load_recipe
from gnnrr.training.state import STATE_FILE, TrainingState
from support import JUDGMENT, ROOT, write_corpus, write_recipe
from support.tiny import tiny_encoder, tiny_model


@pytest.fixture
def options(tmp_path, encoder_dir):
    """The arguments of a tiny run, with changes to its recipe."""

    def make(folder="out", model=(), **training):
        recipe, corpus = (
            write_recipe(tmp_path / "recipe.toml", model, **training),
            write_corpus(tmp_path / "train.jsonl"),
        )
        return ["--recipe", recipe, "--encoder", encoder_dir, "--train-file", corpus, "--output-dir", tmp_path / folder]

    return make


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def test_a_killed_and_resumed_run_ends_with_the_weights_of_an_unbroken_one(train, options, tmp_path):
    settings = {
        "epochs": 12,
        "patience": 12,
        "checkpoint_steps": 3,
        "average": 1.0,
        "schedule": "cosine",
        "warmup": 0.1,
        "variety": dict.fromkeys(["reformatted", "swapped", "cut", "extract"], 0.5),
    }
    script = [sys.executable, ROOT / "train_accelerate.py", *options("killed", **settings)]
    state = tmp_path / "killed" / STATE_FILE
    with subprocess.Popen(script) as process:
        while process.poll() is None and not (
            state.exists() and TrainingState.load(state).progress["network"].step >= 12
        ):
            time.sleep(0.01)
        process.kill()
    assert 12 <= TrainingState.load(state).progress["network"].step < 60
    assert "resuming at step" in train(*options("killed", **settings), "--resume").err
    assert train(*options("unbroken", **settings)).status == 0
    assert weights(tmp_path / "killed") == weights(tmp_path / "unbroken")
    last = [load_file(tmp_path / name / STATE_FILE) for name in ("killed", "unbroken")]
    torch.testing.assert_close(*last, rtol=0, atol=0)


def test_the_bonus_for_rare_roles_moves_only_the_kept_bias_by_each_roles_share(train, options, tmp_path):
    for folder, bonus in (("plain", 0.0), ("raised", 0.5)):
        assert train(*options(folder, held_out=0.0, rare_role_bonus=bonus)).status == 0
    plain, raised = (load_file(tmp_path / folder / "model.safetensors") for folder in ("plain", "raised"))
    gains = raised.pop("heads.role.outputs.default.role_classifier.bias") - plain.pop(
        "heads.role.outputs.default.role_classifier.bias"
    )
    torch.testing.assert_close(raised, plain, rtol=0, atol=0)
    seen = [role for document in read_labelled(tmp_path / "train.jsonl") for role in document.roles]
    shares = [(seen.count(role) + 1) / (len(seen) + len(ROLES)) for role in ROLES]
    assert gains.tolist() == pytest.approx([-0.5 * math.log(share) for share in shares], abs=1e-5)


def test_an_earlier_run_is_neither_overwritten_nor_resumed_with_other_options(train, options, tmp_path):
    train(*options())
    before = weights(tmp_path / "out")
    assert "--resume" in train(*options()).refusal()
    assert "another seed" in train(*options(), "--resume", "--seed", "1").refusal()
    assert "another recipe" in train(*options(epochs=3), "--resume").refusal()
    (tmp_path / "out" / STATE_FILE).write_bytes(b"torn")
    assert "damaged" in train(*options(), "--resume").refusal()
    (tmp_path / "out" / STATE_FILE).unlink()
    assert "holds a model" in train(*options()).refusal()
    assert weights(tmp_path / "out") == before


def test_a_failed_save_leaves_the_earlier_checkpoint_whole(train, options, tmp_path, monkeypatch):
    train(*options())
    before = {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()}

    def fail(self, folder):
        (folder / "model.safetensors").write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(GnnrrModel, "save_pretrained", fail)
    assert train(*options(), "--resume").err.endswith("No space left on device\n")
    assert {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()} == before


def test_it_stops_early_and_keeps_the_best_epoch(train, options, tmp_path, monkeypatch):
    def scores(*values):
        remaining = iter([*values, 0])  # the last is for the record
        monkeypatch.setattr(
            role, "score", lambda *_: dict.fromkeys(["micro_f1", "weighted_f1", "macro_f1"], next(remaining))
        )

    scores(0.1, 0.5, 0.4, 0.3)
    train(*options("long", epochs=9, patience=2))
    scores(0.1, 0.5)
    train(*options("short", epochs=2))
    record = load_checkpoint(tmp_path / "long").record
    assert (record["best_epoch"], len(record["history"])) == (2, 4)
    assert weights(tmp_path / "long") == weights(tmp_path / "short")


@pytest.mark.parametrize("system", PAPER)
def test_each_of_the_papers_six_systems_trains(train, encoder_dir, tmp_path, system):
    (tmp_path / "r.toml").write_text(f'extends = "{system}"\n[training]\nepochs = 2\ncache_precision = "fp32"\n')
    files = ["--train-file", write_corpus(tmp_path / "a.jsonl"), "--output-dir", tmp_path / "out"]
    assert train("--recipe", tmp_path / "r.toml", "--encoder", encoder_dir, *files).status == 0
    first, second = load_checkpoint(tmp_path / "out").record["history"]
    assert second["loss"] < first["loss"]


def test_the_paper_recipe_fine_tunes_its_encoder(encoder_dir, tmp_path):
    recipe = load_recipe("paper")
    assert (recipe.encoder.name, recipe.training.learning_rate) == ("law-ai/InLegalBERT", 3e-5)
    (tmp_path / "short.toml").write_text('extends = "paper"\n[training]\nepochs = 1\n')
    arguments = [
        "--recipe",
        "short.toml",
        "--encoder",
        encoder_dir,
        "--train-file",
        write_corpus(tmp_path / "a.jsonl", 2),
    ]
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--num_processes", "1"]
    subprocess.run([*launch, ROOT / "train_accelerate.py", *arguments], cwd=tmp_path, check=True)
    model, name = load_checkpoint(tmp_path / "runs" / "gnnrr").model, "encoder.layer.0.output.dense.weight"
    assert (model.config.token_lstm_size, model.config.pooling_heads, model.config.contrastive) == (512, 15, True)
    assert not torch.equal(model.encoder.state_dict()[name], tiny_encoder().state_dict()[name])


def test_a_frozen_encoder_reads_each_document_once_and_the_result_can_be_bundled(train, options, tmp_path, monkeypatch):
    calls, encode = [], TorchEncoder.__call__
    monkeypatch.setattr(TorchEncoder, "__call__", lambda *arguments: calls.append(1) or encode(*arguments))
    for folder in ("first", "second"):
        assert train(*options(folder, {"freeze_encoder": True})).status == 0
    assert len(calls) == 6
    assert weights(tmp_path / "first") == weights(tmp_path / "second")

    bundle(tmp_path / "first", tmp_path / "slim", [tmp_path / "train.jsonl"])
    whole, slim = load_checkpoint(tmp_path / "first"), load_checkpoint(tmp_path / "slim")
    for name, tensor in whole.model.state_dict().items():
        assert torch.equal(
            slim.model.state_dict()[name], tensor if name.startswith("encoder.") else tensor.half().float()
        )
    assert slim.record["evaluations"][0]["scores"]["sentences"] == 30


def test_the_cache_holds_the_encoders_states_and_tells_encoders_apart(tmp_path):
    model, processor = tiny_model(freeze_encoder=True)
    document, cache = processor.encode(JUDGMENT), StateCache(tmp_path, model, processor, "fp32", 2)
    cache.fill([document])
    assert torch.equal(cache[document], model.encode(document.input_ids, document.tokens_per_window).half())
    assert processor.encode(JUDGMENT + " More.") not in cache
    assert document not in StateCache(tmp_path, model, processor, "bf16", 2)
    assert document not in StateCache(tmp_path, model, processor, "fp32", 1)


def test_an_int8_cache_is_near_the_floats_and_leaves_the_models_own_encoder_whole(tmp_path):
    model, processor = tiny_model(freeze_encoder=True)
    document, cache = processor.encode(JUDGMENT), StateCache(tmp_path, model, processor, "int8", 2)
    exact = model.encode(document.input_ids, document.tokens_per_window)
    cache.fill([document])
    assert not torch.equal(cache[document], exact.half())
    assert torch.cosine_similarity(cache[document].float(), exact).min() > 0.99
    assert torch.equal(model.encode(document.input_ids, document.tokens_per_window), exact)


def test_builds_known_duplicates_stay_together(data):
    documents = read_labelled(data / "build" / "train.json")
    sentences = [[d.text[s.start : s.end] for s in d.sentences] for d in documents]
    groups, held = duplicate_groups(sentences), set(hold_out(sentences, 0.12))
    names = [[documents[index].id for index in group] for group in groups]
    assert any(group.count("1744") == 2 for group in names)
    for pair in ({"4273", "4176"}, {"4206", "4266"}, {"4238", "4086"}, {"4276", "4119"}):
        assert any(pair <= set(group) for group in names)
    assert len(held) == 29
    assert all(held >= set(group) or held.isdisjoint(group) for group in groups)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        ("", "empty"),
        ('[{"data": ', "broken JSON"),
        (
            json.dumps({"id": 9, "sentences": ["A.", "B."], "labels": ["FAC", "FACTS"]}),
            "document 9, sentence 2: unknown role 'FACTS'",
        ),
        (json.dumps({"sentences": ["A.", "B."], "labels": ["FAC"]}), "2 sentences but 1 labels"),
        (json.dumps([{"data": {"text": "A."}}]), "no sentence in it has a role"),
        (json.dumps([{"text": "A.", "label": []}]), "export as JSON"),
    ],
)
def test_bad_training_data_is_one_line_with_the_file_and_the_cause(train, cli, model_dir, tmp_path, content, cause):
    file = tmp_path / "bad.json"
    if content is not None:
        file.write_text(content)
    for outcome in (
        train("--train-file", file, "--output-dir", tmp_path / "out"),
        cli("evaluate", file, "--model", model_dir),
    ):
        assert str(file) in outcome.refusal()
        assert cause in outcome.refusal()
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[training]\nepoch = 3", "unknown setting 'epoch' in [training]"),
        ("[training]\nepochs = 'three'", "epochs"),
        ("[training]\nheld_out = 1.5", "held_out must be"),
        ("[model]\ngraph_heads = 7", "must divide"),
        ("[model]\nmax_subwords = 512", "the encoder takes 128"),
        ("extends = 'best'", "default, entity-graph, finetune"),
        ("[training", "recipe"),
    ],
)
def test_a_bad_recipe_is_one_line(train, options, tmp_path, text, cause):
    arguments = options()
    (tmp_path / "recipe.toml").write_text(text)
    assert cause in train(*arguments).refusal()


def test_a_validation_file_takes_the_place_of_held_out_documents(train, options, tmp_path):
    train(*options(), "--validation-file", write_corpus(tmp_path / "check.jsonl", 2))
    record = load_checkpoint(tmp_path / "out").record
    assert (record["data"]["trained_on"], record["held_out"]["scores"]["sentences"]) == (6, 10)
