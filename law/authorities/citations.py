"""Citations of law reports, Indian and foreign, and one key for each however it is spaced and bracketed."""

import re
from bisect import bisect_right
from typing import NamedTuple

_YEAR = r"(?:18|19|20)\d\d"
_IN_BRACKETS = rf"(?:\( ?{_YEAR} ?\)|\[ ?{_YEAR} ?\]|{_YEAR})"
_VOLUME = r"(?:\( ?(?:\d{1,3}|[IVX]{1,5}) ?\)|\d{1,3}|[IVX]{1,4}\b)"
_SUPPLEMENT = r"(?:\(?(?i:suppl?)\.?\)? ?)"
_NOT_A_REPORT = r"(?!(?i:nos?|of|rs|act|rules?|page|dated|order|section|article|and|the|with|item|oral|cav|w\.?p)\b)"
# An abbreviation, with two capitals or a stop; or one of the few that are words.
_FIRST = (
    r"(?:[A-Z][a-z]{0,3}\.? ?[A-Z][A-Za-z.]{0,8}|[A-Z][a-z]{1,3}\.|Scale|Supreme|Taxman|Mad|Cal|Bom|All|Ker|Crimes)"
)
_MORE = rf"(?: ?{_NOT_A_REPORT}(?:[A-Z&][A-Za-z.&]{{0,9}}|\([A-Za-z.& ]{{1,9}}\))){{0,3}}"
_REPORT = rf"{_NOT_A_REPORT}{_FIRST}{_MORE}"
_PAGE = r",? ?(?:(?:[Pp]age|p\.) ?)?\d{1,6}\b(?![./]\d| of \d)(?: ?\((?:[A-Z][A-Za-z]{0,4}\.?){1,3}\))?"
CITATION = re.compile(
    rf"(?<![\w./])(?=[\d(\[AIJVXM])(?:MANU/\w{{2,4}}/\d{{1,5}}/{_YEAR}|20\d\d ?: ?[A-Z]{{2,8}}"
    rf"(?:-[A-Z]{{1,5}})? ?: ?\d{{1,7}}(?:-[DF]B)?"
    rf"|(?:A\.? ?I\.? ?R|I\.? ?L\.? ?R|J\.?T)\.? ?{_IN_BRACKETS},? ?"
    rf"(?:{_VOLUME} ?)?[A-Z][A-Za-z.&]{{0,11}}{_MORE}{_PAGE}"
    rf"|(?:(?:\d{{1,3}}|[IVX]{{1,4}}) (?=\())?{_IN_BRACKETS}[ -]?{_SUPPLEMENT}?"
    rf"(?:{_VOLUME}[ -]?)?{_SUPPLEMENT}?{_REPORT}-?{_PAGE}"
    rf"|\d{{1,3}} (?:I\.?T\.?R|S\.?T\.?C|E\.?L\.?T|I\.?T\.?D|I\.?A|U\.?S)\.?{_PAGE})"
)
# A report's own page, marked in running text: "*413", or a number on a line of its own.
_PAGE_MARK = re.compile(
    r"\s(?:\[?\*\d{1,4}\]?|\[(?i:page|pg?\.?) ?\d{1,4}\])(?=\s)"
    r"|[\n\u2029](?:(?i:page) \d{1,4}(?: of \d{1,4})?|- ?\d{1,4} ?-)(?=[\n\u2029])"
    r"|[\n\u2029]\d{1,4}(?=[\n\u2029](?:\(?\d++(?![.)] [A-Z][a-z])|[A-Z]\.?[A-Z]))"
)
# Reports that are known by sight, so that a citation of one is a case even with no name beside it.
WELL_KNOWN = re.compile(
    r"\b(?:S\.?C\.?[CR]|A\.?I\.?R|INSC|I\.?L\.?R|I\.?T\.?R|[A-Z][A-Za-z]{0,3}\.? ?L\.?[JRT])\b|\d:[A-Z]"
)
_FULL_NAMES = {"supremecourtcases": "scc", "supremecourtreports": "scr", "supremecourt": "sc", "suppl": "supp"}


class Citation(NamedTuple):
    start: int
    end: int
    text: str  # without any page mark that broke it


def find_citations(text: str) -> list[Citation]:
    """Find those of a normalised text, across line breaks and page marks."""
    pieces, resumes, dropped, position = [], [0], [0], 0
    for mark in _PAGE_MARK.finditer(text):
        if mark.start() >= position:
            pieces.append(text[position : mark.start()] + " ")
            position = mark.end() + 1
            dropped.append(dropped[-1] + len(mark[0]))
            resumes.append(position - dropped[-1])
    joined = "".join([*pieces, text[position:]]).replace("\n", " ")

    def original(offset: int) -> int:
        return offset + dropped[bisect_right(resumes, offset) - 1]

    return [Citation(original(one.start()), original(one.end() - 1) + 1, one[0]) for one in CITATION.finditer(joined)]


def citation_key(citation: str) -> str:
    """The year, the report and the other numbers: "(2001) 1 SCC 933" is "2001 (1) S.C.C. 933"."""
    citation = re.sub(r"(?<=\d) ?\([^()\d]*\)$|\b(?:[Pp]age|p\.)(?= ?\d)", "", citation)
    numbers, letters = re.findall(r"\d+", citation), "".join(re.findall("[a-z]", citation.lower()))
    for full, short in _FULL_NAMES.items():
        letters = letters.replace(full, short)
    year = next((number for number in numbers if re.fullmatch(_YEAR, number)), "")
    if year:
        numbers.remove(year)
    return " ".join(filter(None, [year, letters, *numbers]))
