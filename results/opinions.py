"""Where judges wrote separately: which opinion is the majority's, and so which sentences speak for the court."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from gnnrr.law.opinions import Opening, find_openings, find_order_of_the_court
from gnnrr.network.heads.outcome import NO_DECISION
from gnnrr.results.types import Opinion
from gnnrr.text.normalising import Span, normalise

_SHORTEST_UNNAMED = 200  # characters before the first opening line, for them to be an opinion
_SIDES = {"partly_allowed": "allowed"}  # outcomes that do not make a dissent


@dataclass(frozen=True)
class Bench:
    """Who speaks where. With one opinion, all of it is the court's."""

    holds: list[Span]  # where the holding may be
    decides: list[Span]  # where the outcome and the order may be
    opinions: list[Opinion] = field(default_factory=list)
    is_divided: bool = False  # no side is known to have a majority

    @property
    def dissents(self) -> list[Span]:
        """All that cannot be taken for the court's view."""
        opinions = (one for one in self.opinions if self.is_divided or one["kind"] == "dissent")
        return [(one["start"], one["end"]) for one in opinions]


def _sides(openings: Sequence[Opening], outcomes: Sequence[str | None]) -> list[str | None]:
    """Return how each judge votes, or None if that is in doubt. One who decides nothing goes with the one before."""
    if any(opening.kind == "dissent" for opening in openings):
        return ["dissent" if opening.kind == "dissent" else "for" for opening in openings]
    sides: list[str | None] = []
    leading = next((outcome for outcome in outcomes if outcome != NO_DECISION), None)
    for opening, outcome in zip(openings, outcomes, strict=True):
        if outcome == NO_DECISION or opening.kind == "concurrence":
            outcome = sides[-1] if sides else leading
        sides.append(_SIDES.get(outcome or "", outcome))
    return sides


def _kinds(openings: Sequence[Opening], outcomes: Sequence[str | None], size: int) -> list[str | None]:
    """Judges who wrote nothing join the first opinion that is not a dissent. With no majority, go by the lines."""
    sides = _sides(openings, outcomes)
    votes: Counter[str | None] = Counter()
    for opening, side in zip(openings, sides, strict=True):
        votes[side] += opening.judges
    if "dissent" in sides or len(votes) == 1:
        votes[next((side for side in sides if side != "dissent"), None)] += max(size - votes.total(), 0)
    declared = [side for opening, side in zip(openings, sides, strict=True) if opening.kind == "majority"]
    won = [side for side, count in votes.items() if 2 * count > max(size, votes.total()) and side != "dissent"]
    if not (winner := next(iter([*declared, *won]), None)):
        return [opening.kind if opening.kind != "majority" else None for opening in openings]
    winners = [index for index, side in enumerate(sides) if side == winner]

    def rank(index: int) -> tuple[bool, bool, bool]:
        kind = openings[index].kind
        return kind != "majority", kind == "concurrence", outcomes[index] == NO_DECISION

    kinds: list[str | None] = [side and ("concurrence" if side == winner else "dissent") for side in sides]
    kinds[min(winners, key=rank)] = "majority"
    return kinds


def find_bench(
    text: str, body: Span, size: int, is_own: Callable[[int], bool], outcome_in: Callable[[Span], str | None]
) -> Bench:
    """Find the opinions, and count their votes.

    Args:
        body: The judgment without its heading.
        size: How many judges it names.
        is_own: Whether the words at an offset are the judgment's own.
        outcome_in: The outcome that a stretch of it states, `NO_DECISION`, or None if the model is unsure.
    """
    start, end = body
    normal = normalise(text[:end])
    openings = find_openings(normal, is_own)
    if openings and openings[0].start > start + _SHORTEST_UNNAMED:
        openings.insert(0, Opening(start, None, None, 1))
    if len(openings) < 2:
        return Bench([body], [body])

    order = find_order_of_the_court(normal, openings[-1].start)
    spans = list(
        zip((one.start for one in openings), [*(one.start for one in openings[1:]), order or end], strict=True)
    )
    outcomes = [NO_DECISION if one.is_assent else outcome_in(span) for one, span in zip(openings, spans, strict=True)]
    if order and outcomes[-1] == NO_DECISION and openings[-1].kind == "dissent":  # that heading is the dissent's own
        spans[-1] = spans[-1][0], end
        order = None
    kinds = _kinds(openings, outcomes, size)
    opinions: list[Opinion] = [
        {"judge": opening.judge, "kind": kind, "start": first, "end": last}
        for opening, kind, (first, last) in zip(openings, kinds, spans, strict=True)
    ]
    majority = [span for span, kind in zip(spans, kinds, strict=True) if kind == "majority"]
    has_order = order and outcome_in((order, end)) != NO_DECISION
    return Bench(majority, [(order, end)] if order and has_order else majority, opinions, not majority)
