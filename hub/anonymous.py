"""Take the names of a user's files out of what is published. A digest stands for each."""

from pathlib import Path
from typing import Any

from huggingface_hub.utils import validate_repo_id

from gnnrr.readers.document import sha256_of

_DIGITS = 12


def name_digest(name: object) -> str:
    return f"sha256:{sha256_of(str(name))[:_DIGITS]}"


def is_hub_id(name: str) -> bool:
    """A folder of the user's may be called "clients/x" too, so one that exists here is not."""
    try:
        validate_repo_id(name)
    except ValueError:
        return False
    return not Path(name).exists()


def _is_digest(name: object) -> bool:
    return str(name).startswith("sha256:")


def anonymous_record(value: Any, field: str = "") -> Any:
    """Return a training record with a digest for each file's name, each document's id and a local encoder's path."""
    if isinstance(value, dict):
        return {name: anonymous_record(item, f"{field}.{name}") for name, item in value.items()}
    if isinstance(value, list):
        return [anonymous_record(item, field) for item in value]
    is_private = field.endswith((".file", ".ids")) or (field.endswith(".encoder.name") and not is_hub_id(value))
    return name_digest(value) if is_private and value is not None and not _is_digest(value) else value
