"""The sentences, beside the holding and the order, that a one-page note needs."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import Example, Labels, Scores
from gnnrr.network.heads.choice import ChoiceHead


class BriefHead(ChoiceHead):
    name = field = "brief"
    most = 12

    def target(self, labels: Labels, document: DocumentFeatures) -> Tensor | None:
        target = torch.zeros(len(document.spans))
        target[labels.sentences("brief")] = 1
        return target if target.any() else None

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        return nn.functional.binary_cross_entropy_with_logits(output, target, reduction="sum") / target.sum()

    def probabilities(self, output: Tensor) -> Tensor:
        return output.sigmoid()

    def hits(self, example: Example) -> list[float]:
        return [
            share for index, share in self.ranked(self.probabilities(example.output)).items() if example.target[index]
        ]

    def score(self, examples: Sequence[Example]) -> Scores:
        """Take from each document as many sentences as are labelled."""
        sizes = [int(one.target.sum()) for one in examples]
        right = sum(
            int(one.target[one.output.topk(size).indices].sum()) for one, size in zip(examples, sizes, strict=True)
        )
        return {"labelled_among_ours": right / sum(sizes), "of": sum(sizes)}
