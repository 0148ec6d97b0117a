"""Label many files into one destination: a result for each, in order, written as it finishes."""

import logging
import sys
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from gnnrr.batch.destination import Destination
from gnnrr.batch.journal import Journal, StoreJournal
from gnnrr.batch.output import Output, check_roles, chosen_roles, room_or_advice, writer_for
from gnnrr.law.roles import ROLES
from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.document import Document, unreadable
from gnnrr.readers.errors import InputError, UsageError
from gnnrr.readers.inputs import PASSED_OVER, STANDARD_INPUT, Take, is_folder, read_path, walk
from gnnrr.readers.names import holds_many, is_readable_kind
from gnnrr.results.types import Result
from gnnrr.writers.base import View, Writer
from gnnrr.writers.data import JsonLinesWriter

if TYPE_CHECKING:
    from gnnrr.runtime.labeller import Labeller

logger = logging.getLogger(__name__)


@dataclass
class Batch:
    inputs: list[Path]
    destination: Destination
    load_labeller: Callable[[], "Labeller"]  # called only once there is something to label
    options: InputOptions
    roles: list[str] | None = None
    scores: bool = False
    resume: bool = False

    def __post_init__(self) -> None:
        check_roles(self.destination, self.roles)
        if self.resume and not self.destination.journal:
            raise UsageError("--resume needs -o with the file or folder of the earlier run")
        self.destination.check(self.inputs)
        self._labeller: Labeller | None = None
        self._output = Output(self.destination, self.inputs, lambda: self._writer, lambda: self._journal)

    @cached_property
    def _writer(self) -> Writer:
        """First used once the model is loaded, or once every input has failed."""
        if self._labeller is None:
            return writer_for(self.destination, ROLES, None, self.scores)
        known = self._labeller.roles
        return writer_for(self.destination, known, chosen_roles(self.roles, known), self.scores)

    @cached_property
    def _journal(self) -> Journal | None:
        if (path := self.destination.journal) is None or (self._alone and path != self.destination.path):
            return None
        if path == self.destination.path and isinstance(self._writer, JsonLinesWriter):
            journal = (StoreJournal if self.destination.format == "sqlite" else Journal)(
                path, self._writer, self.resume
            )
        else:
            journal = Journal(path, JsonLinesWriter(View(scores=self.scores)), self.resume)
        if journal.is_outdated:
            logger.warning(
                "%s: another version of gnnrr made some results, which are made again", self.destination.path
            )
        return journal

    @cached_property
    def _alone(self) -> bool:
        """One judgment into one file, for which a journal would be litter."""
        first = self.inputs[0]
        one_file = first is not STANDARD_INPUT and not is_folder(first) and not holds_many(first)
        return len(self.inputs) == 1 and one_file and not self.destination.is_folder

    def _earlier(self, document: Document, model: str) -> Result | None:
        """The journal's result under this document's name, unless `--ocr` would now read other pages."""
        if not (self._journal and (result := self._journal.find(document, model))):
            return None
        if ("unreadable_pages" if self.options.ocr else "ocr") in {warning["code"] for warning in result["warnings"]}:
            return None
        return result | {"id": document.id, "source": document.source, "meta": document.meta}

    def _label(self, documents: Iterator[Document]) -> Iterator[tuple[Document, Result, bool]]:
        """Each document, its result, and whether the journal had it. A bad file does not wait for the model."""
        while self._labeller is None:
            if (document := next(documents, None)) is None:
                return
            try:
                documents = chain([replace(document, read=document.read().itself)], documents)
            except Exception as error:
                yield document, document.failure(error), False
            else:
                self._labeller = self.load_labeller()
                chosen_roles(self.roles, self._labeller.roles)
        labeller, asked = self._labeller, deque[tuple[Document, bool]]()

        def earlier_or_itself(document: Document) -> Document | Result:
            earlier = self._earlier(document, labeller.name)
            asked.append((document, bool(earlier)))
            return earlier or document

        for result in labeller.label_all(map(earlier_or_itself, documents), self.scores):
            document, reused = asked.popleft()
            yield document, result, reused

    def _passed_over(self, path: Path, name: str) -> None:
        if self.destination.is_folder:
            error = InputError("skipped", PASSED_OVER)
            self._output.skipped.append(unreadable(name, str(path), error).failure(error))

    def _documents(self, take: Take | None = None) -> Iterator[Document]:
        for path in self.inputs:
            if take:
                yield from read_path(path, self.options, self.destination.is_output, take)
            else:
                yield from read_path(path, self.options, self.destination.is_output, passed_over=self._passed_over)

    @property
    def is_shareable(self) -> bool:
        return bool(self.destination.journal) and not any(path is STANDARD_INPUT for path in self.inputs)

    def label_part(self, number: int, take: Take) -> None:
        """Label one process's share. Failures are left for the run that writes the output to meet and report."""
        added, results = 0, self._label(self._documents(take))
        with room_or_advice(self.destination, resumable=True):
            for _, result, reused in tqdm(results, disable=bool(number) or None, leave=False):
                if "error" not in result and not reused and self._journal:
                    self._journal.add_to_part(number, result)
                    added += 1
        self.__dict__.pop("_journal", None)  # the next one sees every part
        logger.info("process %d labelled %d judgments", number, added)

    def _count(self) -> int | None:
        """The number of judgments, unless a corpus or an archive would have to be read to know it."""
        total = 0
        for path in self.inputs:
            for file in walk(path, self.destination.is_output) if is_folder(path) else [path]:
                if file is STANDARD_INPUT or holds_many(file):
                    return None
                total += file is path or is_readable_kind(file, self.options.ocr)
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

    def run(self) -> int:
        """Returns the number of inputs that failed. The caller holds the destination's lock."""
        with room_or_advice(self.destination, resumable=bool(self.destination.journal)):
            done, failed = self._output.write(self._results())
        if done + failed > 1 and self.destination.path:
            logger.info("labelled %d of %d judgments into %s", done, done + failed, self.destination.path)
        return failed
