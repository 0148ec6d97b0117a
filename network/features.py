"""Turn one document's sentences into sub-words, words and surface features."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from gnnrr.law.mentions import Mention
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.network.cues import sentence_cues
from gnnrr.text.normalising import Span, normalise

PLACE_SIZE = 5
SURFACE_SIZE = PLACE_SIZE + 7
_LEADING_NUMBER = re.compile(r"\(?\d{1,3}[.)]")


@dataclass(frozen=True)
class DocumentFeatures:
    """One document, ready for the collator. Its tokens lie end to end, each window with its special tokens."""

    text: str
    input_ids: Tensor  # (tokens,)
    tokens_per_window: Tensor  # (windows,)
    tokens_per_sentence: Tensor  # (sentences,)
    word_of_token: Tensor  # (tokens,), -1 for a special token
    words_per_sentence: Tensor  # (sentences,), which may be 0
    word_spans: Tensor  # (words, 2), offsets in `text`
    surface: Tensor  # (sentences, SURFACE_SIZE)
    cues: Tensor  # (sentences, CUE_SIZE)
    mentions: Sequence[Mention] | None = None  # None asks the model to find them
    labels: Tensor | None = None  # (sentences,)
    encoder_states: Tensor | None = None  # (tokens, encoder size), from a cache
    lexical_scores: Tensor | None = None  # (sentences, roles), in training: from a lexicon that has not seen it
    marks: Tensor | None = None  # (sentences, 3), in training: the labels of `network/heads.py`
    convention: str = DEFAULT_CONVENTION  # whose output gives its roles


def with_places(traits: Tensor) -> Tensor:
    """(sentences, features): put each sentence's place in the document before its own `traits`."""
    index = torch.arange(len(traits), dtype=torch.float64)
    place, remaining = (index + 0.5) / len(traits), index.flip(0)
    ends = index.log1p() / 2 - 2, remaining.log1p() / 2 - 2, (-remaining / 5).exp()
    return torch.cat([torch.stack([2 * place - 1, (2 * math.pi * place).cos(), *ends], dim=1).float(), traits], dim=1)


def _typography(sentence: str) -> list[float]:
    """What an uncased encoder cannot see, each on a scale of about 1."""
    size = max(len(sentence), 1)
    return [
        math.log(size) - 4.5,
        2 * sum(map(str.isupper, sentence)) / size,
        4 * sum(map(str.isdigit, sentence)) / size,
        float(bool(_LEADING_NUMBER.match(sentence))),
        float(sentence.startswith('"')),
        float('"' in sentence[-2:]),
        float(sentence[:1].islower()),
    ]


def _special_tokens(tokenizer: PreTrainedTokenizerBase) -> tuple[list[int], list[int]]:
    """The ids that the encoder expects before and after a window."""
    sample = tokenizer("a", return_special_tokens_mask=True)
    ids, special = sample["input_ids"], sample["special_tokens_mask"]
    return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]


def extract_features(
    tokenizer: PreTrainedTokenizerBase, text: str, spans: Sequence[Span], max_subwords: int
) -> DocumentFeatures:
    """A sentence longer than `max_subwords` is cut into windows of equal length; none of it is dropped."""
    normal = normalise(text)
    flat = normal.flat
    bounds = normal.from_original(spans).tolist()
    starts = [start + flat.startswith(" ", start, end) for start, end in bounds]
    sentences = [flat[start:end].strip() for start, end in bounds]
    # A judgment that mentions "[SEP]" means the five characters.
    encodings = tokenizer(sentences, add_special_tokens=False, split_special_tokens=True, verbose=False).encodings
    opening, closing = _special_tokens(tokenizer)
    room = max_subwords - len(opening) - len(closing)

    input_ids: list[int] = []
    tokens_per_window, tokens_per_sentence, words_per_sentence = [], [], []
    word_of_token, word_spans = [], []
    word_count = 0
    for encoding, start in zip(encodings, starts, strict=True):
        ids, word_ids = encoding.ids, np.array(encoding.word_ids, dtype=np.int64)
        first, last = np.diff(word_ids, prepend=-1) != 0, np.diff(word_ids, append=-1) != 0
        offsets = np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2) + start
        word_spans.append(np.stack([offsets[first, 0], offsets[last, 1]], axis=1))
        words = word_count + first.cumsum() - 1
        words_per_sentence.append(int(first.sum()))
        word_count += words_per_sentence[-1]

        windows = max(1, math.ceil(len(ids) / room))
        for window in range(windows):
            part = slice(len(ids) * window // windows, len(ids) * (window + 1) // windows)
            window_ids = [*opening, *ids[part], *closing]
            input_ids += window_ids
            tokens_per_window.append(len(window_ids))
            word_of_token += [np.full(len(opening), -1), words[part], np.full(len(closing), -1)]
        tokens_per_sentence.append(sum(tokens_per_window[-windows:]))

    return DocumentFeatures(
        text=text,
        input_ids=torch.tensor(input_ids),
        tokens_per_window=torch.tensor(tokens_per_window),
        tokens_per_sentence=torch.tensor(tokens_per_sentence),
        word_of_token=torch.from_numpy(np.concatenate(word_of_token)),
        words_per_sentence=torch.tensor(words_per_sentence),
        word_spans=torch.from_numpy(normal.to_original(np.concatenate(word_spans))),
        surface=with_places(torch.tensor([_typography(sentence) for sentence in sentences])),
        cues=sentence_cues(normal, bounds, sentences),
    )
