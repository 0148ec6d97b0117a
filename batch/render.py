"""Turn stored results into any output, with no model."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from gnnrr.batch.destination import Destination
from gnnrr.batch.identity import Identity
from gnnrr.batch.output import as_written, can_be_read_twice, check_roles, opened_output, write_tasks, writer_for
from gnnrr.batch.outputs.collection import Collection, Task
from gnnrr.batch.stored import identified_results
from gnnrr.law.roles import ROLES
from gnnrr.migrations.results import upgraded
from gnnrr.readers.errors import InputError, UserError
from gnnrr.results.filtering import kept_roles
from gnnrr.results.types import Precedent, Result
from gnnrr.writers.base import Standing, Writer, chosen_roles, has_scores, no_standing

logger = logging.getLogger(__name__)


def _role_set(result: Result) -> list[str]:
    """A result need not record a label set of the user's own, and then its roles must tell."""
    rows = result.get("sentences", [])
    found = list(dict.fromkeys([*(rows[0].get("scores", ()) if rows else ()), *(row["role"] for row in rows)]))
    return result.get("role_set") or (list(ROLES) if set(found) <= set(ROLES) else found)


Chosen = Callable[[], Iterable[Result] | None]


class _Rendering:
    def __init__(self, inputs: list[Path], destination: Destination, roles: list[str] | None, chosen: Chosen) -> None:
        self.inputs = inputs
        self.destination = destination
        self.roles = roles
        self.chosen = chosen
        self.first: Result = {}  # it gives the label set, and whether there are scores
        self.unreadable = 0
        self.lacking: set[str] = set()

    def _items(self) -> Iterator[tuple[Result, Identity] | InputError]:
        read = (identified_results(path, self.destination.is_output, self.chosen()) for path in self.inputs)
        for item in chain.from_iterable(read):
            if isinstance(item, InputError) or "error" in item[0]:
                yield item
                continue
            result, identity = item
            if not self.first:
                self.first = result
                self.roles = chosen_roles(self.roles, _role_set(result))
            if (kept := kept_roles(result)) is not None:
                check_roles(self.destination, kept)
                self.lacking.update(set(self.roles or ()) - set(kept))
            # The order is found in the whole judgment, before any of it is left out.
            yield as_written(upgraded(result) if self.roles else result, self.roles), identity

    def check_rules(self, output: Collection) -> None:
        """Meet any refusal now, before anything is written. Each stored result may be a filtered one."""
        if not (can_be_read_twice(self.inputs) and output.may_refuse(is_filtered=True)):
            return
        for item in self._items():
            if not isinstance(item, InputError) and "error" not in item[0]:
                result, identity = item
                if refusal := output.refusal(output.record.claim(identity), kept_roles(result)):
                    raise refusal
        output.check_nothing_is_dropped()
        output.record.release()

    def tasks(self, output: Collection) -> Iterator[Task]:
        for item in self._items():
            if isinstance(item, InputError):
                logger.error("%s", item)
                self.unreadable += 1
                continue
            result, identity = item
            if "error" in result:
                logger.error("%s", result["error"]["message"])
            yield Task(identity, output.record.claim(identity), result, upgraded=upgraded(result))

    def writer(self, standing: Callable[[Precedent], Standing]) -> Writer:
        writer = writer_for(self.destination, _role_set(self.first), has_scores(self.first))
        return type(writer)(replace(writer.view, standing=standing))


def render(
    inputs: list[Path],
    destination: Destination,
    roles: list[str] | None,
    chosen: Chosen = lambda: None,
    standing: Callable[[Precedent], Standing] = no_standing,
) -> int:
    """Write as `label` would with the options that the results record. Return how many are failures, or unreadable.

    A search gives the results that it has `chosen` of its one store, and what that store says of their authorities.
    """
    check_roles(destination, roles)
    destination.check(inputs)
    rendering = _Rendering(inputs, destination, roles, chosen)
    with destination.locked(), opened_output(destination, inputs, resume=None) as output:
        rendering.check_rules(output)
        counts = write_tasks(output, rendering.tasks(output), partial(rendering.writer, standing))
    if rendering.lacking:
        logger.warning("some results were stored with --roles, and have no %s", ", ".join(sorted(rendering.lacking)))
    if not counts.done + counts.failed + rendering.unreadable:
        raise UserError(f"{inputs[0]}: it holds no results; give what `gnnrr label` wrote")
    return counts.failed + rendering.unreadable
