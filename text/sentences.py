"""Split Indian legal English into sentences, in time linear in the text.

Each gap after a stop or at a line's end is judged by a few dozen characters on either side. The rules read
normalised text, so line ends, runs of spaces and curly quotes change no boundary.
"""

import re
from itertools import pairwise

from gnnrr.text.abbreviations import AMBIGUOUS, CONNECTIVES, LEADING, OPENERS
from gnnrr.text.normalising import BLANK_LINE, LINE_BREAK, Span, normalise

_CONTEXT = 120
# Lines at least this long may have been wrapped.
_WRAPPED_LINE = 40

_BREAK = re.compile(f"[{LINE_BREAK}{BLANK_LINE}]")
# A gap may have no width: where a space was lost, and after a judge's name, as in "BOSE J.--The main question".
_GAP = re.compile(
    rf"[{LINE_BREAK}{BLANK_LINE}]|(?<=[.?!:;।\"')\]TRS-]) "
    r"|(?:(?<=J\.-)|(?<=J\.--)|(?<=[\w)][.?])|(?<=[a-z][.?]\"))(?=[A-Z][a-z]|[AI] [a-z])"
)
_GLUED = re.compile(r"(?:^|[\s(])(?P<word>[A-Za-z'-]{2,}|[\d.,/-]*\d{2})\)?[.?]\"?$")
# A clause that is referred to, and not one that begins: "sub-section (2)(a) of", "Rule 5 (i) to (iv)".
_CLAUSE_CITED = re.compile(
    r"\(\w{1,4}\),? (?:of|thereof|read with|(?:to|and|or|&) \(\w{1,4}\))(?!\w)|\(\w{1,4}\) ?\(\w"
)
_NUMBERED_PART = re.compile(
    r"(?:\b(?:sections?|rules?|articles?|clauses?|para\w*|order)\s?[\w.-]{0,6}|\(\w{1,4}\))$", re.I
)
_STOP = re.compile(r"(?P<word>[^\s(\[\"]*?) ?(?P<mark>[.?!।]+)(?P<closers>(?: ?\"|[')\]]){0,4})(?:\[\d{1,3}\])?$")
_COLON = re.compile(r"(?:: ?-{0,3}|(?:under|follows|below|thus) ?-+)$")
_ITEM = r"(?:\d{1,3}(?:(?:\.\d{1,2}){0,3}|-?[A-Z]{1,3})|[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5})"
_MARKER = rf"(?:\(?{_ITEM}[)\]]\.?|{_ITEM} ?\.|\[\d{{1,3}}\]\.?|\d{{1,3}}(?:\.\d{{1,2}}){{1,3}}|•)"
_ONLY_MARKERS = re.compile(rf"[\"']? ?(?:{_MARKER}\s?){{1,3}}")
_NEW_ITEM = re.compile(rf"[\"']?(?:{_MARKER}\s|•)")
_NEW_PARAGRAPH = re.compile(
    r"[\"']?(?:\d{1,3}(?:\.\d{1,2}){0,3} ?[.)\]]|\d{1,3}(?:\.\d{1,2}){1,3}|\[\d{1,3}\]\.?)\s?[\"'(]?[A-Z]"
)
_BARE_PARAGRAPH = re.compile(r"\d{1,3} [A-Z](?:[a-z]+ [a-zA-Z]| [a-z])")
_ROMAN_ITEM = re.compile(r"\(?(?:[ivx]{1,5}|[a-h])[.)] [A-Z]")
_LEADS_TO_QUOTATION = re.compile(
    r"\b(?:holds|held|down|observe[sd]|opine[sd]|states|says|ruled|under|follows|thus)(?: that)?,$"
)
_DOTS = re.compile(r"\.(?: ?\.)*(?:\s|$)")
_FIRST_WORD = re.compile(r"[\"'(\[. ]{0,8}(?P<word>[^\W_]+)(?P<dot>\.)?")
_INITIALS = re.compile(r"(?:.*[^a-z])?[a-z]|.*[a-z]\.[a-z]{1,4}")
_TITLE = "|".join(" ?".join(word) for word in ("JUDGMENT", "JUDGEMENT", "ORDER"))
TITLE_LINE = re.compile(rf"\W{{0,4}}(?:(?:ORAL|COMMON|FINAL|CAV) )?(?:{_TITLE})\W{{0,4}}(?:\(ORAL\))?", re.IGNORECASE)
# A title or the judge's name, run into the judgment's first words.
_RUN_IN = re.compile(rf"(?:\b(?:{_TITLE}|REASONS)|[A-Z,.] ?J\.?) ?[:-]{{0,3}}$")
# The note that closes a quotation: "(para 4)", "(emphasis supplied)".
_PINPOINT = re.compile(r"(?:^|[.\"]\s?)\((?:paras?\b|emphasis|underlin)[^()]{0,25}\)$", re.IGNORECASE)
_SIGNATURE = re.compile(r"(?:Sd/?-|\.{5,} ?,? ?(?:J|CJI)\b)", re.IGNORECASE)


def _is_capitals(line: str) -> bool:
    return sum(map(str.isupper, line)) > 3 * sum(map(str.islower, line))


def _opens_sentence(text: str) -> bool:
    first = _FIRST_WORD.match(text)
    if not first or (first["dot"] and len(first["word"]) <= 2):  # "A." and "No." open nothing
        return False
    return first["word"].istitle() and first["word"].lower() in OPENERS


def _ends_at_stop(stop: re.Match[str], gap: str, after: str) -> bool:
    word, following = stop["word"].lower().lstrip("'."), _FIRST_WORD.match(after)
    numbered = bool(_NEW_PARAGRAPH.match(after))
    if gap == " " and after.startswith('"') and after[1:2] in ("", LINE_BREAK, BLANK_LINE):
        return False  # a closing quote, set apart by a space
    if gap == " " and len(stop["mark"]) > 2 and not (stop["closers"] or numbered or _opens_sentence(after)):
        return False  # words left out, or the dots before "Appellant", a signature or a page number
    if stop["mark"] == "." and stop["closers"] in ("", ")", "]"):
        tail = re.split(r"[-,:;]", word)[-1]
        if word in LEADING or tail in LEADING:
            return numbered and gap == BLANK_LINE
        if tail in AMBIGUOUS or (_INITIALS.fullmatch(word) and not word.endswith("'s") and not word[0].isdigit()):
            return _opens_sentence(after) or (gap != " " and numbered) or (gap == BLANK_LINE and not after[0].islower())
    if numbered or (gap != " " and _NEW_ITEM.match(after)):
        return True
    if not following:
        return gap != " "
    first = following["word"][0]
    if first.isdigit():
        return (
            gap == BLANK_LINE
            or bool(_NEW_ITEM.match(after) or (gap != " " and _BARE_PARAGRAPH.match(after)))
            or (len(word) > 4 and word.isalpha() and after[0].isdigit())
        )
    return not first.islower() or (after[0] == "(" and bool(_NEW_ITEM.match(after)))


def _ends_at_line(before: str, line: str, gap: str, after: str, next_line: str) -> bool:
    """A line that has no stop ends a sentence in a cause title, a heading or a list."""
    last_word = line.rpartition(" ")[2]
    if _NEW_ITEM.match(after) and (after[0] == "•" or re.search(r"(?:[;:]|[;,] ?(?:and|or),?)$", before)):
        return True
    if _ROMAN_ITEM.match(after) and _ROMAN_ITEM.match(line) and last_word not in CONNECTIVES:
        return True
    if last_word in CONNECTIVES or last_word.lower() in ("section", "rule", "article") or after[0].islower():
        return False
    if _NEW_PARAGRAPH.match(after):
        return gap == BLANK_LINE or not line.endswith((",", "-", "&")) or _is_capitals(line)
    if line.endswith((",", "&")):
        return False
    whole_line = line == before
    if gap == BLANK_LINE:
        # Double-spaced text has a blank line after every line of prose.
        prose = len(line) >= _WRAPPED_LINE and sum(word.islower() for word in line.split()) >= 3
        return (
            not prose or line.endswith(")") or bool(_NEW_ITEM.match(after)) or (whole_line and _opens_sentence(after))
        )
    if _is_capitals(line) and len(line) > 3:
        return (whole_line or _is_capitals(before)) and not _is_capitals(next_line)
    return whole_line and len(line) < _WRAPPED_LINE and len(next_line) > 1.5 * len(line) and after[0].isupper()


def continues_reference(before: str, after: str) -> bool:
    """Whether what looks like an item's marker is the rest of a provision's number."""
    return bool(_CLAUSE_CITED.match(after) and _NUMBERED_PART.search(before[-25:]) and not before.endswith("."))


def _is_listed_in_sentence(before: str, after: str) -> bool:
    """Whether a list begins inside a line, as in "on two grounds: (i) that"."""
    return before.endswith((":", ",", "-")) and bool(re.match(r"\((?:i|a|1)\) [a-z]", after))


def _has_lost_space(before: str, after: str) -> bool:
    """Whether a stop with no space after it ends a sentence, and not an abbreviation or a part of an address."""
    if before.endswith(("J.-", "J.--")):
        return True
    glued = _GLUED.search(before[-30:])
    if not glued or glued["word"].lower() in LEADING or _ONLY_MARKERS.fullmatch(before):
        return False
    if re.match(r"\w+(?:@|\.[a-z])", after) or glued["word"] == "www":
        return False
    word = glued["word"]
    is_whole_word = word.islower() and len(word) > 3 and word not in AMBIGUOUS and before.count(" ") > 2
    is_item = word.isdigit() and len(word) < 4 and not re.search(r"[a-z] \d+\.$", before)
    return not is_item and (is_whole_word or _opens_sentence(after))


def _ends_sentence(before: str, gap: str, after: str) -> bool:
    """`before` is the end of the sentence so far, and `after` the text that follows the gap."""
    if not gap:
        return _has_lost_space(before, after)
    if continues_reference(before, after) or (gap == " " and _is_listed_in_sentence(before, after)):
        return False
    if _ONLY_MARKERS.fullmatch(before) or before == '"' or (gap == " " and _DOTS.match(after)):
        return False
    line, next_line = _BREAK.split(before)[-1], _BREAK.split(after, 1)[0]
    if gap != " ":
        titled = any(TITLE_LINE.fullmatch(text) and text.lstrip("-:( ")[:1].isupper() for text in (line, next_line))
        if titled or _SIGNATURE.match(after):
            return True
    if _PINPOINT.search(before[-45:]) and (after[0].isupper() or _NEW_PARAGRAPH.match(after)):
        return True
    if _RUN_IN.search(before[-20:]) and (_NEW_PARAGRAPH.match(after) or _opens_sentence(after)):
        return True
    if gap == BLANK_LINE and before.endswith(",") and _LEADS_TO_QUOTATION.search(before) and not after[0].islower():
        return True
    if _COLON.search(before[-12:]):
        if after[0] in "\"'" or _NEW_ITEM.match(after) or (gap == BLANK_LINE and _BARE_PARAGRAPH.match(after)):
            return not _is_capitals(line) or gap == BLANK_LINE
        return gap != " " and before.count(" ") >= 2 and not _is_capitals(before) and not after[0].islower()
    if gap == " " and before.endswith(" . ."):
        return _opens_sentence(after) or bool(_NEW_PARAGRAPH.match(after))
    if stop := _STOP.search(before[-30:]):
        return _ends_at_stop(stop, gap, after)
    if gap == " ":
        return before.endswith(";") and bool(_NEW_ITEM.match(after)) and len(before) >= _CONTEXT
    return _ends_at_line(before, line, gap, after, next_line)


def split_sentences(text: str) -> list[Span]:
    """Spans of `text` in order, none overlapping, that cover all that is not white space."""
    normal = normalise(text)
    plain = normal.text.rstrip()
    start, cuts = len(plain) - len(plain.lstrip()), []
    for gap in _GAP.finditer(plain, start):
        end, resume = gap.span()
        before, after = plain[max(start, end - _CONTEXT) : end], plain[resume : resume + _CONTEXT]
        if _ends_sentence(before, gap[0], after):
            cuts.append(end)
            start = resume
    spans = []
    for left, right in pairwise([0, *normal.origin[cuts].tolist(), len(text)]):
        piece = text[left:right]
        if piece.strip():
            spans.append((right - len(piece.lstrip()), left + len(piece.rstrip())))
    return spans
