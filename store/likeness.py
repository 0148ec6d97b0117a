"""The question that a judgment stands for in `--like`: its most telling words, and its meaning."""

import math
import os
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from gnnrr.readers.errors import InputError, UserError
from gnnrr.store.conditions import Query
from gnnrr.store.database import Database, storable
from gnnrr.store.meaning import Encoder, Vectors, unit, unpacked
from gnnrr.store.ranking import Words
from gnnrr.store.words import Question, Term, Wanted, forms_of, telling_words

_CANDIDATES, _TERMS, _SENTENCES = 150, 20, 12


@dataclass(frozen=True)
class Likeness:
    question: Question
    vector: Vectors | None
    itself: list[int]  # its keys in the store


def _read(path: Path, encoding: str | None) -> tuple[list[str], str | None]:
    """Return a file's sentences, and its digest."""
    from gnnrr.readers.corpora import InputOptions
    from gnnrr.readers.inputs import read_file
    from gnnrr.text.sentences import split_sentences

    documents = list(islice(read_file(path, path.name, InputOptions(encoding=encoding)), 2))
    if len(documents) != 1:
        raise UserError(f"{path}: --like takes one judgment, and it holds {'several' if documents else 'none'}")
    try:
        text = documents[0].read().text
    except InputError as error:
        raise UserError(f"{path}: {error}") from None
    return [text[start:end] for start, end in split_sentences(text)], documents[0].sha256


def _stored_key(store: Database, query: Query) -> int | None:
    rows = store.run("SELECT key FROM judgments WHERE key = ? OR id = ?", (query.like_key, storable(query.like)))
    if len(rows) > 1:
        raise UserError(f"{store.path}: {len(rows)} judgments have the id {query.like!r}; give --like its file")
    return rows[0][0] if rows else None


def _terms(words: Words, sentences: list[str], itself: list[int]) -> list[Term]:
    """Choose by TF-IDF, among the words that another judgment has."""
    counts = Counter(telling_words("\n".join(sentences)))
    spelling = {Term(word).forms[0]: word for word, _ in reversed(counts.most_common(_CANDIDATES))}
    having = {word: words.having(Term(word)) for word in spelling.values()}
    shared = (word for word, mask in having.items() if (mask & ~words.mask(itself)).any())
    best = sorted(shared, key=lambda word: -math.log1p(counts[word]) * words.rarity(having[word]))
    return list(map(Term, best[:_TERMS]))


def _vector(sentences: list[str], terms: list[Term], encoder: Encoder) -> Vectors:
    """With no roles to go by, take the sentences that have the most of the telling words."""
    forms = {term.forms[0] for term in terms}
    richest = sorted(sentences, key=lambda sentence: -len(forms.intersection(forms_of(sentence))))[:_SENTENCES]
    return unit(np.mean([encoder(sentence) for sentence in richest or [""]], 0))


def likeness(words: Words, query: Query, encoder: Encoder | None) -> Likeness:
    store, blob = words.store, None
    if (key := _stored_key(store, query)) is not None:
        sentences = [text or "" for (text,) in store.run("SELECT text FROM sentences WHERE judgment = ?", (key,))]
        digest = store.value("SELECT sha256 FROM results WHERE key = ?", (key,))
        blob = store.value("SELECT vector FROM vectors WHERE judgment = ?", (key,))
    elif query.like and os.path.isfile(query.like):  # noqa: PTH113 (it raises nothing for a name that cannot be one)
        sentences, digest = _read(Path(query.like), query.encoding)
    else:
        raise UserError(
            f"{store.path}: --like {query.like or query.like_key} is neither a judgment's id in it nor a file"
        )
    itself = [one for (one,) in store.run("SELECT key FROM results WHERE key = ? OR sha256 = ?", (key, digest or None))]
    terms = _terms(words, sentences, itself)
    vector = unpacked(blob)[0] if blob else _vector(sentences, terms, encoder) if encoder else None
    return Likeness(Question([Wanted((term,)) for term in terms], [], ""), vector, itself)
