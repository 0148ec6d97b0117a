"""GNNRR: rhetorical roles from a sentence encoder, a word graph, label shifts and a contrastive loss.

Equation numbers are those of Nguyen, Ngo and Bui, "VTCC-NLP at SemEval-2023 Task 6".
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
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
from gnnrr.data_collator import entity_edges
from gnnrr.law.linking import find_mentions
from gnnrr.law.mentions import Mention
from gnnrr.network.contrastive import ContrastiveLoss
from gnnrr.network.crf import DocumentCRF
from gnnrr.network.cues import CUE_SIZE, ENTITY_TYPES, entity_cues
from gnnrr.network.heterogeneous import HeterogeneousGraph, number_terms
from gnnrr.network.layers import BiLSTM, GraphLayer, LabelShiftEncoder, WordToSentenceAttention, label_shifts
from gnnrr.network.lexicon import Lexicon
from gnnrr.network.ragged import cut_pieces, length_buckets, owners_of, word_means
from gnnrr.network.remote_code import SavesFlatCode
from gnnrr.network.sentence_encoder import SentenceEncoder
from gnnrr.network.tagger import EntityTagger
from gnnrr.text.normalising import normalise

# Sub-words in one call of the encoder. A CPU gains nothing from more, and loses its cache.
_ENCODER_BATCH = {"cpu": 2048}
_ACCELERATOR_BATCH = 16384
_PIECE_TOKENS = 32768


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


class WordGraph(nn.Module):
    """Start each word as the mean of its sub-words (eq. 4), then pass messages along the edges (eq. 5)."""

    def __init__(self, config: GnnrrConfig) -> None:
        super().__init__()
        self.rounds = config.graph_layers
        self.layers = nn.ModuleList(
            GraphLayer(config.token_size, config.graph_heads, config.graph_ffn_size)
            for _ in range(1 if config.share_graph_layers else config.graph_layers)
        )

    def forward(self, tokens: Tensor, word_of_token: Tensor, edges: Tensor) -> Tensor:
        """(tokens, size), (tokens,), (2, edges) -> (words, size)."""
        words = word_means(tokens, word_of_token)
        for round_ in range(self.rounds):
            words = self.layers[round_ % len(self.layers)](words, edges)
        return words


class GnnrrModel(SavesFlatCode, PreTrainedModel):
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
        self.sentence_encoder = SentenceEncoder(config)
        if config.sentence_cues:
            self.cues = nn.Linear(CUE_SIZE + len(ENTITY_TYPES), config.hidden_size, bias=False)
        if config.lexicon_size:
            self.lexicon = Lexicon(config.lexicon_size, config.lexicon_roles)
            self.lexical = nn.Linear(config.lexicon_roles, config.hidden_size, bias=False)
        self.norm = nn.Sequential(nn.GELU(), nn.LayerNorm(config.hidden_size)) if config.sentence_residual else None
        self.dropout = nn.Dropout(config.dropout)
        self.context = BiLSTM(config.hidden_size, config.sentence_lstm_size)
        width = 2 * config.sentence_lstm_size
        if config.graph == "entity":
            self.graph = WordGraph(config)
            self.word_attention = WordToSentenceAttention(width, config.token_size, config.graph_heads)
        elif config.graph == "heterogeneous":
            self.term_graph = HeterogeneousGraph(config, width)
        if config.graph != "none":
            width *= 2
        if config.label_shift:
            self.shift_encoder = LabelShiftEncoder(config.hidden_size, config.shift_lstm_size)
            self.shift_classifier = nn.Linear(2 * config.shift_lstm_size, 2)
            self.shift_crf = DocumentCRF(2)
            width += 2 * config.shift_lstm_size
        width += config.hidden_size * config.sentence_residual
        self.role_classifier = nn.Linear(width, len(config.roles))
        self.role_crf = DocumentCRF(len(config.roles))
        if config.contrastive:
            self.contrastive = ContrastiveLoss(config, width)
        if config.entity_types:
            self.tagger = EntityTagger(config)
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

    def encode(self, input_ids: Tensor, tokens_per_window: Tensor) -> Tensor:
        """Run the encoder on windows of like length: (tokens,), (windows,) -> (tokens, encoder size)."""
        states = self.role_classifier.weight.new_empty(len(input_ids), self.config.encoder_size)
        budget = _ENCODER_BATCH.get(input_ids.device.type, _ACCELERATOR_BATCH)
        for index, mask in length_buckets(tokens_per_window, budget, min_fill=0.8):
            encoded = self.encoder(input_ids=input_ids[index], attention_mask=mask.long()).last_hidden_state
            states[index[mask]] = encoded[mask].to(states.dtype)
        return states

    def _tag(
        self, text: str, states: Tensor, word_of_token: Tensor, word_spans: Tensor, words_per_sentence: Tensor
    ) -> list[tuple[int, int, str]]:
        """The tagger's spans in one piece of a document."""
        if not len(word_spans):
            return []
        offset, words = int(word_spans.min()), word_means(states.detach(), word_of_token)
        normal = normalise(text[offset : int(word_spans.max())])
        spans = self.tagger.tag(normal, words, word_spans - offset, words_per_sentence)
        return [(offset + start, offset + end, kind) for start, end, kind in spans]

    def _link_entities(
        self,
        texts: Sequence[str],
        given: Sequence[Sequence[Mention] | None],
        tagged: Sequence[list[tuple[int, int, str]]],
        word_spans: Sequence[Tensor],
    ) -> tuple[list[Sequence[Mention]], Tensor]:
        """Every document's mentions, and the edges of those that the collator was not given."""
        mentions, edges, first_word = [], [], 0
        for text, known, spans, words in zip(texts, given, tagged, word_spans, strict=True):
            found = find_mentions(text, spans if self.config.entity_types else None) if known is None else []
            mentions.append(known or found)
            edges.append(first_word + entity_edges(found, words, self.config.entity_edges))
            first_word += len(words)
        return mentions, torch.cat(edges, dim=1)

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
    ) -> GnnrrOutput:
        config, lengths = self.config, sentences_per_document
        if encoder_states is None and len(input_ids) <= _PIECE_TOKENS:
            encoder_states = self.encode(input_ids, tokens_per_window)

        # The encoder's states are wide, so a long document goes through in pieces, and only what is made of them stays.
        read, tagged = [], [list[tuple[int, int, str]]() for _ in texts]
        for piece in cut_pieces(lengths, tokens_per_sentence, tokens_per_window, words_per_sentence, _PIECE_TOKENS):
            if encoder_states is None:
                states = self.encode(input_ids[piece.tokens], tokens_per_window[piece.windows])
            else:
                states = encoder_states[piece.tokens].to(self.role_classifier.weight.dtype)
            read.append(self.sentence_encoder(states, tokens_per_sentence[piece.sentences], surface[piece.sentences]))
            if config.entity_types and mentions[piece.document] is None:
                numbers = (word_of_token[piece.tokens] - piece.words.start).clamp(min=-1)
                words = numbers, word_spans[piece.words], words_per_sentence[piece.sentences]
                tagged[piece.document] += self._tag(texts[piece.document], states, *words)
        tokens, sentences = (torch.cat(parts) for parts in zip(*read, strict=True))
        own_words = words_per_sentence.split(lengths.tolist())
        own_spans = word_spans.split([int(words.sum()) for words in own_words])
        linked, found_edges = self._link_entities(texts, mentions, tagged, own_spans)

        if config.sentence_cues:
            types = torch.cat(list(map(entity_cues, linked, own_spans, own_words))).to(cues.device)
            sentences = sentences + self.cues(config.cue_gain * torch.cat([cues, types], dim=1).to(sentences.dtype))
        if config.lexicon_size:
            scores = self.lexicon(input_ids, tokens_per_sentence) if lexical_scores is None else lexical_scores
            sentences = sentences + self.lexical(config.lexicon_gain * scores.to(sentences.dtype))
        sentences = self.dropout(sentences if self.norm is None else self.norm(sentences))
        context = self.context(sentences, lengths)
        parts = [context]
        if config.graph == "entity":
            nodes = self.graph(tokens, word_of_token, torch.cat([edges, found_edges.to(edges.device)], dim=1))
            parts.append(self.word_attention(context, nodes, owners_of(words_per_sentence)))
        elif config.graph == "heterogeneous":
            terms = number_terms(texts, own_spans).to(tokens.device)
            parts.append(
                self.term_graph(context, word_means(tokens, word_of_token), terms, words_per_sentence, lengths)
            )
        if config.label_shift:
            shift_states = self.shift_encoder(sentences, lengths)
            parts.insert(0, shift_states)
        if config.sentence_residual:
            parts.append(sentences)
        joined = torch.cat(parts, dim=-1)  # eq. 7
        logits = self.role_classifier(self.dropout(joined)).float()  # eq. 8

        losses = {}
        if labels is not None:
            losses["role_loss"] = self.role_crf.negative_log_likelihood(logits, labels, lengths)
            loss = config.role_weight * losses["role_loss"]
            if config.label_shift:
                emissions, shifts = self.shift_classifier(self.dropout(shift_states)), label_shifts(labels, lengths)
                losses["shift_loss"] = self.shift_crf.negative_log_likelihood(emissions, shifts, lengths)
                loss = loss + config.shift_weight * losses["shift_loss"]
            if config.contrastive:
                losses["contrastive_loss"] = self.contrastive(joined, labels, lengths)
                loss = loss + config.contrastive_weight * losses["contrastive_loss"]
            losses["loss"] = loss
        return GnnrrOutput(
            logits=logits, predictions=self.role_crf.best_paths(logits, lengths), mentions=linked, **losses
        )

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


GnnrrModel.register_for_auto_class("AutoModel")
