"""Run an encoder on many short windows at once, several to a row, so that little time goes to padding."""

from collections.abc import Iterator

import torch
from torch import Tensor
from transformers import PreTrainedModel

from gnnrr.network.ragged import owners_of, starts_of

# Attention costs the square of a row's width, so short windows get rows of their own.
_NARROW = 64


def _rows(sizes: dict[int, int], width: int) -> Iterator[list[int]]:
    """Windows by number, each in the first row that has room, longest first."""
    rows: list[list[int]] = []
    room: list[int] = []
    for window in sorted(sizes, key=lambda window: -sizes[window]):
        row = next((row for row, left in enumerate(room) if left >= sizes[window]), len(rows))
        if row == len(rows):
            rows.append([])
            room.append(width)
        rows[row].append(window)
        room[row] -= sizes[window]
    yield from rows


def packed_states(encoder: PreTrainedModel, input_ids: Tensor, tokens_per_window: Tensor) -> Tensor:
    """(tokens,), (windows,) -> (tokens, encoder size), as if each window had gone through alone."""
    sizes, starts = tokens_per_window.tolist(), starts_of(tokens_per_window).tolist()
    owners = owners_of(tokens_per_window)
    first_position = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1  # RoBERTa's is 2
    positions = first_position + torch.arange(len(owners)) - starts_of(tokens_per_window)[owners]
    states, places = [], []
    for narrow in (True, False):
        if not (own := {window: size for window, size in enumerate(sizes) if (size <= _NARROW) == narrow}):
            continue
        width = _NARROW if narrow else -(-max(own.values()) // 16) * 16  # few shapes, so few kernels to compile
        rows = [[t for w in row for t in range(starts[w], starts[w] + sizes[w])] for row in _rows(own, width)]
        index = torch.tensor([row + [-1] * (width - len(row)) for row in rows])
        real = index >= 0
        window = owners[index].masked_fill(~real, -1)
        apart = (window[:, None, :, None] != window[:, None, None, :]).to(encoder.dtype)
        encoded = encoder(
            input_ids=input_ids[index].to(encoder.device),
            position_ids=positions[index].to(encoder.device),
            attention_mask=(apart * torch.finfo(encoder.dtype).min).to(encoder.device),
        ).last_hidden_state
        states.append(encoded[real])
        places.append(index[real])
    return torch.cat(states)[torch.cat(places).argsort()]
