"""What goes into the network, and what it hands to the heads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial

import torch
from torch import Tensor

from gnnrr.network.features import DocumentFeatures

_nothing = partial(torch.empty, 0)


@dataclass(frozen=True)
class Batch:
    """A `GraphCollator`'s batch. The tokens, words and sentences of all its documents lie end to end."""

    documents: Sequence[DocumentFeatures]
    input_ids: Tensor  # (tokens,)
    tokens_per_window: Tensor  # (windows,)
    tokens_per_sentence: Tensor  # (sentences,)
    words_per_sentence: Tensor  # (sentences,)
    sentences_per_document: Tensor  # (documents,)
    word_of_token: Tensor  # (tokens,), -1 for a special token
    edges: Tensor  # (2, edges), between words
    surface: Tensor  # (sentences, SURFACE_SIZE)
    cues: Tensor  # (sentences, CUE_SIZE)
    placement: Tensor  # (sentences, PLACEMENT_SIZE)
    encoder_states: Tensor | None = None  # (tokens, encoder size), from a cache
    encoded_layers: int | None = None  # if only the encoder's first layers made them

    def to(self, device: torch.device) -> "Batch":
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        moved: dict = {name: value.to(device) for name, value in values.items() if isinstance(value, Tensor)}
        return replace(self, **moved)


@dataclass(frozen=True)
class Reading:
    """What the network made of one document. Only `word_scores` is there if no head asked for the sentences."""

    document: DocumentFeatures  # with its mentions and cases
    word_scores: Mapping[str, Tensor]  # by head: what its `read_words` gave
    words: Tensor = field(default_factory=_nothing)  # (words, token size): the graph's nodes, eq. 5
    sentences: Tensor = field(default_factory=_nothing)  # (sentences, hidden size): s of eq. 3
    context: Tensor = field(default_factory=_nothing)  # h of eq. 6
    shifts: Tensor = field(default_factory=_nothing)  # e_lsp of eq. 1
    joined: Tensor = field(default_factory=_nothing)  # (sentences, joined size): e of eq. 7
    wording: Tensor = field(default_factory=_nothing)  # (sentences, wording size): its greatest over their tokens
    cases: Tensor = field(default_factory=_nothing)  # (cases, candidates, passage size): see `CaseReader`
    allowed: Tensor | None = None  # (sentences,): the only ones that a head may choose, if a rule narrows its choice
