"""Answers that are one of a few classes, pooled from the sentences that show them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean as mean
from typing import TYPE_CHECKING, ClassVar

import torch
from torch import Tensor

from gnnrr.network.heads.base import FEWEST_TO_CALIBRATE, SILENT, Example, Head, Scores

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig


def pooled(output: Tensor) -> Tensor:
    """(..., sentences, 1 + classes) -> (..., classes): the class scores, averaged by attention to the first column."""
    return (output[..., :1].softmax(-2) * output[..., 1:]).sum(-2)


@dataclass(frozen=True)
class Verdict:
    label: str | None  # one of `CLASSES`, or None below the threshold
    best: str
    confidence: float
    sentence: int  # that best shows it


def verdict_of(output: Tensor, classes: Sequence[str], threshold: Tensor) -> Verdict:
    """`output` is (sentences, 1 + classes), as `pooled` takes it."""
    confidence, index = pooled(output).softmax(0).max(0)
    best = classes[int(index)]
    return Verdict(best if confidence >= threshold else None, best, float(confidence), int(output[:, 0].argmax()))


class VerdictHead(Head):
    """A head that gives one of a few answers, and withholds it below a threshold."""

    most_wrong: ClassVar[float]  # the share of held-out answers that may be given and wrong
    threshold: Tensor

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        self.register_buffer("threshold", torch.tensor(SILENT))

    def answers(self, example: Example) -> list[tuple[Verdict, str]]:
        """Return each of its verdicts on a document that has a label, with that label."""
        raise NotImplementedError

    def score(self, examples: Sequence[Example]) -> Scores:
        answers = [answer for example in examples for answer in self.answers(example)]
        return {
            "accuracy": mean(verdict.best == label for verdict, label in answers),
            "right": mean(verdict.label == label for verdict, label in answers),
            "wrong": mean(verdict.label not in (None, label) for verdict, label in answers),
            "of": len(answers),
        }

    def calibrate(self, examples: Sequence[Example]) -> Scores:
        """Set the lowest threshold, from a half up, that keeps the wrong answers to `most_wrong`."""
        answers = [answer for example in examples for answer in self.answers(example)]
        if len(answers) < FEWEST_TO_CALIBRATE:
            return {}
        wrong = sorted((verdict.confidence for verdict, label in answers if verdict.best != label), reverse=True)
        withheld = wrong[int(self.most_wrong * len(answers)) :]
        self.threshold.fill_(max(0.5, withheld[0] + 1e-3 if withheld else 0))
        return {"threshold": float(self.threshold)}
