"""Label files with Ray Data, on one machine or a cluster, into a folder of Parquet."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import gnnrr
from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.errors import UsageError, UserError
from gnnrr.readers.inputs import files_of, read_file
from gnnrr.readers.parquet_results import schema, to_row

_BLOCK_BYTES = 1 << 19  # of input in a task, which is a few seconds' work
_ROWS_A_FILE = 200
_RETRIES = 5  # of a task whose worker died


def _read(row: dict[str, Any], options: InputOptions) -> Iterator[dict[str, Any]]:
    """A corpus or an archive is taken apart here, so that all the workers can share it."""
    from ray import cloudpickle

    path, name, folder = (os.fsdecode(row[part]) for part in ("path", "name", "folder"))
    os.chdir(folder)  # so that a relative path is found, and stays as it was typed
    for document in read_file(Path(path), name, options):
        yield {"document": cloudpickle.dumps(document)}


class _Worker:
    def __init__(self, loading: dict[str, Any], scores: bool) -> None:
        self.labeller, self.scores = gnnrr.load(**loading), scores

    def __call__(self, batch: Any) -> Any:
        import pyarrow
        from ray import cloudpickle

        documents = map(cloudpickle.loads, batch["document"].to_pylist())
        options: Any = {"options": {"scores": True}} if self.scores else {}
        results = self.labeller.label_all(documents, self.scores)
        return pyarrow.Table.from_pylist([to_row(r if "error" in r else r | options) for r in results], schema())


@contextmanager
def _connected(address: str | None, cores: int) -> Iterator[Any]:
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
    **loading: Any,
) -> tuple[int, int]:
    """Returns how many judgments were labelled, and how many failed. Each has a row, in no fixed order.

    Args:
        workers: Each takes one core and `gpus`, and loads the model once. The default is as many as fit.
        loading: The arguments of `gnnrr.load`.
    """
    import pyarrow.dataset

    from gnnrr.readers.cores import usable_cores

    folder, options = Path(output).absolute(), InputOptions(text_column, id_column, bool(loading.get("ocr")))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{output}: it is not an empty folder; choose another -o")
    if loading.get("model", "bundled") != "bundled" and Path(loading["model"]).exists():
        loading["model"] = Path(loading["model"]).absolute()
    found = ((str(file), name, str(Path.cwd())) for path in inputs for file, name in files_of(Path(path), options))
    files = [dict(zip(("path", "name", "folder"), map(os.fsencode, one), strict=True)) for one in found]
    if not address:
        gnnrr.load(**loading)  # a wrong name fails here, in one line, and the workers find the caches filled
    with _connected(address, workers or usable_cores()) as ray:
        room = ray.cluster_resources()
        workers = workers or max(1, int(room.get("GPU", 0) / gpus if gpus else room["CPU"]))
        listed = ray.data.from_items(files)
        listed.context.target_max_block_size, listed.context.enable_progress_bars = _BLOCK_BYTES, sys.stderr.isatty()
        # Reading and writing ask for no core, or they would wait for ever behind the workers.
        documents = listed.flat_map(
            _read, fn_args=[options], num_cpus=0, compute=ray.data.TaskPoolStrategy(size=workers)
        )
        rows = documents.map_batches(
            _Worker,
            fn_constructor_args=[loading, scores],
            batch_size=None,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(size=workers),
            num_cpus=1,
            num_gpus=gpus,
            max_task_retries=_RETRIES,
        )
        try:
            rows.write_parquet(
                str(folder), min_rows_per_file=_ROWS_A_FILE, ray_remote_args={"num_cpus": 0}, compression="zstd"
            )
        except ray.exceptions.RayError as error:
            raise UserError(
                f"{output}: the job failed, and the folder is not complete; Ray's report is above"
            ) from error
    written = pyarrow.dataset.dataset(folder)
    failed = written.count_rows(filter=pyarrow.dataset.field("error").is_valid())
    return written.count_rows() - failed, failed
