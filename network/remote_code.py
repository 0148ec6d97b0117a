"""Flatten the code in a saved checkpoint: the Hub follows only `from .x import y`, and the source has folders."""

import os
import re
from pathlib import Path

_IMPORT = re.compile(r"^( *)from gnnrr\.([\w.]+) import", re.MULTILINE)
# transformers copies these under their own names, whatever folder they are in.
_ENTRIES = ("configuration_", "modeling_", "processing_", "pipeline_")


def _flat_name(module: str) -> str:
    name = module.rpartition(".")[2]
    return name if name.startswith(_ENTRIES) else module.replace(".", "_")


def flatten(folder: str | os.PathLike, entry: str) -> None:
    """Rewrite the `entry` module that transformers has copied there, and add what it imports.

    `text/sentences.py` becomes `text_sentences.py`. Code that was itself loaded from a checkpoint is flat already.
    """
    if __name__ != "gnnrr.network.remote_code" or not entry.startswith("gnnrr."):
        return
    root = Path(__file__).parents[1]
    modules = [entry.removeprefix("gnnrr.")]
    for module in modules:  # it grows
        source = root.joinpath(*module.split(".")).with_suffix(".py").read_text(encoding="utf-8")
        modules += {match[2] for match in _IMPORT.finditer(source)}.difference(modules)
        flat = _IMPORT.sub(lambda match: f"{match[1]}from .{_flat_name(match[2])} import", source)
        Path(folder, f"{_flat_name(module)}.py").write_text(flat, encoding="utf-8")


class SavesFlatCode:
    """Goes before a transformers class among the bases."""

    def save_pretrained(self, save_directory: str | os.PathLike, *args: object, **kwargs: object) -> object:
        saved = super().save_pretrained(save_directory, *args, **kwargs)  # type: ignore[misc]
        flatten(save_directory, type(self).__module__)
        return saved

    def _upload_modified_files(self, working_dir: str | os.PathLike, *args: object, **kwargs: object) -> object:
        """`save_pretrained(push_to_hub=True)` uploads before it returns."""
        flatten(working_dir, type(self).__module__)
        return super()._upload_modified_files(working_dir, *args, **kwargs)  # type: ignore[misc]
