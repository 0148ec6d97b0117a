"""Tell the court's own paragraph numbers from those of lists, forms and quoted judgments.

The court's are the best chain of numbers that counts upwards through the document.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gnnrr.text.sentences import TITLE_LINE

_NUMBER = re.compile(
    r"(?P<open>[(\[])?(?P<label>(?P<major>[1-9]\d{0,3})(?P<minor>(?:\.\d{1,2}){0,3}))"
    r"(?P<close> ?\.(?!\d)|[)\]]\.?|(?= [A-Z\"][a-z ]))\s?(?=[^\d\s]|\d{1,2}[^\d.]|$)"
)
_INTRODUCES_LIST = re.compile(r"[a-z] ?(?::|:? ?-+)$")
# The questions of the reporter's form, and a party in a cause title, are numbered too.
_FORM = re.compile(
    r"\W*\d\W*(?:whether\b.{0,80}\b(?:report(?:ers?|able|ing|ed)|speaking|reasoned|fair copy|digest|circulated"
    r"|interpretation of the"
    r" constitution|lordships)\b|to be referred to the reporter)",
    re.IGNORECASE,
)
_VERB = re.compile(r"\b(?:is|are|was|were|ha[sd]|have|that|heard|granted|we|i|it|shall|[a-z]{3,}ed)\b", re.IGNORECASE)
_SIDE = re.compile(
    r"(?:\.{2}|^\W*|- )(?:appell?ant|petitioner|applicant|respondent|defendant|opposite part)[\w()/]{0,5}\W*$", re.I
)
_JUDGE = re.compile(r"\b(?:C\.? ?)?J\.?(?:I\.?)?\W{0,3}(?:\(\w+\))?\W{0,2}$")

# What a chain pays, against 1 for each plain paragraph in it.
_MISSING_NUMBER = 0.7
_TAKEN_FROM_LIST = 0.3  # the number before it, in the text, also leads up to it
_AFTER_COLON = 0.6
_IN_LIST = 0.05  # it counts on from a 1 that came after a colon
_LATE_START = 1.5
_RESTART = 1.5  # another judge's opinion
_BRACKETS = 4.0  # "(1)" usually numbers a sub-section
_MAX_STEP = 4


@dataclass(frozen=True)
class _Chain:
    score: float
    sentence: int
    previous: "_Chain | None" = None


def _weight(sentence: str, number: re.Match[str], before_title: bool, quoted: bool) -> float:
    if quoted:
        return -0.05  # taken only to close a gap, which shows that a quotation mark was misread
    if before_title or sentence.isupper():
        return 0.1
    return 0.6 if number["minor"] or not number["close"] else 1.0


def _best_chain(sentences: Sequence[str], numbers: dict[int, re.Match[str]], quoted: Sequence[bool]) -> list[int]:
    title = next((i for i, text in enumerate(sentences[: len(sentences) // 2]) if TITLE_LINE.fullmatch(text)), 0)
    best_by_number: dict[tuple[str | None, int], _Chain] = {}
    best, last, last_major = _Chain(0.0, -1), _Chain(0.0, -1), -1
    in_list = False
    for index, number in numbers.items():
        style, major, lead = number["open"], int(number["major"]), sentences[max(0, index - 3) : index]
        opening_cost = _BRACKETS * (style == "(") + _LATE_START * (major > 2 and index > 0) + 0.1 * (major > 1)
        after_colon = bool(lead and _INTRODUCES_LIST.search(lead[-1][-8:]))
        opening_cost += _AFTER_COLON * after_colon
        in_list = after_colon if major == 1 else in_list and last_major == major - 1
        options: list[tuple[float, _Chain | None]] = [(-opening_cost, None)]
        if major == 1 and any(len(text) < 60 and _JUDGE.search(text) for text in lead) and best.score > _RESTART:
            options.append((best.score - _RESTART, best))
        if last_major == major - 1 and last.sentence >= 0 and numbers[last.sentence]["open"] == style:
            options.append((last.score, last))
        for step in range(1, _MAX_STEP + 1):
            if earlier := best_by_number.get((style, major - step)):
                cost = _MISSING_NUMBER * (step - 1) + _TAKEN_FROM_LIST * (last_major == major - 1)
                options.append((earlier.score - cost, earlier))
        score, previous = max(options, key=lambda option: option[0])
        score += _weight(sentences[index], number, index < title, quoted[index]) - _IN_LIST * in_list
        last = _Chain(score, index, previous)
        last_major = major
        if (style, major) not in best_by_number or last.score > best_by_number[style, major].score + 1e-6:
            best_by_number[style, major] = last
        if last.score > best.score + 1e-6:
            best = last
    chain: list[int] = []
    link: _Chain | None = best if best.score > 0.5 else None
    while link:
        chain.append(link.sentence)
        link = link.previous
    return chain[::-1]


def find_paragraphs(sentences: Sequence[str], quoted: Sequence[bool]) -> dict[int, str]:
    """The index of each normalised sentence that opens one of the court's paragraphs, and that paragraph's number."""
    numbers = {index: match for index, sentence in enumerate(sentences) if (match := _NUMBER.match(sentence))}
    side = max(
        (index for index, text in enumerate(sentences[: len(sentences) // 2 + 5]) if _SIDE.search(text[-60:])),
        default=-1,
    )
    numbers = {
        index: number
        for index, number in numbers.items()
        if not _FORM.match(sentences[index])
        and (
            index > side
            or _VERB.search(
                re.sub(r"(?i)\b(?:aged|limited|united|represented|registered|deceased)\b", "", sentences[index])
            )
        )
    }
    leading = {i: number for i, number in numbers.items() if number["minor"] in ("", ".1", ".0")}
    chain = _best_chain(sentences, leading, quoted)
    if not chain:
        return {}
    # A list in a judgment without numbers is a chain too, but stops long before the judgment does.
    numbered, rest = (sum(map(len, part)) for part in (sentences[chain[0] : chain[-1]], sentences[chain[-1] :]))
    if rest > 2000 + 2 * numbered:
        return {}
    paragraphs, major, opening = {}, None, set(chain)
    for index, number in numbers.items():
        if index in opening:
            major = number["major"]
        if index in opening or (number["minor"] and number["major"] == major and not quoted[index]):
            paragraphs[index] = number["label"]
    return paragraphs
