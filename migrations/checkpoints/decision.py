"""The outcome."""

from collections.abc import Callable

import numpy as np

from gnnrr.law.outcomes import OUTCOMES
from gnnrr.migrations.checkpoints.operative import PHRASES, phrases_in
from gnnrr.migrations.checkpoints.reading import DECIDES, OUTCOME, BriefReading, softmax
from gnnrr.results.types import Outcome

Head = Callable[[np.ndarray], np.ndarray]  # from features to scores

_OPERATIVE = 40  # the most sentences whose phrases are read
_NETWORK_SHARE = 0.35  # of the outcome's score; the phrases' head has the rest
_SURE = 0.4
# "Allowed" for a dismissed appeal is the worst thing to print, so either needs its opposite to be below this.
_OPPOSITE = 0.2
_WON, _LOST = [OUTCOMES.index("allowed"), OUTCOMES.index("partly_allowed")], [OUTCOMES.index("dismissed")]
_ALLOWED, _DISMISSED, _DISPOSED = (list(PHRASES).index(name) for name in ("allowed", "dismissed", "disposed"))


def _operative(reading: BriefReading) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sentences that may dispose of the case, how likely each is to, and the phrases in each."""
    decides = reading.choice(DECIDES)
    weights = np.maximum(np.sqrt(decides / decides.max()), reading.chance("RPC") * reading.own)
    chosen = np.sort(np.argsort(-(weights + decides), kind="stable")[:_OPERATIVE])
    chosen = chosen[weights[chosen] > 0.05]
    return chosen, weights[chosen], np.array([phrases_in(reading.sentences[i]["text"]) for i in chosen], dtype=float)


def outcome_features(reading: BriefReading) -> np.ndarray:
    """How surely the order uses each phrase, and a few things that only phrases together say."""
    _, weights, phrases = _operative(reading)
    said = (weights[:, None] * phrases).max(0)
    allowed, dismissed = said[_ALLOWED], said[_DISMISSED]
    neither = 1 - max(allowed, dismissed)
    return np.concatenate([said, neither * said, [min(allowed, dismissed), neither, neither * (1 - said[_DISPOSED])]])


def outcome_chances(reading: BriefReading, head: Head) -> np.ndarray:
    """The network reads each deciding sentence in its context, and the head the phrases of the whole order."""
    network = reading.choice(DECIDES) @ softmax(reading.brief_logits[:, OUTCOME:])
    phrases = softmax(head(outcome_features(reading)))
    return softmax(_NETWORK_SHARE * np.log(network + 1e-3) + (1 - _NETWORK_SHARE) * np.log(phrases + 1e-3))


def find_outcome(reading: BriefReading, head: Head) -> Outcome | None:
    """None for a text with no order in it, such as an extract. The label is None where the model is unsure."""
    if not reading.own.any():
        return None
    chosen, _, phrases = _operative(reading)
    disposing = phrases[:, [_ALLOWED, _DISMISSED, _DISPOSED]].any(1)
    if not disposing.any() and (reading.chance("RPC") * reading.own).max() < 0.5:
        return None
    chances = outcome_chances(reading, head)
    best = int(chances.argmax())
    opposite = chances[_LOST if best in _WON else _WON if best in _LOST else []].sum()
    saying = phrases[:, _ALLOWED if best in _WON else _DISMISSED if best in _LOST else _DISPOSED]
    row = reading.sentences[chosen[((reading.choice(DECIDES)[chosen] + 0.02) * (1 + 20 * saying)).argmax()]]
    label = OUTCOMES[best] if chances[best] >= _SURE and opposite < _OPPOSITE else None
    return {"label": label, "confidence": round(float(chances[best]), 5), "start": row["start"], "end": row["end"]}
