"""A judgment's page: the answer, the authorities, a map, a legend that filters, and the text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gnnrr.law.roles import ROLE_GUIDE
from gnnrr.results.types import Result
from gnnrr.writers.authorities import Authority, find_precedents, find_provisions
from gnnrr.writers.base import DOUBTFUL, View, Writer, filter_note, messages_of, place_of, title_of
from gnnrr.writers.brief.outline import answer_sections, by_treatment, case_facts
from gnnrr.writers.pages import head, template
from gnnrr.writers.passages import KEY_ROLES, Passages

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


def _look(role: str, view: View, quoted: bool = False) -> dict[str, str]:
    index = view.roles.index(role)
    if quoted:
        return {"classes": f"r{index}", "colour": _QUOTED_COLOUR}
    colour = _COLOURS[role] if view.is_ours else _SPARE_COLOURS[index % len(_SPARE_COLOURS)]
    return {"classes": f"r{index} key" if role in KEY_ROLES else f"r{index}", "colour": colour}


def _legend(result: Result, view: View) -> Iterator[dict[str, object]]:
    counts = Counter(row["role"] for row in result["sentences"])
    for role in filter(counts.get, view.roles):
        meaning = ROLE_GUIDE[role][1] if view.is_ours else ""
        yield _look(role, view) | {"name": role, "title": view.title(role), "count": counts[role], "meaning": meaning}


def _passages(result: Result, view: View) -> Iterator[dict[str, object]]:
    passages, seen = Passages(result, view), {"PREAMBLE", "NONE"}
    for run in passages.runs():
        number, row = run[0]
        role, borrowed = row["role"], row["quoted"] and row["role"] in KEY_ROLES
        title = "Quotation, not this court's own words" if borrowed else view.title(role)
        yield _look(role, view, borrowed) | {
            "number": number,
            "title": title,
            "label": ", ".join(filter(None, ["Quotation" if borrowed else title, place_of(row)])),
            "size": sum(len(row["text"]) for _, row in run),
            "is_stop": not borrowed and (role in KEY_ROLES or role not in seen),
            "blocks": passages.blocks(run),
        }
        seen.add(role)


def _cited(authorities: Sequence[Authority]) -> list[tuple[str, bool, list[tuple[int, str]]]]:
    """Each one's name, whether its treatment is in doubt, and every sentence that cites it."""
    return [
        (
            item.name,
            bool(item.precedent and item.precedent["treatment"] and (item.precedent["confidence"] or 0) < DOUBTFUL),
            [(number, place_of(row) or f"sentence {number}") for number, row in item.citing],
        )
        for item in authorities
    ]


def _holds(result: Result, view: View) -> dict[str, object]:
    count = len(result["sentences"])
    total = result["kept"]["of"] if "kept" in result else count
    return {"total": total, "holds": filter_note(result, view) or f"{count} sentence{'' if count == 1 else 's'}."}


class HtmlWriter(Writer):
    extension = "html"
    is_titled = True

    def opening(self, title: str | None = None) -> str:
        filters, title = len(self.view.roles) + _SPARE_FILTERS, title or "Judgments by rhetorical role"
        return template("head.html").render(head("page"), title=title, filters=filters, skip="Skip to the text")

    def closing(self) -> str:
        return "</main>\n</body>\n</html>\n"

    def document(self, result: Result, number: int) -> str:
        values: dict[str, object] = {
            "title": title_of(result),
            "facts": case_facts(result),
            "messages": messages_of(result),
        }
        if "error" not in result:
            view = self.view.of(result)
            treated = by_treatment(find_precedents(result))
            values |= _holds(result, view) | {
                "answer": answer_sections(result, view),
                "provisions": _cited(sorted(find_provisions(result), key=lambda item: -len(item.citing))),
                "precedents": {title: _cited(own) for title, own in treated.items()},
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
