"""From a file to bytes, from bytes to text, and from text to JSON values."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO

from gnnrr.readers.errors import MAX_BYTES, InputError, UsageError, check_bytes

MAX_DEPTH = 100

# A byte that does not decode is marked, and not replaced, so that it costs only the row that holds it.
MARK_BAD = "gnnrr.mark"
_MARKED = re.compile("[\udc00-\udcff]")


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return chr(0xDC00 + error.object[error.start]), error.end


codecs.register_error(MARK_BAD, _mark)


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


def checked_encoding(name: str) -> str:
    """Return Python's own name for an encoding of text."""
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise UsageError(f"there is no encoding called {name!r}; try cp1252, mac-roman or utf-16-le") from None


def encoding_of(head: bytes, named: str | None = None) -> str:
    """Return what the byte-order mark says, or else the one that is `named`, or else UTF-8."""
    marked = json.detect_encoding(head)
    return marked if marked in ("utf-8-sig", "utf-16", "utf-32") else named or "utf-8"


def decode(data: bytes, encoding: str | None = None) -> str:
    return data.decode(encoding_of(data, encoding), MARK_BAD)


def check_decoded(text: str) -> None:
    """Refuse a text with a byte that did not decode, and name the place of the first."""
    if bad := _MARKED.search(text):
        lines = re.split(r"\r\n?|\n", text[: bad.start()])
        place = (f"line {len(lines)}, " if "\n" in text.strip() else "") + f"column {len(lines[-1]) + 1}"
        advice = "save it as UTF-8, or name its encoding with --encoding, such as cp1252"
        raise InputError("bad_encoding", f"byte 0x{ord(bad[0]) - 0xDC00:02X} at {place} does not decode; {advice}")


def decode_text(data: bytes, encoding: str | None = None) -> str:
    text = decode(data, encoding)
    if text.count("\0") > len(text) // 100 + 1:
        raise InputError("not_text", "it is binary, or UTF-16 without a byte-order mark; save it as UTF-8 text")
    check_decoded(text)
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
