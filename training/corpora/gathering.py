"""A run's labelled files as one corpus: read, checked, and split into training and held-out documents."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.readers.document import sha256_of
from gnnrr.runtime.checkpoints import Record
from gnnrr.training.corpora.labelled import LabelledDocument
from gnnrr.training.corpora.originals import from_originals
from gnnrr.training.corpora.splits import build_dataset, describe, duplicate_groups, hold_out

Source = tuple[Path, Sequence[LabelledDocument]]


def digest_of(document: LabelledDocument) -> str:
    """Names its letters and digits, so that a record can say what was trained on and hold none of it."""
    return sha256_of("".join(filter(str.isalnum, document.text.casefold())))[:10]


def lineage(record: Record) -> Iterator[Record]:
    """A run's record, then those of the runs that it started from."""
    while record:
        yield record
        record = record["init_from"] and record["init_from"]["record"]


@dataclass(frozen=True)
class Corpus:
    train: list[LabelledDocument]
    held_out: list[LabelledDocument]
    files: dict[str, Record]  # what a card says of each convention's file
    more_files: Sequence[Record] = ()

    @cached_property
    def fields(self) -> set[str]:
        """The kinds of label that some training document has, besides roles."""
        return {name for document in self.train for name, value in document.fields.items() if value is not None}

    def entity_types(self, known: list[str] | None) -> list[str] | None:
        """Return `known`, unless the training documents have other types."""
        lists = (document.fields.get("entities") for document in self.train)
        found = {entity["type"] for entities in lists if isinstance(entities, list) for entity in entities}
        return known if found <= set(known or ()) else sorted(found)

    def digest(self, roles: Sequence[str]) -> str:
        columns: list[list] = []
        for split in (self.train, self.held_out):
            columns += [[d.strings for d in split], [list(map(roles.index, filter(None, d.roles))) for d in split]]
        return sha256_of(json.dumps(columns))

    def seen_by(self, record: Record) -> set[str]:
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

    def unseen(self, record: Record) -> set[str]:
        """Return the texts of the held-out documents that neither this run trains on, nor an earlier one did."""
        seen = self.seen_by(record)
        documents = [*self.train, *self.held_out]
        groups = duplicate_groups([document.strings for document in documents])
        apart = (documents[index] for group in groups if group[0] >= len(self.train) for index in group)
        return {document.text for document in apart if digest_of(document) not in seen}


def _checked(source: Source, roles: Sequence[str], convention: str) -> tuple[list[LabelledDocument], Record]:
    """Return a file's documents as the data set's builder gives them, and what a card says of the file."""
    path, read = source
    with_roles = [document for document in read if any(document.roles)]
    rows = build_dataset({"train": (path, with_roles)}, roles)["train"] if with_roles else []
    documents = [
        replace(
            document,
            text=row["text"],
            sentences=[replace(s, role=roles[n]) for s, n in zip(document.sentences, row["labels"], strict=True)],
            convention=convention,
        )
        for document, row in zip(with_roles, rows, strict=True)
    ]
    documents += [document for document in read if not any(document.roles)]
    return documents, describe(path, documents)


def gather(
    sources: Mapping[str, Source],
    validation: Source | None,
    roles: Sequence[str],
    share: float,
    more: Sequence[Source] = (),
    originals: Path | None = None,
) -> Corpus:
    """Without `validation`, about `share` of the documents are held out, but no row that says `"held_out": false`.

    Args:
        sources: A file for each convention.
        more: Further files, in the default one.
        originals: A folder of some documents' own files. Those are held out, both as labelled and as read from there.
    """
    checked = {name: _checked(source, roles, name) for name, source in sources.items()}
    others = [_checked(source, roles, DEFAULT_CONVENTION) for source in more]
    files = {name: file for name, (_, file) in checked.items()}
    documents = [document for own, _ in (*checked.values(), *others) for document in own]
    always_taught = [document for document in documents if document.fields.get("held_out") is False]
    documents = [document for document in documents if document.fields.get("held_out") is not False]
    from_files = dict(from_originals(documents, originals)) if originals else {}
    held = hold_out([document.strings for document in documents], 0 if validation else share, from_files)
    train = [document for index, document in enumerate(documents) if index not in held] + always_taught
    held_out = _checked(validation, roles, DEFAULT_CONVENTION)[0] if validation else []
    held_out += [*(documents[index] for index in held), *from_files.values()]
    return Corpus(train, held_out, files, [file for _, file in others])
