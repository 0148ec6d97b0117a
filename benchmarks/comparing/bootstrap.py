"""How much of a score is the luck of which documents were scored: a bootstrap over documents."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

# One document's number of sentences, by gold role and then by predicted role.
Confusion = Mapping[str, Mapping[str, int]]

_RESAMPLES = 2000


def confusion_of(predictions: Sequence[str], references: Sequence[str]) -> Confusion:
    counts: dict[str, dict[str, int]] = {}
    for predicted, gold in zip(predictions, references, strict=True):
        row = counts.setdefault(gold, {})
        row[predicted] = row.get(predicted, 0) + 1
    return counts


def f1_scores(documents: Sequence[Confusion], repeats: NDArray[np.int64] | None = None) -> NDArray[np.float64]:
    """(..., 3): the micro, weighted and macro F1, with each document counted `repeats` (..., documents) times."""
    roles = sorted({role for document in documents for gold, row in document.items() for role in (gold, *row)})
    counts = np.array([[[d.get(gold, {}).get(role, 0) for role in roles] for gold in roles] for d in documents])
    totals = counts.sum(0) if repeats is None else np.tensordot(repeats.astype(float), counts, 1)
    correct, gold, predicted = totals.diagonal(0, -2, -1), totals.sum(-1), totals.sum(-2)
    f1, size = 2 * correct / np.maximum(gold + predicted, 1), gold.sum(-1)
    macro = f1.sum(-1) / (gold + predicted > 0).sum(-1)
    return np.stack([correct.sum(-1) / size, (f1 * gold).sum(-1) / size, macro], axis=-1)


def resampled(runs: Sequence[Sequence[Confusion]]) -> NDArray[np.float64]:
    """(resamples, 3): the runs' mean scores. The draws are fixed, so two systems' results can be subtracted."""
    count = len(runs[0])
    repeats = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    return np.mean([f1_scores(documents, repeats) for documents in runs], axis=0)


def interval(samples: NDArray[np.float64]) -> NDArray[np.float64]:
    """(resamples, 3) -> (3, 2): the middle 95%."""
    return np.percentile(samples, [2.5, 97.5], axis=0).T
