"""Choose a device, and the precision of the encoder on it. The rest of the model stays in fp32."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import torch

from gnnrr.readers.errors import UserError, first_line

if TYPE_CHECKING:
    from transformers import PreTrainedConfig

logger = logging.getLogger(__name__)

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}


def _tried(name: str | torch.device) -> torch.device:
    """With an LSTM, which is what cuDNN refuses on a card that is too old for it."""
    inputs = torch.zeros(1, 1, 1, device=name)
    if inputs.device.type != "cpu":
        torch.nn.LSTM(1, 1).to(name)(inputs)[0].cpu()
    return inputs.device


def choose_device(name: str | torch.device | None = None) -> torch.device:
    """`auto` is an NVIDIA GPU that works, or else the CPU."""
    if automatic := name is None or name == "auto":
        if not torch.cuda.is_available():
            return torch.device("cpu")
        # Under `accelerate launch`, each process has its own GPU.
        name = f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % torch.cuda.device_count()}"
    try:
        return _tried(name or "cpu")
    except (RuntimeError, AssertionError, ImportError) as error:
        problem = f"device {name} cannot be used ({first_line(error)[:100]})"
        if not automatic:
            raise UserError(f"{problem}; try --device cpu") from None
        logger.warning("%s; using the CPU", problem)
        return torch.device("cpu")


@contextmanager
def torch_threads(most: int) -> Iterator[None]:
    """Its idle threads spin, and take the cores from ONNX Runtime and from other programs."""
    threads = torch.get_num_threads()
    torch.set_num_threads(min(threads, most))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _has_int8(device: torch.device, encoder_config: "PreTrainedConfig | None") -> bool:
    if device.type != "cpu" or encoder_config is None:
        return False
    from gnnrr.runtime import int8

    return int8.weight_bits() is not None and int8.supports(encoder_config)


def choose_precision(name: str, device: torch.device, encoder_config: "PreTrainedConfig | None" = None) -> str:
    """`auto` is int8, given a BERT's config and a CPU with a kernel for it; else bf16 where it is not emulated."""
    if name not in ("auto", "int8", *_DTYPES):
        raise UserError(f"precision {name!r} is not available; choose auto, fp32, bf16 or int8")
    if name in _DTYPES:
        return name
    if _has_int8(device, encoder_config):
        return "int8"
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    chosen = "bf16" if native else "fp32"
    if name == "int8":
        logger.warning("int8 needs a BERT or RoBERTa encoder on a CPU with an int8 kernel; using %s", chosen)
    return chosen


def set_float_precision(encoder: torch.nn.Module, precision: str) -> None:
    """Change the encoder's weights, for good. Buffers, such as rotary frequencies, keep their precision."""
    for parameter in encoder.parameters():
        parameter.data = parameter.data.to(_DTYPES[precision])
