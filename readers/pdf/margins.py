"""Remove what stands beside the text or across it: a report's letters, line numbers, signatures and watermarks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from gnnrr.readers.pdf.body import Body
from gnnrr.readers.pdf.page import Aside, Line, Page

Placed = tuple[Line, Aside]

_SIGNED = re.compile(r"\b(?:digitally|signed|signature|signing)\b|\d\d:\d\d:\d\d", re.IGNORECASE)
_PARAGRAPH_NUMBER = re.compile(r"[(\[]?\w{1,3}(?:\.\d\d?){0,2}[.)\]]{0,2}")
_LARGE = 1.6  # times the body's size


def _words(placed: Placed) -> str:
    return placed[0].text[placed[1].start : placed[1].end]


def _column(page: Page, body: Body) -> tuple[float, float]:
    """The edges of this page's text, which odd and even pages may have apart."""
    lefts, rights = Counter[int](), []
    for line in page.lines:
        if not line.turn and line.right - line.left > (body.right - body.left) / 2 and len(line.text) > 30:
            lefts[round(next((a.rest for a in line.asides if a.start == 0), line.left) / 3)] += 1
            rights.append(next((a.rest for a in line.asides if a.start and a.end == len(line.text)), line.right))
    if not rights:
        return body.left, body.right
    common = [left for left, count in lefts.items() if 5 * count >= max(lefts.values())]
    return 3 * min(common), sorted(rights)[len(rights) * 9 // 10]


def _outside(page: Page, body: Body) -> list[Placed]:
    """Down the page."""
    left, right = _column(page, body)
    placed = ((line, aside) for line in page.lines if not line.turn for aside in [*line.asides, line.whole()])
    beside = [item for item in placed if item[1].right < left - 2 or item[1].left > right + 2]
    return sorted(beside, key=lambda item: -item[0].baseline)


def _interrupts(placed: Placed, page: Page) -> bool:
    """It stands by the middle of a sentence, where no number or letter of the court's would."""
    line, aside = placed
    beside = (other.text for other in page.lines if other is not line and abs(other.baseline - line.baseline) < 3)
    return bool(aside.start) or (line.text[aside.end :].lstrip() or next(beside, ""))[:1].islower()


def _letters(pages: Sequence[Page], outside: Sequence[list[Placed]]) -> Iterator[Placed]:
    """A to H, down page after page. An old scan's are often misread, so then any lone sign beside the text goes."""
    runs = [[item for item in items if re.fullmatch("[A-H]", _words(item))] for items in outside]
    rising = [
        (page, run)
        for page, run in zip(pages, runs, strict=True)
        if len(run) >= 4 and sorted(map(_words, run)) == list(map(_words, run))
    ]
    if any(len(run) >= 7 or any(_interrupts(item, page) for item in run) for page, run in rising):
        for page, items, run in zip(pages, outside, runs, strict=True):
            for item in items:
                in_line = any(abs(item[1].left - other[1].left) < 6 for other in run)
                if item in run or (
                    in_line
                    and len(_words(item)) == 1
                    and (not _words(item).isdigit() or _interrupts(item, page) or _words(item) in "08")
                ):
                    yield item


def _line_numbers(pages: Sequence[Page], outside: Sequence[list[Placed]]) -> Iterator[Placed]:
    """They go up evenly, whatever the sentences do. Bare paragraph numbers hang there too, but not in mid-sentence."""
    runs = [[item for item in items if re.fullmatch(r"\d{1,4}", _words(item))] for items in outside]
    steps = Counter(int(_words(b)) - int(_words(a)) for run in runs for a, b in pairwise(run))
    inside = sum(_interrupts(item, page) for page, run in zip(pages, runs, strict=True) for item in run)
    if (
        steps.total() >= 2
        and max(steps[1], steps[5], steps[10]) >= 0.8 * steps.total()
        and 5 * inside >= sum(map(len, runs))
    ):
        yield from (item for run in runs for item in run)


def _signatures(outside: Sequence[list[Placed]], body: Body) -> Iterator[Placed]:
    """A digital signature is a block of small, short lines, in whatever order they are stored."""
    for items in outside:
        small = [
            item
            for item in items
            if abs(item[1].size - body.size) > 0.5 or not _PARAGRAPH_NUMBER.fullmatch(_words(item))
        ]
        heights = [item[0].baseline for item in small if _SIGNED.search(_words(item))]
        yield from (item for item in small if any(abs(item[0].baseline - height) < 70 for height in heights))


def _watermarks(pages: Sequence[Page], body: Body) -> Iterator[Placed]:
    """Large type that is pale, or stands at one place on page after page."""
    places: dict[tuple[str, int], list[Placed]] = defaultdict(list)
    for page in pages:
        for line in page.lines:
            for aside in line.asides or [line.whole()]:
                if aside.size > _LARGE * body.size:
                    places[_words((line, aside)), round(aside.left / 10)].append((line, aside))
    for items in places.values():
        if items[0][1].pale or len({line.page for line, _ in items}) >= max(2, len(pages) / 2):
            yield from items


def _drop(pages: Sequence[Page], found: Iterable[Placed]) -> None:
    reached: dict[int, int] = {}  # in each line, where the last cut began
    for line, aside in sorted(found, key=lambda item: (-item[1].start, -item[1].end)):
        if aside.end <= reached.get(id(line), len(line.text)):
            reached[id(line)] = aside.start
            line.drop(aside)
        elif aside.start == 0 and aside.left == line.left and aside.end > len(line.text):
            line.text = ""
    for page in pages:
        page.drop_empty()


def clear_margins(pages: Sequence[Page], body: Body) -> None:
    _drop(pages, _watermarks(pages, body))  # first, since one may have joined something in a margin
    outside = [_outside(page, body) for page in pages]
    _drop(pages, [*_letters(pages, outside), *_line_numbers(pages, outside), *_signatures(outside, body)])
