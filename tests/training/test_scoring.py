import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_recall_fscore_support

from gnnrr.network.scoring import calibration_error, score
from gnnrr.text.spans import Sentence
from gnnrr.training.evaluation.gold import covering_roles
from support import write_corpus


@given(st.lists(st.tuples(st.sampled_from("ABCD"), st.sampled_from("BCDE")), min_size=1))
def test_scores_equal_scikit_learns(pairs):
    predicted, gold = zip(*pairs, strict=True)
    scores = score(predicted, gold)
    for mean in ("micro", "weighted", "macro"):
        assert scores[f"{mean}_f1"] == pytest.approx(f1_score(gold, predicted, average=mean))
    expected = precision_recall_fscore_support(gold, predicted, zero_division=0)
    for name, column in zip(("precision", "recall", "f1", "support"), expected, strict=True):
        assert [row[name] for row in scores["per_role"].values()] == pytest.approx(column)


def test_the_papers_predictions_get_the_papers_figures(cli, data):
    printed = cli(
        "evaluate", data / "build" / "dev.json", "--predictions", data / "build" / "dev_predicted_by_paper.json"
    ).out
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    assert {"micro F1 84.30", "weighted F1 83.61", "macro F1 68.32", "RATIO 59.26 45.71 51.61 70"} <= set(lines)


def test_the_calibration_error_weighs_each_bins_gap_by_its_sentences():
    assert calibration_error([0.75] * 4, [True, True, True, False]) == 0
    assert calibration_error([1.0, 0.9, 0.9, 0.3], [True, False, True, True]) == pytest.approx((0.8 + 0.7) / 4)


def test_a_gold_sentence_takes_the_role_that_covers_most_of_it():
    predicted = [Sentence(0, 3, role="A"), Sentence(3, 7, role="B"), Sentence(7, 12, role="A")]
    gold = [Sentence(0, 10), Sentence(2, 8), Sentence(20, 22)]
    assert covering_roles(gold, predicted) == ["A", "B", "(none)"]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.json"])
def test_our_own_output_scores_as_the_model_does(cli, label_cli, model_dir, tmp_path, name):
    gold = write_corpus(tmp_path / "gold.jsonl")
    direct = json.loads(cli("evaluate", gold, "--model", model_dir, "--precision", "fp32", "--json").out)
    label_cli(gold, "-o", tmp_path / name)
    assert json.loads(cli("evaluate", gold, "--predictions", tmp_path / name, "--json").out).items() <= direct.items()
    assert (
        json.loads(cli("evaluate", tmp_path / name, "--model", model_dir, "--precision", "fp32", "--json").out)[
            "micro_f1"
        ]
        == 1
    )


def test_missing_predictions_are_an_error_not_a_better_score(cli, tmp_path):
    gold, fewer = write_corpus(tmp_path / "gold.jsonl"), write_corpus(tmp_path / "fewer.jsonl", 5)
    assert "no predictions for document case-5" in cli("evaluate", gold, "--predictions", fewer).refusal()
    assert cli("evaluate", gold, "--predictions", gold, "--from-text").status == 2
