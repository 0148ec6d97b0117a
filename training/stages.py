"""A recipe as the stages that the one loop runs: what each trains, on which heads' labels, from which cached states.

The tagger comes first, since the graph is built from its entities. The network then learns on the frozen encoder's
states, which is cheap, and the verdicts' heads may go on alone. Any adapters come last and train together with all
the rest, so that nothing ever learns from states that an encoder has already fitted to the same documents.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

import torch
from torch import nn
from transformers import PreTrainedModel

from gnnrr.configuration_gnnrr import VERDICT_HEADS
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.encoder import layers_of
from gnnrr.network.network import TAGGER
from gnnrr.runtime.devices import choose_precision
from gnnrr.training.recipe import Recipe, TrainingSettings, TuningSettings

TAGGING, NETWORK = "tagger", "network"
_TAGGER_WEIGHTS = f"heads.{TAGGER}."
_VERDICT_WEIGHTS = ("sentence_encoder.wording.", "case_reader.", *(f"heads.{name}." for name in VERDICT_HEADS))


@dataclass(frozen=True)
class Stage:
    name: str
    heads: list[str]
    settings: TrainingSettings
    rate_of: Callable[[str], float]  # each parameter's learning rate, by its name; 0 keeps it frozen
    cached_layers: int  # how many of the encoder's layers are read from the cache
    passages: int = 1  # how often an epoch shows each
    adapters: TuningSettings | None = None


def stages_of(recipe: Recipe, model: GnnrrModel, taught: Collection[str]) -> list[Stage]:
    """`taught` are the heads that the training documents have labels for."""
    layers = model.encoder.config.num_hidden_layers
    is_frozen = model.config.freeze_encoder
    others = [name for name in model.heads if name != TAGGER]
    tagger = [TAGGER] if TAGGER in taught else []

    def settings(epochs: int, rate: float, warmup: float) -> TrainingSettings:
        changes = {"epochs": epochs, "patience": epochs, "learning_rate": rate, "warmup": warmup}
        return replace(recipe.training, schedule="cosine", **changes)  # type: ignore[arg-type]

    def tagger_rate(name: str) -> float:
        return recipe.tagger.learning_rate if name.startswith(_TAGGER_WEIGHTS) else 0

    def network_rate(name: str) -> float:
        is_kept = name.startswith(_TAGGER_WEIGHTS) or (is_frozen and name.startswith("encoder."))
        return 0 if is_kept else recipe.training.learning_rate

    def adapting_rate(name: str) -> float:
        if name.startswith("encoder."):
            return recipe.tuning.learning_rate if ".lora_" in name else 0
        return recipe.tuning.head_learning_rate

    def verdict_rate(name: str) -> float:
        return recipe.verdicts.learning_rate if name.startswith(_VERDICT_WEIGHTS) else 0

    tagging = settings(recipe.tagger.epochs, recipe.tagger.learning_rate, warmup=0.05)
    stages = [Stage(TAGGING, tagger, tagging, tagger_rate, layers)] if tagger else []
    verdicts = [name for name in VERDICT_HEADS if name in taught and recipe.verdicts.epochs]
    stages.append(Stage(NETWORK, others, recipe.training, network_rate, layers if is_frozen else 0, int(not verdicts)))
    if verdicts:
        judging = settings(recipe.verdicts.epochs, recipe.verdicts.learning_rate, warmup=0.05)
        stages.append(Stage("verdicts", verdicts, judging, verdict_rate, layers, recipe.verdicts.passages))
    if is_frozen and recipe.tuning.layers:
        adapting = settings(recipe.tuning.epochs, recipe.tuning.learning_rate, recipe.tuning.warmup)
        lower = max(layers - recipe.tuning.layers, 0)
        stages.append(Stage("adapters", others + tagger, adapting, adapting_rate, lower, adapters=recipe.tuning))
    elif tagger and not is_frozen:  # the layers that it reads have changed
        stages.append(Stage("tagger again", tagger, tagging, tagger_rate, layers))
    return stages


@contextmanager
def _in_bfloat16(encoder: PreTrainedModel) -> Iterator[None]:
    """Run an adapted encoder in bf16 on a CPU. The adapters stay in fp32, and the other weights get their digits back.

    Autocast alone would convert the frozen weights at every call, and fused attention is slow to differentiate here.
    """
    from peft.helpers import disable_input_dtype_casting

    exact = {weight: weight.data for name, weight in encoder.named_parameters() if ".lora_" not in name}
    attention = encoder.config._attn_implementation
    for weight in exact:
        weight.data = weight.data.bfloat16()
    encoder.set_attn_implementation("eager")
    encoder.forward = torch.autocast("cpu")(encoder.forward)
    with disable_input_dtype_casting(encoder):
        yield
    del encoder.forward
    encoder.set_attn_implementation(attention)
    for weight, data in exact.items():
        weight.data = data


@contextmanager
def adapted(encoder: PreTrainedModel, settings: TuningSettings | None, mixed_precision: bool = False) -> Iterator[None]:
    """Put low-rank adapters on the top layers, and afterwards merge them into the weights."""
    if settings is None:
        yield
        return
    from peft import LoraConfig, inject_adapter_in_model

    top = {module for layer in layers_of(encoder)[-settings.layers :] for module in layer.modules()}
    names = [name for name, module in encoder.named_modules() if module in top and isinstance(module, nn.Linear)]
    inject_adapter_in_model(LoraConfig(r=settings.rank, lora_alpha=2 * settings.rank, target_modules=names), encoder)
    is_bf16_cpu = encoder.device.type == "cpu" and choose_precision("auto", encoder.device) == "bf16"
    with _in_bfloat16(encoder) if mixed_precision and is_bf16_cpu else nullcontext():
        yield
    for name in names:
        adapter = encoder.get_submodule(name)
        adapter.merge()  # type: ignore[operator]
        encoder.set_submodule(name, adapter.get_base_layer())  # type: ignore[operator]
    del encoder.peft_config
