"""Fetch a public encoder, and build a model on it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from huggingface_hub.errors import HFValidationError, StrictDataclassError
from huggingface_hub.utils import logging as hub_logging
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import cached_file
from transformers.utils import logging as transformers_logging

from gnnrr.readers.errors import UserError, first_line

LOAD_ERRORS = (
    OSError,
    ValueError,
    RuntimeError,
    SafetensorError,
    HFValidationError,
    StrictDataclassError,
    UnpicklingError,
)


@contextmanager
def quiet_libraries(bars: bool = False) -> Iterator[None]:
    """Hide the retries of a request, and the report on the layers and heads that we leave out on purpose."""
    levels = {library: library.get_verbosity() for library in (transformers_logging, hub_logging)}
    hide_bars = transformers_logging.is_progress_bar_enabled() and not (bars and sys.stderr.isatty())
    for library in levels:
        library.set_verbosity_error()
    if hide_bars:
        transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        for library, level in levels.items():
            library.set_verbosity(level)
        if hide_bars:
            transformers_logging.enable_progress_bar()


def _load(name: str, layers: int, **options: Any) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    config = AutoConfig.from_pretrained(name, **options)
    if 0 < layers < config.num_hidden_layers:
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:layers]
        config.num_hidden_layers = layers
    # Asked for safetensors alone, transformers would look for a conversion on the Hub at every load.
    is_safe = any(
        cached_file(
            name,
            file,
            **options,
            _raise_exceptions_for_missing_entries=False,
            _raise_exceptions_for_connection_errors=False,
        )
        for file in ("model.safetensors", "model.safetensors.index.json")
    )
    # Its search for an adapter would otherwise ask the Hub, whatever `local_files_only` says.
    options_for_weights: dict[str, Any] = options | {"adapter_kwargs": {"local_files_only": True}, "weights_only": True}
    encoder = AutoModel.from_pretrained(
        name, config=config, dtype=torch.float32, use_safetensors=is_safe, **options_for_weights
    )
    return encoder, AutoTokenizer.from_pretrained(name, **options)


def load_encoder(name: str, revision: str | None, layers: int) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """The encoder's first `layers` (all, if 0) and its tokenizer.

    One that has only `pytorch_model.bin` is read by torch's `weights_only` loader, which runs no code.
    """
    with suppress(*LOAD_ERRORS), quiet_libraries():  # what is in the cache needs no network
        return _load(name, layers, revision=revision, trust_remote_code=False, local_files_only=True)
    try:
        with quiet_libraries(bars=True):
            return _load(name, layers, revision=revision, trust_remote_code=False)
    except LOAD_ERRORS as error:
        if Path(name).is_dir():
            raise UserError(
                f"{name}: it is not an encoder whose weights are plain tensors ({first_line(error)})"
            ) from None
        raise UserError(
            f"the encoder {name} is not in the cache and could not be downloaded from huggingface.co; "
            "check its name and the network, which only the first use needs"
        ) from None
