"""The documents of a run: encoded, with their mentions found, and varied anew at each step."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device

from gnnrr.data_collator import GraphCollator
from gnnrr.law.outcomes import OUTCOMES
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads import DECIDES, HOLDING_RANK, OUTCOME, UNMARKED
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.readers.document import sha256_of
from gnnrr.training.cache import StateCache
from gnnrr.training.corpora.gathering import Corpus
from gnnrr.training.corpora.labelled import LabelledDocument
from gnnrr.training.recipe import VarietySettings
from gnnrr.training.reformatting import reformatted
from gnnrr.training.splicing import excerpt, join

_SHORTEST_EXTRACT = 5
_SWAPPING_STEPS = 0.9  # the rest see a judgment as it was written


def _blocks(document: DocumentFeatures) -> Iterator[tuple[int, int, int]]:
    """The role, start and stop of each run of sentences with one role."""
    assert document.labels is not None
    roles, sizes = document.labels.unique_consecutive(return_counts=True)
    return zip(roles.tolist(), (sizes.cumsum(0) - sizes).tolist(), sizes.cumsum(0).tolist(), strict=True)


@dataclass(frozen=True)
class TrainingData:
    train: Sequence[DocumentFeatures]
    held_out: Sequence[DocumentFeatures]
    collator: GraphCollator
    cache: StateCache | None
    variety: VarietySettings = field(default_factory=VarietySettings)
    reformatted: Mapping[int, DocumentFeatures] = field(default_factory=dict)  # by their place in `train`

    def encoded(self, document: DocumentFeatures) -> DocumentFeatures:
        if self.cache is None or document.encoder_states is not None:
            return document
        return replace(document, encoder_states=self.cache[document])

    def batch(self, documents: Sequence[DocumentFeatures], device: torch.device) -> dict[str, Any]:
        batch = self.collator([self.encoded(document) for document in documents])
        return send_to_device(batch, device, skip_keys=["texts", "mentions"])

    def rarities(self, roles: int, convention: str) -> torch.Tensor:
        """(roles,): -log of each role's share of a convention's training sentences, with one added to every count."""
        own = (document for document in self.train if document.convention == convention)
        counts = 1 + sum((d.labels.bincount(minlength=roles) for d in own if d.labels is not None), torch.zeros(roles))
        return (counts.sum() / counts).log()

    @cached_property
    def _blocks_by_role(self) -> dict[tuple[str, int], list[tuple[DocumentFeatures, int, int]]]:
        blocks = defaultdict(list)
        for document in self.train:
            for role, start, stop in _blocks(document):
                blocks[document.convention, role].append((document, start, stop))
        return blocks

    def _swapped(self, document: DocumentFeatures, chance: random.Random) -> DocumentFeatures:
        parts = []
        for role, start, stop in _blocks(document):
            source = document
            if chance.random() < self.variety.swapped:
                source, start, stop = chance.choice(self._blocks_by_role[document.convention, role])
            parts.append(excerpt(self.encoded(source), start, stop))
        return join(parts)

    def varied(self, index: int, chance: random.Random) -> DocumentFeatures:
        """A training document as one step sees it."""
        other = self.reformatted.get(index)
        document = self.encoded(other if other and chance.random() < 0.5 else self.train[index])
        if self.variety.swapped and chance.random() < _SWAPPING_STEPS:
            document = self._swapped(document, chance)
        count, (_, _, opening) = len(document.surface), next(_blocks(document))
        if chance.random() < self.variety.extract and count > _SHORTEST_EXTRACT:
            size = chance.randint(_SHORTEST_EXTRACT, count)
            return excerpt(document, start := chance.randint(0, count - size), start + size)
        if chance.random() < self.variety.cut and opening < count:
            return excerpt(document, opening, count)
        return document


def _reformat_some(documents: Sequence[LabelledDocument], share: float) -> dict[int, LabelledDocument]:
    """Each one's lot comes from its text, so that every seed and fold finds the same versions in the cache.

    One with a brief's labels stays as it is: they name its sentences.
    """
    chances = (random.Random(sha256_of(document.text)) for document in documents)
    lots = enumerate(zip(documents, chances, strict=True))
    return {i: reformatted(d, chance) for i, (d, chance) in lots if chance.random() < share and not d.brief}


def _marks(document: LabelledDocument) -> torch.Tensor:
    marks = torch.full((len(document.sentences), 3), UNMARKED)
    if brief := document.brief:
        for index, span in enumerate((sentence.start, sentence.end) for sentence in document.sentences):
            marks[index, HOLDING_RANK] = brief.holding.index(span) + 1 if span in brief.holding else 0
            marks[index, DECIDES] = span in brief.decision
            if brief.outcome and span in brief.decision:
                marks[index, OUTCOME] = OUTCOMES.index(brief.outcome)
    return marks


def _own_marks(logits: torch.Tensor) -> torch.Tensor:
    """What the model says now, as labels, so that training on roles alone does not wear its brief head away."""
    marks, best = torch.zeros(len(logits), 3, dtype=torch.long), logits.cpu().argsort(0, descending=True)
    marks[best[:3, HOLDING_RANK], HOLDING_RANK] = torch.arange(1, 4)[: len(logits)]
    marks[best[0, DECIDES], DECIDES] = 1
    marks[:, OUTCOME] = torch.where(marks[:, DECIDES] > 0, logits[:, OUTCOME:].argmax(1).cpu(), UNMARKED)
    return marks


def encode_labelled(document: LabelledDocument, processor: GnnrrProcessor) -> DocumentFeatures:
    features = processor.encode(document.text, [vars(s) for s in document.sentences], labels=document.roles)
    return replace(features, marks=_marks(document), convention=document.convention)


@torch.no_grad()
def prepare_data(
    corpus: Corpus,
    model: GnnrrModel,
    processor: GnnrrProcessor,
    cache: StateCache | None,
    variety: VarietySettings,
    accelerator: Accelerator,
) -> TrainingData:
    """Mentions are found once, by the model's own `forward`, so that training sees the graph that labelling builds."""
    others = _reformat_some(corpus.train, variety.reformatted)
    features = [
        encode_labelled(document, processor) for document in (*corpus.train, *corpus.held_out, *others.values())
    ]
    if cache:
        cache.fill(features[accelerator.process_index :: accelerator.num_processes])
        accelerator.wait_for_everyone()
    data = TrainingData([], [], processor.collator, cache, variety)

    def linked(document: DocumentFeatures) -> DocumentFeatures:
        output = model.eval()(**data.batch([replace(document, labels=None)], model.device))
        inherited = model.config.brief_heads and not corpus.has_briefs
        marks = _own_marks(output.brief_logits) if inherited else document.marks
        return replace(document, mentions=output.mentions[0], marks=marks)

    found = map(linked, features)
    return replace(
        data,
        train=[next(found) for _ in corpus.train],
        held_out=[next(found) for _ in corpus.held_out],
        reformatted=dict(zip(others, found, strict=True)),
    )
