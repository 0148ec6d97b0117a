"""Work on sequences of different lengths that lie end to end in one tensor."""

from collections.abc import Iterator

import torch
from torch import Tensor


def starts_of(lengths: Tensor) -> Tensor:
    return lengths.cumsum(0) - lengths


def owners_of(lengths: Tensor) -> Tensor:
    """For each element, the number of its sequence: [2, 1] -> [0, 0, 1]."""
    return torch.repeat_interleave(lengths)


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
