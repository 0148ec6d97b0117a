"""What the judgments of a store say of a case: its history, and whether one of them says that it is overruled."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from gnnrr.law.authorities.case_names import party_words, telling
from gnnrr.law.authorities.citations import citation_key
from gnnrr.law.heading.forum import SUPREME_COURT
from gnnrr.law.outcomes import THIS_COURT
from gnnrr.store.cases import CitedCase, citation_keys, find_cases, parse_case
from gnnrr.store.database import Database
from gnnrr.store.identity import Case, Reference, without_year
from gnnrr.store.words import telling_words
from gnnrr.writers.history import DOUBTED, NO_NEGATIVE_TREATMENT, OVERRULED, TREATMENT_ORDER, History, Scope, Treating

_SUPREME_COURT_REPORT = re.compile(r"\b(?:(?:supp)?sc[cr](?:cri|ls|civ|onlinesc)?|(?:air|jt|manu)sc|insc|scale)\b")
_STATUS_BY_WORST: dict[str | None, str] = {OVERRULED: OVERRULED, DOUBTED: DOUBTED, "disapproved": DOUBTED}
_TITLE_WORDS = 3  # of a name, by which its own judgment is looked for
_CASE_FIELDS = ("title", "court", "forum", "date", "number", "citation", "judges")
_TREATING = f"""
    SELECT j.key, j.id, {", ".join(f"j.{name}" for name in _CASE_FIELDS)},
        p.treatment, o.precedent IS NOT NULL, o.overruled_by, s.number, s.text, s.paragraph, s.page, s.quoted
    FROM precedents p JOIN judgments j ON j.key = p.judgment LEFT JOIN overruled o ON o.precedent = p.key
    LEFT JOIN sentences s ON s.judgment = j.key AND s.number = coalesce(o.sentence, json_extract(p.sentences, '$[0]'))
    WHERE p.key {{}} ORDER BY j.date DESC, j.key"""


def _reference(title: str | None, citation: str | None, date: str | None) -> Reference:
    return Reference.of(title or "", citation_keys(citation or ""), date)


def _may_overrule(forum: str | None, by: str | None, is_supreme: bool) -> bool:
    """A lower court cannot overrule the Supreme Court, though it can say which case did."""
    return not is_supreme or forum in (None, SUPREME_COURT) or by not in (None, THIS_COURT)


class Citator:
    """It keeps what it has worked out, so make one for each answer."""

    def __init__(self, store: Database) -> None:
        self.store = store
        self._overruling: dict[Reference, Treating | None] = {}

    @cached_property
    def scope(self) -> Scope:
        value = self.store.value
        return {
            "judgments": value("SELECT count(*) FROM judgments"),
            "latest": value("SELECT max(date) FROM judgments"),
        }

    def stored(self, case: Case) -> tuple[int, str | None] | None:
        """Return the key and the forum of the judgment that is this case, if the store has just one."""
        printed = Counter(
            word for one in case.references for word in telling_words(one.name) if telling(party_words(word))
        )
        words = [word for word, _ in printed.most_common(_TITLE_WORDS)]
        titled = " OR ".join(["title LIKE '%' || ? || '%'"] * len(words)) or "0"
        query = f"SELECT min(key), forum, title, citation, date FROM judgments WHERE {titled} GROUP BY title, date"
        found = [row[:2] for row in self.store.run(query, words) if case.is_same(Case([_reference(*row[2:])]))]
        return found[0] if len(found) == 1 else None

    def stored_authority(self, name: str, citations: Iterable[str]) -> int | None:
        stored = self.stored(Case([Reference.of(name, map(citation_key, citations))]))
        return stored[0] if stored else None

    def _treating(self, cited: CitedCase, is_supreme: bool) -> list[Treating]:
        """Return each judgment once, the adverse ones first and then the latest."""
        found: list[Treating] = []
        for key, name, *row in self.store.among(_TREATING, cited.precedents):
            case: Any = dict(zip(_CASE_FIELDS, row, strict=False))
            case["judges"] = case["judges"].split("; ") if case["judges"] else []
            treatment, is_overruled, by, number, text, paragraph, page, quoted = row[len(_CASE_FIELDS) :]
            if is_overruled and text:
                treatment = OVERRULED if _may_overrule(case["forum"], by, is_supreme) else DOUBTED
            found.append(
                {
                    "id": name,
                    "key": key,
                    "case": case,
                    "bench": len(case["judges"]) or None,
                    "treatment": treatment,
                    "by": by,
                    "sentence": number,
                    "text": text,
                    "paragraph": paragraph,
                    "page": page,
                    "quoted": bool(quoted),
                }
            )
        rank = {treatment: place for place, treatment in enumerate(TREATMENT_ORDER)}
        found.sort(key=lambda one: rank.get(one["treatment"] or "", len(rank)))
        first = {one["key"]: one for one in reversed(found)}
        return [one for one in found if first[one["key"]] is one]

    def _commonest(self, query: str, cited: CitedCase) -> list[str]:
        counts = Counter(value for (value,) in self.store.among(query, cited.precedents) if value)
        return sorted(counts, key=lambda value: (-counts[value], -len(value), value))

    def history(self, cited: CitedCase) -> History:
        stored = self.stored(cited.case)
        is_supreme = any(map(_SUPREME_COURT_REPORT.search, cited.case.keys)) or bool(
            stored and stored[1] == SUPREME_COURT
        )
        treating = self._treating(cited, is_supreme)
        worst = treating[0]["treatment"] if treating else None
        names = self._commonest("SELECT name FROM precedents WHERE key {}", cited)
        printed = self._commonest("SELECT citation FROM citations WHERE precedent {}", cited)
        citations = {without_year(citation_key(citation)): citation for citation in reversed(printed)}
        full = {reference.name for reference in cited.case.references if reference.words}
        return {
            "name": next((name for name in names if name in full), names[0] if names else ""),
            "citations": [citation for citation in printed if citation in citations.values()],
            "status": _STATUS_BY_WORST.get(worst, NO_NEGATIVE_TREATMENT),
            "cited_by": treating,
            "key": stored[0] if stored else None,
            "store": self.scope,
        }

    def histories(self, text: str) -> Iterator[History]:
        """Yield that of each distinct case that matches, the most cited first."""
        return (self.history(cited) for cited in find_cases(self.store, parse_case(text)))

    @cached_property
    def _said_overruled(self) -> dict[str, list[Case]]:
        """Return each reference that is said to be overruled, under its citations' keys and its words' openings."""
        query = """SELECT DISTINCT name, (SELECT json_group_array(key) FROM citations WHERE precedent = p.key)
            FROM overruled o CROSS JOIN precedents p ON p.key = o.precedent"""
        said = defaultdict(list)
        for name, keys in self.store.run(query):
            reference = Reference.of(name, json.loads(keys))
            for clue in (*reference.keys, *reference.openings):
                said[clue].append(Case([reference]))
        return said

    def _overruling_of(self, reference: Reference) -> Treating | None:
        """Few cases are overruled, so most are ruled out without a search."""
        if reference not in self._overruling:
            said = self._said_overruled
            alike = {case for clue in (*reference.keys, *reference.openings) for case in said.get(clue, ())}
            is_possible = any(map(Case([reference]).is_same, alike)) or bool(
                said and reference.keys and not reference.words
            )
            cases = find_cases(self.store, reference, is_exact=True) if is_possible else []
            first = (history["cited_by"][0] for history in map(self.history, cases) if history["status"] == OVERRULED)
            self._overruling[reference] = next(first, None)
        return self._overruling[reference]

    def overruling(self, name: str, citations: Iterable[str]) -> Treating | None:
        """Return the judgment that says this authority is overruled, if one does."""
        return self._overruling_of(Reference.of(name, map(citation_key, citations)))

    def overruling_judgment(self, case: Any) -> Treating | None:
        """Return the same for a stored judgment, by its `case`. Only a later judgment can say so."""
        said = self._overruling_of(_reference(case.get("title"), case.get("citation"), case.get("date")))
        if not said or (case.get("date") and (said["case"]["date"] or "9999") <= case["date"]):
            return None
        return said if _may_overrule(said["case"]["forum"], said["by"], case.get("forum") == SUPREME_COURT) else None
