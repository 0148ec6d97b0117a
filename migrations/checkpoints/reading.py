"""What the network made of a judgment's sentences, in the form that the brief's heads read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gnnrr.law.roles import ROLES
from gnnrr.results.types import ResultSentence

HOLDING_RANK, DECIDES, OUTCOME = range(3)  # the columns of `brief_logits`


def softmax(scores: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


@dataclass(frozen=True)
class BriefReading:
    sentences: Sequence[ResultSentence]
    chances: np.ndarray  # (sentences, roles): the marginals of the default convention
    brief_logits: np.ndarray  # (sentences, 9)
    own: np.ndarray  # (sentences,): the court's words, and not quoted, nor in a heading or after the signatures

    def chance(self, *roles: str) -> np.ndarray:
        """(sentences,): that each has one of these roles."""
        return self.chances[:, [ROLES.index(role) for role in roles]].sum(1)

    def choice(self, column: int) -> np.ndarray:
        """(sentences,): a softmax over the court's own sentences, of which there must be one."""
        return softmax(np.where(self.own, self.brief_logits[:, column], -np.inf))
