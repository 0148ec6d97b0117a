"""Whether each sentence is someone else's words, set out verbatim, with or without marks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.network.batch import Reading
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import Example, Head, Labels, Scores

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

# The head learns a correction to what the marks say, so that one with little training goes by them.
_MARKS_LOGIT = 2.0


class QuotedHead(Head):
    name = field = "quoted"
    default_weight = 0.15
    is_local = True

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        self.classifier = nn.Linear(config.joined_size, 1)

    def target(self, labels: Labels, document: DocumentFeatures) -> Tensor | None:
        if labels.fields.get("quoted") is None:
            return None
        target = torch.zeros(len(document.spans))
        target[labels.sentences("quoted")] = 1
        return target

    def forward(self, reading: Reading) -> Tensor:
        """Return a logit for each sentence."""
        marks = torch.where(torch.tensor(reading.document.marked), _MARKS_LOGIT, -_MARKS_LOGIT)
        return self.classifier(self.dropout(reading.joined))[:, 0].float() + marks.to(reading.joined.device)

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        return nn.functional.binary_cross_entropy_with_logits(output, target)

    def predict(self, output: Tensor, document: DocumentFeatures) -> list[bool]:
        return (output > 0).tolist()

    def score(self, examples: Sequence[Example]) -> Scores:
        found = torch.cat([one.output for one in examples]) > 0
        labelled = torch.cat([one.target for one in examples]) > 0
        return {"f1": 2 * int((found & labelled).sum()) / max(int(found.sum() + labelled.sum()), 1)}
