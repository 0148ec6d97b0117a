"""Fit the heads of the outcome, the holding and the treatments, once the network is trained."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from gnnrr.law.outcomes import OUTCOMES, TREATMENTS
from gnnrr.law.roles import ROLES
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.results.authorities import sentences_citing
from gnnrr.results.decision import outcome_features
from gnnrr.results.holding import holding_features
from gnnrr.results.labelling import Analysis, Layout, Prepared, analyse
from gnnrr.results.reading import Reading
from gnnrr.results.treatment import decide, treatment_features
from gnnrr.text.normalising import Span
from gnnrr.training.corpora.labelled import LabelledDocument
from gnnrr.training.corpora.splits import fold_of
from gnnrr.training.data import TrainingData
from gnnrr.training.evaluation.brief import score_treatments
from gnnrr.training.evaluation.matching import same_case

OUTCOME_PENALTY, TREATMENT_PENALTY = 0.3, 1.0
_FEWEST = 30  # examples, to fit a head on
_FOLDS = 5
_REASONING = ["ANALYSIS", "PRE_NOT_RELIED", "RATIO", "RPC"]
_RELIED, _NOT_RELIED = ROLES.index("PRE_RELIED"), ROLES.index("PRE_NOT_RELIED")


def _minimise(weights: torch.Tensor, loss_of: Callable[[], torch.Tensor]) -> np.ndarray:
    optimizer = torch.optim.LBFGS([weights.requires_grad_(True)], max_iter=500, line_search_fn="strong_wolfe")

    def cost() -> torch.Tensor:
        optimizer.zero_grad()
        (loss := loss_of()).backward()
        return loss

    with torch.enable_grad():
        optimizer.step(cost)
    return weights.detach().numpy()


def fit_logistic(features: np.ndarray, labels: Sequence[int], classes: int, penalty: float) -> np.ndarray:
    """(features + 1, classes): the summed cross-entropy and half of `penalty` times the squared weights are least."""
    inputs, targets = torch.from_numpy(np.c_[features, np.ones(len(features))]), torch.tensor(labels)
    weights = torch.zeros(inputs.shape[1], classes, dtype=torch.float64)

    def loss() -> torch.Tensor:
        # The bias is all but free, and stays finite for a class with no example.
        errors = torch.nn.functional.cross_entropy(inputs @ weights, targets, reduction="sum")
        return errors + penalty * weights[:-1].square().sum() / 2 + 1e-3 * weights[-1].square().sum()

    return _minimise(weights, loss)


Choice = tuple[torch.Tensor, torch.Tensor]  # a document's candidates' features, and each one's share of the holding


def _holding_choice(document: LabelledDocument, holding: Sequence[Span], reading: Reading) -> Choice:
    """Among the sentences of the court's reasoning. The nth of a holding counts 1/n²."""
    ranks = {span: rank for rank, span in enumerate(holding, 1)}
    shares = np.array([1 / ranks.get((s.start, s.end), np.inf) ** 2 for s in document.sentences])
    chosen = np.flatnonzero((reading.own & np.isin(document.roles, _REASONING)) | (shares > 0))
    return torch.from_numpy(holding_features(reading, chosen.tolist())), torch.from_numpy(shares[chosen] / shares.sum())


def fit_holding(choices: Sequence[Choice]) -> np.ndarray:
    """(features,). It reads none of the network's scores, which on these documents are too good to be true."""
    weights = torch.zeros(choices[0][0].shape[1], dtype=torch.float64)

    def loss() -> torch.Tensor:
        errors = (-(features @ weights).log_softmax(0) @ shares for features, shares in choices)
        return sum(errors, weights.square().sum())

    return _minimise(weights, loss)


@dataclass(frozen=True)
class TreatmentExample:
    document: int
    label: str
    as_read: np.ndarray
    as_missed: np.ndarray  # had the network not seen that any case was set aside


def _missed(reading: Reading) -> Reading:
    """On its own training documents the network always finds PRE_NOT_RELIED, and on new ones often does not."""
    chances = reading.chances.copy()
    chances[:, _RELIED] += chances[:, _NOT_RELIED]
    chances[:, _NOT_RELIED] = 0
    return replace(reading, chances=chances)


def treatment_examples(number: int, document: LabelledDocument, found: Analysis) -> Iterator[TreatmentExample]:
    if not (document.brief and found.reading and found.cases):
        return
    places = sentences_citing(found.cases, found.rows)
    read, missed = (treatment_features(reading, places) for reading in (found.reading, _missed(found.reading)))
    for precedent in document.brief.precedents:
        if matches := [index for index, case in enumerate(found.cases) if same_case(case.name, precedent.name)]:
            index = max(matches, key=lambda i: any(found.rows[s]["start"] == precedent.sentence[0] for s in places[i]))
            yield TreatmentExample(number, precedent.treatment, read[index].features, missed[index].features)


def fit_treatments(examples: Sequence[TreatmentExample]) -> np.ndarray:
    features = np.stack([view for example in examples for view in (example.as_read, example.as_missed)])
    labels = [TREATMENTS.index(example.label) for example in examples for _ in range(2)]
    return fit_logistic(features, labels, len(TREATMENTS), 2 * TREATMENT_PENALTY)


def cross_validate(examples: Sequence[TreatmentExample], folds: Sequence[int]) -> dict[str, Any]:
    """Each fold's cases are judged by a head fitted on the others, and without the network's PRE_NOT_RELIED."""
    pairs = []
    for fold in sorted(set(folds)):
        if others := [example for example in examples if folds[example.document] != fold]:
            weights = fit_treatments(others)
            own = (example for example in examples if folds[example.document] == fold)
            pairs += [(decide(example.as_missed @ weights[:-1] + weights[-1])[0], example.label) for example in own]
    return score_treatments(pairs)


def analyses(
    model: GnnrrModel, processor: GnnrrProcessor, data: TrainingData, documents: Sequence[LabelledDocument]
) -> Iterator[tuple[LabelledDocument, Analysis]]:
    """Of the training documents that have a brief's labels."""
    for document, features in zip(documents, data.train, strict=True):
        if document.brief:
            prepared = Prepared(document.sentences, data.encoded(features))
            yield document, analyse(model, processor, prepared, Layout())


@torch.no_grad()
def fit_heads(
    model: GnnrrModel, processor: GnnrrProcessor, data: TrainingData, documents: Sequence[LabelledDocument]
) -> dict[str, Any]:
    """Fit them in place, and return what the record says of them. With too few examples, a head stays as it was."""
    outcomes, labels, examples, sentences = [], [], list[TreatmentExample](), []
    choices: list[Choice] = []
    for number, (document, found) in enumerate(analyses(model, processor, data, documents)):
        if document.brief and document.brief.holding and found.reading:
            choices.append(_holding_choice(document, document.brief.holding, found.reading))
        if document.brief and document.brief.outcome and found.reading and found.reading.own.any():
            outcomes.append(outcome_features(found.reading))
            labels.append(OUTCOMES.index(document.brief.outcome))
        examples += treatment_examples(number, document, found)
        sentences.append(document.strings)
    record: dict[str, Any] = {"outcomes": len(labels), "treatments": len(examples), "cross_validation": None}
    if len(labels) >= _FEWEST:
        weights = fit_logistic(np.stack(outcomes), labels, len(OUTCOMES), OUTCOME_PENALTY)
        model.outcome_head.weights.copy_(torch.from_numpy(weights))
    if len(choices) >= _FEWEST:
        model.holding_head.weights[:-1, 0] = torch.from_numpy(fit_holding(choices))
    if len(examples) >= _FEWEST:
        model.treatment_head.weights.copy_(torch.from_numpy(fit_treatments(examples)))
        record["cross_validation"] = cross_validate(examples, fold_of(sentences, _FOLDS))
    return record
