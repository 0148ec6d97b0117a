"""The types of a result and its parts, as `docs/results.md` describes them. Offsets count code points in `text`."""

from typing import Any, NotRequired, Required, TypedDict

RESULT_VERSION = 1


class Problem(TypedDict):
    """A warning, or the error of an input that failed."""

    code: str
    message: str


class Case(TypedDict, total=False):
    title: str | None
    court: str | None
    date: str | None  # as 2024-11-12
    citation: str | None
    number: str | None
    judges: list[str]


class Outcome(TypedDict):
    label: str | None  # None where the model is unsure
    confidence: float
    start: int  # of the sentence that says so
    end: int


class Held(TypedDict):
    start: int
    end: int
    confidence: float


class Precedent(TypedDict):
    name: str
    citations: list[str]
    key: str  # as in `entities`
    treatment: str | None
    confidence: float | None
    start: int  # of the sentence that shows the treatment
    end: int


class ResultSentence(TypedDict):
    id: NotRequired[Any]  # only that of a sentence that was given with one
    start: int
    end: int
    text: str
    role: str
    confidence: float
    page: int | None
    paragraph: str | None
    quoted: bool
    scores: NotRequired[dict[str, float]]


class Segment(TypedDict):
    start: int
    end: int
    role: str


class Entity(TypedDict):
    start: int
    end: int
    text: str
    type: str
    keys: list[str]


class Footnote(TypedDict):
    marker: str
    text: str
    page: int | None
    anchor: int | None


class Result(TypedDict, total=False):
    """One judgment. If it has an `error`, it has only `format_version`, `id` and `source` besides.

    The pipeline reads no file, so its results lack what tells of one.
    """

    format_version: int
    id: Any
    source: str | None
    sha256: str
    model: str
    software: str
    role_set: list[str]  # the model's, only if it is not ours
    meta: dict[str, Any]
    case: Case
    outcome: Outcome | None
    holding: list[Held]
    precedents: list[Precedent]
    text: str
    sentences: list[ResultSentence]
    segments: list[Segment]
    entities: list[Entity]
    footnotes: list[Footnote]
    page_starts: list[int] | None
    warnings: list[Problem]
    options: dict[str, Any]
    error: Problem


class LabelledSpan(TypedDict):
    start: int
    end: int


class LabelledPrecedent(TypedDict):
    name: str
    sentence: int
    treatment: str


class LabelledRecord(TypedDict, total=False):
    """A line of a training file. Sentences are strings, or spans of `text`; the brief's labels number them from 0."""

    id: Any
    text: str
    sentences: Required[list[str] | list[LabelledSpan]]
    labels: Required[list[str | None]]
    file: str
    case: Case
    outcome: str | None
    decision: list[int]
    holding: list[int]
    precedents: list[LabelledPrecedent]
