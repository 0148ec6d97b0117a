"""The normalised text that the model and the rules read, and the way back to the user's offsets."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

NORMALISATION_VERSION = 1

LINE_BREAK = "\n"
BLANK_LINE = "\u2029"

Span = tuple[int, int]

_FOLDS = {
    **dict.fromkeys("‘’‚‛′`´", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    # Some courts' fonts put a soft hyphen (U+00AD) where every hyphen should be.
    **dict.fromkeys("\u00ad‐‑‒–—―−", "-"),
    # Word's list bullets, from the private-use range of Symbol and Wingdings.
    **dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf076\uf0fc●▪◦", "•"),
    **dict.fromkeys("\n\r\v\f\x85\u2028", "\n"),
    BLANK_LINE: "\n\n",
}


# A footnote's mark after a number, which folding would join to it: "Section 30²".
TYPED_MARK = re.compile(r"(?<=\d)[⁰¹²³⁴-⁹]+")


def without_marks(text: str) -> str:
    """Return the text with each `TYPED_MARK` made invisible, so that offsets still hold."""
    return TYPED_MARK.sub(lambda mark: "\u200b" * len(mark[0]), text)


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    if character in _FOLDS:
        return _FOLDS[character]
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf", "Co", "Cs"):
        return ""
    return unicodedata.normalize("NFKC", character)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


@dataclass(frozen=True)
class NormalText:
    """Text with plain quotes and dashes, no invisible characters, and each run of white space as one character.

    That character is a space, `LINE_BREAK` or `BLANK_LINE`. `origin[i]` is the offset in the user's text that
    character i came from, and one last entry holds that text's length.
    """

    text: str
    origin: NDArray[np.int64]

    @property
    def flat(self) -> str:
        """The same characters on one line, as the encoder reads them."""
        return self.text.replace(LINE_BREAK, " ").replace(BLANK_LINE, " ")

    def from_original(self, offsets: ArrayLike) -> NDArray[np.int64]:
        return np.searchsorted(self.origin, offsets)

    def pieces(self, spans: Sequence[Span]) -> list[str]:
        """Return the flat text of each of these spans of the user's text."""
        flat = self.flat
        return [flat[start:end].strip() for start, end in self.from_original(spans).reshape(-1, 2).tolist()]

    def to_original(self, spans: ArrayLike) -> NDArray[np.int64]:
        """(spans, 2) in this text -> (spans, 2) in the user's."""
        starts, ends = np.asarray(spans, dtype=np.int64).reshape(-1, 2).T
        return np.stack([self.origin[starts], self.origin[ends - 1] + 1], axis=1)


def _folded(text: str) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """Return the code points of the characters' folds, and the offset in `text` that each came from."""
    given = code_points(text)
    is_used = np.bincount(given) > 0
    folds = [_fold(chr(code)) for code in np.flatnonzero(is_used).tolist()]
    widths = np.array(list(map(len, folds)), dtype=np.int64)
    letters = (is_used.cumsum() - 1)[given]  # each character's place in `folds`
    origin = np.repeat(np.arange(len(text)), widths[letters])
    shifts = widths.cumsum()[letters] - widths[letters].cumsum()
    return code_points("".join(folds))[np.arange(len(origin)) + shifts[origin]], origin


def normalise(text: str) -> NormalText:
    codes, origin = _folded(text.replace("\r\n", " \n"))

    breaks = codes == ord("\n")
    blank = breaks | (codes == ord(" "))
    keep = np.ones(len(codes), dtype=bool)
    keep[1:] = ~(blank[1:] & blank[:-1])
    kept = np.flatnonzero(keep)
    if len(kept):
        breaks_in_run = np.add.reduceat(breaks.astype(np.int64), kept)
        codes[kept[breaks_in_run == 1]] = ord(LINE_BREAK)
        codes[kept[breaks_in_run > 1]] = ord(BLANK_LINE)
    return NormalText(codes[kept].tobytes().decode("utf-32-le"), np.append(origin[kept], len(text)))
