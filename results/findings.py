"""The answers that a lawyer asks for: who won, what was held, and on what authority."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from gnnrr.law.authorities.cases import CitedCase
from gnnrr.results.decision import find_holding, find_outcome
from gnnrr.results.reading import Reading
from gnnrr.results.treatment import decide, treatment_features
from gnnrr.results.types import Precedent, Result, ResultSentence


def sentences_citing(cases: Sequence[CitedCase], sentences: Sequence[ResultSentence]) -> list[list[int]]:
    starts = [row["start"] for row in sentences]
    return [sorted({max(bisect_right(starts, start) - 1, 0) for start, _ in case.places}) for case in cases]


def _precedent(case: CitedCase, row: ResultSentence, treatment: str | None, confidence: float | None) -> Precedent:
    return {
        "name": case.name,
        "citations": list(case.citations.values()),
        "key": case.key,
        "treatment": treatment,
        "confidence": confidence and round(confidence, 5),
        "start": row["start"],
        "end": row["end"],
    }


def findings(model: Any, reading: Reading | None, cases: Sequence[CitedCase], rows: Sequence[ResultSentence]) -> Result:
    """Without a `reading`, as from a checkpoint that has not learnt these, the cases are listed and no more."""
    places = sentences_citing(cases, rows)
    if reading is None:
        listed = [_precedent(case, rows[own[0]], None, None) for case, own in zip(cases, places, strict=True)]
        return {"outcome": None, "holding": [], "precedents": listed}
    precedents = []
    for case, treated in zip(cases, treatment_features(reading, places) if cases else [], strict=True):
        treatment, confidence = decide(model.treatment_head(treated.features))
        index = treated.against_it if treatment in ("distinguished", "disapproved") else treated.for_it
        precedents.append(
            _precedent(case, rows[index], treatment if model.treatment_head.is_fitted else None, confidence)
        )
    outcome = find_outcome(reading, model.outcome_head) if model.outcome_head.is_fitted else None
    return {"outcome": outcome, "holding": find_holding(reading), "precedents": precedents}
