"""All that a killed run needs to go on, in one safetensors file.

Random states are not among it: each step seeds itself from the run's seed and its own number.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from gnnrr.readers.errors import UserError
from gnnrr.writers.atomic import atomic_file

STATE_FILE = "training_state.safetensors"
STATE_VERSION = 1

Tensors = dict[str, Tensor]


@dataclass
class Progress:
    step: int = 0
    epoch_loss: float = 0.0  # summed over the steps of the epoch under way
    best_epoch: int = 0
    best_scores: dict[str, Any] | None = None  # on the held-out documents
    history: list[dict[str, Any]] = field(default_factory=list)  # one entry an epoch
    loss_scaler: dict[str, Any] | None = None  # fp16 only


@dataclass
class TrainingState:
    run: dict[str, Any]  # the recipe, seed and data, which a resumed run must share
    progress: Progress
    tensors: dict[str, Tensors]  # by group (weights, average, best, the optimiser's moments), then by parameter

    def save(self, path: Path) -> None:
        flat = {f"{group}/{name}": t.cpu() for group, tensors in self.tensors.items() for name, t in tensors.items()}
        header = {"format_version": STATE_VERSION, "run": self.run, "progress": asdict(self.progress)}
        with atomic_file(path) as temporary:
            save_file(flat, temporary, {"gnnrr": json.dumps(header)})

    @classmethod
    def load(cls, path: Path) -> "TrainingState":
        tensors: dict[str, Tensors] = {}
        try:
            with safe_open(path, "pt") as file:
                header = json.loads(file.metadata()["gnnrr"])
                for key in file.keys():  # noqa: SIM118
                    group, name = key.split("/", 1)
                    tensors.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except (SafetensorError, KeyError, TypeError, ValueError):
            raise UserError(f"{path}: it is damaged or not a training state; delete it to start again") from None
        if header["format_version"] > STATE_VERSION:
            raise UserError(f"{path}: it was written by a newer gnnrr; upgrade gnnrr to resume")
        return cls(header["run"], Progress(**header["progress"]), tensors)
