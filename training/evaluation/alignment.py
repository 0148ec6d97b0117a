"""Carry spans from one reading of a file to another, which may have dropped or kept other lines."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from gnnrr.text.normalising import Span

_WORD = re.compile(r"[^\W_]+")
_ANCHOR = 4  # words


def _increasing(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of them, not always adjacent, whose second numbers rise."""
    tails: list[int] = []
    before: list[int] = []
    for index, (_, second) in enumerate(pairs):
        length = bisect_left(tails, second, key=lambda tail: pairs[tail][1])
        before.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [index]
    chain, index = [], tails[-1] if tails else -1
    while index >= 0:
        chain.append(pairs[index])
        index = before[index]
    return chain[::-1]


def _anchors(words: Sequence[str]) -> dict[tuple[str, ...], int]:
    runs = list(zip(*(words[shift:] for shift in range(_ANCHOR)), strict=False))
    counts = Counter(runs)
    return {run: index for index, run in enumerate(runs) if counts[run] == 1}


class Alignment:
    """Runs of words that occur once in each text are paired, and the words between those by `difflib`."""

    def __init__(self, source: str, target: str) -> None:
        self.same = source == target
        ours, self.targets = ([] if self.same else list(_WORD.finditer(text)) for text in (source, target))
        first, second = ([match[0].casefold() for match in matches] for matches in (ours, self.targets))
        known = _anchors(second)
        fixed = _increasing([(index, known[run]) for run, index in _anchors(first).items() if run in known])
        pairs = list(fixed)
        for (a, b), (c, d) in pairwise([(-1, -1), *fixed, (len(first), len(second))]):
            if c - a > 1 and d - b > 1:
                blocks = SequenceMatcher(
                    None, first[a + 1 : c], second[b + 1 : d], autojunk=False
                ).get_matching_blocks()
                pairs += [(a + 1 + i + k, b + 1 + j + k) for i, j, size in blocks for k in range(size)]
        self.pairs = sorted((ours[i].start(), j) for i, j in pairs)

    def __call__(self, start: int, end: int) -> Span | None:
        """From the first to the last of its words that the target has; None if it has none of them."""
        if self.same:
            return start, end
        inside = self.pairs[bisect_left(self.pairs, (start,)) : bisect_left(self.pairs, (end,))]
        return (self.targets[inside[0][1]].start(), self.targets[inside[-1][1]].end()) if inside else None
