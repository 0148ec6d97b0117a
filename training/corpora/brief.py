"""What a labelled judgment may say besides its roles: the case, its outcome, its holding and its precedents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gnnrr.law.outcomes import OUTCOMES, TREATMENTS
from gnnrr.readers.tables import Row
from gnnrr.results.places import paragraphs_of
from gnnrr.text.normalising import Span
from gnnrr.text.spans import Sentence

BRIEF_FIELDS = ("outcome", "decision", "holding", "held_paragraphs", "brief", "quoted", "precedents", "overruled")
_UNCLEAR = "unclear"


@dataclass(frozen=True)
class LabelledPrecedent:
    name: str
    sentence: Span | None  # that of its main treatment
    treatment: str | None


@dataclass(frozen=True)
class BriefLabels:
    """Sentences are given by their spans, which outlive any change in how they are numbered. None is no label."""

    outcome: str | None
    is_undecided: bool  # it is known to have no outcome
    holding: list[Span]  # best first
    precedents: list[LabelledPrecedent]
    case: Mapping[str, str | None] = field(default_factory=dict)
    held_paragraphs: Sequence[str] = ()
    brief: Sequence[Span] = ()
    quoted: Sequence[Span] | None = None
    overruled: Sequence[str] | None = None


def has_brief_labels(row: Row) -> bool:
    """Our own results have none: their outcome and holding are predictions."""
    return not {"format_version", "segments"} & row.keys() and any(name in row for name in BRIEF_FIELDS)


def _one_of(value: object, names: Sequence[str], what: str) -> str:
    if value not in names:
        raise ValueError(f"its {what} is {value!r}, not one of {', '.join(names)}")
    return str(value)


def _listed(row: Row, name: str) -> list:
    if not isinstance(items := row.get(name) or [], list):
        raise ValueError(f"its `{name}` must be a list")
    return items


def _cases(row: Row, name: str) -> list[Row]:
    if not all(isinstance(item, dict) and isinstance(item.get("name"), str) for item in _listed(row, name)):
        raise ValueError(f"each of its `{name}` needs a `name`")
    return _listed(row, name)


def from_law_report(row: Row, text: str, sentences: Sequence[Sentence]) -> Row:
    """Return the labels of a report's editors as the heads read them. Their "referred" is a catch-all."""
    spans = [(sentence.start, sentence.end) for sentence in sentences]
    held = set(map(str, _listed(row, "held_paragraphs")))
    numbers = paragraphs_of(text, spans, [False] * len(spans))
    among = [index for index, number in enumerate(numbers) if (number or "").partition(".")[0] in held]
    precedents = [item for item in _cases(row, "precedents") if item.get("treatment") != "referred"]
    return {**row, "holding_among": among, "precedents": precedents}


def read_brief_labels(row: Row, sentences: Sequence[Sentence]) -> BriefLabels:
    def span(index: object, what: str) -> Span:
        if type(index) is not int or not 0 <= index < len(sentences):
            raise ValueError(f"its {what} names sentence {index!r}, but they are numbered 0 to {len(sentences) - 1}")
        return sentences[index].start, sentences[index].end

    def spans(name: str) -> list[Span]:
        return [span(index, name) for index in _listed(row, name)]

    precedents = []
    for item in _cases(row, "precedents"):
        treatment = _one_of(item.get("treatment"), (*TREATMENTS, _UNCLEAR), "precedent's treatment")
        sentence = span(item["sentence"], "precedent") if "sentence" in item else None
        precedents.append(LabelledPrecedent(item["name"], sentence, None if treatment == _UNCLEAR else treatment))
    return BriefLabels(
        outcome=None if row.get("outcome") is None else _one_of(row["outcome"], OUTCOMES, "outcome"),
        is_undecided=row.get("outcome") is None and row.get("decision") == [],
        holding=spans("holding"),
        precedents=precedents,
        case=row["case"] if isinstance(row.get("case"), dict) else {},
        held_paragraphs=list(map(str, _listed(row, "held_paragraphs"))),
        brief=spans("brief"),
        quoted=None if row.get("quoted") is None else spans("quoted"),
        overruled=None if row.get("overruled") is None else [item["name"] for item in _cases(row, "overruled")],
    )
