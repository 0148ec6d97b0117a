"""Have a teacher label judgments that have no labels, so that a smaller model can learn all its heads from them."""

import json
import logging
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tqdm.auto import tqdm

import gnnrr
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.readers.corpora import InputOptions
from gnnrr.readers.document import Document, sha256_of
from gnnrr.readers.errors import InputError, UserError
from gnnrr.readers.inputs import read_path
from gnnrr.results.types import Result
from gnnrr.text.sentences import split_sentences
from gnnrr.text.spans import Sentence
from gnnrr.training.corpora.entities import EntityText
from gnnrr.training.corpora.gathering import Corpus
from gnnrr.training.corpora.labelled import LabelledDocument
from gnnrr.training.corpora.splits import describe, duplicate_groups
from gnnrr.training.teaching import as_labels
from gnnrr.writers.atomic import atomic_file

logger = logging.getLogger(__name__)

_SENTENCES_TAGGED = 12  # of each judgment. The tagger runs many epochs, so it cannot afford them all.


def _sentences(document: Document) -> list[str]:
    try:
        text = document.read().text
    except InputError as error:
        raise UserError(f"{document.name}: {error}") from None
    return [text[start:end] for start, end in split_sentences(text)]


def _new(documents: list[Document], corpus: Corpus) -> list[Document]:
    """Leave out one that repeats a labelled judgment: it would teach a held-out one, or contradict better labels."""
    labelled = [document.strings for document in (*corpus.train, *corpus.held_out)]
    groups = duplicate_groups([*labelled, *map(_sentences, documents)])
    new = sorted(index for group in groups if group[0] >= len(labelled) for index in group)
    return [documents[index - len(labelled)] for index in new]


def _results(
    documents: list[Document], teacher: str, conventions: list[str], cache: Path
) -> Iterator[tuple[Result, str]]:
    """Yield each judgment's result and convention; the conventions take turns. Results are cached, for `--resume`."""
    labellers = {convention: gnnrr.load(teacher, convention=convention) for convention in conventions}
    cache.mkdir(parents=True, exist_ok=True)
    for number, document in enumerate(tqdm(documents, "labelling", unit="document", disable=None)):
        convention = conventions[number % len(conventions)]
        labeller = labellers[convention]
        file = cache / f"{sha256_of(f'{labeller.name} {document.sha256}')[:32]}.json"
        if not file.exists():
            result = labeller.label(document)
            if "error" in result:
                raise UserError(result["error"]["message"])
            with atomic_file(file) as temporary:
                temporary.write_text(json.dumps(result))
        yield json.loads(file.read_text()), convention


def _as_document(result: Result, convention: str) -> LabelledDocument:
    sentences = [Sentence(row["start"], row["end"], role=row["role"]) for row in result["sentences"]]
    parts = (part for name, part in as_labels(result).items() if name != "entities")
    fields = {key: value for part in parts for key, value in part.items()}
    spans = [(sentence.start, sentence.end) for sentence in sentences]
    return LabelledDocument(str(result["id"]), result["text"], sentences, "", convention, fields=fields, numbered=spans)


def _entity_texts(result: Result) -> Iterator[EntityText]:
    """Yield a sample of the sentences that have entities, and cut none."""
    tagged = []
    for row in result["sentences"]:
        start, end = row["start"], row["end"]
        touching = [one for one in result["entities"] if one["start"] < end and start < one["end"]]
        if touching and all(start <= one["start"] and one["end"] <= end for one in touching):
            entities = [(one["start"] - start, one["end"] - start, one["type"]) for one in touching]
            tagged.append(EntityText(str(result["id"]), result["text"][start:end], entities))
    yield from random.Random(result["text"]).sample(tagged, min(_SENTENCES_TAGGED, len(tagged)))


def distilled(
    corpus: Corpus, path: Path, teacher: str, cache: Path, encoding: str | None
) -> tuple[Corpus, list[EntityText]]:
    """Return the corpus with the file's new judgments to train on too, and texts for the tagger."""
    documents = list(read_path(path, InputOptions(encoding=encoding)))
    new = _new(documents, corpus)
    logger.info("%s labels %d new judgments, of %d", teacher, len(new), len(documents))
    turns = [DEFAULT_CONVENTION, *corpus.files]  # the default one comes twice
    results = list(_results(new, teacher, turns, cache / "teacher"))
    added = [_as_document(result, convention) for result, convention in results]
    file = describe(path, added) | {"model_labelled": True}
    corpus = replace(corpus, train=corpus.train + added, more_files=[*corpus.more_files, file])
    return corpus, [text for result, _ in results for text in _entity_texts(result)]
