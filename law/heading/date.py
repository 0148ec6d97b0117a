"""The day on which the judgment was given, among the many dates around it."""

import re
from collections.abc import Iterator

from gnnrr.law.heading.lines import SITE_LINE
from gnnrr.text.dates import DATE, parse_date

# In order of trust: the words that come before the judgment's own date.
_LABELS = [
    re.compile(rf"(?:{words})[\s:.,-]{{0,6}}(?:the )?$", re.IGNORECASE)
    for words in (
        r"(?:date\sof\s(?:the )?(?:judge?ment|decision|order|pronouncement)|(?:delivered|pronounced|decided"
        r"|judge?ment)\son"
        r"|dated this|this the|d/d|(?:order|judgment|decision) date|(?:mon|tues|wednes|thurs|fri|satur)day"
        r"|(?:^|\n)on the|judge?ment (?:&|and) order ?:)",
        r"(?:^|\n)(?:\W{0,2}|[A-Z][a-z]+,? |New Delhi,? )(?:dated?|dt)|(?-i:\bDATED?) ?:|\bdate ?:",
        r"(?:^|\n)(?:\W{0,2}|\d{1,2}[./ ]{1,2})|\d{4}\)",
    )
]
_OF_SOMETHING_ELSE = re.compile(
    r"(?:reserved?|heard|hearing|filing|filed|institut\w+|upload\w+|download\w+|signing|cav|transmission|against|arising)"
    r"[\w ]{0,12}\W{0,8}(?:on|date)?\W{0,6}$",
    re.IGNORECASE,
)
# What opens each order of an order sheet: its date, perhaps after a serial number or a label.
_ENTRY = re.compile(r"(?:^|\n)(?:\d{1,3}[./) ] ?)?(?i:(?:date of order|order dated?|dated?)\W{1,4})?$")
_AFTER_AN_ORDER = re.compile(r"(?:\b(?:J|JJ|CJ|CJI|JUDGE|MEMBER|PRESIDENT|Sd/-|ORDER|O R D E R)\b\W*)(?:\n.{0,25})?$")
_SIGNED = re.compile(r"(?:\n\W?|(?i:dated?|dt|delhi|judge|the|\bJ)\W{1,4}|\) )$")
# "The order dated 3 March" is another's, and so is any date that a sentence runs on from.
_IN_PROSE = re.compile(r"(?:\w|\)),?\s(?:dated|dt\.?)\s$|^(?!(?is:.*(?:pronounc|deliver|open court)))(?s:.*) on\s+$")
_GOES_ON = re.compile(r"[,\s]+[a-z]{2}|\s\d\d:\d\d")
_HEARD = re.compile(r"(?i)\b(?:reserv\w+|heard|hearing)\b[\w ]{0,30}\W{0,6}$")


def _dates(text: str) -> Iterator[tuple[str, str, str]]:
    """Each real date, with the words before and after it."""
    text = re.sub(r"(?<=[A-Za-z]{3}), ?(?=\d\d?(?i:st|nd|rd|th)?,? \d{4})", " ", text)  # "MARCH, 12TH 2024"
    text = re.sub(r"(?<![\d.])(\d\d?([./])\d\d?\2)([0-2]\d)(?![\d.]\d|\d)", r"\g<1>20\3", text)  # "21.3.18"
    for match in DATE.finditer(text.replace("\n", " ")):
        before = text[max(0, match.start() - 60) : match.start()]
        if (date := parse_date(match[0])) and not _OF_SOMETHING_ELSE.search(before):
            yield before, date, text[match.end() : match.end() + 12]


def find_date(head: str, tail: str) -> str | None:
    """One that the heading calls so; else the one by the signatures; else one that stands alone in the heading.

    A date before the hearing is a slip, or is of something else.
    """
    above, below, site = list(_dates(head)), list(_dates(tail)), SITE_LINE.search(head[:1000])
    labelled = [[date for before, date, _ in above if label.search(before)] for label in _LABELS]
    signed = [
        date
        for before, date, after in below
        if _SIGNED.search(before) and not (_IN_PROSE.search(before) or _GOES_ON.match(after))
    ]
    dates = [*labelled[0], *([parse_date(site["date"])] if site else []), *signed[::-1], *labelled[1], *labelled[2]]
    heard = [
        parse_date(m[0]) or "" for m in DATE.finditer(head) if _HEARD.search(head[max(0, m.start() - 60) : m.start()])
    ]
    return next((date for date in dates if date and date >= min(heard, default="")), None)


def last_order_date(text: str, first: str | None) -> str | None:
    """Return the date of an order sheet's last order, or `first`, that of the heading, for any other judgment."""
    entries: list[str] = []
    for match in DATE.finditer(text):
        before = text[max(0, match.start() - 80) : match.start()]
        if (entry := _ENTRY.search(before)) and (date := parse_date(match[0])):
            opens_order = not entries or _AFTER_AN_ORDER.search(before[: entry.start()])
            is_followed = re.match(
                r"\W*(?:\n.{0,60}){0,8}\n?.{0,60}[a-z]{2} [a-z]{2}", text[match.end() : match.end() + 600]
            )
            entries += [date] if opens_order and is_followed else []
    is_sheet = len(set(entries)) > 1 and entries == sorted(entries) and first in (None, *entries)
    return entries[-1] if is_sheet else first
