"""The supervised contrastive loss: algorithm 1's sampler, and eq. 12."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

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


class ContrastiveLoss(nn.Module):
    """Pull together the sentences of one document that share a role, with z_i = W e_i at unit length."""

    def __init__(self, config: "GnnrrConfig", input_size: int) -> None:
        super().__init__()
        self.config = config
        self.dropout = nn.Dropout(config.dropout)
        self.projection = nn.Linear(input_size, config.contrastive_size, bias=False)

    def forward(self, sentences: Tensor, labels: Tensor, lengths: Tensor) -> Tensor:
        """(sentences, input_size), (sentences,), (documents,) -> the mean over anchors, or 0 if there is none."""
        config, losses = self.config, []
        for states, roles in zip(sentences.split(lengths.tolist()), labels.split(lengths.tolist()), strict=True):
            # Outside training the sample is fixed, so that a document's loss is too.
            generator = None if self.training else torch.Generator().manual_seed(0)
            drawn = sample_sentences(roles, config.contrastive_groups, config.contrastive_draws, generator)
            drawn = drawn.to(states.device)
            # Dropout comes after the draw, so a sentence drawn twice gets two masks.
            z = nn.functional.normalize(self.projection(self.dropout(states.index_select(0, drawn))), dim=-1)
            losses.append(anchor_losses(z, roles[drawn], config.temperature, config.contrastive_denominator == "all"))
        anchors = torch.cat(losses)
        return anchors.sum() / max(len(anchors), 1)
