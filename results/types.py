"""The one definition of a result, which `docs/results.md` describes. Offsets count code points in `text`.

The Parquet schema and the checks on stored results are derived from these types.
"""

from typing import Any, NotRequired, TypedDict

from gnnrr.law.heading.fields import Case
from gnnrr.text.layout import Footnote as Footnote

RESULT_VERSION = 1


class Problem(TypedDict):
    """A warning, or the error of an input that failed."""

    code: str
    message: str


class Outcome(TypedDict):
    label: str | None  # None where the model is unsure
    confidence: float
    start: int  # of the sentence that says so
    end: int


class ResultSpan(TypedDict):
    start: int
    end: int


class Held(TypedDict):
    start: int
    end: int
    confidence: float


class Opinion(TypedDict):
    judge: str | None
    kind: str | None  # "majority", "concurrence" or "dissent"
    start: int
    end: int


class Overruled(TypedDict):
    name: str
    key: str  # as in `precedents`
    by: str | None  # the case that did it, or "this court"
    confidence: float
    start: int  # of the sentence that says so
    end: int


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


class Options(TypedDict, total=False):
    roles: list[str]
    scores: bool


class Hidden(TypedDict):
    """How many sentences of each `--roles` left out."""

    holding: int
    order: int


class Kept(TypedDict):
    """Where the sentences that `--roles` kept stand in the whole judgment."""

    numbers: list[int]  # from 1
    of: int
    hidden: NotRequired[Hidden]


class Result(TypedDict, total=False):
    """One judgment. If it has an `error`, it has only `FAILURE_FIELDS`.

    The pipeline reads no file, so its results have only the fields of `empty_result`.
    """

    format_version: int
    id: Any
    source: str | None
    sha256: str
    model: str
    software: str
    role_set: list[str]  # the model's, only if it is not ours
    encoding: str  # only if the user named it
    meta: dict[str, Any]
    case: Case
    outcome: Outcome | None
    holding: list[Held]
    order: list[ResultSpan]
    opinions: list[Opinion]
    brief: list[Held]
    precedents: list[Precedent]
    overruled: list[Overruled]
    answers: dict[str, Any]  # of heads that are not gnnrr's own
    text: str
    sentences: list[ResultSentence]
    segments: list[Segment]
    entities: list[Entity]
    page_starts: list[int] | None
    footnotes: list[Footnote]
    warnings: list[Problem]
    options: Options
    kept: Kept
    error: Problem


FAILURE_FIELDS = ("format_version", "id", "source", "error")


def empty_result(text: str) -> Result:
    """Return the fields that the model fills, each saying that nothing was found."""
    return {
        "case": {
            "title": None,
            "court": None,
            "forum": None,
            "date": None,
            "citation": None,
            "number": None,
            "judges": [],
        },
        "outcome": None,
        "holding": [],
        "order": [],
        "opinions": [],
        "brief": [],
        "precedents": [],
        "overruled": [],
        "text": text,
        "sentences": [],
        "segments": [],
        "entities": [],
        "page_starts": None,
        "warnings": [],
    }
