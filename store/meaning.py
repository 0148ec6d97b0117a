"""Vectors of what a judgment decides, from a small public sentence encoder that runs without torch."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gnnrr.results.types import Result
from gnnrr.store.database import Database, storable

logger = logging.getLogger(__name__)

# Stored vectors are this model's, so another needs a new store version.
ENCODER = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_SIZE = 384
_MOST_TOKENS = 128
_SCALE = 400  # a unit vector's numbers then fit in a byte each
_MOST_OF_A_KIND = 4

Vectors = NDArray[np.float32]


class Encoder:
    def __init__(self, model: str, tokenizer: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def __call__(self, text: str) -> Vectors:
        """Return its unit vector. Each text goes alone, since int8 takes its scale from the whole batch."""
        ids = np.array([self._tokenizer.encode(storable(text)[: 20 * _MOST_TOKENS]).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return unit(self._session.run(None, inputs)[0][0].mean(0))


@cache
def load_encoder(may_download: bool = True) -> Encoder | None:
    """Return None, with a warning, if it is not to be had. What is in the cache needs no network."""
    from huggingface_hub import hf_hub_download

    for is_local in (True, False) if may_download else (True,):
        with suppress(OSError, ValueError):
            return Encoder(
                *(hf_hub_download(ENCODER, f, revision=_REVISION, local_files_only=is_local) for f in _FILES)
            )
    advice = "it could not be downloaded from huggingface.co" if may_download else "`gnnrr search` downloads it"
    logger.warning("search by meaning needs the encoder %s, so only words are used for now; %s", ENCODER, advice)
    return None


def unit(vector: Vectors) -> Vectors:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


def _packed(vectors: Vectors) -> bytes:
    return (vectors * _SCALE).round().clip(-127, 127).astype(np.int8).tobytes()


def unpacked(blob: bytes) -> Vectors:
    return np.frombuffer(blob, np.int8).reshape(-1, _SIZE) * np.float32(1 / _SCALE)


def _key_sentences(result: Result) -> list[str]:
    """Return the holding, the issues and the best lines of the brief. Without any, the longest sentences stand in."""
    rows = [row for row in result["sentences"] if not row["quoted"]]
    text_at = {row["start"]: row["text"] for row in rows}
    holding, brief = (
        [text_at[span["start"]] for span in spans if span["start"] in text_at]
        for spans in (result["holding"], result["brief"])
    )
    issues = [row["text"] for row in rows if row["role"] == "ISSUE"]
    chosen = [text for texts in (holding, issues, brief) for text in texts[:_MOST_OF_A_KIND]]
    return list(dict.fromkeys(chosen)) or sorted(text_at.values(), key=len)[-_MOST_OF_A_KIND:]


def vector_rows(key: int, result: Result, encoder: Encoder) -> dict[str, dict[str, object]]:
    """Return a row for each of two tables. Every question reads the whole of the first, so it is kept small."""
    vectors = np.stack([encoder(text) for text in _key_sentences(result) or [""]])
    return {
        "vectors": {"judgment": key, "vector": _packed(unit(vectors.mean(0)))},
        "sentence_vectors": {"judgment": key, "vectors": _packed(vectors)},
    }


_latest: dict[object, tuple[NDArray[np.int64], NDArray[np.int8]]] = {}  # of the last store read, until its file changes


def cosines(store: Database, asked: Vectors) -> tuple[NDArray[np.int64], Vectors]:
    """Return the judgments that have vectors, and how near each is as a whole."""
    file = store.path.stat()
    version = store.path.absolute(), file.st_mtime_ns, file.st_size
    if not (read := _latest.get(version)):
        rows = store.run("SELECT judgment, vector FROM vectors WHERE length(vector) = ?", (_SIZE,))
        packed = np.frombuffer(b"".join(blob for _, blob in rows), np.int8).reshape(-1, _SIZE)
        _latest.clear()
        read = _latest[version] = np.array([key for key, _ in rows], np.int64), packed
    return read[0], np.einsum("ij,j->i", read[1], asked / _SCALE)


def best_cosines(store: Database, asked: Vectors, keys: Sequence[int]) -> dict[int, float]:
    """Return how near the nearest sentence of each of these judgments is."""
    rows = store.among("SELECT judgment, vectors FROM sentence_vectors WHERE judgment {}", keys)
    return {key: float((unpacked(blob) @ asked).max()) for key, blob in rows if blob and not len(blob) % _SIZE}
