"""A judgment's page: the answer, the authorities, a map, a legend that filters, and the text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from urllib.parse import quote

from gnnrr.law.roles import ROLE_GUIDE
from gnnrr.results.filtering import sentence_numbers
from gnnrr.results.types import Result
from gnnrr.writers.authorities import by_treatment, find_overruled, find_precedents, find_provisions
from gnnrr.writers.base import View, Writer, filter_note, messages_of, place_of, title_of
from gnnrr.writers.brief.choosing import sentences_at
from gnnrr.writers.brief.outline import answer_sections, case_facts
from gnnrr.writers.history import full_citation
from gnnrr.writers.pages import head, template
from gnnrr.writers.passages import Kind, Passages

# From Okabe and Ito's and Paul Tol's palettes. Every passage is named too, so nothing rests on colour.
_COLOURS = {
    "PREAMBLE": "#999999",
    "FAC": "#56b4e9",
    "RLC": "#6655bb",
    "ISSUE": "#e69f00",
    "ARG_PETITIONER": "#44aa99",
    "ARG_RESPONDENT": "#aa4499",
    "ANALYSIS": "#b3c2cf",
    "STA": "#999933",
    "PRE_RELIED": "#0072b2",
    "PRE_NOT_RELIED": "#cc79a7",
    "RATIO": "#117733",
    "RPC": "#d55e00",
    "NONE": "#d4d4d4",
}
_SPARE_COLOURS = "#0072b2 #e69f00 #117733 #d55e00 #aa4499 #56b4e9 #999933 #332288 #44aa99 #cc79a7 #882255".split()
_QUOTED_COLOUR = "#8b949e"
_SPARE_FILTERS = 20  # for the roles of stored results that come after the first


def _look(kind: Kind, view: View) -> dict[str, str]:
    index = view.roles.index(kind.role)
    colour = _COLOURS[kind.role] if view.is_ours else _SPARE_COLOURS[index % len(_SPARE_COLOURS)]
    classes = {f"r{index}": True, "key": kind.is_key, "held": kind.is_held, "others": kind.is_others}
    is_grey = kind.is_borrowed or kind.is_dissent
    return {"classes": " ".join(filter(classes.get, classes)), "colour": _QUOTED_COLOUR if is_grey else colour}


def _legend(result: Result, view: View) -> Iterator[dict[str, object]]:
    counts = Counter(row["role"] for row in result["sentences"])
    for role in filter(counts.get, view.roles):
        meaning = ROLE_GUIDE[role][1] if view.is_ours else ""
        about = {"name": role, "title": view.title(role), "count": counts[role], "meaning": meaning}
        yield _look(Kind(role), view) | about


def _passages(result: Result, view: View) -> Iterator[dict[str, object]]:
    passages = Passages(result, view)
    seen = {"PREAMBLE", "NONE"}
    for kind, run in passages.runs():
        number, row = run[0]
        title = "Quotation" if kind.is_borrowed else view.title(kind.role)
        title = f"Holding · {title}" if kind.is_held else f"Dissent · {title}" if kind.is_dissent else title
        yield _look(kind, view) | {
            "number": number,
            "title": f"{title}, not this court's own words" if kind.is_borrowed else title,
            "label": ", ".join(filter(None, [title, place_of(row)])),
            "size": sum(len(row["text"]) for _, row in run),
            "is_stop": kind.is_key or not (kind.is_borrowed or kind.role in seen),
            "blocks": passages.blocks(run),
        }
        seen.add(kind.role)


def _holds(result: Result, view: View) -> dict[str, object]:
    count = len(result["sentences"])
    total = result["kept"]["of"] if "kept" in result else count
    return {"total": total, "holds": filter_note(result, view) or f"{count} sentence{'' if count == 1 else 's'}."}


def _copied(result: Result, numbers: Sequence[int]) -> str:
    """Return those sentences with their citation, for the clipboard."""
    own = sentence_numbers(result)
    rows = [result["sentences"][bisect_left(own, number)] for number in numbers]
    words = " ".join(word for row in rows for word in row["text"].split())
    place = place_of(rows[0] | {"end": rows[-1]["end"]}, result) or f"sentence {numbers[0]}"
    return f"“{words}” {full_citation(result['case'], result['id'])}, {place}{' (quoted there)' * rows[0]['quoted']}"


class HtmlWriter(Writer):
    extension = "html"
    is_titled = True

    def opening(self, title: str | None = None) -> str:
        filters, title = len(self.view.roles) + _SPARE_FILTERS, title or "Judgments by rhetorical role"
        around = head(["page.css"], ["page.js", *([] if self.view.served_as is None else ["copy.js"])])
        return template("head.html").render(around, title=title, filters=filters, skip="Skip to the text")

    def closing(self) -> str:
        return "</main>\n</body>\n</html>\n"

    def document(self, result: Result, number: int) -> str:
        values: dict[str, object] = {
            "title": title_of(result),
            "facts": case_facts(result),
            "messages": messages_of(result),
            "index": self.view.index and quote(self.view.index),
            "served_as": self.view.served_as,
        }
        if "error" not in result:
            view = self.view.of(result)
            values |= _holds(result, view) | {
                "answer": answer_sections(result, view),
                "order": [number for number, _ in sentences_at(result, result["order"])],
                "held": len(result["holding"]) if view.is_ours else 0,
                "provisions": find_provisions(result),
                "precedents": by_treatment(find_precedents(result)),
                "standing": view.standing,
                "copied": partial(_copied, result),
                "overruled": find_overruled(result),
                "legend": list(_legend(result, view)),
                "passages": list(_passages(result, view)),
                "footnotes": result.get("footnotes"),
            }
        return self.renumbered(template("judgment.html").render(values), number)

    def renumbered(self, document: str, number: int) -> str:
        """Make its ids and landmarks unique. A judgment's own quotation marks are escaped, so they never match."""
        text_id = "text" if number == 1 else f"d{number}text"
        document = re.sub(r'( id="| href="#)(?:d\d+)?text"', rf'\1{text_id}"', document)
        document = re.sub(r'( id="| href="#)d\d+', rf"\1d{number}", document)
        for label, numbered in (("Map of the judgment", f" {number}"), ("Roles to show", f" in judgment {number}")):
            new_label = label if number == 1 else label + numbered
            document = re.sub(rf'aria-label="{label}[ \w]*"', f'aria-label="{new_label}"', document)
        return document
