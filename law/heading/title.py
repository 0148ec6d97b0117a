"""The first party on each side."""

import re
from collections.abc import Iterator, Sequence

from gnnrr.law.authorities.case_names import party_words
from gnnrr.law.heading.lines import ANSWERING, CASE_NUMBER, MOVING, SITE_LINE
from gnnrr.text.dates import DATE

Parties = tuple[str, str]

_VERSUS = re.compile(r"(?<![A-Za-z])(?:(?i:versus|v ?/ ?s\.?|vs\.?)|v\.|^[Vv]\.?$)(?![A-Za-z])", re.M)
_AND = re.compile(rf"(?:^|(?<=\s))(?i:and) ?:?\s*$|(?i:{MOVING})\W{{0,3}}(?i:and)\b", re.M)
_BETWEEN = re.compile(r"\b(?:between|in the matter of)\b ?[:-]{0,2}", re.I)
_REFERENCE = re.compile(r"INSC \d+|\d[A-Z]? ?/ ?(?:19|20)\d\d\b|\d\.\d\d\.\d{4}\b")  # which a party's name may follow
_NO_PARTY = re.compile(r"(?i)\bnos?\b\.?$|\b(?:of|and|the)$|&$|^and\b|^assessment year")
_LABEL = r"^\W{{0,3}}{}(?:[/ ][\w ./()&-]{{0,50}})? ?:[\s:=-]*(?P<name>[^\n]+(?:\n[^\n]+){{0,2}})"
_LABELLED = [re.compile(_LABEL.format(side), re.I | re.M) for side in (MOVING, ANSWERING)]
_IN_RE = re.compile(r"^\W{0,3}(?i:in re)\b[\s:.-]++(?!An? application)([^\n]+)", re.M)
_OFFICE = re.compile(r"(?:the )?(?:\w+ )?(?:manager|director|secretary|chairman|engineer|officer)\b", re.I)
_DESIGNATION = re.compile(rf"(?:{MOVING}|{ANSWERING})", re.I)
# What comes before the parties, and so marks where they begin.
_ABOVE = re.compile(
    r"\b(?:jurisdiction|coram|hon'?(?:oura)?ble|(?<!& )justice|member|president$|bench|reportable|between"
    r"|in the matter of"
    r"|in re|reserved|redressal|pronounced|decided|delivered|insc|s\.c\.r|whether|memo of parties"
    r"|assessment year|(?:appellate"
    r"|original) side)\b"
    r"|^\W{0,3}(?:in the |before the )[^\n]*(?:court|tribunal|commission|forum)|^(?:\w+ ){0,3}(?:high|supreme) court\b"
    r"|[=_*-]{5}|, ?j\.?\)?$|^(?:with|judgment|order)\W*$",
    re.I,
)
_COUNSEL = re.compile(
    r"^\W{0,2}(?:through|represented by|by|for the|present)\b|\badv(?:ocates?|s?\.)|\bcounsel\b", re.I
)
_END_OF_NAME = re.compile(
    rf"\s?(?:\.{{2}}|_{{2}}|-{{2}}|\s-\s?(?=[A-Z][a-z]+s?\b\W*$)|{MOVING}|{ANSWERING}|\b(?:[swdrchf]|wd"
    r"|r/at) ?/ ?o\b|\br/at\b"
    r"|\b(?:son|wife|daughter|widow|resident|res\.) ?of\b|\baged?\b|\bthr(?:ough|u|\.|\b)|\bhaving\b|\brep(?:\."
    r"|resented|td)"
    r"|\bby (?:its|lrs?|his)\b|\bregd\b|\bregistered office|\b(?:and|with) (?:\w+ )?(?:ors?|anr|others?|another)\b"
    r"|\b(?:coram|before) ?:|& ?(?:ors|anr|others?|another|\d)"
    r"|\b(?:etc|ors|anr)\b|\((?:dead|d|since|deceased|in person)\b|(?<=\s)\(?2[.)]|, ?(?:an?"
    r"|the) [a-z]"
    r"|, ?(?:district|dist|village|plot|flat|house|h\.? ?no|occ)\b|\b(?:plot|flat|house) no|, ?(?:no\.? ?)?\d| : "
    r"|\([^()]{0,30}\bnos?\b|#|\s\d{3})",
    re.I,
)
_START_OF_NAME = re.compile(r"(?:[^\w(]|\(?\d{1,2} ?[.):-]|\d (?=[A-Z])|\(s\)|m/s\b\.?)*", re.I)
_GOES_ON = re.compile(r"(?:\b(?:of|and|the|for|pvt\.?|private|co\.|company|m/s\.?)|[&@(-])$", re.I)
_CONTINUES = re.compile(r"(?:[(&@]|(?:of|and|at|pvt|private|ltd|limited|co|company|corporation|society)\b)", re.I)


def _name(block: str) -> str:
    """The first party of a side. A line goes on into the next only if nothing but the name is there."""
    block = block[len((_START_OF_NAME.match(block) or [""])[0]) :][:400]
    end = _END_OF_NAME.search(block, 2)
    first, *others = block[: end.start() if end else None].strip().split("\n")
    rest = block[end.start() :] if end else ""
    only_name = len(others) <= 2 and bool(
        re.match(rf"\W*(?:{MOVING}|{ANSWERING}|(?:and|&) ?(?:ors|anr|oth|ano))", rest, re.I)
    )
    if _OFFICE.fullmatch(first.strip(",")) and others:  # of what?
        first = f"{first.strip(',')}, {others.pop(0)}"
    for line in others:
        plain = only_name and not first.endswith(",") and not re.search(r"\d{2}", line)
        if not (plain or _GOES_ON.search(first) or _CONTINUES.match(line) or " " not in first.strip(",")):
            break
        if first.endswith(",") or _COUNSEL.search(line):
            break
        first = f"{first} {line}"
    name = re.sub(r"(?<=\S)- (?=\d)", "-", first).strip(" ,:;(-").removesuffix(" .")
    return name[:-1] if re.search(r"[A-Za-z]{5}\.$", name) else name


def _first_side(above: str) -> str:
    """The lines above "versus", back to the last that belongs to the court's own heading."""
    designations = [
        m for m in _DESIGNATION.finditer(above) if "for the" not in above[max(0, m.start() - 9) : m.start()].lower()
    ]
    lines = above[
        : designations[-1].end() if designations and len(above) - designations[-1].end() < 400 else None
    ].split("\n")
    kept: list[str] = []
    for line in reversed(lines):
        marks = [mark for form in (CASE_NUMBER, _BETWEEN, _REFERENCE) for mark in form.finditer(line)]
        is_date = (date := DATE.search(line)) and len(line) - len(date[0]) < 40
        if marks or is_date or _ABOVE.search(line) or re.search(r"/\d{4}\b", line):
            tail = line[max(mark.end() for mark in marks) :] if marks else ""
            kept += (
                [tail]
                if len(tail.split()) > 1 and not re.match(r"\W*[(&,]|\s*(?i:in|and|with|against)\b|.*\d{4}\W*$", tail)
                else []
            )
            if _name("\n".join(reversed(kept))):
                break
            kept.clear()
        else:
            kept.append(line)
    return "\n".join(reversed(kept))


def _from_cause_title(head: str) -> Iterator[Parties]:
    if all(labelled := [label.search(head) for label in _LABELLED]):
        names = [_name(_VERSUS.split(match["name"])[0]) for match in labelled if match]
        if not any(
            re.match(r"(?i:mr|ms|sh?ri|smt)\b.*\b(?i:adv|counsel)", match["name"]) for match in labelled if match
        ):
            yield names[0], names[1]
    between = _BETWEEN.search(head)
    marks = [*list(_VERSUS.finditer(head))[:4], *(list(_AND.finditer(head, between.end()))[:1] if between else ())]
    marks.sort(key=lambda mark: (not re.match(r"\W*\n", head[mark.end() :]), mark.start()))  # one on its own line first
    for mark in marks:
        before, after = head[: mark.start()].rstrip(" \n-"), head[mark.end() :]
        line = before.rpartition("\n")[2]
        if line and head[mark.start() - 1] != "\n" and not _DESIGNATION.search(line) and not re.match(r"\W*\n", after):
            after = re.split(r",? \((?:[A-Z]\w+|[A-Z.&]+)\) ?:|\)$|\n", after, maxsplit=1, flags=re.M)[
                0
            ]  # all on one line
            yield _name(_first_side(line.lstrip("("))), _name(after.rstrip(")") if line.startswith("(") else after)
        else:
            yield _name(_first_side(before)), _name(after)


def _is_name(name: str) -> bool:
    is_other = re.search(r"\d{4}|:|\d/\d", name) or _COUNSEL.search(name) or _NO_PARTY.search(name)
    return 2 < len(name) <= 120 and name[0].isupper() and not is_other


def _better(own: str, site: str, tagged: str | None) -> str:
    """The court's words, unless the site's line shows that they have more or less than the name, or are not it."""
    words, site_words = party_words(own), party_words(name := _name(site))
    if not _is_name(name) or (site_words & words and "..." in site and len(words) >= len(site_words)):
        return own
    if not site_words & words:  # a site may list another party first
        return own if words and words == party_words(tagged or "") else name
    return own if (site_words >= words or _OFFICE.match(own)) and 2 * len(words) > len(site_words) else name


def find_title(head: str, tagged: Sequence[str | None]) -> str | None:
    """`tagged` is the first petitioner and respondent that the tagger found, for a heading of no usual form."""
    site = SITE_LINE.search(head[:1000])
    candidates = _from_cause_title(head.replace(site[0], "=====") if site else head)
    parties = next((pair for pair in candidates if all(map(_is_name, pair))), None)
    subject = next((name for match in _IN_RE.finditer(head) if _is_name(name := _name(match[1]))), None)
    if subject and not (parties and all(_DESIGNATION.search(head, head.find(name[:10])) for name in parties)):
        return f"In Re: {subject}"
    if site:
        first, second = parties or ("", "")
        parties = _better(first, site["first"], tagged[0]), _better(second, site["second"], tagged[1])
    names = [own or (other or "").strip(" .,") for own, other in zip(parties or ("", ""), tagged, strict=True)]
    return " v. ".join(names) if all(name and not _NO_PARTY.search(name) for name in names) else None
