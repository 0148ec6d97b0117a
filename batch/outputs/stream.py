"""Standard output, a pipe or a device. It holds nothing earlier, so its record stays empty."""

import shutil
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, cast

from gnnrr.batch.outputs.collection import Collection, Task
from gnnrr.writers.base import BinaryWriter, Writer, title_of
from gnnrr.writers.formats import FOR_PEOPLE


class StreamOutput(Collection):
    def __init__(self, path: Path | None, format: str) -> None:
        super().__init__(path or Path("standard output"), format, force=False)
        self._device = path

    def takes_failures(self, only_missing: bool) -> bool:
        return self.format not in FOR_PEOPLE

    def write_all(self, tasks: Iterable[Task], writer: Writer) -> None:
        results = (task.shown_by(writer) for task in tasks)
        first = list(islice(results, 2 if writer.is_titled else 0))
        title = title_of(first[0]) if len(first) == 1 else None
        documents = (writer.document(result, number) for number, result in enumerate(chain(first, results), 1))
        with self._device.open("wb") if self._device else nullcontext(sys.stdout.buffer) as stream:
            if not isinstance(writer, BinaryWriter):
                writer.write(stream, documents, title)
                return
            with TemporaryFile() as whole:
                writer.write(cast(BinaryIO, whole), documents, title)
                whole.seek(0)
                shutil.copyfileobj(whole, stream)
