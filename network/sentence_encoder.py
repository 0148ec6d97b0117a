"""From the encoder's states to each sentence's vector."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.network.features import SURFACE_SIZE
from gnnrr.network.layers import AttentionPooling, BiLSTM, Standardiser
from gnnrr.network.ragged import owners_of, starts_of, sums

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

_WORDING_GAIN = 0.25  # so many inputs would otherwise learn too fast, and by heart


class Shortcut(Standardiser):
    """Each sentence's mean states at their full width, which a narrow projection of the tokens would lose.

    BERT's means differ little beside their common offset, so they are standardised, by the training documents'.
    """

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(2 * config.encoder_size)
        self.gain, self.opening = config.shortcut_gain, config.opening_subwords
        self.dropout = nn.Dropout(config.encoder_dropout)
        self.projection = nn.Linear(2 * config.encoder_size, config.hidden_size, bias=False)

    def forward(self, states: Tensor, tokens_per_sentence: Tensor) -> Tensor:  # type: ignore[override]
        """(tokens, encoder size), (sentences,) -> (sentences, hidden size)."""
        means = (sentence_means(states, tokens_per_sentence, self.opening) - self.centre) / self.spread
        return self.projection(self.dropout(self.gain * means))


def sentence_means(states: Tensor, tokens_per_sentence: Tensor, opening_size: int) -> Tensor:
    """(sentences, 2 * width): the mean of all a sentence's tokens, and that of its opening.

    The first few often tell the role: "Learned counsel submits", "In the result".
    """
    owners, places = owners_of(tokens_per_sentence), torch.arange(len(states), device=states.device)
    opening = places - starts_of(tokens_per_sentence)[owners] < opening_size
    whole = sums(states, owners, len(tokens_per_sentence)) / tokens_per_sentence[:, None]
    first = sums(states[opening], owners[opening], len(whole)) / tokens_per_sentence.clamp(max=opening_size)[:, None]
    return torch.cat([whole, first], dim=1)


class SentenceEncoder(nn.Module):
    """From the encoder's states to token states w (eq. 2) and sentence vectors s (eq. 3)."""

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__()
        width = config.projection_size or config.encoder_size
        self.residual = config.token_residual
        self.dropout = nn.Dropout(config.encoder_dropout)
        self.projection = nn.Linear(config.encoder_size, width) if config.projection_size else nn.Identity()
        self.lstm = BiLSTM(width, config.token_lstm_size) if config.token_lstm_size else None
        self.pooling = AttentionPooling(
            config.token_size, config.pooling_heads, config.pooling_size, config.hidden_size
        )
        self.surface = nn.Linear(SURFACE_SIZE, config.hidden_size, bias=False) if config.surface_features else None
        self.shortcut = Shortcut(config) if config.state_shortcut else None
        self.wording = nn.Linear(config.encoder_size, config.wording_size) if config.reads_wording else None

    def _dropped(self, states: Tensor, tokens_per_sentence: Tensor) -> Tensor:
        """One mask for each sentence: pooling would average away a mask for each token."""
        if not self.training:
            return states
        masks = self.dropout(states.new_ones(len(tokens_per_sentence), states.shape[1]))
        return states * masks.index_select(0, owners_of(tokens_per_sentence))

    def forward(self, states: Tensor, tokens_per_sentence: Tensor, surface: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(tokens, encoder size), (sentences,), (sentences, features) -> w, s, and each token's wording.

        The wording is a second projection, which only the verdicts' heads read and train. The first serves the roles,
        and drops what they do not need, such as the difference between "allowed" and "partly allowed".
        """
        dropped = self._dropped(states, tokens_per_sentence)
        tokens = self.projection(dropped)
        wording = tokens[:, :0] if self.wording is None else nn.functional.gelu(_WORDING_GAIN * self.wording(dropped))
        if self.lstm is not None:
            read = self.lstm(tokens, tokens_per_sentence)
            tokens = tokens + read if self.residual else read
        sentences = self.pooling(tokens, tokens_per_sentence)
        if self.surface is not None:
            sentences = sentences + self.surface(surface.to(states.dtype))
        if self.shortcut is not None:
            sentences = sentences + self.shortcut(states, tokens_per_sentence)
        return tokens, sentences, wording
