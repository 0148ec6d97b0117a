"""`gnnrr label`."""

import sys
from argparse import Namespace
from pathlib import Path

from gnnrr.batch.destination import Destination
from gnnrr.batch.run import Batch
from gnnrr.batch.shares import label_share, launched_processes
from gnnrr.cli.loading import load_labeller
from gnnrr.readers.corpora import Columns
from gnnrr.readers.errors import UsageError
from gnnrr.readers.inputs import STANDARD_INPUT


def run(arguments: Namespace) -> int:
    if not arguments.inputs and sys.stdin.isatty():
        raise UsageError("name a judgment's file or a folder, or pipe in its text")
    if "" in arguments.inputs:
        raise UsageError("an input's name is empty")
    batch = Batch(
        inputs=[STANDARD_INPUT if name == "-" else Path(name) for name in arguments.inputs or ["-"]],
        destination=Destination.parse(arguments.output, arguments.format),
        load_labeller=lambda: load_labeller(arguments),
        columns=Columns(arguments.text_column, arguments.id_column),
        roles=arguments.roles,
        scores=arguments.scores,
        resume=arguments.resume,
    )
    if launched_processes() > 1 and not label_share(batch, arguments.device):
        return 0
    return 1 if batch.run() else 0
