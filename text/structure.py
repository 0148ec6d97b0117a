"""Where a judgment ends, when its file holds more: a Record of Proceedings, or further judgments."""

import re
from dataclasses import dataclass
from itertools import pairwise

from gnnrr.text.dates import DATE

_SPACED = r"[^\S\n]{0,3}".join
_RECORD = re.compile(
    rf"^[^\S\n]*ITEM\s+NO\b[^\n]*(?:\s*\n[^\n]*){{0,4}}?\s*RECORD\s+OF\s+PROCEEDINGS|^[^\S\n]*{_SPACED('RECORD')}\s+OF\s+PROCEEDINGS",
    re.M,
)
COURT_LINE = re.compile(
    r"^[^\w\n]{0,6}(?:(?:IN|BEFORE)\s+THE\s+(?:HON'?BLE\s+)?(?:[A-Z]+\s+){0,6}(?:COURT|TRIBUNAL|COMMISSION)\b"
    r"|(?:THE\s+)?HIGH\s+COURT\s+OF\s)[^a-z\n]*$",
    re.M,
)
PARTIES = re.compile(r"\b(?:versus|v/s|vs)\b|^\s*v\.?\s*$|\bbetween\s*:", re.I | re.M)
_DISPOSAL = re.compile(
    r"\b(?:allowed|dismissed|disposed|rejected|set\s+aside|quashed|acquitted|as\s+to\s+costs|granted)\b"
)
_CAUSE_TITLE = 3000


@dataclass(frozen=True)
class Part:
    start: int
    end: int
    is_judgment: bool  # or else the registry's Record of Proceedings


def _case_named(text: str, start: int) -> str:
    """Return the letters and digits from a court's name to the "versus": the case's number and its first party."""
    versus = PARTIES.search(text, start, start + _CAUSE_TITLE)
    undated = DATE.sub("", text[start : versus.start() if versus else start])
    return "".join(filter(str.isalnum, undated.casefold()))


def parts_of(text: str) -> list[Part]:
    """They cover the text. A new one begins only once a case has been disposed of.

    A judgment begins at a court's name with parties below it. An order sheet repeats one case's, and is one.
    """
    text, starts, since = text.replace("\r\n", " \n").replace("\r", "\n"), {0: True}, 0
    case = ""
    records = [(match.start(), False) for match in _RECORD.finditer(text)] if "PROCEEDINGS" in text else []
    for start, is_judgment in sorted([*records, *((line.start(), True) for line in COURT_LINE.finditer(text))]):
        titled = not is_judgment or bool(PARTIES.search(text, start, start + _CAUSE_TITLE))
        last = max(starts)
        if is_judgment and titled:
            earlier, case = case, _case_named(text, start)
            titled = not (starts[last] and case == earlier and any(map(str.isdigit, case)))
        # A signed order may follow its own Record of Proceedings.
        if (
            start
            and titled
            and (_DISPOSAL.search(text, since, start) or (is_judgment and not starts[last] and start > last + 300))
        ):
            starts[start] = is_judgment
        since = start
    return [Part(start, end, starts[start]) for start, end in pairwise([*starts, len(text)])]
