"""From one stream of bytes to its documents: a judgment, a corpus's rows, or an archive's members."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import IO

from gnnrr.readers import archives
from gnnrr.readers.archives import MAX_NESTING, Budget, Counted, Member, UnpackingLimit
from gnnrr.readers.corpora import InputOptions, read_corpus
from gnnrr.readers.decoding import decode, read_bytes
from gnnrr.readers.document import Document, sha256_of, unreadable
from gnnrr.readers.errors import InputError, check_bytes, first_line
from gnnrr.readers.formats import read_content
from gnnrr.readers.names import CORPUS_SUFFIXES, PICTURE_SUFFIXES, holds_many, is_clutter, is_readable_kind, suffix_of
from gnnrr.readers.tables import Rewound

_HEAD = 4096


@dataclass(frozen=True)
class Origin:
    name: str | None  # its id
    source: str | None
    suffix: str | None  # None where there is no name to go by
    archives: int = 0  # around it
    compressions: int = 0


def _guess_suffix(head: bytes, options: InputOptions) -> str:
    """Without a name, the first bytes say whether it is a corpus."""
    start = decode(head, options.encoding).lstrip()
    if head.startswith(b"PAR1"):
        return ".parquet"
    if re.match(r'\[\s*(?:\{|\]\s*$)|\{[ \t]*[\r\n]\s*"', start):
        return ".json"
    return ".jsonl" if re.match(r'\{\s*"', start) else ".csv" if options.text else ""


def _deeper(origin: Origin, compressed: bool = False) -> Origin:
    origin = replace(origin, archives=origin.archives + (not compressed), compressions=origin.compressions + compressed)
    if max(origin.archives, origin.compressions) > MAX_NESTING:
        raise InputError("too_deep", f"archives nest more than {MAX_NESTING} deep here; unpack the outer ones")
    return origin


def _read_members(
    members: Iterator[Member], archive: Origin, options: InputOptions, budget: Budget
) -> Iterator[Document]:
    found = False
    for member in members:
        path = re.sub(r"^(?:\.?/)+", "", member.name)
        if any(map(is_clutter, path.split("/"))):
            continue
        name, source = ("/".join(filter(None, [outer, path])) for outer in (archive.name, archive.source))
        found, origin = True, replace(archive, name=name, source=source, suffix=suffix_of(path))
        try:
            if not is_readable_kind(path) and origin.suffix not in PICTURE_SUFFIXES:
                raise InputError(
                    "unsupported", "its extension is not a judgment's; unpack it and name it, to have it read"
                )
            if not holds_many(path):
                check_bytes(member.size)
            yield from (replace(one, packed=True) for one in _read(member.open(), origin, options, budget))
        except UnpackingLimit:
            raise
        except InputError as error:
            yield replace(unreadable(name, source, error), packed=True)
    if not found:
        raise InputError("empty", "the archive is empty of judgments")


def _read(stream: IO[bytes], origin: Origin, options: InputOptions, budget: Budget) -> Iterator[Document]:
    head = stream.read(_HEAD)
    if stream.seekable():
        stream.seek(-len(head), io.SEEK_CUR)
    else:
        stream = io.BufferedReader(Rewound(head, stream))
    suffix = _guess_suffix(head, options) if origin.suffix is None else origin.suffix
    if archives.is_compressed(head):
        yield from _read(archives.decompressed(head, stream, budget), _deeper(origin, compressed=True), options, budget)
    elif archives.is_tar(head) or (suffix == ".tar" and head):
        yield from _read_members(archives.tar_members(stream, budget), _deeper(origin), options, budget)
    elif head.startswith((b"PK\3\4", b"PK\5\6")):
        with archives.seekable(stream) as whole:
            if archives.is_zip_of_files(whole, suffix):
                yield from _read_members(
                    archives.zip_members(whole, budget, options.encoding), _deeper(origin), options, budget
                )
            else:
                yield _single(whole, origin, suffix, options)
    elif suffix == ".parquet":
        with archives.seekable(stream) as whole:
            yield from read_corpus(whole, suffix, origin.name, origin.source, options)
    elif suffix in CORPUS_SUFFIXES:
        yield from read_corpus(stream, suffix, origin.name, origin.source, options)
    else:
        yield _single(stream, origin, suffix, options)


def _single(stream: IO[bytes], origin: Origin, suffix: str, options: InputOptions) -> Document:
    data = read_bytes(stream)
    return Document(
        origin.name,
        origin.source,
        sha256_of(data),
        partial(read_content, data, suffix, options.most_scanned if options.ocr else 0, options.encoding),
    )


def read_stream(stream: IO[bytes], origin: Origin, options: InputOptions) -> Iterator[Document]:
    """Never raises for a bad input: that gives a document whose `read` does."""
    budget, size = Budget(), None
    try:
        if stream.seekable():
            start = stream.tell()
            size = stream.seek(0, io.SEEK_END) - stream.seek(start)
        yield from _read(io.BufferedReader(Counted(stream, budget.read, size)), origin, options, budget)
    except InputError as error:
        yield unreadable(origin.name, origin.source, error)
    except Exception as error:  # a library's own, on a file that it did not foresee
        cause = f"it cannot be read ({type(error).__name__}: {first_line(error)[:80]})"
        yield unreadable(origin.name, origin.source, InputError("damaged", cause))
