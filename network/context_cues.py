"""Cues that a sentence takes from the rest of its document: whose side is speaking, and what stood before it.

An LSTM could remember those by itself, but a thousand judgments are too few to teach it over long passages.
"""

import torch
from torch import Tensor

from gnnrr.law.mentions import to_normal, to_original
from gnnrr.law.sides import LINK_TYPES, find_links
from gnnrr.network.cues import CUE_SIZE, ENTITY_TYPES, FOLLOWS_COLON, OPENS_PARAGRAPH, entity_cues
from gnnrr.network.features import CLOSING_MARK, LEADING_NUMBER, OPENING_MARK, DocumentFeatures
from gnnrr.text.normalising import normalise

_SPANS = (8, 60)  # sentences, over which a cue's trace fades to 1/e
_TRACE_GAIN = 0.5
_AUTHORITIES = [ENTITY_TYPES.index("PRECEDENT"), ENTITY_TYPES.index("PROVISION")]
_STRUCTURE_SIZE = 7
_TRACED_SIZE = CUE_SIZE + len(_AUTHORITIES) + len(LINK_TYPES) + 2 * _STRUCTURE_SIZE
CONTEXT_CUE_SIZE = len(LINK_TYPES) + _STRUCTURE_SIZE + len(_SPANS) * _TRACED_SIZE


def traces(flags: Tensor) -> Tensor:
    """(sentences, flags) -> (sentences, spans * flags): 1 where a flag is set, fading over the sentences after it."""
    places = torch.arange(len(flags), dtype=torch.float32)[:, None]
    since = places - torch.where(flags > 0, places, -torch.inf).cummax(0).values
    return torch.cat([(-since / span).exp() for span in _SPANS], dim=1)


def _sides(document: DocumentFeatures) -> Tensor:
    normal = normalise(document.text)
    named = to_normal(normal, [mention for mention in document.mentions or () if mention.keys])
    links = to_original(normal, find_links(normal, named))
    return entity_cues(links, document.word_spans, document.words_per_sentence, LINK_TYPES)


def _structure(document: DocumentFeatures) -> Tensor:
    """Return the flags that show where a quotation starts and ends, such as a number that is not the court's own."""
    is_marked = document.cues[:, 0]
    is_own_number = document.placement[:, OPENS_PARAGRAPH]
    is_other_number = document.surface[:, LEADING_NUMBER] * (1 - is_own_number)
    marks = document.surface[:, OPENING_MARK], document.surface[:, CLOSING_MARK]
    follows_colon = document.placement[:, FOLLOWS_COLON]
    return torch.stack([is_marked, 1 - is_marked, *marks, follows_colon, is_own_number, is_other_number], dim=1)


def context_cues(document: DocumentFeatures, entities: Tensor) -> Tensor:
    """Return (sentences, CONTEXT_CUE_SIZE) for a linked document. `entities` are its `entity_cues`."""
    sides = _sides(document)
    structure = _structure(document)
    before = traces(torch.cat([document.cues, entities[:, _AUTHORITIES], sides, structure], dim=1))
    after = traces(structure.flip(0)).flip(0)
    return torch.cat([sides, structure, _TRACE_GAIN * before, _TRACE_GAIN * after], dim=1)
