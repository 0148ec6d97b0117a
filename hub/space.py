"""A Space for the demo. It carries a copy of this package, which is not on PyPI."""

import re
import shutil
from importlib import metadata
from pathlib import Path

from huggingface_hub import SpaceCardData

import gnnrr
from gnnrr.hub.model import write_model
from gnnrr.hub.templates import write_card
from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import load_checkpoint

_PARTS = (
    "text",
    "law",
    "network",
    "results",
    "readers",
    "writers",
    "migrations",
    "runtime",
    "examples",
    "hub/assets",
)
_DEMO = ("__init__.py", "demo.py", "retention.py", "visitors.py")
_NOT_PINNED = (
    "accelerate",
    "datasets",
    "evaluate",
    "peft",
    "pyarrow",
    "starlette",
    "uvicorn",
)  # Gradio picks the last two
_APP = """from pathlib import Path

from gnnrr.hub.demo import serve

model = Path(__file__).parent / "model"
serve(model if model.exists() else "bundled")
"""


def _requirements() -> dict[str, str]:
    """The versions installed here, which are known to work together."""
    names = [re.split(r"[^\w-]", line)[0] for line in metadata.requires("gnnrr") or () if "extra ==" not in line]
    try:
        return {
            name: metadata.version(name).partition("+")[0] for name in [*names, "gradio"] if name not in _NOT_PINNED
        }
    except metadata.PackageNotFoundError as error:
        raise UserError(f'the Space needs {error.name}; in the project\'s folder, run pip install ".[demo]"') from None


def write_space(model: str, folder: Path, name: str) -> None:
    versions, source, package = _requirements(), Path(gnnrr.__file__).parent, folder / "gnnrr"
    for part in _PARTS:
        shutil.copytree(source / part, package / part, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    remote_code = [*source.glob("*_gnnrr.py"), source / "data_collator.py", source / "__init__.py"]
    for file in [*remote_code, *(source / "hub" / file for file in _DEMO)]:
        shutil.copyfile(file, package / file.relative_to(source))
    for licence in metadata.files("gnnrr") or ():
        if licence.name in ("LICENSE", "NOTICE"):
            shutil.copyfile(str(licence.locate()), package / licence.name)
    if model != "bundled":
        write_model(load_checkpoint(model), folder / "model", "model")

    (folder / "app.py").write_text(_APP, encoding="utf-8")
    pins = "".join(f"{package}=={version}\n" for package, version in versions.items())
    (folder / "requirements.txt").write_text(pins, encoding="utf-8")
    (folder / "packages.txt").write_text("tesseract-ocr\n", encoding="utf-8")
    data = SpaceCardData(
        title="Rhetorical roles in Indian judgments",
        sdk="gradio",
        sdk_version=versions["gradio"],
        python_version="3.11",
        app_file="app.py",
        license="apache-2.0",
    )
    write_card(folder, "space", data, is_static=False, own_model=model != "bundled")
