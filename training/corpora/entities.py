"""Read texts with their entities marked: JSON Lines of `{id, text, entities: [{start, end, type}]}`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gnnrr.readers.decoding import checked_encoding, opened
from gnnrr.readers.document import sha256_of
from gnnrr.readers.errors import InputError, UserError
from gnnrr.readers.tables import json_lines, text_stream
from gnnrr.text.sentences import split_sentences
from gnnrr.text.spans import Sentence, checked_span
from gnnrr.training.corpora.labelled import LabelledDocument

Entity = tuple[int, int, str]


@dataclass(frozen=True)
class EntityText:
    id: str
    text: str
    entities: list[Entity]


def _entity_text(row: object, number: int) -> EntityText:
    if isinstance(row, InputError):
        raise row
    if not (isinstance(row, dict) and isinstance(row.get("text"), str) and isinstance(row.get("entities"), list)):
        raise ValueError("it needs a `text` and a list of `entities`")
    entities = []
    for index, entity in enumerate(row["entities"], 1):
        if not (isinstance(entity, dict) and isinstance(entity.get("type"), str)):
            raise ValueError(f"entity {index} needs a `start`, an `end` and a `type`")
        entities.append((*checked_span(entity, len(row["text"]), f"entity {index}"), entity["type"]))
    return EntityText(str(row.get("id", number)), row["text"], sorted(entities))


def read_entity_texts(path: Path, encoding: str | None = None) -> list[EntityText]:
    texts, place = [], ""
    try:
        with opened(path) as stream:
            for number, row in json_lines(text_stream(stream, encoding and checked_encoding(encoding))[1]):
                place = f"line {number}: "
                if not (isinstance(row, dict) and "error" in row):
                    texts.append(_entity_text(row, number))
    except ValueError as error:
        raise UserError(f"{path}: {place}{error}") from None
    if not any(source.entities for source in texts):
        raise UserError(f"{path}: it is empty of entities; give a file with texts and their entities")
    return texts


def _joined(texts: Sequence[EntityText]) -> LabelledDocument:
    """Each text keeps the sentences that it would have alone."""
    whole = ""
    sentences, entities = [], []
    for source in texts:
        offset = len(whole)
        sentences += [Sentence(offset + start, offset + end) for start, end in split_sentences(source.text)]
        entities += [
            {"start": offset + start, "end": offset + end, "type": kind} for start, end, kind in source.entities
        ]
        whole += source.text + "\n\n"
    return LabelledDocument(texts[0].id, whole, sentences, fields={"entities": entities})


def as_documents(texts: Sequence[EntityText], words: int) -> list[LabelledDocument]:
    """Join the texts, most of which are one sentence, into documents of about so many words, in a fixed shuffle."""
    groups: list[list[EntityText]] = []
    size = words
    for source in sorted((one for one in texts if one.text.strip()), key=lambda one: sha256_of(one.text)[::-1]):
        if size >= words:
            groups.append([])
            size = 0
        groups[-1].append(source)
        size += len(source.text.split())
    return list(map(_joined, groups))


def is_held_out(source: EntityText, share: float) -> bool:
    """Equal texts fall on the same side."""
    return int(sha256_of(" ".join(source.text.split()))[:8], 16) < share * 16**8


def is_entity_file(path: Path, encoding: str | None = None) -> bool:
    """Whether its first row has entities and no sentences. A pipe is not looked into, which would drain it."""
    if not path.is_file():
        return False
    try:
        with opened(path) as stream:
            _, row = next(json_lines(text_stream(stream, encoding and checked_encoding(encoding))[1]), (0, None))
    except InputError:
        return False
    return isinstance(row, dict) and "entities" in row and "sentences" not in row
