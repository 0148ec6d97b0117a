"""The patterns that found provisions and cases, or stood in for a tagger."""

import re
from collections.abc import Iterator

from gnnrr.law.authorities.statutes import MAIN_CODE
from gnnrr.law.mentions import Mention, without_overlaps
from gnnrr.text.normalising import BLANK_LINE, LINE_BREAK, NormalText

# Every repetition is bounded, which keeps each search linear.
_NUMBER = r"\d{1,4}(?:-?[A-Z]{1,3}\b|(?<=\d)[a-z]\b)?(?: ?\(\w{1,4}\)){0,4}(?!\w|[./]\d\d?[./]\d|\.\d)"
_NUMBERS = rf"{_NUMBER}(?:(?: ?[,/] ?|,? (?:and|&|or) ){_NUMBER}){{0,12}}"
_ORDER = r"(?i:order|o\.) ?(?P<order>\d{1,2}|(?i:[ivxl]{1,7}))(?P<order_letter>-?A)?,? (?i:rules?|rr?\.?)"
PROVISION = re.compile(
    rf"(?<![\w.'])(?:{_ORDER}|(?P<Section>(?i:sections?|secs?\.?|(?<=u/)ss?\.?|ss?\.))"
    rf"|(?P<Article>(?i:articles?|arts?\.))"
    rf"|(?P<Rule>(?i:rules?))|(?P<Regulation>(?i:regulations?)))(?<![-a-z]section) ?(?P<numbers>{_NUMBERS})"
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
