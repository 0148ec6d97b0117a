"""A cache of a frozen encoder's states, so that it reads each training document once, not once an epoch."""

import logging
from collections.abc import Iterable
from copy import deepcopy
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
from gnnrr.network.features import DocumentFeatures
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import digest_tensors
from gnnrr.runtime.devices import choose_precision, set_precision
from gnnrr.training.recipe import TrainingSettings
from gnnrr.writers.atomic import atomic_file

logger = logging.getLogger(__name__)


class StateCache:
    """One fp16 file a document, named after its sub-words.

    The folder is named after the text normalisation, the precision and the encoder's weights, which tell its
    revision and its layers even when it comes from a local folder.
    """

    def __init__(self, root: Path, model: GnnrrModel, processor: GnnrrProcessor, precision: str) -> None:
        self.model, self.processor, self.precision = model, processor, precision
        self.weights = digest_tensors(model.encoder.state_dict())[:16]
        self.folder = root / f"text{model.config.normalisation_version}-{self.weights}-{precision}"
        self.folder.mkdir(parents=True, exist_ok=True)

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
        model = deepcopy(self.model).eval()  # the checkpoint's own encoder stays in fp32
        set_precision(model, self.processor, self.precision, f"{self.weights}-{self.processor.max_subwords}")
        for document in tqdm(missing, "encoding", unit="document", disable=None):
            states = model.encode(document.input_ids.to(model.device), document.tokens_per_window.to(model.device))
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


def open_cache(
    root: Path | None, model: GnnrrModel, processor: GnnrrProcessor, settings: TrainingSettings
) -> StateCache:
    """The one for the encoder's present weights, under `root` or else in Hugging Face's cache."""
    precision = choose_precision(settings.cache_precision, model.device, model.encoder.config)
    return StateCache(cache_root(root), model, processor, precision)
