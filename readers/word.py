"""Read a Word file as Word shows it: with its automatic numbers, tables and accepted changes."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from itertools import groupby

from lxml import etree

from gnnrr.readers.document import Content
from gnnrr.readers.errors import MAX_BYTES, InputError
from gnnrr.readers.flow import Flow
from gnnrr.readers.word_numbers import Numbering
from gnnrr.readers.word_styles import MAIN, NAMESPACES, Element, Styles, by_id, is_on, tag, value_of

MAX_UNPACKED = 2 * MAX_BYTES

_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SIGNS = {tag("w:tab"): " ", tag("w:ptab"): " ", tag("w:noBreakHyphen"): "-"}
_UNSEEN = {tag("w:del"), tag("w:moveFrom"), tag("w:pPr"), tag("w:txbxContent")}
_VANISH, _STRIKES = tag("w:vanish"), (tag("w:strike"), tag("w:dstrike"))
_BREAKS = tag("w:br"), tag("w:cr")
_NOTES = {tag("w:footnoteReference"): "footnote", tag("w:endnoteReference"): "endnote"}
_RUN, _TEXT, _FIELD = tag("w:r"), tag("w:t"), tag("w:ffData")

Shown = tuple[Element, bool]  # something in a run, and whether that is raised


def _setting(settings: dict[str, Element], name: str, attribute: str = "w:val") -> str | None:
    return value_of(settings.get(tag(name)), ".", attribute)


def _is_blacked_out(settings: dict[str, Element]) -> bool:
    """Letters of the automatic colour turn white on black shading, but stay black under a highlight."""
    colour = _setting(settings, "w:color")
    if _setting(settings, "w:highlight") == "black":
        return colour in (None, "auto", "000000")
    return colour == _setting(settings, "w:shd", "w:fill") == "000000"


def _shown(paragraph: Element, styles: Styles, flow: Flow) -> Iterator[Shown]:
    walk = etree.iterwalk(paragraph, events=("start",))
    is_raised = False
    for _, element in walk:
        if element.tag in _UNSEEN:
            walk.skip_subtree()
        elif element.tag != _RUN:
            yield element, is_raised
        else:
            settings = styles.of_run(element.find("w:rPr", NAMESPACES), paragraph)
            is_raised = _setting(settings, "w:vertAlign") == "superscript"
            if _is_blacked_out(settings):
                flow.hide("".join(element.itertext()))
                walk.skip_subtree()
            elif any(is_on(settings.get(name)) for name in (_VANISH, *_STRIKES)):
                walk.skip_subtree()


def _words(element: Element) -> str:
    """Return what an element shows. A list or a tick box of a form stores only its state."""
    if element.tag == _TEXT:
        return element.text or ""
    if element.tag == _FIELD and (choices := element.findall("w:ddList/w:listEntry", NAMESPACES)):
        chosen = value_of(element, "w:ddList/w:result") or value_of(element, "w:ddList/w:default") or 0
        return choices[min(int(chosen), len(choices) - 1)].get(tag("w:val"), "")
    if element.tag == _FIELD and (box := element.find("w:checkBox", NAMESPACES)) is not None:
        state = box.findall("w:checked", NAMESPACES) or box.findall("w:default", NAMESPACES)
        return "☒" if state and is_on(state[0]) else "☐"
    return _SIGNS.get(element.tag, "")


def _is_gone(paragraph: Element) -> bool:
    """In a deleted row of a table, or in the second copy of a text box that is kept for old versions of Word."""
    is_copy = next(paragraph.iterancestors(_FALLBACK), None) is not None
    return is_copy or any(row.find("w:trPr/w:del", NAMESPACES) is not None for row in paragraph.iterancestors("{*}tr"))


def _runs_on(paragraph: Element, styles: Styles) -> bool:
    """A paragraph whose mark is deleted or hidden runs on into the next, and has no number of its own."""
    settings = styles.of_run(paragraph.find("w:pPr/w:rPr", NAMESPACES), paragraph)
    return is_on(settings.get(_VANISH)) or bool(settings.keys() & _UNSEEN)


class _Writer:
    def __init__(self, parts: dict[str, Element]) -> None:
        self.flow = Flow()
        self.styles = Styles(parts.get("styles"))
        self.numbering = Numbering(parts.get("numbering"), self.styles)
        self.notes = {kind: by_id(parts.get(f"{kind}s"), f"w:{kind}", "w:id") for kind in _NOTES.values()}

    def _note(self, reference: Element) -> None:
        if (note := self.notes[_NOTES[reference.tag]].pop(reference.get(tag("w:id")), None)) is not None:
            paragraphs = (_shown(paragraph, self.styles, self.flow) for paragraph in note.iter(tag("w:p")))
            text = " ".join("".join(_words(element) for element, _ in shown) for shown in paragraphs).strip()
            marker = str(len(self.flow.footnotes) + 1)
            self.flow.footnotes.append({"marker": marker, "text": text, "page": None, "anchor": self.flow.length})

    def _paragraph(self, paragraph: Element, shown: list[Shown]) -> None:
        flow = self.flow
        start = flow.length
        flow.space("\n\n")
        number = self.numbering.number(paragraph)
        if any(_words(element).strip() for element, _ in shown) or paragraph.find(".//w:t", NAMESPACES) is None:
            flow.write(number)  # not that of a paragraph that is all struck out
        told = (one for one in shown if _words(one[0]) or one[0].tag in _BREAKS or one[0].tag in _NOTES)
        for is_raised, run in groupby(told, lambda one: one[1] and one[0].tag == _TEXT):
            elements = [element for element, _ in run]
            if is_raised:
                flow.write_raised("".join(map(_words, elements)))
                continue
            for element in elements:
                if element.tag in _BREAKS:
                    flow.space("\n")
                elif element.tag in _NOTES:
                    self._note(element)
                else:
                    flow.write(_words(element))
        is_styled = "Quote" in (value_of(paragraph, "w:pPr/w:pStyle") or "")
        if is_styled or self.styles.is_inset(paragraph):
            flow.quote_since(start, certain=is_styled)

    def content(self, body: Element) -> Content:
        shown: list[Shown] = []
        paragraphs = [paragraph for paragraph in body.iter(tag("w:p")) if not _is_gone(paragraph)]
        for paragraph in paragraphs:
            shown += _shown(paragraph, self.styles, self.flow)
            is_last = paragraph is paragraphs[-1] and any(element.tag == _TEXT for element, _ in shown)
            if is_last or not _runs_on(paragraph, self.styles):
                self._paragraph(paragraph, shown)
                shown = []
        return self.flow.content()


def _parsed(archive: zipfile.ZipFile, name: str) -> Element:
    """A Strict file differs, for our purpose, only in its namespace."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(archive.read(name).replace(_STRICT, MAIN.encode()), parser)


def _related(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """Return the names of the parts that `part` refers to, by their kinds. The package itself is ""."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    links = _parsed(archive, listing) if listing in archive.namelist() else ()
    targets = {link.get("Type", "").rpartition("/")[2]: link.get("Target", "") for link in links}
    return {kind: posixpath.normpath(posixpath.join("/", folder, target))[1:] for kind, target in targets.items()}


def _check_package(archive: zipfile.ZipFile) -> None:
    if "[Content_Types].xml" not in archive.namelist():
        raise InputError("unsupported", "it is an office file, but not a DOCX; save the text as DOCX")
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    if sum(sizes.values()) > MAX_UNPACKED or sum(n for name, n in sizes.items() if name.endswith(".xml")) > MAX_BYTES:
        limits = f"{MAX_BYTES // 10**6} MB of XML or {MAX_UNPACKED // 10**6} MB in all"
        raise InputError("too_large", f"it unpacks to over the limit of {limits}; save it as text")


def read_word(data: bytes) -> Content:
    """Read a DOCX, Strict or not, or a macro-enabled file or a template. No macro is run."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_package(archive)
            main = _related(archive, "")["officeDocument"]
            document = _parsed(archive, main)
            if document.tag != tag("w:document"):
                kind = etree.QName(document).localname[:20]
                raise InputError("unsupported", f"it is an Office {kind}, not a Word file; save the text as DOCX")
            wanted = ("styles", "numbering", "footnotes", "endnotes")
            parts = {kind: _parsed(archive, name) for kind, name in _related(archive, main).items() if kind in wanted}
        return _Writer(parts).content(document)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError("cut_off", "the DOCX is cut off or damaged; download or copy it again") from None
    except (KeyError, ValueError, RuntimeError, etree.XMLSyntaxError):
        raise InputError("damaged", "it is not a sound DOCX, or nests too deeply; save it again from Word") from None
