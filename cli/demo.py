"""`gnnrr demo`."""

from argparse import Namespace
from importlib.util import find_spec

from gnnrr.readers.errors import UserError


def run(arguments: Namespace) -> int:
    if not find_spec("gradio"):
        raise UserError('the demo needs Gradio; in the project\'s folder, run pip install ".[demo]"')
    from gnnrr.hub.demo import serve

    serve(arguments.model, host="127.0.0.1", port=arguments.port)
    return 0
