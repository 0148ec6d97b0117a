"""Write files so that a kill or a full disk leaves the old ones whole."""

import os
import platform
import re
import shutil
import stat
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path

_HOST = f"{zlib.crc32(platform.node().encode()):08x}"
_TEMPORARY = re.compile(r"\.gnnrr-(?P<pid>\d{1,9})(?:-(?P<host>\w{8}))?(?:-\d+)?\.(?:tmp|mode)")
_SERIAL = count()
_ABANDONED_SECONDS = 24 * 3600


@cache
def sweep(folder: Path) -> None:
    """Remove what killed runs left there, once a process. Of another machine's runs, only age can tell."""
    for path in folder.glob(".gnnrr-*"):
        if found := _TEMPORARY.fullmatch(path.name):
            import psutil

            with suppress(OSError):
                if found["host"] in (None, _HOST):
                    abandoned = not psutil.pid_exists(int(found["pid"]))
                else:
                    abandoned = time.time() - path.stat().st_mtime > _ABANDONED_SECONDS
                if abandoned:
                    path.unlink()


def _usual_mode(folder: Path) -> int:
    """That of a new file there. Asking for the umask would change it for a moment, under other threads."""
    probe = folder / f".gnnrr-{os.getpid()}-{_HOST}-{threading.get_ident()}.mode"
    probe.touch()
    try:
        return stat.S_IMODE(probe.stat().st_mode)
    finally:
        probe.unlink()


def _settle(temporary: Path, path: Path, mode_of: Path | None = None) -> None:
    """Give a file that is replaced the mode that it had, and a new one the usual mode."""
    model = mode_of or path
    with temporary.open("rb+") as stream:
        os.fsync(stream.fileno())
    with suppress(OSError):  # some file systems have no modes
        if model.exists():
            status = model.stat()
            temporary.chmod(stat.S_IMODE(status.st_mode) | (stat.S_IWUSR if model != path else 0))
            if hasattr(os, "chown"):  # a mode means what it did only with the same group
                os.chown(temporary, -1, status.st_gid)
        else:
            temporary.chmod(_usual_mode(path.parent))
    temporary.replace(path)


@contextmanager
def atomic_file(path: Path, mode_of: Path | None = None) -> Iterator[Path]:
    """Yield a hidden, private path to write to, which then takes the place of `path`.

    With `mode_of`, only those who may read that file may read this one.
    """
    sweep(path.parent)
    temporary = path.with_name(f".gnnrr-{os.getpid()}-{_HOST}-{next(_SERIAL)}.tmp")
    try:
        temporary.touch(0o600)
        yield temporary
        _settle(temporary, path, mode_of)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def atomic_folder(folder: Path, marker: str) -> Iterator[Path]:
    """Yield a hidden folder to fill, whose files then move into `folder`.

    `marker` is the file without which nobody opens the folder. It is away while the others move, so that old and
    new files are never opened together.
    """
    staging = folder / ".gnnrr-staging"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        yield staging
        (folder / marker).unlink(missing_ok=True)
        for file in sorted(staging.rglob("*"), key=lambda file: file == staging / marker):
            if file.is_file():
                target = folder / file.relative_to(staging)
                target.parent.mkdir(parents=True, exist_ok=True)
                _settle(file, target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
