"""The CPU's fast path: a BERT encoder's layers in int8, run by ONNX Runtime."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from gnnrr.network.encoder import TorchEncoder
from gnnrr.network.features import DocumentEncoder
from gnnrr.network.ragged import length_buckets, starts_of
from gnnrr.readers.cores import usable_cores
from gnnrr.runtime.cache import cached
from gnnrr.runtime.devices import torch_threads

if TYPE_CHECKING:
    from transformers import BertModel, PreTrainedConfig, PreTrainedModel

# Small batches stay in a core's cache, need little padding, and get a closer scale for their activations.
_BATCH_TOKENS = 256
_BERT_LAYERS = ("bert", "roberta", "xlm-roberta")


def weight_bits() -> int | None:
    """None on a CPU without an int8 kernel. Without VNNI, x86 sums pairs in 16 bits, which 8-bit weights overflow."""
    has = torch.cpu.get_capabilities().get
    if has("avx512_vnni") or has("avx_vnni") or has("dot"):
        return 8
    return 7 if has("avx2") else None


def supports(config: "PreTrainedConfig") -> bool:
    return config.model_type in _BERT_LAYERS and config.hidden_act == "gelu" and not config.is_decoder


def embedding_tables(encoder: "PreTrainedModel") -> dict[str, Tensor]:
    """What comes before the layers. RoBERTa's first position is not its table's first row."""
    embeddings: Any = encoder.embeddings
    first = 0 if encoder.config.model_type == "bert" else embeddings.padding_idx + 1
    tables = {
        "words": embeddings.word_embeddings.weight,
        "places": embeddings.position_embeddings.weight[first:],
        "kind": embeddings.token_type_embeddings.weight[0],
        "scale": embeddings.LayerNorm.weight,
        "shift": embeddings.LayerNorm.bias,
        "epsilon": torch.tensor(embeddings.LayerNorm.eps, dtype=torch.float64),
    }
    return {name: table.detach() for name, table in tables.items()}


def embed(ids: Tensor, tables: Mapping[str, Tensor]) -> Tensor:
    """(windows, steps) -> (windows, steps, size)."""
    summed = nn.functional.embedding(ids, tables["words"]).float() + tables["kind"] + tables["places"][: ids.shape[1]]
    return nn.functional.layer_norm(
        summed, summed.shape[-1:], tables["scale"], tables["shift"], float(tables["epsilon"])
    )


def cached_graph(identity: object, source: Callable[[], tuple["PreTrainedModel", DocumentEncoder]], bits: int) -> bytes:
    """`identity` must tell this encoder and its settings from any other. `source` gives it and its processor."""

    def build() -> bytes:
        from gnnrr.runtime.int8_graph import build_graph

        encoder, processor = source()
        sample = processor.encode((Path(__file__).parents[1] / "examples" / "judgment.txt").read_text(encoding="utf-8"))
        run = TorchEncoder(encoder, torch.float32)
        with torch_threads(1):
            return build_graph(
                cast("BertModel", encoder), lambda: run(sample.input_ids, sample.tokens_per_window), bits
            )

    return cached([identity, bits, onnxruntime.__version__], ".onnx", build)


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    """Return a session that runs on its caller's thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # it would keep a plan for each shape of batch
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # its fusions are slower
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _distinct(input_ids: Tensor, tokens_per_window: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the ids and sizes of the windows without their repeats, and each given token's place among those ids."""
    windows = [tuple(window.tolist()) for window in input_ids.split(tokens_per_window.tolist())]
    distinct = list(dict.fromkeys(windows))
    sizes = torch.tensor(list(map(len, distinct)))
    start_of = dict(zip(distinct, starts_of(sizes).tolist(), strict=True))
    shifts = torch.tensor([start_of[window] for window in windows]) - starts_of(tokens_per_window)
    places = torch.arange(len(input_ids)) + shifts.repeat_interleave(tokens_per_window)
    return input_ids.new_tensor([token for window in distinct for token in window]), sizes, places


class Int8Encoder:
    """An `Encoder`. Each core takes whole batches, so their number changes no result, and no thread ever spins."""

    def __init__(self, graph: bytes, tables: Mapping[str, Tensor], cores: int | None = None) -> None:
        self.session = open_session(graph)
        self.tables, self.cores = tables, cores or min(torch.get_num_threads(), usable_cores())

    def helpers(self) -> ThreadPoolExecutor:
        """Return a pool that leaves a core to the caller, whose own work would else wait behind the encoder's."""
        return ThreadPoolExecutor(max(self.cores - 1, 1))

    def start(self, input_ids: Tensor, tokens_per_window: Tensor, pool: ThreadPoolExecutor) -> Callable[[], Tensor]:
        """Set `pool` to work. What is returned runs the batches that the pool has not begun, and gives the states.

        The pool runs nothing but the graph, since each step in Python would wait for the caller to yield the GIL.
        """
        input_ids, tokens_per_window, places = _distinct(input_ids, tokens_per_window)
        batches = list(length_buckets(tokens_per_window, _BATCH_TOKENS, min_fill=0.95))
        shared = batches if self.cores > 1 else []
        jobs = [pool.submit(self.session.run, None, self._feed(input_ids[index], mask)) for index, mask in shared]

        def finish() -> Tensor:
            states = torch.empty(len(input_ids), len(self.tables["scale"]))
            for index, mask in reversed(batches):
                if jobs and not (job := jobs.pop()).cancel():
                    (output,) = job.result()
                else:
                    (output,) = self.session.run(None, self._feed(input_ids[index], mask))
                states[index[mask]] = torch.from_numpy(output)[mask]
            return states[places]

        return finish

    def _feed(self, ids: Tensor, mask: Tensor) -> dict[str, np.ndarray]:
        padding = torch.where(mask, 0.0, -torch.inf)[:, None, None]
        return {"states": embed(ids, self.tables).numpy(), "padding": padding.numpy()}

    def __call__(self, input_ids: Tensor, tokens_per_window: Tensor) -> Tensor:
        with torch_threads(1), self.helpers() as pool:
            return self.start(input_ids, tokens_per_window, pool)()
