"""A run's labelled files as one corpus: read, checked, and split into training and held-out documents."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.readers.document import sha256_of
from gnnrr.training.corpora.labelled import LabelledDocument
from gnnrr.training.corpora.splits import build_dataset, describe, duplicate_groups, hold_out

Source = tuple[Path, Sequence[LabelledDocument]]


def digest_of(document: LabelledDocument) -> str:
    """Names its letters and digits, so that a record can say what was trained on and hold none of it."""
    return sha256_of("".join(filter(str.isalnum, document.text.casefold())))[:10]


def lineage(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A run's record, then those of the runs that it started from."""
    while record:
        yield record
        record = record["init_from"] and record["init_from"]["record"]


@dataclass(frozen=True)
class Corpus:
    train: list[LabelledDocument]
    held_out: list[LabelledDocument]
    files: dict[str, dict[str, Any]]  # what a card says of each convention's file

    @property
    def has_briefs(self) -> bool:
        return any(document.brief for document in self.train)

    def digest(self, roles: Sequence[str]) -> str:
        columns: list[Any] = []
        for split in (self.train, self.held_out):
            columns += [[d.strings for d in split], [list(map(roles.index, d.roles)) for d in split]]
        return sha256_of(json.dumps(columns))

    def seen_by(self, record: dict[str, Any]) -> set[str]:
        """The digests of those that the record's model trained on. A record without digests names only its file."""
        seen: set[str] = set()
        for run in lineage(record):
            if "digests" in run["data"]:
                seen.update(run["data"]["digests"].split())
                continue
            name = run["data"]["corpus"] or run["data"]["file"]
            same = {convention for convention, file in self.files.items() if name == (file["corpus"] or file["file"])}
            documents = (d for d in (*self.train, *self.held_out) if d.convention in same)
            seen.update(digest_of(d) for d in documents if d.id not in run["held_out"]["ids"])
        return seen

    def unseen(self, record: dict[str, Any]) -> list[int]:
        """The places in `held_out` of those that neither this run trains on, nor an earlier one did."""
        seen, count = self.seen_by(record), len(self.train)
        groups = duplicate_groups([document.strings for document in (*self.train, *self.held_out)])
        apart = sorted(index - count for group in groups if group[0] >= count for index in group)
        return [index for index in apart if digest_of(self.held_out[index]) not in seen]


def gather(sources: Mapping[str, Source], validation: Source | None, roles: Sequence[str], share: float) -> Corpus:
    """`sources` are by convention. Without `validation`, about `share` of all their documents are held out."""
    documents, files = {}, {}
    for name, (path, read) in (dict(sources) | ({"": validation} if validation else {})).items():
        rows = build_dataset({"train": (path, read)}, roles)["train"]
        files[name] = describe(path, rows)
        documents[name] = [
            replace(
                document,
                text=row["text"],
                sentences=[replace(s, role=roles[n]) for s, n in zip(document.sentences, row["labels"], strict=True)],
                convention=name or DEFAULT_CONVENTION,
            )
            for document, row in zip(read, rows, strict=True)
        ]
    files.pop("", None)
    train = [document for name in sources for document in documents[name]]
    if validation:
        return Corpus(train, documents[""], files)
    held = hold_out([document.strings for document in train], share)
    return Corpus([d for index, d in enumerate(train) if index not in held], [train[index] for index in held], files)
