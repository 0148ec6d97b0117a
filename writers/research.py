"""A research note on some judgments, and a note of one case's history, as outlines for Markdown or Word."""

from collections.abc import Iterator, Sequence
from typing import Any

from gnnrr.law.outcomes import DEALT_WITH
from gnnrr.results.types import Result
from gnnrr.writers.authorities import find_precedents
from gnnrr.writers.base import NOT_CERTAIN, View, case_line, messages_of, name_of, verdict_of
from gnnrr.writers.brief.outline import Line, Outline, Section, holding_section
from gnnrr.writers.history import (
    STATUS_TITLES,
    History,
    Scope,
    court_line,
    full_citation,
    full_name,
    pinpoint,
    scope_line,
    treatment_title,
)

_CHECK = "A model found the holdings, outcomes and treatments: check them against the judgments."


def _case(number: int, result: Result) -> Iterator[Section]:
    case = result["case"]
    facts = {
        "Citation": full_citation(case, name_of(result)),
        "Court": case_line(result, ("forum",)) or case_line(result, ("court",)),
        "Date": case_line(result, ("date",)),
        "Bench": ", ".join(case.get("judges") or ()),
        "Outcome": verdict_of(result) or NOT_CERTAIN,
    }
    rows = [(label, value or "Not found") for label, value in facts.items()]
    rows += [("Warning", message) for message in messages_of(result)]
    yield Section(f"{number}. {case.get('title') or name_of(result)}", facts=rows)
    yield holding_section(result, level=3)


def _authorities(results: Sequence[Result], view: View) -> Section:
    """List the note's own judgments, and the cases that they followed, distinguished or disapproved."""
    rows = []
    for number, result in enumerate(results, 1):
        flags = [warning["message"] for warning in result["warnings"] if warning["code"] == "overruled"]
        rows.append((full_citation(result["case"], name_of(result)), f"Case {number}", " ".join(flags)))
    cited: dict[tuple[str, str], list[str]] = {}
    for number, result in enumerate(results, 1):
        for authority in find_precedents(result):
            if authority.precedent and (treatment := authority.precedent["treatment"]) in DEALT_WITH:
                treated = next(
                    (one for one in authority.citing if one.number == authority.treated), authority.citing[0]
                )
                flag = view.standing(authority.precedent).flag
                cited.setdefault((authority.name, flag), []).append(f"{treatment} in case {number}, {treated.place}")
    rows += [(name, "; ".join(places), flag) for (name, flag), places in sorted(cited.items())]
    return Section("Table of authorities", table=[("Authority", "In this note", "Warning"), *rows])


def research_note(asked: Sequence[tuple[str, str]], results: Sequence[Result], view: View, scope: Scope) -> Outline:
    """`asked` is the question and each filter, with their labels."""
    sections = [section for number, result in enumerate(results, 1) for section in _case(number, result)]
    return Outline(
        "Research note", list(asked), [], [*sections, _authorities(results, view)], f"{scope_line(scope)} {_CHECK}"
    )


def _treatment(treating: Any) -> Section:
    place = f"{pinpoint(treating)}{'; quoted' if treating['quoted'] else ''}"
    facts = [("Court", court_line(treating["case"]) or "Not found"), ("Treatment", treatment_title(treating))]
    lines = [Line(treating["text"], place)] if treating["text"] else []
    return Section(full_citation(treating["case"], treating["id"]), lines, facts=facts, level=3)


def history_note(asked: str, histories: Sequence[History], scope: Scope) -> Outline:
    sections = []
    for history in histories:
        sections.append(Section(full_name(history), verdict=STATUS_TITLES[history["status"]]))
        sections += map(_treatment, history["cited_by"])
    return Outline("Case history", [("Case", asked)], [], sections, f"{scope_line(scope)} {_CHECK}")
