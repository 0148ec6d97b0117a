"""Turn one document's sentences into sub-words, words and surface features."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from gnnrr.law.authorities.cases import CitedCase
from gnnrr.law.mentions import Mention, read_mentions
from gnnrr.law.roles import DEFAULT_CONVENTION, read_labels
from gnnrr.network.cues import placement_cues, sentence_cues
from gnnrr.text.layout import Layout
from gnnrr.text.normalising import Span, normalise
from gnnrr.text.sentences import split_sentences
from gnnrr.text.spans import place_sentences

if TYPE_CHECKING:
    from tokenizers import Encoding

PLACE_SIZE = 5
SURFACE_SIZE = PLACE_SIZE + 7
LEADING_NUMBER, OPENING_MARK, CLOSING_MARK = range(PLACE_SIZE + 3, PLACE_SIZE + 6)  # columns of `surface`
_IN_CAPITALS = re.compile(r"\b[A-Z]{2,}(?:[ .,&/-]+[A-Z]{2,})+\b|\b[A-Z]{5,}\b")  # and no short acronym alone
_LEADING_NUMBER = re.compile(r"\(?\d{1,3}[.)]")

Split = Callable[[list[str], bool], list["Encoding"]]  # see `DocumentEncoder.split_subwords`


@dataclass(frozen=True)
class DocumentFeatures:
    """One document, ready for the collator. Its tokens lie end to end, each window with its special tokens."""

    text: str
    spans: Sequence[Span]  # of its sentences
    input_ids: Tensor  # (tokens,)
    tokens_per_window: Tensor  # (windows,)
    tokens_per_sentence: Tensor  # (sentences,)
    word_of_token: Tensor  # (tokens,), -1 for a special token
    words_per_sentence: Tensor  # (sentences,), which may be 0
    word_spans: Tensor  # (words, 2), offsets in `text`
    surface: Tensor  # (sentences, SURFACE_SIZE)
    cues: Tensor  # (sentences, CUE_SIZE)
    placement: Tensor  # (sentences, PLACEMENT_SIZE)
    layout: Layout = field(default_factory=Layout)
    mentions: Sequence[Mention] | None = None  # None asks the model to find them
    cases: Sequence[CitedCase] | None = None  # those that it cites, once the model has linked its mentions
    targets: Mapping[str, Tensor] = field(default_factory=dict)  # by head
    encoder_states: Tensor | None = None  # (tokens, encoder size), from a cache
    convention: str = DEFAULT_CONVENTION  # whose output gives its roles

    @property
    def marked(self) -> list[bool]:
        """Whether marks or markup call each sentence a quotation."""
        return self.cues[:, 0].bool().tolist()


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


def without_shouting(sentence: str) -> str:
    """Put words in capitals in title case. A cased encoder knows "Dismissed", and reads "DISMISSED" as scraps."""
    return _IN_CAPITALS.sub(lambda words: words[0].title(), sentence)


def _special_tokens(split: Split) -> tuple[list[int], list[int]]:
    """The ids that the encoder expects before and after a window."""
    (sample,) = split(["a"], True)
    ids, special = sample.ids, sample.special_tokens_mask
    return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]


def extract_features(
    split: Split, text: str, spans: Sequence[Span], max_subwords: int, layout: Layout
) -> DocumentFeatures:
    """A sentence longer than `max_subwords` is cut into windows of equal length; none of it is dropped."""
    normal = normalise(text)
    flat = normal.flat
    bounds = normal.from_original(spans).tolist()
    starts = [start + flat.startswith(" ", start, end) for start, end in bounds]
    sentences = [flat[start:end].strip() for start, end in bounds]
    encodings, (opening, closing) = split(sentences, False), _special_tokens(split)
    room = max_subwords - len(opening) - len(closing)

    input_ids: list[int] = []
    is_special: list[bool] = []
    tokens_per_window, tokens_per_sentence = [], []
    for ids in (encoding.ids for encoding in encodings):
        windows = max(1, math.ceil(len(ids) / room))
        for window in range(windows):
            part = ids[len(ids) * window // windows : len(ids) * (window + 1) // windows]
            input_ids += opening + part + closing
            is_special += [True] * len(opening) + [False] * len(part) + [True] * len(closing)
            tokens_per_window.append(len(opening) + len(part) + len(closing))
        tokens_per_sentence.append(sum(tokens_per_window[-windows:]))

    owners = np.repeat(np.arange(len(sentences)), [len(encoding) for encoding in encodings])
    words = np.fromiter(chain.from_iterable(encoding.word_ids for encoding in encodings), np.int64)
    offsets = np.fromiter(chain.from_iterable(chain.from_iterable(e.offsets for e in encodings)), np.int64)
    offsets = offsets.reshape(-1, 2) + np.array(starts)[owners, None]
    first = (np.diff(words, prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0)
    word_of_token = np.full(len(input_ids), -1)
    word_of_token[~np.array(is_special)] = first.cumsum() - 1
    word_spans = np.stack([offsets[first, 0], offsets[np.roll(first, -1), 1]], axis=1)

    cues = sentence_cues(normal, bounds, sentences, layout)
    return DocumentFeatures(
        text=text,
        spans=spans,
        input_ids=torch.from_numpy(np.array(input_ids, dtype=np.int64)),
        tokens_per_window=torch.tensor(tokens_per_window),
        tokens_per_sentence=torch.tensor(tokens_per_sentence),
        word_of_token=torch.from_numpy(word_of_token),
        words_per_sentence=torch.from_numpy(np.bincount(owners[first], minlength=len(sentences))),
        word_spans=torch.from_numpy(normal.to_original(word_spans)),
        surface=with_places(torch.tensor([_typography(sentence) for sentence in sentences])),
        cues=cues,
        placement=placement_cues(normal, bounds, sentences, cues[:, 0].bool().tolist(), layout),
        layout=layout,
    )


class DocumentEncoder:
    """A subclass has these settings, and says how to `split_subwords`."""

    roles: list[str]
    max_subwords: int
    fold_capitals: bool

    def split_subwords(self, sentences: list[str], add_special_tokens: bool) -> list["Encoding"]:
        """An `Encoding` of `tokenizers` for each. A judgment that mentions "[SEP]" means the five characters."""
        raise NotImplementedError

    def _split(self, sentences: list[str], add_special_tokens: bool) -> list["Encoding"]:
        shown = list(map(without_shouting, sentences)) if self.fold_capitals else sentences
        return self.split_subwords(shown, add_special_tokens)

    def encode(
        self,
        text: str | None = None,
        sentences: Sequence | None = None,
        mentions: Sequence | None = None,
        labels: Sequence | None = None,
        layout: Layout | None = None,
    ) -> DocumentFeatures:
        """Prepare one document for a `GraphCollator`. The arguments are those of `GnnrrProcessor.__call__`."""
        if sentences is not None and isinstance(text, str | None):
            text, placed = place_sentences(sentences, text)
            spans = [(sentence.start, sentence.end) for sentence in placed]
        elif isinstance(text, str):
            spans = split_sentences(text)
        else:
            raise TypeError(f"a document is a string or a list of sentences, not {type(text).__name__}")
        if not spans:
            raise ValueError("the document is empty: it has no sentence to label")
        return replace(
            extract_features(self._split, text, spans, self.max_subwords, layout or Layout()),
            mentions=None if mentions is None else read_mentions(mentions, text),
            targets={} if labels is None else {"role": torch.tensor(read_labels(labels, self.roles, len(spans)))},
        )
