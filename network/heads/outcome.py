"""How the case ended, or that it has no decision. Attention finds the sentences that say so."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.law.outcomes import OUTCOMES
from gnnrr.network.batch import Reading
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import Example, Labels, choice_loss
from gnnrr.network.heads.verdicts import Verdict, VerdictHead, pooled, verdict_of

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

NO_DECISION = "no_decision"
CLASSES = (*OUTCOMES, NO_DECISION)


class OutcomeHead(VerdictHead):
    name = field = "outcome"
    most_wrong = 0.04

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        self.classifier = nn.Linear(config.joined_size, 1 + len(CLASSES))

    def target(self, labels: Labels, document: DocumentFeatures) -> Tensor | None:
        """Return the class's index, and then 1 for each sentence that states the decision and 0 for the others."""
        outcome = labels.fields.get("outcome") or (NO_DECISION if labels.fields.get("decision") == [] else None)
        if outcome is None:
            return None
        if outcome not in CLASSES:
            raise ValueError(f"its outcome is {outcome!r}, not one of {', '.join(OUTCOMES)}")
        states_it = torch.zeros(len(document.spans), dtype=torch.long)
        states_it[labels.sentences("decision")] = 1
        return torch.cat([torch.tensor([CLASSES.index(outcome)]), states_it])

    def forward(self, reading: Reading) -> Tensor:
        """Return (sentences, 1 + classes): how well each states the decision, and which it would be."""
        return self.classifier(self.dropout(reading.joined)).float()

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        return nn.functional.cross_entropy(pooled(output), target[0]) + choice_loss(output[:, 0], target[1:].float())

    def predict(self, output: Tensor, document: DocumentFeatures) -> Verdict:
        return verdict_of(output, CLASSES, self.threshold)

    def answers(self, example: Example) -> list[tuple[Verdict, str]]:
        return [(self.predict(example.output, example.document), CLASSES[example.target[0]])]
