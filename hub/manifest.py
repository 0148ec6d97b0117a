"""The digests of a repository's files, kept in its card, by which a later export or push knows what is still ours."""

import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from gnnrr.batch.outputs.collection import bytes_digest, file_digest
from gnnrr.hub.templates import CARD_FILE
from gnnrr.readers.errors import UserError

MANIFEST_VERSION = 1
DIGITS = 16
_COMMENT = re.compile(rb"\n<!-- gnnrr files (\{.*\}) -->\r?\n")

Digests = dict[str, str]  # by a file's path in the repository


def card_digest(card: bytes) -> str:
    """Leave out the manifest itself, and the line ends that git may change."""
    return bytes_digest(_COMMENT.sub(b"", card.replace(b"\r\n", b"\n")))[:DIGITS]


def digest_of(path: Path, name: str) -> str | None:
    if not path.is_file():
        return None
    return card_digest(path.read_bytes()) if name == CARD_FILE else (file_digest(path) or "")[:DIGITS]


def add_manifest(folder: Path) -> Digests:
    """Add the digests of all the files in `folder` to its card, and return them."""
    names = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    digests = {name: digest_of(folder / name, name) or "" for name in names}
    manifest = json.dumps({"format_version": MANIFEST_VERSION, "files": digests}).replace(">", "\\u003e")
    with (folder / CARD_FILE).open("ab") as card:
        card.write(f"\n<!-- gnnrr files {manifest} -->\n".encode())
    return digests


def read_manifest(card: bytes) -> Digests:
    """Return nothing for a card that has none. No path may lead out of the repository."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        files = json.loads(_COMMENT.findall(card)[-1] if _COMMENT.search(card) else "")["files"]
        return {name: str(one) for name, one in files.items() if not (Path(name).anchor or ".." in Path(name).parts)}
    return {}


def stale_files(
    target: str,
    new: Digests,
    earlier: Digests,
    present: Collection[str],
    found: Callable[[str], str | None],
    force: bool,
) -> list[str]:
    """Refuse to replace a file that is not as we wrote it. Return those of ours that the new files leave behind.

    `found` gives the digest of a file that is `present` in the target.
    """
    for name in sorted(set(new) & set(present)) if not force else ():
        if found(name) not in (new[name], earlier.get(name)):
            if name in earlier:
                cause, advice = "it has been changed since gnnrr wrote it", "--force"
            else:
                cause, advice = "it cannot be shown to be as gnnrr wrote it", "--force once"
            raise UserError(f"{target}, {name}: {cause}; choose another name, or add {advice} to replace it")
    return [name for name in earlier if name in present and name not in new and found(name) == earlier[name]]
