"""The one path from a text to its result, shared by the pipeline, the command, the demo and the scorer."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import torch

from gnnrr.network.features import DocumentFeatures
from gnnrr.results.types import Result
from gnnrr.text.normalising import Span, normalise
from gnnrr.text.paragraphs import find_paragraphs
from gnnrr.text.quotations import Quotations
from gnnrr.text.sentences import split_sentences
from gnnrr.text.spans import Sentence

_COMMON_WORDS = frozenset("the of and to in is that was by for it be as with not this has".split())


def language_warnings(text: str) -> list[dict[str, str]]:
    """Another script, or Latin letters without English's commonest words, as a legacy Indic font gives."""
    sample = text[:: max(1, len(text) // 20_000)]
    letters = [character for character in sample if character.isalpha()]
    words = re.findall(r"[^\W\d_]{2,}", text[:200_000].lower())
    foreign_script = sum(letter > "\u024f" for letter in letters) > 0.3 * len(letters)
    foreign_words = len(words) >= 30 and sum(word in _COMMON_WORDS for word in words) < 0.05 * len(words)
    if not (foreign_script or foreign_words):
        return []
    message = "much of the text is not English, the only language the model knows; its roles are not to be trusted"
    return [{"code": "not_english", "message": message}]


def locate(text: str, spans: Sequence[Span], block_quotes: Sequence[Span] = ()) -> list[tuple[str | None, bool]]:
    """Each sentence's paragraph number, and whether it is quoted.

    Each depends on the other: quoted numbers are not the court's, and the court's next number ends a quotation.
    """
    normal = normalise(text)
    flat = normal.flat
    sentences = [flat[start:end].strip() for start, end in normal.from_original(spans).tolist()]
    quotations = Quotations(text, spans, sentences, block_quotes)
    paragraphs = find_paragraphs(sentences, quotations.flags())
    number, places = None, []
    for index, quoted in enumerate(quotations.flags(list(paragraphs))):
        number = paragraphs.get(index, number)
        places.append((number, quoted))
    return places


def segments_of(sentences: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    runs = (list(run) for _, run in groupby(sentences, key=lambda sentence: sentence["role"]))
    return [{"start": run[0]["start"], "end": max(s["end"] for s in run), "role": run[0]["role"]} for run in runs]


@dataclass(frozen=True)
class Prepared:
    """All that can be done for a document before the model runs."""

    sentences: Sequence[Sentence]
    features: DocumentFeatures


def prepare(
    processor: Any, text: str, sentences: Sequence[Sentence] | None = None, mentions: Sequence[Any] | None = None
) -> Prepared:
    if sentences is None:
        sentences = [Sentence(*span) for span in split_sentences(text)]
    return Prepared(sentences, processor.encode(text, [vars(sentence) for sentence in sentences], mentions))


@torch.no_grad()
def label_prepared(
    model: Any,
    processor: Any,
    prepared: Prepared,
    *,
    scores: bool = False,
    page_starts: Sequence[int] | None = None,
    block_quotes: Sequence[Span] = (),
) -> Result:
    """Label one document by itself, so that nothing else in a batch can change its last digit."""
    text, sentences, batch = prepared.features.text, prepared.sentences, processor.collator([prepared.features])
    outputs = model(**{k: v.to(model.device) if isinstance(v, torch.Tensor) else v for k, v in batch.items()})
    roles, marginals = model.config.roles, model.role_crf.marginals(outputs.logits).tolist()
    places = locate(text, [(sentence.start, sentence.end) for sentence in sentences], block_quotes)

    rows = []
    for sentence, role, chances, (paragraph, quoted) in zip(
        sentences, outputs.predictions[0], marginals, places, strict=True
    ):
        row = {} if sentence.id is None else {"id": sentence.id}
        row |= {
            "start": sentence.start,
            "end": sentence.end,
            "text": text[sentence.start : sentence.end],
            "role": roles[role],
            "confidence": round(chances[role], 5),
            "page": bisect_right(page_starts, sentence.start) if page_starts else None,
            "paragraph": paragraph,
            "quoted": quoted,
        }
        if scores:
            row["scores"] = {name: round(chance, 5) for name, chance in zip(roles, chances, strict=True)}
        rows.append(row)
    entities = [
        {"start": m.start, "end": m.end, "text": text[m.start : m.end], "type": m.type, "keys": list(m.keys)}
        for m in outputs.mentions[0]
    ]
    return {
        "text": text,
        "sentences": rows,
        "segments": segments_of(rows),
        "entities": entities,
        "warnings": language_warnings(text),
    }
