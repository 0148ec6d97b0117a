"""Find a cited case in a store, however the user and each judge wrote it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from gnnrr.law.authorities.case_names import parties_of
from gnnrr.law.authorities.citations import CITATION, citation_key
from gnnrr.store.citing import Citing, Found
from gnnrr.store.database import Database, storable
from gnnrr.store.identity import Case, Reference, distinct_cases, is_named, key_spellings, word_spellings
from gnnrr.text.normalising import normalise


@dataclass(frozen=True)
class CitedCase:
    case: Case
    precedents: list[int]  # the keys of its rows


def citation_keys(text: str) -> list[str]:
    return [citation_key(match[0]) for match in CITATION.finditer(text)]


def parse_case(text: str) -> Reference:
    """`text` is a name, one party's name, a citation, or a name and a citation."""
    text = normalise(storable(text)).flat
    cited = list(CITATION.finditer(text)) or list(CITATION.finditer(text.upper()))
    for match in reversed(cited):
        text = f"{text[: match.start()]} {text[match.end() :]}"
    return Reference.of(text.strip(" ,;:"), [citation_key(match[0]) for match in cited])


class _Rows:
    """The precedents met so far, by how they are written."""

    def __init__(self, store: Database) -> None:
        self.store = store
        self.keys: dict[Reference, set[int]] = defaultdict(set)

    def _add(self, condition: str, values: Iterable[str]) -> set[Reference]:
        query = f"""SELECT name, keys, json_group_array(key) FROM (
            SELECT key, name, (SELECT json_group_array(key) FROM citations WHERE precedent = p.key) AS keys
            FROM precedents p WHERE {condition}) GROUP BY name, keys"""
        found = set()
        for name, citations, keys in self.store.among(query, values):
            found.add(reference := Reference.of(name or "", json.loads(citations)))
            self.keys[reference].update(json.loads(keys))
        return found

    def named(self, name: str) -> set[Reference]:
        candidates = self.store.among("SELECT DISTINCT name FROM name_words WHERE word {}", word_spellings(name))
        return self._add("name {}", (other for (other,) in candidates if is_named(name, other)))

    def citing(self, keys: Iterable[str]) -> set[Reference]:
        spellings = [spelling for key in keys for spelling in key_spellings(key)]
        return self._add("key IN (SELECT precedent FROM citations WHERE key {})", spellings)

    def widen(self, found: set[Reference]) -> None:
        """Add the citations that are printed beside those found, and the names that are printed with those."""
        parallel = self.citing({key for reference in found for key in reference.keys})
        for name in {reference.name for reference in parallel if parties_of(reference.name)}:
            self.named(name)
        self.citing({key for reference in list(self.keys) for key in reference.keys})


def find_cases(store: Database, asked: Reference, is_exact: bool = False) -> list[CitedCase]:
    """Return the distinct cases that match, the most cited first. If `is_exact`, only the one that `asked` is."""
    rows = _Rows(store)
    direct = rows.citing(asked.keys)
    if not direct or is_exact:
        direct |= rows.named(asked.name)
    if not direct and re.search(r"\d", asked.name):  # a report that the pattern does not know
        direct = rows.citing([citation_key(asked.name)])
    rows.widen(direct)
    cases = [case for case in distinct_cases(sorted(rows.keys, key=str)) if direct.intersection(case.references)]
    if is_exact or (asked.keys and parties_of(asked.name)):
        own = Case([asked])
        by_citation = [case for case in cases if case.shares_citation(own)]
        by_name = [case for case in cases if case.shares_name(own) or asked in case.references]
        cases = by_citation or (by_name if len(by_name) == 1 or not is_exact else [])
    found = [CitedCase(case, sorted(key for one in case.references for key in rows.keys[one])) for case in cases]
    return sorted(found, key=lambda one: -len(one.precedents))


def citing_case(store: Database, text: str) -> Found:
    found: Found = defaultdict(list)
    keys = (key for case in find_cases(store, parse_case(text)) for key in case.precedents)
    query = "SELECT judgment, name, sentences, roles, treatment, confidence FROM precedents WHERE key {}"
    for judgment, name, sentences, roles, treatment, confidence in store.among(query, keys):
        about = {"treatment": treatment, "confidence": confidence}
        found[judgment].append(Citing(name, json.loads(sentences), json.loads(roles), about))
    return found
