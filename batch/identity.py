"""Digests that answer two separate questions: is this the same judgment, and can its result be reused?"""

import json
import os
from pathlib import Path

import msgspec

from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.document import Document, sha256_of
from gnnrr.readers.names import suffix_of
from gnnrr.results.types import Options, Result
from gnnrr.writers.base import id_text
from gnnrr.writers.stamp import software_stamp


class Identity(msgspec.Struct, frozen=True, omit_defaults=True):
    """What tells one judgment from another. All but `id` are digests, so a record gives away no path."""

    id: str
    content: str | None = None  # its `sha256`; None for a failure
    origin: str | None = None  # its file's real path, and its name or id inside that; None if it has no fixed place
    alias: str | None = None  # what stays the same when its file is renamed, or its row moves
    input: str | None = None  # the file or folder that the user named


def digest(*values: object) -> str:
    return sha256_of(json.dumps(values, sort_keys=True))[:32]


def real_path(path: str | Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def input_digest(path: Path) -> str:
    return digest(real_path(path))


def identity_of(document: Document, named: Path) -> Identity:
    """Identify a document that was read from the input `named`."""
    name = id_text(document.id)
    origin = alias = None
    # A pipe's path says nothing of what came through it.
    if document.file and (os.path.isfile(document.file) or document.sha256 is None):  # noqa: PTH113 (a link may loop)
        place = real_path(document.file) + (document.source or "").removeprefix(str(document.file))
        if document.has_own_id:
            origin = digest(place, name)
        elif document.place:  # a row's number names another judgment as soon as a row is added above it
            alias = digest(place, document.sha256)
        else:
            origin = digest(place)
            inode = document.sha256 and document.file.stat().st_ino  # 0 on some of Windows's network drives
            alias = digest(inode, document.sha256) if inode else None
    return Identity(name, document.sha256, origin, alias, input_digest(named))


def _settings(sha256: str | None, source: str | None, *others: object) -> str:
    # The extension counts, because it can decide how the same bytes are read.
    return digest(sha256, suffix_of(source or ""), *others)


def settings_of(result: Result) -> str:
    """Digest all that made a result. Two results with the same settings differ only in their naming."""
    warnings = {warning["code"] for warning in result["warnings"]}
    ocr = True if "ocr" in warnings else False if "unreadable_pages" in warnings else None
    made_by = result["model"], result.get("software")
    return _settings(
        result["sha256"], result["source"], *made_by, result.get("options", {}), result.get("encoding", ocr)
    )


def wanted_settings(document: Document, model: str, options: Options, reading: InputOptions) -> list[str]:
    """Return the settings that a reusable result may have. `--ocr` and `--encoding` count only where they were used."""
    made_by = model, software_stamp()
    ways = [None, reading.ocr, *filter(None, [reading.encoding])]
    return [_settings(document.sha256, document.source, *made_by, options, way) for way in ways]


def naming_of(id: object, source: str | None, meta: object) -> str:
    return digest(id, source, json.dumps(meta))
