"""A slim checkpoint's tensors: what differs from its public encoder, in fp16.

A matrix that an adapter changed differs by a product of two narrow ones, and is stored as those.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

_LEFT, _RIGHT = ":left", ":right"
_ROUNDING = 1e-5  # of a weight matrix's mean singular value; a smaller one in its change is only rounding


def _factors(tensor: Tensor, public: Tensor) -> tuple[Tensor, Tensor] | None:
    """Return two matrices whose product is the change, if they are much smaller than it."""
    if tensor.ndim != 2:
        return None
    left, values, right = torch.linalg.svd(tensor - public, full_matrices=False)
    rank = int((values > _ROUNDING * public.norm() / min(public.shape) ** 0.5).sum())
    if 2 * rank * sum(tensor.shape) > tensor.numel():
        return None
    roots = values[:rank].sqrt()
    return left[:, :rank] * roots, roots[:, None] * right[:rank]


def differences(weights: Mapping[str, Tensor], public: Mapping[str, Tensor]) -> dict[str, Tensor]:
    stored = {}
    for name, tensor in weights.items():
        if name in public and torch.equal(tensor, public[name]):
            continue
        if factors := name in public and _factors(tensor, public[name]):
            stored[name + _LEFT], stored[name + _RIGHT] = factors
        else:
            stored[name] = tensor
    return {name: tensor.half().contiguous() for name, tensor in stored.items()}


def completed(stored: Mapping[str, Tensor], public: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return the weights that `differences` was given, as far as they are not the public ones."""
    weights = {name: tensor for name, tensor in stored.items() if not name.endswith((_LEFT, _RIGHT))}
    for name in (name.removesuffix(_LEFT) for name in stored if name.endswith(_LEFT)):
        # In double precision the sum is the same on every CPU, and so is the checkpoint's fingerprint.
        change = stored[name + _LEFT].double() @ stored[name + _RIGHT].double()
        weights[name] = (public[name].double() + change).float()
    return weights
