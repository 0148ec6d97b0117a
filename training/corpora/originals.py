"""Labelled judgments read again from their own files, as a user's would be, with the roles carried over."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.errors import InputError, UserError
from gnnrr.readers.inputs import read_path
from gnnrr.text.sentences import split_sentences
from gnnrr.text.spans import Sentence
from gnnrr.training.corpora.labelled import LabelledDocument
from gnnrr.training.evaluation.alignment import Alignment
from gnnrr.training.evaluation.gold import covering


def _from_file(document: LabelledDocument, file: Path) -> LabelledDocument:
    """A sentence that the labelled text does not have is left out."""
    try:
        content = next(read_path(file, InputOptions())).read()
    except InputError as error:
        raise UserError(f"{file}: {error}") from None
    alignment = Alignment(content.text, document.text)
    spans = split_sentences(content.text)
    labelled = zip(spans, covering([alignment(*span) for span in spans], document.sentences), strict=True)
    sentences = [Sentence(*span, role=document.sentences[index].role) for span, index in labelled if index is not None]
    if 2 * len(sentences) <= len(spans):
        raise UserError(f"{file}: it is not the text of document {document.id}")
    return replace(document, text=content.text, sentences=sentences, layout=content.layout, fields={}, numbered=())


def from_originals(documents: Sequence[LabelledDocument], folder: Path) -> Iterator[tuple[int, LabelledDocument]]:
    """Yield the index of each document whose id is the name of a file in `folder`, and its reading from there."""
    if not folder.is_dir():
        raise UserError(f"{folder}: no such folder")
    files = {file.stem: file for file in sorted(folder.iterdir())}
    for index, document in enumerate(documents):
        if document.id in files and any(document.roles):
            yield index, _from_file(document, files[document.id])
