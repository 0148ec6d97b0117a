"""A head that chooses a few of a document's sentences, best first."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

import torch
from torch import Tensor, nn

from gnnrr.network.batch import Reading
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import EXCLUDED, FEWEST_TO_CALIBRATE, SILENT, Example, Head, Scores

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

_GIVEN_UP = 0.03  # the share of held-out hits that the threshold may cost
_HIGHEST_THRESHOLD = 0.1  # one of several equally good sentences must not be withheld for having only its share


class ChoiceHead(Head):
    most: ClassVar[int]  # sentences that it gives
    threshold: Tensor

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        size = config.passage_size
        self.classifier = nn.Sequential(nn.Linear(config.joined_size, size), nn.GELU(), nn.Linear(size, 1))
        self.register_buffer("threshold", torch.tensor(SILENT))

    def forward(self, reading: Reading) -> Tensor:
        """Return each sentence's score."""
        scores = self.classifier(self.dropout(reading.joined))[:, 0].float()
        return scores if reading.allowed is None else scores.masked_fill(~reading.allowed.to(scores.device), EXCLUDED)

    def probabilities(self, output: Tensor) -> Tensor:
        raise NotImplementedError

    def hits(self, example: Example) -> list[float]:
        """Return the probabilities of the labelled sentences that it should find, and does."""
        raise NotImplementedError

    def ranked(self, shares: Tensor) -> dict[int, float]:
        shares, order = shares.sort(descending=True, stable=True)
        return dict(zip(order[: self.most].tolist(), shares[: self.most].tolist(), strict=True))

    def choose(self, shares: Tensor) -> dict[int, float]:
        """Return the best sentences' indices, best first, each with its probability."""
        return {index: share for index, share in self.ranked(shares).items() if share >= self.threshold}

    def predict(self, output: Tensor, document: DocumentFeatures) -> dict[int, float]:
        return self.choose(self.probabilities(output))

    def calibrate(self, examples: Sequence[Example]) -> Scores:
        hits = sorted(share for example in examples for share in self.hits(example))
        if len(hits) < FEWEST_TO_CALIBRATE:
            return {}
        self.threshold.fill_(min(hits[int(_GIVEN_UP * len(hits))], _HIGHEST_THRESHOLD))
        return {"threshold": float(self.threshold)}
