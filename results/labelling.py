"""The one path from a text to its result, shared by the pipeline, the command, the demo and the scorer."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import torch

from gnnrr.data_collator import GraphCollator
from gnnrr.law.heading.case import describe_case, heading_end
from gnnrr.law.mentions import as_entities
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.network.batch import Batch
from gnnrr.network.features import DocumentEncoder, DocumentFeatures
from gnnrr.network.network import Network
from gnnrr.results.findings import DIGITS, Findings, extra_heads, find
from gnnrr.results.order import find_order
from gnnrr.results.types import Problem, Result, ResultSentence, Segment
from gnnrr.text.layout import Layout
from gnnrr.text.legacy_fonts import legacy_passages
from gnnrr.text.normalising import Span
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


def _legacy_warnings(passages: Sequence[Span], rows: Sequence[ResultSentence], text: str) -> list[Problem]:
    if not (passages and rows):
        return []
    places = []
    for start, _ in passages[:5]:
        row = rows[max(bisect_right(rows, start, key=lambda row: row["start"]) - 1, 0)]
        place = f"¶ {row['paragraph']}" if row["paragraph"] else f"character {start}"
        opening = " ".join(text[start : start + 20].split())
        places.append(f"{place} (“{opening}…”)")
    more = f" and {len(passages) - 5} more" if len(passages) > 5 else ""
    message = f"{', '.join(places)}{more}: this seems to be in a legacy Indian font, such as Kruti Dev"
    return [{"code": "not_english", "message": f"{message}; read it in the original, and do not trust its roles"}]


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


def _part_warnings(parts: Sequence[Part]) -> list[Problem]:
    if (count := sum(part.is_judgment for part in parts)) < 2:
        return []
    message = f"it seems to hold {count} judgments; the case, outcome and holding are the first's, so split the file"
    return [{"code": "several_judgments", "message": message}]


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
    if document.layout.is_cut_short:  # the decision is on the pages that are missing
        found.outcome = None
        found.stating = []
    rows = _rows(prepared, found, model.config.roles, scores)
    default_rows: list[ResultSentence] = [
        {**row, "role": role} for row, role in zip(rows, found.default_roles, strict=True)
    ]
    legacy = legacy_passages(text)
    holding = [held for held in found.holding if not any(a < held["end"] and held["start"] < b for a, b in legacy)]
    parts = parts_of(text)
    end = heading_end(text, document.spans, found.default_roles)
    answers: Result = {"answers": found.answers} if found.answers else {}
    return {
        "case": describe_case(text, end, parts[0].end, reading.document.mentions or (), document.layout.furniture),
        "outcome": found.outcome,
        "holding": holding,
        "order": find_order(text, default_rows, found.stating),
        "precedents": found.precedents,
        **answers,
        "text": text,
        "sentences": rows,
        "segments": segments_of(rows),
        "entities": as_entities(found.entities, text),
        "page_starts": list(document.layout.page_starts) if document.layout.page_starts else None,
        "warnings": (language_warnings(text) or _legacy_warnings(legacy, rows, text)) + _part_warnings(parts),
    }
