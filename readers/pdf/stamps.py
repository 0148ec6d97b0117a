"""Remove the headers and stamps of the original pages from a reprint, which has set them as if they were text.

They may stand anywhere, even inside a line. What gives one away is that the same words come back about once a page
of the original, between words that have nothing to do with them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from gnnrr.readers.pdf.body import Body
from gnnrr.readers.pdf.page import Line, Page
from gnnrr.text.abbreviations import CONNECTIVES, OPENERS

_COUNTER = re.compile(r"[-/(\[:]{0,2}(\d{1,3})(?:/\d{1,3})?[-/)\]:]{0,2}")
_LABEL = re.compile(r"- ?\d{1,3} ?-|\d{1,2} of \d{1,2}|(?P<bare>\d)")
_TIME = re.compile(r"\d\d:\d\d:\d\d")
_OF_A_STAMP = re.compile(
    r"\b(?:digitally|downloaded|uploaded|attest to|authenticity|signing date|neutral citation)\b|://|\bwww\."
    r"|\b20\d\d[:/][A-Z]{3,5}(?:-[A-Z]+)?[:/]\d|\.(?:odt|docx?)\b|\bpage (?:no\.? )?#|^-#-$|^// # //$",
    re.IGNORECASE,
)
_PLAIN_TO_SEE = re.compile(
    r"::: ?(?:Up|Down)loaded on[^A-Za-z]{10,30}:::(?:CIS)?|(?<![a-z] )\bPage "
    r"(?:No\.? ?)?\d{1,3} of \d{1,3}\b(?! [a-z]*(?:the|paper))"
    r"|(?:Signature Not Verified )?(?:Digitally )?"
    r"(?:Signed )?By ?: ?[A-Z][A-Z .]{3,40} Signing Date ?: ?[\d.-]{10} \d\d:\d\d:\d\d"
)
_SMALL_WORDS = CONNECTIVES | OPENERS
_FEWEST = 3
_SHORTEST_PAGE, _LONGEST_STAMP, _HEADING = 30, 70, 250  # in words


@dataclass(frozen=True)
class _Stream:
    """The words of all the lines, in order."""

    words: list[str]
    keys: list[str]  # with "#" for what may count pages or tell the time
    lines: list[Line]
    spans: list[tuple[int, int]]

    @classmethod
    def of(cls, lines: Sequence[Line]) -> "_Stream":
        found = [(line, word) for line in lines for word in re.finditer(r"\S+", line.text)]
        words = [word[0] for _, word in found]
        masked = {
            w: re.sub(r"\d+", "#", w) for w in set(words) if _COUNTER.fullmatch(w) or _TIME.fullmatch(w) or "://" in w
        }
        return cls(
            words, [masked.get(word, word) for word in words], [line for line, _ in found], [w.span() for _, w in found]
        )

    def key(self, index: int) -> str:
        return self.keys[index] if 0 <= index < len(self.keys) else f"\0{index}"

    def stands_alone(self, start: int, end: int) -> bool:
        return self.spans[start][0] == 0 and self.spans[end - 1][1] == len(self.lines[end - 1].text)

    def interrupts(self, start: int, end: int) -> bool:
        """Prose stops in mid-sentence before it, and goes on after it."""
        if start == 0 or end == len(self.words):
            return False
        before, after = self.words[start - 1], self.words[end]
        prose = sum(word.islower() for word in self.words[max(0, start - 6) : start]) >= 3
        return prose and before[-1] not in ".:;?-" and after[0].islower() and not re.match(r"\w{1,3}[.)]$", after)


def _reach(stream: _Stream, seeds: Sequence[int], step: int) -> dict[int, int]:
    """How many words on one side of each occurrence it shares with enough of the others."""
    reach, groups = dict.fromkeys(seeds, 0), [list(seeds)]
    for distance in range(1, _LONGEST_STAMP):
        parts = []
        for group in groups:
            by_key = defaultdict(list)
            for seed in group:
                by_key[stream.key(seed + step * distance)].append(seed)
            for key, part in by_key.items():
                # A few may share an ordinary word by chance, so that counts only if what follows it is shared too.
                ordinary = (key.isalpha() and key.lower() in _SMALL_WORDS) or key == "#"
                unanimous = len(part) >= max(_FEWEST + ordinary, 0.8 * len(group))
                if re.fullmatch(r"\d{1,3}\.", key) or len(part) < max(_FEWEST if key.isalpha() else 2, len(seeds) / 4):
                    continue
                parts.append(part)
                counts = key == "#" and _counts_pages([stream.words[seed + step * distance] for seed in part])
                if unanimous or counts or not (ordinary or key.islower()):
                    reach |= dict.fromkeys(part, distance)
        if not (groups := parts):
            break
    return reach


def _counts_pages(words: Sequence[str]) -> bool:
    numbers = [int(match[1]) for word in words if (match := _COUNTER.fullmatch(word))]
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    return len(numbers) >= _FEWEST and sum(0 < step <= 4 for step in steps) >= 0.8 * len(steps)


def _is_stamp(stream: _Stream, seeds: Sequence[int], runs: Sequence[tuple[int, int]]) -> bool:
    count, gaps = len(runs), [later - earlier for earlier, later in pairwise(seeds)]
    start, end = sorted(runs, key=lambda run: run[1] - run[0])[count // 2]
    usual, seed = " ".join(stream.keys[start:end]), seeds[runs.index((start, end))]
    page = median(gaps)
    regular = page >= _SHORTEST_PAGE and sum(gap >= 0.4 * page for gap in gaps) >= 0.75 * len(gaps)
    throughout = seeds[-1] - seeds[0] >= 0.35 * len(stream.words)
    before, after = (
        Counter(stream.key(index).lower() for index in side)
        for side in zip(*((a - 1, b) for a, b in runs), strict=True)
    )
    at_random = all(max(side.values()) <= max(1, 0.4 * count) for side in (before, after))
    alone = [run for run in runs if stream.stands_alone(*run)]
    broken = sum(stream.interrupts(*run) for run in alone)
    if len(alone) >= 0.6 * count and broken >= max(2 if len(usual) > 1 else 1, count / 3) and regular:
        return True  # short lines of their own, in the middle of sentences, whatever they say
    if not (throughout and regular and at_random):
        return False
    counted = any(
        key[0] in "#-/"
        and _counts_pages([stream.words[other + shift] for other in seeds if stream.key(other + shift) == key])
        for shift, key in enumerate(stream.keys[start:end], start - seed)
    )
    if _OF_A_STAMP.search(usual) and (counted or "#" not in usual or len(usual) > 12):
        return True
    # The case's own number, with a page's beside it, or where no grammar would have it.
    own = end - start > 1 and any(
        len(word) > 3 and word in stream.words[:_HEADING] for word in stream.words[start:end] if re.search(r"\d", word)
    )
    led = sum(before[word] for word in ("in", "of", "the", "by", "to", "on", "dated", "being", "and", "vide", "under"))
    cut_into = sum(stream.interrupts(*run) for run in runs)
    capitals = not any(word.isalpha() and word.islower() and len(word) > 3 for word in stream.words[start:end])
    spaced = count >= 5 and sum(0.6 * page <= gap <= 1.5 * page for gap in gaps) >= 0.7 * len(gaps)
    return own and capitals and (counted or (spaced and led < 0.35 * count and cut_into >= 0.25 * count))


def _seeds(stream: _Stream) -> Iterator[list[int]]:
    """The places of each word that could be a stamp's, and of each short line that comes again."""
    places: dict[tuple[str, bool], list[int]] = defaultdict(list)
    telling = {
        key for key in set(stream.keys) if key != "#" and (re.search(r"[\d#]|^//$", key) or _OF_A_STAMP.search(key))
    }
    for index, (key, line) in enumerate(zip(stream.keys, stream.lines, strict=True)):
        if key in telling or key == "Page":
            places[key, False].append(index)
        if (
            stream.spans[index][0] == 0
            and len(line.text) < 45
            and not re.fullmatch(r"\(?\w{1,4}[.)]|and|or", line.text)
        ):
            places[key if key == "#" and line.text.isdigit() else line.text, True].append(index)
    yield from sorted((seeds for seeds in places.values() if _FEWEST <= len(seeds) <= 3000), key=len, reverse=True)[
        :300
    ]


def _stamp_words(stream: _Stream) -> set[int]:
    found: set[int] = set()
    for seeds in _seeds(stream):
        if found.issuperset(seeds):
            continue
        left, right = _reach(stream, seeds, -1), _reach(stream, seeds, 1)
        runs = [(seed - left[seed], seed + right[seed] + 1) for seed in seeds]
        if _is_stamp(stream, seeds, runs):
            usual, bare = median(end - start for start, end in runs), stream.keys[seeds[0]] == "#"
            for start, end in runs:
                # One of its words may also be the judgment's own, as the case's number is.
                is_whole = 2 * (end - start) > usual or _OF_A_STAMP.search(" ".join(stream.keys[start:end]))
                if is_whole and not (bare and not stream.interrupts(start, end)):
                    found.update(range(start, end))
    return found


def _old_headers(lines: Sequence[Line], body: Body) -> list[Line]:
    """An original page's number on a line of its own, and the short lines that follow more than one such number."""
    labels, last = [], 0
    for index, line in enumerate(lines):
        if match := _LABEL.fullmatch(line.text):
            centred = abs(line.left + line.right - body.left - body.right) < 0.35 * (body.right - body.left)
            if not match["bare"] or (centred and line.page <= 2 and int(match["bare"]) == last + 1):
                labels.append(index)
                last += bool(match["bare"])
    found = set(labels)
    for step in (1, 2, 3):
        following = Counter(lines[i + step].text for i in labels if i + step < len(lines))
        again = {text for text, count in following.items() if count > 1 and len(text) < 60 and re.search(r"\d", text)}
        labels = [i for i in labels if i + step < len(lines) and lines[i + step].text in again]
        found.update(i + step for i in labels)
    return [lines[index] for index in sorted(found)]


def remove_stamps(pages: Sequence[Page], body: Body) -> list[str]:
    """Returns what was removed from the first two pages, where it may name the case."""
    lines = [line for page in pages for line in page.lines]
    stream, removed = _Stream.of(lines), list[str]()
    headers, touched = set(map(id, _old_headers(lines, body))), set[int]()
    found = _stamp_words(stream) | {index for index, line in enumerate(stream.lines) if id(line) in headers}
    for index in sorted(found, reverse=True):
        line = stream.lines[index]
        if line.page <= 2:
            removed.append(stream.words[index] + (" " if index + 1 in found else "\n"))
        line.cut(*stream.spans[index])
        touched.add(id(line))
    for line in lines:
        for match in reversed(list(_PLAIN_TO_SEE.finditer(line.text))):
            line.cut(*match.span())
            touched.add(id(line))
    for line, following in pairwise(lines):
        following.resumes |= id(line) in touched or id(following) in touched
    for page in pages:
        page.drop_empty()
    return "".join(reversed(removed)).splitlines()
