"""A cited case's history in a store, and the words in which every output tells it."""

from typing import Any, TypedDict

from gnnrr.law.heading.fields import Case
from gnnrr.law.outcomes import THIS_COURT

OVERRULED, DOUBTED, NO_NEGATIVE_TREATMENT = "overruled", "doubted", "no_negative_treatment"
TREATMENT_ORDER = (OVERRULED, DOUBTED, "disapproved", "distinguished", "followed", "argued", "referred")
STATUS_TITLES = {
    OVERRULED: "Overruled",
    DOUBTED: "Doubted",
    NO_NEGATIVE_TREATMENT: "No negative treatment found in this store",
}


class Scope(TypedDict):
    judgments: int
    latest: str | None


class Treating(TypedDict):
    """A judgment that cites a case, with the sentence that shows how."""

    id: str
    key: int  # in the store
    case: Case
    bench: int | None
    treatment: str | None
    by: str | None  # the case that is said to have overruled it, or "this court"
    sentence: int | None
    text: str | None
    paragraph: str | None
    page: int | None
    quoted: bool


class History(TypedDict):
    name: str
    citations: list[str]
    status: str
    cited_by: list[Treating]
    key: int | None  # of the case's own judgment, if the store has it
    store: Scope


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def scope_line(scope: Scope) -> str:
    latest = f"the latest of {scope['latest']}" if scope["latest"] else "none of them dated"
    return f"This speaks only of the {counted(scope['judgments'], 'judgment')} in this store, {latest}."


def not_in_store(asked: str) -> str:
    return f"“{asked}” is not in this store. That does not say whether it is good law."


def full_name(history: History) -> str:
    return ", ".join(dict.fromkeys([history["name"], *history["citations"]]))


def court_line(case: Any) -> str:
    """Return the court, the date and the bench's size, as far as they are known."""
    bench = case.get("judges") and counted(len(case["judges"]), "judge")
    return " · ".join(filter(None, [case.get("forum") or case.get("court"), case.get("date"), bench]))


def full_citation(case: Any, name: object) -> str:
    """Return how to cite a judgment. `name` stands in for a title that was not found."""
    decided = ", ".join(filter(None, [case.get("forum") or case.get("court"), case.get("date")]))
    cited = ", ".join(filter(None, [case.get("title") or str(name), case.get("citation") or case.get("number")]))
    return f"{cited} ({decided})" if decided else cited


def pinpoint(passage: Any) -> str:
    """Return where a passage stands, and whether it is quoted."""
    places = [passage["paragraph"] and f"¶ {passage['paragraph']}", passage["page"] and f"p. {passage['page']}"]
    otherwise = f"footnote {passage['footnote']}" if "footnote" in passage else f"sentence {passage['sentence']}"
    return ", ".join(filter(None, places)) or otherwise


def treatment_title(treating: Treating) -> str:
    treatment = treating["treatment"]
    if treatment == OVERRULED and treating["by"] != THIS_COURT:
        return f"Said to be overruled by {treating['by']}" if treating["by"] else "Said to be no longer good law"
    return {"argued": "Cited by a party", "referred": "Referred to", None: "Cited"}.get(treatment) or str(
        treatment
    ).title()


def overruled_note(treating: Treating) -> str:
    """Return the flag for an overruled case, with the sentence that says so."""
    where = f"{full_citation(treating['case'], treating['id'])}, {pinpoint(treating)}"
    return f"Overruled, according to {where}: “{' '.join((treating['text'] or '').split())}”"
