"""`gnnrr.load()`: a checkpoint, ready to label texts and files."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import torch

from gnnrr.documents.corpora import CORPUS_SUFFIXES, Columns, row_document
from gnnrr.documents.document import RESULT_VERSION, Document, Result
from gnnrr.documents.errors import InputError, first_line
from gnnrr.documents.inputs import read_path
from gnnrr.results_gnnrr import label_text
from gnnrr.runtime.checkpoints import Checkpoint, load_checkpoint
from gnnrr.runtime.devices import choose_device, choose_precision, set_precision

logger = logging.getLogger(__name__)


class Labeller:
    """Made by `gnnrr.load()`. `roles` is its label set, and `name` the `model` of its results."""

    def __init__(self, checkpoint: Checkpoint, device: torch.device, precision: str) -> None:
        self.name = f"{checkpoint.fingerprint()}-{precision}"
        self.roles = checkpoint.model.config.roles
        self._processor, self._model = checkpoint.processor, checkpoint.model.to(device).eval()
        set_precision(self._model.encoder, precision)

    def __call__(
        self, inputs: Any, *, scores: bool = False, text_column: str | None = None, id_column: str | None = None
    ) -> Any:
        """Label judgments. One that cannot be read gives a result with an `error`; it does not raise.

        A string (always a text, never a path), a mapping with `text` or `sentences`, or the `Path` of one judgment
        gives one result. A list or tuple of those gives a list. Any other iterable, or the `Path` of a folder or a
        corpus, gives an iterator that reads and labels as it is asked.
        """
        columns = Columns(text_column, id_column)
        single = isinstance(inputs, str | Mapping | os.PathLike)
        if not single and (isinstance(inputs, bytes) or not isinstance(inputs, Iterable)):
            raise TypeError(f"give a text, a mapping, a Path or an iterable of them, not {type(inputs).__name__}")
        results = (self.label(document, scores) for document in _documents([inputs] if single else inputs, columns))
        if isinstance(inputs, os.PathLike) and (
            Path(inputs).is_dir() or Path(inputs).suffix.lower() in CORPUS_SUFFIXES
        ):
            return results
        if single:
            return next(results)
        return list(results) if isinstance(inputs, list | tuple) else results

    def label(self, document: Document, scores: bool = False) -> Result:
        try:
            content = document.read()
            with torch.inference_mode():
                labelled = label_text(
                    self._model,
                    self._processor,
                    content.text,
                    content.sentences,
                    mentions=content.mentions,
                    scores=scores,
                    page_starts=content.page_starts,
                    block_quotes=content.block_quotes,
                )
        except InputError as error:
            return document.failure(error)
        except Exception as error:  # such as no memory: one document must not end a run over thousands
            logger.debug("labelling %s failed", document.name, exc_info=True)
            return document.failure(
                InputError("failed", f"labelling failed ({type(error).__name__}: {first_line(error)})")
            )
        warnings = content.warnings + labelled.pop("warnings")
        identity = {"id": document.id, "source": document.source, "sha256": document.sha256, "model": self.name}
        return {
            "format_version": RESULT_VERSION,
            **identity,
            "meta": document.meta,
            **labelled,
            "footnotes": content.footnotes,
            "warnings": warnings,
        }


def _documents(items: Iterable[Any], columns: Columns) -> Iterator[Document]:
    for item in items:
        if isinstance(item, os.PathLike):
            yield from read_path(Path(item), columns)
        else:
            yield row_document(item, columns)


def load(
    model: str | Path = "bundled", *, device: str | torch.device | None = None, precision: str = "auto"
) -> Labeller:
    """Load `bundled`, a checkpoint's folder or a Hub repository, on a GPU if there is one.

    `precision` is the encoder's: "fp32", "bf16", or "auto" for the faster of them on this hardware.
    """
    chosen = choose_device(device)
    precision = choose_precision(precision, chosen)
    return Labeller(load_checkpoint(model), chosen, precision)
