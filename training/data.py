"""The documents of a run: encoded, with their mentions found, and varied anew at each step."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import datasets
import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device

from gnnrr.data_collator import GraphCollator
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.features import DocumentFeatures
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.readers.document import sha256_of
from gnnrr.text.spans import Sentence
from gnnrr.training.cache import StateCache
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

    def _encoded(self, document: DocumentFeatures) -> DocumentFeatures:
        if self.cache is None or document.encoder_states is not None:
            return document
        return replace(document, encoder_states=self.cache[document])

    def batch(self, documents: Sequence[DocumentFeatures], device: torch.device) -> dict[str, Any]:
        batch = self.collator([self._encoded(document) for document in documents])
        return send_to_device(batch, device, skip_keys=["texts", "mentions"])

    def rarities(self, roles: int) -> torch.Tensor:
        """(roles,): -log of each role's share of the training sentences, with one added to every count."""
        labels = torch.cat([document.labels for document in self.train if document.labels is not None])
        counts = labels.bincount(minlength=roles) + 1
        return (counts.sum() / counts).log()

    @cached_property
    def _blocks_by_role(self) -> dict[int, list[tuple[DocumentFeatures, int, int]]]:
        blocks = defaultdict(list)
        for document in self.train:
            for role, start, stop in _blocks(document):
                blocks[role].append((document, start, stop))
        return blocks

    def _swapped(self, document: DocumentFeatures, chance: random.Random) -> DocumentFeatures:
        parts = []
        for role, start, stop in _blocks(document):
            source = document
            if chance.random() < self.variety.swapped:
                source, start, stop = chance.choice(self._blocks_by_role[role])
            parts.append(excerpt(self._encoded(source), start, stop))
        return join(parts)

    def varied(self, index: int, chance: random.Random) -> DocumentFeatures:
        """A training document as one step sees it."""
        other = self.reformatted.get(index)
        document = self._encoded(other if other and chance.random() < 0.5 else self.train[index])
        if self.variety.swapped and chance.random() < _SWAPPING_STEPS:
            document = self._swapped(document, chance)
        count, (_, _, opening) = len(document.surface), next(_blocks(document))
        if chance.random() < self.variety.extract and count > _SHORTEST_EXTRACT:
            size = chance.randint(_SHORTEST_EXTRACT, count)
            return excerpt(document, start := chance.randint(0, count - size), start + size)
        if chance.random() < self.variety.cut and opening < count:
            return excerpt(document, opening, count)
        return document


def _documents(rows: datasets.Dataset, roles: Sequence[str]) -> Iterator[LabelledDocument]:
    for row in rows:
        spans = zip(row["starts"], row["ends"], row["labels"], strict=True)
        yield LabelledDocument(row["id"], row["text"], [Sentence(a, b, role=roles[label]) for a, b, label in spans])


def _reformat_some(documents: Sequence[LabelledDocument], share: float) -> dict[int, LabelledDocument]:
    """Each one's lot comes from its text, so that every seed and fold finds the same versions in the cache."""
    chances = (random.Random(sha256_of(document.text)) for document in documents)
    lots = enumerate(zip(documents, chances, strict=True))
    return {index: reformatted(document, chance) for index, (document, chance) in lots if chance.random() < share}


@torch.no_grad()
def prepare_data(
    corpus: datasets.DatasetDict,
    model: GnnrrModel,
    processor: GnnrrProcessor,
    cache: StateCache | None,
    variety: VarietySettings,
    accelerator: Accelerator,
) -> TrainingData:
    """Mentions are found once, by the model's own `forward`, so that training sees the graph that labelling builds."""
    train, held_out = (list(_documents(corpus[split], processor.roles)) for split in ("train", "validation"))
    others = _reformat_some(train, variety.reformatted)
    features = [
        processor.encode(document.text, [vars(sentence) for sentence in document.sentences], labels=document.roles)
        for document in (*train, *held_out, *others.values())
    ]
    if cache:
        cache.fill(features[accelerator.process_index :: accelerator.num_processes])
        accelerator.wait_for_everyone()
    data = TrainingData([], [], processor.collator, cache, variety)
    batches = (data.batch([replace(document, labels=None)], model.device) for document in features)
    found = (replace(d, mentions=model.eval()(**batch).mentions[0]) for d, batch in zip(features, batches, strict=True))
    return replace(
        data,
        train=[next(found) for _ in train],
        held_out=[next(found) for _ in held_out],
        reformatted=dict(zip(others, found, strict=True)),
    )
