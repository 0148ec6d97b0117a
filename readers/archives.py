"""Stream the members of zip and tar files, and what gzip, bzip2 and xz hold. No member is written by its name."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from gnnrr.readers.errors import InputError, first_line

MAX_NESTING = 3  # archives within each other, and likewise layers of compression
# A file may unpack to this much, and this many times its own size. Judgments shrink to a fifth or so.
FREE_BYTES, MAX_RATIO = 200_000_000, 100

COMPRESSED_SUFFIXES = {".gz": "", ".bz2": "", ".xz": "", ".tgz": ".tar", ".tbz2": ".tar", ".txz": ".tar"}
ARCHIVE_SUFFIXES = (".zip", ".tar")
HEAD_BYTES = 512
_UTF8_FLAG = 0x800

_DECOMPRESSORS: list[tuple[re.Pattern[bytes], Callable[..., Any]]] = [
    (re.compile(rb"\x1f\x8b\x08"), gzip.open),
    (re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)"), bz2.open),
    (re.compile(rb"\xfd7zXZ\0"), lzma.open),
]
_BROKEN = (EOFError, OSError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, UnicodeError)


class UnpackingLimit(InputError):
    """It ends the reading of the whole file, not only of one member."""


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except _BROKEN as error:
        message = f"the archive is cut off or damaged ({first_line(error)[:60]}); download or copy it again"
        raise InputError("cut_off", message) from None


@dataclass
class Budget:
    """What one input file has given so far. It grows with the bytes read, so a bomb is met at its start."""

    packed: int = 0
    unpacked: int = 0

    def read(self, count: int) -> None:
        self.packed += count

    def unpack(self, count: int) -> None:
        self.unpacked += count
        if self.unpacked > FREE_BYTES + MAX_RATIO * self.packed:
            limit = f"{FREE_BYTES // 10**6} MB and {MAX_RATIO} times its own size"
            raise UnpackingLimit(
                "too_large", f"it unpacks to over the limit of {limit}; unpack it yourself if it is sound"
            )


class Counted(io.RawIOBase):
    """A stream that reports how much is read from it. A byte that is read again is not reported again."""

    def __init__(self, stream: IO[bytes], report: Callable[[int], None], size: int | None = None) -> None:
        """With `size`, it can seek."""
        self.stream, self.report, self.left = stream, report, size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self.left is not None

    def seek(self, offset: int, whence: int = 0) -> int:
        return self.stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        with _unpacking():
            # `read` would drop what it had got, if the stream then broke.
            data = getattr(self.stream, "read1", self.stream.read)(min(len(buffer), 1 << 20))
        buffer[: len(data)] = data
        fresh = len(data) if self.left is None else min(len(data), self.left)
        self.left = None if self.left is None else self.left - fresh
        self.report(fresh)
        return len(data)


def _charged(stream: IO[bytes], budget: Budget) -> IO[bytes]:
    return io.BufferedReader(Counted(stream, budget.unpack), 1 << 16)


def is_compressed(head: bytes) -> bool:
    return any(magic.match(head) for magic, _ in _DECOMPRESSORS)


def decompressed(head: bytes, stream: IO[bytes], budget: Budget) -> IO[bytes]:
    return _charged(next(opener for magic, opener in _DECOMPRESSORS if magic.match(head))(stream), budget)


def is_tar(head: bytes) -> bool:
    try:
        return bool(tarfile.TarInfo.frombuf(head[:HEAD_BYTES], "utf-8", "replace"))
    except tarfile.HeaderError:
        return False


@dataclass(frozen=True)
class Member:
    name: str
    size: int  # as the archive says
    open: Callable[[], IO[bytes]]  # raises InputError


def _refused(code: str, message: str) -> Callable[[], IO[bytes]]:
    def refuse() -> IO[bytes]:
        raise InputError(code, message)

    return refuse


_NOT_A_FILE = _refused(
    "unsupported", "it is a link or a device, which is never followed; put the file itself in the archive"
)


class _Blocks(io.RawIOBase):
    """A tar file's bytes, with the block that was read last."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.last = b""

    def read(self, size: int = -1) -> bytes:
        self.last = self.stream.read(size)
        return self.last

    def check_end(self) -> None:
        """A sound archive ends in zeros. `tarfile` also stops at a damaged header, and says nothing."""
        is_whole_block = len(self.last) == HEAD_BYTES
        rest = chain([self.last], iter(partial(self.stream.read, 1 << 16), b""))
        if not is_whole_block or any(data.strip(b"\0") for data in rest):
            raise tarfile.ReadError("a member's header cannot be read")


def tar_members(stream: IO[bytes], budget: Budget) -> Iterator[Member]:
    """Each must be read before the next is asked for."""
    blocks = _Blocks(stream)
    with _unpacking(), tarfile.open(fileobj=blocks, mode="r|", bufsize=HEAD_BYTES, errors="replace") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # it would remember them all
            if member.isfile() and (content := archive.extractfile(member)):
                # A sparse member's holes are in no layer below, which has been charged already.
                charge = budget.unpack if member.issparse() else lambda _: None
                opened = io.BufferedReader(Counted(content, charge))
                yield Member(member.name, member.size, lambda: opened)  # noqa: B023
            elif not member.isdir():
                yield Member(member.name, 0, _NOT_A_FILE)
        blocks.check_end()


@contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A zip's directory is at its end, so one that comes as a stream is first copied to a file with no name."""
    if stream.seekable():
        yield stream
        return
    with SpooledTemporaryFile(1 << 24) as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def is_zip_of_files(stream: IO[bytes], suffix: str) -> bool:
    """Not an office document, which is a zip too. If it cannot be opened, its name decides."""
    try:
        with zipfile.ZipFile(stream) as archive:
            return not {"[Content_Types].xml", "META-INF/manifest.xml"} & set(archive.namelist())
    except (*_BROKEN, NotImplementedError):
        return suffix == ".zip"
    finally:
        stream.seek(0)


def _name_of(member: zipfile.ZipInfo, encoding: str | None) -> str:
    """Many programs write a name in UTF-8, or in the local encoding, and do not flag it. The standard says cp437."""
    for name in () if member.flag_bits & _UTF8_FLAG else filter(None, ["utf-8", encoding]):
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode(name)
    return member.filename


def zip_members(stream: IO[bytes], budget: Budget, encoding: str | None = None) -> Iterator[Member]:
    def opener(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Callable[[], IO[bytes]]:
        if member.flag_bits & 1:
            return _refused("password", "the archive needs a password; unpack it, or save a copy without one")
        # Python unpacks the other methods without a bound on one read.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return _refused(
                "unsupported", "it is packed by an unusual method; zip it again with the usual one, Deflate"
            )

        def open_member() -> IO[bytes]:
            with _unpacking():
                return _charged(archive.open(member), budget)

        return _NOT_A_FILE if stat.S_ISLNK(member.external_attr >> 16) else open_member

    with _unpacking(), zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            if not member.filename.endswith(("/", "\\")):
                yield Member(_name_of(member, encoding).replace("\\", "/"), member.file_size, opener(archive, member))
