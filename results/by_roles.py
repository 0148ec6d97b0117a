"""A holding and a brief from the roles alone, for a model that has learnt neither."""

from collections.abc import Sequence

from gnnrr.results.types import Held, ResultSentence
from gnnrr.text.headings import is_heading

_HOLDING_SIZE = 5
_BRIEF_SIZES = {"ISSUE": 3, "FAC": 3, "RLC": 2, "ARG_PETITIONER": 2, "ARG_RESPONDENT": 2}


def _own(rows: Sequence[ResultSentence], role: str) -> list[Held]:
    own = (row for row in rows if row["role"] == role and not row["quoted"] and not is_heading(row["text"]))
    return [{"start": row["start"], "end": row["end"], "confidence": row["confidence"]} for row in own]


def holding_by_roles(rows: Sequence[ResultSentence]) -> list[Held]:
    """Return the surest of the ratio."""
    return sorted(_own(rows, "RATIO"), key=lambda held: -held["confidence"])[:_HOLDING_SIZE]


def brief_by_roles(rows: Sequence[ResultSentence]) -> list[Held]:
    """Return the first sentence of each role that a note needs, then the second of each, and so on."""
    ranked = (pair for role, size in _BRIEF_SIZES.items() for pair in enumerate(_own(rows, role)[:size]))
    return [line for _, line in sorted(ranked, key=lambda pair: pair[0])]
