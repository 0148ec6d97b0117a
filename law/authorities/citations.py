"""Citations of law reports, Indian and foreign, and one key for each however it is spaced and bracketed."""

import re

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
_FULL_NAMES = {"supremecourtcases": "scc", "supremecourtreports": "scr", "supremecourt": "sc", "suppl": "supp"}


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
