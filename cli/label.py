"""`gnnrr label`."""

import sys
from argparse import Namespace
from contextlib import nullcontext

from gnnrr.batch.destination import Destination
from gnnrr.batch.run import Batch
from gnnrr.batch.shares import is_first_process, label_share, launched_processes
from gnnrr.cli.loading import load_labeller
from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.errors import UsageError
from gnnrr.readers.inputs import paths_of


def run(arguments: Namespace) -> int:
    if not arguments.inputs and sys.stdin.isatty():
        raise UsageError("name a judgment's file or a folder, or pipe in its text")
    if arguments.ocr:
        from gnnrr.readers.pdf.ocr import require_engine

        require_engine()
    batch = Batch(
        inputs=paths_of(arguments.inputs or ["-"]),
        destination=Destination.parse(arguments.output, arguments.format, arguments.force),
        load_labeller=lambda: load_labeller(arguments),
        options=InputOptions(arguments.text_column, arguments.id_column, arguments.ocr, encoding=arguments.encoding),
        roles=arguments.roles,
        scores=arguments.scores,
        resume=arguments.resume,
    )
    with batch.destination.locked() if is_first_process() else nullcontext():
        if launched_processes() > 1 and not label_share(batch, arguments.device):
            return 0
        return 1 if batch.run() else 0
