"""Keep a user's text as text in terminals, pages, spreadsheets and Markdown."""

import html
import re

# Control characters, the marks that reorder a line, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
_MARKDOWN = re.compile(
    r"[\\`*_\[\]#|~$]|(?<=\w):(?=//)|(?<=www)\.|(?<=\w)@|^[-+=]|(?:(?<=^\d)|(?<=^\d\d)|(?<=^\d{3}))[.)]"
)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def printable(text: str) -> str:
    """Spell out control characters as Python would. Tabs and line feeds stay, and other white space is a space."""
    text = text.replace("\r\n", "\n")
    return _UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else ascii(match[0])[1:-1], text)


def for_terminal(text: str) -> str:
    return printable(" ".join(text.split()))


def for_html(text: str) -> str:
    return html.escape(printable(text))


def for_spreadsheet(text: str) -> str:
    """An apostrophe goes before anything that a spreadsheet would run as a formula."""
    text = printable(text)
    return f"'{text}" if _FORMULA.match(text) else text


def from_spreadsheet(cell: str) -> str:
    """Take back the apostrophe of `for_spreadsheet`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def for_markdown(text: str) -> str:
    """One line that makes no link, image, tag, list or emphasis."""
    return _MARKDOWN.sub(r"\\\g<0>", for_terminal(text)).translate(_ENTITIES)
