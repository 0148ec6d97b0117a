"""The answers that a lawyer asks for: who won, what was held, and on what authority."""

from collections.abc import Sequence
from typing import Any

from gnnrr.law.authorities.cases import CitedCase
from gnnrr.results.authorities import listed, sentences_citing
from gnnrr.results.decision import find_outcome
from gnnrr.results.holding import find_holding
from gnnrr.results.reading import Reading
from gnnrr.results.treatment import decide, treatment_features
from gnnrr.results.types import Result, ResultSentence


def findings(model: Any, reading: Reading | None, cases: Sequence[CitedCase], rows: Sequence[ResultSentence]) -> Result:
    """Without a `reading`, as from a checkpoint that has not learnt these, the cases are listed and no more."""
    precedents = listed(cases, rows)
    if reading is None:
        return {"outcome": None, "holding": [], "precedents": precedents}
    if cases and model.treatment_head.is_fitted:
        for item, treated in zip(precedents, treatment_features(reading, sentences_citing(cases, rows)), strict=True):
            treatment, confidence = decide(model.treatment_head(treated.features))
            row = rows[treated.against_it if treatment in ("distinguished", "disapproved") else treated.for_it]
            item.update(
                {"treatment": treatment, "confidence": round(confidence, 5), "start": row["start"], "end": row["end"]}
            )
    outcome = find_outcome(reading, model.outcome_head) if model.outcome_head.is_fitted else None
    return {"outcome": outcome, "holding": find_holding(reading, model.holding_head), "precedents": precedents}
