"""From a file to bytes, from bytes to text, and from text to JSON values."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from bs4.dammit import UnicodeDammit

from gnnrr.readers.errors import MAX_BYTES, InputError, check_bytes

MAX_DEPTH = 100

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise InputError("not_found", "no such file; check the path") from None
    except OSError as error:
        raise InputError("unreadable", f"it cannot be read ({error.strerror or error})") from None


def read_bytes(stream: BinaryIO) -> bytes:
    data = stream.read(MAX_BYTES + 1)
    check_bytes(len(data))
    return data


def decode(data: bytes, is_html: bool = False) -> UnicodeDammit:
    """Read bytes as their byte-order mark says, or else as UTF-8, or else as Windows saves English."""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"], is_html=is_html)


def decode_text(data: bytes, is_html: bool = False) -> str:
    text = decode(data, is_html).unicode_markup or ""
    if text.count("\0") > len(text) // 100 + 1:
        raise InputError("not_text", "it is binary, or UTF-16 without a byte-order mark; save it as UTF-8 text")
    if not text.strip():
        raise InputError("empty", "it is empty; give a file with text in it")
    return text


def parse_json(text: str) -> Any:
    """NaN and the infinities, which are not JSON and could not be written back, become null."""
    too_deep = InputError("too_deep", f"its JSON nests more than {MAX_DEPTH} levels deep; flatten it")
    try:
        value = json.loads(text, parse_constant=lambda _: None, strict=False)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}" if "\n" in text.strip() else f"column {error.colno}"
        raise InputError("bad_json", f"broken JSON at {place} ({error.msg}); mend it or export it again") from None
    except ValueError:
        raise InputError("bad_json", "its JSON holds a number with thousands of digits; put it in quotes") from None
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)
        ]
        if not containers:
            return value
        level = [child for container in containers for child in container]
    raise too_deep
