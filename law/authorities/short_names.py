"""How a judgment refers to a case by one party's name: "Bhajan Lal (supra)", "Gopalan's case", "Gopalan case [AIR"."""

import re
from collections.abc import Iterator

from gnnrr.law.authorities.case_names import party_words, telling
from gnnrr.text.normalising import Span

REFERS_BACK = re.compile(
    r"(?:'s?)?(?: case)?,? ?[(\[] ?(?:cited |both )?supra ?[)\]]|'s?(?: first| second)? case\b|,? supra\b"
    r"| case(?= ?[(\[]{1,2}(?:AIR |\d{4}\b))",
    re.I,
)
_NAME = r"(?:[A-Z(][\w.')/-]{0,30} (?:(?:and|&|of|@) )?){0,7}[A-Z(][\w.)/-]{0,30}"
_NAME_BEFORE = re.compile(rf"(?<![\w'])(?:{_NAME})$")
NAME_AFTER = re.compile(rf"\b(?:[Ii]n|(?:case|decision|judgment|ratio) of) (?!the )({_NAME})")
_LEADING_WORDS = re.compile(r"(?:(?:In|The|See|But|Also|This|Court|Bench|Hon'ble|Supreme|Apex|High|of|and|\()\b ?)*")
_CAPITAL = re.compile(r"(?<![\w.'])[A-Z]")

# A name that nothing else in the judgment explains needs plainer signs than one that repeats a full name.
_PLAIN_NAME = r"(?:(?:[A-Z]\.|M/s\.? ?|[A-Z][a-z]{1,3}\.(?= [A-Z])|[A-Z][A-Za-z-]+(?= )) ?(?:(?:&|@|and|of) )?){0,6}"
_PLAIN_NAME += r"[A-Z][A-Za-z-]+\b(?:\.(?= ?[(']))?"
_CALLED_A_CASE = re.compile(
    rf"(?<![\w'./-])(?P<before>{_PLAIN_NAME})"
    r"(?: ?'s?)?(?: [Cc]ase)?,? ?(?:[(\[] ?)?(?i:supra)\b"
    rf"|\b(?:[Ii]n|of|overruled|overruling) (?P<owning>{_PLAIN_NAME}) ?'s? case\b"
    rf"|\b(?:decision|judgment|ratio|dictum|view|laid down) in (?:the case of )?(?P<after>{_PLAIN_NAME})"
    r"(?![\w ./()-]{0,25}(?:\bNos?\b|\d{3}))"
)
_INSTRUMENT = re.compile(r"\b(?:Act|Article|Circular|Code|Notification|Order|Regulation|Rule|Scheme|Section)s?\b")
_WORD = re.compile(r"[^\W\d_]+")


def starts_before(flat: str, end: int) -> tuple[list[int], int]:
    """Return where a name that stops at `end` may start, the longest first, and where it stops."""
    if not (run := _NAME_BEFORE.search(flat, max(0, end - 120), end)):
        return [], end
    first = (_LEADING_WORDS.match(flat, run.start(), run.end()) or run).end()
    return [word.start() for word in _CAPITAL.finditer(flat, first, run.end())], run.end()


def called_cases(flat: str) -> Iterator[Span]:
    """Yield each name that the words around it call a case.

    A word that the judgment also writes in lower case, such as "Petitioner" or "Section", names no party.
    """
    ordinary = {word for word in _WORD.findall(flat) if word.islower()}
    for match in _CALLED_A_CASE.finditer(flat):
        start, end = match.span(match.lastgroup or 0)
        start = (_LEADING_WORDS.match(flat, start, end) or match).end()
        names = (word for word in _WORD.findall(flat, start, end) if word.lower() not in ordinary)
        if telling(party_words(" ".join(names))) and not _INSTRUMENT.search(flat, start, end):
            yield start, end
