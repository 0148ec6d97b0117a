"""`gnnrr.Store`."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from gnnrr.readers.errors import UserError
from gnnrr.store.cited import Citator
from gnnrr.store.conditions import Query
from gnnrr.store.database import Database, open_to_read, storable
from gnnrr.store.hits import Hit
from gnnrr.store.search import Search
from gnnrr.writers.history import History

logger = logging.getLogger(__name__)

_MARK = "@"
_DIGITS = 8


def chosen_for_removal(name: str, found: Sequence[tuple[int, str, str | None, str | None]], force: bool) -> list[int]:
    """Return the keys that `name` means. Each of `found` is a key, an id, a `sha256` (None for a failure) and a title.

    An id that several judgments share means them all only with `force`. `ID@DIGEST` means one of them.
    """
    plain, _, digest = name.rpartition(_MARK)
    meant = [item for item in found if item[1] == name]
    if not meant and len(digest) >= _DIGITS:
        meant = [item for item in found if item[1] == plain and (item[2] or "").startswith(digest)]
    if not meant:
        raise UserError(f"it has no judgment with the id {name!r}, so nothing was removed")
    titles = {content: title for _, _, content, title in meant if content}
    if len(titles) > 1 and not force:
        choices = "; ".join(f"{name}{_MARK}{one[:_DIGITS]} ({title or 'no title'})" for one, title in titles.items())
        raise UserError(
            f"{len(titles)} judgments have the id {name!r}, so nothing was removed; "
            f"name one of them, or add --force to remove them all: {choices}"
        )
    return [key for key, *_ in meant]


def _several(texts: str | Sequence[str] | None) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts or ()


class Store:
    """A store that `gnnrr label -o cases.db` made. It holds no lock between calls, so a run may add to it meanwhile."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        Database(self.path).close()

    def search(
        self,
        question: str | None = None,
        *,
        like: str | os.PathLike[str] | None = None,
        roles: Sequence[str] | None = None,
        cites: str | Sequence[str] | None = None,
        provision: str | Sequence[str] | None = None,
        outcome: str | None = None,
        court: str | None = None,
        judge: str | None = None,
        party: str | None = None,
        since: str | None = None,
        until: str | None = None,
        encoding: str | None = None,
        limit: int = 20,
    ) -> list[Hit]:
        """Return the judgments that meet every condition, best first, as `gnnrr search --json` prints them."""
        roles = roles.split(",") if isinstance(roles, str) else roles
        query = Query(question, roles, _several(cites), _several(provision), outcome, court, since, until, judge, party)
        with closing(open_to_read(self.path)) as store:
            search = Search(store, replace(query, like=None if like is None else str(like), encoding=encoding))
            for note in search.notes:
                logger.info("%s", note)
            return list(islice(search.hits(), limit))

    def cited(self, name_or_citation: str) -> list[History]:
        """Return each distinct case of the store that matches, as `gnnrr cited --json` prints them."""
        with closing(open_to_read(self.path)) as store:
            return list(Citator(store).histories(name_or_citation))

    def _keys_to_remove(self, names: Sequence[str], force: bool) -> Iterator[int]:
        query = "SELECT key, r.id, sha256, title FROM results r LEFT JOIN judgments USING (key) WHERE r.id IN (?, ?)"
        with closing(Database(self.path)) as database:
            for name in names:
                try:
                    yield from chosen_for_removal(name, database.run(query, (name, name.rpartition(_MARK)[0])), force)
                except UserError as error:
                    raise UserError(f"{self.path}: {error}") from None

    def remove(self, *ids: str | int, force: bool = False) -> int:
        """Remove judgments, leaving no word of them in the file, and return how many went.

        An unknown id raises a `ValueError` and removes nothing, as does one that several share, without `force`.
        """
        from gnnrr.store.writing import StoreWriter

        keys = set(self._keys_to_remove([storable(str(name)) for name in ids], force))
        with closing(StoreWriter(self.path)) as writer:
            for key in keys:
                writer.delete(key)
            writer.add_vectors()
        return len(keys)
