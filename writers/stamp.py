"""The name of this gnnrr in what it writes, so that results of two versions are never taken for alike."""

import hashlib
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

_SHAPING = ("text", "law", "network", "results", "readers", "runtime", "migrations/checkpoints")


@cache
def software_stamp() -> str:
    """The version, and a digest of the code that shapes a result, which tells apart two commits of one version."""
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for file in sorted([*root.glob("*.py"), *(file for name in _SHAPING for file in (root / name).rglob("*.py"))]):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    try:
        return f"gnnrr {version('gnnrr')}+{digest.hexdigest()[:8]}"
    except PackageNotFoundError:  # run from a checkout that was never installed
        return f"gnnrr +{digest.hexdigest()[:8]}"
