"""A brief's sections and lines, for any format to lay out. Every line is in the judgment's own words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from gnnrr.results.filtering import kept_roles
from gnnrr.results.types import Held, Opinion, Result, ResultSpan
from gnnrr.writers.authorities import (
    Authority,
    by_treatment,
    find_overruled,
    find_precedents,
    find_provisions,
    sentence_at,
)
from gnnrr.writers.base import (
    DOUBTFUL,
    Numbered,
    View,
    case_line,
    filter_note,
    messages_of,
    name_of,
    numbered,
    page_label,
    pages_between,
    place_of,
    title_of,
    verdict_of,
)
from gnnrr.writers.brief.choosing import HOLDING_LINES, sentences_at, story_of

_HEADINGS = {
    "FAC": "Facts",
    "RLC": "The court below",
    "ISSUE": "Issues",
    "ARG_PETITIONER": "Petitioner's arguments",
    "ARG_RESPONDENT": "Respondent's arguments",
}
_REASONS = "Reasons"
_OWN_WORDS = ("RATIO", "RPC")
_OPINIONS = {"majority": "Majority", "concurrence": "Concurrence", "dissent": "Dissent", None: "Opinion"}
_LINES_OF_OWN_LABEL = 5
_PROVISIONS = 20
_PLACES = 5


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
    facts: Sequence[tuple[str, str]] = ()  # labels and values, before all else
    table: Sequence[Sequence[str]] = ()  # its first row is the headings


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


def _outcome(result: Result) -> Iterator[Section]:
    """Its sentence is given here only if the order does not have it."""
    if not (outcome := result["outcome"]):
        return
    is_ordered = any(span["start"] == outcome["start"] for span in result["order"])
    stating = sentence_at(result, outcome["start"]) if outcome["label"] and not is_ordered else None
    verdict = verdict_of(result) + ("" if outcome["label"] else ": read the order")
    yield Section("Outcome", [_line(result, stating, doubts=False)] if stating else [], verdict)


def _answer(result: Result, holding_lines: int | None) -> Iterator[Section]:
    """Yield the holding and the order."""
    hidden = result["kept"].get("hidden") if "kept" in result else None
    parts: list[tuple[str, str, Sequence[Held | ResultSpan], int]] = [
        ("Holding", "holding", result["holding"][:holding_lines], hidden["holding"] if hidden else 0),
        ("Decision", "order", result["order"], hidden["order"] if hidden else 0),
    ]
    for heading, name, spans, count in parts:
        lines = _lines(result, sentences_at(result, spans), doubts=False)
        if count:
            yield Section(heading, lines, remark=f"The filter hides {'part of ' if lines else ''}the {name}.")
        elif lines or kept_roles(result) is None:
            yield Section(heading, lines, remark="" if lines else f"No {name} was found.")


def holding_section(result: Result, level: int) -> Section:
    """Return the whole holding in the text's order, or the order where there is none."""
    answer = _answer(result | {"holding": sorted(result["holding"], key=lambda held: held["start"])}, None)
    found = next((section for section in answer if section.lines), Section("Holding", remark="No holding was found."))
    return replace(found, level=level)


def answer_sections(result: Result, view: View) -> list[Section]:
    """Return the outcome, the whole holding and the order."""
    return [*_outcome(result), *_answer(result, None)] if view.is_ours else []


def _note(result: Result) -> Iterator[Section]:
    story = story_of(result)
    yield from _outcome(result)
    for heading in (*_HEADINGS.values(), _REASONS):
        if own := [item for item in story if _HEADINGS.get(item[1]["role"], _REASONS) == heading]:
            yield Section(heading, _lines(result, own))
        elif heading == _HEADINGS["ISSUE"] and all(row["role"] != "ISSUE" for row in result["sentences"]):
            yield Section(heading, remark="No issue framed, as far as the model can tell.")
    yield from _answer(result, HOLDING_LINES)


def _filtered(result: Result, view: View) -> Iterator[Section]:
    """Yield every sentence that `--roles` kept."""
    answer = dict(sentences_at(result, [*result["holding"], *result["order"]]))
    headings = _HEADINGS | {"RATIO": _REASONS, "RPC": "Other rulings"}
    rest = [item for item in numbered(result) if item[0] not in answer]
    quoted = dict(item for item in rest if item[1]["quoted"] and item[1]["role"] in _OWN_WORDS)
    yield from answer_sections(result, view)
    for role in dict.fromkeys([*headings, *view.roles]):
        if own := [item for item in rest if item[1]["role"] == role and item[0] not in quoted]:
            yield Section(headings.get(role) or view.title(role), _lines(result, own))
    if quoted:
        yield Section("Quoted, and not this court's own words", _lines(result, list(quoted.items())))


def _by_own_labels(result: Result, view: View) -> Iterator[Section]:
    for role in view.roles:
        if own := [item for item in numbered(result) if item[1]["role"] == role]:
            shown = own[:_LINES_OF_OWN_LABEL] if kept_roles(result) is None else own
            more = len(own) - len(shown)
            yield Section(role, _lines(result, shown), remark=f"{more} more of this kind left out." if more else "")


def _cited(authority: Authority, flag: str = "") -> Line:
    """The place that shows a precedent's treatment comes first."""
    citing = sorted(authority.citing, key=lambda one: one.number != authority.treated)
    places = list(dict.fromkeys(f"{one.place} quoted" if one.is_quoted else one.place for one in citing))
    notes = places[:_PLACES] + (["and more"] if len(places) > _PLACES else [])
    return Line(
        authority.name, "; ".join([*notes, *(["doubtful"] if authority.is_doubtful else []), *filter(None, [flag])])
    )


def _authority_sections(result: Result, view: View) -> Iterator[Section]:
    groups = {
        title: [_cited(one, view.standing(one.precedent).flag) for one in own if one.precedent]
        for title, own in by_treatment(find_precedents(result)).items()
    }
    if groups:
        yield Section("Precedents cited", groups.pop("", []))
        yield from (Section(title, lines, level=3) for title, lines in groups.items())
    if overruled := find_overruled(result):
        yield Section("Said to be no longer good law", list(map(_cited, overruled)))
    if provisions := find_provisions(result):
        more = len(provisions[_PROVISIONS:])
        remark = f"{more} more, cited less often, left out." if more else ""
        yield Section("Provisions cited", list(map(_cited, provisions[:_PROVISIONS])), remark=remark)


def _opinion(result: Result, opinion: Opinion) -> tuple[str, str]:
    """A filtered result no longer has all its paragraphs."""
    rows = result["sentences"] if kept_roles(result) is None else []
    inside = (row for row in rows if opinion["start"] <= row["start"] < opinion["end"])
    numbers = list(dict.fromkeys(filter(None, (row["paragraph"] for row in inside))))
    paragraphs = f"¶¶ {numbers[0]}–{numbers[-1]}" if len(numbers) > 1 else f"¶ {numbers[0]}" if numbers else ""
    pages = page_label(pages_between(result, opinion["start"], opinion["end"]))
    return _OPINIONS[opinion["kind"]], ", ".join(filter(None, [opinion["judge"] or "not named", paragraphs, pages]))


def case_facts(result: Result) -> list[tuple[str, str]]:
    case = result.get("case", {})
    facts = {
        "Court": case_line(result, ("court",)) or case_line(result, ("forum",)),
        "Date": case_line(result, ("date",)),
        "Number": case_line(result, ("number",)),
        "Citation": case_line(result, ("citation",)),
        "Judges": ", ".join(case.get("judges") or ()),
        "File": name_of(result) if case.get("title") else "",
    }
    known = [(label, value) for label, value in facts.items() if value]
    return known + [_opinion(result, opinion) for opinion in result.get("opinions", ())]


def sentence_sections(result: Result, view: View) -> list[Section]:
    """Return all that comes before the authorities."""
    if not view.is_ours:
        return list(_by_own_labels(result, view))
    return list(_note(result) if kept_roles(result) is None else _filtered(result, view))


def outline(result: Result, view: View) -> Outline:
    problems = [("Not read" if "error" in result else "Warning", message) for message in messages_of(result)]
    if "error" in result:
        return Outline(title_of(result), [], problems)
    view = view.of(result)
    sections = [*sentence_sections(result, view), *_authority_sections(result, view)]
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
