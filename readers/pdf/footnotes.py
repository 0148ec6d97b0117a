"""Move footnotes out of the pages, and their marks out of the words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gnnrr.readers.pdf.body import Body
from gnnrr.readers.pdf.lines import Line, Page

_MARKER = re.compile(r"(\d{1,3}|[*†‡]{1,3})(?:[.)]? |(?=[^\W\d])|(?=[(\[]))")


@dataclass
class Footnote:
    marker: str
    lines: list[Line]  # the first without its marker


def _opening(line: Line, marks: set[str], body: Body) -> tuple[str, int] | None:
    """The marker with which `line` opens a footnote, and where the note's text starts."""
    if line.raised and line.raised[0][0] == 0:
        marker = line.text[: line.raised[0][1]]
        return (marker, len(marker)) if marker in marks or line.size < 0.9 * body.size else None
    plain = _MARKER.match(line.text)
    return (plain[1], plain.end()) if plain and plain[1] in marks and body.is_smaller(line) else None


def _runs_over(note: Footnote, body: Body) -> bool:
    last = note.lines[-1]
    return last.right > body.right - 4 * last.size and not last.text.endswith((".", "”", '"', ")"))


def _take_notes(page: Page, notes: list[Footnote], body: Body) -> None:
    falling = sorted(page.lines, key=lambda line: -line.baseline)
    marks = {line.text[start:end] for line in falling for start, end in line.raised if start}
    openings = [_opening(line, marks, body) for line in falling]
    # Notes fill the foot of the page, and no ordinary text comes below them.
    first = len(falling)
    for index in reversed(range(len(falling))):
        if openings[index] and falling[index].size <= falling[-1].size + 0.5:
            first = index
        elif not body.is_smaller(falling[index]):
            break
    if notes and notes[-1].lines[-1].page == falling[0].page - 1 and _runs_over(notes[-1], body):
        size = notes[-1].lines[-1].size
        while first and falling[first - 1].size == size and body.is_smaller(falling[first - 1]):
            first -= 1
    for line, opening in zip(falling[first:], openings[first:], strict=True):
        if opening:
            line.text = line.text[opening[1] :].strip() or " "
            notes.append(Footnote(opening[0], []))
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
    line.text = text + line.text[position:]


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
