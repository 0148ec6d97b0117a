"""Pair quotation marks. They are an input to the network, whose `quoted` head decides whose words a sentence is."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from gnnrr.text.normalising import Span

# Marks further apart than this are two strays, not a pair.
LONGEST_QUOTATION = 30_000
_QUOTED_SHARE = 0.6
_MARK = re.compile('[“”"]')


def _opens(text: str, position: int, inside: bool) -> bool:
    if text[position] != '"':
        return text[position] == "“"
    before = text[position - 1 : position] or " "
    after = text[position + 1 : position + 2] or " "
    free_before = before.isspace() or before in "([:-"
    free_after = after.isspace() or after in ",;)]"
    return not inside if free_before == free_after else free_before


def quotation_pairs(text: str, fences: Sequence[int] = ()) -> Iterator[Span]:
    """Yield the span of each pair of marks. None runs across one of `fences`, which are sorted offsets."""
    opened: list[int] = []
    for mark in _MARK.finditer(text):
        position = mark.start()
        is_fenced = opened and bisect_right(fences, opened[-1]) < bisect_right(fences, position)
        if opened and (is_fenced or position - opened[-1] > LONGEST_QUOTATION):
            opened.clear()
        if _opens(text, position, bool(opened)):
            opened.append(position)
        elif opened:
            yield opened.pop(), position + 1


def mostly_within(spans: Sequence[Span], passages: Iterable[Span], size: int) -> list[bool]:
    """Return, for each span of a text of `size` characters, whether most of it lies in `passages`."""
    depth = np.zeros(size + 1, dtype=np.int32)
    for start, end in passages:
        depth[start] += 1
        depth[end] -= 1
    covered = np.concatenate([[0], np.cumsum(depth.cumsum() > 0)])
    return [bool(covered[end] - covered[start] > _QUOTED_SHARE * (end - start) > 0) for start, end in spans]
