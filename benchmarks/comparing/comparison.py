"""The tables that compare recipes, beside the paper's figures where they are its six systems."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from comparing.bootstrap import Confusion, f1_scores, interval, resampled

# The paper's weighted F1 on BUILD dev, with a frozen BERT and with a frozen InLegalBERT.
PAPER: dict[str, tuple[float | None, float | None]] = {
    "hsln": (79.47, None),
    "multitask": (80.26, 80.86),
    "hetersum": (80.02, None),
    "entity-graph": (80.39, 80.58),
    "multitask-entity-graph": (80.78, 81.80),
    "gnnrr": (None, 82.79),
}

# Each recipe's runs, one a seed, each with the same documents.
Results = Mapping[str, Sequence[Sequence[Confusion]]]


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join([f"| {' | '.join(heads)} |", "|---" * len(heads) + "|", *(f"| {' | '.join(r)} |" for r in rows)])


def _paper_difference(first: str, second: str) -> float | None:
    """On the first encoder with which the paper ran both."""
    pairs = zip(PAPER.get(first, ()), PAPER.get(second, ()), strict=False)
    return next((b - a for a, b in pairs if a is not None and b is not None), None)


def report(results: Results) -> str:
    """Markdown: each recipe's mean and standard deviation over seeds, and each difference with its 95% interval."""
    scores = {name: 100 * np.array([f1_scores(run) for run in runs]) for name, runs in results.items()}
    samples = {name: 100 * resampled(runs) for name, runs in results.items()}
    means, known = ["micro F1", "weighted F1", "macro F1"], set(results) <= set(PAPER)
    systems, differences = [], []
    for name, own in scores.items():
        cells = [f"{seeds.mean():.2f}" + (f" ± {seeds.std(ddof=1):.2f}" if len(seeds) > 1 else "") for seeds in own.T]
        papers = [f"{figure:.2f}" if figure else "" for figure in PAPER[name]] if known else []
        systems.append([name, *cells, *papers])
    for first, second in combinations(results, 2):
        gains, bounds = scores[second].mean(0) - scores[first].mean(0), interval(samples[second] - samples[first])
        cells = [f"{gain:+.2f} ({low:+.2f} to {high:+.2f})" for gain, (low, high) in zip(gains, bounds, strict=True)]
        theirs = _paper_difference(first, second)
        if known:
            cells.append("" if theirs is None else f"{theirs:+.2f}")
        differences.append([f"{second} - {first}", *cells])
    tables = [_table(["system", *means, *(["paper, BERT", "paper, InLegalBERT"] if known else [])], systems)]
    if differences:
        tables.append(_table(["difference", *means, *(["paper"] if known else [])], differences))
    return "\n\n".join(tables)
