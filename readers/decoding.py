"""From a file to bytes, from bytes to text, and from text to JSON values."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO

from gnnrr.readers.errors import MAX_BYTES, InputError, check_bytes

MAX_DEPTH = 100

# A byte that is not UTF-8 means what it does on Windows. So Windows-1252 reads rightly, as does a stray byte.
AS_WINDOWS = "gnnrr.windows-1252"
codecs.register_error(AS_WINDOWS, lambda e: (e.object[e.start : e.end].decode("cp1252", "replace"), e.end))  # type: ignore[union-attr]


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise InputError("not_found", "no such file; check the path") from None
    except OSError as error:
        raise InputError("unreadable", f"it cannot be read ({error.strerror or error})") from None


def read_bytes(stream: IO[bytes]) -> bytes:
    data = stream.read(MAX_BYTES + 1)
    check_bytes(len(data))
    return data


def encoding_of(head: bytes) -> str:
    """What the byte-order mark says, or else UTF-8."""
    return marked if (marked := json.detect_encoding(head)) in ("utf-16", "utf-32") else "utf-8-sig"


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), AS_WINDOWS)


def decode_text(data: bytes) -> str:
    text = decode(data)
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
