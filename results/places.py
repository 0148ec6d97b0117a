"""In which of the court's paragraphs each sentence stands."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from gnnrr.text.normalising import Span, normalise
from gnnrr.text.paragraphs import find_paragraphs
from gnnrr.text.structure import parts_of


def paragraph_openings(text: str, spans: Sequence[Span], quoted: Sequence[bool]) -> dict[int, str | None]:
    """Return the sentences at which the paragraph's number changes. Each judgment of a text has numbers of its own."""
    sentences = normalise(text).pieces(spans)
    parts = parts_of(text)
    ends = [end for _, end in spans]
    edges = [*(bisect_left(ends, part.start + 1) for part in parts), len(spans)]
    openings: dict[int, str | None] = {}
    for part, (first, last) in zip(parts, pairwise(edges), strict=True):
        numbers = find_paragraphs(sentences[first:last], quoted[first:last]) if part.is_judgment else {}
        openings |= {first: None} | {first + index: number for index, number in numbers.items()}
    return openings


def filled(openings: dict[int, str | None], count: int) -> list[str | None]:
    numbers: list[str | None] = []
    for index in range(count):
        numbers.append(openings.get(index, numbers[-1] if numbers else None))
    return numbers


def paragraphs_of(text: str, spans: Sequence[Span], quoted: Sequence[bool]) -> list[str | None]:
    return filled(paragraph_openings(text, spans, quoted), len(spans))
