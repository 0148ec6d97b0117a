"""Which cited cases the judgment says are no longer good law, and who made them so."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.law.outcomes import THIS_COURT
from gnnrr.network.batch import Reading
from gnnrr.network.cases import candidates
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import FEWEST_TO_CALIBRATE, SILENT, Example, Head, Labels, Scores
from gnnrr.network.heads.cited import (
    UNKNOWN,
    among_candidates,
    evidence,
    evidence_loss,
    labelled_cases,
    named_case,
    pooled,
)
from gnnrr.network.heads.verdicts import threshold_for

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

# What is said of a case: nothing, that it overruled another, or that it was overruled, and by whom.
_NOTHING, _OVERRULES, _BY_THIS_COURT, _BY_A_CASE, _BY_UNKNOWN = range(5)
_LEAST_PRECISION = 0.88  # a case that is only disapproved, or is listed twice, counts against it here
_SURE_OF_AUTHOR = 0.6  # below this, who overruled it is left unsaid


@dataclass(frozen=True)
class Overruling:
    case: int
    by: str | None  # a case's name, or `THIS_COURT`
    confidence: float
    sentence: int


def _chances(output: Tensor) -> Tensor:
    return pooled(output).softmax(1)


class OverruledHead(Head):
    name = field = "overruled"
    threshold: Tensor

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        self.classifier = nn.Linear(config.passage_size, 1 + _BY_UNKNOWN + 1)
        self.register_buffer("threshold", torch.tensor(SILENT))

    def target(self, labels: Labels, document: DocumentFeatures) -> Tensor | None:
        """Return (cases, 2): what is said of each, and the sentence that says it."""
        if labels.fields.get("overruled") is None or not document.cases:
            return None
        target = torch.tensor([_NOTHING, UNKNOWN]).repeat(len(document.cases), 1)
        for case, sentence, item in labelled_cases(labels, "overruled", document):
            by = item.get("by") or "unknown"
            kind = {THIS_COURT: _BY_THIS_COURT, "unknown": _BY_UNKNOWN}.get(by, _BY_A_CASE)
            author = named_case(by, document) if kind == _BY_A_CASE else None
            if author is not None and target[author, 0] == _NOTHING:
                target[author] = torch.tensor([_OVERRULES, sentence])
            target[case] = torch.tensor([kind, sentence])
        return target

    def forward(self, reading: Reading) -> Tensor:
        """Return (cases, candidates, 1 + kinds): how well each sentence shows what is said, and what it is."""
        return among_candidates(self.classifier(reading.cases).float(), reading)

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        kinds = nn.functional.cross_entropy(pooled(output), target[:, 0])
        return kinds + evidence_loss(output, target[:, 1], document) / 2

    def _author(self, chances: Tensor, case: int, sentence: int, document: DocumentFeatures) -> str | None:
        """Another case must be named near the sentence, and be read as one that overrules."""
        shares = chances[case] / chances[case, _BY_THIS_COURT:].sum()
        if shares[_BY_THIS_COURT] >= _SURE_OF_AUTHOR:
            return THIS_COURT
        overrules = (chances.argmax(1) == _OVERRULES) & (candidates(document) == sentence).any(1)
        likely = overrules.nonzero()[:, 0].tolist()
        is_clear = shares[_BY_A_CASE] >= _SURE_OF_AUTHOR and len(likely) == 1
        return (document.cases or ())[likely[0]].name if is_clear else None

    def predict(self, output: Tensor, document: DocumentFeatures) -> list[Overruling]:
        chances = _chances(output).cpu()
        confidences = chances[:, _BY_THIS_COURT:].sum(1).tolist()
        return [
            Overruling(case, self._author(chances, case, sentence, document), confidences[case], sentence)
            for case, sentence in enumerate(evidence(output, document))
            if confidences[case] >= self.threshold
        ]

    def _answers(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Return each case's probability of being overruled, and whether it is."""
        confidences = torch.cat([_chances(one.output)[:, _BY_THIS_COURT:].sum(1) for one in examples])
        return confidences, torch.cat([one.target[:, 0] for one in examples]) >= _BY_THIS_COURT

    def score(self, examples: Sequence[Example]) -> Scores:
        confidences, labelled = self._answers(examples)
        likely, flagged = confidences > 0.5, confidences >= self.threshold.cpu()
        return {
            "f1": 2 * int((likely & labelled).sum()) / max(int(likely.sum() + labelled.sum()), 1),
            "found": int((flagged & labelled).sum()),
            "flagged": int(flagged.sum()),
            "of": int(labelled.sum()),
        }

    def calibrate(self, examples: Sequence[Example]) -> Scores:
        """Set the lowest threshold at which enough of the flagged cases are labelled so."""
        confidences, labelled = self._answers(examples) if examples else (torch.empty(0), torch.empty(0))
        if labelled.sum() < FEWEST_TO_CALIBRATE:
            return {}
        errors = confidences[~labelled].tolist()
        for allowed in reversed(range(int(labelled.sum()))):
            self.threshold.fill_(threshold_for(errors, allowed))
            if labelled[confidences >= float(self.threshold)].float().mean() >= _LEAST_PRECISION:
                break
        return {"threshold": float(self.threshold)}
