"""Which of a judgment's sentences fit on one page."""

from collections.abc import Iterable, Sequence

from gnnrr.law.roles import NOTE_ROLES
from gnnrr.results.types import Held, Result, ResultSpan
from gnnrr.writers.authorities import sentence_at
from gnnrr.writers.base import Numbered

HOLDING_LINES = 3
_PAGE = 440  # words, of the judgment's own
_FEWEST_LINES = 4  # beside the holding and the order, however long those are


def sentences_at(result: Result, spans: Sequence[Held | ResultSpan]) -> list[Numbered]:
    return [item for span in spans if (item := sentence_at(result, span["start"]))]


def _words(items: Iterable[Numbered]) -> int:
    return sum(len(row["text"].split()) for _, row in items)


def story_of(result: Result) -> list[Numbered]:
    """Return the best of the result's `brief` that the holding and the order leave room for, in the text's order.

    The best line of each role comes before any second one, so that a long story cannot crowd out a side or the issue.
    """
    answer = dict(sentences_at(result, [*result["holding"][:HOLDING_LINES], *result["order"]]))
    room = _PAGE - _words(answer.items())
    ranked = [item for item in sentences_at(result, result["brief"]) if item[0] not in answer]
    best_of_role = {row["role"]: number for number, row in reversed(ranked) if row["role"] in NOTE_ROLES}
    chosen: list[Numbered] = []
    for item in sorted(ranked, key=lambda item: item[0] not in best_of_role.values()):
        if len(chosen) < _FEWEST_LINES or _words([*chosen, item]) <= room:
            chosen.append(item)
    return sorted(chosen, key=lambda item: item[0])
