"""Where each sentence stands: in which of the court's paragraphs, and whether inside a quotation."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from gnnrr.text.normalising import NormalText, Span, normalise
from gnnrr.text.paragraphs import find_paragraphs
from gnnrr.text.quotations import Quotations
from gnnrr.text.structure import Part, parts_of


def locate(
    text: str,
    spans: Sequence[Span],
    block_quotes: Sequence[Span] = (),
    quotations_marked: Sequence[Span] = (),
    normal: NormalText | None = None,
    parts: Sequence[Part] | None = None,
) -> list[tuple[str | None, bool]]:
    """Each sentence's paragraph number, and whether it is quoted. Each judgment of a text has numbers of its own.

    Each depends on the other: quoted numbers are not the court's, and the court's next number ends a quotation.
    """
    normal, parts = normal or normalise(text), parts or parts_of(text)
    flat, ends = normal.flat, [end for _, end in spans]
    sentences = [flat[start:end].strip() for start, end in normal.from_original(spans).tolist()]
    quotations = Quotations(text, spans, sentences, block_quotes, quotations_marked)
    marked, numbers = quotations.flags(), dict[int, str | None]()
    edges = [*(bisect_left(ends, part.start + 1) for part in parts), len(spans)]
    for part, (first, last) in zip(parts, pairwise(edges), strict=True):
        own = find_paragraphs(sentences[first:last], marked[first:last]) if part.is_judgment else {}
        numbers |= {first: None} | {first + index: number for index, number in own.items()}
    number, places = None, []
    for index, quoted in enumerate(quotations.flags([index for index, own in numbers.items() if own])):
        number = numbers.get(index, number)
        places.append((number, quoted))
    return places
