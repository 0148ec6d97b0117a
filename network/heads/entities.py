"""A legal entity tagger that reads the states which the encoder has already made for the roles."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import Example, Head, Labels, Scores
from gnnrr.network.layers import BiLSTM
from gnnrr.network.ragged import length_buckets, owners_of, starts_of
from gnnrr.network.scoring import score_entities
from gnnrr.text.normalising import BLANK_LINE, LINE_BREAK, NormalText, code_points, normalise
from gnnrr.text.spans import checked_span

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

SHAPE_SIZE = 10
# The tagger reads a document in passages of about this many words, as long as the cause titles it learnt from.
_PASSAGE = 500
_TRAINING_PASSAGES = (30, 150, _PASSAGE)  # so that it learns to start afresh, and to read on
_SURELY_OUTSIDE = 0.9999
_TRAILING_MARKS = re.compile(r"[.)\]][.,;:\"'”’]+$")

# Tag 0 is outside any entity. Each type then has four: its first, inner, last and only word.
FIRST, INNER, LAST, ONLY = range(4)


def tag_of(kind: int, place: int) -> int:
    return 1 + 4 * kind + place


def word_shapes(normal: NormalText, word_spans: Tensor, words_per_sentence: Tensor) -> Tensor:
    """(words, SHAPE_SIZE): the capitals, digits, spacing and line breaks that an uncased encoder does not see."""
    alphabet, letters = np.unique(code_points(normal.text + " "), return_inverse=True)
    tests = (str.isupper, str.islower, str.isdigit, str.isspace, (LINE_BREAK + BLANK_LINE).__contains__)
    kinds = np.array([[test(chr(code)) for test in tests] for code in alphabet])[letters]
    totals = np.concatenate([np.zeros((1, len(tests)), dtype=np.int32), kinds.cumsum(0, dtype=np.int32)])
    starts, ends = normal.from_original(word_spans.cpu().numpy()).T
    starts = starts + (kinds[starts, 3] & (starts + 1 < ends))  # some tokenisers count the space before a word
    upper, lower, digit, _, _ = (totals[ends] - totals[starts]).T > 0
    opens = np.diff(owners_of(words_per_sentence).cpu().numpy(), prepend=-1) != 0
    glued, broken = ~kinds[starts - 1, 3] & ~opens, kinds[starts - 1, 4] & ~opens
    columns = [kinds[starts, 0], upper & ~lower, lower, digit, ends - starts == 1, glued, broken, opens]
    return torch.from_numpy(np.stack([*columns, np.roll(glued, -1), np.roll(broken, -1)], axis=1)).float()


def passage_lengths(words_per_sentence: Tensor, size: int = _PASSAGE) -> Tensor:
    """Cut about every `size` words between sentences, and inside one only if it is longer than a whole passage."""
    sentence_start = starts_of(words_per_sentence)[owners_of(words_per_sentence)]
    within = torch.arange(len(sentence_start), device=sentence_start.device) - sentence_start
    return ((sentence_start + within // _PASSAGE * _PASSAGE) // size).unique_consecutive(return_counts=True)[1]


def _end_within(text: str, start: int, end: int) -> int:
    """Return where an entity ends in its last word. RoBERTa takes ".," for one, but no name has the comma."""
    marks = _TRAILING_MARKS.search(text, start, end)
    return marks.start() + 1 if marks else end


def _best_tags(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Viterbi over (passages, steps, tags), where the only rule is that each entity that opens also closes."""
    count, steps, tags = scores.shape
    scores = np.where(mask[..., None], scores, np.where(np.arange(tags) == 0, 0, -np.inf))
    place, rows = (np.arange(tags) - 1) % 4, np.arange(count)
    closes, continues = place >= LAST, np.flatnonzero((place == INNER) | (place == LAST))
    first = continues - place[continues]
    best, back = np.tile(np.where(np.arange(tags) == 0, 0, -np.inf), (count, 1)), np.empty(scores.shape, dtype=np.int16)
    for step in range(steps):
        closed = np.where(closes, best, -np.inf).argmax(1)
        back[:, step] = closed[:, None]
        back[:, step, continues] = first + (best[:, first + INNER] > best[:, first])
        best = best[rows[:, None], back[:, step]] + scores[:, step]
    path, tag = np.empty((count, steps), dtype=np.int64), np.where(closes, best, -np.inf).argmax(1)
    for step in reversed(range(steps)):
        path[:, step] = tag
        tag = back[rows, step, tag]
    return path


class EntityHead(Head):
    """A BiLSTM over each word's mean state and its shape."""

    name = field = "entities"
    reads_words = True

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        width = 2 * config.tagger_size
        self.types = list(config.entity_types or ())
        self.dropout = nn.Dropout(config.tagger_dropout)
        self.projection = nn.Linear(config.encoder_size, width)
        self.shape = nn.Linear(SHAPE_SIZE, width, bias=False)
        self.lstm = BiLSTM(width, config.tagger_size)
        self.classifier = nn.Linear(2 * width, tag_of(len(self.types), FIRST))

    def target(self, labels: Labels, document: DocumentFeatures) -> Tensor | None:
        """Return each word's tag. Of two entities that overlap, the first is kept."""
        spans = document.word_spans
        if labels.fields.get("entities") is None or not len(spans):
            return None
        tags = torch.zeros(len(spans), dtype=torch.long)
        for entity in labels.fields["entities"]:
            start, end = checked_span(entity, len(document.text), "an entity")
            inside = ((spans[:, 1] > start) & (spans[:, 0] < end)).nonzero()[:, 0]
            if len(inside) and not tags[inside].any() and entity["type"] in self.types:
                kind = self.types.index(entity["type"])
                tags[inside] = tag_of(kind, INNER)
                tags[inside[0]] = tag_of(kind, FIRST)
                tags[inside[-1]] = tag_of(kind, LAST if len(inside) > 1 else ONLY)
        return tags

    def read_words(self, words: Tensor, text: str, word_spans: Tensor, words_per_sentence: Tensor) -> Tensor:
        """(words, encoder size) -> (words, tags)."""
        offset = int(word_spans.min())
        shapes = word_shapes(normalise(text[offset : int(word_spans.max())]), word_spans - offset, words_per_sentence)
        size = _TRAINING_PASSAGES[torch.randint(len(_TRAINING_PASSAGES), ())] if self.training else _PASSAGE
        inputs = self.dropout(nn.functional.gelu(self.projection(self.dropout(words)) + self.shape(shapes.to(words))))
        context = self.lstm(inputs, passage_lengths(words_per_sentence, size))
        return self.classifier(torch.cat([inputs, self.dropout(context)], dim=-1))

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        return nn.functional.cross_entropy(output.float(), target)

    def _entities(self, tags: np.ndarray, document: DocumentFeatures) -> list[tuple[int, int, str]]:
        place = np.where(tags > 0, (tags - 1) % 4, INNER)
        opening = (place == FIRST) | (place == ONLY)
        spans = document.word_spans.numpy()
        kinds = [self.types[kind] for kind in (tags[opening] - 1) // 4]
        ends = [_end_within(document.text, start, end) for start, end in spans[place >= LAST].tolist()]
        return list(zip(spans[opening, 0].tolist(), ends, kinds, strict=True))

    def predict(self, output: Tensor, document: DocumentFeatures) -> list[tuple[int, int, str]]:
        """Return each entity's start and end in the text, and its type.

        Most words are surely outside any entity, so only the runs of words between those are decoded.
        """
        scores = output.detach().float().log_softmax(-1).cpu()
        is_outside = scores[:, 0].exp() > _SURELY_OUTSIDE
        runs = is_outside.cumsum(0) + owners_of(passage_lengths(document.words_per_sentence))
        words = (~is_outside).nonzero()[:, 0]
        tags = np.zeros(len(scores), dtype=np.int64)
        for index, mask in length_buckets(runs[words].unique_consecutive(return_counts=True)[1], 65536, min_fill=0.2):
            tags[words[index][mask].numpy()] = _best_tags(scores[words[index]].numpy(), mask.numpy())[mask.numpy()]
        return self._entities(tags, document)

    def score(self, examples: Sequence[Example]) -> Scores:
        found = [self.predict(one.output, one.document) for one in examples]
        labelled = [self._entities(one.target.numpy(), one.document) for one in examples]
        return score_entities(found, labelled) if any(labelled) else {}
