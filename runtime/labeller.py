"""`gnnrr.load()`: a checkpoint, ready to label texts and files."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypedDict, Unpack, overload

import torch

from gnnrr.law.roles import BUILD_CONVENTION, DEFAULT_CONVENTION, ROLES
from gnnrr.readers.arguments import documents_of, is_one_input, several_inputs
from gnnrr.readers.cores import usable_cores
from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.document import Content, Document
from gnnrr.readers.errors import UserError
from gnnrr.readers.inputs import is_folder
from gnnrr.readers.names import holds_many
from gnnrr.results.labelling import Prepared, label_prepared, prepare
from gnnrr.results.types import RESULT_VERSION, Result
from gnnrr.runtime.devices import choose_device, choose_precision, set_float_precision, torch_threads
from gnnrr.runtime.folders import folder_of, is_bundled
from gnnrr.runtime.int8 import weight_bits
from gnnrr.runtime.lean import Lean, load_lean
from gnnrr.writers.stamp import software_stamp

if TYPE_CHECKING:
    from gnnrr.runtime.checkpoints import Checkpoint

# On a GPU, documents share the encoder's batches up to this many sub-words, while this many more are being read.
_GROUP_TOKENS = 32768
_READ_AHEAD = 16
_ENCODED_AHEAD = 4  # documents, on a CPU
_IMPORTED_IN = os.getpid()


class CallOptions(TypedDict, total=False):
    scores: bool
    text_column: str | None
    id_column: str | None
    encoding: str | None


@dataclass(frozen=True)
class Loading:
    """The arguments of `load`."""

    model: str | Path
    device: str | torch.device | None
    precision: str
    convention: str
    ocr: bool


@dataclass(frozen=True)
class _Ready:
    document: Document
    content: Content
    prepared: Prepared
    states: Callable[[], torch.Tensor] | None = None  # waits for an encoder that has been started


class Labeller:
    """Made by `gnnrr.load()`. `roles` is its label set, and `name` the `model` of its results."""

    def __init__(self, checkpoint: "Checkpoint | Lean", device: torch.device, precision: str, loading: Loading) -> None:
        self._loading = loading
        self._processor = checkpoint.processor
        self._model = checkpoint.model.to(device).eval()
        self.roles = self._model.config.roles
        self.ocr = loading.ocr
        self.convention = loading.convention if self._model.config.conventions else DEFAULT_CONVENTION
        suffix = "" if self.convention == DEFAULT_CONVENTION else f"-{self.convention}"
        self.name = f"{checkpoint.fingerprint()}-{precision}{suffix}"
        self._device = device
        # On a CPU each document is encoded alone, so that its result does not depend on its neighbours.
        self._grouped = device.type != "cpu"
        self._int8 = checkpoint.encoder if isinstance(checkpoint, Lean) else None
        self._threads = 1 if self._int8 else usable_cores()  # int8 has threads of its own
        if not isinstance(checkpoint, Lean):
            set_float_precision(checkpoint.model.encoder, precision)

    def __reduce__(self) -> tuple:
        """Another process loads the same checkpoint for itself."""
        return _unpickled, (self._loading, self.name)

    @overload
    def __call__(self, inputs: str | Mapping, **options: Unpack[CallOptions]) -> Result: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, inputs: os.PathLike | bytes | IO, **options: Unpack[CallOptions]
    ) -> Result | Iterator[Result]: ...
    @overload
    def __call__(self, inputs: list | tuple, **options: Unpack[CallOptions]) -> list[Result]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, inputs: Iterable, **options: Unpack[CallOptions]) -> Iterator[Result]: ...

    def __call__(
        self,
        inputs: object,
        *,
        scores: bool = False,
        text_column: str | None = None,
        id_column: str | None = None,
        encoding: str | None = None,
    ) -> Result | list[Result] | Iterator[Result]:
        """Label judgments. One that cannot be read gives a result with an `error`; it does not raise.

        A string (always a text, never a path), a mapping with `text` or `sentences`, or one judgment's file (as its
        `Path`, its `bytes` or an open file) gives one result. A list or tuple of those gives a list. Another
        iterable, or a folder, a corpus or an archive, gives an iterator that reads and labels as it is asked.
        """
        options = InputOptions(text_column, id_column, self.ocr, encoding=encoding)
        if not is_one_input(inputs):
            documents = documents_of(several_inputs(inputs), options)
            if isinstance(inputs, list | tuple):
                return list(self.label_all(documents, scores))
            return self.label_all(documents, scores, ahead=False)  # the caller's next item may wait on this result
        documents = documents_of([inputs], options)
        if isinstance(inputs, os.PathLike) and (is_folder(Path(inputs)) or holds_many(Path(inputs))):
            return self.label_all(documents, scores)
        first = next(documents)
        results = self.label_all(chain([first], documents), scores)
        return results if first.packed or first.place else next(results)

    def _read(self, item: Document | Result, pool: ThreadPoolExecutor | None = None) -> _Ready | Result:
        """With a `pool`, the encoder is started on it."""
        if not isinstance(item, Document):
            return item
        try:
            content = item.read()
            with torch_threads(self._threads):
                prepared = prepare(self._processor, content.text, content.sentences, content.mentions, content.layout)
                ids, windows = prepared.features.input_ids, prepared.features.tokens_per_window
                early = (
                    self._int8.start(ids, windows, pool) if pool and self._int8 and len(ids) <= _GROUP_TOKENS else None
                )
            return _Ready(item, content, prepared, early)
        except Exception as error:
            return item.failure(error)

    @torch.inference_mode()
    def _finish(self, item: _Ready | Result, scores: bool) -> Result:
        if not isinstance(item, _Ready):
            return item
        document, content = item.document, item.content
        try:
            with torch_threads(self._threads):
                prepared = _encoded(item, item.states()).prepared if item.states else item.prepared
                labelled = label_prepared(self._model, prepared, scores, self.convention)
        except Exception as error:
            return document.failure(error)
        warnings = content.warnings + labelled.pop("warnings")
        own_roles: Result = {} if tuple(self.roles) == ROLES else {"role_set": self.roles}
        encoding: Result = {"encoding": content.encoding} if content.encoding else {}
        return {
            "format_version": RESULT_VERSION,
            "id": document.id,
            "source": document.source,
            "sha256": document.sha256 or "",
            "model": self.name,
            "software": software_stamp(),
            **own_roles,
            **encoding,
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
        features, device = [item.prepared.features for item in members.values()], self._device
        ids, windows = torch.cat([f.input_ids for f in features]), torch.cat([f.tokens_per_window for f in features])
        try:
            states = self._model.encode(ids.to(device), windows.to(device)).split([len(f.input_ids) for f in features])
        except torch.OutOfMemoryError:
            return group  # each will try alone
        for (index, item), own in zip(members.items(), states, strict=True):
            group[index] = _encoded(item, own)
        return group

    def _read_ahead(self, items: Iterable[Document | Result]) -> Iterator[_Ready | Result]:
        with ThreadPoolExecutor(1) as reader:
            pending: deque[Future[_Ready | Result]] = deque()
            for item in items:
                pending.append(reader.submit(self._read, item))
                if len(pending) > _READ_AHEAD:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

    def _overlapped(
        self, items: Iterable[Document | Result], scores: bool, pool: ThreadPoolExecutor
    ) -> Iterator[Result]:
        """The encoder reads the next documents while the rest of the work, which has one core, is done for this one."""
        pending: deque[_Ready | Result] = deque()
        try:
            for item in items:
                pending.append(self._read(item, pool))
                if len(pending) > _ENCODED_AHEAD:
                    yield self._finish(pending.popleft(), scores)
            while pending:
                yield self._finish(pending.popleft(), scores)
        finally:
            pool.shutdown(cancel_futures=True)

    def label_all(
        self, items: Iterable[Document | Result], scores: bool = False, ahead: bool = True
    ) -> Iterator[Result]:
        """A result for each item, in order. One that is a result already passes through."""
        if ahead and self._int8 and self._int8.cores > 1:
            yield from self._overlapped(items, scores, self._int8.helpers())
            return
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


def _encoded(item: _Ready, states: torch.Tensor) -> _Ready:
    features = replace(item.prepared.features, encoder_states=states)
    return replace(item, prepared=replace(item.prepared, features=features))


def _size(item: _Ready | Result) -> int:
    """A finished result counts too, so that a group does not hold back any number of them."""
    return len(item.prepared.features.input_ids) if isinstance(item, _Ready) else _GROUP_TOKENS // _READ_AHEAD


def _unpickled(loading: Loading, name: str) -> Labeller:
    if os.getpid() != _IMPORTED_IN:  # a forked process would wait for ever on its parent's OpenMP threads
        torch.set_num_threads(1)
    return _load_again(loading, name)


@lru_cache(maxsize=1)
def _load_again(loading: Loading, name: str) -> Labeller:
    labeller = load(**vars(loading))
    if labeller.name != name:
        raise UserError(f"model {loading.model}: it is {labeller.name} here, and was {name} where it was first loaded")
    return labeller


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
    if ocr:
        from gnnrr.readers.pdf.ocr import require_engine

        require_engine()

    # oneDNN would keep a plan for each of 1,024 shapes of LSTM input, which seldom come again: 200 MB in a long run.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")

    def open_checkpoint() -> "Checkpoint":
        from gnnrr.runtime.checkpoints import load_checkpoint

        return load_checkpoint(model)

    chosen, folder = choose_device(device), folder_of(model)
    if chosen.type == "cpu" and precision in ("auto", "int8") and weight_bits():
        checkpoint = load_lean(folder if folder.is_dir() else None, open_checkpoint)
    else:
        checkpoint = open_checkpoint()
    model = folder.absolute() if folder.is_dir() and not is_bundled(model) else model
    loading = Loading(model, device, precision, convention, ocr)
    if isinstance(checkpoint, Lean):
        return Labeller(checkpoint, chosen, "int8", loading)
    return Labeller(checkpoint, chosen, choose_precision(precision, chosen, checkpoint.model.encoder.config), loading)
