"""A search as a URL, and the filters that a page offers with their counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from starlette.datastructures import QueryParams

from gnnrr.readers.errors import UserError
from gnnrr.store.conditions import Query
from gnnrr.store.search import Search
from gnnrr.writers.base import OUTCOME_TITLES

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


def _choices(search: Search, column: str, order: str) -> Sequence[tuple[str | None, int]]:
    statement = f"SELECT {column}, count(*) FROM judgments WHERE +key {{}} GROUP BY 1 ORDER BY {order}"
    counts = search.store.among(statement, search.keys)
    return [*[row for row in counts if row[0]][:_MOST_CHOICES], *(row for row in counts if row[0] is None)]


def filters(search: Search, asked: QueryParams) -> dict[str, list[Choice]]:
    """Count the judgments found by their court, outcome and year."""
    return {
        "Court": [
            Choice(court or "Not found", count, court and link(asked, court=court))
            for court, count in _choices(search, "coalesce(forum, court)", "2 DESC, 1")
        ],
        "Outcome": [
            Choice(
                OUTCOME_TITLES.get(outcome or "", outcome or "Not certain"),
                count,
                outcome and link(asked, outcome=outcome),
            )
            for outcome, count in _choices(search, "outcome", "2 DESC, 1")
        ],
        "Year": [
            Choice(year or "Not found", count, year and link(asked, since=year, until=year))
            for year, count in _choices(search, "substr(date, 1, 4)", "1 DESC")
        ],
    }
