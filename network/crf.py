"""A linear-chain CRF over one document's sentences.

Its parameters are pytorch-crf's, whose sums step through a document in Python and have no marginals.
"""

import numpy as np
import torch
from torch import Tensor
from torchcrf import CRF


class DocumentCRF(CRF):
    """Emissions are (sentences, tags). The sums run in fp32: bf16 gets them wrong."""

    def _log_partition(self, emissions: Tensor) -> Tensor:
        """The steps' matrices are multiplied in pairs, so a document takes as many rounds as its length has bits."""
        first, steps = self.start_transitions + emissions[0], self.transitions + emissions[1:, None, :]
        while len(steps):
            if len(steps) % 2:
                first, steps = (first[:, None] + steps[0]).logsumexp(0), steps[1:]
            steps = (steps[::2, :, :, None] + steps[1::2, None, :, :]).logsumexp(2)
        return (first + self.end_transitions).logsumexp(0)

    def negative_log_likelihood(self, emissions: Tensor, tags: Tensor) -> Tensor:
        """Return the mean over sentences (eq. 9-10)."""
        emissions = emissions.float()
        moves = self.transitions.flatten().index_select(0, tags[:-1] * self.num_tags + tags[1:]).sum()
        ends = self.start_transitions[tags[0]] + self.end_transitions[tags[-1]]
        path_score = emissions.gather(1, tags[:, None]).sum() + moves + ends
        return (self._log_partition(emissions) - path_score) / len(tags)

    def _arrays(self, emissions: Tensor, dtype: torch.dtype) -> list[np.ndarray]:
        tensors = emissions, self.start_transitions, self.end_transitions, self.transitions
        return [tensor.detach().cpu().to(dtype).numpy() for tensor in tensors]

    def best_path(self, emissions: Tensor) -> list[int]:
        scores, start, end, transitions = self._arrays(emissions, torch.float32)
        best = np.empty_like(scores)
        best[0] = start + scores[0]
        for step in range(1, len(scores)):
            best[step] = np.maximum.reduce(best[step - 1, :, None] + transitions) + scores[step]
        back = (best[:-1, :, None] + transitions).argmax(1).tolist()
        path = [int((best[-1] + end).argmax())]
        for choices in reversed(back):
            path.append(choices[path[-1]])
        return path[::-1]

    def marginals(self, emissions: Tensor) -> Tensor:
        """Each tag's probability at each sentence of one document, by the forward-backward algorithm."""
        scores, start, end, transitions = self._arrays(emissions, torch.float64)
        # Each step's sums are scaled to 1, which the last division undoes.
        weights, moves = np.exp(scores - scores.max(1, keepdims=True)), np.exp(transitions - transitions.max())
        before, after = np.empty_like(scores), np.empty_like(scores)
        before[0], after[-1] = np.exp(start - start.max()), np.exp(end - end.max())
        for step in range(1, len(scores)):
            ahead, behind = (before[step - 1] * weights[step - 1]) @ moves, moves @ (weights[-step] * after[-step])
            before[step], after[-step - 1] = ahead / ahead.sum(), behind / behind.sum()
        joint = before * weights * after
        return torch.from_numpy(joint / joint.sum(1, keepdims=True))
