"""Files that are slow to make and can always be made again. Each is checked as it is read."""

import hashlib
import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from huggingface_hub import constants

from gnnrr.writers.atomic import atomic_file
from gnnrr.writers.stamp import software_stamp

_KEPT = 6  # of each kind, the most lately used


def _checksum(data: bytes, name: str) -> str:
    return f"{name} {len(data)} {zlib.crc32(data):08x}"


def cached(settings: object, suffix: str, make: Callable[[], bytes]) -> bytes:
    """`settings` is all that the bytes depend on besides our code, as JSON. One that is damaged is made again."""
    key = hashlib.sha256(json.dumps([settings, software_stamp()], sort_keys=True).encode()).hexdigest()[:32]
    path = Path(constants.HF_ASSETS_CACHE, "gnnrr", "int8", key + suffix)
    check = path.with_name(f"{path.name}.check")
    with suppress(OSError, ValueError):
        if check.read_text() == _checksum(data := path.read_bytes(), path.name):
            with suppress(OSError):
                os.utime(check)
            return data
    data = make()
    with suppress(OSError):  # a cache that cannot be written only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        for file, content in ((path, data), (check, _checksum(data, path.name).encode())):
            with atomic_file(file) as temporary:
                temporary.write_bytes(content)
        for old in sorted(path.parent.glob(f"*{suffix}.check"), key=lambda file: file.stat().st_mtime)[:-_KEPT]:
            old.with_suffix("").unlink(missing_ok=True)
            old.unlink()
    return data
