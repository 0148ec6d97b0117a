"""Where a case's name begins and ends around its "v.", and when two names are one."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gnnrr.law.authorities.citations import Citation, find_citations
from gnnrr.text.abbreviations import AMBIGUOUS, LEADING, OPENERS
from gnnrr.text.normalising import BLANK_LINE, Span

VERSUS = re.compile(
    r"(?=[-vV])(?:- ?(?i:versus|vs?\.?) ?-|(?<![A-Za-z])(?:(?i:versus|v/s\.?|vs\.?)|(?<![(;:])(?<![;:] )v"
    r"(?:\.|(?=\s))"
    r"|(?:(?<=rs\.\s)(?<!Mrs\.\s)|(?<=nr\.\s)|(?<=td\.\s)|(?<=thers\s)|(?<=other\s))V\.?(?=\s)"
    r"|(?<=[a-z]\s)V\.?(?=\s(?:State|Union|The)\b))(?![a-z]))"
)
_FOURTH_ITEM = re.compile(r"\biv[.)]")
_LONGEST_ITEM = 5000  # characters
_TOKEN = re.compile(r"[^\s,;:\[\]\"]+|[,;:\[\]\"]|\u2029")
_INSIDE = frozenset(
    "of and & the for to through thr. tr. by alias @ de d' its his legal heirs wd/o , - others another ors ors. "
    "anr anr. etc. etc "
    "dead deceased since lrs lrs. rep. represented s/o w/o d/o ex parte ex-parte p p.".split()
)
_MAY_END = frozenset("others another ors ors. anr anr. etc. etc lrs lrs.".split())
_LEADS = OPENERS - _INSIDE - {"a", "i", "one", "no"} | frozenset(
    "see vide reliance refer reference cf. e.g. viz. namely recently likewise per held case cases judgment "
    "decision hon'ble para paragraph ref. referred "
    # What a court does with a case, which may open a sentence just before its name.
    "adverting affirming analysing applying approving citing disapproving discussing distinguishing doubting endorsing "
    "explaining following noticing overruling quoting referring reiterating relying reversing".split()
)
_LIST_MARK = re.compile(r"\(?(?:\d{1,3}|[a-z]|[ivx]{1,5})[.)](?=\s|[A-Z]|$)")
_PROCEEDING = re.compile(
    r"\(?(?i:(?:[DS]\.?B\.? |civil |criminal |crl\.? |special |first |bail |writ |misc\.? )+(?:appeal|petition"
    r"|application|revision)"
    r"|nos?\b\.? ?\d|[a-z.()]{2,12}\s?nos?\b\.? ?\d|(?:reported|decided|dated|case|represented|rep)\b)|(?:AIR|ILR"
    r"|MANU)\b|(?:Section|Article|Rule|Order)s? [\dIVX]"
)
_FILLERS = frozenset(
    "m s ms messrs mr mrs dr sri shri sh smt the and of ors anr others other another etc ltd limited pvt private p co "
    "company inc in re alias by through thr lrs lr dead deceased since case its for".split()
)
# Parties to so many cases that they name none.
_COMMON = frozenset(
    "state union india commissioner income tax cit government govt singh kumar lal devi ram insurance assurance "
    "national bank corporation board delhi nct secretary director court high supreme".split()
)
_STATES = frozenset(
    "andhra pradesh assam bihar bombay chhattisgarh goa gujarat haryana himachal jammu kashmir jharkhand karnataka "
    "kerala madhya madras maharashtra mysore odisha orissa punjab rajasthan tamil nadu telangana uttar uttarakhand "
    "uttaranchal west bengal".split()
)
_UNION = re.compile(r"\bu\.? ?o\.? ?i\b")
_REACH = 160
_LONGEST_SHORT_NAME = 4  # words
_SHORTEST_OUTLINE = 4  # letters; "Ram", "Rama" and "Ramu" are not one

Party = frozenset[str]


def party_words(name: str) -> Party:
    """Without titles, initials and doubled or silent letters, which reports and judges spell as they please."""
    name = _UNION.sub("union of india", name.casefold().replace("'s", ""))
    words = frozenset(re.findall(r"[^\W\d_]{2,}", name)) - _FILLERS
    spelt = (word if word in _COMMON or word in _STATES else _plain_spelling(word) for word in words)
    return frozenset(spelt)


def _plain_spelling(word: str) -> str:
    word = re.sub(r"(?<=[^aeiou])h|(?<=\w{3})s$", "", word.replace("ee", "i").replace("oo", "u").replace("w", "v"))
    return re.sub(r"(.)\1", r"\1", word)


def telling(words: Party) -> Party:
    return frozenset(word for word in words - _COMMON - _STATES if len(word) > 2)


def _name_words(name: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+", name.casefold().replace("'s", "")) if party_words(word)]


def outline(name: str) -> str:
    """Return a name without its spaces and inner vowels, so that "Uma Devi" is "Umadevi" and "Agarwal" "Agrawal"."""
    letters = "".join(_name_words(name)).replace("w", "v")
    consonants = re.sub("(?<=.)[aeiouy]|(?<=[^aeiou])h", "", letters)
    return re.sub(r"(.)\1+", r"\1", consonants)


def outlines_in(name: str) -> set[str]:
    """Return the outline of each run of a party's words that is distinctive enough to stand for the case."""
    runs = (
        " ".join(words[start : start + size])
        for words in map(_name_words, VERSUS.split(name, 1))
        for start in range(len(words))
        for size in range(1, _LONGEST_SHORT_NAME + 1)
    )
    return {short for run in runs if telling(party_words(run)) and len(short := outline(run)) >= _SHORTEST_OUTLINE}


def parties_of(name: str) -> tuple[Party, ...]:
    """Both sides' words; nothing for a name without a "v."."""
    sides = VERSUS.split(name, 1)
    return tuple(map(party_words, sides)) if len(sides) == 2 else ()


def _alike(first: Party, second: Party) -> bool:
    if not (telling(first) and telling(second)):  # "State of U.P." and "State of Uttar Pradesh", but not "of Punjab"
        states = first & _STATES, second & _STATES
        return (first <= second or second <= first or not (telling(first) or telling(second))) and (
            not all(states) or states[0] == states[1]
        )
    first, second = telling(first), telling(second)
    return first <= second or second <= first or 3 * len(first & second) >= 2 * max(len(first), len(second))


def same_parties(first: Sequence[Party], second: Sequence[Party]) -> bool:
    """Whether one name is the other, shortened or spelt otherwise."""
    if not (first and second and all(map(_alike, first, second))):
        return False
    return any(telling(a) & telling(b) for a, b in zip(first, second, strict=True)) or tuple(first) == tuple(second)


def _ends_sentence(word: str) -> bool:
    bare = word.rstrip(".)").lstrip("(").lower()
    abbreviated = (
        bare in LEADING or bare in AMBIGUOUS or "." in bare or len(bare) <= 2 or not re.search("[aeiouy]", bare)
    )
    return word.endswith((".", ".)", "?")) and (not abbreviated or word.endswith(".."))


def _runs_on(text: str, token: re.Match[str]) -> bool:
    """A short word with a stop may be an abbreviation that we do not know, if a name follows and not a sentence."""
    return (
        len(token[0]) <= 5
        and token[0].istitle()
        and bool(
            (after := re.compile(r" ([A-Z][a-z]+) [A-Z]").match(text, token.end())) and after[1].lower() not in OPENERS
        )
    )


def _in_name(word: str) -> bool:
    bare = word.lstrip("('")
    return (
        bare.lstrip("&")[:1].isupper()
        or bare.rstrip(")").lower() in _INSIDE
        or word in ("(", ")")
        or bare.startswith("-")
    )


def _start(text: str, stop: int, floor: int) -> int | None:
    """Leftwards from the "v.", for as long as the words could be a name's."""
    start, depth = None, 0
    for token in reversed(list(_TOKEN.finditer(text, max(floor, stop - _REACH), stop))):
        word, last = token[0], start is None
        if word == BLANK_LINE and last:
            continue
        if (mark := _LIST_MARK.match(word)) and word[mark.end() :][:1].isupper():  # "11.In", "ii.State"
            return start if word[mark.end() :].lower() in _LEADS else token.start() + mark.end()
        numbered = last and word.strip("()").isdigit()
        if (
            not (_in_name(word) or numbered)
            or word.lower() in _LEADS
            or (_ends_sentence(word) and not last and not _runs_on(text, token))
        ):
            break
        depth += word.count(")") - word.count("(")
        if depth < 0:
            return token.start() + 1 if word[1:2].isupper() and word[1:].lower() not in _LEADS else start
        if word[0].isupper() or word[0].isdigit() or word.lower() == "m/s":
            start = token.start()
    return start


def _end(text: str, begin: int, ceiling: int) -> int | None:
    end, opened = None, None
    for token in _TOKEN.finditer(text, begin, min(ceiling, begin + _REACH)):
        word = token[0]
        if word == BLANK_LINE and end is None:
            continue
        marked = re.fullmatch(r"(.*[a-z.)])\d{1,3}(\.?)", word)  # a footnote's mark
        word = marked[1] if marked else word.removesuffix("'s")
        opener = word.istitle() and word.lower() in _LEADS and end is not None
        if not _in_name(word) or opener or re.search(r"\d{3}|(?i:supra)", word) or (end and _LIST_MARK.fullmatch(word)):
            break
        if end and _PROCEEDING.match(text, token.start()):
            break
        if word == "the" and end is not None and not text.endswith(("of ", "by "), 0, token.start()):
            break
        closes = word.count(")") > word.count("(")
        if closes and opened is None:  # the whole name was in brackets
            return token.start() + word.index(")") if word[0] != ")" else end
        opened = None if closes else (end or begin) if word.count("(") > word.count(")") else opened
        if word.lstrip("('&")[:1].isupper() or word.lower() in _MAY_END or closes:
            end = token.start() + len(word)
        if marked or word != token[0] or (_ends_sentence(word) and not _runs_on(text, token)):
            return end and end - (text[end - 1] == "." and _ends_sentence(word))
        if word.lower() in _MAY_END:
            break
    return opened or end


@dataclass(frozen=True)
class NamedCase:
    start: int
    end: int  # of the name
    citations: list[Citation]


_BEFORE_CITATION = re.compile(
    r"(?:[\s,;:=(\[{\"'.&-]|\b(?:and|as|which is|since|reported|rep\.|in|at|as|see|vide|case|\d{1,2}(?=,))\b"
    r"|[)\]](?=\s?[,:;=(\[])){0,16}",
    re.IGNORECASE,
)
# The page or the paragraph that is meant: ", 558", "at p. 558", "(para 12)".
_PIN = re.compile(r"[\s,]{1,2}\(?(?:at )?(?:(?:pp?|pages?|paras?)\.? ?)?\d{1,5}(?:(?:-|, | and | to )\d{1,5}){0,3}\)?")
_BEFORE_NAME = re.compile(r"[\s,:)\]-]{0,3}(?:[(\[]|(?:titled(?: as)?|in(?: the (?:case|matter) of)?)\s)?[\s\"']{0,2}")
_JOINT = re.compile(r"(?:[,;](?:\sand)?|\sand|\s&)\s(?=[A-Z])(?!(?i:ors|anr|others|another|ltd|inc|sons|co)\b)")


def follows(text: str, end: int, start: int, after_citation: bool) -> bool:
    """Whether a citation at `start` belongs with the name or the citation that stops at `end`."""
    pin = _PIN.match(text, end, start) if after_citation else None
    return bool(_BEFORE_CITATION.fullmatch(text, pin.end() if pin else end, start))


def _shared_stretch(text: str, first: re.Match[str], second: re.Match[str], hints: set[int]) -> re.Match[str] | None:
    """Where "B and C" parts, in "A v. B and C v. D": where the tagger says, or at the last "and"."""
    joints = list(_JOINT.finditer(text, first.end() + 2, second.start()))
    return max(
        joints,
        key=lambda joint: (
            joint.end() in hints,
            text.endswith(("rs.", "nr.", "thers", "other"), 0, joint.start()),
            "and" in joint[0] or ";" in joint[0],
            joint.start(),
        ),
        default=None,
    )


def _is_fifth_item(text: str, mark: re.Match[str]) -> bool:
    """A "v." that opens a paragraph numbers it, if the list has a fourth item. Otherwise a name was broken there."""
    opens_paragraph = text.endswith(BLANK_LINE, 0, mark.start()) and mark[0] in ("v", "v.")
    return opens_paragraph and bool(_FOURTH_ITEM.search(text, max(0, mark.start() - _LONGEST_ITEM), mark.start()))


def named_cases(text: str, tagged: Sequence[Span] = ()) -> Iterator[NamedCase]:
    """Each "A v. B" of a normalised text, with the citations beside it. A tagger's spans settle doubtful ends."""
    marks = [mark for mark in VERSUS.finditer(text) if not _is_fifth_item(text, mark)]
    cited = find_citations(text)
    hinted_starts, hinted_ends = {start for start, _ in tagged}, {end for _, end in tagged}
    floor, taken = 0, 0  # the end of the last case, and how many citations lie before it
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        while taken < len(cited) and cited[taken][1] <= mark.start():
            taken += 1
        leading = cited[taken - 1] if taken and cited[taken - 1][0] >= floor else None
        ceiling = min(
            cited[taken][0] if taken < len(cited) else len(text), following.start() if following else len(text)
        )
        start, end = _start(text, mark.start(), leading[1] if leading else floor), _end(text, mark.end(), ceiling)
        spans = (
            span for span in tagged[max(0, bisect_left(tagged, (mark.start(),)) - 1) :][:1] if span[1] > mark.end()
        )
        if start is None and (span := next(spans, None)) and floor <= span[0] < mark.start():
            start = span[0]
        if start is None or end is None or end <= mark.end():
            continue
        crowded = following and (_start(text, following.start(), mark.end()) or len(text)) < end
        if following and crowded and (joint := _shared_stretch(text, mark, following, hinted_starts)):
            end = joint.start()
        start = (
            next((p for p in range(start, mark.start() - 3) if p in hinted_starts and text[p - 2 : p] == ", "), start)
            if start not in hinted_starts
            else start
        )
        end = next((p for p in range(mark.end() + 3, end) if p in hinted_ends and text[p] == ","), end)
        citations: list[Citation] = []
        floor = end
        while taken < len(cited) and follows(text, floor, cited[taken].start, after_citation=bool(citations)):
            citations.append(cited[taken])
            floor, taken = cited[taken][1], taken + 1
        if leading and not citations and _BEFORE_NAME.fullmatch(text, leading[1], start):
            citations = [leading]
        yield NamedCase(start, end, citations)
