"""The properties of a Word file's paragraphs and runs: their own, or else their styles'."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

MAIN = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
NAMESPACES = {"w": MAIN}
_QUOTE_INDENT = 400  # twentieths of a point
_TWENTIETHS = {"": 1, "pt": 20, "pc": 240, "pi": 240, "in": 1440, "cm": 567, "mm": 56.7}


def tag(name: str) -> str:
    return name.replace("w:", f"{{{MAIN}}}")


def value_of(element: Element | None, path: str, attribute: str = "w:val") -> str | None:
    found = None if element is None else element.find(path, NAMESPACES)
    return None if found is None else found.get(tag(attribute))


def by_id(root: Element | None, path: str, attribute: str) -> dict[str | None, Element]:
    return {} if root is None else {one.get(tag(attribute)): one for one in root.iterfind(path, NAMESPACES)}


def is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get(tag("w:val")) not in ("0", "false", "off")


def _twentieths(length: str | None) -> float:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?)([a-z]*)", length or "")
    return float(match[1]) * _TWENTIETHS.get(match[2], 0) if match else 0


class Styles:
    def __init__(self, styles: Element | None) -> None:
        self.named = by_id(styles, "w:style", "w:styleId")
        self._inherited: dict[tuple[str | None, str | None], dict[str, Element]] = {}

    def _styled(self, name: str | None, path: str) -> Iterator[Element]:
        """Yield the property in a style, and in those that it is based on."""
        for _ in range(10):  # styles may be based on each other in a ring
            if name not in self.named:
                return
            yield from self.named[name].findall(path, NAMESPACES)
            name = value_of(self.named[name], "w:basedOn")

    def of_run(self, properties: Element | None, paragraph: Element) -> dict[str, Element]:
        """Return by tag the properties of a run or a paragraph's mark: its own, its style's, or its paragraph's."""
        names = value_of(properties, "w:rStyle"), value_of(paragraph, "w:pPr/w:pStyle")
        if names not in self._inherited:
            settings = [setting for name in names for setting in self._styled(name, "w:rPr/*")]
            self._inherited[names] = {setting.tag: setting for setting in reversed(settings)}
        return self._inherited[names] | {setting.tag: setting for setting in (() if properties is None else properties)}

    def of_paragraph(self, paragraph: Element, path: str, *attributes: str) -> str | None:
        """`attributes` are names for one thing; the default is `w:val`."""
        path = f"w:pPr/{path}"
        settings = chain(paragraph.findall(path, NAMESPACES), self._styled(value_of(paragraph, "w:pPr/w:pStyle"), path))
        values = (setting.get(tag(attribute)) for setting in settings for attribute in attributes or ["w:val"])
        return next((value for value in values if value is not None), None)

    def is_inset(self, paragraph: Element) -> bool:
        sides = ("w:start", "w:left"), ("w:end", "w:right")
        return all(_twentieths(self.of_paragraph(paragraph, "w:ind", *side)) >= _QUOTE_INDENT for side in sides)
