"""The brief as a Word file, with Word's own heading and list styles."""

import io
import re
import zipfile
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from gnnrr.results.types import Result
from gnnrr.writers.base import Writer
from gnnrr.writers.brief.outline import Outline, outline
from gnnrr.writers.escaping import for_terminal

# A zip can hold no earlier time. A fixed one gives the same results the same bytes.
_NO_TIME = datetime(1980, 1, 1)


def _plain(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", for_terminal(text))  # XML has no place for those two


def _add(document: Any, brief: Outline, new_page: bool) -> None:
    document.add_heading(_plain(brief.title), 1).paragraph_format.page_break_before = new_page
    for label, value in [*brief.facts, *brief.problems]:
        paragraph = document.add_paragraph(style="No Spacing")
        paragraph.add_run(f"{label}: ", "Strong")
        paragraph.add_run(_plain(value))
    for section in brief.sections:
        document.add_heading(_plain(section.heading), section.level)
        if section.verdict:
            document.add_paragraph().add_run(section.verdict, "Strong")
        for line in section.lines:
            document.add_paragraph(_plain(line.text), "List Bullet").add_run(f" ({_plain(line.note)})", "Emphasis")
        if section.remark:
            document.add_paragraph().add_run(section.remark, "Emphasis")
    if brief.footer:
        document.add_paragraph().add_run(brief.footer, "Emphasis")


class WordWriter(Writer):
    """A Word file is made whole, so this has `file` and `together`, and no text."""

    extension = "docx"

    def file(self, result: Result) -> bytes:
        return self.together([self.outline(result)])

    def outline(self, result: Result) -> Outline:
        return outline(result, self.view)

    def together(self, briefs: Iterable[Outline]) -> bytes:
        import docx
        from docx.shared import Mm

        document, titles = docx.Document(), list[str]()
        page = document.sections[0]
        page.page_width, page.page_height, page.left_margin, page.right_margin = Mm(210), Mm(297), Mm(25), Mm(25)
        for brief in briefs:
            _add(document, brief, new_page=bool(titles))
            titles.append(brief.title)
        about = document.core_properties
        about.title = _plain(titles[0])[:255] if len(titles) == 1 else "Briefs"
        about.author, about.comments, about.created, about.modified = "gnnrr", "", _NO_TIME, _NO_TIME
        document.save(saved := io.BytesIO())
        with zipfile.ZipFile(saved) as source, zipfile.ZipFile(timeless := io.BytesIO(), "w") as target:
            for name in source.namelist():
                target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
        return timeless.getvalue()
