"""Make `confidence` mean what it says, by one temperature for all of the role CRF's scores."""

import math
from collections.abc import Sequence
from copy import deepcopy

import torch
from torch import Tensor

from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.crf import DocumentCRF
from gnnrr.network.features import DocumentFeatures
from gnnrr.training.data import TrainingData

_RANGE = (0.5, 4.0)
# Fewer held-out sentences than this would fit the temperature to their own noise.
_FEWEST_SENTENCES = 200


@torch.no_grad()
def fit_temperature(crf: DocumentCRF, documents: Sequence[tuple[Tensor, Tensor]]) -> float:
    """The one under which the gold roles' marginals are likeliest. A document is its emissions and its roles."""

    def cost(temperature: float) -> float:
        cooled = deepcopy(crf)
        for parameter in cooled.parameters():
            parameter /= temperature
        chances = (cooled.marginals(scores / temperature).gather(1, gold.cpu()[:, None]) for scores, gold in documents)
        return -sum(float(chance.log().sum()) for chance in chances)

    low, high = map(math.log, _RANGE)
    while high - low > 0.005:
        lower, higher = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, higher) if cost(math.exp(lower)) < cost(math.exp(higher)) else (lower, high)
    return round(math.exp((low + high) / 2), 2)


@torch.no_grad()
def calibrate(model: GnnrrModel, data: TrainingData, unseen: Sequence[DocumentFeatures]) -> dict[str, float | None]:
    """Fit each convention's temperature on its `unseen` documents, if there are enough, and return them.

    It goes into the weights, so a checkpoint needs nothing else. Every path's score falls alike, so no role changes.
    """
    temperatures: dict[str, float | None] = dict.fromkeys([DEFAULT_CONVENTION, *model.conventions])
    for convention in temperatures:
        own, head = [document for document in unseen if document.convention == convention], model.role_head(convention)
        if sum(len(document.surface) for document in own) < _FEWEST_SENTENCES:
            continue
        documents = []
        for document in own:
            batch = data.batch([document], model.device)
            gold = batch.pop("labels")
            documents.append((model(**batch).logits, gold))
        temperatures[convention] = temperature = fit_temperature(head.role_crf, documents)
        for parameter in (*head.role_classifier.parameters(), *head.role_crf.parameters()):
            parameter /= temperature
    return temperatures
