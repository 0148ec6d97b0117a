"""Dates as Indian courts write them, the day first."""

import datetime
import re

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(?: ?(?:st|nd|rd|th))?"
DATE = re.compile(
    rf"(?<!\d)(?:(?P<d1>\d\d?) ?[./-] ?(?P<m1>\d\d?) ?[./-] ?"
    rf"|(?P<d2>\d\d?){_DAY}[ ,-]+(?:day )?(?:of )?(?P<m2>{_MONTH})[ ,-]+"
    rf"|\b(?P<m3>{_MONTH}) (?P<d3>\d\d?){_DAY}[ ,]+)(?P<year>(?:18|19|20)\d\d)(?!\d)",
    re.IGNORECASE | re.ASCII,
)


def parse_date(text: str) -> str | None:
    """The first whole date in `text`, as 2024-11-12."""
    if not (match := DATE.search(text)):
        return None
    month = int(match["m1"]) if match["m1"] else _MONTHS.index((match["m2"] or match["m3"])[:3].lower()) + 1
    try:
        return datetime.date(int(match["year"]), month, int(match["d1"] or match["d2"] or match["d3"])).isoformat()
    except ValueError:
        return None
