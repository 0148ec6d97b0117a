"""GNNRR above its encoder: the parts that all the heads share. Equation numbers are the paper's.

Nothing here imports transformers, so that `runtime/` can start without it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import torch
from torch import Tensor, nn

from gnnrr.data_collator import entity_edges
from gnnrr.law.authorities.linking import link_entities
from gnnrr.law.mentions import Mention
from gnnrr.network.batch import Batch, Reading
from gnnrr.network.cases import CaseReader
from gnnrr.network.context_cues import CONTEXT_CUE_SIZE, context_cues
from gnnrr.network.cues import CUE_SIZE, ENTITY_TYPES, PLACEMENT_SIZE, entity_cues
from gnnrr.network.encoder import Encoder
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.graph import WordGraph, WordToSentenceAttention
from gnnrr.network.heads.base import Head
from gnnrr.network.heads.known import make_head
from gnnrr.network.heterogeneous import HeterogeneousGraph, number_terms
from gnnrr.network.layers import BiLSTM, LabelShiftEncoder, Standardiser
from gnnrr.network.ragged import Piece, cut_pieces, maxima, owners_of, word_means
from gnnrr.network.sentence_encoder import SentenceEncoder

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

# The encoder's states are wide, so a long document goes through in pieces, and only what is made of them stays.
PIECE_TOKENS = 32768
TAGGER = "entities"


class Network(nn.Module):
    """Set `config`, then call `add_parts`. Without an encoder of its own, it needs `use_encoder`."""

    if TYPE_CHECKING:  # transformers evaluates a model's annotations
        config: GnnrrConfig
        heads: Mapping[str, Head]

    def add_parts(self, plain: bool = False) -> None:
        """`plain` is for labelling only, and leaves torch-geometric out of the word graph."""
        config = self.config
        context_size = 2 * config.sentence_lstm_size
        self._stand_in: Encoder | None = None
        self.standardiser = Standardiser(config.encoder_size) if config.standardise_states else None
        self.sentence_encoder = SentenceEncoder(config)
        self.add_cue_layers()
        self.norm = nn.Sequential(nn.GELU(), nn.LayerNorm(config.hidden_size)) if config.sentence_residual else None
        self.dropout = nn.Dropout(config.dropout)
        self.context = BiLSTM(config.hidden_size, config.sentence_lstm_size)
        if config.graph == "entity":
            self.graph = WordGraph(config, plain)
            self.word_attention = WordToSentenceAttention(context_size, config.token_size, config.graph_heads)
        elif config.graph == "heterogeneous":
            self.term_graph = HeterogeneousGraph(config, context_size)
        if config.label_shift:
            self.shift_encoder = LabelShiftEncoder(config.hidden_size, config.shift_lstm_size)
        self.case_reader = CaseReader(config) if {"treatment", "overruled"} & set(config.head_weights) else None
        self.add_heads()

    def add_cue_layers(self) -> None:
        if self.config.sentence_cues:
            self.cues = nn.Linear(CUE_SIZE + len(ENTITY_TYPES), self.config.hidden_size, bias=False)
            self.placement = nn.Linear(PLACEMENT_SIZE, self.config.hidden_size, bias=False)
        if self.config.context_cues:
            self.context_cues = nn.Linear(CONTEXT_CUE_SIZE, self.config.hidden_size, bias=False)

    def add_heads(self) -> None:
        heads = nn.ModuleDict({name: make_head(name, self.config) for name in self.config.head_weights})
        self.heads = cast(Mapping[str, Head], heads)

    def read(self, batch: Batch, heads: Collection[str] = ()) -> list[Reading]:
        """The paper's figure, from sub-words up to what the heads read. `heads` are those that will read it."""
        lengths = batch.sentences_per_document
        tokens, sentences, wording, word_scores = self.read_sentences(batch, heads)  # eq. 2-3
        documents = list(map(self.link, batch.documents, word_scores))
        inputs = self.with_cues(sentences, batch, documents)
        inputs = self.dropout(inputs if self.norm is None else self.norm(inputs))
        context = self.context(inputs, lengths)  # h
        words, from_graph = self.read_graph(tokens, context, batch, documents)  # eq. 4-6
        shifts = self.shift_encoder(inputs, lengths) if self.config.label_shift else inputs[:, :0]  # eq. 1
        residual = inputs if self.config.sentence_residual else inputs[:, :0]
        joined = torch.cat([shifts, context, from_graph, residual], dim=-1)  # eq. 7

        sentence_wording = maxima(wording, owners_of(batch.tokens_per_sentence), len(sentences))
        word_counts = [len(document.word_spans) for document in documents]
        by_document = (states.split(lengths.tolist()) for states in (inputs, context, shifts, joined, sentence_wording))
        readings = list(map(Reading, documents, word_scores, words.split(word_counts), *by_document))
        if self.case_reader is None:
            return readings
        word_wording = word_means(wording, batch.word_of_token).split(word_counts)
        cases = map(self.case_reader, readings, word_wording)
        return [replace(reading, cases=own) for reading, own in zip(readings, cases, strict=True)]

    def read_words(self, batch: Batch, heads: Collection[str]) -> list[Reading]:
        """Run only the encoder and the heads that read its words, such as the tagger."""
        scores: list[dict[str, list[Tensor]]] = [{name: [] for name in heads} for _ in batch.documents]
        for piece, states in self._encoded_pieces(batch):
            self._score_words(batch, piece, states, scores[piece.document])
        return list(map(Reading, batch.documents, map(_concatenated, scores)))

    def use_encoder(self, encoder: Encoder | None) -> None:
        """Have `encoder` read the sub-words in place of the checkpoint's own, which None brings back."""
        self._stand_in = encoder

    def own_encoder(self, lower_states: Tensor | None = None, lower_layers: int = 0) -> Encoder:
        """Return the checkpoint's encoder, perhaps to go on from the states that its first layers gave."""
        raise NotImplementedError

    def encode(self, input_ids: Tensor, tokens_per_window: Tensor) -> Tensor:
        """(tokens,), (windows,) -> (tokens, encoder size)."""
        return (self._stand_in or self.own_encoder())(input_ids, tokens_per_window)

    @property
    def sample_weight(self) -> Tensor:
        """One of the network's weights, which tells its device and type."""
        return next(self.sentence_encoder.parameters())

    def _encoded_pieces(self, batch: Batch) -> Iterator[tuple[Piece, Tensor]]:
        cached = batch.encoder_states
        if (
            cached is None and len(batch.input_ids) <= PIECE_TOKENS
        ):  # so that short documents share the encoder's batches
            cached = self.encode(batch.input_ids, batch.tokens_per_window)
        sizes = batch.tokens_per_sentence, batch.tokens_per_window, batch.words_per_sentence
        for piece in cut_pieces(batch.sentences_per_document, *sizes, PIECE_TOKENS):
            windows = batch.input_ids[piece.tokens], batch.tokens_per_window[piece.windows]
            if cached is None:
                states = self.encode(*windows)
            elif batch.encoded_layers:
                states = self.own_encoder(cached[piece.tokens], batch.encoded_layers)(*windows)
            else:
                states = cached[piece.tokens].to(self.sample_weight.dtype)
            yield piece, states if self.standardiser is None else self.standardiser(states)

    def _score_words(self, batch: Batch, piece: Piece, states: Tensor, scores: dict[str, list[Tensor]]) -> None:
        if not scores or piece.words.start == piece.words.stop:
            return
        document = batch.documents[piece.document]
        first_word = sum(len(earlier.word_spans) for earlier in batch.documents[: piece.document])
        spans = document.word_spans[piece.words.start - first_word : piece.words.stop - first_word]
        words = word_means(states, (batch.word_of_token[piece.tokens] - piece.words.start).clamp(min=-1))
        for name, parts in scores.items():
            parts.append(
                self.heads[name].read_words(words, document.text, spans, batch.words_per_sentence[piece.sentences])
            )

    def read_sentences(
        self, batch: Batch, heads: Collection[str]
    ) -> tuple[Tensor, Tensor, Tensor, list[dict[str, Tensor]]]:
        """Read each sentence alone. Return what `SentenceEncoder` gives, and the word scores."""
        asked = [name for name in heads if self.heads[name].reads_words]
        tagger = [TAGGER] if TAGGER in self.heads else []
        scores: list[dict[str, list[Tensor]]] = [
            {name: [] for name in (asked if document.mentions is not None else [*asked, *tagger])}
            for document in batch.documents
        ]
        parts = []
        for piece, states in self._encoded_pieces(batch):
            sizes = batch.tokens_per_sentence[piece.sentences]
            parts.append(self.sentence_encoder(states, sizes, batch.surface[piece.sentences]))
            self._score_words(batch, piece, states, scores[piece.document])
        tokens, sentences, wording = map(torch.cat, zip(*parts, strict=True))
        return tokens, sentences, wording, list(map(_concatenated, scores))

    def tagged(self, document: DocumentFeatures, word_scores: Mapping[str, Tensor]) -> list[Mention]:
        spans = self.heads[TAGGER].predict(word_scores[TAGGER], document) if TAGGER in word_scores else []
        return [Mention(*span) for span in spans]

    def link(self, document: DocumentFeatures, word_scores: Mapping[str, Tensor]) -> DocumentFeatures:
        """Return the document with its mentions and cited cases, unless it has them already."""
        if document.cases is not None:
            return document
        given = document.mentions
        tagged = self.tagged(document, word_scores) if given is None else given
        mentions, cases = link_entities(document.text, document.spans, document.marked, tagged, document.layout)
        return replace(document, mentions=mentions if given is None else given, cases=cases)

    def with_cues(self, sentences: Tensor, batch: Batch, documents: Sequence[DocumentFeatures]) -> Tensor:
        """Ours, not the paper's: add each sentence's stock phrases, entity types and layout to its vector."""
        types = [entity_cues(d.mentions or (), d.word_spans, d.words_per_sentence) for d in documents]
        gain = self.config.cue_gain
        if self.config.sentence_cues:
            cues = torch.cat([batch.cues, torch.cat(types).to(batch.cues.device)], dim=1)
            sentences = sentences + self.cues(gain * cues.to(sentences.dtype))
            sentences = sentences + self.placement(gain * batch.placement.to(sentences.dtype))
        if self.config.context_cues:
            around = torch.cat(list(map(context_cues, documents, types)))
            sentences = sentences + self.context_cues(gain * around.to(sentences))
        return sentences

    def _edges(self, batch: Batch, documents: Sequence[DocumentFeatures]) -> Tensor:
        """Return the collator's edges, and those of the mentions that it was not given."""
        edges = [batch.edges]
        first_word = 0
        for given, linked in zip(batch.documents, documents, strict=True):
            if given.mentions is None:
                found = entity_edges(linked.mentions or (), linked.word_spans, self.config.entity_edges)
                edges.append(first_word + found.to(batch.edges.device))
            first_word += len(linked.word_spans)
        return torch.cat(edges, dim=1)

    def read_graph(
        self, tokens: Tensor, context: Tensor, batch: Batch, documents: Sequence[DocumentFeatures]
    ) -> tuple[Tensor, Tensor]:
        """Return the word nodes, and h' of eq. 6, which has no columns without a graph."""
        if self.config.graph == "entity":
            words = self.graph(tokens, batch.word_of_token, self._edges(batch, documents))
            return words, self.word_attention(context, words, owners_of(batch.words_per_sentence))
        words = word_means(tokens, batch.word_of_token)
        if self.config.graph == "none":
            return words, context[:, :0]
        terms = number_terms([d.text for d in documents], [d.word_spans for d in documents]).to(tokens.device)
        return words, self.term_graph(context, words, terms, batch.words_per_sentence, batch.sentences_per_document)


def _concatenated(scores: Mapping[str, list[Tensor]]) -> dict[str, Tensor]:
    return {name: torch.cat(parts) for name, parts in scores.items() if parts}
