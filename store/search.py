"""Answer a query: which judgments, in what order, and what the reader should know of the answer."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from gnnrr.law.outcomes import DEALT_WITH
from gnnrr.law.roles import ROLES
from gnnrr.store.cited import Citator
from gnnrr.store.conditions import Condition, Query, conditions_of, keys_where
from gnnrr.store.database import Database
from gnnrr.store.hits import Hit, hit_of
from gnnrr.store.likeness import likeness
from gnnrr.store.meaning import Vectors, load_encoder
from gnnrr.store.ranking import NEAR, Mask, Ranking, Words, rank
from gnnrr.store.words import Question, Wanted, parse
from gnnrr.writers.base import chosen_roles
from gnnrr.writers.history import counted

_ADD_VECTORS = "any run that adds to the store gives them theirs, such as `gnnrr label FILE -o {} --resume`"


class Search:
    """`keys` are the judgments found, best first. `notes` say what could not be tested, or why nothing was found."""

    def __init__(self, store: Database, query: Query, may_download: bool = True) -> None:
        self.store, self.query, self.may_download = store, query, may_download
        self.citator = Citator(store)
        self.notes: list[str] = []
        stored = [role for (role,) in store.run("SELECT role FROM roles")]
        self.roles = chosen_roles(query.roles, list(dict.fromkeys([*ROLES, *stored])))
        self.words = Words(store, self.roles)
        self.question = parse(query.words or "")
        # The roles are where the words must be, and with no words, where a citation must be.
        citing_roles = self.roles if query.words is None else None
        self.conditions = [*self.words.conditions(self.question), *conditions_of(store, query, citing_roles)]
        self.cited = [condition for condition in self.conditions if condition.citing is not None]
        self.everything = self.words.mask(list(keys_where(store, "1")))
        self.ranking: Ranking | None = None
        self.keys = self._keys()

    def _allowed(self, conditions: list[Condition]) -> Mask:
        return np.logical_and.reduce([self.everything, *(self.words.mask(list(one.keys)) for one in conditions)])

    def _vector(self) -> Vectors | None:
        lacking = self.words.total - self.store.value("SELECT count(*) FROM vectors")
        if lacking > 0:
            searched = f"{counted(lacking, 'judgment')} without vectors {'was' if lacking == 1 else 'were'} searched"
            self.notes.append(f"{searched} by words alone; {_ADD_VECTORS.format(self.store.path.name)}")
        encoder = load_encoder(self.may_download) if lacking < self.words.total else None
        return encoder(self.question.text) if encoder and self.question.wanted else None

    def _rank(self, allowed: Mask) -> Ranking | None:
        is_like = self.query.like is not None or self.query.like_key is not None
        if not (self.question.wanted or is_like):
            return None
        vector = self._vector()
        if not is_like:
            return rank(self.words, self.question, vector, allowed)
        has_vectors = self.store.run("SELECT 1 FROM vectors LIMIT 1")
        like = likeness(self.words, self.query, load_encoder(self.may_download) if has_vectors else None)
        question = Question([*self.question.wanted, *like.question.wanted], [], self.question.text)
        vectors = [one for one in (vector, like.vector) if one is not None]
        ranking = rank(self.words, question, np.mean(vectors, 0) if vectors else None, allowed)
        ranking.is_hit[self.words.mask(like.itself)] = False
        return ranking

    def _keys(self) -> list[int]:
        allowed = self._allowed(self.conditions)
        self.ranking = self._rank(allowed)
        is_wordless = self.query.words is not None and not self.question.unwanted  # nothing in them is a word
        on_topic = self.ranking.is_hit if self.ranking else self.everything & (not is_wordless)
        keys = (allowed & on_topic).nonzero()[0]
        self._note_untested(on_topic)
        if not len(keys):
            self.notes.append(f"no judgment was found: {self._cause(on_topic)}")
        if self.ranking:
            return keys[np.argsort(-self.ranking.scores[keys], kind="stable")].tolist()
        latest = self.store.among("SELECT key FROM judgments WHERE key {} ORDER BY date DESC, key", keys.tolist())
        return sorted((key for (key,) in latest), key=self._weight, reverse=True)

    def _weight(self, key: int) -> tuple[bool, int]:
        """A judgment that deals with an authority comes before one that only mentions it."""
        citing = [one for condition in self.cited for one in (condition.citing or {})[key]]
        return any(one.about.get("treatment") in DEALT_WITH for one in citing), sum(
            len(one.sentences) for one in citing
        )

    def _note_untested(self, on_topic: Mask) -> None:
        """Count those that nothing but a lack of facts keeps out."""
        possible = [self.words.mask([*condition.keys, *condition.untested]) for condition in self.conditions]
        open_ones = np.logical_and.reduce([self.everything & on_topic, *possible])
        for condition in self.conditions:
            if count := int((open_ones & self.words.mask(list(condition.untested))).sum()):
                self.notes.append(
                    f"{condition.name} could not test {counted(count, 'judgment')}, for want of {condition.lacking}"
                )

    def _cause(self, on_topic: Mask) -> str:
        """Name the first condition after which none is left."""
        if not self.everything.any():
            return "the store is empty"
        for condition in self.conditions:
            if not self._allowed([condition]).any():
                return f"none in the store meets {condition.name}"
        within = f" within --roles {','.join(self.roles)}" if self.roles else ""
        left = on_topic & self.everything
        for condition in self.conditions if left.any() else ():
            before, left = int(left.sum()), left & self._allowed([condition])
            if not left.any():
                return f"{condition.name} leaves none of the {before:,} found without it"
        return f"the store has nothing {'like it' if self.query.like else 'on these words'}{within}"

    @cached_property
    def _rarities(self) -> dict[Wanted, float]:
        return {one: self.words.rarity(self.words.having_any(one.terms)) for one in self.question.wanted}

    def hit(self, key: int) -> Hit | None:
        wanted = self._rarities
        if not (hit := hit_of(self.store, key, wanted, self.roles, self.cited)):
            return None
        # An earlier store has only stems, and labels of the user's own share one column of the index.
        is_near = self.ranking is not None and self.ranking.nearness[key] >= NEAR and not self.roles
        lacks_required = any(
            one.is_required and len(one.terms[0].forms) == 1 and one.name in hit["missing"] for one in wanted
        )
        if lacks_required or ((self.roles or wanted) and not (hit["passages"] or is_near or self.query.like)):
            return None
        score = round(float(self.ranking.scores[key]), 4) if self.ranking else None
        return hit | {"score": score, "overruled": self.citator.overruling_judgment(hit["case"])}

    def hits(self) -> Iterator[Hit]:
        """Yield them as `gnnrr search --json` prints them."""
        return filter(None, map(self.hit, self.keys))
