"""What a head is: its labels, its loss, its predictions and its scores. It sees one document at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from torch import Tensor, nn

from gnnrr.network.batch import Reading
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.scoring import Scores as Scores

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

HEAD_CLASSES: dict[str, type["Head"]] = {}
# Fewer held-out answers than this would fit a threshold to their own noise.
FEWEST_TO_CALIBRATE = 10
SILENT = 2.0  # a threshold that no probability reaches, for a head that has not been calibrated
EXCLUDED = -1e4  # the score of a sentence that may not be chosen; -inf would give NaN where all are excluded


@dataclass(frozen=True)
class Labels:
    """A training file's row. `places` leads from a sentence's number in the row to its index in the document."""

    fields: Mapping[str, Any]
    places: Mapping[int, int | None]

    def sentence(self, number: object) -> int | None:
        """Return None for a sentence that was left out of the document."""
        if type(number) is not int or number not in self.places:
            raise ValueError(f"it names sentence {number!r}, but they are numbered 0 to {len(self.places) - 1}")
        return self.places[number]

    def sentences(self, name: str) -> list[int]:
        if not isinstance(numbers := self.fields.get(name) or [], list):
            raise ValueError(f"its `{name}` must be a list")
        return [index for index in map(self.sentence, numbers) if index is not None]


@dataclass(frozen=True)
class Example:
    """A held-out document, with a head's output and its target."""

    output: Tensor
    target: Tensor
    document: DocumentFeatures


class Head(nn.Module):
    """Defining a subclass with a `name` is all that registers it."""

    name: ClassVar[str]
    field: ClassVar[str | None] = None  # of a training row; a corpus that has it gets this head
    # Of its loss. One answer a document gives a noisy gradient, which at a larger weight drowns that of the roles.
    default_weight: ClassVar[float] = 0.03
    target_name: ClassVar[str | None] = None  # if it learns from another head's targets
    is_local: ClassVar[bool] = False  # its target has a row for each sentence, and holds in any document around that
    reads_words: ClassVar[bool] = False  # it reads the encoder's words, with `read_words`, and nothing else

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            HEAD_CLASSES[cls.name] = cls

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)

    def target(self, labels: Labels, document: DocumentFeatures) -> Tensor | None:
        """Return what a row teaches this head, or None if it teaches nothing."""
        return None

    def target_in(self, document: DocumentFeatures) -> Tensor | None:
        return document.targets.get(self.target_name or self.name)

    def read_words(self, words: Tensor, text: str, word_spans: Tensor, words_per_sentence: Tensor) -> Tensor:
        """(words, encoder size) -> (words, ...), for one piece of a document."""
        raise NotImplementedError

    def forward(self, reading: Reading) -> Tensor:
        return reading.word_scores[self.name]

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        raise NotImplementedError

    def predict(self, output: Tensor, document: DocumentFeatures) -> Any:
        """Return its answer. That of a head which a result has no field for must be fit for JSON."""
        return None

    def score(self, examples: Sequence[Example]) -> Scores:
        """Return its held-out scores, the one that matters most first. A head that only helps others has none."""
        return {}

    def calibrate(self, examples: Sequence[Example]) -> Scores:
        """Fit its threshold or temperature into its weights, and return what was fitted."""
        return {}
