"""Read a DOCX file as Word shows it: with its automatic numbers, tables and accepted changes."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from lxml import etree

from gnnrr.readers.document import Content
from gnnrr.readers.errors import MAX_BYTES, InputError
from gnnrr.readers.flow import Flow, list_number

MAX_UNPACKED = 2 * MAX_BYTES
_QUOTE_INDENT = 400  # twentieths of a point

Element: TypeAlias = etree._Element
_W = {"w": nsmap["w"]}
_LIST_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_SIGNS = {qn("w:tab"): " ", qn("w:ptab"): " ", qn("w:noBreakHyphen"): "-"}
_UNSEEN = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), qn("w:txbxContent")}
_RUN = qn("w:r")
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


def _value(element: Element | None, path: str, attribute: str = "w:val") -> str | None:
    found = None if element is None else element.find(path, _W)
    return None if found is None else found.get(qn(attribute))


def _by_id(root: Element | None, tag: str, attribute: str) -> dict[str | None, Element]:
    return {} if root is None else {element.get(qn(attribute)): element for element in root.iterfind(tag, _W)}


class _Formats:
    """A paragraph's properties, its own or its style's, and the numbers that Word counts but does not store."""

    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        self.styles = _by_id(styles, "w:style", "w:styleId")
        self.lists = _by_id(numbering, "w:num", "w:numId")
        self.designs = _by_id(numbering, "w:abstractNum", "w:abstractNumId")
        self.counts: dict[str | None, dict[int, int]] = {}
        self.begun: set[tuple[str | None, int]] = set()

    def _styled(self, name: str | None, path: str) -> Iterator[Element]:
        """The property in a style, and in those that it is based on."""
        for _ in range(10):  # styles may be based on each other in a ring
            if name not in self.styles:
                return
            yield from self.styles[name].findall(path, _W)
            name = _value(self.styles[name], "w:basedOn")

    def is_hidden(self, properties: Element | None, paragraph: Element) -> bool:
        """Of a run or a paragraph's mark: by its own properties, its character style's, or its paragraph style's."""
        own = [] if properties is None else properties.findall("w:vanish", _W)
        styles = _value(properties, "w:rStyle"), _value(paragraph, "w:pPr/w:pStyle")
        setting = next(chain(own, *(self._styled(name, "w:rPr/w:vanish") for name in styles)), None)
        return setting is not None and setting.get(qn("w:val")) not in ("0", "false", "off")

    def _design(self, list_id: str | None) -> str | None:
        """A list's design may only name a list style, which has the real one."""
        design_id = _value(self.lists.get(list_id), "w:abstractNumId")
        if link := _value(self.designs.get(design_id), "w:numStyleLink"):
            styled = _value(self.lists.get(_value(self.styles.get(link), "w:pPr/w:numPr/w:numId")), "w:abstractNumId")
            linked = (name for name, design in self.designs.items() if _value(design, "w:styleLink") == link)
            return next(linked, styled)
        return design_id

    def get(self, paragraph: Element, path: str, attribute: str = "w:val") -> str | None:
        settings = chain(
            paragraph.findall(f"w:pPr/{path}", _W), self._styled(_value(paragraph, "w:pPr/w:pStyle"), f"w:pPr/{path}")
        )
        return next((value for setting in settings if (value := setting.get(qn(attribute))) is not None), None)

    def is_inset(self, paragraph: Element) -> bool:
        indents = (self.get(paragraph, "w:ind", side) or "" for side in ("w:left", "w:right"))
        return all(indent.isdecimal() and int(indent) >= _QUOTE_INDENT for indent in indents)

    def number(self, paragraph: Element) -> str:
        list_id, depth = self.get(paragraph, "w:numPr/w:numId"), int(self.get(paragraph, "w:numPr/w:ilvl") or 0)
        design_id = self._design(list_id)
        levels = _by_id(self.designs.get(design_id), "w:lvl", "w:ilvl")
        levels |= _by_id(self.lists.get(list_id), "w:lvlOverride/w:lvl", "w:ilvl")
        if (level := levels.get(str(depth))) is None:
            return ""
        if _value(level, "w:numFmt") == "bullet":
            return "• "
        counts = self.counts[design_id] = {d: n for d, n in self.counts.get(design_id, {}).items() if d <= depth}
        restart = _value(_by_id(self.lists[list_id], "w:lvlOverride", "w:ilvl").get(str(depth)), "w:startOverride")
        if restart and (list_id, depth) not in self.begun:
            counts[depth] = int(restart)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else int(_value(level, "w:start") or 1)
        self.begun.add((list_id, depth))

        def written(match: re.Match[str]) -> str:
            style = _value(levels.get(str(int(match[1]) - 1)), "w:numFmt") or ""
            return list_number(counts.get(int(match[1]) - 1, 1), _LIST_STYLES.get(style, "1"))

        return re.sub(r"%(\d)", written, _value(level, "w:lvlText") or "") + " "


def _shown(paragraph: Element, formats: _Formats) -> Iterator[Element]:
    walk = etree.iterwalk(paragraph, events=("start",))
    for _, element in walk:
        if element.tag in _UNSEEN or (element.tag == _RUN and formats.is_hidden(element.find("w:rPr", _W), paragraph)):
            walk.skip_subtree()
        else:
            yield element


def _is_gone(paragraph: Element) -> bool:
    """In a deleted row of a table, or in the second copy of a text box that is kept for old versions of Word."""
    rows = paragraph.iterancestors(qn("w:tr"))
    return next(paragraph.iterancestors(_FALLBACK), None) is not None or any(
        r.find("w:trPr/w:del", _W) is not None for r in rows
    )


def _write(body: Element, parts: dict[str, Element]) -> Content:
    flow, formats = Flow(), _Formats(parts.get("styles"), parts.get("numbering"))
    notes = {
        qn(f"w:{kind}Reference"): _by_id(parts.get(f"{kind}s"), f"w:{kind}", "w:id") for kind in ("footnote", "endnote")
    }
    text_tag, breaks = qn("w:t"), (qn("w:br"), qn("w:cr"))
    elements: list[Element] = []
    paragraphs = [paragraph for paragraph in body.iter(qn("w:p")) if not _is_gone(paragraph)]
    for paragraph in paragraphs:
        elements += _shown(paragraph, formats)
        # A paragraph whose mark is deleted or hidden runs on into the next, and has no number of its own.
        mark = paragraph.find("w:pPr/w:rPr", _W)
        joined = formats.is_hidden(mark, paragraph) or (mark is not None and any(part.tag in _UNSEEN for part in mark))
        if joined and (paragraph is not paragraphs[-1] or not any(element.tag == text_tag for element in elements)):
            continue
        start = flow.length
        flow.space("\n\n")
        flow.write(formats.number(paragraph))
        for element in elements:
            if element.tag == text_tag or element.tag in _SIGNS:
                flow.write(_SIGNS.get(element.tag) or element.text or "")
            elif element.tag in breaks:
                flow.space("\n")
            elif element.tag in notes and (note := notes[element.tag].pop(element.get(qn("w:id")), None)) is not None:
                lines = (
                    "".join(e.text or "" for e in _shown(p, formats) if e.tag == text_tag) for p in note.iter(qn("w:p"))
                )
                marker = str(len(flow.footnotes) + 1)
                flow.footnotes.append(
                    {"marker": marker, "text": " ".join(lines).strip(), "page": None, "anchor": flow.length}
                )
        elements = []
        if (styled := "Quote" in (_value(paragraph, "w:pPr/w:pStyle") or "")) or formats.is_inset(paragraph):
            flow.quote_since(start, certain=styled)
    return flow.content()


def read_word(data: bytes) -> Content:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "[Content_Types].xml" not in archive.namelist():
                raise InputError("unsupported", "it is an office file, but not a DOCX; save the text as DOCX")
            sizes = {member.filename: member.file_size for member in archive.infolist()}
        if (
            sum(sizes.values()) > MAX_UNPACKED
            or sum(n for name, n in sizes.items() if name.endswith(".xml")) > MAX_BYTES
        ):
            raise InputError(
                "too_large",
                f"it unpacks to over the limit of {MAX_BYTES // 10**6} MB of XML or {MAX_UNPACKED // 10**6} MB in all; "
                "save it as text",
            )
        document = docx.Document(io.BytesIO(data))
        parts = {
            kind: parse_xml(link.target_part.blob)
            for link in document.part.rels.values()
            if (kind := link.reltype.rpartition("/")[2]) in ("styles", "numbering", "footnotes", "endnotes")
        }
        return _write(document.element, parts)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError("cut_off", "the DOCX is cut off or damaged; download or copy it again") from None
    except (OpcError, KeyError, ValueError, RuntimeError, etree.XMLSyntaxError):
        raise InputError("damaged", "it is not a sound DOCX, or nests too deeply; save it again from Word") from None
