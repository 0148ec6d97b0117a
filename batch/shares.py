"""`gnnrr label` under `accelerate launch`: each process labels its share, and the first then writes the output."""

import glob
import json
import os
from collections.abc import Sequence
from datetime import timedelta
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from gnnrr.batch.destination import Destination
from gnnrr.batch.identity import Identity
from gnnrr.batch.journal import Journal
from gnnrr.batch.output import can_be_read_twice
from gnnrr.batch.record import Record, entry_of
from gnnrr.readers.errors import UsageError
from gnnrr.results.types import Result

if TYPE_CHECKING:
    from gnnrr.batch.run import Batch


class Shares:
    """The results that several processes have left for one output, each in a journal of its own."""

    def __init__(self, destination: Destination) -> None:
        self._stem = None if destination.is_stream else destination.hidden("share")
        self._files = list(self._stem.parent.glob(f"{glob.escape(self._stem.name)}*")) if self._stem else []
        self._record = Record()
        for file in self._files:
            for entry in Journal(file).entries():
                self._record.load(entry)

    def find(self, settings: Sequence[str]) -> Result | None:
        entry = self._record.with_settings(settings)
        return json.loads(Journal(self._stem.with_name(entry.file or "")).part(entry)) if entry and self._stem else None

    def add(self, number: int, identity: Identity, result: Result) -> None:
        path = Path(f"{self._stem}{number}")
        path.parent.mkdir(parents=True, exist_ok=True)
        Journal(path).add(entry_of(result, identity, "jsonl"), json.dumps(result))

    def delete(self) -> None:
        for file in self._files:
            Journal(file).delete()


def launched_processes() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "RANK" in os.environ else 1


def is_first_process() -> bool:
    return launched_processes() == 1 or os.environ["RANK"] == "0"


def label_share(batch: "Batch", device: str | None) -> bool:
    """Label every n-th document into this process's journal, and wait for the other processes.

    Returns whether this is the main process, whose ordinary run will then find every result in the journals.
    """
    from accelerate import PartialState

    from gnnrr.runtime.devices import choose_device

    if batch.destination.is_stream or not can_be_read_twice(batch.inputs):
        raise UsageError(
            "several processes need files to read, and -o with a file or folder that all of them can reach"
        )
    state = PartialState(cpu=choose_device(device).type == "cpu", timeout=timedelta(days=30))
    turns = count()
    batch.label_share(state.process_index, lambda: next(turns) % state.num_processes == state.process_index)
    state.wait_for_everyone()
    state.destroy_process_group()
    return state.is_main_process
