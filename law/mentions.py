"""Mentions of legal entities, and the patterns that find the regular ones or stand in for the learned tagger."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gnnrr.text.normalising import BLANK_LINE, LINE_BREAK, NormalText
from gnnrr.text.spans import checked_span


@dataclass(frozen=True)
class Mention:
    """A span of a text. Mentions that share a key name the same entity."""

    start: int
    end: int
    type: str
    keys: tuple[str, ...] = ()


def first_words(mentions: Sequence[Mention], word_spans: NDArray[np.int64]) -> Iterator[tuple[Mention, int]]:
    """Each mention with its first word's number. One that touches no word, as between given sentences, is left out."""
    # The running maximum keeps the search sound when the caller's sentences overlap.
    heads = np.maximum.accumulate(word_spans[:, 1]).searchsorted([mention.start for mention in mentions], "right")
    for mention, head in zip(mentions, heads.tolist(), strict=True):
        if head < len(word_spans) and word_spans[head, 0] < mention.end:
            yield mention, head


# Every repetition is bounded, which keeps each search linear.
_NUMBER = r"\d{1,4}(?:-?[A-Z]{1,3}\b|(?<=\d)[a-z]\b)?(?: ?\(\w{1,4}\)){0,4}(?!\w|[./]\d\d?[./]\d|\.\d)"
_NUMBERS = rf"{_NUMBER}(?:(?: ?[,/] ?|,? (?:and|&|or) ){_NUMBER}){{0,12}}"
_ORDER = r"(?i:order|o\.) ?(?P<order>\d{1,2}|(?i:[ivxl]{1,7}))(?P<order_letter>-?A)?,? (?i:rules?|rr?\.?)"
PROVISION = re.compile(
    rf"(?<![\w.'])(?:{_ORDER}|(?P<Section>(?i:sections?|secs?\.?|(?<=u/)ss?\.?|ss?\.))"
    rf"|(?P<Article>(?i:articles?|arts?\.))"
    rf"|(?P<Rule>(?i:rules?))|(?P<Regulation>(?i:regulations?)))(?<![-a-z]section) ?(?P<numbers>{_NUMBERS})"
)
MAIN_CODE = re.compile(
    r"(?<![\w.])(?:(?i:I\.? ?P\.? ?C|Cr\.? ?P\.? ?C|C\.?P\.?C|BNSS?)|B\.?N\.?S\.?S|B\.?N\.?S|B\.?S\.?A)"
    r"(?!\w)(?:(?<=\.[A-Z])\.)?"
    r"|(?i:\b(?:Indian Penal Code|Code of (?:Criminal|Civil) Procedure|Constitution of India"
    r"|Bharatiya (?:Nyaya Sanhita|Nagarik Suraksha Sanhita|Sakshya Adhiniyam))\b)(?:,? (?:18|19|20)\d\d\b)?"
)
_REPORTER = r"(?:S\.? ?C\.? ?[CR]|I\.?T\.?R|S\.?T\.?C|E\.?L\.?T|Cri?\.? ?L\.?J|INSC|SCALE)\.?"
_YEAR = r"[(\[]?(?:19|20)\d\d[)\]]?"
CITATION = re.compile(
    rf"(?<!\w)(?:A\.?I\.?R\.? ?{_YEAR} [A-Z][A-Za-z. ]{{1,12}}? ?\d{{1,5}}"
    rf"|(?:{_YEAR} ?(?:\(?\d{{1,3}}\)? )?|\d{{1,3}} ){_REPORTER} ?\d{{1,5}})\b"
)
VERSUS = re.compile(r"(?<![A-Za-z])(?:(?i:versus|v/s\.?|vs\.?)|v\.|v(?= )|(?<= )V\.(?= [A-Z][a-z]))(?![a-z])")

_NAME = r"(?:[A-Z]\. ?){0,4}[A-Z][A-Za-z]{2,20}(?: [A-Z][A-Za-z]{2,20}){0,3}"
_PARTY = rf"(?!In |See ){_NAME}(?: of {_NAME})?(?: (?:&|and) (?:Ors|Anr)\.)?"
_CASE = re.compile(rf"\b{_PARTY} (?:v|vs|Vs)\.? {_PARTY}")
_TITLED = re.compile(rf"\b(?:(?P<firm>M/[Ss])|Mrs?|Ms|Dr|Sh?ri|Smt)(?:\. ?| )(?P<name>{_NAME})\b")
_WITNESS = re.compile(r"\b[PDC]\.? ?W\.? ?-? ?\d{1,3}\b")

_CAUSE_TITLE_LENGTH = 3000
_NOT_A_NAME = re.compile(
    r"\b(?:appellant|petitioner|respondent|applicant|accused|plaintiff|defendant|complainant)(?:s|\(s\))?(?!\w):?"
    r"|(?:&|\band) (?:ors|anr|others|another)\b|\bon \d.*|\.{2,}|^\W*\d+\.|\bm/s\b",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\d|\b(?:adv|advocates?|dist|district|taluka?|road|street|nagar|[rswd]/o|by|through)\b", re.I)


def entity_key(kind: str, name: str) -> str:
    """A key that ignores case, spacing and punctuation."""
    return f"{kind}:{''.join(filter(str.isalnum, name.casefold()))}"


def read_mentions(mentions: Sequence[Any], text: str) -> list[Mention]:
    """A mention is a mapping like a result's entities. Without `keys`, equal words name one entity."""
    read = []
    for number, item in enumerate(mentions, 1):
        fields = vars(item) if isinstance(item, Mention) else item
        if not isinstance(fields, Mapping):
            raise ValueError(f"mention {number} must be a mapping with start and end")
        start, end = checked_span(fields, len(text), f"mention {number}")
        kind = fields.get("type", "ENTITY")
        keys = fields.get("keys") or [entity_key(kind.lower(), text[start:end])]
        read.append(Mention(start, end, kind, (keys,) if isinstance(keys, str) else tuple(keys)))
    return read


def without_overlaps(mentions: Iterable[Mention]) -> list[Mention]:
    """In order. Of two that overlap the earlier stays, and of two that start together the longer."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept


def legislation(flat: str) -> list[Mention]:
    """Provisions and the main codes, whose forms are regular enough to add to what a tagger finds."""
    kinds = (("PROVISION", PROVISION), ("STATUTE", MAIN_CODE))
    found = (Mention(*match.span(), kind) for kind, pattern in kinds for match in pattern.finditer(flat))
    return without_overlaps(found)


def _party_names(text: str) -> Iterator[tuple[str, str]]:
    """The nearest name on each side of the cause title's "versus"."""
    if not (versus := VERSUS.search(text, 0, _CAUSE_TITLE_LENGTH)):
        return
    before = text[: versus.start()].replace(BLANK_LINE, LINE_BREAK).split(LINE_BREAK)[:-4:-1]
    after = text[versus.end() : versus.end() + 300].replace(BLANK_LINE, LINE_BREAK).split(LINE_BREAK)[:3]
    for side, lines in (("PETITIONER", before), ("RESPONDENT", after)):
        names = (" ".join(_NOT_A_NAME.sub("", line).split()).strip(" .,:-") for line in lines)
        name = next(filter(None, names), "")
        if 4 <= len(name) <= 60 and name[0].isupper() and not _ADDRESS.search(name):
            yield side, name


def match_patterns(normal: NormalText) -> list[Mention]:
    """What a model without a tagger finds, in the offsets of `normal`."""
    flat = normal.flat
    found = legislation(flat)
    for side, name in _party_names(normal.text):
        found += [Mention(*match.span(), side) for match in re.finditer(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", flat)]
    for kind, pattern in (("PRECEDENT", _CASE), ("PRECEDENT", CITATION), ("WITNESS", _WITNESS)):
        found += [Mention(*match.span(), kind) for match in pattern.finditer(flat)]
    found += [
        Mention(*match.span("name"), "ORG" if match["firm"] else "OTHER_PERSON") for match in _TITLED.finditer(flat)
    ]
    return without_overlaps(found)
