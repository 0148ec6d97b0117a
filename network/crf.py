"""A linear-chain CRF over documents that lie end to end, with the marginals that pytorch-crf lacks."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torchcrf import CRF


def _pad(values: Tensor, lengths: Tensor) -> Tensor:
    return pad_sequence(list(values.split(lengths.tolist())))


class DocumentCRF(CRF):
    """Emissions are (sentences, tags) and lengths (documents,). The sums run in fp32: bf16 gets them wrong."""

    def negative_log_likelihood(self, emissions: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
        """The mean over sentences (eq. 9-10)."""
        mask = _pad(torch.ones_like(tags, dtype=torch.bool), lengths)
        return -self(_pad(emissions.float(), lengths), _pad(tags, lengths), mask, reduction="token_mean")

    @torch.no_grad()
    def best_paths(self, emissions: Tensor, lengths: Tensor) -> list[list[int]]:
        mask = _pad(torch.ones_like(emissions[:, 0], dtype=torch.bool), lengths)
        return self.decode(_pad(emissions.float(), lengths), mask)

    @torch.no_grad()
    def marginals(self, emissions: Tensor) -> Tensor:
        """Each tag's probability at each sentence of one document, by the forward-backward algorithm."""
        scores, start, end, transitions = (
            tensor.detach().cpu().double().numpy()
            for tensor in (emissions, self.start_transitions, self.end_transitions, self.transitions)
        )
        before, after = np.empty_like(scores), np.empty_like(scores)
        before[0], after[-1] = start, end
        for step in range(1, len(scores)):
            before[step] = np.logaddexp.reduce((before[step - 1] + scores[step - 1])[:, None] + transitions, axis=0)
            after[-step - 1] = np.logaddexp.reduce(transitions + scores[-step] + after[-step], axis=1)
        return torch.from_numpy(before + scores + after).softmax(-1)
