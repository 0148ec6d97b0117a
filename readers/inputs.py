"""From files, folders and standard input to documents, one at a time and in a fixed order."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.decoding import opened
from gnnrr.readers.document import Document, unreadable
from gnnrr.readers.errors import InputError, UsageError
from gnnrr.readers.names import holds_many, is_clutter, is_readable_kind, suffix_of
from gnnrr.readers.streams import Origin, read_stream

logger = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")
PASSED_OVER = "passed over, as its extension is not a judgment's; name it to have it read"

Skip = Callable[[Path], bool]
# Asked once for each document, in order, before its file is read: is it this process's to label?
Take = Callable[[], bool]
# Told the path and the id of each file in a folder that is not of a judgment's kind.
PassedOver = Callable[[Path, str], None]


def walk(folder: Path, skip: Skip, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """The files below `folder`, sorted by path. What cannot be listed or followed comes itself, to fail when read.

    `os.path` answers no where `Path` would raise, as for a link that loops.
    """
    if (real := os.path.realpath(folder)) in above:
        return  # a link back to a folder that is being read
    try:
        names = sorted(f"{path.name}/" if os.path.isdir(path) else path.name for path in folder.iterdir())  # noqa: PTH112
    except OSError:
        yield folder
        return
    for name in names:
        if not is_clutter(name.rstrip("/")) and not skip(path := folder / name):
            if name.endswith("/"):
                yield from walk(path, skip, above | {real})
            elif os.path.isfile(path) or not os.path.exists(path):  # noqa: PTH110, PTH113
                yield path


def paths_of(names: Sequence[str]) -> list[Path]:
    """A command's inputs."""
    if "" in names:
        raise UsageError("an input's name is empty")
    return [STANDARD_INPUT if name == "-" else Path(name) for name in names]


def is_folder(path: Path) -> bool:
    return path is not STANDARD_INPUT and os.path.isdir(path)  # noqa: PTH112


def read_file(path: Path, name: str, options: InputOptions) -> Iterator[Document]:
    """`path` and `name` are one of `files_of`."""
    if is_folder(path) and os.access(path, os.R_OK):
        yield unreadable(name, str(path), InputError("empty", "the folder is empty of judgments; check the path"))
        return
    if path is STANDARD_INPUT:
        yield from read_stream(sys.stdin.buffer, Origin(name, name, None), options)
        return
    try:
        with opened(path) as stream:
            for document in read_stream(stream, Origin(name, str(path), suffix_of(path)), options):
                yield replace(document, file=path)
    except InputError as error:
        yield replace(unreadable(name, str(path), error), file=path)


def warn_passed_over(file: Path, name: str) -> None:
    logger.warning("%s: %s", file, PASSED_OVER)


def files_of(
    path: Path, options: InputOptions, skip: Skip = lambda _: False, passed_over: PassedOver = warn_passed_over
) -> Iterator[tuple[Path, str]]:
    """Each file to read, and its id. A folder with none comes itself, to fail when it is read."""
    found = False
    for file in walk(path, skip) if is_folder(path) else ():
        name = file.relative_to(path).as_posix()
        if is_readable_kind(file, options.ocr):
            found = True
            yield file, name
        else:
            passed_over(file, name)
    if not found:
        yield path, "stdin" if path is STANDARD_INPUT else path.name


def read_path(
    path: Path,
    options: InputOptions,
    skip: Skip = lambda _: False,
    take: Take = lambda: True,
    passed_over: PassedOver = warn_passed_over,
) -> Iterator[Document]:
    """Never raises for a bad input: that gives a document whose `read` does."""
    for file, name in files_of(path, options, skip, passed_over):
        if holds_many(file):
            yield from (document for document in read_file(file, name, options) if take())
        elif take():
            yield from read_file(file, name, options)
