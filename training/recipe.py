"""Recipes: TOML files that name an encoder, set the model's config, and say how to train."""

import json
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from huggingface_hub.dataclasses import strict
from huggingface_hub.errors import StrictDataclassError

from gnnrr.configuration_gnnrr import GnnrrConfig
from gnnrr.readers.decoding import decode_text, opened, read_bytes
from gnnrr.readers.document import sha256_of
from gnnrr.readers.errors import UserError

RECIPES = Path(__file__).parent / "recipes"


def _check_ranges(settings: object, positive: tuple[str, ...], shares: tuple[str, ...]) -> None:
    for name in positive:
        if not (isinstance(value := getattr(settings, name), int | float) and value > 0):
            raise ValueError(f"{name} must be a positive number")
    for name in shares:
        if not (isinstance(value := getattr(settings, name), int | float) and 0 <= value < 1):
            raise ValueError(f"{name} must be at least 0 and below 1")


@strict
@dataclass(frozen=True)
class EncoderSettings:
    name: str = "google-bert/bert-base-uncased"
    revision: str | None = None
    layers: int = 0  # keep only the first layers; 0 keeps all


@strict
@dataclass(frozen=True)
class TuningSettings:
    """Last, train low-rank adapters on a frozen encoder's top layers, together with all the rest."""

    layers: int = 0  # how many; 0 for no adapters
    rank: int = 16
    epochs: int = 3
    learning_rate: float | int = 5e-4  # of the adapters
    head_learning_rate: float | int = 2e-4  # of the rest
    warmup: float | int = 0.06

    def __post_init__(self) -> None:
        _check_ranges(self, ("rank", "epochs", "learning_rate", "head_learning_rate"), ("warmup",))


@strict
@dataclass(frozen=True)
class TrainingSettings:
    epochs: int = 40
    patience: int = 7  # stop after this many epochs without a better held-out score
    held_out: float | int = 0.1  # the share of documents, when there is no validation file
    documents_per_step: int = 1  # for each process
    learning_rate: float | int = 3e-5
    schedule: Literal["exponential", "cosine"] = "exponential"
    decay: float | int = 0.9  # an epoch, for the exponential schedule
    warmup: float | int = 0.0  # the share of all steps
    weight_decay: float | int = 0.0
    clip: float | int = 1.0
    average: float | int = 0.0  # score and keep a moving average of the weights, over about this many epochs
    rare_role_bonus: float | int = 0.0  # the kept weights add this times -log(its share) to a role's score
    mixed_precision: bool = True  # on a GPU, and for adapters on a CPU that has bf16
    cache_precision: Literal["auto", "fp32", "bf16", "int8"] = "auto"  # of the frozen encoder, as in labelling
    checkpoint_steps: int = 500  # the state is saved this often, and after each epoch

    def __post_init__(self) -> None:
        positive = ("epochs", "patience", "documents_per_step", "learning_rate", "decay", "clip", "checkpoint_steps")
        _check_ranges(self, positive, ("held_out", "warmup", "rare_role_bonus"))


@strict
@dataclass(frozen=True)
class VarietySettings:
    """How training varies its documents. A block is a run of sentences with one role."""

    reformatted: float | int = 0.0  # the share that also have a version laid out as a PDF's, used half the time
    swapped: float | int = 0.0  # the chance that a block gives way to another document's, of the same role
    cut: float | int = 0.0  # the chance that a document loses its first block
    extract: float | int = 0.0  # the chance that it is only a random stretch
    unfinished: float | int = 0.0  # the chance that it stops before its conclusions, and so has no outcome
    indented: float | int = 0.0  # the chance that its quotations, and some other passages, are indented as in a PDF

    def __post_init__(self) -> None:
        _check_ranges(self, (), ("reformatted", "swapped", "cut", "extract", "unfinished", "indented"))


@strict
@dataclass(frozen=True)
class TaggerSettings:
    epochs: int = 10
    held_out: float | int = 0.05
    words_per_step: int = 1500
    learning_rate: float | int = 3e-3

    def __post_init__(self) -> None:
        _check_ranges(self, ("epochs", "words_per_step", "learning_rate"), ("held_out",))


@strict
@dataclass(frozen=True)
class VerdictSettings:
    """After the network, train the outcome, treatment and overruled heads alone.

    A passage is a short row without roles. Passages have the rare answers, but thousands of steps on them would
    unsettle the roles. So if there is such a stage, the network's does not see them.
    """

    epochs: int = 0
    learning_rate: float | int = 1e-3
    passages: int = 1  # how often an epoch shows each

    def __post_init__(self) -> None:
        _check_ranges(self, ("learning_rate", "passages"), ())


@dataclass(frozen=True)
class Recipe:
    encoder: EncoderSettings = field(default_factory=EncoderSettings)
    tuning: TuningSettings = field(default_factory=TuningSettings)
    model: dict[str, Any] = field(default_factory=dict)  # fields of GnnrrConfig
    training: TrainingSettings = field(default_factory=TrainingSettings)
    variety: VarietySettings = field(default_factory=VarietySettings)
    tagger: TaggerSettings = field(default_factory=TaggerSettings)  # used with --entity-file
    verdicts: VerdictSettings = field(default_factory=VerdictSettings)
    roles: list[str] | None = None
    teacher: str | None = None  # a checkpoint that labels what the files do not; `--init-from` takes its place

    @classmethod
    def from_dict(cls, tables: dict[str, Any]) -> "Recipe":
        _check_keys(tables, cls, "the top level")
        kinds: dict = {
            "encoder": EncoderSettings,
            "tuning": TuningSettings,
            "training": TrainingSettings,
            "variety": VarietySettings,
            "tagger": TaggerSettings,
            "verdicts": VerdictSettings,
        }
        for name, kind in (kinds | {"model": GnnrrConfig}).items():
            _check_keys(tables.get(name, {}), kind, f"[{name}]")
        roles = tables.get("roles")
        if roles is not None and not (
            isinstance(roles, list)
            and all(isinstance(role, str) for role in roles)
            and 0 < len(set(roles)) == len(roles)
        ):
            raise ValueError("roles must be a list of different names")
        settings = {name: kind(**tables.get(name, {})) for name, kind in kinds.items()}
        return cls(model=tables.get("model", {}), roles=roles, teacher=tables.get("teacher"), **settings)


def _check_keys(table: dict, kind: type, where: str) -> None:
    if unknown := sorted(set(table) - {item.name for item in fields(kind)}):
        raise ValueError(f"unknown setting {unknown[0]!r} in {where}; CHANGELOG.md lists those that were removed")


def _read_tables(name: str) -> dict[str, Any]:
    built_in = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    if name not in built_in and not Path(name).exists():
        raise ValueError(f"no such file; the built-in recipes are {', '.join(built_in)}")
    with opened(built_in.get(name, Path(name))) as stream:
        tables = tomllib.loads(decode_text(read_bytes(stream)))
    if (parent := tables.pop("extends", None)) is None:
        return tables
    if parent not in built_in:
        raise ValueError(f"`extends` must name a built-in recipe: {', '.join(built_in)}")
    base = _read_tables(parent)
    if "name" in tables.get("encoder", {}):
        base.get("encoder", {}).pop("revision", None)  # it belongs to the other encoder
    return base | {
        key: base.get(key, {}) | value if isinstance(value, dict) else value for key, value in tables.items()
    }


def built_in_digest() -> str:
    """It changes when any built-in recipe does."""
    return sha256_of(json.dumps([_read_tables(path.stem) for path in sorted(RECIPES.glob("*.toml"))]))[:16]


def load_recipe(name: str) -> Recipe:
    """Load a built-in recipe by its name, or a file by its path."""
    try:
        return Recipe.from_dict(_read_tables(name))
    except (ValueError, TypeError, StrictDataclassError) as error:
        raise UserError(f"recipe {name}: {' '.join(str(error).split())}") from None
