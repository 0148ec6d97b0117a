"""Find the passages that a court quotes, by their marks, their layout and the words that introduce them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from gnnrr.results.places import filled, paragraph_openings
from gnnrr.text.normalising import Span, normalise
from gnnrr.text.quotations import LONGEST_QUOTATION, mostly_within, quotation_pairs

Spans = Sequence[Span]
_INTRODUCTION = re.compile(
    r"\b(?:held|observ(?:ed|ing|ations?)|opined|reads?|reproduced?|extract(?:ed|s)?|quoted?|provides|runs|laid down"
    r"|(?:has|had|have|it was|it is) (?:said|stated)|holds|observes|lays down|states|says|ruled|rules|explained"
    r"|reiterated|summari[sz]ed)\b[^.:]{0,100}(?::|(?:under|follows|below|thus),?) ?-{0,3}$"
    r"|\b(?:holds|held|lays down|laid down|observe[sd]|opine[sd]|states|says|ruled)(?: that)? ?(?:,|-+)$"
)
_OWN_WORDS = re.compile(r"\b(?:[Ww]e|I) (?:\w+,? ){0,3}(?:hold|direct|order|conclude)\b|\bit is (?:\w+ )?held\b", re.I)
_ITEM = re.compile(r"\(\w{1,4}\)|\w{1,3}[.)] |Provided\b|Explanation\b|[xX*.]{3}")


class Quotations:
    """`sentences` are `spans` normalised. `blocks` are set off by layout, and `marked` are quotations by markup."""

    def __init__(self, text: str, spans: Spans, sentences: Sequence[str], blocks: Spans, marked: Spans = ()) -> None:
        self.text, self.sentences, self.blocks, self.marked = text, sentences, sorted(blocks), marked
        self.spans = [
            (end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())) for start, end in spans
        ]

    def flags(self, paragraphs: Sequence[int] | None = None) -> list[bool]:
        """Whether each sentence is quoted. No quotation runs on into a sentence that opens one of `paragraphs`.

        Until those are known, only quotations whose end is marked, or shown by the layout, count.
        """
        fences = sorted([*(self.spans[index][0] for index in paragraphs or ()), len(self.text)])
        pairs = dict(quotation_pairs(self.text, fences))
        passages = [*pairs.items(), *self.marked, *self._passages(pairs, fences, guess=paragraphs is not None)]
        return mostly_within(self.spans, passages, len(self.text))

    def _starts_line(self, index: int) -> bool:
        gap = self.text[max(0, self.spans[index - 1][1]) : self.spans[index][0]]
        return "\n" in gap or "\r" in gap

    def _introduced(self, index: int) -> bool:
        lead = self.sentences[index - 1][-200:] if index else ""
        if lead.endswith((":", ":-", ": -")) and self.sentences[index].startswith("'"):
            return True
        return bool(_INTRODUCTION.search(lead)) and not _OWN_WORDS.search(lead)

    def _passages(self, pairs: dict[int, int], fences: list[int], guess: bool) -> Iterator[Span]:
        """Quotations whose marks are missing, or do not say where they end."""
        reached = 0
        for index, (start, end) in enumerate(self.spans):
            marked = self.sentences[index].startswith('"')
            if start < reached or start >= end or not (marked or self._introduced(index)):
                continue
            fence_at = bisect_left(fences, start)
            if fences[fence_at] == start:
                continue
            block = bisect_right(self.blocks, (start, len(self.text))) - 1
            if block >= 0 and start < self.blocks[block][1]:
                reached = self.blocks[block][1]
            elif start in pairs or not guess:
                continue
            else:
                reached = self._paragraphs_end(index, fences[fence_at])
            reached = min(reached, fences[fence_at])
            yield start, reached

    def _paragraphs_end(self, first: int, fence: int) -> int:
        """The end of this paragraph, and of those after it that are items of a list or open with a mark again."""
        last, limit = first, min(fence, self.spans[first][0] + LONGEST_QUOTATION)
        while last + 1 < len(self.spans) and self.spans[last + 1][0] < limit:
            following = self.sentences[last + 1]
            if self.sentences[last].endswith(('."', '?"')):
                break
            if self._starts_line(last + 1) and not (following.startswith('"') or _ITEM.match(following)):
                break
            last += 1
        return max(self.spans[first][1], self.spans[last][1])


def locate(text: str, spans: Spans, blocks: Spans = (), marked: Spans = ()) -> tuple[list[str | None], list[bool]]:
    """Return each sentence's paragraph, and whether it is quoted. The court's next number ends a quotation."""
    quotations = Quotations(text, spans, normalise(text).pieces(spans), blocks, marked)
    openings = paragraph_openings(text, spans, quotations.flags())
    return filled(openings, len(spans)), quotations.flags([index for index, number in openings.items() if number])
