"""GNNRR: rhetorical roles from a sentence encoder, a word graph, label shifts and a contrastive loss.

`network/steps.py` has its parts and first three steps. Equation numbers are those of Nguyen, Ngo and Bui,
"VTCC-NLP at SemEval-2023 Task 6".
"""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv
from torch_geometric.nn import Linear as GraphLinear
from transformers import AutoModel, PreTrainedModel
from transformers import initialization as init
from transformers.dynamic_module_utils import custom_object_save
from transformers.utils import ModelOutput

from gnnrr.configuration_gnnrr import GnnrrConfig
from gnnrr.law.mentions import Mention
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.network.crf import DocumentCRF
from gnnrr.network.encoder import Encoder, TorchEncoder
from gnnrr.network.layers import label_shifts
from gnnrr.network.remote_code import SavesFlatCode
from gnnrr.network.steps import Network


@dataclass
class GnnrrOutput(ModelOutput):
    """The sentences of all documents lie end to end. The losses need labels, and each part its switch."""

    loss: Tensor | None = None  # eq. 13
    logits: Tensor | None = None  # (sentences, roles): the CRF's emissions
    predictions: list[list[int]] | None = None  # each document's best path, as indices into config.id2label
    mentions: list[Sequence[Mention]] | None = None  # each document's, as given or as found
    role_loss: Tensor | None = None
    shift_loss: Tensor | None = None
    contrastive_loss: Tensor | None = None
    brief_loss: Tensor | None = None
    brief_logits: Tensor | None = None  # (sentences, 9): see `BriefHead`
    hidden_states: tuple[Tensor, ...] | None = None  # a row for each sentence: s (eq. 3), h and e (eq. 7)


class GnnrrModel(SavesFlatCode, Network, PreTrainedModel):
    """Give each sentence of each document a role. Call it as `model(**processor(text))`."""

    config: GnnrrConfig
    config_class = GnnrrConfig
    base_model_prefix = "gnnrr"
    _supports_sdpa = True
    _keep_in_fp32_modules_strict = ["role_crf", "shift_crf"]  # noqa: RUF012

    def __init__(self, config: GnnrrConfig, encoder: PreTrainedModel | None = None) -> None:
        """`encoder` is a pretrained one to start from; without it, a random one is built from the config."""
        if encoder is not None:
            config.encoder_config = encoder.config
        super().__init__(config)
        self.encoder = AutoModel.from_config(config.encoder_config) if encoder is None else encoder
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None  # it would never get a gradient, which distributed training refuses
        self._stand_in: Encoder | None = None
        self.add_parts(config)
        self.post_init()
        self.train()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        # These initialisers leave loaded tensors alone, which `reset_parameters` does not.
        if isinstance(module, nn.Linear | GraphLinear | GATConv):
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
        if self.config.entity_types:  # it learns from its own corpus, beforehand
            self.tagger.requires_grad_(False).eval()
        return self

    def use_encoder(self, encoder: Encoder | None) -> None:
        """Have `encoder` read the sub-words in place of the checkpoint's own, which None brings back."""
        self._stand_in = encoder

    def encode(self, input_ids: Tensor, tokens_per_window: Tensor) -> Tensor:
        """(tokens,), (windows,) -> (tokens, encoder size)."""
        encoder = self._stand_in or TorchEncoder(self.encoder, self.role_classifier.weight.dtype)
        return encoder(input_ids, tokens_per_window)

    def _losses(
        self, role_loss: Tensor, joined: Tensor, shift_states: Tensor | None, labels: Tensor, lengths: Tensor
    ) -> dict[str, Tensor]:
        """Step 4: eq. 11-13."""
        config, losses = self.config, {"role_loss": role_loss}
        loss = config.role_weight * losses["role_loss"]
        if shift_states is not None:
            emissions, shifts = self.shift_classifier(self.dropout(shift_states)), label_shifts(labels, lengths)
            losses["shift_loss"] = self.shift_crf.negative_log_likelihood(emissions, shifts, lengths)
            loss = loss + config.shift_weight * losses["shift_loss"]
        if config.contrastive:
            losses["contrastive_loss"] = self.contrastive(joined, labels, lengths)
            loss = loss + config.contrastive_weight * losses["contrastive_loss"]
        return losses | {"loss": loss}

    def forward(
        self,
        input_ids: Tensor,
        tokens_per_window: Tensor,
        tokens_per_sentence: Tensor,
        words_per_sentence: Tensor,
        sentences_per_document: Tensor,
        word_of_token: Tensor,
        word_spans: Tensor,
        edges: Tensor,
        surface: Tensor,
        cues: Tensor,
        texts: Sequence[str],
        mentions: Sequence[Sequence[Mention] | None],
        labels: Tensor | None = None,
        encoder_states: Tensor | None = None,
        lexical_scores: Tensor | None = None,
        marks: Tensor | None = None,
        convention: str = DEFAULT_CONVENTION,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        return_dict: bool | None = None,
    ) -> Any:
        """Read the sentences, link their entities, classify, and with labels add the losses.

        Returns:
            A `GnnrrOutput`, or with `return_dict=False` a tuple of its fields that are not None.
        """
        if output_attentions:
            raise ValueError("GNNRR does not offer output_attentions: it has no one map of attention over a document")
        sizes = tokens_per_window, tokens_per_sentence, words_per_sentence, sentences_per_document
        words, traits = (word_of_token, word_spans, edges), (surface, cues)
        found = self.classify(
            input_ids, *sizes, *words, *traits, texts, mentions, encoder_states, lexical_scores, convention
        )

        crf, lengths, losses = self.role_head(convention).role_crf, sentences_per_document, {}
        if labels is not None:
            role_loss = crf.negative_log_likelihood(found.logits, labels, lengths)  # eq. 9-10
            losses = self._losses(role_loss, found.joined, found.shift_states, labels, lengths)
            if found.brief_logits is not None and marks is not None:
                losses["brief_loss"] = self.brief_head.loss(found.brief_logits, marks, lengths)
                losses["loss"] = losses["loss"] + self.config.brief_weight * losses["brief_loss"]
        if output_hidden_states is None:
            output_hidden_states = self.config.output_hidden_states
        output = GnnrrOutput(
            logits=found.logits,
            predictions=crf.best_paths(found.logits, lengths),
            mentions=found.mentions,
            brief_logits=found.brief_logits,
            hidden_states=(found.sentences, found.context, found.joined) if output_hidden_states else None,
            **losses,
        )
        return output.to_tuple() if return_dict is False else output

    def save_pretrained(self, save_directory: str | os.PathLike, *args: Any, **kwargs: Any) -> None:
        """Save the pipeline's code too, so that the folder serves `pipeline("rhetorical-roles", ...)`."""
        from gnnrr.pipeline_gnnrr import PIPELINE_TASK, RhetoricalRolesPipeline

        os.makedirs(save_directory, exist_ok=True)  # noqa: PTH103
        custom_object_save(RhetoricalRolesPipeline, save_directory)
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
