"""Move footnotes out of the pages, and their marks out of the words."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from gnnrr.readers.pdf.body import Body
from gnnrr.readers.pdf.page import Line, Page

_MARKER = re.compile(r'(\d{1,3}|[*†‡]{1,3})(?:[.)]? |(?=[^\W\d])|(?=[(\[“"‘])|$)')
_FOOT = 0.35  # the share of the page in which a note in the body's type may begin


@dataclass
class Footnote:
    marker: str
    page: int
    lines: list[Line] = field(default_factory=list)  # the first without its marker


def _opening(line: Line, marks: set[str], body: Body) -> tuple[str, int] | None:
    """The marker with which `line` could open a footnote, and where the note's text starts."""
    if (
        line.raised
        and line.text[: line.raised[0][1]].isalnum()
        and line.raised[0][0] <= 3
        and not line.text[0].isalpha()
    ) or (line.raised and line.raised[0][0] == 0):
        start, end = line.raised[0]
        return (
            (line.text[start:end], end)
            if line.text[start:end] in marks or (line.size < 0.9 * body.size and not start)
            else None
        )
    plain = _MARKER.match(line.text)
    # In the body's type, "2. " opens a paragraph.
    is_note = plain and plain[1] in marks and (body.is_smaller(line) or not plain[0].endswith((". ", ") ")))
    return (plain[1], plain.end()) if plain and is_note else None


def _runs_over(note: Footnote, body: Body) -> bool:
    last = note.lines[-1]
    return last.right > body.right - 4 * last.size and not last.text.endswith((".", "”", '"', ")"))


def _first_note(falling: Sequence[Line], openings: Sequence[tuple[str, int] | None], page: Page, body: Body) -> int:
    """Notes fill the foot of the page, and no ordinary text comes below them."""
    first, seen, ordinary = len(falling), set[str](), 0
    for index in reversed(range(len(falling))):
        line, opening = falling[index], openings[index]
        if body.is_smaller(line) and not ordinary:
            is_note = line.size <= max(other.size for other in falling[index + 1 :] or [line]) + 2
        else:
            # In the body's type, a note is low, and its lines are closer than the body's or it does not fill the last.
            below = falling[index:first]
            ends = below[-1].right < body.right - 2 * body.size or below[-1].text.endswith((".", ")"))
            is_note = line.baseline < _FOOT * page.height and index > 0 and ends and len(below) <= 6
        if opening and is_note and opening[0] not in seen:
            first, ordinary = index, 0
            seen.add(opening[0])
        elif not body.is_smaller(line) and (ordinary := ordinary + 1) > 5:
            break
    gap = falling[first - 1].baseline - falling[first].baseline if 0 < first < len(falling) else math.inf
    return (
        first
        if first == len(falling) or body.is_smaller(falling[first]) or falling[first].raised or gap > 1.6 * body.size
        else len(falling)
    )


def _take_notes(page: Page, notes: list[Footnote], body: Body) -> None:
    falling = sorted(page.lines, key=lambda line: -line.baseline)
    marks = {line.text[start:end] for line in falling for start, end in line.raised if start}
    openings = [_opening(line, marks, body) for line in falling]
    first = _first_note(falling, openings, page, body)
    if notes and notes[-1].lines and notes[-1].lines[-1].page == falling[0].page - 1 and _runs_over(notes[-1], body):
        size = notes[-1].lines[-1].size
        while first and falling[first - 1].size == size and body.is_smaller(falling[first - 1]):
            first -= 1
    for line, opening in zip(falling[first:], openings[first:], strict=True):
        if opening:
            line.text = line.text[opening[1] :].strip()
            notes.append(Footnote(opening[0], page=line.page))
        if line.text:  # a marker may have a line to itself
            notes[-1].lines.append(line)
    taken = set(map(id, falling[first:]))
    page.lines = [line for line in page.lines if id(line) not in taken]


def _cut_marks(line: Line, numbers: dict[str, int]) -> None:
    """A raised number with no note on its page, such as the 2 of square metres, stays."""
    text, position = "", 0
    for start, end in line.raised:
        if start and (index := numbers.get(line.text[start:end])) is not None:
            between = line.text[position:start].rstrip()
            text += "" if line.anchors and between == "," else between
            line.anchors.append((len(text), index))
            position = end
    if position:
        line.text, line.raised, line.asides = text + line.text[position:], [], []


def take_footnotes(pages: Sequence[Page], body: Body) -> list[Footnote]:
    notes: list[Footnote] = []
    for page in pages:
        if page.lines:
            known = len(notes)
            _take_notes(page, notes, body)
            numbers = {note.marker: index for index, note in enumerate(notes[known:], known)}
            for line in page.lines:
                _cut_marks(line, numbers)
    return notes
