"""Each sentence's role: a linear layer and a CRF (eq. 8-10), for each corpus's way of using the roles."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.network.batch import Reading
from gnnrr.network.crf import DocumentCRF
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import Example, Head, Scores
from gnnrr.network.scoring import score

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

_TEMPERATURES = (0.5, 4.0)
_FEWEST_SENTENCES = 200  # fewer would fit the temperature to their own noise


@dataclass(frozen=True)
class Roles:
    path: list[int]  # the best, as indices into the label set
    probabilities: Tensor  # (sentences, roles): the CRF's marginals


class RoleOutput(nn.Module):
    def __init__(self, width: int, roles: int) -> None:
        super().__init__()
        self.role_classifier = nn.Linear(width, roles)
        self.role_crf = DocumentCRF(roles)


@torch.no_grad()
def fit_temperature(crf: DocumentCRF, documents: Sequence[tuple[Tensor, Tensor]]) -> float:
    """Return the one under which the gold roles' marginals are likeliest. A document is its emissions and its roles."""

    def cost(temperature: float) -> float:
        cooled = deepcopy(crf)
        for parameter in cooled.parameters():
            parameter /= temperature
        of_gold = (cooled.marginals(scores / temperature).gather(1, gold.cpu()[:, None]) for scores, gold in documents)
        return -sum(float(probabilities.log().sum()) for probabilities in of_gold)

    low, high = map(math.log, _TEMPERATURES)
    while high - low > 0.005:
        lower = (2 * low + high) / 3
        higher = (low + 2 * high) / 3
        low, high = (low, higher) if cost(math.exp(lower)) < cost(math.exp(higher)) else (lower, high)
    return round(math.exp((low + high) / 2), 2)


class RoleHead(Head):
    name = "role"
    is_local = True

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        self.roles = config.roles
        self.sentence_share = config.sentence_loss_share
        names = [DEFAULT_CONVENTION, *(config.conventions or ())]
        self.outputs = nn.ModuleDict({name: RoleOutput(config.joined_size, len(self.roles)) for name in names})

    def output_for(self, convention: str) -> RoleOutput:
        """A model with one convention uses it for all."""
        if len(self.outputs) > 1 and convention not in self.outputs:
            raise ValueError(f"unknown convention {convention!r}; this model has {', '.join(self.outputs)}")
        return self.outputs[convention if convention in self.outputs else DEFAULT_CONVENTION]  # type: ignore[return-value]

    def forward(self, reading: Reading) -> Tensor:
        """Return the CRF's emissions: (sentences, roles)."""
        return self.output_for(reading.document.convention).role_classifier(self.dropout(reading.joined)).float()

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        """Under the CRF's loss alone, the transitions carry a role on, and the network never learns to remember it."""
        of_path = self.output_for(document.convention).role_crf.negative_log_likelihood(output, target)
        return of_path.lerp(nn.functional.cross_entropy(output, target), self.sentence_share)

    def best_path(self, output: Tensor, document: DocumentFeatures) -> list[int]:
        return self.output_for(document.convention).role_crf.best_path(output)

    def predict(self, output: Tensor, document: DocumentFeatures) -> Roles:
        return Roles(self.best_path(output, document), self.output_for(document.convention).role_crf.marginals(output))

    def score(self, examples: Sequence[Example]) -> Scores:
        predicted = [self.roles[role] for one in examples for role in self.best_path(one.output, one.document)]
        scores = score(predicted, [self.roles[role] for one in examples for role in one.target.tolist()])
        return {"weighted_f1": scores["weighted_f1"]} | scores

    @torch.no_grad()
    def favour_rare_roles(self, documents: Sequence[DocumentFeatures], bonus: float) -> None:
        """Add `bonus` times -log of each role's share of the training sentences to its score."""
        for convention in self.outputs:
            labels = [d.targets[self.name] for d in documents if d.convention == convention and self.name in d.targets]
            counts = torch.cat([torch.arange(len(self.roles)), *labels]).bincount()  # one more than each has
            bias = self.output_for(convention).role_classifier.bias
            bias.add_(bonus * (counts.sum() / counts).log().to(bias.device))

    @torch.no_grad()
    def calibrate(self, examples: Sequence[Example]) -> Scores:
        """Divide each convention's weights by its temperature. Every path's score falls alike, so no role changes."""
        temperatures: Scores = dict.fromkeys(self.outputs)
        for convention in self.outputs:
            documents = [(one.output, one.target) for one in examples if one.document.convention == convention]
            if sum(len(roles) for _, roles in documents) >= _FEWEST_SENTENCES:
                output = self.output_for(convention)
                temperatures[convention] = fit_temperature(output.role_crf, documents)
                for parameter in output.parameters():
                    parameter.div_(temperatures[convention])
        return temperatures
