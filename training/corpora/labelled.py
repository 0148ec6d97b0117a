"""Read judgments whose sentences have roles, for training and scoring."""

import io
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.readers.archives import HEAD_BYTES, Budget, decompressed, is_compressed
from gnnrr.readers.decoding import checked_encoding, decode_text, opened, parse_json
from gnnrr.readers.errors import InputError, UserError
from gnnrr.readers.label_studio import is_task, task_sentences
from gnnrr.readers.names import suffix_of
from gnnrr.readers.tables import Row
from gnnrr.text.layout import Footnote, Layout
from gnnrr.text.normalising import Span
from gnnrr.text.sentences import split_sentences
from gnnrr.text.spans import Sentence, place_sentences
from gnnrr.training.corpora.brief import BriefLabels, from_law_report, has_brief_labels, read_brief_labels
from gnnrr.training.corpora.sheet import read_sheet

logger = logging.getLogger(__name__)

_ROW_FIELDS = ("id", "source", "file", "text", "sentences", "labels", "footnotes")


@dataclass(frozen=True)
class LabelledDocument:
    id: str
    text: str
    sentences: list[Sentence]
    group: str = ""  # BUILD's field of law
    convention: str = DEFAULT_CONVENTION  # whose way of using the roles its labels follow
    brief: BriefLabels | None = None
    file: str | None = None  # the original, relative to the labelled file
    fields: Mapping[str, object] = field(default_factory=dict)  # the rest of its row, which has the heads' labels
    numbered: Sequence[Span] = ()  # its row's sentences, which those labels name by number
    layout: Layout = field(default_factory=Layout)

    @property
    def roles(self) -> list[str]:
        return [sentence.role or "" for sentence in self.sentences]

    @property
    def strings(self) -> list[str]:
        return [self.text[sentence.start : sentence.end] for sentence in self.sentences]

    def checked_roles(self, known: Sequence[str], path: Path) -> list[str]:
        """Its roles as `known` spells them, whatever their case."""
        spelling = {role.casefold(): role for role in known}
        for index, role in enumerate(self.roles):
            if role.casefold() not in spelling:
                raise UserError(f"{path}: {self.place(index)}: unknown role {role!r}; the roles are {', '.join(known)}")
        return [spelling[role.casefold()] for role in self.roles]

    def place(self, index: int) -> str:
        """Where a user will find a sentence."""
        name = self.sentences[index].id
        return f"document {self.id}, sentence {index + 1}" + ("" if name is None else f" ({name})")


def _unpacked(data: bytes) -> bytes:
    head = data[:HEAD_BYTES]
    return decompressed(head, io.BytesIO(data), Budget(len(data))).read() if is_compressed(head) else data


def read_labelled(
    path: Path, predicted: bool = False, encoding: str | None = None, needs_roles: bool = True
) -> list[LabelledDocument]:
    """Read Label Studio JSON, JSONL of `{id, sentences, labels}`, or our own JSONL or CSV.

    With `predicted`, a Label Studio task's predictions count before its annotations. Documents and spans that
    have no role are left out, and named in the log. Without `needs_roles`, a row with only a brief's labels is kept.
    """
    encoding = encoding and checked_encoding(encoding)
    try:
        with opened(path) as stream:
            data = _unpacked(stream.read())
        if suffix_of(path) in (".csv", ".tsv"):
            sheets = read_sheet(io.BytesIO(data), encoding)
            documents = [LabelledDocument(name, *place_sentences(rows)) for name, rows in sheets]
        else:
            documents = list(_from_json(decode_text(data, encoding), suffix_of(path) != ".json", predicted))
    except InputError as error:
        raise UserError(f"{path}: {error}") from None

    def is_labelled(document: LabelledDocument) -> bool:
        return any(document.roles) or bool(document.brief and document.sentences and not needs_roles)

    labelled = list(filter(is_labelled, documents))
    if not labelled:
        raise UserError(f"{path}: no sentence in it has a role; give labelled data")
    if skipped := [document.id for document in documents if not is_labelled(document)]:
        logger.warning("%s: left out %d documents with no labels: %s", path, len(skipped), ", ".join(skipped[:10]))
    return [_tidy(document, path) if any(document.roles) else document for document in labelled]


def _tidy(document: LabelledDocument, path: Path) -> LabelledDocument:
    """Drop unlabelled and repeated spans, and refuse those that give the same words two roles."""
    kept: dict[tuple[int, int, str], Sentence] = {}
    for sentence in document.sentences:
        if role := (sentence.role or "").strip():
            kept.setdefault((sentence.start, sentence.end, role), replace(sentence, role=role))
        else:
            words = document.text[sentence.start : sentence.end].strip()[:40]
            logger.warning("%s: document %s: left out %r, which has no role", path, document.id, words)
    sentences = sorted(kept.values(), key=lambda sentence: (sentence.start, sentence.end))
    for first, second in pairwise(sentences):
        shared = document.text[second.start : min(first.end, second.end)]
        if first.role != second.role and any(map(str.isalpha, shared)):
            raise UserError(
                f"{path}: document {document.id}: {shared.strip()[:40]!r} (character {second.start}) is in "
                f"overlapping spans, labelled {first.role} and {second.role}; shorten or delete one"
            )
    return replace(document, sentences=sentences)


def _from_json(text: str, by_line: bool, predicted: bool) -> Iterator[LabelledDocument]:
    rows: list[tuple[str, int, Any]] = []
    if by_line and not text.lstrip().startswith("["):
        for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
            try:
                rows += [("line", number, parse_json(line))] if line.strip() else []
            except InputError as error:
                raise InputError(error.code, f"line {number}: {error}") from None
    else:
        value = parse_json(text)
        rows = [("item", number, row) for number, row in enumerate(value if isinstance(value, list) else [value], 1)]

    # Predictions stand in for annotations only in a file that nobody has annotated.
    annotated = any(is_task(row) and row.get("annotations") for _, _, row in rows)
    kinds = ["predictions", "annotations"] if predicted or not annotated else ["annotations"]
    for unit, number, row in rows:
        if not isinstance(row, dict):
            raise InputError("bad_row", f"{unit} {number} is not a JSON object")
        own = row["data"].get("id") if is_task(row) else None  # our export's id outlives Label Studio's numbering
        name = str(next(value for value in (own, row.get("id"), number) if value is not None))
        try:
            yield _from_task(row, name, kinds) if is_task(row) else _from_row(row, name)
        except ValueError as error:
            raise InputError("bad_row", f"{unit} {number} (id {name}): {error}") from None


def _from_task(task: Row, name: str, kinds: list[str]) -> LabelledDocument:
    if not isinstance(text := task["data"].get("text"), str):
        raise ValueError(f"its data has no `text`, only {', '.join(task['data']) or 'nothing'}")
    sentences = next(filter(None, (task_sentences(task, text, kind) for kind in kinds)), [])
    meta = task.get("meta")
    return LabelledDocument(name, text, sentences, str(meta.get("group", "")) if isinstance(meta, dict) else "")


def _from_row(row: Row, name: str) -> LabelledDocument:
    if "error" in row:
        return LabelledDocument(name, "", [])
    if "format_version" in row and "roles" in row.get("options", ()):
        raise ValueError("it was written with --roles, so sentences are missing; label it again without")
    if "sentences" not in row and has_brief_labels(row) and isinstance(row.get("text"), str):
        row = {**row, "sentences": [{"start": start, "end": end} for start, end in split_sentences(row["text"])]}
    if "sentences" not in row:
        raise ValueError("it has neither `sentences` nor Label Studio's `data`; from Label Studio, export as JSON")
    text, sentences = place_sentences(row["sentences"], row["text"] if isinstance(row.get("text"), str) else None)
    labels = row.get("labels", [sentence.role for sentence in sentences])
    if not isinstance(labels, list) or not all(isinstance(label, str | None) for label in labels):
        raise ValueError("its labels must be a list of role names")
    if len(labels) != len(sentences):
        raise ValueError(f"it has {len(sentences)} sentences but {len(labels)} labels")
    if "held_paragraphs" in row:
        row = from_law_report(row, text, sentences)
    return LabelledDocument(
        name,
        text,
        [replace(sentence, role=role) for sentence, role in zip(sentences, labels, strict=True)],
        brief=read_brief_labels(row, sentences) if has_brief_labels(row) else None,
        file=row["file"] if isinstance(row.get("file"), str) else None,
        # A result's own fields are predictions, and teach nothing.
        fields={} if "segments" in row else {name: value for name, value in row.items() if name not in _ROW_FIELDS},
        numbered=[(sentence.start, sentence.end) for sentence in sentences],
        layout=Layout(footnotes=_footnotes(row, len(text))),
    )


def _footnotes(row: Row, length: int) -> list[Footnote]:
    """They name cases that the labels speak of. Our own results' are not needed."""
    notes = row.get("footnotes") or [] if has_brief_labels(row) else []
    if not (
        isinstance(notes, list) and all(isinstance(note, dict) and isinstance(note.get("text"), str) for note in notes)
    ):
        raise ValueError("each of its `footnotes` needs a `text`")
    anchors = (note.get("anchor") for note in notes)
    placed = (anchor if type(anchor) is int and 0 <= anchor <= length else None for anchor in anchors)
    return [
        {"marker": str(note.get("marker", "")), "text": note["text"], "page": None, "anchor": anchor}
        for note, anchor in zip(notes, placed, strict=True)
    ]
