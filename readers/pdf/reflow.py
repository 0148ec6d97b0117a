"""Join wrapped lines into paragraphs, and words that a line's end has broken."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from gnnrr.law.authorities.citations import CITATION
from gnnrr.readers.pdf.body import Body
from gnnrr.readers.pdf.page import Line
from gnnrr.text.abbreviations import LEADING
from gnnrr.text.sentences import TITLE_LINE, continues_reference

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W\d_]{1,40})[-\u00ad]$")
# A break left inside a line by an earlier typesetting: "appel- lant".
_OLD_BREAK = re.compile(r"\b([A-Za-z]{2,40})- (?!and\b|or\b|to\b)([a-z]{2,40})\b")
_ENDED = re.compile(r"(?:[.?!:;।][\"”’')\]]{0,3}|: ?[-–]+|; (?:and|or))$")
_ITEM = re.compile(
    r"[\"“]?(?:\(?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivx]{2,5})[.)]\s|\[\d{1,3}\]\.? (?=[A-Z][a-z ])|\d+\.\d+\s|[•\uf0b7])"
)
_BARE_NUMBER = re.compile(r"\d{1,3} [A-Z](?:[a-z]+| )")
_PREFIXES = frozenset("non co self cross quasi anti ex sub vice well counter post mid semi half multi ill".split())
# What a typesetter carries over when it breaks a word, and what never follows a true hyphen.
_ENDING = re.compile(
    r"(?:[a-z]{0,4}(?:ions?|ments?|ings?|ances?|ences?|[ae]nts?|it(?:y|ies)|ables?|ibles?|ives?|ous|ly|ness|[ts]ures?|ers?"
    r"|ors?|al|ary|ory|ies|ate[sd]?|ed|ised|ized)|[a-z]{1,3})"
)
_NUMBERED = frozenset("section sections rule article clause paragraph para page".split())
_VERSUS = frozenset(["versus", "vs.", "vs", "v."])
_NEIGHBOURS = 3


def _broken(text: str) -> re.Match[str] | None:
    """Match the half of a word that a line ends in."""
    return _BROKEN.search(text[-41:]) if text.endswith(("-", "\u00ad")) else None


def _is_prose(line: Line) -> bool:
    return sum(word.islower() for word in line.text.split()) >= 4


def _is_in_citation(upper: str, lower: str) -> bool:
    """Whether the break is inside one, as before the volume in "2011 (1) GLR 23"."""
    before = upper[-30:]
    return any(found.start() < len(before) < found.end() for found in CITATION.finditer(f"{before} {lower[:40]}"))


class Reflow:
    """Decides what stands between each line and the next, by the habits of one document's `lines`."""

    def __init__(self, lines: Sequence[Line], body: Body) -> None:
        self.body = body
        self.vocabulary: Counter[str] = Counter()
        gaps: dict[float, Counter[int]] = defaultdict(Counter)
        broken = False
        for line in lines:
            words = _WORD.findall(line.text.lower())[broken:]
            broken = bool(_broken(line.text))
            self.vocabulary.update(words[:-1] if broken else words)
        for upper, lower in pairwise(lines):
            if upper.page == lower.page and upper.size == lower.size and not _ENDED.search(upper.text[-8:]):
                gaps[upper.size][round(upper.baseline - lower.baseline)] += len(upper.text)
        ends = ((_broken(upper.text), _WORD.match(lower.text)) for upper, lower in pairwise(lines))
        halves = [(head[1].lower(), tail[0].lower()) for head, tail in ends if head and tail]
        closed = sum(head + tail in self.vocabulary for head, tail in halves)
        self.breaks_words = closed > len(halves) / 5
        self.keeps_hyphens = any(f"{head}-{tail}" in self.vocabulary or head in _PREFIXES for head, tail in halves)
        self.pitch = {size: counts.most_common(1)[0][0] for size, counts in gaps.items()}

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        """Go by how the document spells the word elsewhere, and else by its halves and the document's habit."""
        capital, head, tail = tail[0].isupper() and not head.isupper(), head.lower(), tail.lower()
        joined, hyphenated = self.vocabulary[head + tail], self.vocabulary[f"{head}-{tail}"]
        if joined or hyphenated:
            return hyphenated >= joined
        if capital or head in _PREFIXES or "-" in tail:
            return True
        # A word processor breaks a line only at a hyphen that is there already.
        if not self.breaks_words and not (
            _ENDING.fullmatch(tail) and tail not in self.vocabulary and head not in self.vocabulary
        ):
            return head in self.vocabulary or tail in self.vocabulary or self.keeps_hyphens
        return min(len(head), len(tail)) > 2 and head in self.vocabulary and tail in self.vocabulary

    def _mend(self, match: re.Match[str]) -> str:
        word = match[1] + match[2]
        return word if word.lower() in self.vocabulary else match[0]

    def _is_full(self, lines: Sequence[Line], index: int) -> bool:
        """Whether the next line's first word would not have fitted on this one."""
        line, following = lines[index], lines[index + 1]
        near = lines[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1]
        margin = max(other.right for other in near if abs(other.left - line.left) < line.size or other is following)
        share = (len(following.text.partition(" ")[0]) + 3) / len(following.text)
        wide = line.right - line.left > 0.55 * (self.body.right - self.body.left)
        is_over_columns = min(line.left - self.body.left, line.right - self.body.right) > 4 * line.size
        return (
            wide and not is_over_columns and line.right + min(share, 1.5) * (following.right - following.left) >= margin
        )

    def _separator(self, lines: Sequence[Line], index: int) -> str:
        upper, lower = lines[index], lines[index + 1]
        word = upper.text.rpartition(" ")[2].lstrip("([").lower()
        abbreviated = word.endswith(".") and word[:-1] in LEADING
        ended = bool(_ENDED.search(upper.text[-8:])) and not abbreviated
        bare = ended and _BARE_NUMBER.match(lower.text) and lower.left <= self.body.left + lower.size / 2
        item, indent = bool(_ITEM.match(lower.text) or bare), (lower.left - upper.left) / upper.size
        gap = upper.baseline - lower.baseline if upper.page == lower.page and not lower.resumes else 0
        pitch = self.pitch.get(upper.size, 1.5 * upper.size)
        is_even = index and gap > pitch and abs(lines[index - 1].baseline - upper.baseline - gap) < 1
        if is_even and not (ended or item) and lower.text[0].isalnum() and _is_prose(upper):
            pitch = max(pitch, gap)  # the court's own lines may be further apart than the many that it quotes
        spaced = gap > 1.2 * pitch
        mid_number = bool(re.fullmatch(r"\d-\d", upper.text[-2:] + lower.text[0])) and not item
        if lower.text.lower() in _VERSUS:
            return "\n"
        if not ended and lower.text.startswith("v. ") and upper.text[-1].isalpha() and not _ITEM.match(upper.text):
            return " "  # of a case's name, and no fifth item
        if item and (_is_in_citation(upper.text, lower.text) or continues_reference(upper.text, lower.text)):
            return " "
        if (lower.text[0].islower() and not item and not (ended and spaced)) or word in _NUMBERED or mid_number:
            return " "
        if lower.resumes and not (ended or item) and sum(word.islower() for word in upper.text.split()[-6:]) >= 3:
            return " "
        if gap > 1.6 * pitch or (
            self.body.is_inset(upper) and indent < -1 and not self.body.is_inset(lower) and spaced
        ):
            return "\n\n"
        if ended and (spaced or item or abs(indent) > 1 or upper.size != lower.size or not self._is_full(lines, index)):
            return "\n\n"
        heading = upper.text.isupper() and upper.text[-1].isalpha()
        in_list = abs(indent) < 0.2 and _ITEM.match(upper.text) and not abbreviated
        new_item = item and (spaced or indent < -1 or in_list or word[-1].isdigit())
        heading |= lower.text.isupper() and bool(TITLE_LINE.fullmatch(lower.text)) and not upper.text.isupper()
        if heading or indent > 6 or new_item or not self._is_full(lines, index):
            return "\n\n" if spaced or item or gap > 1.7 * upper.size else "\n"
        return " "

    def join(self, lines: Sequence[Line]) -> tuple[str, list[int]]:
        """The text, and the offset of each line in it."""
        pieces, starts, length = [], [], 0
        for index, line in enumerate(lines):
            piece = line.text if line.anchors or "- " not in line.text else _OLD_BREAK.sub(self._mend, line.text)
            if index + 1 < len(lines):
                separator, following = self._separator(lines, index), lines[index + 1].text
                head, tail = _broken(piece), _WORD.match(following)
                if separator == " " and head and tail:
                    piece = piece[:-1] + ("-" if self._keeps_hyphen(head[1], tail[0]) else "")
                elif separator != " " or not re.search(r"\w-$", piece[-2:]):
                    piece += separator
            pieces.append(piece)
            starts.append(length)
            length += len(piece)
        return "".join(pieces), starts
