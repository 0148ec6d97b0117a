"""Stored results as they leave a store: with what its other judgments say of them and of their authorities."""

from collections.abc import Iterable, Iterator

from gnnrr.results.types import Precedent, Result
from gnnrr.store.cited import Citator
from gnnrr.store.conditions import Query
from gnnrr.store.hits import stored_result
from gnnrr.writers.base import Standing, View
from gnnrr.writers.brief.outline import Outline
from gnnrr.writers.history import overruled_note
from gnnrr.writers.research import research_note

_LABELS = {
    "words": "Question",
    "like": "Like",
    "roles": "Within roles",
    "cites": "Citing",
    "provision": "Provision",
    "court": "Court",
    "outcome": "Outcome",
    "judge": "Judge",
    "party": "Party",
    "since": "Since",
    "until": "Until",
}


def flagged_results(citator: Citator, keys: Iterable[int]) -> Iterator[Result]:
    """Yield each as it was stored, but for a warning on one that is overruled."""
    for result in filter(None, (stored_result(citator.store, key) for key in keys)):
        if said := citator.overruling_judgment(result["case"]):
            others = [warning for warning in result["warnings"] if warning["code"] != "overruled"]
            result["warnings"] = [{"code": "overruled", "message": overruled_note(said)}, *others]
        yield result


def standing_of(citator: Citator, precedent: Precedent) -> Standing:
    said = citator.overruling(precedent["name"], precedent["citations"])
    return Standing(overruled_note(said) if said else "")


def asked_in(query: Query) -> list[tuple[str, str]]:
    values = ((label, getattr(query, name)) for name, label in _LABELS.items())
    return [(label, value if isinstance(value, str) else "; ".join(value)) for label, value in values if value]


def note_on(citator: Citator, query: Query, keys: Iterable[int]) -> Outline:
    from gnnrr.migrations.results import upgraded

    view = View(standing=lambda precedent: standing_of(citator, precedent))
    return research_note(asked_in(query), list(map(upgraded, flagged_results(citator, keys))), view, citator.scope)
