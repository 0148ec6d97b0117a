"""Read texts with their entities marked: JSON Lines of `{id, text, entities: [{start, end, type}]}`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gnnrr.readers.decoding import opened
from gnnrr.readers.errors import InputError, UserError
from gnnrr.readers.tables import json_lines, text_stream
from gnnrr.text.spans import checked_span

Entity = tuple[int, int, str]


@dataclass(frozen=True)
class EntityText:
    id: str
    text: str
    entities: list[Entity]


def _entity_text(row: Any, number: int) -> EntityText:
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


def read_entity_texts(path: Path) -> list[EntityText]:
    texts, place = [], ""
    try:
        with opened(path) as stream:
            for number, row in json_lines(text_stream(stream)[1]):
                place = f"line {number}: "
                if not (isinstance(row, dict) and "error" in row):
                    texts.append(_entity_text(row, number))
    except ValueError as error:
        raise UserError(f"{path}: {place}{error}") from None
    if not any(source.entities for source in texts):
        raise UserError(f"{path}: it is empty of entities; give a file with texts and their entities")
    return texts


def is_entity_file(path: Path) -> bool:
    """Whether its first row has entities and no sentences. A pipe is not looked into, which would drain it."""
    if not path.is_file():
        return False
    try:
        with opened(path) as stream:
            _, row = next(json_lines(text_stream(stream)[1]), (0, None))
    except InputError:
        return False
    return isinstance(row, dict) and "entities" in row and "sentences" not in row
