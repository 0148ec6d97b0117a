"""Choose a device, and the precision of the encoder on it. The rest of the model stays in fp32."""

import torch

from gnnrr.documents.errors import UserError, first_line

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}


def choose_device(name: str | torch.device | None = None) -> torch.device:
    if name in (None, "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).cpu().new_empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(f"device {name} cannot be used ({first_line(error)[:100]}); try --device cpu") from None


def choose_precision(name: str, device: torch.device) -> str:
    """`auto` is bf16 where the hardware has it: elsewhere bf16 is emulated, and slower than fp32."""
    if name == "auto":
        if device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        return "bf16" if native else "fp32"
    if name not in _DTYPES:
        raise UserError(f"precision {name!r} is not available; choose auto, {' or '.join(_DTYPES)}")
    return name


def set_precision(encoder: torch.nn.Module, precision: str) -> None:
    """Cast the weights. Buffers, such as rotary frequencies, keep their precision."""
    for parameter in encoder.parameters():
        parameter.data = parameter.data.to(_DTYPES[precision])
