"""The documents of a run: encoded, linked, given each head's targets, and varied anew at each step."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device

from gnnrr.data_collator import GraphCollator
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.batch import Batch
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import Labels
from gnnrr.network.network import TAGGER
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.readers.document import sha256_of
from gnnrr.readers.errors import UserError
from gnnrr.training.cache import StateCache
from gnnrr.training.corpora.gathering import Corpus
from gnnrr.training.corpora.labelled import LabelledDocument
from gnnrr.training.recipe import VarietySettings
from gnnrr.training.reformatting import reformatted
from gnnrr.training.variety import Varier

_PASSAGE = 20  # sentences, at most


@dataclass(frozen=True)
class TrainingData:
    """What one stage reads."""

    train: Sequence[DocumentFeatures]
    held_out: Sequence[DocumentFeatures]
    collator: GraphCollator
    cache: StateCache | None
    variety: VarietySettings = field(default_factory=VarietySettings)
    reformatted: Mapping[str, DocumentFeatures] = field(default_factory=dict)  # by the original's text

    def encoded(self, document: DocumentFeatures) -> DocumentFeatures:
        if self.cache is None or document.encoder_states is not None:
            return document
        return replace(document, encoder_states=self.cache[document])

    def batch(self, document: DocumentFeatures, device: torch.device) -> dict[str, Any]:
        batch = send_to_device(self.collator([self.encoded(document)]), device, skip_keys=["documents"])
        return batch | {"encoded_layers": self.cache.lower_layers if self.cache else None}

    @cached_property
    def _varier(self) -> Varier:
        return Varier(self.train, self.variety, self.encoded)

    def varied(self, index: int, generator: random.Random) -> DocumentFeatures:
        """Return a training document as one step sees it."""
        document = self.train[index]
        if document.text in self.reformatted and generator.random() < 0.5:
            document = self.reformatted[document.text]
        return self._varier(document, generator)


def _is_passage(document: DocumentFeatures) -> bool:
    return not document.targets.keys() & {"role", TAGGER} and len(document.spans) <= _PASSAGE


def labels_of(document: LabelledDocument) -> Labels:
    places = {(sentence.start, sentence.end): index for index, sentence in enumerate(document.sentences)}
    return Labels(document.fields, dict(enumerate(map(places.get, document.numbered))))


def encode_labelled(document: LabelledDocument, processor: GnnrrProcessor) -> DocumentFeatures:
    sentences = [vars(sentence) for sentence in document.sentences]
    roles = document.roles if any(document.roles) else None
    features = processor.encode(document.text, sentences, labels=roles, layout=document.layout)
    return replace(features, convention=document.convention)


class Documents:
    """All of a run's documents, from which each stage takes those that teach its heads."""

    def __init__(
        self, corpus: Corpus, processor: GnnrrProcessor, variety: VarietySettings, accelerator: Accelerator
    ) -> None:
        self.collator = processor.collator
        self.variety = variety
        self.accelerator = accelerator
        self.counts = len(corpus.train), len(corpus.held_out)
        # Each one's lot comes from its text, so that every seed and fold finds the same versions in the cache.
        lots = ((document, random.Random(sha256_of(document.text))) for document in corpus.train)
        plain = ((document, lot) for document, lot in lots if any(document.roles) and not document.fields)
        others = {
            document.text: reformatted(document, lot) for document, lot in plain if lot.random() < variety.reformatted
        }
        self.originals = list(others)
        self.labelled = [*corpus.train, *corpus.held_out, *others.values()]
        self.features = [encode_labelled(document, processor) for document in self.labelled]

    def _fill(self, cache: StateCache | None, indices: Sequence[int]) -> None:
        if cache:
            share = indices[self.accelerator.process_index :: self.accelerator.num_processes]
            cache.fill([self.features[index] for index in share])
            self.accelerator.wait_for_everyone()

    def sample(self, count: int, cache: StateCache | None) -> Iterator[DocumentFeatures]:
        """Yield about so many of the training documents that have roles, with their cached states."""
        indices = [index for index in range(self.counts[0]) if any(self.labelled[index].roles)]
        indices = indices[:: max(1, len(indices) // count)]
        self._fill(cache, indices)
        data = TrainingData([], [], self.collator, cache)
        yield from (data.encoded(self.features[index]) for index in indices)

    def _add_targets(self, index: int, model: GnnrrModel, heads: Collection[str]) -> None:
        document = self.features[index]
        labels = labels_of(self.labelled[index])
        try:
            targets = {name: model.heads[name].target(labels, document) for name in heads}
        except ValueError as error:
            raise UserError(f"document {self.labelled[index].id}: {error}") from None
        found = {name: target for name, target in targets.items() if target is not None}
        self.features[index] = replace(document, targets={**document.targets, **found})

    @torch.no_grad()
    def _link(self, index: int, model: GnnrrModel, data: TrainingData) -> None:
        """Find the mentions once, as `forward` would, so that training sees the graph that labelling builds."""
        inputs = data.batch(self.features[index], model.device)
        inputs.pop("labels", None)
        scores = model.eval().read_words(Batch(**inputs), [TAGGER])[0].word_scores if TAGGER in model.heads else {}
        self.features[index] = model.link(self.features[index], scores)

    def for_heads(
        self, model: GnnrrModel, heads: Collection[str], cache: StateCache | None, passages: int = 1
    ) -> TrainingData:
        """`passages` is how often an epoch shows each short row without roles."""

        def is_taught(index: int, names: Collection[str]) -> bool:
            fields = {"labels": any(self.labelled[index].roles), **self.labelled[index].fields}
            return any(model.heads[name].field in fields or (name == "role" and fields["labels"]) for name in names)

        indices = [index for index in range(len(self.features)) if is_taught(index, heads)]
        self._fill(cache, indices)
        data = TrainingData([], [], self.collator, cache, self.variety)
        sentence_heads = [name for name in heads if not model.heads[name].reads_words]
        for index in indices:
            if self.features[index].cases is None and is_taught(index, sentence_heads):
                self._link(index, model, data)
            self._add_targets(index, model, heads)
        taught = [index for index in indices if self.features[index].targets.keys() & set(heads)]
        first_held_out, first_other = self.counts[0], sum(self.counts)
        train = [self.features[index] for index in taught if index < first_held_out]
        return replace(
            data,
            train=[one for one in train for _ in range(passages if _is_passage(one) else 1)],
            held_out=[self.features[index] for index in taught if first_held_out <= index < first_other],
            variety=self.variety if sentence_heads else VarietySettings(),
            reformatted=dict(zip(self.originals, self.features[first_other:], strict=True)) if sentence_heads else {},
        )
