"""From what a Python caller gives to documents."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, TypeGuard

from gnnrr.readers.corpora import InputOptions, row_document
from gnnrr.readers.document import Document
from gnnrr.readers.inputs import read_path
from gnnrr.readers.names import suffix_of
from gnnrr.readers.streams import Origin, read_stream


def _is_file(value: object) -> TypeGuard[IO]:
    return hasattr(value, "read") and hasattr(value, "seekable")


def is_one_input(value: object) -> bool:
    return isinstance(value, str | Mapping | os.PathLike | bytes | bytearray | memoryview) or _is_file(value)


def several_inputs(value: object) -> Iterable[object]:
    """Refuse what would pass for several judgments and is not, such as a table, which yields its columns' names."""
    kind = type(value).__name__
    if hasattr(value, "columns"):
        raise TypeError(f'give the rows of a {kind}, such as `.to_dict("records")`, or its column of texts')
    if hasattr(value, "keys") and "text" in list(value.keys()):
        raise TypeError(f"give a row as a mapping, such as `.to_dict()`, not as a {kind}")
    if not isinstance(value, Iterable):
        raise TypeError(f"give a text, a mapping, a Path, a file or its bytes, or an iterable of them, not {kind}")
    return value


def _from_file(file: IO, options: InputOptions) -> Iterator[Document]:
    name = getattr(file, "name", None)
    origin = Origin(Path(name).name, name, suffix_of(name)) if isinstance(name, str) else Origin(None, None, None)
    if isinstance(file.read(0), str):  # it is decoded already, and a byte-order mark overrules what a page declares
        text = file.read().removeprefix("\ufeff")
        file = io.BytesIO(text.encode("utf-8-sig" if "charset" in text[:4096].lower() else "utf-8", "replace"))
        options = replace(options, encoding=None)
    return read_stream(file, origin, options)


def documents_of(items: Iterable[object], options: InputOptions) -> Iterator[Document]:
    for item in items:
        if isinstance(item, os.PathLike):
            yield from read_path(Path(item), options)
        elif isinstance(item, bytes | bytearray | memoryview):
            yield from _from_file(io.BytesIO(item), options)
        elif _is_file(item):
            yield from _from_file(item, options)
        else:
            yield row_document(item, options)
