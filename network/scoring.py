"""F1 scores for roles and for entities. Every role counts, NONE too, so their micro-F1 equals accuracy.

The Hub metric ships this file as it is, so it imports only the standard library.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

Entities = Sequence[tuple[int, int, str]]
Scores = dict[str, Any]  # figures by name, fit for JSON


def _from_counts(correct: Counter[str], predicted: Counter[str], gold: Counter[str]) -> tuple[Scores, Scores]:
    """The three means, and each label's own scores. The macro mean is over the labels on either side."""
    rows = {
        label: {
            "precision": correct[label] / max(predicted[label], 1),
            "recall": correct[label] / max(gold[label], 1),
            "f1": 2 * correct[label] / (predicted[label] + gold[label]),
            "support": gold[label],
        }
        for label in sorted(predicted | gold)
    }
    means = {
        "micro_f1": 2 * correct.total() / (predicted.total() + gold.total()),
        "weighted_f1": sum(row["f1"] * row["support"] for row in rows.values()) / gold.total(),
        "macro_f1": sum(row["f1"] for row in rows.values()) / len(rows),
    }
    return means, rows


def score(predictions: Sequence[str], references: Sequence[str]) -> Scores:
    """Scores from 0 to 1, for one role a sentence."""
    if len(predictions) != len(references) or not len(references):
        raise ValueError(f"cannot score {len(predictions)} predictions against {len(references)} references")
    correct = Counter(role for role, reference in zip(predictions, references, strict=True) if role == reference)
    means, rows = _from_counts(correct, Counter(predictions), Counter(references))
    return means | {"sentences": len(references), "per_role": rows}


def score_entities(predictions: Sequence[Entities], references: Sequence[Entities]) -> Scores:
    """Scores for each text's entities. One is right only if its start, its end and its type all are."""
    correct, predicted, gold = Counter[str](), Counter[str](), Counter[str]()
    for found, wanted in zip(map(set, predictions), map(set, references), strict=True):
        for counts, entities in ((correct, found & wanted), (predicted, found), (gold, wanted)):
            counts.update(kind for _, _, kind in entities)
    means, rows = _from_counts(correct, predicted, gold)
    return means | {"entities": gold.total(), "per_type": rows}


def calibration_error(confidences: Sequence[float], correct: Sequence[bool]) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy, in ten bins of equal width."""
    gaps = [0.0] * 10
    for confidence, right in zip(confidences, correct, strict=True):
        gaps[min(int(confidence * 10), 9)] += confidence - right
    return sum(map(abs, gaps)) / len(confidences)
