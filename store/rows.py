"""The rows that a result adds to a store's tables, besides its own in `results`."""

import json
from collections.abc import Mapping

from gnnrr.law.authorities.case_names import party_words
from gnnrr.law.authorities.citations import citation_key
from gnnrr.results.types import Result
from gnnrr.store.database import Database, storable
from gnnrr.store.provisions import statute_keys
from gnnrr.store.schema import WORD_COLUMNS
from gnnrr.store.words import forms_of
from gnnrr.writers.authorities import PROVISION_KEY, Authority, find_precedents, find_provisions, sentence_at
from gnnrr.writers.base import name_of, numbered, outcome_of


def words_of(result: Result) -> list[str]:
    """Return the text for each column of the word index.

    The index keeps no text, and forgets a judgment only when given the same words again. So this may not change.
    """
    columns: dict[str, list[str]] = {name: [] for name in WORD_COLUMNS}
    for row in result["sentences"]:
        columns.get(row["role"], columns["OTHER"]).append(row["text"])
    columns["NOTES"] += [note["text"] for note in result.get("footnotes", ())]
    return [storable("\n".join(texts)) for texts in columns.values()]


def index_words(database: Database, key: int, result: Result, delete: bool = False) -> None:
    statement = f"INSERT INTO words (words, rowid, {', '.join(WORD_COLUMNS)}) VALUES (?, ?{', ?' * len(WORD_COLUMNS)})"
    database.run(statement, ("delete" if delete else None, key, *words_of(result)))
    index_forms(database, key, result, delete)


def index_forms(database: Database, key: int, result: Result, delete: bool = False) -> None:
    forms = " ".join(sorted(set(forms_of("\n".join(words_of(result))))))
    database.run("INSERT INTO forms (forms, rowid, text) VALUES (?, ?, ?)", ("delete" if delete else None, key, forms))


def judgment_row(key: int, result: Result) -> dict[str, object]:
    case = result["case"]
    holding = [result["text"][held["start"] : held["end"]] for held in result.get("holding", ())]
    return {
        "key": key,
        "id": name_of(result),
        **{name: case.get(name) for name in ("title", "court", "date", "number", "citation")},
        "judges": "; ".join(case.get("judges") or ()) or None,
        "outcome": outcome_of(result),
        "holding": holding[0] if holding else None,
    }


def sentence_rows(key: int, result: Result) -> list[dict[str, object]]:
    columns = ("role", "confidence", "paragraph", "page", "quoted", "text")
    return [
        {"judgment": key, "number": number} | {name: row.get(name) for name in columns}
        for number, row in numbered(result)
    ]


def _places(authority: Authority, role_of: Mapping[int, str]) -> dict[str, str]:
    """Return the sentences that cite it, that of its treatment first, and their roles: two JSON lists."""
    numbers = dict.fromkeys(filter(None, [authority.treated, *(citing.number for citing in authority.citing)]))
    roles = sorted({role_of[number] for number in numbers})
    return {"sentences": json.dumps(list(numbers)), "roles": json.dumps(roles)}


def _add_provision(database: Database, key: int, authority: Authority, places: Mapping[str, str]) -> None:
    if match := PROVISION_KEY.fullmatch(authority.name):
        statute_key, initials, year = statute_keys(match["statute"]) if match["statute"] else (None, None, None)
        row = {"judgment": key, **match.groupdict(), "statute_key": statute_key, "initials": initials, "year": year}
        database.insert("provisions", [{**row, **places}])


def _add_precedent(database: Database, key: int, authority: Authority, places: Mapping[str, str]) -> None:
    if precedent := authority.precedent:
        name = storable(precedent["name"])
        row = {
            "judgment": key,
            "name": name,
            "treatment": precedent["treatment"],
            "confidence": precedent["confidence"],
        }
        database.insert("precedents", [{**row, **places}])
        added = database.value("SELECT last_insert_rowid()")
        citations = ({"precedent": added, "citation": one, "key": citation_key(one)} for one in precedent["citations"])
        database.insert("citations", citations)
        database.insert("name_words", ({"word": word, "name": name} for word in party_words(name)))


def add_overruled(database: Database, key: int, result: Result) -> None:
    """Mark each precedent that a sentence of the result says is overruled."""
    statement = """INSERT OR IGNORE INTO overruled
        SELECT min(key), ?, ?, ? FROM precedents WHERE judgment = ? AND name = ? GROUP BY name"""
    for case in result.get("overruled", ()):
        if said := sentence_at(result, case["start"]):
            database.run(statement, (storable(case["by"]), case["confidence"], said[0], key, storable(case["name"])))


def add_rows(database: Database, key: int, result: Result) -> None:
    database.insert("judgments", [judgment_row(key, result) | {"forum": result["case"].get("forum")}])
    database.insert("sentences", sentence_rows(key, result))
    database.insert("roles", ({"role": role} for role in {row["role"] for row in result["sentences"]}))
    index_words(database, key, result)
    role_of = {number: row["role"] for number, row in numbered(result)}
    for authority in find_provisions(result):
        _add_provision(database, key, authority, _places(authority, role_of))
    for authority in find_precedents(result):
        _add_precedent(database, key, authority, _places(authority, role_of))
    add_overruled(database, key, result)
