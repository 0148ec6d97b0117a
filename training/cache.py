"""A cache of a frozen encoder's states, so that it reads each training document once, not once an epoch."""

import logging
from collections.abc import Iterable
from pathlib import Path
from uuid import uuid4

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list, gather_object
from huggingface_hub import cached_assets_path
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm.auto import tqdm

from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.encoder import Encoder, TorchEncoder, lower_part
from gnnrr.network.features import DocumentFeatures
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.readers.errors import UserError
from gnnrr.runtime import int8
from gnnrr.runtime.checkpoints import digest_tensors
from gnnrr.runtime.devices import choose_precision, set_float_precision
from gnnrr.writers.atomic import atomic_file

logger = logging.getLogger(__name__)


class StateCache:
    """One fp16 file a document, named after its sub-words.

    The folder is named after the text normalisation, the precision and the weights of the layers that made the
    states, which tell the encoder's revision even when it comes from a local folder.
    """

    def __init__(self, root: Path, model: GnnrrModel, processor: GnnrrProcessor, precision: str, layers: int) -> None:
        self.processor = processor
        self.precision = choose_precision(precision, model.device, model.encoder.config)
        self.lower_layers = layers if layers < model.encoder.config.num_hidden_layers else None
        self._encoder = lower_part(model.encoder, layers).eval()  # a copy, so the checkpoint's own stays in fp32
        self._weights = digest_tensors(self._encoder.state_dict())[:16]
        self.folder = root / f"text{model.config.normalisation_version}-{self._weights}-{self.precision}"
        self.folder.mkdir(parents=True, exist_ok=True)

    def _fast_encoder(self) -> Encoder:
        if self.precision != "int8":
            set_float_precision(self._encoder, self.precision)
            return TorchEncoder(self._encoder, torch.float32)
        identity = [self._weights, self.processor.max_subwords, self._encoder.config.to_json_string()]
        graph = int8.cached_graph(identity, lambda: (self._encoder, self.processor), int8.weight_bits() or 7)
        return int8.Int8Encoder(graph, int8.embedding_tables(self._encoder))

    def _path(self, document: DocumentFeatures) -> Path:
        name = digest_tensors({"ids": document.input_ids, "windows": document.tokens_per_window})
        return self.folder / f"{name[:32]}.safetensors"

    def __contains__(self, document: DocumentFeatures) -> bool:
        return self._path(document).exists()

    def __getitem__(self, document: DocumentFeatures) -> Tensor:
        return load_file(self._path(document))["states"]

    @torch.no_grad()
    def fill(self, documents: Iterable[DocumentFeatures]) -> None:
        """Encode those that are missing, on the model's device."""
        if not (missing := [document for document in documents if document not in self]):
            return
        logger.info("encoding %d documents into %s", len(missing), self.folder)
        encode = self._fast_encoder()
        device = self._encoder.device
        for document in tqdm(missing, "encoding", unit="document", disable=None):
            states = encode(document.input_ids.to(device), document.tokens_per_window.to(device))
            with atomic_file(self._path(document)) as path:
                save_file({"states": states.half().cpu()}, path)


def cache_root(given: Path | None) -> Path:
    return given or cached_assets_path("gnnrr", "training", "encoder-states")


def check_shared(root: Path, accelerator: Accelerator) -> None:
    """Each process fills a part of the cache and reads all of it, so all must see the one folder."""
    if accelerator.num_processes == 1:
        return
    (name,) = broadcast_object_list([f".shared-{uuid4().hex}"])
    if accelerator.is_main_process:
        root.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    accelerator.wait_for_everyone()
    shared = all(gather_object([(root / name).exists()]))
    if accelerator.is_main_process:
        (root / name).unlink()
    if not shared:
        raise UserError(f"{root}: the processes do not share this cache; give --cache-dir a folder that all can reach")
