"""Where a model's name leads."""

from pathlib import Path

BUNDLED = Path(__file__).parent / "bundled"


def folder_of(name: str | Path) -> Path:
    """It does not exist for a repository on the Hub."""
    return BUNDLED if name == "bundled" else Path(name)
