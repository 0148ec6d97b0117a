"""`gnnrr.load()`: a checkpoint, ready to label texts and files."""

import logging
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from gnnrr.law.roles import BUILD_CONVENTION, DEFAULT_CONVENTION
from gnnrr.readers.corpora import CORPUS_SUFFIXES, Columns, row_document
from gnnrr.readers.document import Content, Document
from gnnrr.readers.errors import InputError, UserError, first_line
from gnnrr.readers.inputs import read_path
from gnnrr.results.labelling import Layout, Prepared, label_prepared, prepare
from gnnrr.results.types import RESULT_VERSION, Result
from gnnrr.runtime.checkpoints import Checkpoint, load_checkpoint
from gnnrr.runtime.devices import choose_device, choose_precision, set_precision
from gnnrr.writers.stamp import software_stamp

logger = logging.getLogger(__name__)

# On a GPU, documents share the encoder's batches up to this many sub-words, while this many more are being read.
_GROUP_TOKENS = 32768
_READ_AHEAD = 16


@dataclass(frozen=True)
class _Ready:
    document: Document
    content: Content
    prepared: Prepared


def _failure(document: Document, error: Exception) -> Result:
    """Whatever went wrong, such as no memory: one document must not end a run over thousands."""
    if not isinstance(error, InputError):
        logger.debug("labelling %s failed", document.name, exc_info=error)
        error = InputError("failed", f"labelling failed ({type(error).__name__}: {first_line(error)})")
    return document.failure(error)


class Labeller:
    """Made by `gnnrr.load()`. `roles` is its label set, and `name` the `model` of its results."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        device: torch.device,
        precision: str,
        convention: str = DEFAULT_CONVENTION,
        ocr: bool = False,
    ) -> None:
        self._processor, self._model = checkpoint.processor, checkpoint.model.to(device).eval()
        self.roles, fingerprint = self._model.config.roles, checkpoint.fingerprint()
        self.convention, self.ocr = convention if self._model.conventions else DEFAULT_CONVENTION, ocr
        self.name = f"{fingerprint}-{precision}" + ("" if self.convention == DEFAULT_CONVENTION else f"-{convention}")
        # On a CPU each document is encoded alone, so that its result does not depend on its neighbours.
        self._grouped = device.type != "cpu"
        set_precision(self._model, self._processor, precision, fingerprint)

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
        results = self.label_all(_documents([inputs] if single else inputs, columns), scores)
        path = Path(inputs) if isinstance(inputs, os.PathLike) else None
        if path and (path.is_dir() or path.suffix.lower() in CORPUS_SUFFIXES):
            return results
        if single:
            return next(results)
        return list(results) if isinstance(inputs, list | tuple) else results

    def _read(self, item: Document | Result) -> _Ready | Result:
        if not isinstance(item, Document):
            return item
        try:
            content = item.read()
            return _Ready(item, content, prepare(self._processor, content.text, content.sentences, content.mentions))
        except Exception as error:
            return _failure(item, error)

    @torch.inference_mode()
    def _finish(self, item: _Ready | Result, scores: bool) -> Result:
        if not isinstance(item, _Ready):
            return item
        document, content = item.document, item.content
        layout = Layout(content.page_starts, content.block_quotes, content.footnotes, content.furniture)
        options = {"scores": scores, "convention": self.convention}
        try:
            labelled = label_prepared(self._model, self._processor, item.prepared, layout, **options)
        except Exception as error:
            return _failure(document, error)
        warnings = content.warnings + labelled.pop("warnings")
        return {
            "format_version": RESULT_VERSION,
            "id": document.id,
            "source": document.source,
            "sha256": document.sha256 or "",
            "model": self.name,
            "software": software_stamp(),
            "meta": document.meta,
            **labelled,
            "footnotes": content.footnotes,
            "warnings": warnings,
        }

    def label(self, document: Document, scores: bool = False) -> Result:
        return self._finish(self._read(document), scores)

    @torch.inference_mode()
    def _encode_together(self, group: list[_Ready | Result]) -> list[_Ready | Result]:
        """Give the documents their encoder states. One that is longer than a group is left to go in pieces."""
        members = {i: item for i, item in enumerate(group) if isinstance(item, _Ready) and _size(item) <= _GROUP_TOKENS}
        if not members:
            return group
        features, device = [item.prepared.features for item in members.values()], self._model.device
        ids, windows = torch.cat([f.input_ids for f in features]), torch.cat([f.tokens_per_window for f in features])
        try:
            states = self._model.encode(ids.to(device), windows.to(device)).split([len(f.input_ids) for f in features])
        except torch.OutOfMemoryError:
            return group  # each will try alone
        for (index, item), own, encoded in zip(members.items(), features, states, strict=True):
            group[index] = replace(item, prepared=replace(item.prepared, features=replace(own, encoder_states=encoded)))
        return group

    def _read_ahead(self, items: Iterable[Document | Result]) -> Iterator[_Ready | Result]:
        with ThreadPoolExecutor(1) as reader:
            pending: deque[Future[_Ready | Result]] = deque()
            for item in items:
                pending.append(reader.submit(self._read, item))
                if len(pending) > _READ_AHEAD:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

    def label_all(self, items: Iterable[Document | Result], scores: bool = False) -> Iterator[Result]:
        """A result for each item, in order. One that is a result already passes through."""
        if not self._grouped:
            yield from (self.label(item, scores) if isinstance(item, Document) else item for item in items)
            return
        group: list[_Ready | Result] = []
        for item in self._read_ahead(items):
            group.append(item)
            if sum(map(_size, group)) >= _GROUP_TOKENS:
                yield from (self._finish(member, scores) for member in self._encode_together(group))
                group = []
        yield from (self._finish(member, scores) for member in self._encode_together(group))


def _size(item: _Ready | Result) -> int:
    """A finished result counts too, so that a group does not hold back any number of them."""
    return len(item.prepared.features.input_ids) if isinstance(item, _Ready) else _GROUP_TOKENS // _READ_AHEAD


def _documents(items: Iterable[Any], columns: Columns) -> Iterator[Document]:
    for item in items:
        if isinstance(item, os.PathLike):
            yield from read_path(Path(item), columns)
        else:
            yield row_document(item, columns)


def load(
    model: str | Path = "bundled",
    *,
    device: str | torch.device | None = None,
    precision: str = "auto",
    convention: str = DEFAULT_CONVENTION,
    ocr: bool = False,
) -> Labeller:
    """Load `bundled`, a checkpoint's folder or a Hub repository, on a GPU if there is one.

    Args:
        precision: The encoder's: "fp32", "bf16", "int8", or "auto" for the fastest that the hardware has.
        convention: "build" gives the roles as the BUILD corpus uses them. A model with one head has only its own.
        ocr: Read the pages of a PDF that have no text, and pictures.
    """
    if convention not in (DEFAULT_CONVENTION, BUILD_CONVENTION):
        raise UserError(
            f"convention {convention!r} is not available; choose {DEFAULT_CONVENTION} or {BUILD_CONVENTION}"
        )
    chosen, checkpoint = choose_device(device), load_checkpoint(model)
    precision = choose_precision(precision, chosen, checkpoint.model.encoder.config)
    return Labeller(checkpoint, chosen, precision, convention, ocr)
