"""The model's configuration. The defaults are the paper's settings.

A stored config that lacks a field takes its default, so no default may ever change.
"""

from importlib import import_module
from typing import Any, ClassVar, Literal, Self

from huggingface_hub.dataclasses import strict
from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from gnnrr.law.roles import ROLES
from gnnrr.network.remote_code import SavesFlatCode
from gnnrr.text.normalising import NORMALISATION_VERSION

CHECKPOINT_VERSION = 3
VERDICT_HEADS = ("treatment", "outcome", "overruled")

_POSITIVE = (
    "pooling_heads pooling_size hidden_size sentence_lstm_size graph_layers graph_heads graph_ffn_size "
    "shift_lstm_size contrastive_size contrastive_groups temperature tagger_size opening_subwords passage_size "
    "wording_size"
).split()


@strict
class GnnrrConfig(SavesFlatCode, PreTrainedConfig):
    """Switches and sizes for each part of GNNRR. LSTM sizes count the units of one direction.

    Args:
        encoder_config: The config of any BERT-like encoder.
        freeze_encoder: Keep the encoder's weights, and its dropout off, in training.
        max_subwords: The encoder's window, special tokens included. A longer sentence takes several.
        fold_capitals: Give the encoder words in capitals in title case. The surface features still see the capitals.
        standardise_states: Standardise each feature of the encoder's states, by the training documents.
        projection_size: Project the encoder's states to this width first; 0 for no projection.
        token_lstm_size: The BiLSTM over sub-words; 0 for none.
        token_residual: Add that BiLSTM's input to its output. The widths must match.
        pooling_heads, pooling_size: The number and width of the context vectors that pool a sentence.
        hidden_size: The width of a sentence vector.
        surface_features: Tell the model each sentence's place in the document, length and typography.
        sentence_cues: Tell it a sentence's quotation marks, layout, stock phrases and types of entity.
        context_cues: Tell it which side is speaking, and how far back each of those cues last stood.
        state_shortcut: Add the mean encoder state of each sentence, and of its opening, to its vector.
        cue_gain: Cues are few beside the encoder's states, and would be learnt too slowly without this factor.
        shortcut_gain: The shortcut's many inputs would drown the rest, and overfit, so they are multiplied by this.
        opening_subwords: How many of a sentence's first sub-words the shortcut takes for its opening.
        sentence_residual: Normalise the sentence vector, and give it to the classifier beside its context.
        graph: "entity" for the paper's word graph, "heterogeneous" for HeterSum's, or "none".
        share_graph_layers: Apply one GAT layer `graph_layers` times, instead of stacking different ones.
        entity_edges: Join an entity's mentions in a "star" around the first, in a "clique", or by "none".
        entity_types: The types that the learned tagger marks. Without them there is none.
        label_shift: Predict whether the role changes after each sentence.
        contrastive: Add the supervised contrastive loss.
        contrastive_groups, contrastive_draws: B and k of algorithm 1.
        contrastive_denominator: Sum over the "negatives" alone (eq. 12), or "all" others (Khosla et al.).
        shift_weight, role_weight, contrastive_weight: The weights of eq. 13.
        sentence_loss_share: The share of the roles' loss that is each sentence's own cross-entropy, not the CRF's.
        conventions: The names of further outputs for the roles, each taught by a corpus that uses them its own way.
        heads: Further heads by name, such as "outcome", each with the weight of its loss.
        passage_size: The hidden width of the brief's heads, and of what they read in a passage's words.
        wording_size: The width of the projection that only the outcome, treatment and overruled heads read.
        encoder_dropout: Dropout on the encoder's states. `dropout` applies to sentence vectors.
    """

    model_type = "gnnrr"
    sub_configs_defaults: ClassVar = {"encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")}
    # `Trainer.predict` can gather only tensors with a row for each document, so it gets `paths` alone.
    keys_to_ignore_at_inference: ClassVar = (
        "logits predictions mentions role_loss shift_loss contrastive_loss hidden_states head_outputs".split()
    )

    format_version: int = CHECKPOINT_VERSION
    normalisation_version: int = NORMALISATION_VERSION

    encoder_config: dict | PreTrainedConfig | None = None
    freeze_encoder: bool = False
    max_subwords: int = 128
    fold_capitals: bool = False

    standardise_states: bool = False
    projection_size: int = 0
    token_lstm_size: int = 512
    token_residual: bool = False
    pooling_heads: int = 15
    pooling_size: int = 200
    hidden_size: int = 1024
    surface_features: bool = False
    sentence_cues: bool = False
    context_cues: bool = False
    state_shortcut: bool = False
    cue_gain: float | int = 2.0
    shortcut_gain: float | int = 0.4
    opening_subwords: int = 7
    sentence_residual: bool = False
    sentence_lstm_size: int = 512

    graph: Literal["entity", "heterogeneous", "none"] = "entity"
    graph_layers: int = 3
    graph_heads: int = 4
    graph_ffn_size: int = 512
    share_graph_layers: bool = True
    entity_edges: Literal["star", "clique", "none"] = "star"

    entity_types: list[str] | None = None
    tagger_size: int = 128
    tagger_dropout: float | int = 0.3

    label_shift: bool = True
    shift_lstm_size: int = 512

    contrastive: bool = True
    contrastive_size: int = 128
    contrastive_groups: int = 16
    contrastive_draws: int = 2
    contrastive_denominator: Literal["all", "negatives"] = "all"
    temperature: float | int = 0.1

    shift_weight: float | int = 0.55
    role_weight: float | int = 0.35
    contrastive_weight: float | int = 0.1
    sentence_loss_share: float | int = 0.0

    conventions: list[str] | None = None
    heads: dict[str, float | int] | None = None
    passage_size: int = 128
    wording_size: int = 192

    encoder_dropout: float | int = 0.1
    dropout: float | int = 0.1

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > CHECKPOINT_VERSION or self.normalisation_version > NORMALISATION_VERSION:
            raise ValueError("this checkpoint was written by a newer gnnrr; upgrade gnnrr to open it")
        if self.id2label is None and "num_labels" not in kwargs:
            self.id2label = dict(enumerate(ROLES))
        super().__post_init__(**kwargs)
        self.label2id = {role: index for index, role in enumerate(self.roles)}
        self._check_sizes()

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Self:
        """An earlier release's config gets its own class, which is imported by name to stay out of remote code."""
        if cls is GnnrrConfig and config_dict.get("format_version", CHECKPOINT_VERSION) < CHECKPOINT_VERSION:
            released = import_module("gnnrr.migrations.checkpoints.modeling_released").ReleasedConfig
            return released.from_dict(config_dict, **kwargs)
        return super().from_dict(config_dict, **kwargs)

    def _check_sizes(self) -> None:
        for name in _POSITIVE:
            if getattr(self, name) <= 0:
                raise ValueError(f"{name} must be positive, not {getattr(self, name)}")
        if self.contrastive_draws < 2:
            raise ValueError("contrastive_draws must be at least 2, so that each anchor has a positive")
        if self.graph != "none" and self.token_size % self.graph_heads:
            raise ValueError(f"graph_heads ({self.graph_heads}) must divide the width of a word ({self.token_size})")
        if self.token_residual and self.token_size != (self.projection_size or self.encoder_size):
            raise ValueError("token_residual needs projection_size to be twice token_lstm_size")

    @property
    def roles(self) -> list[str]:
        """The label set, in the order of the logits."""
        names: dict[Any, str] = self.id2label or {}
        return [names[index] for index in range(len(names))]

    @property
    def encoder_size(self) -> int:
        assert isinstance(self.encoder_config, PreTrainedConfig)
        return self.encoder_config.hidden_size

    @property
    def token_size(self) -> int:
        """The width of a token state w, and so of a word node."""
        return 2 * self.token_lstm_size or self.projection_size or self.encoder_size

    @property
    def joined_size(self) -> int:
        """The width of e (eq. 7), which the heads read."""
        context = 2 * self.sentence_lstm_size
        from_graph = 0 if self.graph == "none" else context
        shifts = 2 * self.shift_lstm_size if self.label_shift else 0
        return shifts + context + from_graph + (self.hidden_size if self.sentence_residual else 0)

    @property
    def reads_wording(self) -> bool:
        return bool(set(VERDICT_HEADS) & set(self.head_weights))

    @property
    def head_weights(self) -> dict[str, float]:
        """Every head that is switched on, with the weight of its loss (eq. 13)."""
        weights: dict[str, float] = {"role": self.role_weight}
        if self.label_shift:
            weights["shift"] = self.shift_weight
        if self.contrastive:
            weights["contrastive"] = self.contrastive_weight
        if self.entity_types:
            weights["entities"] = 1.0
        return weights | (self.heads or {})


GnnrrConfig.register_for_auto_class()
