"""`gnnrr demo`."""

from argparse import Namespace
from importlib.util import find_spec

from gnnrr.readers.errors import UsageError, UserError


def run(arguments: Namespace) -> int:
    if arguments.port is not None and not 0 < arguments.port < 65536:
        raise UsageError("--port must be from 1 to 65535")
    if not find_spec("gradio"):
        raise UserError('the demo needs Gradio; in the project\'s folder, run pip install ".[demo]"')
    from gnnrr.hub.demo import serve

    serve(arguments.model, host="127.0.0.1", port=arguments.port)
    return 0
