"""The network's parts, and its steps from sub-words to each role's score: read, link, classify.

Equation numbers are the paper's. Nothing here imports transformers, so that `runtime/` can start without it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn

from gnnrr.data_collator import entity_edges
from gnnrr.law.links.entities import find_mentions
from gnnrr.law.links.sides import LINK_TYPES
from gnnrr.law.mentions import Mention
from gnnrr.law.outcomes import OUTCOMES, TREATMENTS
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.network.contrastive import ContrastiveLoss
from gnnrr.network.crf import DocumentCRF
from gnnrr.network.cues import CUE_SIZE, cued_types, entity_cues, favour_speakers
from gnnrr.network.graph import WordGraph, WordToSentenceAttention
from gnnrr.network.heads import HOLDING_FEATURES, OUTCOME_FEATURES, TREATMENT_FEATURES, BriefHead, FittedHead, RoleHead
from gnnrr.network.heterogeneous import HeterogeneousGraph, number_terms
from gnnrr.network.layers import BiLSTM, LabelShiftEncoder
from gnnrr.network.lexicon import Lexicon
from gnnrr.network.ragged import cut_pieces, owners_of, word_means
from gnnrr.network.sentence_encoder import SentenceEncoder
from gnnrr.network.tagger import EntityTagger
from gnnrr.text.normalising import normalise

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

_PIECE_TOKENS = 32768

Tagged = tuple[int, int, str]  # an entity's start, end and type


@dataclass(frozen=True)
class _Words:
    """A batch's words, which lie end to end."""

    of_token: Tensor  # (tokens,), -1 for a special token
    spans: Tensor  # (words, 2), in their own document's text
    per_sentence: Tensor  # (sentences,)

    def by_document(self, sentences_per_document: Tensor) -> tuple[Sequence[Tensor], Sequence[Tensor]]:
        """Each document's `spans` and `per_sentence`."""
        counts = self.per_sentence.split(sentences_per_document.tolist())
        return self.spans.split([int(count.sum()) for count in counts]), counts


@dataclass(frozen=True)
class _Reading:
    tokens: Tensor  # w of eq. 2
    sentences: Tensor  # s of eq. 3
    tagged: list[list[Tagged]]  # each document's entities, if the tagger was asked for them


@dataclass(frozen=True)
class Classified:
    """The sentences of all documents lie end to end."""

    logits: Tensor  # (sentences, roles): the CRF's emissions
    mentions: list[Sequence[Mention]]  # each document's, as given or as found
    brief_logits: Tensor | None
    sentences: Tensor  # s of eq. 3
    context: Tensor  # h
    shift_states: Tensor | None  # of eq. 1
    joined: Tensor  # e of eq. 7
    cues: Tensor | None


class Network(nn.Module):
    """All of GNNRR above its encoder. A subclass has a `config`, calls `add_parts`, and says how to `encode`."""

    config: Any  # a `GnnrrConfig`, or its values
    role_classifier: nn.Linear

    def add_parts(self, config: "GnnrrConfig", plain: bool = False) -> None:
        """`plain` is for labelling only, and leaves torch-geometric out of the word graph."""
        self.sentence_encoder = SentenceEncoder(config)
        if config.sentence_cues:
            self.cues = nn.Linear(CUE_SIZE + len(cued_types(config.rules_version)), config.hidden_size, bias=False)
        if config.lexicon_size:
            self.lexicon = Lexicon(config.lexicon_size, config.lexicon_roles)
            self.lexical = nn.Linear(config.lexicon_roles, config.hidden_size, bias=False)
        self.norm = nn.Sequential(nn.GELU(), nn.LayerNorm(config.hidden_size)) if config.sentence_residual else None
        self.dropout = nn.Dropout(config.dropout)
        self.context = BiLSTM(config.hidden_size, config.sentence_lstm_size)
        width = 2 * config.sentence_lstm_size
        if config.graph == "entity":
            self.graph = WordGraph(config, plain)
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
        if config.sentence_residual:
            width += config.hidden_size
        self.role_classifier = nn.Linear(width, len(config.roles))
        self.role_crf = DocumentCRF(len(config.roles))
        self.conventions = nn.ModuleDict(
            {name: RoleHead(width, len(config.roles)) for name in config.conventions or ()}
        )
        if config.brief_heads:
            self.brief_head = BriefHead(width)
            self.outcome_head = FittedHead(OUTCOME_FEATURES, len(OUTCOMES))
            self.holding_head = FittedHead(HOLDING_FEATURES, 1)
            self.treatment_head = FittedHead(TREATMENT_FEATURES, len(TREATMENTS))
        if config.contrastive:
            self.contrastive = ContrastiveLoss(config, width)
        if config.entity_types:
            self.tagger = EntityTagger(config)

    def encode(self, input_ids: Tensor, tokens_per_window: Tensor) -> Tensor:
        """(tokens,), (windows,) -> (tokens, encoder size)."""
        raise NotImplementedError

    def role_head(self, convention: str = DEFAULT_CONVENTION) -> Any:
        """What holds that convention's `role_classifier` and `role_crf`. A model with one head uses it for all."""
        if convention == DEFAULT_CONVENTION or not self.conventions:
            return self
        if convention not in self.conventions:
            known = ", ".join([DEFAULT_CONVENTION, *self.conventions])
            raise ValueError(f"unknown convention {convention!r}; this model has {known}")
        return self.conventions[convention]

    def _tag(self, text: str, states: Tensor, words: _Words) -> list[Tagged]:
        """The tagger's spans in one piece of a document."""
        if not len(words.spans):
            return []
        offset, means = int(words.spans.min()), word_means(states.detach(), words.of_token)
        normal = normalise(text[offset : int(words.spans.max())])
        spans = self.tagger.tag(normal, means, words.spans - offset, words.per_sentence)
        return [(offset + start, offset + end, kind) for start, end, kind in spans]

    def _read(
        self,
        input_ids: Tensor,
        tokens_per_window: Tensor,
        tokens_per_sentence: Tensor,
        lengths: Tensor,
        words: _Words,
        surface: Tensor,
        untagged: Sequence[str | None],
        encoder_states: Tensor | None,
    ) -> _Reading:
        """Step 1: each sentence by itself (eq. 2-3), and the entities of each text in `untagged`.

        The encoder's states are wide, so a long document goes through in pieces, and only what is made of them stays.
        """
        if encoder_states is None and len(input_ids) <= _PIECE_TOKENS:
            encoder_states = self.encode(input_ids, tokens_per_window)
        read, tagged = [], [list[Tagged]() for _ in untagged]
        for piece in cut_pieces(lengths, tokens_per_sentence, tokens_per_window, words.per_sentence, _PIECE_TOKENS):
            if encoder_states is None:
                states = self.encode(input_ids[piece.tokens], tokens_per_window[piece.windows])
            else:
                states = encoder_states[piece.tokens].to(self.role_classifier.weight.dtype)
            read.append(self.sentence_encoder(states, tokens_per_sentence[piece.sentences], surface[piece.sentences]))
            if self.config.entity_types and (text := untagged[piece.document]) is not None:
                numbers = (words.of_token[piece.tokens] - piece.words.start).clamp(min=-1)
                own = _Words(numbers, words.spans[piece.words], words.per_sentence[piece.sentences])
                tagged[piece.document] += self._tag(text, states, own)
        tokens, sentences = (torch.cat(parts) for parts in zip(*read, strict=True))
        return _Reading(tokens, sentences, tagged)

    def _link(
        self,
        texts: Sequence[str],
        given: Sequence[Sequence[Mention] | None],
        tagged: Sequence[list[Tagged]],
        word_spans: Sequence[Tensor],
    ) -> tuple[list[Sequence[Mention]], Tensor]:
        """Step 2: every document's mentions, and the edges of those that the collator was not given."""
        mentions, edges, first_word = [], [], 0
        for text, known, spans, words in zip(texts, given, tagged, word_spans, strict=True):
            found = []
            if known is None:
                found = find_mentions(text, spans if self.config.entity_types else None, self.config.rules_version)
            mentions.append(known or found)
            edges.append(first_word + entity_edges(found, words, self.config.entity_edges))
            first_word += len(words)
        return mentions, torch.cat(edges, dim=1)

    def _with_hints(self, sentences: Tensor, cues: Tensor | None, lexical_scores: Tensor | None) -> Tensor:
        """Ours, not the paper's: add what the cues and the lexicon say of each sentence to its vector."""
        if cues is not None:
            sentences = sentences + self.cues(self.config.cue_gain * cues.to(sentences.dtype))
        if lexical_scores is not None:
            sentences = sentences + self.lexical(self.config.lexicon_gain * lexical_scores.to(sentences.dtype))
        return self.dropout(sentences if self.norm is None else self.norm(sentences))

    def _read_graph(
        self, context: Tensor, tokens: Tensor, words: _Words, edges: Tensor, texts: Sequence[str], lengths: Tensor
    ) -> Tensor | None:
        """h' of eq. 6, or what HeterSum's graph makes of the sentences."""
        if self.config.graph == "entity":
            nodes = self.graph(tokens, words.of_token, edges)
            return self.word_attention(context, nodes, owners_of(words.per_sentence))
        if self.config.graph == "heterogeneous":
            terms = number_terms(texts, words.by_document(lengths)[0]).to(tokens.device)
            return self.term_graph(context, word_means(tokens, words.of_token), terms, words.per_sentence, lengths)
        return None

    def role_scores(
        self, joined: Tensor, cues: Tensor | None, lengths: Tensor, convention: str = DEFAULT_CONVENTION
    ) -> Tensor:
        """The CRF's emissions (eq. 8)."""
        logits = self.role_head(convention).role_classifier(self.dropout(joined)).float()
        if cues is None or self.config.rules_version < 2 or self.training:
            return logits
        return favour_speakers(logits, cues[:, -len(LINK_TYPES) :], lengths, self.config.roles)

    def classify(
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
        encoder_states: Tensor | None = None,
        lexical_scores: Tensor | None = None,
        convention: str = DEFAULT_CONVENTION,
    ) -> Classified:
        """Steps 1 to 3, on a `GraphCollator`'s batch."""
        config, lengths = self.config, sentences_per_document
        words = _Words(word_of_token, word_spans, words_per_sentence)

        untagged = [text if known is None else None for text, known in zip(texts, mentions, strict=True)]
        sizes = tokens_per_window, tokens_per_sentence, lengths
        reading = self._read(input_ids, *sizes, words, surface, untagged, encoder_states)

        own_spans, own_words = words.by_document(lengths)
        linked, found_edges = self._link(texts, mentions, reading.tagged, own_spans)
        edges = torch.cat([edges, found_edges.to(edges.device)], dim=1)

        # Step 3: classify each sentence in its document.
        all_cues = None
        if config.sentence_cues:
            cued = partial(entity_cues, types=cued_types(config.rules_version))
            types = torch.cat(list(map(cued, linked, own_spans, own_words)))
            all_cues = torch.cat([cues, types.to(cues.device)], dim=1)
        if config.lexicon_size and lexical_scores is None:
            lexical_scores = self.lexicon(input_ids, tokens_per_sentence)
        sentences = self._with_hints(reading.sentences, all_cues, lexical_scores if config.lexicon_size else None)
        context = self.context(sentences, lengths)
        from_graph = self._read_graph(context, reading.tokens, words, edges, texts, lengths)
        shift_states = self.shift_encoder(sentences, lengths) if config.label_shift else None  # eq. 1
        parts = shift_states, context, from_graph, sentences if config.sentence_residual else None
        joined = torch.cat([part for part in parts if part is not None], dim=-1)  # eq. 7
        logits = self.role_scores(joined, all_cues, lengths, convention)
        brief_logits = self.brief_head(self.dropout(joined)) if config.brief_heads else None
        return Classified(logits, linked, brief_logits, sentences, context, shift_states, joined, all_cues)
