"""The case's title, court, date, neutral citation, number and judges."""

import re
from collections.abc import Sequence

from gnnrr.law.heading.court import find_court, find_judges, find_number
from gnnrr.law.heading.date import find_date, last_order_date
from gnnrr.law.heading.fields import Case
from gnnrr.law.heading.forum import forum_of
from gnnrr.law.heading.lines import cleaned
from gnnrr.law.heading.title import find_title
from gnnrr.law.mentions import Mention
from gnnrr.text.dates import parse_date
from gnnrr.text.normalising import BLANK_LINE, LINE_BREAK, Span, normalise

_HEAD, _TAIL = 20_000, 500
_CLOSING = 2000  # a tribunal lists those who get a copy, after it has said when it pronounced
_NEUTRAL = re.compile(
    r"\b(?:19|20)\d\d ?INSC ?\d{1,5}\b|\b20\d\d ?: ?[A-Z]{2,8}(?:-[A-Z]{1,5})? ?: ?\d{1,7}(?:-[DF]B)?\b"
)
# An appeal that has no number yet goes by that of its petition for leave.
_SPECIAL_LEAVE = re.compile(r"((?i:S\.? ?L\.? ?P|special leave)[^\d\n]{0,40}\d[\d &,-]{0,20}(?:/|(?i:of)\s)\d{4})")
_NOT_PROSE = re.compile(
    r"\b(?:[swdr]/o|aged|resident of|whether|for (?:the )?(?:appell|petition|respond)\w+\W*$)|\.{3}|\b\d{6}\b"
    r"|\b(?:called|coming) on for\b",
    re.IGNORECASE,
)
# The registry's form has a sentence or two of its own.
_RECORD_FORM = re.compile(r".{0,300}RECORD\s+OF\s+PROCEEDINGS.{0,15000}?(?=UPON\s+hearing)", re.DOTALL)
# The heading's last lines, which have no full stop, may be taken into the first sentence.
_OVERRUN = re.compile(r"(?:\s*(?![^\n]*\b[a-z]{2,} [a-z]{2,} [a-z]{2,})[^\n]{1,80}\n){0,8}")
_PRONOUNCED = re.compile(r"(?i)\bpronounced (?:\w+ ){0,6}?(?:on|this) (?:this )?(?:the )?(?=\d)")
# The commonest verbs, or a numbered paragraph that opens as a sentence does.
_PROSE = re.compile(r"\b(?:[Ww]e|is|was|were|are|has|have|had|held|that)\b|^\d\d?\. (?:The|This|These)(?: [a-z]+){3}")


def heading_end(text: str, sentences: Sequence[Span], roles: Sequence[str] = ()) -> int:
    """Return where the cause title ends: at the first sentence of prose. The sentences' `roles` help, if known."""
    if form := _RECORD_FORM.match(text):
        return form.end()
    for (start, end), role in zip(sentences, roles or ["NONE"] * len(sentences), strict=True):
        words = text[start:end]
        lower_case = sum(word.islower() for word in words.split())
        is_told = role not in ("PREAMBLE", "NONE")
        is_prose = (_PROSE.search(words) or (is_told and lower_case >= 6)) and not _NOT_PROSE.search(words)
        if start > _HEAD or is_prose or (is_told and lower_case >= 25):
            return start
    return min(len(text), _HEAD)


def _first_party(text: str, mentions: Sequence[Mention], kind: str, end: int) -> str | None:
    return next((" ".join(text[m.start : m.end].split()) for m in mentions if m.type == kind and m.end <= end), None)


def _lines(text: str) -> str:
    return normalise(text).text.replace(BLANK_LINE, LINE_BREAK).strip()


def describe_case(text: str, end: int, last: int, mentions: Sequence[Mention], furniture: Sequence[str] = ()) -> Case:
    """Read the title, court, date, citation, number and judges. A missing part is None.

    `end` is the `heading_end`, and `last` the end of the signatures. `furniture` is the lines removed from a PDF's
    first pages.
    """
    end = _OVERRUN.match(text, end).end()  # type: ignore[union-attr]
    tagged = [_first_party(text, mentions, side, end) for side in ("PETITIONER", "RESPONDENT")]
    head, tail = cleaned(_lines(text[:end])), _lines(text[max(end, last - _TAIL) : last])
    margins = cleaned(_lines("\n".join(furniture)))
    # Some courts put the date before the first paragraph, on its line.
    opening = re.match(r"\W*(?:\d{1,2}\W{1,2})?\d\d?[./-]\d\d?[./-]\d{4}", text[end : end + 30])
    leave = _SPECIAL_LEAVE.search(_lines(text[:end]))
    citation = _NEUTRAL.search(f"{head}\n{margins}")
    date = find_date(f"{head}\n{opening[0] if opening else ''}", tail) or find_date(margins, "")
    if not date and (said := _PRONOUNCED.search(closing := normalise(text[max(end, last - _CLOSING) : last]).flat)):
        date = parse_date(closing[said.end() : said.end() + 40])
    court = find_court(head) or find_court(margins)
    return {
        "title": find_title(head, tagged) or find_title(margins, (None, None)),
        "court": court,
        "forum": forum_of(court, citation and citation[0]),
        "date": last_order_date(_lines(text[:last]), date),
        "citation": citation and citation[0],
        "number": find_number(head) or find_number(margins) or (leave and " ".join(leave[1].split())),
        "judges": find_judges(head, tail),
    }
