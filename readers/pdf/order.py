"""Put a page's lines in the order in which they are read, however they are stored.

The page is read from the top. Where things stand side by side, two columns of prose are read one after the other, and
a cause title by its rows. Anything else there, such as the cells of a table, keeps its stored order.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise

from gnnrr.readers.pdf.body import Body
from gnnrr.readers.pdf.page import Line, Page

Block = list[Line]

_SAME_ROW = 0.45  # of the type's size
_WIDEST_LEADING = 2.6  # times the type's size, within a paragraph or a cell
_FEWEST_ROWS = 3  # of full lines, in each of two columns
_ENDED = re.compile(r"[.?!:;][\"”’')\]]{0,3}$")
SIGNED = re.compile(r"\bJUDGE\b|,? J\.?\W?$|(?i:sd/|\bsigned\b|(?:true|certified|web) copy|registrar|court master)")


def _rows(lines: Sequence[Line]) -> list[Block]:
    """Group the lines that share a baseline, from the top."""
    rows: list[Block] = []
    for line in sorted(lines, key=lambda line: -line.baseline):
        if not rows or rows[-1][0].baseline - line.baseline > _SAME_ROW * min(line.size, rows[-1][0].size):
            rows.append([])
        rows[-1].append(line)
    return [sorted(row, key=lambda line: line.left) for row in rows]


def _is_prose(line: Line) -> bool:
    words = line.text.split()
    return sum(word.islower() for word in words) >= max(3, len(words) / 3)


def _fill_gaps(page: Page) -> None:
    """Join to a line what was stored apart but stands in it or beside it, such as a field or a correction."""
    stored = {id(line): number for number, line in enumerate(page.lines)}
    for row in _rows([line for line in page.lines if not line.turn]):
        host = row[0]
        for line in row[1:]:
            is_apart = abs(stored[id(line)] - stored[id(host)]) > 1 and line.left - host.right < 0.8 * host.size
            is_filled = (line.is_field or host.is_field) and line.left - host.right < 3 * host.size
            if (is_apart or is_filled or line.left < host.right) and host.take(line):
                line.text = ""
            elif line.right > host.right:
                host = line
    page.drop_empty()


def _gutters(lines: Sequence[Line], left: float, right: float) -> list[float]:
    """Return the places near the middle at which several lines, or parts of lines, begin."""
    starts = (start for line in lines for start in (line.left, *(gap.right for gap in line.gaps)))
    counts = Counter(round(start / 3) for start in starts if 0.38 < (start - left) / (right - left) < 0.68)
    return [3 * place - 4.5 for place, count in counts.most_common(2) if count >= _FEWEST_ROWS]


def _is_column(lines: Sequence[Line], width: float) -> bool:
    """Whether they are running prose: mostly full lines, as the cells of a table are not."""
    full = [line for line in lines if line.right - line.left > 0.75 * width and _is_prose(line)]
    return len(full) >= max(_FEWEST_ROWS, len(lines) / 2)


def _stands_out(line: Line, gutter: float) -> bool:
    """Whether its gap at the gutter is much its widest."""
    widths = sorted((gap.right - gap.left, gap.left <= gutter <= gap.right) for gap in line.gaps)
    return widths[-1][1] and (len(widths) == 1 or widths[-1][0] > 1.6 * widths[-2][0])


def _as_columns(band: Sequence[Line], gutter: float, left: float, right: float) -> Block | None:
    """Return the left column and then the right, moved over to the left one's margin; or None for other things."""
    parts = [part for line in band for part in line.split_at(gutter) or ()]
    first = [line for line in parts if line.left < gutter]
    second = [line for line in parts if line.left >= gutter]
    if not (_is_column(first, gutter - left) and _is_column(second, right - gutter)):
        return None
    # In justified typewriting, wide spaces may fall under one another by chance.
    joined = [line for line in band if line.left < gutter < line.right]
    if 3 * sum(not _stands_out(line, gutter) for line in joined) > len(joined):
        return None
    shift = min(line.left for line in second) - min(line.left for line in first)
    for line in second:
        line.left -= shift
        line.right -= shift
    first, second = ([line for row in _rows(column) for line in row] for column in (first, second))
    second[0].resumes = True
    return first + second


def _is_parted(gutter: float, row: Block) -> bool:
    return all(line.split_at(gutter) for line in row)


def _columns(lines: Sequence[Line]) -> Block | None:
    """Return the lines in order if some of the page is in two columns. What spans both is read where it stands."""
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    for gutter in _gutters(lines, left, right) if right > left else ():
        ordered, found = [], False
        for is_parted, rows in groupby(_rows(lines), partial(_is_parted, gutter)):
            band = [line for row in rows for line in row]
            columns = _as_columns(band, gutter, left, right) if is_parted else None
            found |= bool(columns)
            ordered += columns or band
        if found:
            return ordered
    return None


def _blocks(lines: Sequence[Line]) -> list[Block]:
    """Group the lines that are stored one after another, and stand one under another."""
    blocks = [[lines[0]]]
    for upper, lower in pairwise(lines):
        is_below = 0 < upper.baseline - lower.baseline <= _WIDEST_LEADING * max(upper.size, lower.size)
        if is_below and lower.left < upper.right and upper.left < lower.right:
            blocks[-1].append(lower)
        else:
            blocks.append([lower])
    return blocks


def _bands(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Group the blocks that stand side by side, from the top. Each band keeps its stored order."""
    bands: list[list[int]] = []
    bottom = 0.0
    for index in sorted(range(len(blocks)), key=lambda index: -blocks[index][0].baseline):
        block = blocks[index]
        if not bands or block[0].baseline < bottom - _SAME_ROW * block[0].size:
            bands.append([])
            bottom = block[-1].baseline
        bands[-1].append(index)
        bottom = min(bottom, block[-1].baseline)
    return ([blocks[index] for index in sorted(band)] for band in bands)


def _is_stored_by_columns(band: Sequence[Block]) -> bool:
    """Whether a table has right-hand cells of two rows stored together. One cell's lines run on; theirs do not."""
    rows = _rows([line for block in band for line in block])
    beside = {id(line) for row in rows for line in row[1:]}
    heights = sorted(row[0].baseline for row in rows)
    for upper, lower in pairwise(line for block in band for line in block):
        if id(upper) in beside and id(lower) in beside and upper.baseline > lower.baseline + upper.size / 2:
            between = bisect_left(heights, upper.baseline - 3) - bisect_right(heights, lower.baseline + 3)
            is_close = upper.baseline - lower.baseline < 1.3 * upper.size
            runs_on = is_close or lower.text[0].islower() or upper.text.endswith(",")
            if between > 0 or not runs_on or lower.text[0] in ":.…-":
                return True
    return False


def _is_stacked(band: Sequence[Block]) -> bool:
    """Whether no line has another beside it, but for short ones: the blocks are interleaved, not side by side."""
    rows = _rows([line for block in band for line in block])
    shared = all(lower[0].left < upper[0].right and upper[0].left < lower[0].right for upper, lower in pairwise(rows))
    apart = all(upper[0].baseline - lower[0].baseline > 0.9 * lower[0].size for upper, lower in pairwise(rows))
    return all(len(row) == 1 for row in rows) and shared and apart


def _in_order(lines: Sequence[Line], is_opening: bool) -> Block:
    ordered: Block = []
    for band in _bands(_blocks(lines)):
        stored = [line for block in band for line in block]
        is_one_row = all(len(block) == 1 for block in band)
        by_rows = len(band) > 1 and (is_one_row or _is_stacked(band) or (is_opening and _is_stored_by_columns(band)))
        ordered += [line for row in _rows(stored) for line in row] if by_rows else stored
    return ordered


def order_lines(page: Page) -> None:
    """Lines that are turned come last. A page that OCR read is in order already."""
    if page.by_ocr:
        return
    _fill_gaps(page)
    if upright := [line for line in page.lines if not line.turn]:
        ordered = _columns(upright) or _in_order(upright, is_opening=upright[0].page == 1)
        page.lines = ordered + [line for line in page.lines if line.turn]


def defer_stamps(lines: Sequence[Line], body: Body) -> list[Line]:
    """Move a signature or a stamp that would stand inside a sentence to the end of that sentence's line."""

    def is_aside(line: Line) -> bool:
        is_off_margin = abs(line.left - body.left) > 3 * body.size or abs(line.size - body.size) > 1
        return bool(line.turn) or (is_off_margin and not _is_prose(line) and len(line.text) < 50)

    def runs_on(upper: Line, lower: Line) -> bool:
        is_full = upper.right > body.right - 2 * body.size and upper.text.rpartition(" ")[2].islower()
        return _is_prose(upper) and not _ENDED.search(upper.text[-5:]) and (is_full or lower.text[0].islower())

    runs = [(aside, list(run)) for aside, run in groupby(lines, is_aside)]
    ordered: Block = []
    waiting: Block = []
    for (aside, run), (_, following) in pairwise([*runs, (False, [])]):
        is_stamp = aside and len(run) <= 6 and any(line.turn or SIGNED.search(line.text) for line in run)
        if is_stamp and ordered and following and not run[0].text[0].islower() and runs_on(ordered[-1], following[0]):
            following[0].resumes = True
            waiting += run
            continue
        for line in run:
            ordered.append(line)
            if waiting and _ENDED.search(line.text[-5:]) and line.right < body.right - body.size:
                for stamp in waiting:
                    stamp.page = line.page
                ordered += waiting
                waiting = []
    for stamp in waiting:
        stamp.page = ordered[-1].page
    return ordered + waiting
