"""Make a new document of runs of others' sentences, without tokenising or encoding them again.

It keeps only the targets that hold for a sentence in any document, such as its role.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from gnnrr.network.features import PLACE_SIZE, DocumentFeatures, with_places
from gnnrr.network.heads.base import HEAD_CLASSES
from gnnrr.network.ragged import shift_words

_SEPARATOR = "\n\n"


def _within(lengths: Tensor, sentences: slice) -> slice:
    return slice(int(lengths[: sentences.start].sum()), int(lengths[: sentences.stop].sum()))


def _moved(document: DocumentFeatures, offset: int, first_word: int) -> DocumentFeatures:
    return replace(
        document,
        spans=[(start + offset, end + offset) for start, end in document.spans],
        word_of_token=shift_words(document.word_of_token, first_word),
        word_spans=document.word_spans + offset,
        mentions=[replace(one, start=one.start + offset, end=one.end + offset) for one in document.mentions or ()],
    )


def excerpt(document: DocumentFeatures, start: int, stop: int) -> DocumentFeatures:
    """Return sentences `start` to `stop` of a linked document, as a document of their own."""
    sentences = slice(start, stop)
    tokens = _within(document.tokens_per_sentence, sentences)
    words = _within(document.words_per_sentence, sentences)
    window_ends = document.tokens_per_window.cumsum(0)
    first = document.spans[start][0]
    last = max(end for _, end in document.spans[sentences])
    part = DocumentFeatures(
        text=document.text[first:last],
        spans=document.spans[sentences],
        input_ids=document.input_ids[tokens],
        tokens_per_window=document.tokens_per_window[(window_ends > tokens.start) & (window_ends <= tokens.stop)],
        tokens_per_sentence=document.tokens_per_sentence[sentences],
        word_of_token=document.word_of_token[tokens],
        words_per_sentence=document.words_per_sentence[sentences],
        word_spans=document.word_spans[words],
        surface=with_places(document.surface[sentences, PLACE_SIZE:]),
        cues=document.cues[sentences],
        placement=document.placement[sentences],
        mentions=[one for one in document.mentions or () if first <= one.start and one.end <= last],
        cases=[],
        targets={name: target[sentences] for name, target in document.targets.items() if HEAD_CLASSES[name].is_local},
        encoder_states=None if document.encoder_states is None else document.encoder_states[tokens],
        convention=document.convention,
    )
    return _moved(part, -first, -words.start)


def join(parts: Sequence[DocumentFeatures]) -> DocumentFeatures:
    """Return one document of excerpts. A head is taught only if every one of them has its target."""
    moved = []
    offset = first_word = 0
    for part in parts:
        moved.append(_moved(part, offset, first_word))
        offset += len(part.text) + len(_SEPARATOR)
        first_word += len(part.word_spans)
    names = [name for name, value in vars(parts[0]).items() if isinstance(value, Tensor)]
    tensors: dict = {name: torch.cat([getattr(part, name) for part in moved]) for name in names}
    tensors["surface"] = with_places(tensors["surface"][:, PLACE_SIZE:])
    taught = [name for name in parts[0].targets if all(name in part.targets for part in parts)]
    return replace(
        parts[0],
        text=_SEPARATOR.join(part.text for part in parts),
        spans=[span for part in moved for span in part.spans],
        mentions=[mention for part in moved for mention in part.mentions or ()],
        targets={name: torch.cat([part.targets[name] for part in parts]) for name in taught},
        **tensors,
    )
