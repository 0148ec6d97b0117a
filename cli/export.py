"""`gnnrr export`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from gnnrr.hub.publish import Write, export


def writer_for(arguments: Namespace) -> Write:
    """Each kind is imported alone: the metric and the data set have no use for a model."""
    if arguments.artefact == "metric":
        from gnnrr.hub.metric import write_metric

        return write_metric
    if arguments.artefact == "dataset":
        from gnnrr.hub.dataset import write_dataset

        return partial(write_dataset, arguments.train_file, arguments.validation_file, encoding=arguments.encoding)
    if arguments.artefact == "space" and arguments.static:
        from gnnrr.hub.static_space import write_static_space

        return partial(write_static_space, arguments.model, arguments.static)
    if arguments.artefact == "space":
        from gnnrr.hub.space import write_space

        return partial(write_space, arguments.model)
    from gnnrr.hub.model import write_model
    from gnnrr.runtime.checkpoints import load_checkpoint

    return partial(write_model, load_checkpoint(arguments.model))


def run(arguments: Namespace) -> int:
    export(arguments.artefact, writer_for(arguments), Path(arguments.target), arguments.force)
    return 0
