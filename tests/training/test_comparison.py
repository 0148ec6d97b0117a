import json
import random
import runpy

import numpy as np
import pytest
from comparing import experiments
from comparing.bootstrap import confusion_of, f1_scores, interval, resampled
from comparing.comparison import PAPER, report
from comparing.experiments import fold_of
from sklearn.metrics import f1_score

from gnnrr.training.recipe import load_recipe
from support import ROOT, write_corpus, write_recipe


def test_the_six_recipes_differ_only_in_the_papers_parts():
    recipes = [load_recipe(name) for name in PAPER]
    on = {"graph": "entity", "label_shift": True, "contrastive": True}
    assert [tuple(recipe.model.get(name, value) for name, value in on.items()) for recipe in recipes] == [
        ("none", False, False),
        ("none", True, False),
        ("heterogeneous", False, False),
        ("entity", False, False),
        ("entity", True, False),
        ("entity", True, True),
    ]
    assert len({(recipe.encoder, recipe.training, recipe.variety) for recipe in recipes}) == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_resamples_scores_are_scikit_learns_on_the_repeated_documents(seed):
    chance = random.Random(seed)
    documents = [(chance.choices("ABC", k=size), chance.choices("BCDE", k=size)) for size in (1, 2, 5, 9)]
    repeats = [chance.randint(0, 3) for _ in range(3)] + [1]
    predicted, gold = ([r for d, n in zip(documents, repeats, strict=True) for r in d[side] * n] for side in (0, 1))
    expected = [f1_score(gold, predicted, average=mean) for mean in ("micro", "weighted", "macro")]
    assert f1_scores([confusion_of(*d) for d in documents], np.array(repeats)) == pytest.approx(expected)


def test_the_interval_is_the_binomials_when_each_document_is_one_sentence():
    documents = [{"A": {"A": 1}}] * 300 + [{"A": {"B": 1}}] * 100
    error = 1.96 * (0.75 * 0.25 / 400) ** 0.5
    assert interval(resampled([documents]))[0] == pytest.approx([0.75 - error, 0.75 + error], abs=0.005)


def test_differences_are_paired_so_that_hard_documents_cancel():
    worse, better = ([{"A": {"A": right + gain, "B": 10 - right - gain}} for right in range(1, 9)] for gain in (0, 1))
    table = report({"hsln": [worse, worse], "multitask": [better, better]})
    assert "| hsln | 45.00 ± 0.00 |" in table
    assert "| multitask - hsln | +10.00 (+10.00 to +10.00) |" in table
    assert table.endswith("| +0.79 |")


def test_folds_keep_duplicates_together():
    documents = [[f"Case {number % 9}."] for number in range(12)]
    folds = fold_of(documents, 3)
    assert folds[9:] == folds[:3]
    assert sorted(folds[:9]) == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_cross_validation_scores_each_document_once_unseen_and_goes_on_where_it_stopped(
    run_main, encoder_dir, tmp_path, monkeypatch
):
    compare, out = runpy.run_path(ROOT / "benchmarks" / "compare.py")["main"], tmp_path / "out"
    frozen = {"freeze_encoder": True}
    recipes = [write_recipe(tmp_path / f"{graph}.toml", frozen | {"graph": graph}) for graph in ("none", "entity")]
    arguments = [*recipes, "--train-file", write_corpus(tmp_path / "a.jsonl"), "--folds", 2, "--seeds", 1]
    arguments += ["--encoder", encoder_dir, "--output-dir", out, "--cache-dir", tmp_path / "cache"]
    first = run_main(compare, arguments)
    assert "| entity - none |" in first.out
    results = [json.loads(file.read_text()) for file in out.glob("entity-*.json")]
    assert sorted(d["id"] for result in results for d in result["documents"]) == [f"case-{n}" for n in range(6)]
    assert json.loads((out / "none-seed0-fold1of2" / "training_record.json").read_text())["data"]["documents"] == 3

    monkeypatch.delattr(experiments, "train")
    assert run_main(compare, arguments).out == first.out
    write_recipe(recipes[0], frozen, epochs=3)
    assert "another recipe" in run_main(compare, arguments).refusal()


def test_only_a_case_that_is_mentioned_far_apart_counts_for_treatments(run_main, encoder_dir, tmp_path):
    def row(number):
        far, near = "Mohan Das v. State of Kerala", "Gopal Rao v. Union of India"
        facts = [f"Witness {place} of case {number} spoke of the money." for place in range(50)]
        sentences = [f"Counsel has cited {far}.", *facts, f"We follow {near}.", f"We doubt {far}."]
        precedents = [{"name": far, "treatment": "distinguished"}, {"name": near, "treatment": "followed"}]
        return {"id": number, "sentences": sentences, "labels": ["FAC"] * len(sentences), "precedents": precedents}

    compare, out = runpy.run_path(ROOT / "benchmarks" / "compare.py")["main"], tmp_path / "out"
    (train := tmp_path / "train.jsonl").write_text(json.dumps(row(1)))
    (gold := tmp_path / "gold.jsonl").write_text(json.dumps(row(2)))
    recipe = write_recipe(tmp_path / "apart.toml", {"freeze_encoder": True, "entity_edges": "none"}, epochs=1)
    arguments = [recipe, "--train-file", train, "--score", gold, "--seeds", 1, "--of", "treatments"]
    printed = run_main(compare, [*arguments, "--encoder", encoder_dir, "--output-dir", out, "--cache-dir", tmp_path])
    (counts,) = [one["treatments"] for one in json.loads((out / "apart-seed0.json").read_text())["documents"]]
    assert {label: sum(calls.values()) for label, calls in counts.items()} == {"distinguished": 1}
    assert f"| apart | {100 * counts['distinguished'].get('distinguished', 0):.2f} |" in printed.out
