"""The holding: the sentences that a law reporter would quote after "Held"."""

from collections.abc import Sequence

import torch
from torch import Tensor

from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import Example, Labels, Scores
from gnnrr.network.heads.choice import ChoiceHead

_SOMEWHERE = -1.0  # in a target: the holding is somewhere among the sentences that have this


class HoldingHead(ChoiceHead):
    name = field = "holding"
    most = 5

    def target(self, labels: Labels, document: DocumentFeatures) -> Tensor | None:
        """The nth sentence of the labelled holding has the weight 1/n. A report's editors name only paragraphs."""
        target = torch.zeros(len(document.spans))
        target[labels.sentences("holding_among")] = _SOMEWHERE
        for rank, index in enumerate(labels.sentences("holding"), 1):
            target[index] = 1 / rank
        return target if target.any() else None

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        shares = output.log_softmax(0)
        if target.max() <= 0:
            return -shares[target == _SOMEWHERE].logsumexp(0)
        weights = target.clamp(min=0)
        return -(shares * weights).sum() / weights.sum()

    def probabilities(self, output: Tensor) -> Tensor:
        return output.softmax(0)

    def hits(self, example: Example) -> list[float]:
        share = self.ranked(self.probabilities(example.output)).get(int(example.target.argmax()))
        return [share] if share and example.target.max() > 0 else []

    def score(self, examples: Sequence[Example]) -> Scores:
        ranked = [one for one in examples if one.target.max() > 0]
        found = sum(len(self.hits(one)) for one in ranked)
        return {"first_among_ours": found / len(ranked), "of": len(ranked)} if ranked else {}
