"""All that a killed run needs to go on, in one safetensors file.

Random states are not among it: each step seeds itself from the run's seed and its own number.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from gnnrr.readers.errors import UserError
from gnnrr.runtime.checkpoints import Record
from gnnrr.writers.atomic import atomic_file

STATE_FILE = "training_state.safetensors"
STATE_VERSION = 2

Tensors = dict[str, Tensor]


@dataclass
class Progress:
    """Of one stage."""

    step: int = 0
    epoch_loss: float = 0.0  # summed over the steps of the epoch under way
    best_epoch: int = 0
    best_score: float | None = None  # on the held-out documents
    history: list[dict[str, float]] = field(default_factory=list)  # one entry an epoch
    loss_scaler: dict[str, float] | None = None  # fp16 only


@dataclass
class TrainingState:
    run: Record  # the recipe, seed and data, which a resumed run must share
    progress: dict[str, Progress] = field(default_factory=dict)  # by stage
    # By stage, then by group (weights, average, best, the optimiser's moments), then by parameter.
    tensors: dict[str, dict[str, Tensors]] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        flat = {
            f"{stage}/{group}/{name}": tensor.cpu()
            for stage, groups in self.tensors.items()
            for group, tensors in groups.items()
            for name, tensor in tensors.items()
        }
        progress = {stage: asdict(each) for stage, each in self.progress.items()}
        header = {"format_version": STATE_VERSION, "run": self.run, "progress": progress}
        with atomic_file(path) as temporary:
            save_file(flat, temporary, {"gnnrr": json.dumps(header)})

    @classmethod
    def load(cls, path: Path) -> "TrainingState":
        try:
            with safe_open(path, "pt") as file:
                header = json.loads(file.metadata()["gnnrr"])
                # Copies, since Windows cannot replace a file that is still mapped.
                flat = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
        except (SafetensorError, KeyError, TypeError, ValueError):
            raise UserError(f"{path}: it is damaged or not a training state; delete it to start again") from None
        if header["format_version"] > STATE_VERSION:
            raise UserError(f"{path}: it was written by a newer gnnrr; upgrade gnnrr to resume")
        if header["format_version"] < STATE_VERSION:
            from gnnrr.migrations.training import upgrade_state

            header, flat = upgrade_state(header, flat)
        state = cls(header["run"], {stage: Progress(**each) for stage, each in header["progress"].items()})
        for key, tensor in flat.items():
            stage, group, name = key.split("/", 2)
            state.tensors.setdefault(stage, {}).setdefault(group, {})[name] = tensor
        return state
