"""A short case brief in Markdown, made only of the judgment's own sentences."""

import re

from gnnrr.results.types import Result
from gnnrr.writers.authorities import Authority, find_authorities
from gnnrr.writers.base import DOUBTFUL, Row, Writer, case_line, messages_of, name_of, place_of
from gnnrr.writers.escaping import for_markdown

# role: its heading, and the most sentences to give it
_SECTIONS = {
    "RPC": ("Decision", 8),
    "ISSUE": ("Issues", 5),
    "RATIO": ("Reasons", 5),
    "FAC": ("Facts", 6),
    "ARG_PETITIONER": ("Petitioner's arguments", 3),
    "ARG_RESPONDENT": ("Respondent's arguments", 3),
}
_OTHER_LIMIT = 5
# A quotation is never this court's decision or reason.
_OWN_WORDS = ("RPC", "RATIO")
_ALWAYS_OFFERED = ("RPC", "ISSUE", "RATIO")
_LIKELIEST = 2
_AUTHORITIES, _PLACES = 15, 5
_PRECEDENT_ROLES = ("PRE_RELIED", "PRE_NOT_RELIED")
_OPERATIVE = re.compile(
    r"\b(?:allow|dismiss|set aside|quash|acquit|convict|uph[oe]ld|reman[dt]|reject|answer|decreed)", re.I
)

Numbered = tuple[int, Row]


def _reads_alone(row: Row) -> bool:
    """Neither a scrap, such as a heading, nor a page-long table."""
    return len(row["text"].split()) >= 3 and not row["text"].isupper() and len(row["text"]) <= 1500


def _choose(rows: list[Numbered], role: str, limit: int) -> list[Numbered]:
    """Reasons go by confidence, and a decision by its operative words and lateness. The rest go in order."""
    own = [item for item in rows if not item[1]["quoted"]]
    if role == "ISSUE":  # courts often quote the questions that they admitted, once and early
        rows = [item for item in rows if not item[1]["quoted"] or item[1]["paragraph"] == rows[0][1]["paragraph"]]
    elif own:
        rows = own

    def rank(item: Numbered) -> tuple[float, ...]:
        number, row = item
        order = {"RATIO": (-row["confidence"],), "RPC": (not _OPERATIVE.search(row["text"]), -number)}
        return not _reads_alone(row), row["confidence"] < DOUBTFUL, *order.get(role, (number,))

    return sorted(sorted(rows, key=rank)[:limit], key=lambda item: item[0])


def _bullet(item: Numbered, doubtful: bool) -> str:
    number, row = item
    doubtful = doubtful or row["confidence"] < DOUBTFUL
    notes = [place_of(row) or f"sentence {number}", "quoted" * row["quoted"], "doubtful" * doubtful]
    return f"- {for_markdown(row['text'])} *({'; '.join(filter(None, notes))})*"


class BriefWriter(Writer):
    extension = "md"
    needs_scores = True

    def _roles(self) -> list[str]:
        view = self.view
        others = [role for role in view.roles if role not in _SECTIONS and (view.keep or not view.is_ours)]
        return [role for role in [*_SECTIONS, *others] if role in view.roles and view.shows(role)]

    def _section(self, role: str, sentences: list[Numbered]) -> tuple[list[str], list[Numbered]]:
        heading, limit = _SECTIONS.get(role, (self.view.title(role), _OTHER_LIMIT))
        heading = f"## {for_markdown(heading if self.view.is_ours else role)}"
        allowed = [item for item in sentences if not (item[1]["quoted"] and role in _OWN_WORDS)]
        if labelled := [item for item in allowed if item[1]["role"] == role]:
            chosen = _choose(labelled, role, limit)
            more = len(labelled) - len(chosen)
            note = [f"*{more} more of this kind left out.*"] * bool(more)
            return [heading, "\n".join(_bullet(item, False) for item in chosen), *note], chosen
        if role not in _ALWAYS_OFFERED or not allowed:
            return [], []
        allowed.sort(key=lambda item: (not _reads_alone(item[1]), -item[1]["scores"][role]))
        best = allowed[0][1]["scores"][role]
        chosen = sorted((i for i in allowed[:_LIKELIEST] if i[1]["scores"][role] >= best / 2), key=lambda i: i[0])
        note = ["*The model found no such sentence. The likeliest:*"]
        return [heading, *note, "\n".join(_bullet(item, True) for item in chosen)], chosen

    def _citing(self, authority: Authority) -> str:
        """Where it is cited, by role. A role is the model's guess, so it never says that a case was followed."""
        places: dict[str, dict[str, None]] = {}
        for number, row in authority.citing.items():
            role = (
                "Precedent" if row["role"] in _PRECEDENT_ROLES and self.view.is_ours else self.view.title(row["role"])
            )
            place = f"¶ {row['paragraph']}" if row["paragraph"] else place_of(row) or f"sentence {number}"
            places.setdefault(role, {})[place + " quoted" * row["quoted"]] = None
        return "; ".join(
            f"{for_markdown(role)}: {', '.join(list(own)[:_PLACES])}{' and more' * (len(own) > _PLACES)}"
            for role, own in places.items()
        )

    def _authorities(self, result: Result, kind: str, heading: str) -> list[str]:
        if not (found := find_authorities(result, kind, self.view)):
            return []
        lines = []
        for authority in sorted(found, key=lambda authority: -len(authority.citing))[:_AUTHORITIES]:
            name = for_markdown(", ".join([authority.name, *authority.footnotes]))
            lines.append(f"- {name} *({self._citing(authority)})*")
        more = len(found) - len(lines)
        return [f"## {heading}", "\n".join(lines), *[f"*{more} more, cited less often, left out.*"] * bool(more)]

    def document(self, result: Result, number: int) -> str:
        blocks = [f"# {for_markdown(name_of(result))}"]
        blocks += filter(None, [for_markdown(case_line(result))])
        label = "Not read" if "error" in result else "Warning"
        blocks += [f"**{label}:** {for_markdown(message)}" for message in messages_of(result)]
        if "error" not in result:
            sentences, shown = list(enumerate(result["sentences"], 1)), set[int]()
            for role in self._roles():
                section, chosen = self._section(role, sentences)
                blocks += section
                shown.update(index for index, _ in chosen)
            blocks += self._authorities(result, "PROVISION", "Provisions cited")
            blocks += self._authorities(result, "PRECEDENT", "Precedents cited")
            blocks.append(
                f"---\n\n*This brief gives {len(shown)} of the judgment's {len(sentences)} sentences; "
                f"{len(sentences) - len(shown)} are left out. A model chose them: check them against the judgment.*"
            )
        return "\n" * (number > 1) + "\n\n".join(blocks) + "\n"
