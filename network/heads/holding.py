"""The holding: a choice among the document's sentences."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.network.batch import Reading
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import FEWEST_TO_CALIBRATE, SILENT, Example, Head, Labels, Scores, choice_loss

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

HOLDING_SIZE = 5
_GIVEN_UP = 0.03  # the share of held-out hits that the threshold may cost


class HoldingHead(Head):
    name = field = "holding"
    threshold: Tensor

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        self.classifier = nn.Linear(config.joined_size, 1)
        self.register_buffer("threshold", torch.tensor(SILENT))

    def target(self, labels: Labels, document: DocumentFeatures) -> Tensor | None:
        """The nth sentence of the labelled holding has the weight 1/n."""
        target = torch.zeros(len(document.spans))
        for rank, index in enumerate(labels.sentences("holding"), 1):
            target[index] = 1 / rank
        return target if target.any() else None

    def forward(self, reading: Reading) -> Tensor:
        """Return (sentences, 1): each one's score."""
        return self.classifier(self.dropout(reading.joined)).float()

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        return choice_loss(output[:, 0], target)

    def _ranked(self, output: Tensor) -> dict[int, float]:
        shares, order = output[:, 0].softmax(0).sort(descending=True, stable=True)
        return dict(zip(order[:HOLDING_SIZE].tolist(), shares[:HOLDING_SIZE].tolist(), strict=True))

    def predict(self, output: Tensor, document: DocumentFeatures) -> dict[int, float]:
        """Return the best sentences' indices, best first, each with its probability."""
        return {index: share for index, share in self._ranked(output).items() if share >= self.threshold}

    def _hits(self, examples: Sequence[Example]) -> list[float]:
        """Return the probability of each first labelled sentence that is among our best."""
        return [share for one in examples if (share := self._ranked(one.output).get(int(one.target.argmax())))]

    def score(self, examples: Sequence[Example]) -> Scores:
        return {"first_among_ours": len(self._hits(examples)) / len(examples), "of": len(examples)}

    def calibrate(self, examples: Sequence[Example]) -> Scores:
        hits = sorted(self._hits(examples))
        if len(hits) < FEWEST_TO_CALIBRATE:
            return {}
        # One of several equally good sentences must not be withheld for having only its share.
        self.threshold.fill_(min(hits[int(_GIVEN_UP * len(hits))], 1 / (2 * HOLDING_SIZE)))
        return {"threshold": float(self.threshold)}
