"""`gnnrr label` under `accelerate launch`: each process labels its share, and the first then writes the output."""

import os
from datetime import timedelta
from itertools import count
from typing import TYPE_CHECKING

from gnnrr.readers.errors import UsageError

if TYPE_CHECKING:
    from gnnrr.batch.run import Batch


def launched_processes() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "RANK" in os.environ else 1


def is_first_process() -> bool:
    return launched_processes() == 1 or os.environ["RANK"] == "0"


def label_share(batch: "Batch", device: str | None) -> bool:
    """Label every n-th document into this process's part of the journal, and wait for the other processes.

    Returns whether this is the main process, whose ordinary run will then find every result in the parts.
    """
    from accelerate import PartialState

    from gnnrr.runtime.devices import choose_device

    if not batch.is_shareable:
        raise UsageError(
            "several processes need files to read, and -o with a file or folder that all of them can reach"
        )
    state = PartialState(cpu=choose_device(device).type == "cpu", timeout=timedelta(days=30))
    turns = count()
    batch.label_part(state.process_index, lambda: next(turns) % state.num_processes == state.process_index)
    state.wait_for_everyone()
    state.destroy_process_group()
    return state.is_main_process
