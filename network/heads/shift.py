"""Label shift prediction (eq. 1, 11): whether the role changes after each sentence. It only helps the roles learn."""

from typing import TYPE_CHECKING

from torch import Tensor, nn

from gnnrr.network.batch import Reading
from gnnrr.network.crf import DocumentCRF
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import Head

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig


def label_shifts(roles: Tensor) -> Tensor:
    """Return 1 where the next sentence has another role, and 0 for the last sentence."""
    return nn.functional.pad((roles[:-1] != roles[1:]).long(), (0, 1))


class ShiftHead(Head):
    name = "shift"
    target_name = "role"

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        self.classifier = nn.Linear(2 * config.shift_lstm_size, 2)
        self.shift_crf = DocumentCRF(2)

    def forward(self, reading: Reading) -> Tensor:
        return self.classifier(self.dropout(reading.shifts))

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        return self.shift_crf.negative_log_likelihood(output, label_shifts(target))
