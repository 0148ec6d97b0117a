"""`gnnrr push`."""

from argparse import Namespace

from gnnrr.cli.export import writer_for
from gnnrr.hub.publish import check_can_push, push


def run(arguments: Namespace) -> int:
    check_can_push(arguments.target)  # before a model is loaded
    kind = "static Space" if getattr(arguments, "static", None) else arguments.artefact
    push(kind, writer_for(arguments), arguments.target, arguments.public, arguments.force)
    return 0
