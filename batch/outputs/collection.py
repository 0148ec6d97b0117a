"""The rules that every output keeps, whatever its kind.

1. We replace only what we wrote and nobody has changed since.
2. A good result goes only when a newer, whole result of the same judgment takes its place, or the user removes it.
"""

import hashlib
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from gnnrr.batch.identity import Identity
from gnnrr.batch.record import Entry, Record, entry_of
from gnnrr.readers.errors import UserError
from gnnrr.results.types import Result
from gnnrr.writers.base import Writer

logger = logging.getLogger(__name__)

WAY_OUT = "choose another -o, or add --force to replace it"


class Task(msgspec.Struct):
    """One judgment of a run, ready to be written."""

    identity: Identity
    earlier: Entry | None  # what the output already holds of it
    result: Any  # a `Result`, or None if `earlier` is still good
    name: str = ""  # what a message calls it
    upgraded: Result | None = None  # `result` with today's fields, if it was stored without them

    @property
    def view(self) -> Result:
        return self.upgraded or self.result

    def shown_by(self, writer: Writer) -> Result:
        return self.result if writer.is_verbatim else self.view


def bytes_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_digest(path: Path) -> str | None:
    """Return None if there is no such file."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except FileNotFoundError:
        return None


def changed_error(what: object, is_vouched: bool = True) -> UserError:
    """`is_vouched` is false for what has no digest to be compared with."""
    if is_vouched:
        return UserError(f"{what}: it has been changed since gnnrr wrote it; {WAY_OUT}")
    cause = "it cannot be shown to be unchanged since gnnrr wrote it"
    return UserError(f"{what}: {cause}; choose another -o, or add --force once to replace it")


def _is_narrower(roles: Sequence[str] | None, earlier: Sequence[str] | None) -> bool:
    if roles is None:
        return False
    return earlier is None or not {role.casefold() for role in earlier} <= {role.casefold() for role in roles}


class Collection:
    """An output and its record. Making one changes nothing in it, and refuses an output that is not ours."""

    adds = True  # whether it keeps the judgments that a run does not meet

    def __init__(self, path: Path, format: str, force: bool) -> None:
        self.path = path
        self.format = format
        self.force = force
        self.record = Record()
        self.inputs: set[str | None] = set()  # the digests of those that this run has read

    # What each kind of output says for itself.

    def change(self, entry: Entry) -> UserError | None:
        """Return the refusal to replace an entry's text, if that is not as we wrote it."""
        return None

    def is_present(self, entry: Entry) -> bool:
        """Whether its text is there, sound and up to date with the entry."""
        return True

    def stored(self, entry: Entry) -> Result | None:
        """Return its result, if this output holds it whole."""
        return None

    def takes_failures(self, only_missing: bool) -> bool:
        """Whether a run in which every input failed is to be written."""
        return not only_missing

    def open(self, writer: Writer) -> None:
        self.writer = writer

    def write(self, entry: Entry, task: Task, earlier: Entry | None) -> None:
        raise NotImplementedError

    def keep(self, entry: Entry, has_moved: bool) -> None:
        """Leave an entry's text as it is. If its file `has_moved`, it has a new identity to be recorded."""
        self.record.put(entry)

    def delete(self, entry: Entry) -> None:
        self.record.drop(entry.key)

    def finish(self, is_complete: bool) -> None:
        """End a run that has opened the output, whether it came to its end or was stopped."""

    def close(self) -> None:
        self.record.close()

    # The rules.

    def may_refuse(self, is_filtered: bool) -> bool:
        """Whether the inputs must be looked over before work starts."""
        return not self.force and any(not entry.problem for entry in self.record.entries())

    def refusal(self, earlier: Entry | None, roles: Sequence[str] | None) -> UserError | None:
        """Return why a result of these `roles` may not take the place of `earlier`, if it may not."""
        if self.force or earlier is None:
            return None
        if self.adds and not earlier.problem and _is_narrower(roles, earlier.roles) and self.is_present(earlier):
            cause = f"it holds more of {earlier.identity.id} than --roles keeps, and the rest would be lost"
            return UserError(f"{self.path}: {cause}; {WAY_OUT}")
        return self.change(earlier)

    def check_nothing_is_dropped(self) -> None:
        """Refuse to lose the results that a run has not claimed. An output that adds never does."""

    def is_current(self, earlier: Entry | None, settings: Sequence[str], naming: str) -> bool:
        """Whether labelling again would give what the output holds, or only undo a user's changes to it."""
        if not (earlier and earlier.settings in settings and (earlier.naming, earlier.format) == (naming, self.format)):
            return False
        return self.is_present(earlier) and not (self.force and self.change(earlier))

    def reusable(self, settings: Sequence[str]) -> Result | None:
        """Return a result of the same content, model and options, whatever its name."""
        entry = self.record.with_settings(settings)
        return self.stored(entry) if entry and not self.change(entry) else None

    def _add(self, task: Task) -> None:
        earlier, result = task.earlier, task.result
        self.inputs.add(task.identity.input)
        if earlier and result is None:
            self.keep(replace(earlier, identity=task.identity), earlier.identity != task.identity)
            return
        if earlier and not earlier.problem and "error" in result:
            if self.adds:  # a failure never replaces a result
                self.keep(earlier, has_moved=False)
                return
            self.record.release(earlier.key)
            earlier = None
        entry = entry_of(result, task.identity, self.format)
        if refusal := self.refusal(earlier, entry.roles):
            raise refusal
        self.write(replace(entry, key=earlier.key if earlier else self.record.new_key()), task, earlier)

    def _is_stale_failure(self, entry: Entry) -> bool:
        """A mistyped path is forgotten, as is a failure that its input no longer gives."""
        return entry.problem == "not_found" or (bool(entry.problem) and entry.identity.input in self.inputs)

    def _warn_of_namesakes(self) -> None:
        if self.adds and (namesakes := [entry.identity for entry in self.record.namesakes()]):
            logger.warning(
                "%s: kept %d earlier results that have the id of a new one and another text, since they may be other "
                "judgments; the first is %s@%.8s",
                self.path,
                len(namesakes),
                namesakes[0].id,
                namesakes[0].content,
            )

    def write_all(self, tasks: Iterable[Task], writer: Writer) -> None:
        self.open(writer)
        try:
            for task in tasks:
                self._add(task)
            for entry in list(filter(self._is_stale_failure, self.record.unclaimed())):
                self.delete(entry)
            self.check_nothing_is_dropped()
            self._warn_of_namesakes()
        except BaseException:
            self.finish(is_complete=False)
            raise
        self.finish(is_complete=True)
