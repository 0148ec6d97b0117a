"""What the released checkpoints found after the network: quotations by rule, and the brief by small linear models."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gnnrr.law.authorities.linking import listed, resolve_authorities, sentences_citing
from gnnrr.law.roles import DEFAULT_CONVENTION, ROLES
from gnnrr.law.sides import LINK_TYPES
from gnnrr.migrations.checkpoints.decision import find_outcome
from gnnrr.migrations.checkpoints.holding import find_holding
from gnnrr.migrations.checkpoints.operative import disposing
from gnnrr.migrations.checkpoints.quotations import locate
from gnnrr.migrations.checkpoints.reading import BriefReading
from gnnrr.migrations.checkpoints.treatment import decide, treatment_features
from gnnrr.network.batch import Reading
from gnnrr.results.findings import Findings, body_of, case_of, predicted_roles

_SET_ASIDE, _SURELY_SET_ASIDE = ("distinguished", "disapproved"), 0.5
_RELIED, _NOT_RELIED = ROLES.index("PRE_RELIED"), ROLES.index("PRE_NOT_RELIED")


def _mark_set_aside(found: Findings, mentions: Sequence[Sequence[int]]) -> None:
    """Make the roles agree with the treatments, in place."""
    named: dict[int, float] = {}  # how surely all the cases that a sentence names are set aside
    for item, places in zip(found.precedents, mentions, strict=True):
        sure = (item["confidence"] or 0.0) if item["treatment"] in _SET_ASIDE else 0.0
        named |= {index: min(named.get(index, 1.0), sure) for index in places}
    sure = 0.0
    for index, chances in enumerate(found.roles.probabilities.numpy()):
        sure = sure if found.quoted[index] else named.get(index, sure)
        if chances[_RELIED] + chances[_NOT_RELIED] < round(chances[found.roles.path[index]], 5) - 1e-4:
            sure = 0.0
        elif sure >= _SURELY_SET_ASIDE:
            found.roles.path[index] = _NOT_RELIED
            chances[[_RELIED, _NOT_RELIED]] += np.array([-sure, sure]) * chances[_RELIED]


def released_findings(model: Any, reading: Reading, convention: str) -> Findings:
    document, layout = reading.document, reading.document.layout
    text, spans, mentions = document.text, document.spans, document.mentions or ()
    roles = predicted_roles(model, reading, convention)
    default = roles if convention == DEFAULT_CONVENTION else predicted_roles(model, reading, DEFAULT_CONVENTION)
    names = [model.config.roles[index] for index in default.path]
    paragraphs, quoted = locate(text, spans, layout.block_quotes, layout.quotations)
    end, last = body_of(document, names)
    case, starts = case_of(document, (end, last)), [start for start, _ in spans]
    flags = list(zip(starts, quoted, strict=True))
    entities, cases = resolve_authorities(text, mentions, flags, layout.footnotes, case["title"], end, LINK_TYPES)
    entities = entities if document.cases is None else list(mentions)
    found = Findings(roles, names, paragraphs, quoted, entities, listed(cases, spans), case)
    sentences = zip(spans, names, quoted, strict=True)
    rows: Any = [{"start": a, "end": b, "text": text[a:b], "role": r, "quoted": q} for (a, b), r, q in sentences]
    if not model.config.brief_heads:
        found.stating = disposing(rows, None)
        return found

    def fitted(name: str) -> Any:
        weights = getattr(model, name).weights.cpu().double().numpy()
        return lambda features: features @ weights[:-1] + weights[-1]

    chances = default.probabilities.numpy()
    own = np.array([not is_quoted and end <= start < last for start, is_quoted in flags]) & (chances[:, 0] < 0.5)
    brief = BriefReading(rows, chances, model.brief_head["classifier"](reading.joined).cpu().double().numpy(), own)
    citing = [sentences_citing(case, starts) for case in cases]
    if cases and model.treatment_head.weights.any():
        for item, treated in zip(found.precedents, treatment_features(brief, citing), strict=True):
            treatment, confidence = decide(fitted("treatment_head")(treated.features))
            item["start"], item["end"] = spans[treated.against_it if treatment in _SET_ASIDE else treated.for_it]
            item["treatment"], item["confidence"] = treatment, round(confidence, 5)
    found.outcome = find_outcome(brief, fitted("outcome_head")) if model.outcome_head.weights.any() else None
    found.stating = disposing(rows, found.outcome)
    found.holding = find_holding(brief, fitted("holding_head"))
    if convention == DEFAULT_CONVENTION or not model.conventions:
        _mark_set_aside(found, citing)
    return found
