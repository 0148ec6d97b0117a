"""Answers that are one of a few classes, and the thresholds below which they are withheld."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from gnnrr.network.heads.base import Scores

_LOWEST_THRESHOLD = 0.5  # an answer must be likelier than all the others together


@dataclass(frozen=True)
class Verdict:
    label: str | None  # None below the threshold
    best: str
    confidence: float
    sentence: int  # that best shows it


def threshold_for(errors: Iterable[float], allowed: float) -> float:
    """Return the lowest threshold that lets no more than `allowed` of these errors' confidences through."""
    withheld = sorted(errors, reverse=True)[int(allowed) :]
    return max(_LOWEST_THRESHOLD, withheld[0] + 1e-3 if withheld else 0)


def score_verdicts(answers: Sequence[tuple[Verdict, str]]) -> Scores:
    """Each answer is a verdict and its label."""
    return {
        "accuracy": fmean(verdict.best == label for verdict, label in answers),
        "right": fmean(verdict.label == label for verdict, label in answers),
        "wrong": fmean(verdict.label not in (None, label) for verdict, label in answers),
        "of": len(answers),
    }
