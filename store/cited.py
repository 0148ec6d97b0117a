"""The judgments of a store that cite a provision or a case, however the user and each judge wrote it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from gnnrr.law.authorities.case_names import Party, parties_of, party_words, same_parties, telling
from gnnrr.law.authorities.citations import CITATION, citation_key
from gnnrr.law.authorities.provisions import PROVISION, provision_names
from gnnrr.store.database import Database
from gnnrr.store.keys import statute_keys
from gnnrr.text.normalising import normalise

_BARE_NUMBER = re.compile(r"(?<![\w(])(?!(?:18|19|20)\d\d\b)\d")
_PAIR = re.compile(r"\b([^\W\d_]{3,}) (?=([^\W\d_]{3,}))")
_FILLER = re.compile(r"\bu/|\b(?:read with|r/w|under|respectively)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Citing:
    """How one judgment cites it."""

    name: str
    sentences: list[int]  # their numbers; for a case, that of its treatment first
    roles: list[str]
    treatment: str | None = None
    confidence: float | None = None


Found = dict[int, list[Citing]]  # by the judgment's key


def _parse_provision(text: str) -> tuple[list[str], str]:
    """The provisions, and what is left to name their statute. "302 IPC" means a section."""
    text = " ".join(normalise(text).flat.split())
    if not PROVISION.search(text):
        unit = "Article" if "constitution" in text.lower() else "Section"
        text = _BARE_NUMBER.sub(lambda match: f"{unit} {match[0]}", text, count=1)
    text = re.sub(r"(?<=\d)-?[a-z]{1,2}\b", lambda match: match[0].upper(), text)
    names = [name for match in PROVISION.finditer(text) for name in provision_names(match)]
    return names, _FILLER.sub(" ", PROVISION.sub(" ", text)).strip(" ,.")


def citing_provision(store: Database, text: str) -> Found:
    """Those that cite every provision named, or any provision of a statute that is named alone."""
    names, statute = _parse_provision(text)
    key, initials, year = statute_keys(statute) if statute else ("", "", None)
    conditions = ["(:year IS NULL OR year IS NULL OR year = :year)"]
    if key:
        conditions.append("(statute_key IN (:key, :initials) OR initials = :key)")
    if names:  # a section of definitions is stored clause by clause
        conditions.append("(provision = :name OR (provision > :name || '(' AND provision < :name || ')'))")
    elif not key:
        return {}
    query = f"SELECT judgment, provision, statute, sentences, roles FROM provisions WHERE {' AND '.join(conditions)}"
    each: list[Found] = []
    for name in names or [""]:
        found: Found = defaultdict(list)
        each.append(found)
        for judgment, *parts, sentences, roles in store.run(
            query, {"name": name, "key": key, "initials": initials, "year": year}
        ):
            found[judgment].append(Citing(", ".join(filter(None, parts)), json.loads(sentences), json.loads(roles)))
    common = set(each[0]).intersection(*each[1:])
    return {judgment: [citing for found in each for citing in found[judgment]] for judgment in common}


def _among(values: Iterable[object]) -> tuple[str]:
    return (json.dumps(list(values)),)


_IN = "IN (SELECT value FROM json_each(?))"


def _joined(name: str, words: Party) -> str:
    """With "Uma Devi" as one word, if `words` have it so."""

    def space(pair: re.Match[str]) -> str:
        whole = party_words(pair[1] + pair[2])
        return pair[1] if whole and whole <= words else pair[0]

    return _PAIR.sub(space, name)


def _is_named(asked: str, other: str) -> bool:
    """With a "v.", both sides must agree. Without, every word must be on one side."""
    asked, other = _joined(asked, party_words(other)), _joined(other, party_words(asked))
    if (parties := parties_of(asked)) and all(parties):
        return same_parties(parties, parties_of(other))
    return any(party_words(asked) <= side for side in parties_of(other) or [party_words(other)])


def _names_like(store: Database, name: str) -> set[str]:
    words = party_words(name)
    openings = {word[:size] for word in telling(words) for size in range(3, len(word) - 2)}
    joins = party_words(" ".join(map("".join, _PAIR.findall(name))))
    query = f"SELECT DISTINCT name FROM name_words WHERE word {_IN}"
    candidates = store.run(query, _among((telling(words) or words) | openings | joins))
    return {other for (other,) in candidates if _is_named(name, other)}


def _report(key: str) -> str:
    return "".join(filter(str.isalpha, key))


_Row = tuple[int, str, frozenset[str]]  # a precedent's key, its name, and the keys of its citations


def _rows(store: Database, names: Iterable[str], citations: Iterable[str]) -> list[_Row]:
    query = f"""SELECT p.key, p.name, (SELECT json_group_array(key) FROM citations WHERE precedent = p.key)
        FROM precedents p WHERE p.name {_IN} OR p.key IN (SELECT precedent FROM citations WHERE key {_IN})"""
    rows = store.run(query, (*_among(names), *_among(citations)))
    return [(key, name, frozenset(json.loads(keys))) for key, name, keys in rows]


def _precedents(store: Database, text: str) -> set[int]:
    text = normalise(text).flat
    cited = list(CITATION.finditer(text)) or list(CITATION.finditer(text.upper()))
    asked = {citation_key(match[0]) for match in cited}
    for match in reversed(cited):
        text = f"{text[: match.start()]} {text[match.end() :]}"
    names = _names_like(store, text)
    if not asked and not names and re.search(r"\d", text):  # a report that the pattern does not know
        asked = {citation_key(text)}
    direct = _rows(store, [] if asked else names, asked)
    for name in {name for _, name, _ in direct if parties_of(name)} if asked else ():
        names |= _names_like(store, name)
    # One step further: the same name with no citation against it, and the citations printed beside those found.
    parallel = asked.union(*(keys for *_, keys in direct))
    known = telling(party_words(" ".join(names)))
    found, reports = {key for key, *_ in direct}, set(map(_report, parallel))
    for key, name, keys in _rows(store, names, parallel):
        if keys & parallel:
            fits = not parties_of(name) or name in names or telling(party_words(name)) & known or not known
        else:
            fits = not reports & set(map(_report, keys))
        if fits:
            found.add(key)
    return found


def citing_case(store: Database, text: str) -> Found:
    """`text` is a name, one party's name, a citation, or a name and a citation."""
    found: Found = defaultdict(list)
    query = f"SELECT judgment, name, sentences, roles, treatment, confidence FROM precedents WHERE key {_IN}"
    for judgment, name, sentences, roles, *treated in store.run(query, _among(_precedents(store, text))):
        found[judgment].append(Citing(name, json.loads(sentences), json.loads(roles), *treated))
    return found
