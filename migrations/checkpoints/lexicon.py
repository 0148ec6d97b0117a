"""A linear model of the roles over each sentence's sub-words and pairs of them, whose scores the network reads."""

import torch
from torch import Tensor, nn

from gnnrr.network.ragged import owners_of, sums

# Odd and unrelated, so that pairs spread evenly over the buckets. Checkpoints depend on them.
_FIRST, _SECOND = 2_654_435_761, 40_503


class Lexicon(nn.Module):
    """Terms are hashed into `size` buckets. It is fitted before the network, and not by its gradient."""

    rarity: Tensor  # (size,): a term's IDF, or 0 if it was hardly seen
    weights: Tensor  # (size, roles)

    def __init__(self, size: int, roles: int) -> None:
        super().__init__()
        self.register_buffer("rarity", torch.zeros(size))
        self.register_buffer("weights", torch.zeros(size, roles))

    def terms(self, input_ids: Tensor, tokens_per_sentence: Tensor) -> tuple[Tensor, Tensor]:
        """(entries,), (entries,): each sentence with each bucket that it holds, once, in order."""
        size, owners, singles = len(self.rarity), owners_of(tokens_per_sentence), (input_ids + 1) * _FIRST
        paired = owners[:-1] == owners[1:]
        hashes = torch.cat([singles, (singles[:-1] + (input_ids[1:] + 1) * _SECOND)[paired]])
        entries = (torch.cat([owners, owners[1:][paired]]) * size + hashes % 1_000_000_007 % size).unique()
        return entries // size, entries % size

    def tf_idf(self, sentences: Tensor, buckets: Tensor) -> Tensor:
        """(entries,): the terms' rarities, at unit length for each sentence."""
        values = self.rarity[buckets].float()
        return values / sums(values**2, sentences, int(sentences.max()) + 1).sqrt().clamp(min=1e-6)[sentences]

    def forward(self, input_ids: Tensor, tokens_per_sentence: Tensor) -> Tensor:
        """(tokens,), (sentences,) -> (sentences, roles)."""
        sentences, buckets = self.terms(input_ids, tokens_per_sentence)
        return sums(
            self.tf_idf(sentences, buckets)[:, None] * self.weights[buckets], sentences, len(tokens_per_sentence)
        )
