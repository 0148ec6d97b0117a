"""Measure the court's own running text, against which headers, footnotes and quotations stand out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gnnrr.readers.pdf.page import Line


@dataclass(frozen=True)
class Body:
    size: float
    left: float
    right: float

    def is_smaller(self, line: Line) -> bool:
        return line.size < 0.96 * self.size

    def is_inset(self, line: Line) -> bool:
        """Indented, and in smaller type or short of the right margin."""
        return line.left > self.left + self.size / 2 and (self.is_smaller(line) or line.right < self.right - self.size)


def measure_body(lines: Sequence[Line]) -> Body:
    """The commonest style is not always the court's: it may quote more than it writes. The widest common one is."""
    styles: Counter[tuple[float, int]] = Counter()
    for line in lines:
        styles[line.size, round(line.right / 20)] += len(line.text)
    most = max(styles.values())
    common = [style for style, count in styles.items() if count >= most / 5]
    widest = max(reach for _, reach in common)
    size, reach = max((style for style in common if style[1] == widest), key=styles.__getitem__)
    members = [line for line in lines if (line.size, round(line.right / 20)) == (size, reach)]
    left = Counter(round(line.left) for line in members).most_common(1)[0][0]
    return Body(size, left, max(line.right for line in members))
