"""What all the output formats share."""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, ClassVar

from gnnrr.law.roles import ROLE_GUIDE, ROLES
from gnnrr.readers.errors import UsageError
from gnnrr.results.filtering import kept_roles, sentence_numbers
from gnnrr.results.types import Precedent, Result, ResultSentence

# Below this the model thinks a role more likely wrong than right.
DOUBTFUL = 0.5

NOT_CERTAIN = "Not certain"
OUTCOME_TITLES = {
    "allowed": "Allowed",
    "partly_allowed": "Partly allowed",
    "dismissed": "Dismissed",
    "disposed": "Disposed of",
    "interim": "Interim order",
    "mixed": "Connected cases end differently",
    "other": "Other",
}

Numbered = tuple[int, ResultSentence]  # with its place in the whole judgment, from 1


def chosen_roles(wanted: Sequence[str] | None, known: Sequence[str]) -> list[str] | None:
    """Return those of `--roles`, in any case, as the label set spells and orders them."""
    spelling = {role.casefold() for role in known}
    if unknown := [role for role in wanted or () if role.casefold() not in spelling]:
        raise UsageError(f"--roles: unknown role {unknown[0]!r}; the roles are {', '.join(known)}")
    return [role for role in known if role.casefold() in {one.casefold() for one in wanted or ()}] or None


@dataclass(frozen=True)
class Standing:
    """What a store knows of an authority."""

    flag: str = ""  # that it is overruled, with the sentence that says so
    history: str | None = None  # the URL of its history
    page: str | None = None  # and of its own judgment


def no_standing(precedent: Precedent) -> Standing:
    return Standing()


@dataclass(frozen=True)
class View:
    """How to show each result."""

    roles: Sequence[str] = ROLES  # the model's label set
    scores: bool = False  # --scores
    terminal_width: int | None = None  # None for a file or a pipe
    colour: bool = False
    index: str | None = None  # the file name of the index of the folder that it is in
    standing: Callable[[Precedent], Standing] = no_standing
    served_as: int | None = None  # its key in the store that `gnnrr serve` shows

    def of(self, result: Result) -> "View":
        """Return the view for a stored result, which may have roles of its own."""
        found = [*result.get("role_set", ()), *(row["role"] for row in result.get("sentences", ()))]
        return replace(self, roles=list(dict.fromkeys([*self.roles, *found])))

    def title(self, role: str) -> str:
        """Our roles in plain words. In a label set of the user's, each goes by the name they gave it."""
        return ROLE_GUIDE[role][0] if self.is_ours and role in ROLE_GUIDE else role

    @property
    def is_ours(self) -> bool:
        return set(self.roles) <= set(ROLES)


class Writer:
    """A file is `opening()`, each result's `document()` with `separator` between them, and `closing()`."""

    extension: ClassVar[str]
    separator: ClassVar[str] = ""
    is_verbatim: ClassVar[bool] = False  # whether it shows a result as it was stored, with no field added since
    is_titled: ClassVar[bool] = False  # whether the file names its judgment, when there is only one

    def __init__(self, view: View) -> None:
        self.view = view

    def opening(self, title: str | None = None) -> str:
        return ""

    def document(self, result: Result, number: int) -> str:
        """`number` is the result's place in the file, from 1."""
        raise NotImplementedError

    def closing(self) -> str:
        return ""

    def renumbered(self, document: str, number: int) -> str:
        """Return what `document()` would have given for this other place."""
        return document

    @property
    def layout(self) -> str:
        """Documents of one format can share a file only if their writers' layouts are the same."""
        return ""

    def write(self, stream: BinaryIO, documents: Iterable[str], title: str | None = None) -> None:
        stream.write(encoded(self.opening(title)))
        for index, document in enumerate(documents):
            stream.write(encoded(self.separator + document if index else document))
            stream.flush()
        stream.write(encoded(self.closing()))

    def file(self, result: Result) -> bytes:
        """Return a file of one judgment."""
        stream = io.BytesIO()
        self.write(stream, [self.document(result, 1)], title_of(result))
        return stream.getvalue()

    def whole(self, result: Result) -> str:
        return self.file(result).decode()


class BinaryWriter(Writer):
    """Its `write` packs the documents into a file that is of no use until it is complete."""

    def unpack(self, path: Path) -> Iterator[str]:
        """Yield the documents of a file that `write` made."""
        raise NotImplementedError


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def numbered(result: Result) -> list[Numbered]:
    return list(zip(sentence_numbers(result), result["sentences"], strict=True))


def filter_note(result: Result, view: View | None = None) -> str:
    """Say what a filtered result holds, or nothing of a whole one. With a `view`, the roles are in plain words."""
    if (roles := kept_roles(result)) is None:
        return ""
    count = len(result["sentences"])
    total = f" of {result['kept']['of']}" if "kept" in result else ""
    named = ", ".join(map(view.title, roles) if view else roles) or "roles that it was stored without"
    note = f"Only {named}: {count}{total} sentence{'' if count == 1 and not total else 's'}."
    hidden = result["kept"].get("hidden", {}) if "kept" in result else {}
    parts = " and ".join(f"{lines} of the {name}" for name, lines in hidden.items() if lines)
    return f"{note} It hides {parts}." if parts else note


def id_text(id: object) -> str:
    return "judgment" if id is None else str(id)


def name_of(result: Result) -> str:
    return id_text(result["id"])


def title_of(result: Result) -> str:
    """The case's name, or else the file's."""
    return result.get("case", {}).get("title") or name_of(result)


def pages_between(result: Result, start: int, end: int) -> range:
    """Return the pages on which a stretch of the text stands, if it has pages."""
    starts = result.get("page_starts")
    return range(bisect_right(starts, start), bisect_right(starts, end - 1) + 1) if starts else range(0)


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
    case = result.get("case", {})
    return " · ".join(str(value) for value in map(case.get, fields) if value)


def outcome_of(result: Result) -> str | None:
    return outcome["label"] if (outcome := result.get("outcome")) else None


def verdict_of(result: Result) -> str:
    """Return the outcome in words, or nothing if the text has no decision."""
    return OUTCOME_TITLES.get(outcome_of(result) or "", NOT_CERTAIN) if result.get("outcome") else ""


def messages_of(result: Result) -> list[str]:
    return [problem["message"] for problem in ([result["error"]] if "error" in result else result["warnings"])]


def has_scores(result: Result) -> bool:
    return bool(result.get("options", {}).get("scores")) or any("scores" in row for row in result.get("sentences", ()))
