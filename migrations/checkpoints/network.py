"""The released network: today's parts under their old names, with the old links, cues, lexicon and brief."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import torch
from torch import Tensor, nn

from gnnrr.law.outcomes import OUTCOMES, TREATMENTS
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.law.sides import LINK_TYPES, SPEAKS
from gnnrr.migrations.checkpoints.entities import find_mentions
from gnnrr.migrations.checkpoints.findings import released_findings
from gnnrr.migrations.checkpoints.lexicon import Lexicon
from gnnrr.migrations.checkpoints.patterns import CITATION, VERSUS
from gnnrr.migrations.checkpoints.quotations import Quotations
from gnnrr.network.batch import Batch, Reading
from gnnrr.network.cues import CUE_SIZE, ENTITY_TYPES, entity_cues
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.known import make_head
from gnnrr.network.heads.role import RoleHead
from gnnrr.network.network import TAGGER, Network
from gnnrr.text.normalising import BLANK_LINE, LINE_BREAK, normalise

_ARGUMENTS = ("ARG_PETITIONER", "ARG_RESPONDENT")
_SPEAKER_MARGIN, _SPEAKER_LEAN, _SPEAKER_REACH = 2.0, 0.5, 40
# Each of the brief's linear models: its features with the bias, and its classes.
_FITTED = {"outcome_head": (42, len(OUTCOMES)), "holding_head": (20, 1), "treatment_head": (49, len(TREATMENTS))}


def favour_speakers(logits: Tensor, speaks: Tensor, roles: Sequence[str]) -> Tensor:
    """Give an argument to the side that last spoke. `speaks` is (sentences, 2): whether each side is named so."""
    if not set(_ARGUMENTS) <= set(roles):
        return logits
    columns = [roles.index(role) for role in _ARGUMENTS]
    scores, side = logits[:, columns], speaks - speaks.flip(1)  # 1 for a side that speaks alone, and -1 for the other
    places = torch.arange(len(logits), device=logits.device)
    last = torch.where(speaks.any(1), places, -1).cummax(0).values
    goes_on = (last >= 0) & (places - last <= _SPEAKER_REACH)
    leaning = scores + _SPEAKER_LEAN * side[last] * goes_on[:, None]
    named = torch.where(side > 0, scores.amax(1, keepdim=True), scores.amin(1, keepdim=True) - _SPEAKER_MARGIN)
    return logits.index_copy(1, torch.tensor(columns, device=logits.device), torch.where(side != 0, named, leaning))


class SpeakersRoleHead(RoleHead):
    def forward(self, reading: Reading) -> Tensor:
        logits, document = super().forward(reading), reading.document
        speaks = entity_cues(document.mentions or (), document.word_spans, document.words_per_sentence, SPEAKS)
        return logits if self.training else favour_speakers(logits, speaks.to(logits.device), self.roles)


def _text_cues(document: DocumentFeatures) -> Tensor:
    """Three of the cues were read by other rules. The stock phrases are today's."""
    normal = normalise(document.text)
    spans, sentences = normal.from_original(document.spans).tolist(), normal.pieces(document.spans)
    quoted = Quotations(normal.text.replace(BLANK_LINE, LINE_BREAK), spans, sentences, ()).flags()
    found = [[bool(pattern.search(sentence)) for pattern in (CITATION, VERSUS)] for sentence in sentences]
    return torch.cat(
        [torch.tensor(quoted)[:, None], document.cues[:, 1:2], torch.tensor(found), document.cues[:, 4:]], 1
    )


class ReleasedNetwork(Network):
    config: Any
    find = staticmethod(released_findings)

    def add_cue_layers(self) -> None:
        config = self.config
        self.cued_types = ENTITY_TYPES + LINK_TYPES if config.rules_version >= 2 else ENTITY_TYPES
        if config.sentence_cues:
            self.cues = nn.Linear(CUE_SIZE + len(self.cued_types), config.hidden_size, bias=False)
        if config.lexicon_size:
            self.lexicon = Lexicon(config.lexicon_size, config.lexicon_roles)
            self.lexical = nn.Linear(config.lexicon_roles, config.hidden_size, bias=False)

    def add_heads(self) -> None:
        """`heads` is a plain dictionary, so that only the names below are those of the weights."""
        config = self.config
        heads: dict[str, Any] = {name: make_head(name, config) for name in config.head_weights}
        if config.sentence_cues and config.rules_version >= 2:
            heads["role"] = SpeakersRoleHead(config)
        self.heads, outputs = heads, dict(heads["role"].outputs)
        default = outputs.pop(DEFAULT_CONVENTION)
        self.role_classifier, self.role_crf = default.role_classifier, default.role_crf
        self.conventions = nn.ModuleDict(outputs)
        if config.label_shift:
            self.shift_classifier, self.shift_crf = heads["shift"].classifier, heads["shift"].shift_crf
        self.contrastive, self.tagger = heads.get("contrastive"), heads.get(TAGGER)
        if config.brief_heads:
            self.brief_head = nn.ModuleDict({"classifier": nn.Linear(config.joined_size, 2 + len(OUTCOMES))})
            for name, shape in _FITTED.items():
                self.add_module(name, nn.Module())
                self.get_submodule(name).register_buffer("weights", torch.zeros(shape))

    def train(self, mode: bool = True) -> Self:
        for head in self.heads.values():
            head.train(mode)
        return super().train(mode)

    def link(self, document: DocumentFeatures, word_scores: Mapping[str, Tensor]) -> DocumentFeatures:
        if document.mentions is not None:
            return replace(document, cases=[])  # which tells the findings that the caller gave the mentions
        tagged = self.tagged(document, word_scores) if self.config.entity_types else None
        return replace(document, mentions=find_mentions(document.text, tagged, self.config.rules_version))

    def with_cues(self, sentences: Tensor, batch: Batch, documents: Sequence[DocumentFeatures]) -> Tensor:
        if self.config.sentence_cues:
            types = (
                entity_cues(d.mentions or (), d.word_spans, d.words_per_sentence, self.cued_types) for d in documents
            )
            cues = torch.cat([torch.cat(list(map(_text_cues, documents))), torch.cat(list(types))], dim=1)
            sentences = sentences + self.cues(self.config.cue_gain * cues.to(sentences))
        if self.config.lexicon_size:
            scores = self.lexicon(batch.input_ids, batch.tokens_per_sentence)
            sentences = sentences + self.lexical(self.config.lexicon_gain * scores.to(sentences.dtype))
        return sentences
