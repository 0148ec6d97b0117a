"""From the heads' answers to a result's fields. A rule here may narrow a head's choice, and never makes one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch

from gnnrr.law.authorities.linking import listed
from gnnrr.law.heading.case import heading_end
from gnnrr.law.mentions import Mention
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.network.batch import Reading
from gnnrr.network.heads.base import among
from gnnrr.network.heads.known import BUILT_IN
from gnnrr.network.heads.outcome import NO_DECISION
from gnnrr.network.heads.role import Roles
from gnnrr.network.heads.verdicts import Verdict
from gnnrr.network.network import Network
from gnnrr.results.places import paragraphs_of
from gnnrr.results.types import Held, Outcome, Precedent
from gnnrr.text.normalising import Span
from gnnrr.text.structure import parts_of

DIGITS = 5  # of a probability
_NEVER_HELD = ("PREAMBLE", "NONE", "FAC", "RLC", "ARG_PETITIONER", "ARG_RESPONDENT")


@dataclass
class Findings:
    """All that a model says of one judgment."""

    roles: Roles  # in the convention that was asked for
    default_roles: list[str]  # which the order is read from, so that it is the same in every convention
    paragraphs: list[str | None]
    quoted: list[bool]
    entities: Sequence[Mention]
    precedents: list[Precedent]
    outcome: Outcome | None = None
    stating: list[int] = field(default_factory=list)  # the starts of the sentences that state the outcome
    holding: list[Held] = field(default_factory=list)
    answers: dict[str, object] = field(default_factory=dict)  # of heads that a result has no field for


def predicted_roles(model: Network, reading: Reading, convention: str) -> Roles:
    reading = replace(reading, document=replace(reading.document, convention=convention))
    return model.heads["role"].predict(model.heads["role"](reading), reading.document)


def _own_words(reading: Reading, roles: Sequence[str], quoted: Sequence[bool]) -> torch.Tensor:
    """Mark the sentences of the first judgment's body that are not quoted."""
    document = reading.document
    first = heading_end(document.text, document.spans, roles)
    last = parts_of(document.text)[0].end
    sentences = zip(document.spans, roles, quoted, strict=True)
    return torch.tensor(
        [first <= start < last and role != "PREAMBLE" and not is_quoted for (start, _), role, is_quoted in sentences]
    )


def _outcome(verdict: Verdict, spans: Sequence[Span]) -> Outcome | None:
    if verdict.best == NO_DECISION:
        return None
    start, end = spans[verdict.sentence]
    return {"label": verdict.label, "confidence": round(verdict.confidence, DIGITS), "start": start, "end": end}


def find(model: Network, reading: Reading, convention: str) -> Findings:
    """Run every head that the model has."""
    document = reading.document
    spans = document.spans
    heads = model.heads
    roles = predicted_roles(model, reading, convention)
    default = roles if convention == DEFAULT_CONVENTION else predicted_roles(model, reading, DEFAULT_CONVENTION)
    names = [model.config.roles[index] for index in default.path]
    quoted = heads["quoted"].predict(heads["quoted"](reading), document) if "quoted" in heads else document.marked
    paragraphs = paragraphs_of(document.text, spans, quoted)
    found = Findings(roles, names, paragraphs, quoted, document.mentions or (), listed(document.cases or (), spans))

    own_words = _own_words(reading, names, quoted)
    if "outcome" in heads and own_words.any():
        found.outcome = _outcome(heads["outcome"].predict(among(heads["outcome"](reading), own_words), document), spans)
    found.stating = [found.outcome["start"]] if found.outcome and found.outcome["label"] else []
    reasoning = own_words & torch.tensor([role not in _NEVER_HELD for role in names])
    if "holding" in heads and reasoning.any():
        for index, share in heads["holding"].predict(among(heads["holding"](reading), reasoning), document).items():
            found.holding.append({"start": spans[index][0], "end": spans[index][1], "confidence": round(share, DIGITS)})
    if "treatment" in heads:
        verdicts = heads["treatment"].predict(heads["treatment"](reading), document)
        for precedent, verdict in zip(found.precedents, verdicts, strict=True):
            precedent["treatment"] = verdict.label
            precedent["confidence"] = round(verdict.confidence, DIGITS)
            precedent["start"], precedent["end"] = spans[verdict.sentence]
    for name in extra_heads(model):
        found.answers[name] = heads[name].predict(heads[name](reading), document)
    return found


def extra_heads(model: Network) -> list[str]:
    """Go by name: remote code imports the pipeline and the model apart, each with its own classes."""
    return [name for name in model.heads if name not in {head.name for head in BUILT_IN}]
