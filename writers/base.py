"""What all the output formats share."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from gnnrr.law.roles import ROLE_GUIDE, ROLES
from gnnrr.results.types import Result, ResultSentence

# Below this the model thinks a role more likely wrong than right.
DOUBTFUL = 0.5

Numbered = tuple[int, ResultSentence]  # with its place in the whole judgment, from 1


@dataclass(frozen=True)
class View:
    """What to show of each result."""

    roles: Sequence[str] = ROLES  # the model's label set
    keep: Sequence[str] | None = None  # --roles
    scores: bool = False  # --scores
    terminal_width: int | None = None  # None for a file or a pipe
    colour: bool = False

    def of(self, result: Result) -> "View":
        """For a stored result, which may have roles of its own, or have lost some to `--roles`."""
        found = [*result.get("role_set", ()), *(row["role"] for row in result.get("sentences", ()))]
        stored = result.get("options", {}).get("roles")
        keep = self.keep if stored is None else list(filter(self.shows, stored))
        return replace(self, roles=list(dict.fromkeys([*self.roles, *found])), keep=keep)

    def shows(self, role: str) -> bool:
        return self.keep is None or role in self.keep

    def sentences(self, result: Result) -> list[Numbered]:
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
    is_titled: ClassVar[bool] = False  # whether the opening names the judgment, when there is only one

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
        return self.opening(title_of(result)) + self.document(result, 1) + self.closing()

    def file(self, result: Result) -> bytes:
        return self.whole(result).encode(errors="backslashreplace")


def name_of(result: Result) -> str:
    return "judgment" if result["id"] is None else str(result["id"])


def title_of(result: Result) -> str:
    """The case's name, or else the file's."""
    return result.get("case", {}).get("title") or name_of(result)


def pages_of(row: ResultSentence, result: Result | None = None) -> list[int]:
    """Those on which a sentence stands. Without `result`, only the first."""
    if not row["page"]:
        return []
    last = bisect_right(result.get("page_starts") or (), row["end"] - 1) if result else 0
    return list(range(row["page"], max(row["page"], last) + 1))


def page_label(pages: Sequence[int]) -> str:
    return f"pp. {pages[0]}–{pages[-1]}" if len(pages) > 1 else f"p. {pages[0]}" if pages else ""


def place_of(row: ResultSentence, result: Result | None = None) -> str:
    """Where a lawyer would say that a sentence is: "¶ 12, p. 3"."""
    return ", ".join(filter(None, [row["paragraph"] and f"¶ {row['paragraph']}", page_label(pages_of(row, result))]))


def case_line(result: Result, fields: Sequence[str] = ("title", "court", "date", "citation")) -> str:
    """As far as they are known."""
    case: Any = result.get("case", {})
    return " · ".join(filter(None, map(case.get, fields)))


def outcome_of(result: Result) -> str | None:
    return outcome["label"] if (outcome := result.get("outcome")) else None


def messages_of(result: Result) -> list[str]:
    return [problem["message"] for problem in ([result["error"]] if "error" in result else result["warnings"])]


def has_scores(result: Result) -> bool:
    return bool(result.get("options", {}).get("scores")) or any("scores" in row for row in result.get("sentences", ()))
