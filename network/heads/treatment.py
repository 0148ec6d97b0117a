"""What the court did with each case that it cites, from all the mentions of that case together."""

from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.law.outcomes import ADVERSE, TREATMENTS
from gnnrr.network.batch import Reading
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import FEWEST_TO_CALIBRATE, SILENT, Example, Head, Labels, Scores
from gnnrr.network.heads.cited import UNKNOWN, among_candidates, evidence, evidence_loss, labelled_cases, pooled
from gnnrr.network.heads.verdicts import Verdict, score_verdicts, threshold_for

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

_ADVERSE = [TREATMENTS.index(name) for name in ADVERSE]
# The worst errors, as shares of the held-out cases that were really followed, and that were really set aside.
_FOLLOWED_CALLED_ADVERSE = 0.015
_ADVERSE_CALLED_FOLLOWED = 0.06


class TreatmentHead(Head):
    name = "treatment"
    field = "precedents"
    thresholds: Tensor  # for each treatment

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        self.classifier = nn.Linear(config.passage_size, 1 + len(TREATMENTS))
        self.register_buffer("thresholds", torch.full((len(TREATMENTS),), SILENT))

    def target(self, labels: Labels, document: DocumentFeatures) -> Tensor | None:
        """Return (cases, 2): each one's treatment, and the sentence that shows it."""
        target = torch.full((len(document.cases or ()), 2), UNKNOWN)
        for case, sentence, item in labelled_cases(labels, "precedents", document):
            if item.get("treatment") in TREATMENTS:
                target[case] = torch.tensor([TREATMENTS.index(item["treatment"]), sentence])
        return target if (target[:, 0] != UNKNOWN).any() else None

    def forward(self, reading: Reading) -> Tensor:
        """Return (cases, candidates, 1 + treatments): how well each sentence shows the treatment, and which."""
        return among_candidates(self.classifier(reading.cases).float(), reading)

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        treatments = nn.functional.cross_entropy(pooled(output), target[:, 0], ignore_index=UNKNOWN)
        return treatments + evidence_loss(output, target[:, 1], document) / 2

    def predict(self, output: Tensor, document: DocumentFeatures) -> list[Verdict]:
        """The two adverse treatments are near each other, so the likelier has the probability of both."""
        verdicts = []
        for chances, sentence in zip(pooled(output).softmax(1).tolist(), evidence(output, document), strict=True):
            lesser, greater = sorted(_ADVERSE, key=chances.__getitem__)
            chances[greater] += chances[lesser]
            best = chances.index(max(chances))
            label = TREATMENTS[best] if chances[best] >= self.thresholds[best] else None
            verdicts.append(Verdict(label, TREATMENTS[best], chances[best], sentence))
        return verdicts

    def _answers(self, examples: Sequence[Example]) -> list[tuple[Verdict, str]]:
        answers = []
        for one in examples:
            pairs = zip(self.predict(one.output, one.document), one.target[:, 0].tolist(), strict=True)
            answers += [(verdict, TREATMENTS[label]) for verdict, label in pairs if label != UNKNOWN]
        return answers

    def score(self, examples: Sequence[Example]) -> Scores:
        answers = self._answers(examples)
        scores = score_verdicts(answers)
        for name, labels in (("followed", ("followed",)), ("adverse", ADVERSE)):
            if calls := [verdict.label for verdict, label in answers if label in labels]:
                scores[f"{name}_called_followed"] = fmean(call == "followed" for call in calls)
                scores[f"{name}_called_adverse"] = fmean(call in ADVERSE for call in calls)
        return scores

    def calibrate(self, examples: Sequence[Example]) -> Scores:
        answers = self._answers(examples)
        if len(answers) < FEWEST_TO_CALIBRATE:
            return {}

        def threshold(called: Sequence[str], labelled: Sequence[str], share: float) -> float:
            verdicts = [verdict for verdict, label in answers if label in labelled]
            return threshold_for((one.confidence for one in verdicts if one.best in called), share * len(verdicts))

        self.thresholds.fill_(threshold_for((), 0))
        self.thresholds[TREATMENTS.index("followed")] = threshold(["followed"], ADVERSE, _ADVERSE_CALLED_FOLLOWED)
        self.thresholds[_ADVERSE] = threshold(ADVERSE, ["followed"], _FOLLOWED_CALLED_ADVERSE)
        return {"thresholds": dict(zip(TREATMENTS, self.thresholds.tolist(), strict=True))}
