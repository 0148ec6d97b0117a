"""The paragraph numbers that Word counts but does not store (ECMA-376, 17.9)."""

import re

from gnnrr.readers.flow import list_number
from gnnrr.readers.word_styles import Element, Styles, by_id, is_on, value_of

_LIST_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


def _written(count: int, number_format: str | None) -> str:
    if number_format == "decimalZero":
        return f"{count:02}"
    return "" if number_format == "none" else list_number(count, _LIST_STYLES.get(number_format or "", "1"))


class Numbering:
    """Ask it for every paragraph's number in turn. Lists of one design count together."""

    def __init__(self, numbering: Element | None, styles: Styles) -> None:
        self.styles = styles
        self.lists = by_id(numbering, "w:num", "w:numId")
        self.designs = by_id(numbering, "w:abstractNum", "w:abstractNumId")
        self.counts: dict[str | None, dict[int, int]] = {}
        self.begun: set[tuple[str | None, int]] = set()

    def _design(self, list_id: str | None) -> str | None:
        """A list's design may only name a list style, which has the real one."""
        design_id = value_of(self.lists.get(list_id), "w:abstractNumId")
        if link := value_of(self.designs.get(design_id), "w:numStyleLink"):
            styled_list = value_of(self.styles.named.get(link), "w:pPr/w:numPr/w:numId")
            linked = (name for name, design in self.designs.items() if value_of(design, "w:styleLink") == link)
            return next(linked, value_of(self.lists.get(styled_list), "w:abstractNumId"))
        return design_id

    def _depth(self, paragraph: Element, levels: dict[int, Element]) -> int:
        """A level may claim a paragraph's style, which then need not name the level."""
        if (depth := self.styles.of_paragraph(paragraph, "w:numPr/w:ilvl")) is not None:
            return int(depth)
        style = value_of(paragraph, "w:pPr/w:pStyle")
        return next((depth for depth, level in levels.items() if style and value_of(level, "w:pStyle") == style), 0)

    def _count(self, list_id: str | None, levels: dict[int, Element], depth: int) -> dict[int, int]:
        """Count a paragraph, and return each level's count. A level above that has had no paragraph starts too."""
        counts = self.counts.setdefault(self._design(list_id), {})
        overrides = by_id(self.lists[list_id], "w:lvlOverride", "w:ilvl")
        for own in range(depth + 1):
            override = value_of(overrides.get(str(own)), "w:startOverride")
            if own not in counts or (override and (list_id, own) not in self.begun):
                counts[own] = int(override or value_of(levels.get(own), "w:start") or 0)
            elif own == depth:
                counts[own] += 1
            self.begun.add((list_id, own))
        for deeper in [own for own in counts if own > depth]:
            restarted_by = int(value_of(levels.get(deeper), "w:lvlRestart") or deeper)  # so many levels from the top
            if depth < restarted_by:
                del counts[deeper]
        return counts

    def number(self, paragraph: Element) -> str:
        list_id = self.styles.of_paragraph(paragraph, "w:numPr/w:numId")
        named = by_id(self.designs.get(self._design(list_id)), "w:lvl", "w:ilvl")
        named |= by_id(self.lists.get(list_id), "w:lvlOverride/w:lvl", "w:ilvl")
        levels = {int(depth): level for depth, level in named.items() if depth and len(depth) == 1}
        depth = self._depth(paragraph, levels)
        if (level := levels.get(depth)) is None:
            return ""
        if value_of(level, "w:numFmt") == "bullet":
            return "• "
        counts = self._count(list_id, levels, depth)
        is_legal = is_on(level.find("{*}isLgl"))  # every level in Arabic numerals

        def written(match: re.Match[str]) -> str:
            own = int(match[1]) - 1
            number_format = value_of(levels.get(own), "w:numFmt")
            return _written(counts.get(own, 1), None if is_legal and number_format != "decimalZero" else number_format)

        return re.sub(r"%(\d)", written, value_of(level, "w:lvlText") or "") + " "
