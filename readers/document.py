"""What a reader gives: a document, whose content is read only when it is asked for."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from gnnrr.readers.errors import InputError, first_line
from gnnrr.results.types import RESULT_VERSION, Footnote, Problem, Result
from gnnrr.text.layout import Layout
from gnnrr.text.normalising import Span
from gnnrr.text.spans import Sentence


@dataclass(frozen=True)
class Content:
    """A judgment's text, and what its file says about that text."""

    text: str
    sentences: list[Sentence] | None = None  # given by the file; None asks for them to be split
    page_starts: list[int] | None = None  # the offset at which each page of a PDF begins
    block_quotes: list[Span] = field(default_factory=list)  # passages that are indented as quotations are
    quotations: list[Span] = field(default_factory=list)  # those that its markup calls quotations
    footnotes: list[Footnote] = field(default_factory=list)
    furniture: list[str] = field(default_factory=list)  # the headers and footers of a PDF's first pages
    warnings: list[Problem] = field(default_factory=list)
    is_cut_short: bool = False  # its last pages are missing
    encoding: str | None = None  # if it was read in the one that the user named
    mentions: list | None = None  # only a caller in Python gives these

    @property
    def layout(self) -> Layout:
        return Layout(
            self.page_starts, self.block_quotes, self.footnotes, self.furniture, self.quotations, self.is_cut_short
        )

    def itself(self) -> "Content":
        """The `Document.read` of content that is already at hand."""
        return self


@dataclass(frozen=True)
class Document:
    id: object
    source: str | None
    sha256: str | None  # None if it could not be read at all
    read: Callable[[], Content]  # raises InputError
    meta: dict[str, object] = field(default_factory=dict)
    place: str = ""  # its row or line in a corpus
    packed: bool = False  # a member of an archive
    file: Path | None = None  # the file on disk that it was read from
    has_own_id: bool = False  # a row with an id, and not only a number

    @property
    def name(self) -> str:
        """What a message calls it."""
        return ", ".join(filter(None, [self.source, self.place])) or "the input"

    def failure(self, error: Exception) -> Result:
        """Whatever went wrong, such as no memory: one document must not end a run over thousands."""
        if not isinstance(error, InputError):
            logging.getLogger(__name__).debug("labelling %s failed", self.name, exc_info=error)
            error = InputError("failed", f"labelling failed ({type(error).__name__}: {first_line(error)})")
        problem: Problem = {"code": error.code, "message": f"{self.name}: {error}"}
        return {"format_version": RESULT_VERSION, "id": self.id, "source": self.source, "error": problem}


def hidden_text(place: str) -> Problem:
    message = f"words that are covered or cannot be seen were left out of {place}; the file itself still holds them"
    return {"code": "hidden_text", "message": message}


def unreadable(id: object, source: str | None, error: InputError, place: str = "") -> Document:
    def read() -> NoReturn:
        raise error

    return Document(id, source, None, read, place=place)


def sha256_of(data: bytes | str) -> str:
    return hashlib.sha256(data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data).hexdigest()
