"""The one path from a transformers encoder to its states. Masks and positions are always the library's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import TYPE_CHECKING, Protocol

import torch
from torch import Tensor, nn

from gnnrr.network.ragged import length_buckets

if TYPE_CHECKING:
    from transformers import PreTrainedModel

# Sub-words in one call of the encoder. A CPU gains nothing from more, and loses its cache.
_CPU_BATCH = 2048
_ACCELERATOR_BATCH = 16384


class Encoder(Protocol):
    """All that the rest of the network asks of an encoder. `GnnrrModel.use_encoder` takes any such callable."""

    def __call__(self, input_ids: Tensor, tokens_per_window: Tensor) -> Tensor:
        """Windows that lie end to end, each read alone: (tokens,), (windows,) -> (tokens, encoder size)."""


def layers_of(model: "PreTrainedModel") -> nn.ModuleList:
    lists = (module for module in model.modules() if isinstance(module, nn.ModuleList))
    return next(layers for layers in lists if len(layers) == model.config.num_hidden_layers)


def lower_part(model: "PreTrainedModel", count: int) -> "PreTrainedModel":
    """Return a copy whose output is what the first `count` layers hand to the next."""
    lower = deepcopy(model)
    if count < model.config.num_hidden_layers:
        del layers_of(lower)[count:]
        lower.config.num_hidden_layers = count
        if hasattr(lower, "final_norm"):
            lower.final_norm = nn.Identity()
    return lower


@contextmanager
def _skipping(model: "PreTrainedModel", count: int, states: Tensor | None) -> Iterator[None]:
    """Have the first `count` layers answer with `states`, and do no work."""
    skipped = list(layers_of(model))[:count] if count else []
    for layer in skipped:
        layer.forward = lambda *_, **__: states
    try:
        yield
    finally:
        for layer in skipped:
            del layer.forward


class TorchEncoder:
    """A transformers model, run on windows of like length. Its states are given in `dtype`.

    With `lower_states`, which its first `lower_layers` gave for the same windows, only the other layers run.
    """

    def __init__(
        self, model: "PreTrainedModel", dtype: torch.dtype, lower_states: Tensor | None = None, lower_layers: int = 0
    ) -> None:
        self.model = model
        self.dtype = dtype
        self.lower_states = lower_states
        self.lower_layers = lower_layers

    def __call__(self, input_ids: Tensor, tokens_per_window: Tensor) -> Tensor:
        budget = _CPU_BATCH if input_ids.device.type == "cpu" else _ACCELERATOR_BATCH
        places, states = [], []
        for index, mask in length_buckets(tokens_per_window, budget, min_fill=0.8):
            lower = None if self.lower_states is None else self.lower_states[index].to(self.model.dtype)
            with _skipping(self.model, self.lower_layers, lower):
                encoded = self.model(input_ids=input_ids[index], attention_mask=mask.long()).last_hidden_state
            places.append(index[mask])
            states.append(encoded[mask].to(self.dtype))
        return torch.cat(states).index_select(0, torch.cat(places).argsort())
