"""Train the entity tagger on the encoder's states, before the role model that builds its graph from it."""

import json
import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm.auto import tqdm
from transformers import get_cosine_schedule_with_warmup

from gnnrr.network.features import DocumentFeatures
from gnnrr.network.ragged import word_means
from gnnrr.network.tagger import FIRST, INNER, LAST, ONLY, EntityTagger, tag_of, word_shapes
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.readers.document import sha256_of
from gnnrr.text.normalising import normalise
from gnnrr.text.sentences import split_sentences
from gnnrr.training.cache import StateCache
from gnnrr.training.corpora.entities import EntityText
from gnnrr.training.evaluation.scoring import score_entities
from gnnrr.training.recipe import TaggerSettings
from gnnrr.writers.atomic import atomic_file

logger = logging.getLogger(__name__)

# Texts are encoded many to a document, since most are a single sentence.
_TEXTS_PER_DOCUMENT = 64
# Texts are joined into passages of at least this many words, so that the tagger learns to read on as in a judgment.
_PASSAGE_LENGTHS = (1, 1, 1, 150, 400)


@dataclass(frozen=True)
class _Example:
    source: EntityText
    words: Tensor  # (words, encoder size), in fp16
    shapes: Tensor
    spans: Tensor  # in the source's own text
    tags: Tensor


def join_texts(texts: Sequence[EntityText], processor: GnnrrProcessor) -> tuple[DocumentFeatures, list[int]]:
    """One document of all the texts, and where each starts in it. Each keeps the sentences it would have alone."""
    joined, starts, spans = "", [], []
    for source in texts:
        starts.append(len(joined))
        spans += [
            {"start": len(joined) + start, "end": len(joined) + end} for start, end in split_sentences(source.text)
        ]
        joined += source.text + "\n\n"
    return processor.encode(joined, spans), starts


def word_tags(source: EntityText, spans: Tensor, types: Sequence[str]) -> Tensor:
    tags = torch.zeros(len(spans), dtype=torch.long)
    for start, end, kind in source.entities:
        inside, number = ((spans[:, 1] > start) & (spans[:, 0] < end)).nonzero()[:, 0], types.index(kind)
        if len(inside) and not tags[inside].any():
            tags[inside] = tag_of(number, INNER)
            tags[inside[0]] = tag_of(number, FIRST)
            tags[inside[-1]] = tag_of(number, LAST if len(inside) > 1 else ONLY)
    return tags


def _examples(
    texts: Sequence[EntityText], document: DocumentFeatures, starts: list[int], states: Tensor, types: Sequence[str]
) -> Iterator[_Example]:
    words = word_means(states.float(), document.word_of_token).half()
    shapes = word_shapes(normalise(document.text), document.word_spans, document.words_per_sentence)
    cuts = torch.searchsorted(document.word_spans[:, 0].contiguous(), torch.tensor(starts[1:], dtype=torch.long))
    parts = (tensor.tensor_split(cuts) for tensor in (words, shapes, document.word_spans))
    for source, start, own_words, own_shapes, spans in zip(texts, starts, *parts, strict=True):
        if len(spans):
            yield _Example(source, own_words, own_shapes, spans - start, word_tags(source, spans - start, types))


def _batches(examples: Sequence[_Example], size: int, chance: random.Random) -> Iterator[list[list[_Example]]]:
    batch: list[list[_Example]] = []
    total = wanted = 0
    for example in chance.sample(examples, len(examples)):
        if wanted <= 0:
            if total >= size:
                yield batch
                batch, total = [], 0
            batch.append([])
            wanted = chance.choice(_PASSAGE_LENGTHS)
        batch[-1].append(example)
        total, wanted = total + len(example.tags), wanted - len(example.tags)
    yield batch


def _logits(tagger: EntityTagger, passages: Sequence[Sequence[_Example]]) -> Tensor:
    device, examples = tagger.classifier.weight.device, [example for passage in passages for example in passage]
    lengths = torch.tensor([sum(len(example.tags) for example in passage) for passage in passages], device=device)
    words, shapes = torch.cat([e.words for e in examples]), torch.cat([e.shapes for e in examples])
    return tagger(words.to(device).float(), shapes, lengths)


@torch.no_grad()
def _score(tagger: EntityTagger, examples: Sequence[_Example]) -> dict[str, Any]:
    lengths = [len(example.tags) for example in examples]
    logits = _logits(tagger.eval(), [[example] for example in examples]).split(lengths)
    found = [tagger.decode(part, torch.tensor([len(part)]), e.spans) for part, e in zip(logits, examples, strict=True)]
    return score_entities(found, [example.source.entities for example in examples])


def _fit(tagger: EntityTagger, examples: list[_Example], settings: TaggerSettings, seed: int) -> dict[str, Any] | None:
    """Returns the scores on the held-out texts. Equal texts fall on the same side."""
    held = [is_held_out(example.source, settings.held_out) for example in examples]
    held_out = [example for example, out in zip(examples, held, strict=True) if out]
    training = [example for example, out in zip(examples, held, strict=True) if not out] or examples
    chance = random.Random(seed)
    batches = [batch for _ in range(settings.epochs) for batch in _batches(training, settings.words_per_step, chance)]
    torch.manual_seed(seed)
    optimizer = torch.optim.AdamW(
        tagger.requires_grad_(True).train().parameters(), settings.learning_rate, weight_decay=0.05, fused=True
    )
    schedule = get_cosine_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
    for batch in tqdm(batches, "training the tagger", unit="step", disable=None):
        logits = _logits(tagger, batch)
        tags = torch.cat([example.tags for passage in batch for example in passage]).to(logits.device)
        torch.nn.functional.cross_entropy(logits, tags).backward()
        torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    tagger.requires_grad_(False).eval()
    return _score(tagger, held_out) if any(example.source.entities for example in held_out) else None


def is_held_out(source: EntityText, share: float) -> bool:
    return int(sha256_of(" ".join(source.text.split()))[:8], 16) < share * 16**8


def train_tagger(
    tagger: EntityTagger,
    texts: Sequence[EntityText],
    processor: GnnrrProcessor,
    cache: StateCache,
    settings: TaggerSettings,
    seed: int,
) -> dict[str, Any] | None:
    """Train it in place, and return its held-out scores. The result joins the cache, for resumed and later runs."""
    texts = [source for source in texts if source.text.strip()]
    recipe = [asdict(settings), seed, processor.max_subwords, repr(tagger), [(t.text, t.entities) for t in texts]]
    path: Path = cache.folder / f"tagger-{sha256_of(json.dumps(recipe))[:32]}.safetensors"
    if not path.exists():
        groups = [texts[start : start + _TEXTS_PER_DOCUMENT] for start in range(0, len(texts), _TEXTS_PER_DOCUMENT)]
        documents = [join_texts(group, processor) for group in groups]
        cache.fill([document for document, _ in documents])
        examples = [
            example
            for group, (document, starts) in zip(groups, documents, strict=True)
            for example in _examples(group, document, starts, cache[document], tagger.types)
        ]
        scores = _fit(tagger, examples, settings, seed)
        with atomic_file(path) as temporary:
            save_file({k: v.cpu() for k, v in tagger.state_dict().items()}, temporary, {"scores": json.dumps(scores)})
    tagger.load_state_dict(load_file(path))
    with safe_open(path, "pt") as file:
        scores = json.loads(file.metadata()["scores"])
    if scores:
        logger.info("the tagger's held-out micro F1 is %.2f", 100 * scores["micro_f1"])
    return scores
