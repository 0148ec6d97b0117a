"""The supervised contrastive loss: algorithm 1's sampler, and eq. 12."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.network.batch import Reading
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import Head

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig


def sample_sentences(labels: Tensor, groups: int, draws: int, generator: torch.Generator | None = None) -> Tensor:
    """Algorithm 1: `groups` times, pick one of the document's roles and draw `draws` of its sentences.

    A sentence repeats within a draw only when its role has too few. Returns (groups * draws,) indices.
    """
    labels = labels.cpu()
    roles = labels.unique()
    drawn = []
    for role in roles[torch.randint(len(roles), (groups,), generator=generator)]:
        members = (labels == role).nonzero()[:, 0]
        shuffled = members[torch.randperm(len(members), generator=generator)]
        drawn.append(shuffled[torch.arange(draws) % len(members)])
    return torch.cat(drawn)


def anchor_losses(z: Tensor, labels: Tensor, temperature: float, with_positives: bool) -> Tensor:
    """Eq. 12 for each anchor that has a positive and a negative: (samples, size), (samples,) -> (anchors,)."""
    negatives = labels[:, None] != labels
    positives = ~negatives & ~torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    anchors = negatives.any(1) & positives.any(1)
    similarity, negatives, positives = (z @ z.T)[anchors].float() / temperature, negatives[anchors], positives[anchors]
    rivals = negatives | positives if with_positives else negatives
    log_denominator = similarity.masked_fill(~rivals, -torch.inf).logsumexp(1)
    return log_denominator - (similarity * positives).sum(1) / positives.sum(1)


class ContrastiveHead(Head):
    """Pull together the sentences of one document that share a role, with z_i = W e_i at unit length."""

    name = "contrastive"
    target_name = "role"

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        self.config = config
        self.projection = nn.Linear(config.joined_size, config.contrastive_size, bias=False)

    def forward(self, reading: Reading) -> Tensor:
        return reading.joined

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        """Return the mean over anchors, or 0 if there is none."""
        config = self.config
        # Outside training the sample is fixed, so that a document's loss is too.
        generator = None if self.training else torch.Generator().manual_seed(0)
        drawn = sample_sentences(target, config.contrastive_groups, config.contrastive_draws, generator).to(
            output.device
        )
        # Dropout comes after the draw, so a sentence drawn twice gets two masks.
        z = nn.functional.normalize(self.projection(self.dropout(output.index_select(0, drawn))), dim=-1)
        losses = anchor_losses(z, target[drawn], config.temperature, config.contrastive_denominator == "all")
        return losses.sum() / max(len(losses), 1)
