"""`gnnrr serve`."""

from argparse import Namespace

from gnnrr.web.server import serve


def run(arguments: Namespace) -> int:
    serve(arguments.store, arguments.port)
    return 0
