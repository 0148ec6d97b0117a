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


def label_share(batch: "Batch", device: str | None) -> bool:
    """Label every n-th document into this process's part of the journal, and wait for the other processes.

    Returns whether this is the main process, whose ordinary run will then find every result in the parts.
    """
    import torch
    from accelerate import PartialState

    if not batch.is_shareable:
        raise UsageError(
            "several processes need files to read, and -o with a file or folder that all of them can reach"
        )
    state = PartialState(cpu=device == "cpu" or not torch.cuda.is_available(), timeout=timedelta(days=30))
    turns = count()
    batch.label_part(state.process_index, lambda: next(turns) % state.num_processes == state.process_index)
    state.wait_for_everyone()
    state.destroy_process_group()
    return state.is_main_process
