"""Write a run's results into its destination, whether they are being labelled or were stored."""

import errno
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import SpooledTemporaryFile

from gnnrr.batch.destination import Destination
from gnnrr.batch.sinks import FolderSink, Sink, file_sink
from gnnrr.readers.errors import UsageError, UserError
from gnnrr.results.types import Result
from gnnrr.writers.base import View, Writer
from gnnrr.writers.formats import WRITERS

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FOR_PEOPLE = ("text", "html", "brief", "docx")


def chosen_roles(wanted: Sequence[str] | None, known: Sequence[str]) -> list[str] | None:
    """Those of `--roles`, in any case, as the label set spells and orders them."""
    spelling = {role.casefold() for role in known}
    if unknown := [role for role in wanted or () if role.casefold() not in spelling]:
        raise UsageError(f"--roles: unknown role {unknown[0]!r}; the roles are {', '.join(known)}")
    return [role for role in known if role.casefold() in {one.casefold() for one in wanted or ()}] or None


def check_roles(destination: Destination, roles: Sequence[str] | None) -> None:
    if roles and destination.format == "label-studio":
        raise UsageError("--roles cannot go with label-studio, where every sentence must be there to correct")


def writer_for(destination: Destination, roles: Sequence[str], keep: Sequence[str] | None, scores: bool) -> Writer:
    terminal = destination.path is None and sys.stdout.isatty()
    colour = (terminal or bool(os.environ.get("FORCE_COLOR"))) and not os.environ.get("NO_COLOR")
    width = shutil.get_terminal_size().columns if terminal else None
    return WRITERS[destination.format](View(roles, keep, scores, width, colour and destination.path is None))


@contextmanager
def room_or_advice(destination: Destination, resumable: bool) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        advice = "make room, and run again" + (" with --resume" if resumable else "")
        raise UserError(f"{destination.path or 'standard output'}: {error.strerror}; {advice}") from None


@dataclass
class Output:
    """`writer` and `journal` are asked for at the first success, or once every input has failed."""

    destination: Destination
    inputs: list[Path]
    writer: Callable[[], Writer]
    journal: Callable[[], Sink | None]
    skipped: list[Result] = field(default_factory=list)  # files that were passed over, for a folder's index

    def _sinks(self, cleanup: ExitStack, journalled: bool) -> list[Sink]:
        destination, sinks = self.destination, list[Sink]()
        if destination.path and destination.is_folder:  # first, since it may read an earlier run's journal
            sinks.append(FolderSink(destination.path, destination.format, self.writer(), self.inputs))
        if journal := self.journal() if journalled else None:
            sinks.insert(0, journal)
        if not destination.is_folder and not (journal and destination.journal == destination.path):
            sinks.append(file_sink(destination, self.writer(), cleanup))
        return sinks

    def _writes_failures(self, only_missing: bool) -> bool:
        """When nothing was labelled. An index only gains by them, but a file would lose what it held."""
        if self.destination.is_folder:
            return not only_missing
        return self.destination.format not in _FOR_PEOPLE and not self.destination.holds_something()

    def write(self, results: Iterable[Result]) -> tuple[int, int]:
        """How many were written, and how many failed."""
        done = failed = missing = 0
        # Failures wait for the first success, so that a mistyped path does not wipe an earlier output.
        with ExitStack() as cleanup, SpooledTemporaryFile(1 << 20, "w+") as waiting:
            sinks: list[Sink] = []

            def release(journalled: bool) -> None:
                sinks.extend(self._sinks(cleanup, journalled))
                waiting.seek(0)
                for line in waiting:
                    for sink in sinks:
                        sink.write(json.loads(line))

            for result in results:
                if error := result.get("error"):
                    failed, missing = failed + 1, missing + (error["code"] == "not_found")
                elif (done := done + 1) == 1:
                    release(journalled=True)
                for sink in sinks:
                    sink.write(result)
                if not done:
                    waiting.write(json.dumps(result) + "\n")
            if not done and failed and self._writes_failures(missing == failed):
                release(journalled=not self.destination.is_folder)
            for sink in sinks:
                for result in self.skipped if isinstance(sink, FolderSink) else ():
                    sink.write(result)
                sink.close()
        return done, failed
