"""A search as a URL, and the filters that a page offers with their counts."""

from collections import Counter
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from starlette.datastructures import QueryParams

from gnnrr.readers.errors import UserError
from gnnrr.store.conditions import Query
from gnnrr.store.search import Search
from gnnrr.writers.base import NOT_CERTAIN, OUTCOME_TITLES

_MOST_CHOICES = 12
_MOST_AUTHORITIES = 10


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 15):
        raise UserError(f"{text!r} is not a number")
    return int(text)


def query_of(asked: QueryParams) -> Query:
    """An empty box asks for nothing. `like` is a judgment's key, so that no URL can name a file."""
    one = {
        name: asked.get(name, "").strip() or None for name in ("outcome", "court", "since", "until", "judge", "party")
    }
    several = {
        name: list(filter(str.strip, asked.getlist(name)))[:_MOST_AUTHORITIES] for name in ("cites", "provision")
    }
    query = Query(asked.get("q", "").strip() or None, **one, **several)  # type: ignore[arg-type]
    return replace(query, like_key=whole_number(asked["like"])) if asked.get("like") else query


def link(asked: QueryParams, **changes: object) -> str:
    """Return the URL of this search with some values changed, or taken out by None."""
    kept = [(name, value) for name, value in asked.multi_items() if name not in changes and name != "limit"]
    return "/?" + urlencode([(name, value) for name, value in (*kept, *changes.items()) if value])


@dataclass(frozen=True)
class Choice:
    title: str
    count: int
    link: str | None  # None for those that lack the fact


def _counts(search: Search) -> list[Counter[str | None]]:
    """Return how many of the judgments found have each court, each outcome and each year."""
    facts = "coalesce(forum, court), outcome, substr(date, 1, 4)"
    rows = search.store.among(f"SELECT {facts} FROM judgments WHERE key {{}}", sorted(search.keys))
    return [Counter(row[column] for row in rows) for column in range(3)]


def filters(search: Search, asked: QueryParams) -> dict[str, list[Choice]]:
    courts, outcomes, years = _counts(search)

    def lacking(counts: Counter[str | None], title: str) -> list[Choice]:
        return [Choice(title, counts[None], None)] if counts[None] else []

    by_court = [Choice(court, count, link(asked, court=court)) for court, count in courts.most_common() if court]
    by_outcome = [
        Choice(OUTCOME_TITLES.get(outcome, outcome), count, link(asked, outcome=outcome))
        for outcome, count in outcomes.most_common()
        if outcome
    ]
    by_year = [
        Choice(year, years[year], link(asked, since=year, until=year))
        for year in sorted(filter(None, years), reverse=True)
    ]
    return {
        "Court": by_court[:_MOST_CHOICES] + lacking(courts, "Not found"),
        "Outcome": by_outcome + lacking(outcomes, NOT_CERTAIN),
        "Year": by_year[:_MOST_CHOICES] + lacking(years, "Not found"),
    }
