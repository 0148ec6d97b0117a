"""Where a model's name leads."""

from pathlib import Path

BUNDLED = Path(__file__).parent / "bundled"
DEFAULT = "base"


def is_bundled(name: str | Path) -> bool:
    """Whether it names a checkpoint of the package. A user's own folder called "base" or "small" comes first."""
    names = [folder.name for folder in BUNDLED.iterdir()]
    return name == "bundled" or (name in names and not Path(name).is_dir())


def folder_of(name: str | Path) -> Path:
    """It does not exist for a repository on the Hub."""
    if is_bundled(name):
        return BUNDLED / (DEFAULT if name == "bundled" else name)
    return Path(name)
