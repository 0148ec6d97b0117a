"""What a file's name says of it."""

import re
from pathlib import PurePath

from gnnrr.readers.archives import ARCHIVE_SUFFIXES, COMPRESSED_SUFFIXES

CORPUS_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
# The last five cannot be read, but a judgment in one must get its refusal rather than be passed over.
_SUFFIXES = ".pdf .docx .docm .html .htm .xhtml .mhtml .mht .txt .text .md .doc .rtf .odt .7z .rar".split()
_CLUTTER = re.compile(r"\.(?!\.?$)|~\$|(?:thumbs\.db|desktop\.ini|__MACOSX)$|.*(?:\.lock|~)$", re.IGNORECASE)


def suffix_of(name: str | PurePath) -> str:
    """In lower case, and that of what is inside a compressed file: ".txt" for "a.TXT.gz"."""
    path = PurePath(name)
    suffix = path.suffix.lower()
    return (
        COMPRESSED_SUFFIXES[suffix] or PurePath(path.stem).suffix.lower() if suffix in COMPRESSED_SUFFIXES else suffix
    )


def holds_many(name: str | PurePath) -> bool:
    return suffix_of(name) in (*CORPUS_SUFFIXES, *ARCHIVE_SUFFIXES)


def is_readable_kind(name: str | PurePath, ocr: bool = False) -> bool:
    suffix = suffix_of(name)
    unnamed = not any(map(str.isalpha, suffix)) or " " in suffix  # "CA 12.2024" has no extension
    return unnamed or suffix in _SUFFIXES or holds_many(name) or (ocr and suffix in PICTURE_SUFFIXES)


def is_clutter(name: str) -> bool:
    """A hidden file, a lock or a backup, which is never a judgment."""
    return bool(_CLUTTER.match(name))
