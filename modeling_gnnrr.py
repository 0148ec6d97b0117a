"""GNNRR: one network that reads a judgment, and a head for each thing that is predicted from it.

`Network.read` is the paper's figure, and `network/heads/` has the heads. Equation numbers are those of Nguyen, Ngo and
Bui, "VTCC-NLP at SemEval-2023 Task 6".
"""

import os
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any, Self, cast

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv
from torch_geometric.nn import Linear as GraphLinear
from transformers import AutoModel, PreTrainedModel
from transformers import initialization as init
from transformers.dynamic_module_utils import custom_object_save
from transformers.utils import ModelOutput

from gnnrr.configuration_gnnrr import CHECKPOINT_VERSION, GnnrrConfig
from gnnrr.data_collator import IGNORED, padded
from gnnrr.law.mentions import Mention
from gnnrr.network.batch import Batch, Reading
from gnnrr.network.crf import DocumentCRF
from gnnrr.network.encoder import Encoder, TorchEncoder
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.role import RoleHead
from gnnrr.network.network import TAGGER, Network
from gnnrr.network.remote_code import SavesFlatCode, flatten

HeadOutputs = dict[str, Tensor]  # one document's, by head


@dataclass
class GnnrrOutput(ModelOutput):
    """The sentences of all documents lie end to end. A loss needs its labels, and its head."""

    loss: Tensor | None = None  # eq. 13, with the other heads' losses
    logits: Tensor | None = None  # (sentences, roles): the CRF's emissions
    predictions: list[list[int]] | None = None  # each document's best path, as indices into config.id2label
    mentions: list[Sequence[Mention]] | None = None  # each document's, as given or as found
    role_loss: Tensor | None = None
    shift_loss: Tensor | None = None
    contrastive_loss: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None  # a row for each sentence: s (eq. 3), h and e (eq. 7)
    head_outputs: list[HeadOutputs] | None = None
    paths: Tensor | None = None  # (documents, most sentences): `predictions`, padded as `Trainer.predict` needs


def _with_labels(document: DocumentFeatures, labels: Tensor | None, convention: str | None) -> DocumentFeatures:
    targets = {name: target for name, target in document.targets.items() if name != RoleHead.name}
    if labels is not None:
        targets[RoleHead.name] = labels
    return replace(document, targets=targets, convention=convention or document.convention)


class GnnrrModel(SavesFlatCode, Network, PreTrainedModel):
    """Give each sentence of each document a role. Call it as `model(**processor(text))`."""

    config: GnnrrConfig
    config_class = GnnrrConfig
    base_model_prefix = "gnnrr"
    accepts_loss_kwargs = False
    _supports_sdpa = True
    _keep_in_fp32_modules_strict = ["role_crf", "shift_crf"]  # noqa: RUF012

    def __new__(cls, config: GnnrrConfig | None = None, *args: object, **kwargs: object) -> Self:
        """An earlier release's config gets its own network, which is imported by name to stay out of remote code."""
        if cls is GnnrrModel and config is not None and config.format_version < CHECKPOINT_VERSION:
            cls = import_module("gnnrr.migrations.checkpoints.modeling_released").ReleasedModel
        return super().__new__(cls)

    def __init__(self, config: GnnrrConfig, encoder: PreTrainedModel | None = None) -> None:
        """`encoder` is a pretrained one to start from; without it, a random one is built from the config."""
        if encoder is not None:
            config.encoder_config = encoder.config
        super().__init__(config)
        self.encoder = AutoModel.from_config(config.encoder_config) if encoder is None else encoder
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None  # it would never get a gradient, which distributed training refuses
        self.add_parts()
        self.post_init()
        self.train()

    def forward(
        self,
        labels: Tensor | None = None,
        convention: str | None = None,
        heads: Collection[str] | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        return_dict: bool | None = None,
        **inputs: Any,
    ) -> GnnrrOutput | tuple:
        """Read the documents, run the heads, and add up the losses of those that have labels.

        Args:
            labels: The roles, as (sentences,), or as (documents, most sentences) padded with -100.
            convention: Whose way of using the roles to follow, in place of each document's own.
            heads: Those to run. The default is the roles', and any that a document has labels for.
            inputs: The rest of a `GraphCollator`'s batch.
        """
        if output_attentions:
            raise ValueError("GNNRR does not offer output_attentions: it has no one map of attention over a document")
        batch = self._batch(inputs, labels, convention)
        if heads is None:
            heads = [name for name in self.heads if name == RoleHead.name or self._is_taught(name, batch)]

        needs_sentences = not all(self.heads[name].reads_words for name in heads)
        readings = self.read(batch, heads) if needs_sentences else self.read_words(batch, heads)
        outputs = [{name: self.heads[name](reading) for name in heads} for reading in readings]
        losses = self._losses(readings, outputs)

        weighted = [self.config.head_weights[name] * loss for name, loss in losses.items()]
        wants_states = self.config.output_hidden_states if output_hidden_states is None else output_hidden_states
        output = GnnrrOutput(
            loss=torch.stack(weighted).sum() if losses else None,
            mentions=[reading.document.mentions or [] for reading in readings],
            role_loss=losses.get("role"),
            shift_loss=losses.get("shift"),
            contrastive_loss=losses.get("contrastive"),
            hidden_states=self._hidden_states(readings) if wants_states else None,
            head_outputs=outputs,
            **(self._roles(readings, outputs) if RoleHead.name in heads else {}),
        )
        return output.to_tuple() if return_dict is False else output

    def _batch(self, inputs: dict[str, Any], labels: Tensor | None, convention: str | None) -> Batch:
        batch = Batch(**inputs)
        lengths = batch.sentences_per_document.tolist()
        roles = [None] * len(lengths) if labels is None else labels[labels != IGNORED].split(lengths)
        return replace(batch, documents=list(map(_with_labels, batch.documents, roles, [convention] * len(lengths))))

    def _is_taught(self, name: str, batch: Batch) -> bool:
        return any(self.heads[name].target_in(document) is not None for document in batch.documents)

    def _losses(self, readings: Sequence[Reading], outputs: Sequence[HeadOutputs]) -> dict[str, Tensor]:
        """Return each head's mean loss over the documents that have its labels."""
        losses: dict[str, list[Tensor]] = {}
        for reading, by_head in zip(readings, outputs, strict=True):
            for name, output in by_head.items():
                if (target := self.heads[name].target_in(reading.document)) is not None:
                    loss = self.heads[name].loss(output, target.to(output.device), reading.document)
                    losses.setdefault(name, []).append(loss.float())
        return {name: torch.stack(each).mean() for name, each in losses.items()}

    def _roles(self, readings: Sequence[Reading], outputs: Sequence[HeadOutputs]) -> dict[str, Any]:
        head = cast(RoleHead, self.heads[RoleHead.name])
        logits = [by_head[head.name] for by_head in outputs]
        predictions = [
            head.best_path(scores, reading.document) for scores, reading in zip(logits, readings, strict=True)
        ]
        paths = padded([torch.tensor(path, device=self.device) for path in predictions])
        return {"logits": torch.cat(logits), "predictions": predictions, "paths": paths}

    def _hidden_states(self, readings: Sequence[Reading]) -> tuple[Tensor, ...]:
        names = ("sentences", "context", "joined")
        return tuple(torch.cat([getattr(reading, name) for reading in readings]) for name in names)

    def own_encoder(self, lower_states: Tensor | None = None, lower_layers: int = 0) -> Encoder:
        return TorchEncoder(self.encoder, self.sample_weight.dtype, lower_states, lower_layers)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        # These initialisers leave loaded tensors alone, which `reset_parameters` does not.
        if module is getattr(self, "placement", None) or module is getattr(self, "context_cues", None):
            init.zeros_(module.weight)  # a cue that no training text has must count for nothing
        elif isinstance(module, nn.Linear | GraphLinear | GATConv):
            for name, parameter in module.named_parameters(recurse=False):
                bound = parameter.shape[-1] ** -0.5
                init.zeros_(parameter) if name == "bias" else init.uniform_(parameter, -bound, bound)
        elif isinstance(module, DocumentCRF):
            for parameter in module.parameters():
                init.uniform_(parameter, -0.1, 0.1)
        else:
            super()._init_weights(module)

    def train(self, mode: bool = True) -> Self:
        """Loading thaws every parameter and then calls `eval`, so this is the place to freeze."""
        super().train(mode)
        if self.config.freeze_encoder:
            self.encoder.requires_grad_(False).eval()
        if TAGGER in self.heads:  # it builds the graph, and learns only in the stages that thaw it
            self.heads[TAGGER].requires_grad_(False).eval()
        return self

    def save_pretrained(self, save_directory: str | os.PathLike, *args: Any, **kwargs: Any) -> None:
        """Save the pipeline's code too, so that the folder serves `pipeline("rhetorical-roles", ...)`."""
        from gnnrr.pipeline_gnnrr import PIPELINE_TASK, RhetoricalRolesPipeline

        os.makedirs(save_directory, exist_ok=True)  # noqa: PTH103
        custom_object_save(RhetoricalRolesPipeline, save_directory)
        flatten(save_directory, RhetoricalRolesPipeline.__module__)
        self.config.custom_pipelines = {
            PIPELINE_TASK: {"impl": "pipeline_gnnrr.RhetoricalRolesPipeline", "pt": ["AutoModel"], "type": "text"}
        }
        # Without this entry `pipeline` would look for the processor's class among transformers' own.
        auto_map = getattr(self.config, "auto_map", None) or {}
        self.config.auto_map = auto_map | {"AutoProcessor": "processing_gnnrr.GnnrrProcessor"}
        super().save_pretrained(save_directory, *args, **kwargs)
        # safetensors makes its files private, whatever the umask. The config was written as any file is.
        for weights in Path(save_directory).glob("model*.safetensors"):
            if (config := weights.with_name("config.json")).exists():
                shutil.copymode(config, weights)


GnnrrModel.register_for_auto_class("AutoModel")
