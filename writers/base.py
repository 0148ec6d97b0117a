"""What all the output formats share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from gnnrr.law.roles import ROLE_GUIDE, ROLES
from gnnrr.results.types import Result

# Below this the model thinks a role more likely wrong than right.
DOUBTFUL = 0.5

Row = dict[str, Any]


@dataclass(frozen=True)
class View:
    """What to show of each result."""

    roles: Sequence[str] = ROLES  # the model's label set
    keep: Sequence[str] | None = None  # --roles
    scores: bool = False  # --scores
    terminal_width: int | None = None  # None for a file or a pipe
    colour: bool = False

    def shows(self, role: str) -> bool:
        return self.keep is None or role in self.keep

    def sentences(self, result: Result) -> list[tuple[int, Row]]:
        """The sentences to show, each with its number in the whole judgment."""
        return [(number, row) for number, row in enumerate(result["sentences"], 1) if self.shows(row["role"])]

    def title(self, role: str) -> str:
        """Our roles in plain words. In a label set of the user's, each goes by the name they gave it."""
        return ROLE_GUIDE[role][0] if self.is_ours else role

    @property
    def is_ours(self) -> bool:
        return set(self.roles) <= set(ROLES)


class Writer:
    """A file is `opening()`, then `document()` for each result in turn, then `closing()`."""

    extension: ClassVar[str]
    needs_scores: ClassVar[bool] = False

    def __init__(self, view: View) -> None:
        self.view = view

    def opening(self, title: str | None = None) -> str:
        return ""

    def document(self, result: Result, number: int) -> str:
        """`number` is the result's place in the file, from 1."""
        raise NotImplementedError

    def closing(self) -> str:
        return ""

    def whole(self, result: Result) -> str:
        """A file of one judgment."""
        return self.opening(name_of(result)) + self.document(result, 1) + self.closing()


def name_of(result: Result) -> str:
    return "judgment" if result["id"] is None else str(result["id"])


def place_of(row: Row) -> str:
    """Where a lawyer would say that a sentence is: "¶ 12, p. 3"."""
    return ", ".join(f"{sign} {row[field]}" for sign, field in (("¶", "paragraph"), ("p.", "page")) if row[field])


def case_line(result: Result) -> str:
    """The title, court, date and citation, as far as they are known."""
    case: Any = result.get("case", {})
    return " · ".join(filter(None, map(case.get, ("title", "court", "date", "citation"))))


def messages_of(result: Result) -> list[str]:
    return [problem["message"] for problem in ([result["error"]] if "error" in result else result["warnings"])]
