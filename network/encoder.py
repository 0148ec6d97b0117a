"""The encoder's one interface, and the plain way to serve it."""

from typing import TYPE_CHECKING, Protocol

import torch
from torch import Tensor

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


class TorchEncoder:
    """A transformers model, run on windows of like length. Its states are given in `dtype`."""

    def __init__(self, model: "PreTrainedModel", dtype: torch.dtype) -> None:
        self.model, self.dtype = model, dtype

    def __call__(self, input_ids: Tensor, tokens_per_window: Tensor) -> Tensor:
        states = torch.empty(len(input_ids), self.model.config.hidden_size, dtype=self.dtype, device=input_ids.device)
        budget = _CPU_BATCH if input_ids.device.type == "cpu" else _ACCELERATOR_BATCH
        for index, mask in length_buckets(tokens_per_window, budget, min_fill=0.8):
            encoded = self.model(input_ids=input_ids[index], attention_mask=mask.long()).last_hidden_state
            states[index[mask]] = encoded[mask].to(self.dtype)
        return states
