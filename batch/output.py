"""Write a run's results into its destination, whether they are being labelled or were stored."""

import errno
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile

import msgspec

from gnnrr.batch.destination import Destination
from gnnrr.batch.outputs.collection import Collection, Task
from gnnrr.batch.record import to_text
from gnnrr.readers.errors import UsageError, UserError
from gnnrr.readers.inputs import STANDARD_INPUT
from gnnrr.results.filtering import keep_roles, kept_roles
from gnnrr.results.types import Result
from gnnrr.writers.base import View, Writer, has_scores
from gnnrr.writers.formats import WRITERS

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def check_roles(destination: Destination, roles: Sequence[str] | None) -> None:
    if roles is not None and destination.format == "label-studio":
        raise UsageError("--roles cannot go with label-studio, where every sentence must be there to correct")


def as_written(result: Result, roles: Sequence[str] | None) -> Result:
    """Return the result with only `roles`, and with the `options` that tell how it was made."""
    if has_scores(result):
        result = result | {"options": result.get("options", {}) | {"scores": True}}
    roles = kept_roles(result) if roles is None else roles
    return result if roles is None else keep_roles(result, roles)


def writer_for(destination: Destination, roles: Sequence[str], scores: bool) -> Writer:
    terminal = destination.path is None and sys.stdout.isatty()
    colour = (terminal or bool(os.environ.get("FORCE_COLOR"))) and not os.environ.get("NO_COLOR")
    width = shutil.get_terminal_size().columns if terminal else None
    return WRITERS[destination.format](View(roles, scores, width, colour and destination.path is None))


def can_be_read_twice(inputs: Sequence[Path]) -> bool:
    """A pipe cannot, so a run on one meets a refusal only when it comes to write."""
    kinds = (os.path.isfile, os.path.isdir, lambda path: not os.path.exists(path))  # noqa: PTH110
    return all(path is not STANDARD_INPUT and any(is_kind(path) for is_kind in kinds) for path in inputs)


def _collection(destination: Destination, inputs: Sequence[Path], resume: bool) -> Collection:
    path = destination.path
    if path is None or destination.is_stream:
        from gnnrr.batch.outputs.stream import StreamOutput

        return StreamOutput(path, destination.format)
    if destination.is_folder:
        from gnnrr.batch.outputs.folder import FolderOutput

        return FolderOutput(path, destination.format, destination.force, inputs)
    if destination.format == "sqlite":
        from gnnrr.batch.outputs.store import StoreOutput

        return StoreOutput(path, destination.force)
    from gnnrr.batch.outputs.file import FileOutput

    return FileOutput(path, destination.format, destination.force, resume)


@contextmanager
def opened_output(destination: Destination, inputs: Sequence[Path], resume: bool | None) -> Iterator[Collection]:
    """`resume` is None for a command that has no such option."""
    try:
        with closing(_collection(destination, inputs, bool(resume))) as collection:
            yield collection
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        advice = "make room, and run again" + ("" if resume is None or destination.is_stream else " with --resume")
        raise UserError(f"{destination.path or 'standard output'}: {error.strerror}; {advice}") from None


@dataclass
class Counts:
    done: int = 0
    failed: int = 0
    missing: int = 0  # of those that failed

    def of(self, tasks: Iterable[Task]) -> Iterator[Task]:
        for task in tasks:
            code = task.result["error"]["code"] if task.result and "error" in task.result else None
            self.done += code is None
            self.failed += code not in (None, "skipped")
            self.missing += code == "not_found"
            yield task


def write_tasks(collection: Collection, tasks: Iterable[Task], writer: Callable[[], Writer]) -> Counts:
    """Failures wait for the first success, so that a mistyped path leaves an earlier output as it is."""
    counts = Counts()
    counted = counts.of(tasks)
    with SpooledTemporaryFile(1 << 20, "w+") as waiting:
        first = []
        for task in counted:
            if counts.done:
                first.append(task)
                break
            waiting.write(to_text(task) + "\n")
        if first or (counts.failed and collection.takes_failures(counts.missing == counts.failed)):
            waiting.seek(0)
            failures = (msgspec.convert(json.loads(text), Task) for text in waiting)
            collection.write_all(chain(failures, first, counted), writer())
    return counts
