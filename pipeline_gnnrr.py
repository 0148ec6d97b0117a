"""`pipeline("rhetorical-roles", model=..., trust_remote_code=True)`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

import torch
from transformers import Pipeline

from gnnrr.results.labelling import label_prepared, prepare
from gnnrr.results.types import Problem, Result, empty_result
from gnnrr.text.spans import read_document

if TYPE_CHECKING:
    from gnnrr.network.features import DocumentEncoder
    from gnnrr.network.network import Network

PIPELINE_TASK = "rhetorical-roles"


class RhetoricalRolesPipeline(Pipeline):
    """Label a text or `{"sentences": [...]}`, a list of them, or lazily any other iterable.

    `scores=True` adds every role's probability to each sentence, and `convention="build"` gives BUILD's roles.
    """

    _load_processor = True  # type: ignore[assignment]
    _load_tokenizer = False  # type: ignore[assignment]
    _load_image_processor = False  # type: ignore[assignment]
    _load_video_processor = False  # type: ignore[assignment]
    _load_feature_extractor = False  # type: ignore[assignment]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Unless it is asked for, a Mac's GPU is left alone: it lacks some of our operations."""
        if kwargs.get("device") is None and torch.backends.mps.is_available():
            kwargs["device"] = "cpu"
        super().__init__(*args, **kwargs)

    def __call__(self, inputs: object, *args: object, **kwargs: object) -> Any:
        # The base class fails on an empty list, and takes a tuple or an iterator for one document.
        if isinstance(inputs, list | tuple):
            return super().__call__(list(inputs), *args, **kwargs) if inputs else []
        if isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes | Mapping):
            inputs = (item for item in inputs)
        return super().__call__(inputs, *args, **kwargs)

    def get_iterator(self, inputs: Iterable, num_workers: int, batch_size: int, *params: dict) -> Iterator[Result]:
        """The base class would pad graphs together. A document's sentences are already a batch."""
        return (self.run_single(item, *params) for item in inputs)

    def _sanitize_parameters(self, **given: object) -> tuple[dict, dict, dict]:
        return {}, {name: given[name] for name in ("scores", "convention") if given.get(name) is not None}, {}

    def preprocess(self, input_: object, **_: object) -> dict[str, Any]:
        text, sentences = read_document(input_)
        mentions = input_.get("mentions") if isinstance(input_, Mapping) else None
        return {"text": text, "sentences": sentences, "mentions": mentions}

    def _forward(self, input_tensors: dict[str, Any], **options: Any) -> Result:  # type: ignore[override]
        if not input_tensors["sentences"] and not input_tensors["text"].strip():
            warning: Problem = {"code": "empty", "message": "there is no text to label"}
            return empty_result(input_tensors["text"]) | {"warnings": [warning]}
        prepared = prepare(cast("DocumentEncoder", self.processor), **input_tensors)
        return label_prepared(cast("Network", self.model), prepared, **options)

    def postprocess(self, model_outputs: Result, **_: object) -> Result:  # type: ignore[override]
        return model_outputs
