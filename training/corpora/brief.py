"""What a labelled judgment may say besides its roles: the case, its outcome, its holding and its precedents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gnnrr.law.outcomes import OUTCOMES, TREATMENTS
from gnnrr.readers.tables import Row
from gnnrr.text.normalising import Span
from gnnrr.text.spans import Sentence


@dataclass(frozen=True)
class LabelledPrecedent:
    name: str
    sentence: Span  # that of its main treatment
    treatment: str


@dataclass(frozen=True)
class BriefLabels:
    """Sentences are given by their spans, which outlive any change in how they are numbered."""

    outcome: str | None
    holding: list[Span]  # best first
    precedents: list[LabelledPrecedent]
    case: Mapping[str, str | None] = field(default_factory=dict)


def _one_of(value: object, names: Sequence[str], what: str) -> str:
    if value not in names:
        raise ValueError(f"its {what} is {value!r}, not one of {', '.join(names)}")
    return str(value)


def read_brief_labels(row: Row, sentences: Sequence[Sentence]) -> BriefLabels | None:
    """None for a row that has only roles, and for our own results, whose outcome and holding are predictions."""
    if "format_version" in row or not {"decision", "holding"} <= row.keys():
        return None

    def span(index: object, what: str) -> Span:
        if type(index) is not int or not 0 <= index < len(sentences):
            raise ValueError(f"its {what} names sentence {index!r}, but they are numbered 0 to {len(sentences) - 1}")
        return sentences[index].start, sentences[index].end

    def listed(name: str) -> list:
        if not isinstance(items := row.get(name) or [], list):
            raise ValueError(f"its `{name}` must be a list")
        return items

    precedents = []
    for item in listed("precedents"):
        if not (isinstance(item, dict) and isinstance(item.get("name"), str)):
            raise ValueError("each of its precedents needs a `name`, a `sentence` and a `treatment`")
        treatment = _one_of(item.get("treatment"), TREATMENTS, "precedent's treatment")
        precedents.append(LabelledPrecedent(item["name"], span(item.get("sentence"), "precedent"), treatment))
    return BriefLabels(
        outcome=None if row.get("outcome") is None else _one_of(row["outcome"], OUTCOMES, "outcome"),
        holding=[span(index, "holding") for index in listed("holding")],
        precedents=precedents,
        case=row["case"] if isinstance(row.get("case"), dict) else {},
    )
