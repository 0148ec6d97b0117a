"""The one path from a text to its result, shared by the pipeline, the command, the demo and the scorer."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
import torch

from gnnrr.law.authorities.cases import CitedCase
from gnnrr.law.heading.case import describe_case, heading_end
from gnnrr.law.mentions import Mention
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.network.features import DocumentFeatures
from gnnrr.results.authorities import as_entities, resolve_authorities
from gnnrr.results.findings import findings, mark_set_aside
from gnnrr.results.places import locate
from gnnrr.results.reading import Reading
from gnnrr.results.types import Case, Footnote, Problem, Result, ResultSentence, Segment
from gnnrr.text.normalising import Span, normalise
from gnnrr.text.sentences import split_sentences
from gnnrr.text.spans import Sentence
from gnnrr.text.structure import Part, parts_of

_COMMON_WORDS = frozenset("the of and to in is that was by for it be as with not this has".split())


def language_warnings(text: str) -> list[Problem]:
    """Another script, or Latin letters without English's commonest words, as a legacy Indic font gives."""
    sample = text[:: max(1, len(text) // 4_000)]
    letters = [character for character in sample if character.isalpha()]
    words = re.findall(r"[^\W\d_]{2,}", text[:200_000].lower())
    foreign_script = sum(letter > "\u024f" for letter in letters) > 0.3 * len(letters)
    foreign_words = len(words) >= 30 and sum(word in _COMMON_WORDS for word in words) < 0.05 * len(words)
    if not (foreign_script or foreign_words):
        return []
    message = "much of the text is not English, the only language the model knows; its roles are not to be trusted"
    return [{"code": "not_english", "message": message}]


def segments_of(sentences: Sequence[ResultSentence]) -> list[Segment]:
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


@dataclass(frozen=True)
class Layout:
    """What a judgment's file says about its text."""

    page_starts: Sequence[int] | None = None
    block_quotes: Sequence[Span] = ()
    footnotes: Sequence[Footnote] = ()
    furniture: Sequence[str] = ()
    quotations: Sequence[Span] = ()


@dataclass(frozen=True)
class Analysis:
    """All that the network and the rules make of a judgment."""

    rows: list[ResultSentence]
    parts: list[Part]
    case: Case
    entities: Sequence[Mention]
    cases: list[CitedCase]
    reading: Reading | None  # None from a model without the brief's heads


def _first_party(text: str, mentions: Sequence[Mention], kind: str, end: int) -> str | None:
    return next((" ".join(text[m.start : m.end].split()) for m in mentions if m.type == kind and m.end <= end), None)


@torch.no_grad()
def analyse(
    model: Any,
    processor: Any,
    prepared: Prepared,
    layout: Layout,
    scores: bool = False,
    convention: str = DEFAULT_CONVENTION,
) -> Analysis:
    """One document by itself, so that nothing else in a batch can change its last digit."""
    features, sentences = replace(prepared.features, labels=None, marks=None), prepared.sentences
    text, device = features.text, model.role_classifier.weight.device
    batch = {
        name: value.to(device) if isinstance(value, torch.Tensor) else value
        for name, value in processor.collator([features]).items()
    }
    outputs = model.classify(**batch | {"convention": convention})
    head, logits, lengths = model.role_head(convention), outputs.logits, batch["sentences_per_document"]
    usual = chances = head.role_crf.marginals(logits).numpy()
    if head is not model:  # the brief always reads the default convention's roles
        usual = model.role_crf.marginals(model.role_scores(outputs.joined, outputs.cues, lengths)).numpy()
    (path,) = head.role_crf.best_paths(logits, lengths)
    roles, (mentions,) = model.config.roles, outputs.mentions

    normal, parts = normalise(text), parts_of(text)
    places = locate(
        text,
        [(sentence.start, sentence.end) for sentence in sentences],
        layout.block_quotes,
        layout.quotations,
        normal,
        parts,
    )
    rows: list[ResultSentence] = []
    for sentence, role, own, (paragraph, quoted) in zip(sentences, path, chances.tolist(), places, strict=True):
        row: Any = {} if sentence.id is None else {"id": sentence.id}
        row |= {
            "start": sentence.start,
            "end": sentence.end,
            "text": text[sentence.start : sentence.end],
            "role": roles[role],
            "confidence": round(own[role], 5),
            "page": bisect_right(layout.page_starts, sentence.start) if layout.page_starts else None,
            "paragraph": paragraph,
            "quoted": quoted,
        }
        if scores:
            row["scores"] = {name: round(chance, 5) for name, chance in zip(roles, own, strict=True)}
        rows.append(row)

    end, last = heading_end(text, rows), parts[0].end
    parties = [_first_party(text, mentions, side, end) for side in ("PETITIONER", "RESPONDENT")]
    case = describe_case(text, end, last, parties, layout.furniture)
    entities, cases = resolve_authorities(normal, mentions, rows, layout.footnotes, case["title"], end)
    reading = None
    if outputs.brief_logits is not None:
        spoken = [not row["quoted"] and end <= row["start"] < last for row in rows]
        by_court = np.array(spoken) & (usual[:, roles.index("PREAMBLE")] < 0.5)
        reading = Reading(rows, usual, outputs.brief_logits.double().cpu().numpy(), by_court)
    return Analysis(rows, parts, case, entities if prepared.features.mentions is None else mentions, cases, reading)


def _part_warnings(parts: Sequence[Part]) -> list[Problem]:
    if (count := sum(part.is_judgment for part in parts)) < 2:
        return []
    message = f"it seems to hold {count} judgments; the case, outcome and holding are the first's, so split the file"
    return [{"code": "several_judgments", "message": message}]


def label_prepared(
    model: Any, processor: Any, prepared: Prepared, layout: Layout | None = None, **options: Any
) -> Result:
    """`options` are `analyse`'s."""
    text, found = prepared.features.text, analyse(model, processor, prepared, layout or Layout(), **options)
    answers = findings(model, found.reading, found.cases, found.rows)
    if found.reading and model.role_head(options.get("convention", DEFAULT_CONVENTION)) is model:
        mark_set_aside(found.reading, found.cases, answers["precedents"])
    return {
        "case": found.case,
        **answers,
        "text": text,
        "sentences": found.rows,
        "segments": segments_of(found.rows),
        "entities": as_entities(found.entities, text),
        "page_starts": list(layout.page_starts) if layout and layout.page_starts else None,
        "warnings": language_warnings(text) + _part_warnings(found.parts),
    }
