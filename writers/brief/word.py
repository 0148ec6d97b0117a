"""The brief as a Word file, with Word's own heading, table and list styles."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from gnnrr.results.types import Result
from gnnrr.writers.base import BinaryWriter, View
from gnnrr.writers.brief.outline import Outline, outline
from gnnrr.writers.escaping import for_terminal

if TYPE_CHECKING:
    from docx.document import Document

# A zip can hold no earlier time. A fixed one gives the same results the same bytes.
_NO_TIME = datetime(1980, 1, 1)
_COLUMN_WIDTHS = {2: (30, 130), 3: (65, 50, 45)}  # mm, by the number of columns


def _plain(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", for_terminal(text))  # XML has no place for those two


def _add_table(document: "Document", rows: Sequence[Sequence[str]], has_headings: bool = False) -> None:
    """The first row is in bold if it `has_headings`, and otherwise the first column."""
    from docx.shared import Mm

    if not rows:
        return
    table = document.add_table(0, len(rows[0]), "Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, _COLUMN_WIDTHS[len(rows[0])], strict=True):
        column.width = Mm(width)
    for down, row in enumerate(rows):
        for across, (cell, text) in enumerate(zip(table.add_row().cells, row, strict=True)):
            cell.paragraphs[0].add_run(_plain(text), None if (down if has_headings else across) else "Strong")


def _add(document: "Document", brief: Outline) -> None:
    document.add_heading(_plain(brief.title), 1)
    _add_table(document, brief.facts)
    for label, value in brief.problems:
        paragraph = document.add_paragraph()
        paragraph.add_run(f"{label}: ", "Strong")
        paragraph.add_run(_plain(value))
    for section in brief.sections:
        document.add_heading(_plain(section.heading), section.level)
        _add_table(document, section.facts)
        _add_table(document, section.table, has_headings=True)
        if section.verdict:
            document.add_paragraph().add_run(section.verdict, "Strong")
        for line in section.lines:
            document.add_paragraph(_plain(line.text), "List Bullet").add_run(f" ({_plain(line.note)})", "Emphasis")
        if section.remark:
            document.add_paragraph().add_run(section.remark, "Emphasis")
    if brief.footer:
        document.add_paragraph().add_run(brief.footer, "Emphasis")


def _take_briefs(document: "Document") -> Iterator[str]:
    """Empty the document, and yield the XML of each brief in it."""
    from lxml import etree

    briefs: list[list[str]] = []
    for element in document.element.body[:-1]:  # the last is the page's layout
        if getattr(element, "style", None) == "Heading1":
            briefs.append([])
        briefs[-1].append(etree.tostring(element, encoding="unicode"))
        document.element.body.remove(element)
    return (f"<brief>{''.join(elements)}</brief>" for elements in briefs)


class WordWriter(BinaryWriter):
    """A document is the XML of one brief's paragraphs."""

    extension = "docx"
    is_titled = True

    @cached_property
    def _scratch(self) -> "Document":
        import docx

        return docx.Document()

    def document(self, result: Result, number: int) -> str:
        return self.laid_out(outline(result, self.view))

    def laid_out(self, brief: Outline) -> str:
        _add(self._scratch, brief)
        return next(_take_briefs(self._scratch))

    def unpack(self, path: Path) -> Iterator[str]:
        import docx

        return _take_briefs(docx.Document(str(path)))

    def write(self, stream: BinaryIO, documents: Iterable[str], title: str | None = None) -> None:
        import docx
        from docx.oxml import parse_xml
        from docx.shared import Mm
        from docx.text.paragraph import Paragraph

        document = docx.Document()
        page = document.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = Mm(25)
        page_layout = document.element.body[-1]
        for index, brief in enumerate(documents):
            elements = list(parse_xml(brief))
            Paragraph(elements[0], document).paragraph_format.page_break_before = index > 0
            for element in elements:
                page_layout.addprevious(element)
        about = document.core_properties
        about.title = _plain(title or "Briefs")[:255]
        about.author, about.comments, about.created, about.modified = "gnnrr", "", _NO_TIME, _NO_TIME
        document.save(saved := io.BytesIO())
        with zipfile.ZipFile(saved) as source, zipfile.ZipFile(timeless := io.BytesIO(), "w") as target:
            for name in source.namelist():
                target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
        stream.write(timeless.getvalue())


def as_word(note: Outline) -> bytes:
    writer = WordWriter(View())
    writer.write(stream := io.BytesIO(), [writer.laid_out(note)], note.title)
    return stream.getvalue()
