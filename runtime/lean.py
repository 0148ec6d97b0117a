"""A checkpoint as labelling in int8 needs it, from the cache: it starts without transformers or torch-geometric."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, cast

import torch
from safetensors.torch import load, save
from tokenizers import Encoding, Tokenizer
from torch import Tensor

from gnnrr.network.features import DocumentEncoder
from gnnrr.network.network import Network
from gnnrr.runtime import int8
from gnnrr.runtime.cache import cached
from gnnrr.runtime.onnx_lstm import lstm_graphs, use_lstm_graphs

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig
    from gnnrr.runtime.checkpoints import Checkpoint

_DERIVED = ("roles", "encoder_size", "token_size", "joined_size", "head_weights", "reads_wording")


class LeanProcessor(DocumentEncoder):
    def __init__(self, tokenizer: str, roles: list[str], max_subwords: int, fold_capitals: bool) -> None:
        self.roles = roles
        self.max_subwords = max_subwords
        self.fold_capitals = fold_capitals
        self.tokenizer = Tokenizer.from_str(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True

    def split_subwords(self, sentences: list[str], add_special_tokens: bool) -> list[Encoding]:
        return self.tokenizer.encode_batch(sentences, add_special_tokens=add_special_tokens)


@dataclass
class Lean:
    """It stands where a `Checkpoint` would."""

    model: Network
    processor: LeanProcessor
    encoder: int8.Int8Encoder
    name: str

    def fingerprint(self) -> str:
        return self.name


def _network(settings: dict, weights: dict[str, Tensor], is_released: bool) -> Network:
    network = Network()
    if is_released:
        from gnnrr.migrations.checkpoints.network import ReleasedNetwork

        network = ReleasedNetwork()
    network.config = cast("GnnrrConfig", SimpleNamespace(**settings))
    network.add_parts(plain=True)
    network.load_state_dict(weights)
    return network.eval()


def _packed(checkpoint: "Checkpoint") -> bytes:
    """As safetensors; nothing for an encoder that int8 does not serve."""
    from gnnrr.configuration_gnnrr import CHECKPOINT_VERSION

    model, processor = checkpoint.model, checkpoint.processor
    if not int8.supports(model.encoder.config):
        return b""
    about = {
        "config": model.config.to_dict() | {name: getattr(model.config, name) for name in _DERIVED},
        "fingerprint": checkpoint.fingerprint(),
        "tokenizer": processor.tokenizer.backend_tokenizer.to_str(),
        "max_subwords": processor.max_subwords,
        "fold_capitals": processor.fold_capitals,
        "is_released": model.config.format_version < CHECKPOINT_VERSION,
    }
    tensors = {f"network.{name}": t for name, t in model.state_dict().items() if not name.startswith("encoder.")}
    tensors |= {f"tables.{name}": table for name, table in int8.embedding_tables(model.encoder).items()}
    if torch.equal((words := tensors["tables.words"]).half().float(), words):
        tensors["tables.words"] = words.half()
    blobs = {"about": json.dumps(about).encode()} | {f"lstms.{name}": g for name, g in lstm_graphs(model).items()}
    tensors |= {name: torch.frombuffer(bytearray(blob), dtype=torch.uint8) for name, blob in blobs.items()}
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
    weights, tables, lstms = (
        {name.removeprefix(part): tensor for name, tensor in tensors.items() if name.startswith(part)}
        for part in ("network.", "tables.", "lstms.")
    )
    bits = int8.weight_bits() or 7
    graph = int8.cached_graph(identity, lambda: (checkpoint().model.encoder, checkpoint().processor), bits)
    encoder = int8.Int8Encoder(graph, tables)
    model = _network(about["config"], weights, about["is_released"])
    model.use_encoder(encoder)
    use_lstm_graphs(model, {name: blob.numpy().tobytes() for name, blob in lstms.items()})
    processor = LeanProcessor(about["tokenizer"], model.config.roles, about["max_subwords"], about["fold_capitals"])
    return Lean(model, processor, encoder, about["fingerprint"])
