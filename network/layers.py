"""The model's building blocks. Sequences lie end to end, without padding, and come with their lengths."""

import torch
from torch import Tensor, nn

from gnnrr.network.ragged import length_buckets, owners_of, softmax_within, starts_of, sums


class Standardiser(nn.Module):
    """Give each feature the mean 0 and the spread 1 that it had in training.

    A few of RoBERTa's features are fifty times the rest, and dropout on those would drown everything else.
    """

    centre: Tensor
    spread: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))

    def fit(self, samples: Tensor) -> None:
        spread, centre = torch.std_mean(samples, dim=0, correction=0)
        self.centre.copy_(centre)
        self.spread.copy_(spread.clamp(min=1e-3))

    def forward(self, values: Tensor) -> Tensor:
        return torch.addcmul(-self.centre / self.spread, values, 1 / self.spread)


class BiLSTM(nn.Module):
    """A bidirectional LSTM over each sequence, from a zero state.

    It is two one-way LSTMs over buckets of like length, the second reading each sequence reversed. Padding then
    comes last in both and changes nothing. A packed `nn.LSTM` gives the same states, but misses the CPU's fused kernel.
    """

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, size, batch_first=True)
        self.leftward = nn.LSTM(input_size, size, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """(elements, input_size), (sequences,) -> (elements, 2 * size)."""
        owners = owners_of(lengths)
        mirror = (2 * starts_of(lengths) + lengths - 1)[owners] - torch.arange(len(owners), device=owners.device)
        buckets, masks = zip(*length_buckets(lengths, max_elements=16384, min_fill=0.5), strict=True)
        padded = torch.cat([index.flatten() for index in buckets])
        unpadded = torch.cat([mask.flatten() for mask in masks]).nonzero()[:, 0]
        real = torch.empty_like(unpadded).index_copy_(0, padded[unpadded], unpadded)  # each element's padded place

        def run(lstm: nn.LSTM, order: Tensor) -> Tensor:
            parts = inputs.index_select(0, order).to(next(lstm.parameters()).dtype).split([b.numel() for b in buckets])
            states = [lstm(part.view(*b.shape, -1))[0].flatten(0, 1) for part, b in zip(parts, buckets, strict=True)]
            return torch.cat(states)

        # Under bf16 autocast, the CPU's kernel crashes without AVX-512, and cuDNN's runs in fp16 with no loss scaling.
        with torch.autocast(inputs.device.type, enabled=False):
            rightward = run(self.rightward, padded).index_select(0, real)
            leftward = run(self.leftward, mirror[padded]).index_select(0, real[mirror])
        return torch.cat([rightward, leftward], dim=-1)


class AttentionPooling(nn.Module):
    """Pool a sentence's tokens once for each context vector, and project the results to s_i (eq. 3)."""

    def __init__(self, token_size: int, heads: int, context_size: int, output_size: int) -> None:
        super().__init__()
        self.keys = nn.Linear(token_size, context_size)
        self.contexts = nn.Linear(context_size, heads, bias=False)
        self.output = nn.Linear(heads * token_size, output_size)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """(tokens, token_size), (sentences,) -> (sentences, output_size)."""
        owners, count = owners_of(lengths), len(lengths)
        weights = softmax_within(self.contexts(self.keys(tokens).tanh()), owners, count)
        pooled = [sums(weight[:, None] * tokens, owners, count) for weight in weights.unbind(1)]
        return self.output(torch.cat(pooled, dim=-1))


class LabelShiftEncoder(nn.Module):
    """Read [pair(i-1, i); s_i; pair(i, i+1)] with a BiLSTM (eq. 1), where pair(a, b) = [a - b; a * b]."""

    def __init__(self, sentence_size: int, size: int) -> None:
        super().__init__()
        self.lstm = BiLSTM(5 * sentence_size, size)

    def forward(self, sentences: Tensor, lengths: Tensor) -> Tensor:
        """(sentences, sentence_size), (documents,) -> (sentences, 2 * size)."""
        following = sentences.roll(-1, 0)
        ahead = torch.cat([sentences - following, sentences * following], dim=-1)
        ahead = ahead.index_fill(0, lengths.cumsum(0) - 1, 0)  # no pair spans two documents
        return self.lstm(torch.cat([ahead.roll(1, 0), sentences, ahead], dim=-1), lengths)
