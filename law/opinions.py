"""The lines that open each judge's opinion, and the order of the court that may follow them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from gnnrr.law.authorities.case_names import party_words
from gnnrr.text.normalising import NormalText

_BREAK = "[\n\u2029]"
_NAME = r"(?:(?:[A-Z]\. ?){0,4}[A-Z][A-Za-z'-]+\.? ){0,3}(?:[A-Z]\. ?){0,4}[A-Z][A-Za-z'-]+(?: (?:[A-Z]\.?){1,3}(?=,))?"
_TITLES = r"(?i:(?:hon'?ble|the|mrs?|ms|dr|sh?ri|smt|justice)\b\.? ?)*"
_OFFICE = (
    r"(?i:(?:the )?(?:chief justice|president|chairman|chairperson|(?:judicial |technical |administrative "
    r"|accountant |expert |presiding )?member(?: ?\([a-z]+\))?))"
)
_NAMES = rf"{_NAME}(?:(?:, | and | AND | & ){_NAME}){{0,8}}"
_JUDGE = rf"{_TITLES}(?P<judge>{_NAMES}),? (?:JJ?|A?\.? ?C\.? ?J\.? ?I?)\b\.?"
# A member's office alone is a signature, unless words such as "Per" lead to it.
_MEMBER = rf"(?:{_TITLES}(?P<member>{_NAME}),? \(?{_OFFICE}\)?|(?P<office>{_OFFICE})(?: {_TITLES}(?P<holder>{_NAME}))?)"
_MANNER = r"(?i:dissent(?:ing)?|concurring|majority|minority)"
_KIND_OF_TEXT = r"(?i:opinion|judgment|order|view|note)"
_LEAD = rf"(?:(?:(?P<manner>{_MANNER}) |(?i:separate ))?{_KIND_OF_TEXT},? (?i:of|by|per)|(?i:per):?) "
_NOTE = (
    r"(?P<note> ?[(\[][^()\[\]]{3,160}[)\]]"
    rf"|,? (?:{_MANNER}|(?i:(?:speaking )?for (?:him|her|my)self|with whom|and )[^\n\u2029:]{{3,120}}))"
)
_END_OF_LINE = rf"(?: ?[:.]? ?-+ ?| ?: ?|\.?(?={_BREAK})|(?<=[.)]) (?=1\. |I ))"
_OPENING = re.compile(
    rf"(?:^|(?<={_BREAK}))(?:(?P<lead>{_LEAD})?(?:{_JUDGE}|(?(lead){_MEMBER}|(?!)))"
    rf"|(?P<chief>(?:The )?Chief Justice)(?=,| \()|(?P<bare>{_MANNER}) {_KIND_OF_TEXT}){_NOTE}?{_END_OF_LINE}"
)
_ORDER_OF_THE_COURT = re.compile(
    rf"(?<={_BREAK})(?:(?:ORDER|Order) (?i:(?:of|by) the (?:court|bench|tribunal|majority))|(?i:by (?:the )?court"
    rf"|per curiam|majority order)|(?:COMMON |FINAL )?O ?R ?D ?E ?R)(?: ?[:.]? ?-+ ?| ?: ?|\.?(?={_BREAK}))"
)
_ENDS_SENTENCE = re.compile(r"(?:^|[^a-z,]|\u2029|\bby)\n?$")
_PROSE = re.compile(r"\b(?:I|[Ww]e) [a-z]{2}|\b[a-z]{2,} [a-z]{2,} [a-z]{2,} [a-z]{2,}")
_ASSENT = re.compile(r"(?:I|We) (?:\w+ly )?(?:agree|concur)(?: with [\w .]{3,40})?[.\n\u2029]")
_JOINED = re.compile(r"(?i)\b(?:for|behalf of|with whom|and|agreeing)\b")
_AND = re.compile(r", | (?i:and) | & ")
_FIRST_WORDS = 400  # characters, in which an opinion's prose must begin. A signature has none after it.
_KINDS = {"dissent": "dissent|minority", "concurrence": "concurr|supplement", "majority": "majority"}


@dataclass(frozen=True)
class Opening:
    start: int
    judge: str | None
    kind: str | None  # as far as the line itself says
    judges: int  # for whom it speaks
    is_assent: bool = False  # it says only "I agree"


def _opening(line: re.Match[str], start: int, is_assent: bool) -> Opening:
    note = " ".join(filter(None, line.group("note", "manner", "bare")))
    judge = next(filter(None, line.group("judge", "member", "holder", "office", "chief")), None)
    kind = next((kind for kind, words in _KINDS.items() if re.search(words, note, re.IGNORECASE)), None)
    joined = _JOINED.search(note)
    others = [part for part in _AND.split(note) if re.search("[A-Z][A-Za-z]{2}", part)] if joined else []
    count = len(_AND.split(line["judge"] or "")) + len(others)
    return Opening(start, judge and judge.strip(" ."), kind, count, is_assent)


def find_openings(normal: NormalText, is_own: Callable[[int], bool]) -> list[Opening]:
    """Return none unless judges wrote separately.

    `is_own` says whether the words at an offset of the user's text are this judgment's, and no headnote or quotation.
    """
    text = normal.text
    lines = [
        line for line in _OPENING.finditer(text) if _ENDS_SENTENCE.search(text[max(line.start() - 4, 0) : line.start()])
    ]
    openings: list[Opening] = []
    for line, stop in zip(lines, [*(line.start() for line in lines[1:]), len(text)], strict=False):
        prose = _PROSE.search(text, line.end(), min(line.end() + _FIRST_WORDS, stop))
        if prose and is_own(int(normal.origin[prose.start()])):
            is_assent = bool(_ASSENT.match(text, prose.start())) and stop - line.end() < _FIRST_WORDS
            opening = _opening(line, int(normal.origin[line.start()]), is_assent)
            names = party_words(opening.judge or "")
            if not any(names and names <= party_words(earlier.judge or "") for earlier in openings):
                openings.append(opening)
    reasoned = [opening for opening in openings if not opening.is_assent]
    is_separate = len(reasoned) > 1 or any(opening.kind in ("dissent", "concurrence") for opening in reasoned)
    return openings if is_separate else []


def find_order_of_the_court(normal: NormalText, after: int) -> int | None:
    """Return where the whole bench's order starts, given where the last opinion does."""
    lines = _ORDER_OF_THE_COURT.finditer(normal.text, int(normal.from_original(after)) + 1)
    starts = [line.start() for line in lines if _PROSE.search(normal.text, line.end(), line.end() + _FIRST_WORDS)]
    return int(normal.origin[starts[-1]]) if starts else None
