"""The CPU's fast path: a BERT encoder's layers in int8, run by ONNX Runtime."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from huggingface_hub import constants
from torch import Tensor

from gnnrr.modeling_gnnrr import GnnrrModel
from gnnrr.network.ragged import length_buckets
from gnnrr.processing_gnnrr import GnnrrProcessor
from gnnrr.writers.atomic import atomic_file

_GRAPH_VERSION = 1
# Small batches stay in a core's cache, need little padding, and get a closer scale for their activations.
_BATCH_TOKENS = 256
_BERT_LAYERS = ("bert", "roberta", "xlm-roberta")


def weight_bits() -> int | None:
    """None on a CPU without an int8 kernel. Without VNNI, x86 sums pairs in 16 bits, which 8-bit weights overflow."""
    has = torch.cpu.get_capabilities().get
    if has("avx512_vnni") or has("avx_vnni") or has("dot"):
        return 8
    return 7 if has("avx2") else None


def supports(config: Any) -> bool:
    return config.model_type in _BERT_LAYERS and config.hidden_act == "gelu" and not config.is_decoder


def _session(graph: bytes | Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.enable_mem_pattern = False  # it would keep a plan for each shape of batch
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Int8Encoder:
    """An `Encoder`. Each core takes whole batches, so their number changes no result.

    The graph is made once for each `fingerprint`, from `run_sample`'s pass through the float encoder, and cached.
    """

    def __init__(self, encoder: Any, fingerprint: str, run_sample: Callable[[], object], bits: int) -> None:
        path = Path(constants.HF_ASSETS_CACHE, "gnnrr", "int8", f"{fingerprint}-{bits}bit-v{_GRAPH_VERSION}.onnx")
        try:
            self.session = _session(path)
        except Exception:  # missing or damaged; ONNX Runtime's errors have no common class
            from gnnrr.runtime.int8_graph import build_graph

            graph = build_graph(encoder, run_sample, bits)
            self.session = _session(graph)
            with suppress(OSError):  # a cache that cannot be written only costs time
                path.parent.mkdir(parents=True, exist_ok=True)
                with atomic_file(path) as temporary:
                    temporary.write_bytes(graph)
        self.embeddings, self.size = encoder.embeddings, encoder.config.hidden_size

    def __call__(self, input_ids: Tensor, tokens_per_window: Tensor) -> Tensor:
        states = torch.empty(len(input_ids), self.size)
        rows = states.numpy()
        buckets = length_buckets(tokens_per_window, _BATCH_TOKENS, min_fill=0.85)
        # All of torch's work comes first: its idle threads spin, and would take the cores from ONNX Runtime.
        batches = [(index.numpy(), mask.numpy(), self.embeddings(input_ids[index]).numpy()) for index, mask in buckets]

        def run(batch: tuple[Any, Any, Any]) -> None:
            index, mask, embedded = batch
            (encoded,) = self.session.run(None, {"states": embedded, "lengths": mask.sum(1, dtype="int32")})
            rows[index[mask]] = encoded[mask]

        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            list(pool.map(run, sorted(batches, key=lambda batch: -batch[0].size)))
        return states


def use_int8(model: GnnrrModel, processor: GnnrrProcessor, fingerprint: str) -> None:
    """Replace the model's float layers, for good. `fingerprint` must tell its encoder from any other."""

    def run_sample() -> None:
        text = (Path(__file__).parents[1] / "examples" / "judgment.txt").read_text(encoding="utf-8")
        sample = processor.encode(text)
        model.encode(sample.input_ids, sample.tokens_per_window)

    model.use_encoder(Int8Encoder(model.encoder, fingerprint, run_sample, weight_bits() or 7))
    del model.encoder.encoder
