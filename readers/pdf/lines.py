"""Take each page's lines, with their places and sizes, from PDFium."""

import ctypes
import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median_high
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gnnrr.readers.pdf.drawing import Box
from gnnrr.readers.pdf.fields import Field
from gnnrr.readers.pdf.page import Aside, Gap, Line

# PDFium ends a line with CRLF, or with one of these in place of a hyphen and with no CRLF.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(rf"[^\s{_HYPHENS}](?:[^\r\n{_HYPHENS}]*[^\s{_HYPHENS}])?(?: ?[{_HYPHENS}])?")
_MAY_BE_MARK = re.compile(r"[\d*†‡]+")
_LONE = re.compile(r"\S|\d{1,4}")
_LETTER = re.compile(r"[^\W\d_²³¹]")
_SPACE = re.compile(r"\s+")
_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")
_OTHER_SIZE = 1.25
_LARGE_TYPE = 16.0
_WIDE_GAP = 0.8  # of the type's size
_STRIKE_HEIGHT = (0.17, 0.5)  # above the baseline, in the type's size
_STRIKE_OVERHANG = 2.5  # a rule that reaches further past the words, in the type's size, is a table's


class _Glyph(NamedTuple):
    left: float
    right: float
    baseline: float
    size: float


def _characters(handle: raw.FPDF_TEXTPAGE) -> str:
    """One for each of PDFium's, which are UTF-16 units."""
    count = raw.FPDFText_CountChars(handle)
    units = (ctypes.c_ushort * (2 * count + 2))()
    if count > 0 and raw.FPDFText_GetText(handle, 0, count, units) == count + 1:
        text = bytes(units)[: 2 * count].decode("utf-16-le", "surrogatepass")
        if len(text) == count:
            return text.replace("\0", "\ufffd")
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
    return "".join(chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes)


def _join_pairs(line: Line) -> None:
    """Make each pair of surrogates one character, as any other program will count it."""
    for pair in reversed(list(_PAIR.finditer(line.text))):
        line.cut(pair.start() + 1, pair.end())
        whole = pair[0].encode("utf-16", "surrogatepass").decode("utf-16")
        line.text = line.text[: pair.start()] + whole + line.text[pair.start() + 1 :]


class PageText:
    def __init__(self, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, number: int) -> None:
        self.handle, self.number, self.text = text_page.raw, number, _characters(text_page.raw)
        self.gone: set[int] = set()  # the characters to leave out
        self._glyphs: dict[int, _Glyph] = {}
        self._matrix, self._box, self._x, self._y = (
            raw.FS_MATRIX(),
            raw.FS_RECTF(),
            ctypes.c_double(),
            ctypes.c_double(),
        )
        self.spans = [match.span() for match in _LINE.finditer(self.text)]
        self.angles = {start: self._angle(start) for start, _ in self.spans}
        angles: Counter[int] = Counter()
        for start, end in self.spans:
            angles[self.angles[start] // 90 * 90] += end - start
        self.angle = angles.most_common(1)[0][0] if angles else 0
        left, bottom, right, top = page.get_bbox()
        xs, ys = zip(self._upright(left, bottom), self._upright(right, top), strict=True)
        self.corner, self.height = (min(xs), min(ys)), max(ys) - min(ys)

    def _angle(self, index: int) -> int:
        """To the nearest 15 degrees, which forgives a skewed scan."""
        raw.FPDFText_GetMatrix(self.handle, index, self._matrix)
        return round(math.degrees(math.atan2(self._matrix.b, self._matrix.a)) / 15) * 15 % 360

    def _upright(self, x: float, y: float) -> tuple[float, float]:
        return (x, y) if not self.angle else {90: (y, -x), 180: (-x, -y), 270: (-y, x)}[self.angle]

    def _glyph(self, index: int) -> _Glyph:
        if index not in self._glyphs:
            handle, matrix, box = self.handle, self._matrix, self._box
            raw.FPDFText_GetMatrix(handle, index, matrix)
            raw.FPDFText_GetCharOrigin(handle, index, self._x, self._y)
            raw.FPDFText_GetLooseCharBox(handle, index, box)
            left, right, baseline = box.left, box.right, self._y.value
            if self.angle:
                left, right = sorted((self._upright(left, box.bottom)[0], self._upright(right, box.top)[0]))
                baseline = self._upright(self._x.value, baseline)[1]
            size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
            x, y = self.corner
            self._glyphs[index] = _Glyph(left - x, right - x, baseline - y, round(size, 1) or 1.0)
        return self._glyphs[index]

    def _is_pale(self, index: int) -> bool:
        if self._glyph(index).size <= _LARGE_TYPE:
            return False
        red, green, blue, opacity = channels = [ctypes.c_uint() for _ in range(4)]
        known = raw.FPDFText_GetFillColor(self.handle, index, *channels)
        return bool(known) and (min(red.value, green.value, blue.value) > 120 or 0 < opacity.value < 160)

    def _sample(self, pieces: list[tuple[int, int]]) -> list[_Glyph]:
        """A few of the letters, from one end to the other."""
        text, step = self.text, max(1, sum(end - start for start, end in pieces) // 5)
        found = (
            _LETTER.search(text, at, min(at + step, end)) for start, end in pieces for at in range(start, end, step)
        )
        return [self._glyph(letter.start()) for letter in found if letter] or [self._glyph(pieces[0][0])]

    def _continues(self, piece: tuple[int, int], start: int) -> bool:
        """PDFium breaks a line at a superscript. Such a piece follows on at about the same height."""
        last, first = self._glyph(piece[1] - 1), self._glyph(start)
        size = max(last.size, first.size)
        near = abs(first.baseline - last.baseline) < 0.7 * size and -0.5 * size < first.left - last.right < 3 * size
        return near and self.angles[piece[0]] == self.angles[start]

    def _asides(self, line: Line, indices: list[int], is_uneven: bool) -> Iterator[Aside]:
        """`indices` are PDFium's for each character of the line."""
        first, last = line.text.partition(" ")[0], line.text.rpartition(" ")[2]
        stretches = [(0, len(first))] if _LONE.fullmatch(first) else []
        stretches += [(len(line.text) - len(last), len(line.text))] if _LONE.fullmatch(last) else []
        if is_uneven:
            words = [
                (word.span(), self._glyph(indices[word.start()]).size / line.size)
                for word in re.finditer(r"\S+", line.text)
            ]
            runs = (list(run) for other, run in groupby(words, lambda w: max(w[1], 1 / w[1]) > _OTHER_SIZE) if other)
            stretches = [(run[0][0][0], run[-1][0][1]) for run in runs] or stretches
        for start, end in stretches:
            before, after = line.text[:start].rstrip(), line.text[end:].lstrip()
            if before or after:
                rest = self._glyph(indices[len(before) - 1]).right if before else self._glyph(indices[-len(after)]).left
                opening, closing = self._glyph(indices[start]), self._glyph(indices[end - 1])
                yield Aside(start, end, opening.left, closing.right, opening.size, rest, self._is_pale(indices[start]))

    def _across(self, index: int) -> tuple[float, float]:
        """Return a character's left and right, more cheaply than `_glyph` does."""
        if self.angle:
            return self._glyph(index)[:2]
        raw.FPDFText_GetLooseCharBox(self.handle, index, self._box)
        return self._box.left - self.corner[0], self._box.right - self.corner[0]

    def _gaps(self, line: Line, indices: list[int], part: tuple[float, float] = (0, 1)) -> Iterator[Gap]:
        """Yield those in a `part` of the line, given in shares of its length. What is left out is a gap too."""
        text = self._blanked(line, indices) if self.gone else line.text
        for space in _SPACE.finditer(text, int(part[0] * len(text)), int(part[1] * len(text))):
            left = self._across(indices[space.start() - 1])[1] if space.start() else line.left
            right = self._across(indices[space.end()])[0] if space.end() < len(text) else line.right
            if right - left > _WIDE_GAP * line.size:
                yield Gap(space.end(), left, right)

    def _may_have_gutter(self, built: Sequence[tuple[Line, list[int]]]) -> bool:
        """Measuring every space is slow, so first try only the middles of long lines."""
        gaps = (gap for line, indices in built if len(indices) > 50 for gap in self._gaps(line, indices, (0.42, 0.58)))
        ends = [round(gap.right) for gap in gaps]
        starts = Counter(ends + [round(line.left) for line, _ in built])
        return any(starts[end] > 1 for end in ends)

    def _blanked(self, line: Line, indices: list[int]) -> str:
        return "".join(" " if index in self.gone else letter for letter, index in zip(line.text, indices, strict=True))

    def _cut_gone(self, line: Line, indices: list[int]) -> None:
        """The line keeps its edges, so that it still counts as full."""
        for run in reversed(list(_SPACE.finditer(self._blanked(line, indices)))):
            start, end = run.span()
            if words := line.text[start:end].strip():
                closes = line.text[end : end + 1] in tuple(".,;:)")
                first = start if closes else start + line.text[start:end].index(words[0])
                line.cut(first, end if first > start or closes else start + len(line.text[start:end].rstrip()))

    def _upright_box(self, box: Box) -> Box:
        xs, ys = zip(self._upright(*box[:2]), self._upright(*box[2:]), strict=True)
        x, y = self.corner
        return min(xs) - x, min(ys) - y, max(xs) - x, max(ys) - y

    def struck(self, rules: Sequence[Box]) -> set[int]:
        """Return the characters that a rule runs through, at the height of the small letters' middle."""
        level = [box for box in map(self._upright_box, rules) if box[2] - box[0] > 2 * (box[3] - box[1])]
        level.sort(key=lambda box: box[1] + box[3])
        heights = [(box[1] + box[3]) / 2 for box in level]
        found: set[int] = set()
        for pieces in self._rows if level else ():
            usual = sorted(self._sample(pieces), key=lambda glyph: glyph.size)
            _, _, baseline, size = usual[len(usual) // 2]
            low, high = (bisect_left(heights, baseline + share * size) for share in _STRIKE_HEIGHT)
            if low == high or self.angles[pieces[0][0]] != self.angle:
                continue
            shown = (index for piece in pieces for index in range(*piece) if not self.text[index].isspace())
            letters = sorted((sum(self._across(index)) / 2, index) for index in shown)
            for left, _, right, _ in level[low:high]:
                under = letters[bisect_left(letters, (left,)) : bisect_left(letters, (right,))]
                if under and max(under[0][0] - left, right - under[-1][0]) < _STRIKE_OVERHANG * size:
                    found.update(index for _, index in under)
        return found

    def field_line(self, field: Field, lines: Sequence[Line]) -> Line:
        """Return a field as a line, on the baseline of the words beside it."""
        left, bottom, right, top = self._upright_box(field.box)
        beside = max(
            (line for line in lines if bottom - 2 <= line.baseline < top - 2), key=attrgetter("baseline"), default=None
        )
        size = beside.size if beside else median_high([line.size for line in lines] or [12.0])
        baseline = beside.baseline if beside else top - size
        return Line(self.number, field.text, left, right, baseline, size, is_field=True)

    def _line(self, pieces: list[tuple[int, int]]) -> tuple[Line, list[int]]:
        """Return a line, and PDFium's index of each of its characters."""
        sample, first = self._sample(pieces), pieces[0][0]
        # A watermark that has joined a line may have more letters than the line, or all of them.
        if marked := self._is_pale(first) or self._is_pale(pieces[-1][1] - 1):
            sample += [self._glyph(first), self._glyph(pieces[-1][1] - 1)]
        sizes = [glyph.size for glyph in sample]
        joined = max(sizes) > max(_LARGE_TYPE, 2 * min(sizes)) and (marked or min(sizes) > 8.5)
        size = min(sizes) if joined else median_high(sizes)
        baseline = median_high(glyph.baseline for glyph in sample if glyph.size == size)
        text, raised, indices, right = "", [], list[int](), math.inf
        for start, end in pieces:
            if self._glyph(start).left - right > 0.12 * size or (text and self._glyph(start).size > 2 * size):
                text, indices = text + " ", [*indices, start]
            for run in _MAY_BE_MARK.finditer(self.text, start, end):
                if min(self._glyph(run.start()).size, self._glyph(run.end() - 1).size) < 0.9 * size:
                    glyphs = ((index, self._glyph(index)) for index in range(*run.span()))
                    if high := [
                        i for i, glyph in glyphs if glyph.size < 0.9 * size and glyph.baseline > baseline + 0.12 * size
                    ]:
                        raised.append((len(text) + high[0] - start, len(text) + high[-1] + 1 - start))
            text += self.text[start:end]
            indices += range(start, end)
            right = self._glyph(end - 1).right
        if text[-1] in _HYPHENS:
            text = text[:-1] + "-"
        turn = (self.angles[first] - self.angle) % 360
        line = Line(
            self.number, text, self._glyph(first).left, right, baseline, size, raised, turn, pale=self._is_pale(first)
        )
        sizes += [self._glyph(indices[0]).size, self._glyph(indices[-1]).size]
        asides = self._asides(line, indices, max(sizes) > _OTHER_SIZE * min(sizes))
        line.asides = [aside for aside in asides if (aside.start, aside.end) not in raised]
        return line, indices

    @cached_property
    def _rows(self) -> list[list[tuple[int, int]]]:
        rows: list[list[tuple[int, int]]] = []
        for span in self.spans:
            if rows and self._continues(rows[-1][-1], span[0]):
                rows[-1].append(span)
            else:
                rows.append([span])
        return rows

    def lines(self, has_fields: bool = False) -> list[Line]:
        built = list(map(self._line, self._rows))
        in_row = Counter(round(line.baseline / 4) for line, _ in built)
        all_have_gaps = has_fields or bool(self.gone) or self._may_have_gutter(built)
        for line, indices in built:
            if all_have_gaps or in_row[round(line.baseline / 4)] > 1:
                line.gaps = list(self._gaps(line, indices))
            if self.gone:
                self._cut_gone(line, indices)
            _join_pairs(line)
        for (line, _), (following, _) in pairwise(built):
            following.resumes = not line.text
        return [line for line, _ in built if line.text]
