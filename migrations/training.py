"""Recipes, weights and training states of the first two releases, under today's names."""

import re
from collections.abc import Mapping

from torch import Tensor

from gnnrr.network.cues import CUE_SIZE, ENTITY_TYPES
from gnnrr.training.stages import NETWORK

_GONE = {
    "model": "format_version rules_version lexicon_size lexicon_roles lexicon_gain brief_heads brief_weight "
    "architectures auto_map",
    "tuning": "sentences runs_per_step masked seed learning_rate head_learning_rate",
    "training": "blend",
}
_RENAMED = {
    r"(role_classifier|role_crf)\.": r"heads.role.outputs.default.\1.",
    r"conventions\.": "heads.role.outputs.",
    r"shift_classifier\.": "heads.shift.classifier.",
    r"shift_crf\.": "heads.shift.shift_crf.",
    r"contrastive\.": "heads.contrastive.",
    r"tagger\.": "heads.entities.",
}


def upgrade_settings(settings: Mapping[str, object], table: str = "model") -> dict:
    return {name: value for name, value in settings.items() if name not in _GONE.get(table, "").split()}


def upgrade_recipe(recipe: Mapping[str, object]) -> dict:
    return {name: upgrade_settings(table, name) if isinstance(table, dict) else table for name, table in recipe.items()}


def upgrade_weights(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The first release had no cues for the sides, which start at zero."""
    upgraded = {}
    for name, tensor in weights.items():
        for old, new in _RENAMED.items():
            name = re.sub(f"^{old}", new, name)
        is_cues = name == "cues.weight" and tensor.ndim == 2
        upgraded[name] = tensor[:, : CUE_SIZE + len(ENTITY_TYPES)] if is_cues else tensor
    return upgraded


def upgrade_state(header: dict, tensors: Mapping[str, Tensor]) -> tuple[dict, dict[str, Tensor]]:
    """Its one loop is today's network stage. The other stages start afresh, and its best epoch must be earned again."""
    progress = {name: value for name, value in header["progress"].items() if name != "best_scores"}
    shared = ("seed", "data", "starting checkpoint", "number of processes")
    run = {name: header["run"][name] for name in shared} | {"recipe": upgrade_recipe(header["run"]["recipe"])}
    groups: dict[str, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        group, name = key.split("/", 1)
        if not name.startswith(("lexical.", "brief_head.")):
            groups.setdefault(group, {})[name] = tensor
    flat = {
        f"{NETWORK}/{group}/{name}": tensor
        for group, members in groups.items()
        for name, tensor in upgrade_weights(members).items()
    }
    return {"run": run, "progress": {NETWORK: progress}}, flat
