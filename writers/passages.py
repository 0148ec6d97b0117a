"""A judgment's text as its page lays it out: passages of one role, their paragraphs, and their sentences' pieces."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from gnnrr.law.roles import OTHERS_WORDS
from gnnrr.results.filtering import sentence_numbers
from gnnrr.results.types import Entity, Result, ResultSentence
from gnnrr.writers.base import DOUBTFUL, Numbered, View, numbered, page_label, pages_of

KEY_ROLES = ("ISSUE", "RATIO", "RPC")
_AUTHORITIES = ("PROVISION", "STATUTE", "PRECEDENT")


@dataclass(frozen=True)
class Kind:
    """What a passage is. A quoted ruling and a dissent stand apart, so that they cannot pass for the court's."""

    role: str
    is_borrowed: bool = False
    is_held: bool = False
    is_dissent: bool = False

    @property
    def is_others(self) -> bool:
        return self.is_borrowed or self.is_dissent or self.role in ("PREAMBLE", *OTHERS_WORDS)

    @property
    def is_key(self) -> bool:
        return (self.role in KEY_ROLES or self.is_held) and not self.is_others


@dataclass(frozen=True)
class Piece:
    text: str
    page: int | None  # that begins with it, inside a sentence
    kind: str = ""
    tip: str = ""  # an entity's type, and what it was linked to


@dataclass(frozen=True)
class ShownSentence:
    number: int
    tip: str
    doubtful: bool
    pieces: list[Piece]
    notes: list[tuple[int, str]]  # each footnote's index and marker


@dataclass
class Block:
    quoted: bool
    marks: list[str]  # for the margin; none if they are the last block's
    sentences: list[ShownSentence] = field(default_factory=list)


def _marked(entity: Entity) -> tuple[str, str]:
    tip = entity["type"].replace("_", " ").capitalize()
    if entity["type"] not in _AUTHORITIES:
        return "named", tip
    return "cited", f"{tip}: {'; '.join(key.partition(' #')[0] for key in entity['keys'])}"


class Passages:
    def __init__(self, result: Result, view: View) -> None:
        self.result, self.view = result, view
        self.notes: dict[int, list[tuple[int, str]]] = {}
        ends = [row["end"] for row in result["sentences"]]
        numbers = dict(enumerate(sentence_numbers(result)))
        for index, note in enumerate(result.get("footnotes", ())):
            if note["anchor"] is not None:
                self.notes.setdefault(numbers.get(bisect_left(ends, note["anchor"]), 0), []).append(
                    (index, note["marker"])
                )

    def _kind(self, row: ResultSentence) -> Kind:
        dissents = (one for one in self.result["opinions"] if one["kind"] == "dissent")
        return Kind(
            row["role"],
            is_borrowed=row["quoted"] and row["role"] in KEY_ROLES,
            is_held=any(held["start"] == row["start"] for held in self.result["holding"]),
            is_dissent=any(one["start"] <= row["start"] < one["end"] for one in dissents),
        )

    def runs(self) -> Iterator[tuple[Kind, list[Numbered]]]:
        """Yield each run of neighbours of one kind."""
        items = enumerate(numbered(self.result))
        for (kind, _), run in groupby(items, lambda item: (self._kind(item[1][1]), item[1][0] - item[0])):
            yield kind, [item for _, item in run]

    def _pieces(self, row: ResultSentence) -> Iterator[Piece]:
        entities, starts = self.result["entities"], self.result.get("page_starts") or ()
        start, end = (
            row["start"] + len(row["text"]) - len(row["text"].lstrip()),
            row["start"] + len(row["text"].rstrip()),
        )
        first = bisect_right(entities, start, key=lambda entity: entity["end"])
        inside = entities[first : bisect_left(entities, end, key=lambda entity: entity["start"])]
        turns = {starts[page - 1]: page for page in pages_of(row, self.result)[1:]}
        edges = {start, end, *turns, *(entity[side] for entity in inside for side in ("start", "end"))}
        for left, right in pairwise(sorted(edge for edge in edges if start <= edge <= end)):
            near = bisect_right(inside, left, key=lambda entity: entity["start"]) - 1
            marked = _marked(inside[near]) if near >= 0 and left < inside[near]["end"] else ()
            yield Piece(row["text"][left - row["start"] : right - row["start"]], turns.get(left), *marked)

    def _sentence(self, number: int, row: ResultSentence) -> ShownSentence:
        view = self.view
        tips = [f"{view.title(row['role'])}, {row['confidence']:.0%}"]
        if view.scores:
            tips += [f"{view.title(role)}: {chance:.0%}" for role, chance in row.get("scores", {}).items()]
        doubtful = row["confidence"] < DOUBTFUL
        return ShownSentence(number, "\n".join(tips), doubtful, list(self._pieces(row)), self.notes.get(number, []))

    def blocks(self, run: Sequence[Numbered]) -> list[Block]:
        """A new one starts where the judgment's paragraph does, and wherever the page or the quoting changes."""
        groups = [[run[0]]]
        for (_, last), (number, row) in pairwise(run):
            moved = any(row.get(name) != last.get(name) for name in ("page", "paragraph", "quoted"))
            if moved or "\n" in self.result["text"][last["end"] : row["start"]]:
                groups.append([])
            groups[-1].append((number, row))
        blocks, shown = [], None
        for group in groups:
            row = group[-1][1]
            marks = [row["paragraph"] and f"¶ {row['paragraph']}", page_label(pages_of(row, self.result))]
            marks.append("quoted" if row["quoted"] else "")
            sentences = [self._sentence(*item) for item in group]
            blocks.append(Block(row["quoted"], list(filter(None, marks)) if marks != shown else [], sentences))
            shown = marks
        return blocks
