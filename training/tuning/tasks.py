"""What the encoder is tuned on, and the head that learns it and is then thrown away."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch_geometric.utils import scatter

from gnnrr.law.outcomes import OUTCOMES
from gnnrr.network.features import SURFACE_SIZE
from gnnrr.network.layers import BiLSTM
from gnnrr.network.ragged import owners_of, word_means
from gnnrr.network.tagger import FIRST, tag_of
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.training.corpora.entities import EntityText
from gnnrr.training.corpora.labelled import LabelledDocument
from gnnrr.training.recipe import TuningSettings
from gnnrr.training.tagging import word_tags

UNKNOWN = -100  # `cross_entropy` passes over it
_WIDTH = 256
_ALONE, _HOLDING, _OUTCOME, _ENTITIES = 0.3, 1.0, 1.0, 1.0  # the losses' weights, beside that of roles in context


@dataclass(frozen=True)
class Passage:
    """Sentences with their sub-words. A judgment's have `targets`, and an entity text's have `tags`."""

    input_ids: Tensor
    tokens_per_window: Tensor
    tokens_per_sentence: Tensor
    word_of_token: Tensor
    surface: Tensor
    targets: Tensor | None = None  # (sentences, 4): convention, role, whether it is held, the outcome that it states
    tags: Tensor | None = None  # (words,)

    def run(self, start: int, stop: int) -> "Passage":
        assert self.targets is not None
        first, last = int(self.tokens_per_sentence[:start].sum()), int(self.tokens_per_sentence[:stop].sum())
        ends = self.tokens_per_window.cumsum(0)
        return Passage(
            self.input_ids[first:last],
            self.tokens_per_window[(ends > first) & (ends <= last)],
            self.tokens_per_sentence[start:stop],
            self.word_of_token[first:last],
            self.surface[start:stop],
            self.targets[start:stop],
        )


def judgment_passage(document: LabelledDocument, processor: GnnrrProcessor, conventions: Sequence[str]) -> Passage:
    features = processor.encode(document.text, [vars(s) for s in document.sentences], labels=document.roles)
    assert features.labels is not None
    rows, brief = [], document.brief
    for sentence, role in zip(document.sentences, features.labels.tolist(), strict=True):
        span = sentence.start, sentence.end
        held = int(span in brief.holding) if brief else UNKNOWN
        outcome = OUTCOMES.index(brief.outcome) if brief and brief.outcome and span in brief.decision else UNKNOWN
        rows.append([conventions.index(document.convention), role, held, outcome])
    sizes = features.tokens_per_window, features.tokens_per_sentence
    return Passage(features.input_ids, *sizes, features.word_of_token, features.surface, torch.tensor(rows))


def entity_passage(source: EntityText, processor: GnnrrProcessor, types: Sequence[str]) -> Passage:
    features = processor.encode(source.text)
    sizes, tags = (
        (features.tokens_per_window, features.tokens_per_sentence),
        word_tags(source, features.word_spans, types),
    )
    return Passage(features.input_ids, *sizes, features.word_of_token, features.surface, tags=tags)


def _runs(judgments: Sequence[Passage], size: int, chance: random.Random) -> Iterator[tuple[int, int, int]]:
    """One epoch's runs, cut at new places. Half of those with a single role are left out: they teach least."""
    for number, judgment in enumerate(judgments):
        assert judgment.targets is not None
        roles = judgment.targets[:, 1].tolist()
        for edge in range(-chance.randrange(size), len(roles), size):
            start, stop = max(edge, 0), min(edge + size, len(roles))
            if len(set(roles[start:stop])) > 1 or len(roles) <= size or chance.random() < 0.5:
                yield number, start, stop


def plan_steps(
    judgments: Sequence[Passage], entities: Sequence[Passage], settings: TuningSettings
) -> list[tuple[list[tuple[int, int, int]], list[int]]]:
    """Each step's runs (judgment, start, stop), and its entity texts."""
    chance, runs = random.Random(settings.seed), []
    for _ in range(settings.epochs):
        epoch = list(_runs(judgments, settings.sentences, chance))
        runs += chance.sample(epoch, len(epoch))
    steps = [runs[start : start + settings.runs_per_step] for start in range(0, len(runs), settings.runs_per_step)]
    order = chance.sample(range(len(entities)), len(entities))
    return [(step, order[number :: len(steps)]) for number, step in enumerate(steps)]


class TuningHead(nn.Module):
    """Roles are read in context, so that the encoder need not learn by heart what a sentence alone cannot tell."""

    def __init__(self, size: int, conventions: int, roles: int, entity_types: int) -> None:
        super().__init__()
        self.roles = roles
        self.sentence = nn.Sequential(nn.Linear(size + SURFACE_SIZE, _WIDTH), nn.GELU(), nn.Dropout(0.1))
        self.norm = nn.LayerNorm(size)
        self.context = BiLSTM(_WIDTH, _WIDTH // 2)
        self.alone = nn.Linear(_WIDTH, conventions * roles + len(OUTCOMES))
        self.in_context = nn.Linear(2 * _WIDTH, conventions * roles + 1)
        self.tags = nn.Linear(size, tag_of(entity_types, FIRST))

    def _role_loss(self, logits: Tensor, convention: Tensor, role: Tensor) -> Tensor:
        own = logits.unflatten(1, (-1, self.roles))[torch.arange(len(role)), convention]
        return cross_entropy(own, role, reduction="sum", label_smoothing=0.05)

    def judgment_loss(self, states: Tensor, runs: Sequence[Passage]) -> Tensor:
        """The sum over their sentences."""
        tokens, surface, targets = (
            torch.cat([getattr(run, name) for run in runs]).to(states.device)
            for name in ("tokens_per_sentence", "surface", "targets")
        )
        means = self.norm(scatter(states, owners_of(tokens), reduce="mean"))
        sentences = self.sentence(torch.cat([means, surface], dim=1))
        context = self.context(sentences, torch.tensor([len(run.surface) for run in runs], device=states.device))
        alone, joined = self.alone(sentences), self.in_context(torch.cat([sentences, context], dim=1))
        convention, role, held, outcome = targets.T
        known = held != UNKNOWN
        return (
            self._role_loss(joined[:, :-1], convention, role)
            + _ALONE * self._role_loss(alone[:, : -len(OUTCOMES)], convention, role)
            + _HOLDING * binary_cross_entropy_with_logits(joined[known, -1], held[known].float(), reduction="sum")
            + _OUTCOME * cross_entropy(alone[:, -len(OUTCOMES) :], outcome, reduction="sum")
        )

    def entity_loss(self, states: Tensor, texts: Sequence[Passage]) -> Tensor:
        """A word counts a tenth of a sentence."""
        parts = states.split([len(text.input_ids) for text in texts])
        words = [word_means(part, text.word_of_token.to(part.device)) for part, text in zip(parts, texts, strict=True)]
        tags = torch.cat([text.tags for text in texts if text.tags is not None]).to(states.device)
        return _ENTITIES * cross_entropy(self.tags(torch.cat(words)), tags, reduction="sum") / 10
