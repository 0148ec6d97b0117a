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
from gnnrr.batch.identity import Identity, identity_of, naming_of, wanted_settings
from gnnrr.batch.output import as_written, can_be_read_twice, check_roles, opened_output, write_tasks, writer_for
from gnnrr.batch.outputs.collection import Collection, Task
from gnnrr.batch.record import Entry
from gnnrr.batch.shares import Shares
from gnnrr.law.roles import ROLES
from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.document import Document, unreadable
from gnnrr.readers.errors import InputError, UsageError
from gnnrr.readers.inputs import PASSED_OVER, STANDARD_INPUT, Take, is_folder, read_path, walk, warn_passed_over
from gnnrr.readers.names import holds_many, is_readable_kind
from gnnrr.results.types import Options, Result
from gnnrr.writers.base import Writer, chosen_roles

if TYPE_CHECKING:
    from gnnrr.runtime.labeller import Labeller

logger = logging.getLogger(__name__)

Identified = tuple[Document, Identity]


def _can_be_read(document: Document) -> bool:
    try:
        document.read()
    except Exception:
        return False
    return True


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
        if self.resume and self.destination.is_stream:
            raise UsageError("--resume needs -o with the file or folder of the earlier run")
        self.destination.check(self.inputs)
        self._skipped: list[Identified] = []

    @cached_property
    def _labeller(self) -> "Labeller":
        return self.load_labeller()

    @cached_property
    def _result_options(self) -> Options:
        options: Options = {"scores": True} if self.scores else {}
        if roles := chosen_roles(self.roles, self._labeller.roles):
            options["roles"] = roles
        return options

    def _writer(self) -> Writer:
        """The model has not been loaded if every input failed."""
        roles = self._labeller.roles if "_labeller" in vars(self) else ROLES
        return writer_for(self.destination, roles, self.scores)

    def _documents(self, take: Take = lambda: True, report: bool = False) -> Iterator[Identified]:
        for path in self.inputs:

            def passed_over(file: Path, name: str, named: Path = path) -> None:
                if report:
                    warn_passed_over(file, name)
                if report and self.destination.is_folder:  # its index lists them
                    document = unreadable(name, str(file), InputError("skipped", PASSED_OVER))
                    self._skipped.append((document, identity_of(replace(document, file=file), named)))

            for document in read_path(path, self.options, self.destination.is_output, take, passed_over):
                yield document, identity_of(document, path)

    def _settings(self, document: Document) -> list[str]:
        return wanted_settings(document, self._labeller.name, self._result_options, self.options)

    def _is_current(self, output: Collection, document: Document, earlier: Entry | None) -> bool:
        naming = naming_of(document.id, document.source, document.meta)
        return self.resume and output.is_current(earlier, self._settings(document), naming)

    def _check_rules(self, output: Collection) -> None:
        """Meet any refusal now, before work starts."""
        if not (can_be_read_twice(self.inputs) and output.may_refuse(self.roles is not None)):
            return
        roles = self._result_options["roles"] if self.roles else None
        for document, identity in self._documents():
            if not (earlier := output.record.claim(identity)):
                continue
            refusal = output.refusal(earlier, roles)
            if (
                (refusal or not output.adds)
                and identity.content != earlier.identity.content
                and not _can_be_read(document)
            ):
                if not output.adds:
                    output.record.release(earlier.key)
            elif refusal and not self._is_current(output, document, earlier):
                raise refusal
        output.check_nothing_is_dropped()
        output.record.release()

    def _label(
        self, output: Collection, documents: Iterator[Identified], shares: Shares
    ) -> Iterator[tuple[Task, bool]]:
        """Yield each document's task, and whether the model was needed. A bad file does not wait for the model."""
        for document, identity in documents:
            try:
                documents = chain([(replace(document, read=document.read().itself), identity)], documents)
                break
            except Exception as error:
                yield Task(identity, output.record.claim(identity), document.failure(error)), False
        else:
            return
        roles = self._result_options.get("roles")
        asked = deque[tuple[Task, bool]]()

        def earlier_or_itself(item: Identified) -> Document | Result:
            document, identity = item
            task = Task(identity, output.record.claim(identity), None, document.name)
            if not self._is_current(output, document, task.earlier):
                settings = self._settings(document)
                if not (found := (self.resume and output.reusable(settings)) or shares.find(settings)):
                    asked.append((task, True))
                    return document
                task.result = found | {"id": document.id, "source": document.source, "meta": document.meta}
            asked.append((task, False))
            return {}

        for result in self._labeller.label_all(map(earlier_or_itself, documents), self.scores):
            task, is_new = asked.popleft()
            if is_new:
                task.result = as_written(result, roles)
            yield task, is_new

    def label_share(self, number: int, take: Take) -> None:
        """Label one process's share. Failures are left for the run that writes the output to meet and report."""
        added = 0
        with opened_output(self.destination, self.inputs, self.resume) as output:
            self._check_rules(output)
            shares = Shares(self.destination)
            tasks = self._label(output, self._documents(take), shares)
            for task, is_new in tqdm(tasks, disable=bool(number) or None, leave=False):
                if is_new and "error" not in task.result:
                    shares.add(number, task.identity, task.result)
                    added += 1
        logger.info("process %d labelled %d judgments", number, added)

    def _count(self) -> int | None:
        """Return the number of judgments, unless a corpus or an archive would have to be read to know it."""
        total = 0
        for path in self.inputs:
            for file in walk(path, self.destination.is_output) if is_folder(path) else [path]:
                if file is STANDARD_INPUT or holds_many(file):
                    return None
                total += file is path or is_readable_kind(file, self.options.ocr)
        return total

    def _tasks(self, output: Collection, shares: Shares) -> Iterator[Task]:
        shown = sys.stderr.isatty() and not (self.destination.path is None and sys.stdout.isatty())
        with tqdm(total=self._count() if shown else None, unit=" judgments", disable=not shown, leave=False) as bar:
            for task, _ in self._label(output, self._documents(report=True), shares):
                result = task.result or {}
                if "error" in result:
                    bar.clear()
                    logger.error("%s", result["error"]["message"])
                for warning in result.get("warnings", ()):
                    bar.clear()
                    logger.warning("%s: %s", task.name, warning["message"])
                yield task
                bar.update()
        for document, identity in self._skipped:
            yield Task(identity, output.record.claim(identity), document.failure(InputError("skipped", PASSED_OVER)))

    def run(self) -> int:
        """Return the number of inputs that failed. The caller holds the destination's lock."""
        with opened_output(self.destination, self.inputs, self.resume) as output:
            self._check_rules(output)
            shares = Shares(self.destination)
            counts = write_tasks(output, self._tasks(output, shares), self._writer)
            if counts.done:
                shares.delete()
        if counts.done + counts.failed > 1 and self.destination.path:
            total = counts.done + counts.failed
            logger.info("labelled %d of %d judgments into %s", counts.done, total, self.destination.path)
        return counts.failed
