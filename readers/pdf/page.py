"""A page as its lines, with their places and sizes. Lengths are in points, from the lower left corner as it is read."""

from dataclasses import dataclass, field, replace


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
        self.anchors = [(moved(offset), index) for offset, index in self.anchors]
        self.asides = [
            replace(a, start=moved(a.start), end=moved(a.end)) for a in self.asides if moved(a.start) < moved(a.end)
        ]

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
    damaged: bool = False
    by_ocr: bool = False

    def drop_empty(self) -> None:
        self.lines = [line for line in self.lines if line.text]
