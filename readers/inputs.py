"""From files, folders and standard input to documents, one at a time and in a fixed order."""

import io
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from gnnrr.readers.corpora import CORPUS_SUFFIXES, Columns, read_corpus
from gnnrr.readers.decoding import decode, opened, read_bytes
from gnnrr.readers.document import Document, sha256_of, unreadable
from gnnrr.readers.errors import InputError
from gnnrr.readers.formats import read_content
from gnnrr.readers.tables import Rewound

logger = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")
# The last three cannot be read, but a judgment in one must get its refusal rather than be passed over.
_SUFFIXES = (
    "",
    ".pdf",
    ".docx",
    ".html",
    ".htm",
    ".xhtml",
    ".txt",
    ".text",
    ".md",
    *CORPUS_SUFFIXES,
    ".doc",
    ".rtf",
    ".odt",
)
_NEVER_A_JUDGMENT = re.compile(r"\.|~\$|(?:thumbs\.db|desktop\.ini|__MACOSX)$|.*(?:\.lock|~)$", re.IGNORECASE)

Skip = Callable[[Path], bool]
# Asked once for each document, in order, before its file is read: is it this process's to label?
Take = Callable[[], bool]


def walk(folder: Path, skip: Skip, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The files below `folder`, sorted by path. A folder that cannot be listed comes itself, to fail when read."""
    if (real := folder.resolve()) in above:
        return  # a link back to a folder that is being read
    try:
        with os.scandir(folder) as entries:
            names = sorted(f"{entry.name}/" if entry.is_dir() else entry.name for entry in entries)
    except OSError:
        yield folder
        return
    for name in names:
        if not _NEVER_A_JUDGMENT.match(name.rstrip("/")) and not skip(path := folder / name):
            if name.endswith("/"):
                yield from walk(path, skip, above | {real})
            elif path.is_file() or not path.exists():
                yield path


def is_readable_kind(path: Path) -> bool:
    # "CA 12.2024" has no extension.
    return path.suffix.lower() in _SUFFIXES or not any(map(str.isalpha, path.suffix)) or " " in path.suffix


def _read_stream(stream: BinaryIO, suffix: str, name: str, source: str, columns: Columns) -> Iterator[Document]:
    if suffix in CORPUS_SUFFIXES:
        yield from read_corpus(stream, suffix, name, source, columns)
    else:
        data = read_bytes(stream)
        yield Document(name, source, sha256_of(data), partial(read_content, data, suffix))


def _read_standard_input(columns: Columns) -> Iterator[Document]:
    """It has no name, so its first bytes say whether it is a corpus."""
    head = sys.stdin.buffer.read(4096)
    stream: BinaryIO = io.BufferedReader(Rewound(head, sys.stdin.buffer))
    start, suffix = (decode(head).unicode_markup or "").lstrip(), ""
    if head.startswith(b"PAR1"):
        stream, suffix = io.BytesIO(read_bytes(stream)), ".parquet"
    elif re.match(r'\[\s*(?:\{|\]\s*$)|\{[ \t]*[\r\n]\s*"', start):
        suffix = ".json"
    elif re.match(r'\{\s*"', start):
        suffix = ".jsonl"
    elif columns.text:
        suffix = ".csv"
    yield from _read_stream(stream, suffix, "stdin", "stdin", columns)


def _read_file(path: Path, name: str, columns: Columns) -> Iterator[Document]:
    try:
        if path is STANDARD_INPUT:
            yield from _read_standard_input(columns)
        else:
            with opened(path) as stream:
                yield from _read_stream(stream, path.suffix.lower(), name, str(path), columns)
    except InputError as error:
        yield unreadable(name, name if path is STANDARD_INPUT else str(path), error)


def _read_share(path: Path, name: str, columns: Columns, take: Take) -> Iterator[Document]:
    if path.suffix.lower() in CORPUS_SUFFIXES:
        yield from (document for document in _read_file(path, name, columns) if take())
    elif take():
        yield from _read_file(path, name, columns)


def read_path(
    path: Path, columns: Columns, skip: Skip = lambda _: False, take: Take = lambda: True
) -> Iterator[Document]:
    """Never raises for a bad input: that gives a document whose `read` does."""
    if path is STANDARD_INPUT or not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name too long)
        yield from _read_share(path, "stdin" if path is STANDARD_INPUT else path.name, columns, take)
        return
    found = False
    for file in walk(path, skip):
        if is_readable_kind(file):
            found = True
            yield from _read_share(file, file.relative_to(path).as_posix(), columns, take)
        else:
            logger.warning("%s: passed over, as its extension is not a judgment's; name it to have it read", file)
    if not found:
        yield unreadable(path.name, str(path), InputError("empty", "the folder is empty of judgments; check the path"))
