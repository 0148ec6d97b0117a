"""`gnnrr render`."""

from argparse import Namespace

from gnnrr.batch.destination import Destination
from gnnrr.batch.render import render
from gnnrr.readers.inputs import paths_of


def run(arguments: Namespace) -> int:
    destination = Destination.parse(arguments.output, arguments.format, arguments.force)
    return 1 if render(paths_of(arguments.results), destination, arguments.roles) else 0
