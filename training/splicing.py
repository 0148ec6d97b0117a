"""Make a new document of runs of others' sentences, without tokenising or encoding them again."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from gnnrr.network.features import PLACE_SIZE, DocumentFeatures, with_places
from gnnrr.network.ragged import shift_words

_SEPARATOR = "\n\n"


def _within(lengths: Tensor, sentences: slice) -> slice:
    return slice(int(lengths[: sentences.start].sum()), int(lengths[: sentences.stop].sum()))


def excerpt(document: DocumentFeatures, start: int, stop: int) -> DocumentFeatures:
    """Sentences `start` to `stop` of a labelled document, as a document of their own."""
    assert document.labels is not None
    sentences = slice(start, stop)
    tokens, words = _within(document.tokens_per_sentence, sentences), _within(document.words_per_sentence, sentences)
    window_ends, spans = document.tokens_per_window.cumsum(0), document.word_spans[words]
    first, last = (int(spans.min()), int(spans.max())) if len(spans) else (0, 0)
    mentions = document.mentions and [
        replace(mention, start=mention.start - first, end=mention.end - first)
        for mention in document.mentions
        if first <= mention.start and mention.end <= last
    ]
    return DocumentFeatures(
        text=document.text[first:last],
        input_ids=document.input_ids[tokens],
        tokens_per_window=document.tokens_per_window[(window_ends > tokens.start) & (window_ends <= tokens.stop)],
        tokens_per_sentence=document.tokens_per_sentence[sentences],
        word_of_token=(document.word_of_token[tokens] - words.start).clamp(min=-1),
        words_per_sentence=document.words_per_sentence[sentences],
        word_spans=spans - first,
        surface=with_places(document.surface[sentences, PLACE_SIZE:]),
        cues=document.cues[sentences],
        mentions=mentions,
        labels=document.labels[sentences],
        encoder_states=None if document.encoder_states is None else document.encoder_states[tokens],
        lexical_scores=None if document.lexical_scores is None else document.lexical_scores[sentences],
        marks=None if document.marks is None else document.marks[sentences],
        convention=document.convention,
    )


def join(parts: Sequence[DocumentFeatures]) -> DocumentFeatures:
    """One document of labelled parts whose mentions are known."""
    shifted, offset, first_word = [], 0, 0
    for part in parts:
        shifted.append(
            replace(
                part,
                word_of_token=shift_words(part.word_of_token, first_word),
                word_spans=part.word_spans + offset,
                mentions=[replace(m, start=m.start + offset, end=m.end + offset) for m in part.mentions or ()],
            )
        )
        offset, first_word = offset + len(part.text) + len(_SEPARATOR), first_word + len(part.word_spans)
    names = [name for name, value in vars(parts[0]).items() if isinstance(value, Tensor)]
    tensors = {name: torch.cat([getattr(part, name) for part in shifted]) for name in names}
    tensors["surface"] = with_places(tensors["surface"][:, PLACE_SIZE:])
    mentions = [mention for part in shifted for mention in part.mentions or ()]
    text = _SEPARATOR.join(part.text for part in parts)
    return DocumentFeatures(text=text, mentions=mentions, convention=parts[0].convention, **tensors)
