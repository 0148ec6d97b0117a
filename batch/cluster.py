"""Label files with Ray Data, on one machine or a cluster, into a folder of Parquet."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import gnnrr
from gnnrr.batch.destination import Destination
from gnnrr.batch.identity import Identity, digest, identity_of, naming_of, wanted_settings
from gnnrr.batch.output import Counts, as_written
from gnnrr.batch.outputs.collection import Task
from gnnrr.batch.outputs.shards import ShardOutput
from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.document import Document
from gnnrr.readers.errors import UsageError, UserError
from gnnrr.readers.inputs import files_of, read_file
from gnnrr.results.types import Options, Result

if TYPE_CHECKING:
    import pyarrow

_BLOCK_BYTES = 1 << 19  # of input in a task, which is a few seconds' work
_RETRIES = 5  # of a task whose worker died


def _read(row: dict[str, bytes], options: InputOptions) -> Iterator[dict[str, bytes]]:
    """A corpus or an archive is taken apart here, so that all the workers can share it."""
    from ray import cloudpickle

    path, name, named, folder = (os.fsdecode(row[part]) for part in ("path", "name", "named", "folder"))
    os.chdir(folder)  # so that a relative path is found, and stays as it was typed
    for document in read_file(Path(path), name, options):
        yield {"document": cloudpickle.dumps((document, identity_of(document, Path(named))))}


class _Worker:
    """Labels each document, unless `finished` has the digest of its origin, naming and settings."""

    def __init__(self, loading: dict[str, Any], scores: bool, reading: InputOptions, finished: set[str]) -> None:
        self.labeller = gnnrr.load(**loading)
        self.options: Options = {"scores": True} if scores else {}
        self.reading = reading
        self.finished = finished

    def __call__(self, batch: "pyarrow.Table") -> "pyarrow.Table":
        import pyarrow
        from ray import cloudpickle

        identities = []
        items: list[Document | Result] = []
        for document, identity in map(cloudpickle.loads, batch["document"].to_pylist()):
            naming = naming_of(document.id, document.source, document.meta)
            wanted = wanted_settings(document, self.labeller.name, self.options, self.reading)
            is_finished = any(digest(identity.origin, naming, settings) in self.finished for settings in wanted)
            identities.append(identity)
            items.append({} if is_finished else document)
        results = self.labeller.label_all(items, bool(self.options))
        return pyarrow.table({"labelled": list(map(cloudpickle.dumps, zip(identities, results, strict=True)))})


@contextmanager
def _connected(address: str | None, cores: int) -> Iterator[ModuleType]:
    """To a cluster, or else to a Ray of our own on loopback. One that the program has started is used as it is."""
    if address is None and "ray" not in sys.modules:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this keeps Ray on 127.0.0.1
    try:
        import ray
    except ImportError:
        raise UserError('the cluster job needs the ray extra: pip install "gnnrr[ray]"') from None
    if ray.is_initialized():
        yield ray
        return
    from huggingface_hub.constants import HF_HOME

    with TemporaryDirectory() as home:
        if address:
            ray.init(address)
        else:
            # Even with reporting off, Ray asks the clouds' metadata services where it is, unless it finds this file.
            Path(home, "ray_bootstrap_config.yaml").write_text("{}")
            with patch.dict(os.environ, HOME=home, USERPROFILE=home, HF_HOME=HF_HOME):
                ray.init("local", num_cpus=cores, include_dashboard=False, _node_ip_address="127.0.0.1")
        try:
            yield ray
        finally:
            ray.shutdown()


def _labelled(
    ray: ModuleType,
    files: list[dict[str, bytes]],
    options: InputOptions,
    workers: int,
    gpus: float,
    arguments: list[object],
) -> Iterator[tuple[Identity, Result]]:
    """Yield each document's identity and result as it finishes. `arguments` are a `_Worker`'s."""
    listed = ray.data.from_items(files)
    listed.context.target_max_block_size = _BLOCK_BYTES
    listed.context.enable_progress_bars = sys.stderr.isatty()
    # Reading asks for no core, or it would wait for ever behind the workers.
    documents = listed.flat_map(_read, fn_args=[options], num_cpus=0, compute=ray.data.TaskPoolStrategy(size=workers))
    rows = documents.map_batches(
        _Worker,
        fn_constructor_args=arguments,
        batch_size=None,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=workers),
        num_cpus=1,
        num_gpus=gpus,
        max_task_retries=_RETRIES,
    )
    return (ray.cloudpickle.loads(row["labelled"]) for row in rows.iter_rows())


def label_on_ray(
    inputs: Sequence[str | Path],
    output: str | Path,
    *,
    workers: int | None = None,
    address: str | None = None,
    gpus: float = 0,
    scores: bool = False,
    text_column: str | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    resume: bool = False,
    force: bool = False,
    **loading: Any,
) -> tuple[int, int]:
    """Return how many judgments were labelled, and how many failed. Each has a row, in no fixed order.

    Args:
        workers: Each takes one core and `gpus`, and loads the model once. The default is as many as fit.
        resume: Label only what the folder lacks, or holds of another content, model or options.
        force: Add to a folder that gnnrr has no record of, and replace a file in it that was changed.
        loading: The arguments of `gnnrr.load`.
    """
    from gnnrr.readers.cores import usable_cores

    folder = Path(output).absolute()
    options = InputOptions(text_column, id_column, bool(loading.get("ocr")), encoding=encoding)
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{output}: it is a file, not a folder; choose another -o")
    if loading.get("model", "bundled") != "bundled" and Path(loading["model"]).exists():
        loading["model"] = Path(loading["model"]).absolute()
    if not gpus and loading.get("device") in (None, "auto"):  # Ray shows every GPU to a worker that asked for none
        loading["device"] = "cpu"
    destination = Destination(folder, True, "parquet", force)
    destination.check(list(map(Path, inputs)))
    files = [
        {"path": os.fsencode(file), "name": os.fsencode(name), "named": os.fsencode(path), "folder": bytes(Path.cwd())}
        for path in inputs
        for file, name in files_of(Path(path), options, destination.is_output)
    ]
    counts = Counts()
    with destination.locked(), closing(ShardOutput(folder, force)) as shards:
        earlier = shards.record.entries() if resume else ()
        finished = {digest(entry.identity.origin, entry.naming, entry.settings) for entry in earlier}
        if not address:
            gnnrr.load(**loading)  # a wrong name fails here, in one line, and the workers find the caches filled
        with _connected(address, workers or usable_cores()) as ray:
            room = ray.cluster_resources()
            workers = workers or max(1, int(room.get("GPU", 0) / gpus if gpus else room["CPU"]))
            labelled = _labelled(ray, files, options, workers, gpus, [loading, scores, options, finished])
            tasks = (
                Task(identity, shards.record.claim(identity), as_written(result, None) if result else None)
                for identity, result in labelled
            )
            try:
                shards.write_all(counts.of(tasks), shards.writer)
            except ray.exceptions.RayError as error:
                advice = "Ray's report is above. What was finished is kept, so run again with --resume"
                raise UserError(f"{output}: the job failed; {advice}") from error
    return counts.done, counts.failed
