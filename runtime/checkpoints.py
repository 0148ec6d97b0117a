"""Open and save checkpoints. A whole one is a transformers folder; the bundled one is slim."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers.utils import cached_file

from gnnrr.configuration_gnnrr import GnnrrConfig
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.readers.errors import UserError, first_line
from gnnrr.runtime.encoders import LOAD_ERRORS, load_encoder, quiet_libraries
from gnnrr.runtime.folders import folder_of
from gnnrr.runtime.slim import completed, differences
from gnnrr.writers.atomic import atomic_folder

CONFIG_FILE = "config.json"
RECORD_FILE = "training_record.json"
SLIM_WEIGHTS = "trained.safetensors"
RECORD_VERSION = 1

Record = dict[str, Any]  # the JSON of `training_record.json`


@dataclass
class Checkpoint:
    model: GnnrrModel
    processor: GnnrrProcessor
    record: Record  # how it was trained and what it scored; empty if `save_pretrained` alone wrote it

    def fingerprint(self) -> str:
        """Names the weights and the label set, wherever they are stored."""
        return f"gnnrr-{digest_tensors(self.model.state_dict(), ' '.join(self.model.config.roles))[:16]}"


def digest_tensors(tensors: Mapping[str, Tensor], salt: str = "") -> str:
    digest = hashlib.sha256(salt.encode())
    for name in sorted(tensors):
        digest.update(name.encode())
        digest.update(tensors[name].detach().cpu().contiguous().view(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def _read_record(path: str | Path | None) -> Record:
    record = json.loads(Path(path).read_bytes()) if path else {}
    if record.get("format_version", RECORD_VERSION) > RECORD_VERSION:
        raise ValueError("it was written by a newer gnnrr; upgrade gnnrr to open it")
    return record


def public_encoder(record: Record) -> Record:
    """Return the settings of the encoder that the first run in a checkpoint's history started from."""
    return public_encoder(record["init_from"]["record"]) if record["init_from"] else record["recipe"]["encoder"]


def _load_slim(folder: Path) -> Checkpoint:
    config, record = GnnrrConfig.from_pretrained(folder), _read_record(folder / RECORD_FILE)
    source = public_encoder(record)
    encoder, tokenizer = load_encoder(source["name"], source["revision"], source["layers"])
    model = GnnrrModel(config, encoder)
    weights = completed(load_file(folder / SLIM_WEIGHTS), model.state_dict())
    missing, unexpected = model.load_state_dict(weights, strict=False)
    if unexpected or any(not name.startswith("encoder.") for name in missing):
        raise ValueError("its weights do not fit its config")
    return Checkpoint(model.eval(), GnnrrProcessor.for_config(tokenizer, config), record)


def _load_whole(name: str) -> Checkpoint:
    if GnnrrConfig.get_config_dict(name)[0].get("model_type") != GnnrrConfig.model_type:
        raise ValueError(f"it has no {CONFIG_FILE} of a GNNRR model")
    # Without it, transformers would make a tokenizer that knows no word.
    if not cached_file(name, "tokenizer.json", _raise_exceptions_for_missing_entries=False):
        raise ValueError("it has no tokenizer.json; copy the whole checkpoint, or save its processor beside the model")
    loaded: Any = GnnrrModel.from_pretrained(name, dtype=torch.float32, use_safetensors=True, output_loading_info=True)
    model, report = loaded
    if report["missing_keys"]:
        raise ValueError(f"its weights lack {min(report['missing_keys'])}")
    record = _read_record(cached_file(name, RECORD_FILE, _raise_exceptions_for_missing_entries=False))
    return Checkpoint(model, GnnrrProcessor.from_pretrained(name, trust_remote_code=False), record)


def load_checkpoint(name: str | Path = "bundled") -> Checkpoint:
    """Open `bundled`, a folder or a Hub repository, with the installed code and never the checkpoint's."""
    folder = folder_of(name)
    try:
        if (folder / SLIM_WEIGHTS).exists():
            return _load_slim(folder)
        with quiet_libraries(bars=not folder.exists()):
            return _load_whole(str(name))
    except UserError:
        raise
    except LOAD_ERRORS as error:
        if folder.exists():
            raise UserError(f"model {name}: {first_line(error)}") from None
        raise UserError(
            f"model {name}: no such folder, and no GNNRR model of that name could be downloaded from huggingface.co"
        ) from None


def write_record(record: Record, folder: Path) -> None:
    if record:
        (folder / RECORD_FILE).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def write_whole(checkpoint: Checkpoint, folder: Path) -> None:
    """Write the weights, the processor, the remote code and the record into a staging folder."""
    with quiet_libraries():
        checkpoint.model.save_pretrained(folder)
        checkpoint.processor.save_pretrained(folder)
    write_record(checkpoint.record, folder)


def save_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    with atomic_folder(folder, CONFIG_FILE) as staging:
        write_whole(checkpoint, staging)


def save_slim(checkpoint: Checkpoint, folder: Path) -> None:
    """Keep only what differs from the public encoder, which the record names."""
    if not checkpoint.record:
        raise UserError("only a checkpoint with a record of its training can be made slim")
    source = public_encoder(checkpoint.record)
    public = load_encoder(source["name"], source["revision"], source["layers"])[0].state_dict(prefix="encoder.")
    with atomic_folder(folder, CONFIG_FILE) as staging:
        save_file(differences(checkpoint.model.state_dict(), public), staging / SLIM_WEIGHTS)
        config = checkpoint.model.config.to_diff_dict()
        config = {key: value for key, value in config.items() if key not in ("auto_map", "custom_pipelines")}
        (staging / CONFIG_FILE).write_text(json.dumps(config, indent=1) + "\n", encoding="utf-8")
        write_record(checkpoint.record, staging)
