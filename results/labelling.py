"""The one path from a text to its result, shared by the pipeline, the command, the demo and the scorer."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import torch

from gnnrr.data_collator import GraphCollator
from gnnrr.law.mentions import as_entities
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.network.batch import Batch
from gnnrr.network.features import DocumentEncoder, DocumentFeatures
from gnnrr.network.network import Network
from gnnrr.results.by_roles import brief_by_roles, holding_by_roles
from gnnrr.results.findings import DIGITS, Findings, extra_heads, find
from gnnrr.results.order import find_order
from gnnrr.results.types import Held, Result, ResultSentence, Segment
from gnnrr.results.warnings import (
    decision_warnings,
    language_warnings,
    legacy_warnings,
    opinion_warnings,
    part_warnings,
)
from gnnrr.text.layout import Layout
from gnnrr.text.legacy_fonts import legacy_passages
from gnnrr.text.normalising import Span
from gnnrr.text.sentences import split_sentences
from gnnrr.text.spans import Sentence
from gnnrr.text.structure import parts_of


def segments_of(sentences: Sequence[ResultSentence]) -> list[Segment]:
    runs = (list(run) for _, run in groupby(sentences, key=lambda sentence: sentence["role"]))
    return [{"start": run[0]["start"], "end": max(s["end"] for s in run), "role": run[0]["role"]} for run in runs]


@dataclass(frozen=True)
class Prepared:
    """All that can be done for a document before the model runs."""

    sentences: Sequence[Sentence]
    features: DocumentFeatures


def prepare(
    processor: DocumentEncoder,
    text: str,
    sentences: Sequence[Sentence] | None = None,
    mentions: Sequence | None = None,
    layout: Layout | None = None,
) -> Prepared:
    if sentences is None:
        sentences = [Sentence(*span) for span in split_sentences(text)]
    return Prepared(sentences, processor.encode(text, list(map(vars, sentences)), mentions, layout=layout))


def _rows(prepared: Prepared, found: Findings, roles: Sequence[str], scores: bool) -> list[ResultSentence]:
    page_starts = prepared.features.layout.page_starts
    rows = []
    for index, sentence in enumerate(prepared.sentences):
        role = found.roles.path[index]
        probabilities = [round(probability, DIGITS) for probability in found.roles.probabilities[index].tolist()]
        row: ResultSentence = {
            "start": sentence.start,
            "end": sentence.end,
            "text": prepared.features.text[sentence.start : sentence.end],
            "role": roles[role],
            "confidence": probabilities[role],
            "page": bisect_right(page_starts, sentence.start) if page_starts else None,
            "paragraph": found.paragraphs[index],
            "quoted": found.quoted[index],
        }
        if scores:
            row["scores"] = dict(zip(roles, probabilities, strict=True))
        rows.append(row if sentence.id is None else {"id": sentence.id, **row})
    return rows


def _outside(chosen: Sequence[Held], passages: Sequence[Span]) -> list[Held]:
    return [one for one in chosen if not any(start < one["end"] and one["start"] < end for start, end in passages)]


@torch.no_grad()
def label_prepared(
    model: Network, prepared: Prepared, scores: bool = False, convention: str = DEFAULT_CONVENTION
) -> Result:
    """Label one document by itself, so that nothing else in a batch can change its last digit."""
    document = prepared.features
    text = document.text
    batch = Batch(**GraphCollator(model.config.entity_edges)([document])).to(model.sample_weight.device)
    (reading,) = model.read(batch, extra_heads(model))
    found = getattr(model, "find", find)(model, reading, convention)  # a stored model may bring its own
    rows = _rows(prepared, found, model.config.roles, scores)
    default_rows: list[ResultSentence] = [
        {**row, "role": role} for row, role in zip(rows, found.default_roles, strict=True)
    ]
    legacy = legacy_passages(text)
    foreign = language_warnings(text)
    is_undecided = not foreign and (found.is_undecided or document.layout.is_cut_short)
    is_decision = not (foreign or is_undecided)
    holding = holding_by_roles(default_rows) if found.holding is None else found.holding
    brief = brief_by_roles(default_rows) if found.brief is None else found.brief
    answers: Result = {"answers": found.answers} if found.answers else {}
    return {
        "case": found.case,
        "outcome": found.outcome if is_decision else None,
        "holding": _outside(holding, legacy) if is_decision else [],
        "order": find_order(text, default_rows, found.stating, found.deciding) if is_decision else [],
        "opinions": found.opinions,
        "brief": [] if foreign else _outside(brief, legacy),
        "precedents": found.precedents,
        "overruled": found.overruled,
        **answers,
        "text": text,
        "sentences": rows,
        "segments": segments_of(rows),
        "entities": as_entities(found.entities, text),
        "page_starts": list(document.layout.page_starts) if document.layout.page_starts else None,
        "warnings": [
            *(foreign or legacy_warnings(legacy, rows, text)),
            *part_warnings(parts_of(text)),
            *opinion_warnings(found.opinions),
            *decision_warnings(is_undecided),
        ],
    }
