"""Find mentions of legal entities with patterns: provisions, citations, witnesses and parties."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .text_gnnrr import BLANK_LINE, LINE_BREAK, normalise


@dataclass(frozen=True)
class Mention:
    """A span of the user's text. Mentions that share a key name the same entity."""

    start: int
    end: int
    type: str
    keys: tuple[str, ...]


# Every repetition is bounded, which keeps the search linear.
_NUMBER = r"\d{1,4}(?:-?[A-Z]{1,2}\b)?(?: ?\(\w{1,4}\)){0,4}(?![\w/]|\.\d)"
_PROVISION = re.compile(
    r"(?<![\w.'/])(?:(?P<section>(?i:sections?|secs?\.?|u/ss?\.?)|[Ss]s?\.)|(?P<article>(?i:articles?|arts?\.))"
    rf"|(?P<rule>(?i:rules?))) ?(?P<numbers>{_NUMBER}(?:(?:, ?| ?/ ?| and | & | or ){_NUMBER}){{0,12}})"
)
_PROVISION_NUMBER = re.compile(r"(?<![(\w])\d+(?:-?[A-Z]{1,2}\b)?")
_REPORTER = r"(?:S\.? ?C\.? ?[CR]|I\.?T\.?R|S\.?T\.?C|E\.?L\.?T|Cri?\.? ?L\.?J|INSC|SCALE)\.?"
_YEAR = r"[(\[]?(?:19|20)\d\d[)\]]?"
_CITATION = re.compile(
    rf"(?<!\w)(?:A\.?I\.?R\.? ?{_YEAR} [A-Z][A-Za-z. ]{{1,12}}? ?\d{{1,5}}"
    rf"|(?:{_YEAR} ?(?:\(?\d{{1,3}}\)? )?|\d{{1,3}} ){_REPORTER} ?\d{{1,5}})\b"
)
_WITNESS = re.compile(r"\b[PDC]\.? ?W\.? ?-? ?\d{1,3}\b")
_NAME = r"(?:[A-Z]\. ?){0,4}[A-Z][A-Za-z]{2,20}(?: [A-Z][A-Za-z]{2,20}){0,3}"
_TITLED = re.compile(rf"\b(?:(?P<firm>M/[Ss])|Mrs?|Ms|Dr|Sh?ri|Smt)(?:\. ?| )(?P<name>{_NAME})\b")

_CAUSE_TITLE_LENGTH = 3000
_VERSUS = re.compile(r"(?<!\w)-?(?:versus|v/s\.?|vs\.?|v\.)-?(?!\w)", re.IGNORECASE)
_NOT_A_NAME = re.compile(
    r"\b(?:appellant|petitioner|respondent|applicant|accused|plaintiff|defendant|complainant)(?:s|\(s\))?(?!\w):?"
    r"|(?:&|\band) (?:ors|anr|others|another)\b|\bon \d.*|\.{2,}|^\W*\d+\.|\bm/s\b",
    re.IGNORECASE,
)
_ADDRESS = re.compile(
    r"\d|\b(?:adv|advocates?|dist|district|taluka?|road|street|nagar|[rswd]/o|by|through)\b", re.IGNORECASE
)


def entity_key(kind: str, name: str) -> str:
    """A key that ignores case, spacing and punctuation."""
    return f"{kind}:{''.join(filter(str.isalnum, name.casefold()))}"


def _party_names(text: str) -> Iterator[tuple[str, str]]:
    """The nearest name on each side of the cause title's "versus"."""
    versus = _VERSUS.search(text, 0, _CAUSE_TITLE_LENGTH)
    if not versus:
        return
    before = text[: versus.start()].replace(BLANK_LINE, LINE_BREAK).split(LINE_BREAK)[:-4:-1]
    after = text[versus.end() : versus.end() + 300].replace(BLANK_LINE, LINE_BREAK).split(LINE_BREAK)[:3]
    for side, lines in (("PETITIONER", before), ("RESPONDENT", after)):
        names = (" ".join(_NOT_A_NAME.sub("", line).split()).strip(" .,:-") for line in lines)
        name = next(filter(None, names), "")
        if 4 <= len(name) <= 60 and name[0].isupper() and not _ADDRESS.search(name):
            yield side, name


def _candidates(text: str, flat: str) -> Iterator[Mention]:
    for side, name in _party_names(text):
        for match in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", flat, re.IGNORECASE):
            yield Mention(*match.span(), side, (entity_key("name", name),))
    for match in _PROVISION.finditer(flat):
        kind = next(kind for kind in ("section", "article", "rule") if match[kind])
        keys = (entity_key(kind, number) for number in _PROVISION_NUMBER.findall(match["numbers"]))
        yield Mention(*match.span(), "PROVISION", tuple(dict.fromkeys(keys)))
    for match in _CITATION.finditer(flat):
        yield Mention(*match.span(), "PRECEDENT", (entity_key("citation", match[0]),))
    for match in _WITNESS.finditer(flat):
        yield Mention(*match.span(), "WITNESS", (entity_key("witness", match[0]),))
    for match in _TITLED.finditer(flat):
        kind = "ORG" if match["firm"] else "OTHER_PERSON"
        yield Mention(*match.span("name"), kind, (entity_key("name", match["name"]),))


def find_mentions(text: str) -> list[Mention]:
    """Mentions in order, none overlapping: the earliest wins, then the longest."""
    normal = normalise(text)
    kept: list[Mention] = []
    for mention in sorted(_candidates(normal.text, normal.flat), key=lambda m: (m.start, -m.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    spans = normal.to_original([(mention.start, mention.end) for mention in kept]).tolist()
    return [Mention(start, end, mention.type, mention.keys) for (start, end), mention in zip(spans, kept, strict=True)]
