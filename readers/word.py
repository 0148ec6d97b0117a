"""Read a DOCX file as Word shows it: with its automatic numbers, tables and accepted changes."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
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

    def get(self, paragraph: Element, path: str, attribute: str = "w:val") -> str | None:
        value, name = _value(paragraph, f"w:pPr/{path}", attribute), _value(paragraph, "w:pPr/w:pStyle")
        for _ in range(10):  # styles may be based on each other in a ring
            if value is not None or name not in self.styles:
                break
            value, name = _value(self.styles[name], f"w:pPr/{path}", attribute), _value(self.styles[name], "w:basedOn")
        return value

    def is_quotation(self, paragraph: Element) -> bool:
        indents = (self.get(paragraph, "w:ind", side) or "" for side in ("w:left", "w:right"))
        both_sides = all(indent.isdecimal() and int(indent) >= _QUOTE_INDENT for indent in indents)
        return both_sides or "Quote" in (_value(paragraph, "w:pPr/w:pStyle") or "")

    def number(self, paragraph: Element) -> str:
        list_id, depth = self.get(paragraph, "w:numPr/w:numId"), int(self.get(paragraph, "w:numPr/w:ilvl") or 0)
        design_id = _value(self.lists.get(list_id), "w:abstractNumId")
        levels = _by_id(self.designs.get(design_id), "w:lvl", "w:ilvl")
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


def _shown(paragraph: Element) -> Iterator[Element]:
    walk = etree.iterwalk(paragraph, events=("start",))
    for _, element in walk:
        if element.tag in _UNSEEN:
            walk.skip_subtree()
        else:
            yield element


def _write(body: Element, parts: dict[str, Element]) -> Content:
    flow, formats = Flow(), _Formats(parts.get("styles"), parts.get("numbering"))
    notes = {
        qn(f"w:{kind}Reference"): _by_id(parts.get(f"{kind}s"), f"w:{kind}", "w:id") for kind in ("footnote", "endnote")
    }
    text_tag, breaks = qn("w:t"), (qn("w:br"), qn("w:cr"))
    for paragraph in body.iter(qn("w:p")):
        if next(paragraph.iterancestors(_FALLBACK), None) is not None:
            continue  # a second copy of a text box, for old versions of Word
        start = flow.length
        flow.space("\n\n")
        flow.write(formats.number(paragraph))
        for element in _shown(paragraph):
            if element.tag == text_tag or element.tag in _SIGNS:
                flow.write(_SIGNS.get(element.tag) or element.text or "")
            elif element.tag in breaks:
                flow.space("\n")
            elif element.tag in notes and (note := notes[element.tag].pop(element.get(qn("w:id")), None)) is not None:
                lines = ("".join(e.text or "" for e in _shown(p) if e.tag == text_tag) for p in note.iter(qn("w:p")))
                marker = str(len(flow.footnotes) + 1)
                flow.footnotes.append(
                    {"marker": marker, "text": " ".join(lines).strip(), "page": None, "anchor": flow.length}
                )
        if formats.is_quotation(paragraph):
            flow.quote_since(start)
    return flow.content()


def read_word(data: bytes) -> Content:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "[Content_Types].xml" not in archive.namelist():
                raise InputError("unsupported", "it is an archive, not a DOCX; unpack it, or save the text as DOCX")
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
