"""Rank judgments for a question, by its words and its meaning together."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gnnrr.law.roles import ROLES
from gnnrr.store.conditions import Condition
from gnnrr.store.database import Database
from gnnrr.store.meaning import Vectors, best_cosines, cosines
from gnnrr.store.schema import STORE_VERSION, WORD_COLUMNS
from gnnrr.store.words import Question, Term

# These weights were fitted on the questions of `recent`'s training judgments.
# What a word counts for in each role. The court's own reasons count most, and others' words least.
_OTHERS = ("ARG_PETITIONER", "ARG_RESPONDENT", "PRE_RELIED", "STA", "NONE", "NOTES")
_ROLE_WEIGHTS = dict.fromkeys(WORD_COLUMNS, 0.6) | {"ISSUE": 2, "RATIO": 2, "RPC": 1} | dict.fromkeys(_OTHERS, 0.3)
# Beside BM25, which is 1 for the best: the share of the words, the cosine, the share of the word pairs, and log length.
_SHARE, _MEANING, _PAIRS, _LENGTH = 0.6, 1.5, 0.7, 0.14
_READ_CLOSELY = 40  # judgments that are then ranked again, by their sentences and by pairs of words
NEAR = 0.43  # a hit's cosine, and a third of its share of the words, come to this
_WITHOUT_A_VECTOR = 0.3
_UNSEEN = 50

Mask = NDArray[np.bool_]  # by a judgment's key


def _rarity(count: int, total: int) -> float:
    """Return BM25's IDF, as if the store had some more judgments, since in a small one every word looks common."""
    return math.log(1 + (total + _UNSEEN - count + 0.5) / (count + 0.5))


class Words:
    """Which judgments have a term, within some roles or in all."""

    def __init__(self, store: Database, roles: Sequence[str] | None) -> None:
        self.store = store
        self.columns = roles and " ".join({role if role in ROLES else "OTHER" for role in roles})
        self.total: int = store.value("SELECT count(*) FROM judgments")
        self.size = (store.value("SELECT max(key) FROM judgments") or 0) + 1
        self._having: dict[Term, Mask] = {}

    def mask(self, keys: Sequence[int]) -> Mask:
        """A judgment that was added since the search began is left out."""
        mask, found = np.zeros(self.size, bool), np.array(keys, np.int64)
        mask[found[found < self.size]] = True
        return mask

    def within_roles(self, match: str) -> str:
        return f"{{{self.columns}}}: ({match})" if self.columns else match

    def _matching(self, index: str, match: str) -> Mask:
        statement = f"SELECT json_group_array(rowid) FROM {index} WHERE {index} MATCH ?"
        return self.mask(json.loads(self.store.value(statement, [match])))

    def having(self, term: Term) -> Mask:
        if term not in self._having:
            has_forms = self.store.version == STORE_VERSION
            mask = self._matching("forms", " ".join(f'"{form}"' for form in term.forms)) if has_forms else True
            if self.columns or len(term.forms) > 1 or not has_forms:
                mask = mask & self._matching("words", self.within_roles(term.match))
            self._having[term] = np.asarray(mask)
        return self._having[term]

    def having_any(self, terms: Sequence[Term]) -> Mask:
        return np.logical_or.reduce([self.having(term) for term in terms])

    def rarity(self, mask: Mask) -> float:
        return _rarity(int(mask.sum()), self.total)

    def conditions(self, question: Question) -> list[Condition]:
        """Return what a question demands outright."""
        demands = [(f'"{one.name}"', self.having_any(one.terms)) for one in question.wanted if one.is_required]
        demands += [(f"NOT {term.text}", ~self.having(term)) for term in question.unwanted]
        return [Condition(name, set(mask.nonzero()[0].tolist())) for name, mask in demands]

    def in_order(self, pair: Term, keys: Sequence[int]) -> Mask:
        """Return which of these few judgments have the two words together."""
        statement = "SELECT value FROM json_each(?) CROSS JOIN words ON words.rowid = value WHERE words MATCH ?"
        rows = self.store.run(statement, [json.dumps(keys), self.within_roles(pair.match)])
        return np.isin(keys, [key for (key,) in rows])

    def bm25(self, terms: Sequence[Term]) -> NDArray[np.float64]:
        """FTS5 gives next to nothing for a word that half of the judgments have, and takes long to say so."""
        terms = sorted((term for term in terms if self.having(term).any()), key=lambda term: self.having(term).sum())
        rare = [term for term in terms if self.having(term).sum() < self.total / 2] or terms[:1]
        scores = np.zeros(self.size)
        if rare:
            weights = ", ".join(str(_ROLE_WEIGHTS[column]) for column in WORD_COLUMNS)
            statement = f"SELECT rowid, -bm25(words, {weights}) FROM words WHERE words MATCH ? AND rowid < {self.size}"
            rows = self.store.run(statement, [self.within_roles(" OR ".join(term.match for term in rare))])
            scores[[key for key, _ in rows]] = [score for _, score in rows]
        return scores


@dataclass(frozen=True)
class Ranking:
    """Each array is by a judgment's key."""

    scores: NDArray[np.float64]
    nearness: NDArray[np.float64]  # a cosine
    is_hit: Mask


def _nearness(words: Words, asked: Vectors | None) -> NDArray[np.float64]:
    nearness = np.full(words.size, _WITHOUT_A_VECTOR)
    if asked is not None:
        keys, whole = cosines(words.store, asked)
        nearness[keys[keys < words.size]] = whole[keys < words.size]
    return nearness


def _shortness(store: Database, keys: Sequence[int]) -> NDArray[np.float64]:
    """A long judgment has more of any question's words by chance."""
    statement = "SELECT max(number) FROM sentences WHERE judgment = ?"
    lengths = np.log([store.value(statement, [key]) or 1 for key in keys])
    return lengths.max(initial=0) - lengths


def rank(words: Words, question: Question, asked: Vectors | None, allowed: Mask) -> Ranking:
    """`asked` is the question's vector, and `allowed` the judgments that meet the conditions."""
    masks = [words.having_any(one.terms) for one in question.wanted] or [words.mask([])]
    rarities = np.array([words.rarity(mask) for mask in masks])
    share = rarities @ np.array(masks) / rarities.sum()
    bm25 = words.bm25([term for one in question.wanted for term in one.terms]) * (share > 0)
    scores = bm25 / (bm25.max() or 1) + _SHARE * share
    nearness = _nearness(words, asked)

    candidates = allowed.nonzero()[0]
    best = candidates[np.argsort(-(scores + _MEANING * nearness)[candidates], kind="stable")[:_READ_CLOSELY]].tolist()
    for key, cosine in best_cosines(words.store, asked, best).items() if asked is not None else ():
        nearness[key] = max(nearness[key], (nearness[key] + cosine) / 2)
    for pair in question.pairs:
        scores[best] += _PAIRS * words.in_order(pair, best) / len(question.pairs)
    scores[best] += _LENGTH * _shortness(words.store, best)

    has_all = np.logical_and.reduce(masks)
    is_near = (nearness + share / 3 >= NEAR) & ((share > 0) | (not words.columns))
    is_demanded = any(one.is_required for one in question.wanted)  # and so tested as a condition
    return Ranking(scores + _MEANING * nearness, nearness, has_all | is_near | is_demanded)
