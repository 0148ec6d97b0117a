"""A checkpoint as labelling in int8 needs it, from the cache: it starts without transformers or torch-geometric."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from safetensors.torch import load, save
from tokenizers import Tokenizer
from torch import Tensor

from gnnrr.data_collator import GraphCollator
from gnnrr.network.features import DocumentEncoder
from gnnrr.network.steps import Network
from gnnrr.runtime import int8
from gnnrr.runtime.cache import cached

if TYPE_CHECKING:
    from gnnrr.runtime.checkpoints import Checkpoint

_DERIVED = ("roles", "encoder_size", "token_size")


class LeanProcessor(DocumentEncoder):
    def __init__(self, about: dict[str, Any]) -> None:
        self.roles, self.max_subwords = about["config"]["roles"], about["max_subwords"]
        self.collator, self.tokenizer = GraphCollator(about["entity_edges"]), Tokenizer.from_str(about["tokenizer"])
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True

    def split_subwords(self, sentences: list[str], add_special_tokens: bool) -> list[Any]:
        return self.tokenizer.encode_batch(sentences, add_special_tokens=add_special_tokens)


class LeanModel(Network):
    def __init__(self, settings: dict[str, Any], weights: dict[str, Tensor], encoder: int8.Int8Encoder) -> None:
        super().__init__()
        config: Any = SimpleNamespace(**settings)
        self.config, self.int8 = config, encoder
        self.add_parts(config, plain=True)
        self.load_state_dict(weights)
        self.eval()

    def encode(self, input_ids: Tensor, tokens_per_window: Tensor) -> Tensor:
        return self.int8(input_ids, tokens_per_window)


@dataclass
class Lean:
    """It stands where a `Checkpoint` would."""

    model: LeanModel
    processor: LeanProcessor
    name: str

    def fingerprint(self) -> str:
        return self.name


def _packed(checkpoint: "Checkpoint") -> bytes:
    """As safetensors; nothing for an encoder that int8 does not serve."""
    model, processor = checkpoint.model, checkpoint.processor
    if not int8.supports(model.encoder.config):
        return b""
    about = {
        "config": model.config.to_dict() | {name: getattr(model.config, name) for name in _DERIVED},
        "fingerprint": checkpoint.fingerprint(),
        "tokenizer": processor.tokenizer.backend_tokenizer.to_str(),
        "max_subwords": processor.max_subwords,
        "entity_edges": processor.entity_edges,
    }
    tensors = {f"network.{name}": t for name, t in model.state_dict().items() if not name.startswith("encoder.")}
    tensors |= {f"tables.{name}": table for name, table in int8.embedding_tables(model.encoder).items()}
    if torch.equal((words := tensors["tables.words"]).half().float(), words):
        tensors["tables.words"] = words.half()
    tensors["about"] = torch.from_numpy(np.frombuffer(json.dumps(about).encode(), np.uint8).copy())
    return save({name: tensor.contiguous() for name, tensor in tensors.items()})


def _identity(folder: Path | None, checkpoint: Callable[[], "Checkpoint"]) -> list[str]:
    """A folder is known by its files' bytes, so that it need not be opened as a model."""
    if folder is None:
        whole = checkpoint()
        return [
            whole.fingerprint(),
            whole.model.config.to_json_string(),
            whole.processor.tokenizer.backend_tokenizer.to_str(),
        ]
    digests = []
    for file in sorted(folder.iterdir()):
        if file.suffix in (".json", ".txt", ".model", ".safetensors") and not file.name.startswith("training_state"):
            with file.open("rb") as stream:
                digests.append(f"{file.name} {hashlib.file_digest(stream, 'sha256').hexdigest()}")
    return digests


def load_lean(folder: Path | None, open_checkpoint: Callable[[], "Checkpoint"]) -> "Lean | Checkpoint":
    """The checkpoint itself if int8 cannot serve it. `folder` is None for one on the Hub."""
    checkpoint = cache(open_checkpoint)
    identity = _identity(folder, checkpoint)
    if not (data := cached(identity, ".safetensors", lambda: _packed(checkpoint()))):
        return checkpoint()
    tensors = load(data)
    del data
    about = json.loads(tensors.pop("about").numpy().tobytes())
    weights, tables = (
        {name.removeprefix(part): tensor for name, tensor in tensors.items() if name.startswith(part)}
        for part in ("network.", "tables.")
    )
    graph = int8.cached_graph(identity, lambda: (checkpoint().model, checkpoint().processor), int8.weight_bits() or 7)
    model = LeanModel(about["config"], weights, int8.Int8Encoder(graph, tables))
    return Lean(model, LeanProcessor(about), about["fingerprint"])
