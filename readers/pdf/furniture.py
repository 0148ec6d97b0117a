"""Remove what is on the page but not in the judgment: headers, footers, page numbers, stamps and watermarks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from gnnrr.readers.pdf.body import Body
from gnnrr.readers.pdf.page import Line, Page
from gnnrr.text.sentences import TITLE_LINE
from gnnrr.text.structure import COURT_LINE, PARTIES

_MARGIN = 0.2  # the share of the page's height, at the top and at the bottom, where headers and footers stand
_MARGIN_LINES = 6
_DRIFT = 12.0  # points by which a running line may move from page to page

_PAGE_NUMBER = re.compile(
    r"(?P<word>p ?a ?g ?e(?: no)?\W{0,3})?\W{0,3}(?P<number>\d{1,4})\W{0,3}(?:(?:of|/) ?\d{1,4}|p ?a ?g ?e)?", re.I
)
_SELF_EVIDENT = re.compile(
    r"\bpage (?:no\.? ?)?\d+ of \d+\W*$|^page \d+ of \d+|^.{0,30}https?://\S+(?: \d+(?:/\d+)?)?$|^:::.*:::$", re.I
)
_STAMP = re.compile(
    r"signature (?:not verified|valid|invalid)\W*$|validity unknown\W*$|digitally signed(?: by\b|\W*$)"
    r"|this is an? (?:digitally|electronically) signed \w+\W*$",
    re.I,
)
_STAMP_FIELD = re.compile(
    r"(?:sign(?:ing|ed) (?:date|time|by)|reason|location|dn) ?:|date ?: ?\d{4}\.\d\d|\d\d:\d\d:\d\d\b", re.I
)
_STAMP_REACH = 70.0


def _pattern(line: Line) -> str:
    return re.sub(r"\d+", "#", "".join(line.text.casefold().split()))


def _stamps(page: Page, body: Body) -> Iterator[Line]:
    """A digital signature's heading, and the lines after it: its fields, its small print and the signer's name."""
    heading = None
    for previous, line in zip([None, *page.lines], page.lines, strict=False):
        if _STAMP.match(line.text) and len(line.text) < 70 and (line.text[0].isupper() or body.is_smaller(line)):
            heading = line
        elif heading and previous and abs(line.baseline - heading.baseline) < _STAMP_REACH and len(line.text) < 60:
            small = line.size < 0.75 * body.size or (body.is_smaller(line) and abs(line.size - heading.size) < 1)
            if not (small or _STAMP_FIELD.match(line.text) or previous.text.lower().endswith(("signed by", "by:"))):
                heading = None
        else:
            heading = None
        if heading:
            yield line


def _margins(page: Page) -> Iterator[list[Line]]:
    """The top lines, from the edge inwards, and then the bottom ones."""
    rising = sorted((line for line in page.lines if not line.turn), key=lambda line: line.baseline)
    yield [line for line in rising[::-1][:_MARGIN_LINES] if line.baseline > (1 - _MARGIN) * page.height]
    yield [line for line in rising[:_MARGIN_LINES] if line.baseline < _MARGIN * page.height]


def margin_lines(page: Page) -> list[Line]:
    return [line for margin in _margins(page) for line in margin]


def _cause_title(page: Page, body: Body) -> list[Line]:
    """Return the lines from the court's name down to the title, if a judgment or an order begins on this page."""
    falling = sorted(page.lines, key=lambda line: -line.baseline)[:60]
    first = next((i for i, line in enumerate(falling[:8]) if COURT_LINE.match(line.text)), None)
    if first is None or body.is_smaller(falling[first]):
        return []
    heading = list(takewhile(lambda line: not _is_running_text(line, page, body), falling[first:]))
    is_titled = len(heading) >= 6 or any(TITLE_LINE.fullmatch(line.text) for line in heading)
    return heading if is_titled and any(PARTIES.search(line.text) for line in heading) else []


def _is_running_text(line: Line, page: Page, body: Body) -> bool:
    """Prose in the body's type with a line close by, or a numbered paragraph: a judgment may repeat itself."""
    words = line.text.split()
    if abs(line.size - body.size) > 0.5 or sum(word.islower() for word in words) < max(3, len(words) / 4):
        return False
    close = any(0 < abs(other.baseline - line.baseline) < 1.8 * body.size for other in page.lines)
    return close or bool(re.match(r"\d+\. ", line.text))


def _repeated(pages: Sequence[Page], body: Body) -> set[int]:
    """The ids of the lines that, but for their digits, stand at one height on page after page."""
    groups: dict[str, list[tuple[float, Line]]] = defaultdict(list)
    for page in pages:
        top, bottom = _margins(page)
        for line in [*top, *bottom, *(line for line in page.lines if line.turn)]:
            if (
                not _is_running_text(line, page, body)
                and not (line.raised and line.raised[0][0] == 0)
                and not (line.text.isdigit() and line.size < 0.5 * body.size)
            ):
                height = line.baseline - page.height * (line.baseline > page.height / 2)
                groups[_pattern(line)].append((height, line))
    repeated: set[int] = set()
    for members in groups.values():
        clusters: list[list[tuple[float, Line]]] = []
        for member in sorted(members, key=lambda member: member[0]):
            if not clusters or member[0] - clusters[-1][0][0] > _DRIFT:
                clusters.append([])
            clusters[-1].append(member)
        for lines in ([line for _, line in cluster] for cluster in clusters):
            on = {line.page for line in lines}
            # Odd and even pages may differ, and so may one judge's opinion and the next.
            if (
                len(on) >= (2 if len(pages) <= 4 else 3)
                and len(on) >= 0.4 * (max(on) - min(on))
                and _counts_pages(lines)
            ):
                repeated.update(map(id, lines))
    return repeated


def _counts_pages(lines: Sequence[Line]) -> bool:
    """Most of the numbers stay or go up with the page, unlike those of footnotes that cite one reporter."""
    numbers = [[int(digits[-9:]) for digits in re.findall(r"\d+", line.text.replace(" ", ""))] for line in lines]
    wandering = 0
    for column in zip(*numbers, strict=False):
        offsets = {number - line.page for number, line in zip(column, lines, strict=True)}
        wandering += min(len(set(column)), len(offsets)) > max(1, len(lines) // 3)
    return 2 * wandering <= len(numbers[0]) - (wandering > 0)


def _folios(pages: Sequence[Page], body: Body) -> set[int]:
    """The ids of a report's running heads. Their words may differ, but a number at one end keeps step with the page."""
    heads: dict[tuple[int, int], list[Line]] = defaultdict(list)
    for page in pages:
        for side, margin in enumerate(_margins(page)):
            for line in margin[:1]:
                if not (_is_running_text(line, page, body) or line.raised):
                    for number in {*re.findall(r"^\d{1,4}(?= |$)|(?<= )\d{1,4}$", line.text)}:
                        heads[side, int(number) - line.page].append(line)
    fewest = max(3, 0.7 * len(pages))
    return {id(line) for lines in heads.values() if len(lines) >= fewest for line in lines if line.page > 1}


def _is_page_label(line: Line, page: Page, body: Body) -> bool:
    """Furniture that is plain to see even in a document of one page."""
    if number := _PAGE_NUMBER.fullmatch(line.text):
        if (
            any(other is not line and 0 <= line.baseline - other.baseline < 0.6 * other.size for other in page.lines)
            and line.size < 0.6 * body.size
        ):
            return False  # a footnote's marker, raised before its text
        return bool(number["word"]) or (abs(int(number["number"]) - line.page) <= 2 and not line.text.endswith("."))
    echoes_title = line.size < 0.8 * body.size and any(o.text == line.text and o.size > line.size for o in page.lines)
    return echoes_title or (bool(_SELF_EVIDENT.search(line.text)) and not line.raised)


def _remove(page: Page, ids: set[int]) -> None:
    page.lines = [line for line in page.lines if id(line) not in ids]


def remove_furniture(pages: Sequence[Page], body: Body) -> None:
    for page in pages:
        watermarks = (line for line in page.lines if line.turn % 90)
        _remove(page, {*map(id, _stamps(page, body)), *map(id, watermarks)})
    repeated = _repeated(pages, body) | _folios(pages, body)
    for page in pages:  # in a bundle or an order sheet, cause titles repeat as headers do
        repeated -= {id(line) for line in _cause_title(page, body) if line.baseline > _MARGIN * page.height}
    for page in pages:
        furniture = {id(line) for line in page.lines if line.turn} & repeated
        for margin in _margins(page):
            inner = 0  # a number stamped on the first page, such as its neutral citation, may stand further out
            for line in margin:
                if id(line) in repeated or _is_page_label(line, page, body):
                    furniture.add(id(line))
                elif (inner := inner + 1) > (line.page == 1):
                    break
        _remove(page, furniture)
