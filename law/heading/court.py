"""The court, its number for the case, and its judges."""

import re
from collections.abc import Iterator

from gnnrr.law.authorities.case_names import party_words
from gnnrr.law.heading.forum import STATES
from gnnrr.law.heading.lines import CASE_NUMBER, SITE_LINE

_WORD = r"(?!(?i:in|before|the|present|coram|dated?|civil|criminal|writ|revision|first|no|block)\b)[A-Z][A-Za-z.&'-]*,?"
_JOINED = r"(?: (?:(?i:of|at|for|and|the|&)\s){0,3}|\n(?:(?i:of|at|for)\s)|(?<=,)\n|(?<=,)(?=[A-Z])| ?[:-] )"
_PLACE = rf"(?:{_JOINED}{_WORD}){{0,8}}"
_BODY = r"(?i:tribunal|commission|forum|authority for advance ruling|appellate board|board of revenue)"
_COURT = re.compile(
    r"(?:^[^A-Za-z\n]{0,6}|(?<=\d )|(?<=[a-z] )(?=[A-Z]{5}))(?:(?i:in|before)\s)?(?i:the\s)?(?i:hon'?ble\s)?(?P<name>"
    r"(?i:supreme\scourt\sof\sindia)"
    rf"|(?i:high\scourt)(?=\s(?i:of|at|for)\s){_PLACE}|(?:{_WORD} (?:(?i:and|&) )?){{1,4}}(?i:high court)"
    rf"(?: (?i:at) {_WORD})?"
    rf"|(?:{_WORD}(?: (?:(?i:and|&|of|for) )?|\n(?=(?i:consumer|disputes|redressal|commission|tribunal"
    rf"|appellate)\b))){{1,9}}"
    rf"{_BODY}\b,?{_PLACE}(?:\n(?i:{'|'.join(STATES)})$)?|(?i:court of)(?: (?i:the))?{_PLACE})",
    re.M,
)
_REPORTED_BY_THE_SUPREME_COURT = re.compile(r"\d ?INSC ?\d|\] ?\d{0,2} ?S\.C\.R\. \d")
_TYPE_OF_CASE = re.compile(r"(?:(?:R/)?[A-Z(][A-Za-z.()&/'-]*\s?|(?:for|of|from|to) ){1,8}$")
_NOT_ITS_TYPE = re.compile(
    r"(?s).*(?:\b(?i:jurisdiction(?! case)|india|side|bench|delhi|reportable|case ?:-?)(?!\w)\)?"
    r"|[a-z]{3}\.\s(?=[A-Z]\w+ [A-Z]))\s*"
)
_NOT_A_CASE = re.compile(r"\b(?:act|rules|fir|crime|p\.?s|police|citation|form|insc|scc|air|diary|nc)\b", re.I)

_NAME = (
    r"(?:[A-Z]\.? ?){0,4}[A-Z][A-Za-z'-]+(?:[ .]{1,2}(?!J\b|JJ\b|C\.?J|(?i:and|the|hon|judge|chief|presid\w+"
    r"|member|judicial|technical)\b)[A-Z][A-Za-z'-]*){0,4}\b"
)
_TITLES = r"(?:(?i:mr|mrs|ms|dr|sh|sh?ri|smt|kumari|the|hon'?(?:oura)?ble|chief|acting)\b\.?\s?)*"
_JUDGES = [
    re.compile(rf"(?<!(?i:chief) )(?i:justice)[\s.:]{{1,2}}{_TITLES}(?P<name>{_NAME})"),
    re.compile(rf"(?i:chief justice)[ .:]{{1,2}}{_TITLES}(?P<name>{_NAME})"),
    re.compile(
        rf"(?i:hon'?(?:oura)?ble) {_TITLES}(?!(?i:justice|mr|ms|high|supreme|court|the|chief)\b)(?P<name>{_NAME})"
    ),
    re.compile(rf"\.{{3}} ?,? ?(?:J|CJI?)\b\.?\s?[(\[]? ?{_TITLES}(?P<name>{_NAME})"),
    re.compile(
        rf"(?:^|[(\[]|, |:-? ?| and | & ){_TITLES}(?P<name>{_NAME})\*?(?=(?:(?:,\*?| and| &) {_NAME}\*?){{0,8}},?\*? ?"
        r"(?:JJ?|[AJE]M|C\.?J\.?I?)\b)",
        re.M,
    ),
    re.compile(
        rf"^(?:(?i:before|and):? )?\(?{_TITLES}(?P<name>{_NAME}) ?\)?[\n,] ?\(?(?i:judge|president|chairperson"
        r"|(?:judicial |technical |presiding |accountant |administrative |expert )?member)\b",
        re.M,
    ),
]
_BENCH = re.compile(r"^(?i:bench):\s([^\n]+(?:\n,\n[^\n]+)*)", re.M)


def _case_numbers(head: str) -> Iterator[tuple[int, str]]:
    for number in CASE_NUMBER.finditer(head):
        line_start = head.rfind("\n", 0, max(0, number.start() - 1)) + 1
        if kind := _TYPE_OF_CASE.search(head[line_start : number.start()][-120:]):
            words = kind[0][len((_NOT_ITS_TYPE.match(kind[0]) or [""])[0]) :]
            before = kind[0] if words != kind[0] else head[line_start : number.start()][-120:]
            if re.search("(?i)court|commission", before):  # it runs on from the court's name
                words = "".join(
                    re.findall(
                        r"(?:(?i:civil|criminal|writ|first|revision|consumer (?:case|complaint))\b.*|\S+\s?)$", words
                    )[:1]
                )
            if (words.strip() and not _NOT_A_CASE.search(words) and words[0] != "(") or (
                words[1:2].isupper() and len(words) > 8
            ):
                yield number.start() - len(words.lstrip("(")), " ".join((words.lstrip("(") + number[0]).split())


def find_number(head: str) -> str | None:
    """The first that is written out, as "Civil Appeal No. 88 of 2021"; or else the first in a short form."""
    numbers = [number for _, number in _case_numbers(head)][:4]
    first = re.search(r"\d+", numbers[0]) if numbers else None
    same = [number for number in numbers if first and first[0] in number]
    return max(same, key=lambda number: bool(re.search(r"\bno", number, re.I)), default=None)


def find_court(head: str) -> str | None:
    """As the court's own heading prints it, or else as the site or the report does."""
    site = SITE_LINE.search(head[:1000])
    head = head.replace(site[0], "\n") if site else head
    for start, _ in _case_numbers(head):
        head = f"{head[: max(start - 1, 0)]}\n{head[start:]}" if start else head
    parties = re.search(r"(?i)\bversus\b|^vs?\.?$|\bbetween\b", head, re.M)
    found = [match["name"] for match in _COURT.finditer(head, 0, parties.start() if parties else 3000)]
    names = [" ".join(name.replace(",", ", ").split()).strip(" ,.-:") for name in found if len(name) > 12]
    if not names:
        return "Supreme Court of India" if _REPORTED_BY_THE_SUPREME_COURT.search(head[:300]) else None
    # A site names the court first, in its own words.
    own = (
        names[1]
        if len(names) > 1 and not names[0].isupper() and party_words(names[0]) & party_words(names[1])
        else names[0]
    )
    return own if len(own) > 16 else names[0]


def find_judges(head: str, tail: str) -> list[str]:
    """From the coram, the author's line and the signatures. Each once, as it is first spelt."""
    found = [(match.start("name"), match["name"]) for form in _JUDGES for match in form.finditer(f"{head}\n{tail}")]
    if not found and (bench := _BENCH.search(head)):
        found = list(enumerate(re.split(r"\s?,\s?", bench[1])))
    judges: dict[frozenset[str], str] = {}
    for _, name in sorted(found):
        words = party_words(name) - {"justice", "judgment", "order", "sd"}
        is_name = words and not re.search(
            r"(?i)\b(?:court|judge|bench|justice|oral|date|coram|india|and|director)\b", name
        )
        if is_name and not any(words <= other or (other <= words and len(other) > 1) for other in judges):
            judges = {other: known for other, known in judges.items() if not other <= words}  # a surname alone
            judges[words] = name.strip(" .")
    return list(judges.values())[:15]
