"""Label many files into one destination: a result for each, in order, written as it finishes."""

import errno
import json
import logging
import os
import shutil
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING

from tqdm import tqdm

from gnnrr.batch.destination import Destination
from gnnrr.batch.journal import Journal
from gnnrr.batch.sinks import FileSink, FolderSink, Sink
from gnnrr.readers.corpora import CORPUS_SUFFIXES, Columns
from gnnrr.readers.document import Document
from gnnrr.readers.errors import InputError, UsageError, UserError
from gnnrr.readers.inputs import STANDARD_INPUT, Take, is_readable_kind, read_path, walk
from gnnrr.results.types import Result
from gnnrr.writers.base import View, Writer
from gnnrr.writers.data import JsonLinesWriter
from gnnrr.writers.formats import WRITERS

if TYPE_CHECKING:
    from gnnrr.runtime.labeller import Labeller

logger = logging.getLogger(__name__)

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass
class Batch:
    inputs: list[Path]
    destination: Destination
    load_labeller: Callable[[], "Labeller"]  # called only once there is something to label
    columns: Columns
    roles: list[str] | None = None
    scores: bool = False
    resume: bool = False

    def __post_init__(self) -> None:
        if self.roles and self.destination.format == "label-studio":
            raise UsageError("--roles cannot go with label-studio, where every sentence must be there to correct")
        if self.resume and not self.destination.journal:
            raise UsageError("--resume needs -o with the file or folder of the earlier run")
        self.destination.check(self.inputs)
        self._labeller: Labeller | None = None

    @cached_property
    def _writer(self) -> Writer:
        """First used once the model is loaded, or once every input has failed."""
        terminal = self.destination.path is None and sys.stdout.isatty()
        colour = (terminal or bool(os.environ.get("FORCE_COLOR"))) and not os.environ.get("NO_COLOR")
        width = shutil.get_terminal_size().columns if terminal else None
        view = View(scores=self.scores, terminal_width=width, colour=colour and self.destination.path is None)
        if self._labeller:
            known = self._labeller.roles
            spelling = {role.casefold(): role for role in known}
            if unknown := [role for role in self.roles or () if role.casefold() not in spelling]:
                raise UsageError(f"--roles: unknown role {unknown[0]!r}; the roles are {', '.join(known)}")
            wanted = {role.casefold() for role in self.roles or ()}
            view = replace(view, roles=known, keep=[role for role in known if role.casefold() in wanted] or None)
        return WRITERS[self.destination.format](view)

    @cached_property
    def _journal(self) -> Journal | None:
        if (path := self.destination.journal) is None or (self._alone and path != self.destination.path):
            return None
        if path == self.destination.path and isinstance(self._writer, JsonLinesWriter):
            return Journal(path, self._writer, self.resume)
        return Journal(path, JsonLinesWriter(View(scores=self.scores or self._writer.needs_scores)), self.resume)

    @cached_property
    def _alone(self) -> bool:
        """One judgment into one file, for which a journal would be litter."""
        first = self.inputs[0]
        one_file = first is not STANDARD_INPUT and first.is_file() and first.suffix.lower() not in CORPUS_SUFFIXES
        return len(self.inputs) == 1 and one_file and not self.destination.is_folder

    @cached_property
    def _sinks(self) -> list[Sink]:
        path, journal = self.destination.path, self._journal
        sinks: list[Sink] = [journal] if journal else []
        if path and self.destination.is_folder:
            path.mkdir(parents=True, exist_ok=True)
            return [*sinks, FolderSink(path, self._writer, self.inputs)]
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        return sinks if journal and journal.path == path else [*sinks, FileSink(path, self._writer, self._alone)]

    def _label(self, documents: Iterator[Document]) -> Iterator[tuple[Document, Result, bool]]:
        """Each document, its result, and whether the journal had it. A bad file does not wait for the model."""
        while self._labeller is None:
            if (document := next(documents, None)) is None:
                return
            try:
                documents = chain([replace(document, read=document.read().itself)], documents)
            except InputError as error:
                yield document, document.failure(error), False
            else:
                self._labeller = self.load_labeller()
        labeller, asked = self._labeller, deque[tuple[Document, bool]]()

        def earlier_or_itself(document: Document) -> Document | Result:
            earlier = self._journal and self._journal.find(document, labeller.name)
            asked.append((document, bool(earlier)))
            return earlier or document

        for result in labeller.label_all(map(earlier_or_itself, documents), self.scores or self._writer.needs_scores):
            document, reused = asked.popleft()
            yield document, result, reused

    def _documents(self, take: Take = lambda: True) -> Iterator[Document]:
        for path in self.inputs:
            yield from read_path(path, self.columns, self.destination.is_output, take)

    @property
    def is_shareable(self) -> bool:
        return bool(self.destination.journal) and not any(path is STANDARD_INPUT for path in self.inputs)

    def label_part(self, number: int, take: Take) -> None:
        """Label one process's share. Failures are left for the run that writes the output to meet and report."""
        added = 0
        with self._room_or_advice():
            for _, result, reused in tqdm(
                self._label(self._documents(take)), disable=bool(number) or None, leave=False
            ):
                if self._journal and not reused and "error" not in result:
                    self._journal.add_to_part(number, result)
                    added += 1
        self.__dict__.pop("_journal", None)  # the next one sees every part
        logger.info("process %d labelled %d judgments", number, added)

    def _count(self) -> int | None:
        """The number of judgments, unless a corpus would have to be read to know it."""
        total = 0
        for path in self.inputs:
            for file in filter(is_readable_kind, walk(path, self.destination.is_output)) if path.is_dir() else [path]:
                if file is STANDARD_INPUT or file.suffix.lower() in CORPUS_SUFFIXES:
                    return None
                total += 1
        return total

    def _results(self) -> Iterator[Result]:
        shown = sys.stderr.isatty() and not (self.destination.path is None and sys.stdout.isatty())
        with tqdm(total=self._count() if shown else None, unit=" judgments", disable=not shown, leave=False) as bar:
            for document, result, _ in self._label(self._documents()):
                if "error" in result:
                    bar.clear()
                    logger.error("%s", result["error"]["message"])
                for warning in result.get("warnings", ()):
                    bar.clear()
                    logger.warning("%s: %s", document.name, warning["message"])
                yield result
                bar.update()

    def _write(self, results: Iterable[Result]) -> None:
        for result in results:
            for sink in self._sinks:
                sink.write(result)

    def _run(self) -> tuple[int, int]:
        done = failed = 0
        # Failures wait for the first success, so that a mistyped path does not wipe an earlier output.
        with SpooledTemporaryFile(1 << 20, "w+") as waiting:

            def release() -> None:
                waiting.seek(0)
                self._write(map(json.loads, waiting))

            for result in self._results():
                failure = "error" in result
                if failure and not done:
                    waiting.write(json.dumps(result) + "\n")
                else:
                    if not done:
                        release()
                    self._write([result])
                done, failed = done + (not failure), failed + failure
            if not done:
                for_people = self.destination.format in ("text", "html", "brief")
                if for_people or self.destination.holds_something():
                    return done, failed
                release()
        for sink in self._sinks:
            sink.close()
        return done, failed

    @contextmanager
    def _room_or_advice(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            advice = "make room, and run again" + (" with --resume" if self.destination.journal else "")
            raise UserError(f"{self.destination.path or 'standard output'}: {error.strerror}; {advice}") from None

    def run(self) -> int:
        """Returns the number of inputs that failed."""
        with self._room_or_advice():
            done, failed = self._run()
        if done + failed > 1 and self.destination.path:
            logger.info("labelled %d of %d judgments into %s", done, done + failed, self.destination.path)
        return failed
