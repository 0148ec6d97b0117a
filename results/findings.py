"""The answers that a lawyer asks for: who won, what was held, and on what authority."""

from collections.abc import Sequence
from typing import Any

from gnnrr.law.authorities.cases import CitedCase
from gnnrr.results.authorities import listed, sentences_citing
from gnnrr.results.decision import find_outcome
from gnnrr.results.holding import find_holding
from gnnrr.results.reading import Reading
from gnnrr.results.treatment import decide, treatment_features
from gnnrr.results.types import Precedent, Result, ResultSentence

_SET_ASIDE, _SURELY_SET_ASIDE = ("distinguished", "disapproved"), 0.5


def findings(model: Any, reading: Reading | None, cases: Sequence[CitedCase], rows: Sequence[ResultSentence]) -> Result:
    """Without a `reading`, as from a checkpoint that has not learnt these, the cases are listed and no more."""
    precedents = listed(cases, rows)
    if reading is None:
        return {"outcome": None, "holding": [], "precedents": precedents}
    if cases and model.treatment_head.is_fitted:
        for item, treated in zip(precedents, treatment_features(reading, sentences_citing(cases, rows)), strict=True):
            treatment, confidence = decide(model.treatment_head(treated.features))
            row = rows[treated.against_it if treatment in _SET_ASIDE else treated.for_it]
            item.update(
                {"treatment": treatment, "confidence": round(confidence, 5), "start": row["start"], "end": row["end"]}
            )
    outcome = find_outcome(reading, model.outcome_head) if model.outcome_head.is_fitted else None
    return {"outcome": outcome, "holding": find_holding(reading, model.holding_head), "precedents": precedents}


def mark_set_aside(reading: Reading, cases: Sequence[CitedCase], precedents: Sequence[Precedent]) -> None:
    """Make the roles agree with the treatments, in place.

    A court first describes a case, as it would one that it follows, and only then says why it does not apply.
    """
    rows, mentions = reading.sentences, sentences_citing(cases, reading.sentences)
    relied, not_relied = reading.chance("PRE_RELIED"), reading.chance("PRE_NOT_RELIED")
    named: dict[int, float] = {}  # how surely all the cases that a sentence names are set aside
    for item, places in zip(precedents, mentions, strict=True):
        sure = (item["confidence"] or 0.0) if item["treatment"] in _SET_ASIDE else 0.0
        named |= {index: min(named.get(index, 1.0), sure) for index in places}
    sure = 0.0
    for index, row in enumerate(rows):
        sure = named.get(index, sure) if not row["quoted"] else sure
        if relied[index] + not_relied[index] < row["confidence"] - 1e-4:
            sure = 0.0
        elif sure >= _SURELY_SET_ASIDE:
            moved = sure * relied[index]
            row["role"], row["confidence"] = "PRE_NOT_RELIED", round(float(not_relied[index] + moved), 5)
            if "scores" in row:
                row["scores"] |= {row["role"]: row["confidence"], "PRE_RELIED": round(float(relied[index] - moved), 5)}
