"""A brief's sections and lines, for any format to lay out. Every line is in the judgment's own words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gnnrr.results.filtering import kept_roles
from gnnrr.results.types import Result
from gnnrr.writers.authorities import Authority, find_precedents, find_provisions, sentence_at
from gnnrr.writers.base import (
    DOUBTFUL,
    Numbered,
    View,
    case_line,
    filter_note,
    messages_of,
    name_of,
    numbered,
    place_of,
    title_of,
)
from gnnrr.writers.brief.choosing import holding_of, issues_of, judgment_rows, opening_of, order_of

OUTCOME_TITLES = {
    "allowed": "Allowed",
    "partly_allowed": "Partly allowed",
    "dismissed": "Dismissed",
    "disposed": "Disposed of",
    "interim": "Interim order",
    "mixed": "Connected cases end differently",
    "other": "Other",
}
TREATMENT_TITLES = {
    "followed": "Followed",
    "distinguished": "Distinguished",
    "disapproved": "Disapproved",
    "argued": "Cited by a party or the court below",
    "referred": "Referred to",
    None: "Treatment not determined",
}
# role: its heading, and the most sentences to give it
_TOLD = {
    "RLC": ("The court below", 4),
    "ARG_PETITIONER": ("Petitioner's arguments", 4),
    "ARG_RESPONDENT": ("Respondent's arguments", 4),
    "FAC": ("Facts", 6),
}
_OWN_WORDS = {"RPC": "Decision", "RATIO": "Reasons"}
_OTHER_LIMIT, _PROVISIONS, _PLACES = 5, 20, 5


@dataclass(frozen=True)
class Line:
    text: str
    note: str  # where it is, and any doubt
    number: int | None = None  # of its sentence


@dataclass(frozen=True)
class Section:
    heading: str
    lines: Sequence[Line] = ()
    verdict: str = ""  # in bold, before the lines
    remark: str = ""  # after them
    level: int = 2


@dataclass(frozen=True)
class Outline:
    title: str
    facts: list[tuple[str, str]]  # of the case: a label and its value
    problems: list[tuple[str, str]]
    sections: list[Section] = field(default_factory=list)
    footer: str = ""


def _line(result: Result, item: Numbered, doubts: bool = True) -> Line:
    number, row = item
    notes = [place_of(row, result) or f"sentence {number}"]
    if row["quoted"]:
        notes.append("quoted")
    if doubts and row["confidence"] < DOUBTFUL:
        notes.append("doubtful")
    return Line(row["text"], "; ".join(notes), number)


def _lines(result: Result, items: Sequence[Numbered], doubts: bool = True) -> list[Line]:
    return [_line(result, item, doubts) for item in items]


def answer_sections(result: Result, view: View) -> list[Section]:
    """The outcome, the holding and the order."""
    if not view.is_ours:
        return []
    rows, sections, everything = judgment_rows(result), [], kept_roles(result) is None
    if outcome := result["outcome"]:
        stating = _lines(result, list(filter(None, [sentence_at(result, outcome["start"])])), doubts=False)
        verdict = OUTCOME_TITLES.get(outcome["label"] or "", "Not certain: read the order")
        sections += [Section("Outcome", stating, verdict)] if stating or everything else []
    holding = _lines(result, holding_of(result, rows), doubts=not result["holding"])
    if holding or everything:
        sections.append(Section("Holding", holding, remark="" if holding else "No holding was found."))
    order = order_of(result)
    if (lines := _lines(result, order, doubts=False)) or everything:
        sections.append(Section("Decision", lines, remark="" if lines else "No order was found."))
    return sections


def _told(result: Result, view: View, role: str, heading: str, limit: int | None) -> Iterator[Section]:
    own = [item for item in numbered(result) if item[1]["role"] == role]
    if role in _OWN_WORDS and view.is_ours:
        own = [item for item in own if not item[1]["quoted"]]
    if chosen := own if limit is None else opening_of(own, limit):
        more = len(own) - len(chosen)
        yield Section(heading, _lines(result, chosen), remark=f"{more} more of this kind left out." if more else "")


def _role_sections(result: Result, view: View) -> Iterator[Section]:
    """With `--roles`, every sentence of those roles."""
    if not view.is_ours:
        for role in view.roles:
            yield from _told(result, view, role, role, _OTHER_LIMIT if kept_roles(result) is None else None)
    elif kept_roles(result) is None:
        issues = _lines(result, issues_of(judgment_rows(result)))
        yield Section("Issues", issues, remark="" if issues else "No issue framed.")
        for role, (heading, limit) in _TOLD.items():
            yield from _told(result, view, role, heading, limit)
    else:
        headings = {"RATIO": "Reasons", "ISSUE": "Issues"} | {role: heading for role, (heading, _) in _TOLD.items()}
        for role in dict.fromkeys([*headings, *view.roles]):
            if role != "RPC":
                yield from _told(result, view, role, headings.get(role) or view.title(role), None)
        ordered = {number for number, _ in order_of(result)}
        rulings = (item for item in numbered(result) if item[1]["role"] == "RPC" and not item[1]["quoted"])
        if others := [item for item in rulings if item[0] not in ordered]:
            yield Section("Other rulings", _lines(result, others))
        if quoted := [item for item in numbered(result) if item[1]["quoted"] and item[1]["role"] in _OWN_WORDS]:
            yield Section("Quoted, and not this court's own words", _lines(result, quoted))


def _cited(result: Result, authority: Authority) -> Line:
    """The place that shows a precedent's treatment comes first."""
    places: dict[str, None] = {}
    for number, row in [*filter(None, [authority.treated]), *authority.citing]:
        place = place_of(row) or f"sentence {number}"
        places[f"{place} quoted" if row["quoted"] else place] = None
    notes = list(places)[:_PLACES] + (["and more"] if len(places) > _PLACES else [])
    if authority.precedent and authority.precedent["treatment"] and (authority.precedent["confidence"] or 0) < DOUBTFUL:
        notes.append("doubtful")
    return Line(authority.name, "; ".join(notes))


def by_treatment(precedents: Sequence[Authority]) -> dict[str, list[Authority]]:
    """Under their titles. The title is empty if the model gave no treatments at all."""
    groups = {
        title: own
        for treatment, title in TREATMENT_TITLES.items()
        if (own := [item for item in precedents if item.precedent and item.precedent["treatment"] == treatment])
    }
    judged = any(item.precedent and item.precedent["confidence"] is not None for item in precedents)
    return groups if judged or not precedents else {"": list(precedents)}


def _authority_sections(result: Result) -> Iterator[Section]:
    if provisions := find_provisions(result):
        shown = sorted(provisions, key=lambda authority: -len(authority.citing))[:_PROVISIONS]
        remark = f"{len(provisions) - len(shown)} more, cited less often, left out." if provisions[_PROVISIONS:] else ""
        yield Section("Provisions cited", [_cited(result, item) for item in shown], remark=remark)
    groups = {
        title: [_cited(result, item) for item in own] for title, own in by_treatment(find_precedents(result)).items()
    }
    if groups:
        yield Section("Precedents cited", groups.pop("", []))
        yield from (Section(title, lines, level=3) for title, lines in groups.items())


def case_facts(result: Result) -> list[tuple[str, str]]:
    case = result.get("case", {})
    facts = {
        "Court": case_line(result, ("court",)),
        "Date": case_line(result, ("date",)),
        "Number": case_line(result, ("number", "citation")),
        "Judges": ", ".join(case.get("judges") or ()),
        "File": name_of(result) if case.get("title") else "",
    }
    return [(label, value) for label, value in facts.items() if value]


def outline(result: Result, view: View) -> Outline:
    problems = [("Not read" if "error" in result else "Warning", message) for message in messages_of(result)]
    if "error" in result:
        return Outline(title_of(result), [], problems)
    view = view.of(result)
    sections = [*answer_sections(result, view), *_role_sections(result, view), *_authority_sections(result)]
    shown = len({line.number for section in sections for line in section.lines} - {None})
    count = f"This brief gives {shown} of the judgment's sentences; others are left out."
    if "kept" in result or kept_roles(result) is None:
        total = result["kept"]["of"] if "kept" in result else len(result["sentences"])
        left_out = "1 is" if total - shown == 1 else f"{total - shown} are"
        count = f"This brief gives {shown} of the judgment's {total} sentences; {left_out} left out."
    footer = f"{count} A model chose them: check them against the judgment."
    if note := filter_note(result, view):
        problems.append(("Filtered", note))
    return Outline(title_of(result), case_facts(result), problems, sections, footer)
