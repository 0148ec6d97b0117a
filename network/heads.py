"""The model's outputs, besides the default roles."""

import numpy as np
import torch
from torch import Tensor, nn

from gnnrr.law.outcomes import OUTCOMES
from gnnrr.network.crf import DocumentCRF

# The columns of a document's `marks`. Each is UNMARKED throughout a document that has no such labels.
HOLDING_RANK, DECIDES, OUTCOME = range(3)  # 0, or its place in the holding; 0 or 1; the outcome that it states
UNMARKED = -1
# How many `results/decision.py`, `holding.py` and `treatment.py` make.
OUTCOME_FEATURES, HOLDING_FEATURES, TREATMENT_FEATURES = 41, 19, 48


class RoleHead(nn.Module):
    """The roles as another corpus uses them."""

    def __init__(self, width: int, roles: int) -> None:
        super().__init__()
        self.role_classifier = nn.Linear(width, roles)
        self.role_crf = DocumentCRF(roles)


class FittedHead(nn.Module):
    """A linear model over features of a whole judgment, fitted once the network is trained."""

    weights: Tensor  # (features + 1, classes), the last row being the bias

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.register_buffer("weights", torch.zeros(features + 1, classes))

    @property
    def is_fitted(self) -> bool:
        return bool(self.weights.any())

    def forward(self, features: np.ndarray) -> np.ndarray:
        weights = self.weights.double().cpu().numpy()
        return features @ weights[:-1] + weights[-1]


def _choice_loss(scores: Tensor, weights: Tensor) -> Tensor:
    """The cross-entropy of a softmax over one document's sentences; 0 if none of them is marked."""
    return -(scores.log_softmax(0) * weights).sum() / weights.sum().clamp(min=1e-6)


class BriefHead(nn.Module):
    """For each sentence, how well it states the holding, how well the decision, and which outcome it would be."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.classifier = nn.Linear(width, OUTCOME + len(OUTCOMES))

    def forward(self, joined: Tensor) -> Tensor:
        """(sentences, width) -> (sentences, 2 + outcomes), in the order of the marks."""
        return self.classifier(joined).float()

    @staticmethod
    def loss(logits: Tensor, marks: Tensor, lengths: Tensor) -> Tensor:
        """The mean over documents. The nth sentence of a holding counts 1/n."""
        losses = []
        for own, marked in zip(logits.split(lengths.tolist()), marks.split(lengths.tolist()), strict=True):
            rank, stated = marked[:, HOLDING_RANK], marked[:, OUTCOME]
            outcomes = nn.functional.cross_entropy(own[:, OUTCOME:], stated, ignore_index=UNMARKED, reduction="sum")
            losses.append(
                _choice_loss(own[:, HOLDING_RANK], torch.where(rank > 0, 1 / rank.clamp(min=1), 0))
                + _choice_loss(own[:, DECIDES], (marked[:, DECIDES] > 0).float()) / 2
                + outcomes / (stated != UNMARKED).sum().clamp(min=1) / 2
            )
        return torch.stack(losses).mean()
