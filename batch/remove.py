"""Remove judgments from a store or a folder."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from gnnrr.batch.destination import Destination
from gnnrr.batch.outputs.collection import Collection
from gnnrr.batch.outputs.folder import FolderOutput
from gnnrr.batch.outputs.shards import SHARD_RECORD, ShardOutput
from gnnrr.readers.errors import UserError
from gnnrr.store.api import Store, chosen_for_removal


def _remove_from_folder(folder: Collection, ids: Sequence[str]) -> int:
    named = {*ids, *(name.rpartition("@")[0] for name in ids)}
    entries = {entry.key: entry for entry in folder.record.entries() if entry.identity.id in named}
    found = [
        (key, entry.identity.id, entry.identity.content, entry.row["case"]["title"] if entry.row else None)
        for key, entry in entries.items()
    ]
    try:
        chosen = [
            entries[key] for key in {key for name in ids for key in chosen_for_removal(name, found, folder.force)}
        ]
    except UserError as error:
        raise UserError(f"{folder.path}: {error}") from None
    for entry in chosen:
        if not folder.force and entry.digests and folder.change(entry):
            raise UserError(
                f"{folder.path / str(entry.file)}: it has been changed since gnnrr wrote it; add --force to remove it"
            )
    for entry in chosen:
        folder.delete(entry)
    folder.finish(is_complete=True)
    return len({(entry.identity.id, entry.identity.content) for entry in chosen})


def remove(path: Path, ids: Sequence[str], force: bool) -> int:
    """Return how many judgments went."""
    with Destination(path, path.is_dir(), "sqlite").locked():
        if not path.is_dir():
            return Store(path).remove(*ids, force=force)
        folder = ShardOutput(path, force) if (path / SHARD_RECORD).exists() else FolderOutput(path, "", force)
        with closing(folder):
            return _remove_from_folder(folder, ids)
