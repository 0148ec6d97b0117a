import itertools
import json
import runpy

import numpy as np
import pytest
import torch

import gnnrr
from gnnrr.network.heads.entities import FIRST, INNER, LAST, _best_tags, passage_lengths
from gnnrr.runtime.checkpoints import load_checkpoint
from support import JUDGMENT, ROOT, read_jsonl, write_corpus, write_recipe
from support.tiny import tiny_model

PEOPLE, PLACES = ["Kishan Lal", "Mohan Das", "Verma"], ["Dakshina Pradesh", "Sunrise"]


def is_well_formed(path):
    opened = None
    for tag in [*path, 0]:
        kind, place = divmod(tag - 1, 4)
        if opened != (kind if place in (INNER, LAST) else None):
            return False
        opened = kind if place in (FIRST, INNER) else None
    return True


@pytest.mark.parametrize("seed", range(5))
def test_decoding_equals_brute_force(seed):
    scores, lengths = np.random.default_rng(seed).normal(size=(3, 4, 9)), [4, 2, 1]
    paths = _best_tags(scores, np.arange(4) < np.array(lengths)[:, None])
    for own, length, path in zip(scores, lengths, paths, strict=True):
        allowed = filter(is_well_formed, itertools.product(range(9), repeat=length))
        assert tuple(path[:length]) == max(allowed, key=lambda tags: own[range(length), tags].sum())


@pytest.mark.parametrize("share", [0, 0.3, 0.8, 1])
def test_skipping_the_words_that_are_surely_outside_changes_no_entity(share):
    model, processor = tiny_model(entity_types=["GPE", "ORG"])
    head, document = model.heads["entities"], processor.encode(JUDGMENT)
    scores = torch.randn(len(document.word_spans), 9, generator=torch.manual_seed(0))
    scores[torch.rand(len(scores)) < share, 0] = 50
    (tags,) = _best_tags(scores.log_softmax(1).numpy()[None], np.ones((1, len(scores)), bool))
    assert head.predict(scores, document) == head._entities(tags, document)


def test_passages_hold_every_word_and_cut_only_a_very_long_sentence():
    assert passage_lengths(torch.tensor([300, 0, 300, 100, 1200, 5])).tolist() == [600, 600, 500, 205]


def write_entities(path):
    rows = []
    for lead, person, place in itertools.product(["", "Then ", "On that day ", "We hold that "], PEOPLE, PLACES):
        text = f"{lead}{person} was the cashier in {place} and had keys."
        marked = [(text.index(words), words, kind) for words, kind in ((person, "OTHER_PERSON"), (place, "GPE"))]
        rows.append(
            {"text": text, "entities": [{"start": a, "end": a + len(w), "type": kind} for a, w, kind in marked]}
        )
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def tagged(train, encoder_dir, tmp_path):
    def run(name, frozen, *arguments):
        recipe = write_recipe(
            tmp_path / "r.toml", {"freeze_encoder": frozen, "tagger_size": 16, "tagger_dropout": 0}, epochs=1
        )
        recipe.write_text(
            recipe.read_text() + "[tagger]\nepochs = 30\nheld_out = 0\nwords_per_step = 60\nlearning_rate = 0.02\n"
        )
        start = [] if "--init-from" in arguments else ["--encoder", encoder_dir]
        files = ["--train-file", write_corpus(tmp_path / "a.jsonl"), "--output-dir", tmp_path / name]
        outcome = train("--recipe", recipe, *start, *files, *arguments)
        assert outcome.status == 0, outcome.err
        return outcome.err

    return run


def score(cli, *arguments):
    return json.loads(cli("evaluate", *arguments, "--json").out)["micro_f1"]


def test_a_trained_tagger_finds_entities_in_the_users_text_and_init_from_keeps_it(tagged, cli, tmp_path):
    entities = write_entities(tmp_path / "entities.jsonl")
    tagged("first", True, "--entity-file", entities)
    assert score(cli, entities, "--model", tmp_path / "first") == 1
    cli("label", entities, "--model", tmp_path / "first", "-o", tmp_path / "out.jsonl")
    assert score(cli, entities, "--predictions", tmp_path / "out.jsonl") == 1

    text = "We  hold that\r\n" + "that day " * 400 + "Mohan\u200b  Das was the cashier in Sunrise and had keys."
    found = gnnrr.load(tmp_path / "first")(text)["entities"]
    assert [(entity["text"], entity["type"]) for entity in found[-2:]] == [
        ("Mohan\u200b  Das", "OTHER_PERSON"),
        ("Sunrise", "GPE"),
    ]

    tagged("kept", True, "--init-from", tmp_path / "first")
    taggers = [load_checkpoint(tmp_path / name).model.heads["entities"].state_dict() for name in ("first", "kept")]
    torch.testing.assert_close(*taggers, rtol=0, atol=0)
    assert "have no entities, so those are learnt from" in tagged("thawed", False, "--init-from", tmp_path / "first")
    assert load_checkpoint(tmp_path / "thawed").record["model_labelled"] == ["entities"]
    tagged("retrained", False, "--init-from", tmp_path / "first", "--entity-file", entities)
    assert score(cli, entities, "--model", tmp_path / "retrained") == 1


def test_label_never_copies_entities_from_a_file(label_cli):
    row = {"text": "Heard today.", **dict.fromkeys(["entities", "mentions"], ({"start": 0, "end": 5, "type": "ORG"},))}
    assert read_jsonl(label_cli("-", "--format", "jsonl", stdin=json.dumps(row).encode()).out)[0]["entities"] == []


def test_a_bad_entity_file_is_one_line(train, tmp_path):
    (tmp_path / "e.jsonl").write_text(
        '{"text": "A.", "entities": []}\n{"text": "A.", "entities": [{"start": 0, "end": 9, "type": "X"}]}'
    )
    line = train("--train-file", write_corpus(tmp_path / "a.jsonl"), "--entity-file", tmp_path / "e.jsonl").refusal()
    assert "e.jsonl: line 2: entity 1 runs from 0 to 9" in line


def test_compared_recipes_can_share_the_first_runs_tagger(run_main, encoder_dir, tmp_path):
    compare, out = runpy.run_path(ROOT / "benchmarks" / "compare.py")["main"], tmp_path / "out"
    settings = {graph: {"freeze_encoder": True, "graph": graph} for graph in ("none", "entity")}
    recipes = [write_recipe(tmp_path / f"{name}.toml", model, epochs=1) for name, model in settings.items()]
    corpus, entities = write_corpus(tmp_path / "a.jsonl"), write_entities(tmp_path / "entities.jsonl")
    arguments = [*recipes, "--train-file", corpus, "--score", corpus, "--seeds", 2, "--one-tagger", "--layers", 1]
    arguments += ["--entity-file", entities, "--encoder", encoder_dir, "--output-dir", out, "--cache-dir", tmp_path]
    assert run_main(compare, arguments).status == 0
    first, *others = (load_checkpoint(out / name).model for name in ("none-seed0", "none-seed1", "entity-seed1"))
    assert first.encoder.config.num_hidden_layers == 1
    for other in others:
        torch.testing.assert_close(other.heads["entities"].state_dict(), first.heads["entities"].state_dict())
        assert not torch.equal(other.sample_weight, first.sample_weight)
