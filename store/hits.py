"""A judgment that was found, with its holding and the passages that show why."""

import logging
from collections.abc import Sequence
from typing import Any

from gnnrr.readers.errors import InputError
from gnnrr.results.filtering import kept_roles
from gnnrr.results.types import Result
from gnnrr.store.conditions import Condition
from gnnrr.store.database import Database, storable, unpack
from gnnrr.store.words import Wanted, forms_of
from gnnrr.writers.base import numbered

logger = logging.getLogger(__name__)

PASSAGES = 3  # for each thing asked
_FIELDS = ("sentence", "role", "paragraph", "page", "quoted", "text")
_OWN_REASONS = ("RATIO", "ISSUE", "RPC", "ANALYSIS")

Passage = dict[str, Any]
Hit = dict[str, Any]


def stored_result(store: Database, key: int) -> Result | None:
    """Return None for one that has been removed, or is damaged."""
    for name, blob in store.run("SELECT id, json FROM results WHERE key = ? AND error IS NULL", (key,)):
        try:
            return unpack(blob)
        except InputError as error:
            logger.warning("%s, result %s: %s", store.path, name, error)
    return None


def _sentences(store: Database, key: int) -> dict[int, Passage]:
    statement = "SELECT number, role, paragraph, page, quoted, text FROM sentences WHERE judgment = ? ORDER BY number"
    return {
        row[0]: dict(zip(_FIELDS, row, strict=True)) | {"quoted": bool(row[4])} for row in store.run(statement, (key,))
    }


def _footnotes(result: Result) -> list[Passage]:
    blank = dict.fromkeys(_FIELDS) | {"quoted": False}
    notes = result.get("footnotes", ())
    return [
        blank | {"page": note["page"], "text": storable(note["text"]), "footnote": note["marker"]} for note in notes
    ]


def _matching(passages: Sequence[Passage], wanted: dict[Wanted, float]) -> tuple[list[Passage], list[Wanted]]:
    """Return those with the rarest words, the court's own first; and what none of them has."""
    spellings = {one: [f" {' '.join(term.forms)} " for term in one.terms] for one in wanted}
    texts = (f" {' '.join(forms_of(passage['text'] or ''))} " for passage in passages)
    having = [[one for one, own in spellings.items() if any(map(text.__contains__, own))] for text in texts]

    def worth(index: int) -> float:
        is_own = passages[index]["role"] in _OWN_REASONS and not passages[index]["quoted"]
        return sum(map(wanted.__getitem__, having[index])) * (1 if is_own else 0.7)

    best = sorted((index for index, own in enumerate(having) if own), key=worth, reverse=True)
    found = {one for own in having for one in own}
    return [passages[index] for index in best[:PASSAGES]], [one for one in wanted if one not in found]


def hit_of(
    store: Database, key: int, wanted: dict[Wanted, float], roles: Sequence[str] | None, cited: Sequence[Condition]
) -> Hit | None:
    """`wanted` are the question's words, each with its rarity, and `cited` the conditions on authorities."""
    with store.transaction(writing=False):
        result, sentences = stored_result(store, key), _sentences(store, key)
        forum = store.value("SELECT forum FROM judgments WHERE key = ?", (key,))
    if not result:
        return None
    number_at = {row["start"]: number for number, row in numbered(result) if number in sentences}
    holding = [sentences[number_at[span["start"]]] for span in result.get("holding", ()) if span["start"] in number_at]
    within = [passage for passage in sentences.values() if not roles or passage["role"] in roles]
    passages, missing = _matching(within if roles else within + _footnotes(result), wanted) if wanted else ([], [])
    if not (wanted or cited):
        passages = (within if roles else sorted(holding, key=lambda passage: passage["sentence"]))[:PASSAGES]
    hit: Hit = {name: result.get(name) for name in ("id", "source", "outcome")}
    hit |= {"key": key, "case": {"forum": forum} | result["case"], "holding": holding}
    if only_roles := kept_roles(result):
        hit["only_roles"] = only_roles
    for condition in cited:
        citing = (condition.citing or {})[key]
        hit.setdefault(condition.kind, []).extend({"name": one.name, **one.about} for one in citing)
        own = (sentences[number] for one in citing for number in one.sentences if number in sentences)
        shown = [passage for passage in own if not roles or wanted or passage["role"] in roles][:PASSAGES]
        passages += [passage for passage in shown if passage not in passages]
    return hit | {"passages": passages, "missing": [one.name for one in missing]}
