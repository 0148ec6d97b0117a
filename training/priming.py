"""Fit the parts of a new model that have a closed form, before its gradient steps."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.lexicon import Lexicon
from gnnrr.network.sentence_encoder import Shortcut, sentence_means
from gnnrr.training.corpora.splits import fold_of
from gnnrr.training.data import TrainingData

RIDGE = 1.5
FEWEST_SENTENCES = 3  # that must hold a term
_ITERATIONS = 40
_FOLDS = 5
_SAMPLE = 40  # documents, to standardise by


def _standardise(shortcut: Shortcut, model: GnnrrModel, data: TrainingData) -> None:
    parts = []
    for document in data.train[:: max(1, len(data.train) // _SAMPLE)]:
        batch = data.batch([document], model.device)
        states = batch["encoder_states"] if data.cache else model.encode(batch["input_ids"], batch["tokens_per_window"])
        parts.append(sentence_means(states.float(), batch["tokens_per_sentence"], shortcut.opening))
    means = torch.cat(parts)
    shortcut.centre.copy_(means.mean(0))
    shortcut.spread.copy_(means.std(0, correction=0).clamp(min=0.01))


def _ridge(rows: Tensor, columns: Tensor, values: Tensor, targets: Tensor, size: int) -> Tensor:
    """Solve (X'X + RIDGE) W = X'Y by conjugate gradients, for the sparse X of these entries, sorted by row."""

    def product(outer: Tensor, inner: Tensor, weights: Tensor, count: int, dense: Tensor) -> Tensor:
        starts = torch.searchsorted(outer, torch.arange(count))
        return torch.nn.functional.embedding_bag(inner, dense, starts, mode="sum", per_sample_weights=weights)

    order = columns.argsort(stable=True)
    matrix, transposed = (rows, columns, values, len(targets)), (columns[order], rows[order], values[order], size)
    direction = residual = product(*transposed, targets)
    solution, error = torch.zeros_like(residual), residual.square().sum(0)
    for _ in range(_ITERATIONS):
        pushed = product(*transposed, product(*matrix, direction)) + RIDGE * direction
        step = error / (direction * pushed).sum(0).clamp(min=1e-20)
        solution, residual, previous = solution + step * direction, residual - step * pushed, error
        error = residual.square().sum(0)
        direction = residual + error / previous.clamp(min=1e-20) * direction
    return solution


def fit_lexicon(lexicon: Lexicon, documents: Sequence[DocumentFeatures]) -> None:
    """Ridge regression from TF-IDF to each role, less its share of the sentences. `lexicon` is on the CPU."""
    ids, lengths, labels = (
        torch.cat([getattr(document, name) for document in documents])
        for name in ("input_ids", "tokens_per_sentence", "labels")
    )
    (size, roles), (sentences, buckets) = lexicon.weights.shape, lexicon.terms(ids, lengths)
    counts = buckets.bincount(minlength=size)
    lexicon.rarity.copy_((((1 + len(labels)) / (1 + counts)).log() + 1) * (counts >= FEWEST_SENTENCES))
    targets = torch.nn.functional.one_hot(labels, roles).float()
    values = lexicon.tf_idf(sentences, buckets)
    lexicon.weights.copy_(_ridge(sentences, buckets, values, targets - targets.mean(0), size))


def _cross_fitted(lexicon: Lexicon, data: TrainingData, folds: Sequence[int]) -> TrainingData:
    """Give each training document the scores of a lexicon that has not seen its fold.

    A lexicon is nearly always right about its own sentences, and a network that saw that would trust it blindly.
    """
    train, reformatted = list(data.train), dict(data.reformatted)

    def scored(document: DocumentFeatures) -> DocumentFeatures:
        return replace(document, lexical_scores=lexicon(document.input_ids, document.tokens_per_sentence))

    for fold in set(folds):
        if others := [document for document, own in zip(train, folds, strict=True) if own != fold]:
            fit_lexicon(lexicon, others)
        train = [scored(document) if own == fold else document for document, own in zip(train, folds, strict=True)]
        reformatted |= {index: scored(document) for index, document in reformatted.items() if folds[index] == fold}
    return replace(data, train=train, reformatted=reformatted)


@torch.no_grad()
def prime(model: GnnrrModel, data: TrainingData, sentences: Sequence[Sequence[str]]) -> TrainingData:
    """Fit the model's parts in place, and return the data to train on. `sentences` are each training document's."""
    if shortcut := model.eval().sentence_encoder.shortcut:
        _standardise(shortcut, model, data)
    if model.config.lexicon_size:
        data = _cross_fitted(model.lexicon.cpu(), data, fold_of(sentences, _FOLDS))
        fit_lexicon(model.lexicon, data.train)
        model.lexicon.to(model.role_classifier.weight.device)
    return data


@torch.no_grad()
def unlearn(
    model: GnnrrModel, data: TrainingData, sentences: Sequence[Sequence[str]], seen: Sequence[bool]
) -> TrainingData:
    """For a model that keeps an earlier run's lexicon: cross-fit the training documents which that run has `seen`.

    To the others the lexicon is a stranger already.
    """
    if not model.config.lexicon_size or not any(seen):
        return data
    blank = Lexicon(model.config.lexicon_size, len(model.config.roles))
    if blank.weights.shape != model.lexicon.weights.shape:  # it learnt another label set, which gives nothing away
        return data
    fitted = _cross_fitted(blank, data, fold_of(sentences, _FOLDS))

    def chosen(index: int, document: DocumentFeatures) -> DocumentFeatures:
        if seen[index]:
            return document
        sub_words = document.input_ids.to(model.device), document.tokens_per_sentence.to(model.device)
        return replace(document, lexical_scores=model.lexicon(*sub_words).cpu())

    train = [chosen(index, document) for index, document in enumerate(fitted.train)]
    return replace(data, train=train, reformatted={i: chosen(i, d) for i, d in fitted.reformatted.items()})
