"""A page as its lines, with their places and sizes. Lengths are in points, from the lower left corner as it is read."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple


@dataclass(frozen=True)
class Aside:
    """A stretch of a line that may not belong to it: a letter or number at one end, or words in another size."""

    start: int
    end: int
    left: float
    right: float
    size: float
    rest: float  # the edge that the line would have without it
    pale: bool = False


class Gap(NamedTuple):
    """A space in a line that is wide enough to hold something, or to part two columns."""

    offset: int  # of the text after it
    left: float
    right: float


@dataclass
class Line:
    page: int  # from 1
    text: str
    left: float
    right: float
    baseline: float
    size: float
    raised: list[tuple[int, int]] = field(default_factory=list)  # superscript digits and signs in `text`
    turn: int = 0  # degrees from the page's other lines
    anchors: list[tuple[int, int]] = field(default_factory=list)  # an offset in `text`, and a footnote's index
    asides: list[Aside] = field(default_factory=list)
    pale: bool = False  # grey or see-through; known only of large type
    resumes: bool = False  # something that was removed stood before it, so the gap there means nothing
    gaps: list[Gap] = field(default_factory=list)
    is_field: bool = False  # of a form

    def whole(self) -> Aside:
        return Aside(0, len(self.text), self.left, self.right, self.size, self.left, self.pale)

    def cut(self, start: int, end: int) -> None:
        """Take out some of the text, with the space beside it. The line may be left empty."""
        if rest := self.text[end:]:
            end += len(rest) - len(rest.lstrip()) if not start or self.text[start - 1].isspace() else 0
        if end == len(self.text):
            start = len(self.text[:start].rstrip())

        def moved(offset: int) -> int:
            return offset if offset <= start else max(start, offset - (end - start))

        self.text = self.text[:start] + self.text[end:]
        self.raised = [(moved(a), moved(b)) for a, b in self.raised if moved(a) < moved(b)]
        self.gaps = [gap._replace(offset=moved(gap.offset)) for gap in self.gaps]
        self.anchors = [(moved(offset), index) for offset, index in self.anchors]
        self.asides = [
            replace(a, start=moved(a.start), end=moved(a.end)) for a in self.asides if moved(a.start) < moved(a.end)
        ]

    def split_at(self, x: float) -> "list[Line] | None":
        """Return its parts on either side of `x`, or None if its words cross there."""
        if not self.left < x < self.right:
            return [self]
        gap = next((gap for gap in self.gaps if gap.left <= x <= gap.right and 0 < gap.offset < len(self.text)), None)
        if gap is None:
            return None
        first, second = replace(self, right=gap.left, gaps=[]), replace(self, left=gap.right, gaps=[])
        first.cut(gap.offset, len(self.text))
        second.cut(0, gap.offset)
        return [part for part in (first, second) if part.text]

    def take(self, other: "Line") -> bool:
        """Put `other` into the gap where it stands, or after the end. Return False if it stands over words."""
        x = other.left + other.size / 2
        ending = Gap(len(self.text), self.right, float("inf"))
        gap = next((gap for gap in [*self.gaps, ending] if gap.left - self.size / 2 <= x <= gap.right), None)
        if gap is None:
            return False
        before, after = self.text[: gap.offset].rstrip(), self.text[gap.offset :].lstrip()
        before += "" if other.text[0] in ".,;:)" or not before else " "
        words = other.text + ("" if after[:1] in ".,;:)" else " ")
        shift = len(before + words + after) - len(self.text)
        self.text = before + words + after
        self.raised = [(a, b) if a < gap.offset else (a + shift, b + shift) for a, b in self.raised]
        self.raised = sorted(self.raised + [(a + len(before), b + len(before)) for a, b in other.raised])
        self.gaps = [one if one.offset < gap.offset else one._replace(offset=one.offset + shift) for one in self.gaps]
        self.right = max(self.right, other.right)
        self.is_field = other.is_field
        self.asides = []
        return True

    def drop(self, aside: Aside) -> None:
        if aside.start == 0:
            self.left = aside.rest
        elif aside.end == len(self.text):
            self.right = aside.rest
        self.cut(aside.start, aside.end)


@dataclass
class Page:
    lines: list[Line]
    height: float = 0.0
    pictured: bool = False  # most of it is an image
    is_scan: bool = False  # its words are in that image
    has_hidden: bool = False  # words that it stores and does not show have been left out
    damaged: bool = False
    by_ocr: bool = False

    def drop_empty(self) -> None:
        self.lines = [line for line in self.lines if line.text]
