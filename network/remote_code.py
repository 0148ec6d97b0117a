"""Flatten the code in a saved checkpoint: the Hub follows only `from .x import y`, and the source has folders."""

import os
import re
from pathlib import Path
from typing import Any

_ENTRIES = ("configuration_gnnrr", "modeling_gnnrr", "processing_gnnrr", "pipeline_gnnrr")
_IMPORT = re.compile(r"^( *)from gnnrr\.([\w.]+) import", re.MULTILINE)


def flatten(folder: str | os.PathLike) -> None:
    """Rewrite the entry files that transformers has copied there, and add what they import.

    `text/sentences.py` becomes `text_sentences.py`. Code that was itself loaded from a checkpoint is flat already.
    """
    if __name__ != "gnnrr.network.remote_code":
        return
    root, modules = Path(__file__).parents[1], [name for name in _ENTRIES if Path(folder, f"{name}.py").exists()]
    for module in modules:  # it grows
        source = root.joinpath(*module.split(".")).with_suffix(".py").read_text(encoding="utf-8")
        modules += {match[2] for match in _IMPORT.finditer(source)}.difference(modules)
        flat = _IMPORT.sub(lambda match: f"{match[1]}from .{match[2].replace('.', '_')} import", source)
        Path(folder, f"{module.replace('.', '_')}.py").write_text(flat, encoding="utf-8")


class SavesFlatCode:
    """Goes before a transformers class among the bases."""

    def save_pretrained(self, save_directory: str | os.PathLike, *args: Any, **kwargs: Any) -> Any:
        saved = super().save_pretrained(save_directory, *args, **kwargs)  # type: ignore[misc]
        flatten(save_directory)
        return saved

    def _upload_modified_files(self, working_dir: str | os.PathLike, *args: Any, **kwargs: Any) -> Any:
        """`save_pretrained(push_to_hub=True)` uploads before it returns."""
        flatten(working_dir)
        return super()._upload_modified_files(working_dir, *args, **kwargs)  # type: ignore[misc]
