"""F1 scores over sentences. Every role counts, NONE too, so micro-F1 equals accuracy.

The Hub metric ships this file as it is, so it imports only the standard library.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any


def score(predictions: Sequence[str], references: Sequence[str]) -> dict[str, Any]:
    """Scores from 0 to 1. The macro mean is over the roles that occur in either list."""
    if len(predictions) != len(references) or not len(references):
        raise ValueError(f"cannot score {len(predictions)} predictions against {len(references)} references")
    predicted, gold = Counter(predictions), Counter(references)
    correct = Counter(role for role, reference in zip(predictions, references, strict=True) if role == reference)
    per_role = {
        role: {
            "precision": correct[role] / max(predicted[role], 1),
            "recall": correct[role] / max(gold[role], 1),
            "f1": 2 * correct[role] / (predicted[role] + gold[role]),
            "support": gold[role],
        }
        for role in sorted(predicted | gold)
    }
    return {
        "micro_f1": correct.total() / gold.total(),
        "weighted_f1": sum(row["f1"] * row["support"] for row in per_role.values()) / gold.total(),
        "macro_f1": sum(row["f1"] for row in per_role.values()) / len(per_role),
        "sentences": gold.total(),
        "per_role": per_role,
    }
