"""Work on sequences of different lengths that lie end to end in one tensor."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor


def starts_of(lengths: Tensor) -> Tensor:
    return lengths.cumsum(0) - lengths


def owners_of(lengths: Tensor) -> Tensor:
    """For each element, the number of its sequence: [2, 1] -> [0, 0, 1]."""
    return torch.repeat_interleave(lengths)


def shift_words(word_of_token: Tensor, first_word: int) -> Tensor:
    """Number the words from `first_word`. A special token keeps its -1."""
    return torch.where(word_of_token >= 0, word_of_token + first_word, word_of_token)


def sums(values: Tensor, owners: Tensor, count: int) -> Tensor:
    """(elements, ...), (elements,) -> (count, ...): the sum of each owner's elements."""
    return values.new_zeros(count, *values.shape[1:]).index_add_(0, owners, values)


def maxima(values: Tensor, owners: Tensor, count: int) -> Tensor:
    """(elements, size), (elements,) -> (count, size): each owner's greatest values, or 0 for one that has none."""
    empty = values.new_zeros(count, values.shape[1])
    return empty.scatter_reduce(0, owners[:, None].expand_as(values), values, "amax", include_self=False)


def softmax_within(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    """(elements, heads), (elements,) -> (elements, heads): a softmax over each owner's elements."""
    peaks = scores.new_zeros(count, scores.shape[1])
    peaks.scatter_reduce_(0, owners[:, None].expand_as(scores), scores.detach(), "amax", include_self=False)
    weights = (scores - peaks.index_select(0, owners)).exp()
    return weights / sums(weights, owners, count).index_select(0, owners)


def word_means(tokens: Tensor, word_of_token: Tensor) -> Tensor:
    """Each word as the mean of its sub-words (eq. 4): (tokens, size), (tokens,) -> (words, size)."""
    rows = word_of_token + 1  # row 0 takes the special tokens
    counts = rows.bincount()
    return sums(tokens, rows, len(counts))[1:] / counts[1:, None].clamp(min=1)


def length_buckets(lengths: Tensor, max_elements: int, min_fill: float) -> Iterator[tuple[Tensor, Tensor]]:
    """Group sequences of like length, as (sequences, longest) element indices and a mask of the real ones.

    A bucket holds at most `max_elements`, padding included (or one sequence), and its shortest sequence is at
    least `min_fill` of its longest. Padding repeats a sequence's last index.
    """
    sizes, order = lengths.sort(descending=True, stable=True)
    starts, sorted_sizes = starts_of(lengths)[order], sizes.tolist()
    first = 0
    while first < len(sorted_sizes):
        longest, last = sorted_sizes[first], first + 1
        stop = min(len(sorted_sizes), first + max_elements // longest)
        while last < stop and sorted_sizes[last] >= min_fill * longest:
            last += 1
        steps, size = torch.arange(longest, device=lengths.device), sizes[first:last, None]
        yield starts[first:last, None] + steps.minimum(size - 1), steps < size
        first = last


@dataclass(frozen=True)
class Piece:
    """A run of whole sentences of one document, as slices of a batch's tensors."""

    document: int
    sentences: slice
    windows: slice
    tokens: slice
    words: slice


def cut_pieces(
    sentences_per_document: Tensor,
    tokens_per_sentence: Tensor,
    tokens_per_window: Tensor,
    words_per_sentence: Tensor,
    max_tokens: int,
) -> Iterator[Piece]:
    """Cut each document about every `max_tokens`, counted from its own start, so that its batch does not matter."""
    documents, token_starts = owners_of(sentences_per_document), starts_of(tokens_per_sentence)
    within = token_starts - token_starts[starts_of(sentences_per_document)][documents]
    keys, sizes = torch.stack([documents, within // max_tokens]).unique_consecutive(dim=1, return_counts=True)
    last = sizes.cumsum(0) - 1
    token_ends = tokens_per_sentence.cumsum(0)[last]
    window_ends = torch.searchsorted(tokens_per_window.cumsum(0), token_ends) + 1
    starts = [0, 0, 0, 0]
    for document, *ends in torch.stack(
        [keys[0], last + 1, window_ends, token_ends, words_per_sentence.cumsum(0)[last]]
    ).T.tolist():
        yield Piece(document, *map(slice, starts, ends))
        starts = ends
