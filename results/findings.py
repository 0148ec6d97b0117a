"""From the heads' answers to a result's fields. A rule here may narrow a head's choice, and never makes one."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import torch
from torch import Tensor

from gnnrr.law.authorities.linking import listed, sentences_citing
from gnnrr.law.heading.case import describe_case, heading_end
from gnnrr.law.heading.fields import Case
from gnnrr.law.mentions import Mention
from gnnrr.law.roles import DEFAULT_CONVENTION, NOTE_ROLES, OTHERS_WORDS
from gnnrr.network.batch import Reading
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.choice import ChoiceHead
from gnnrr.network.heads.known import BUILT_IN
from gnnrr.network.heads.outcome import NO_DECISION, OutcomeHead
from gnnrr.network.heads.role import Roles
from gnnrr.network.network import Network
from gnnrr.results.opinions import Bench, find_bench
from gnnrr.results.places import paragraphs_of
from gnnrr.results.types import Held, Opinion, Outcome, Overruled, Precedent
from gnnrr.text.headings import is_heading
from gnnrr.text.normalising import Span
from gnnrr.text.structure import parts_of

DIGITS = 5  # of a probability
_NEVER_DECIDING = ("PREAMBLE", "PRE_RELIED", "PRE_NOT_RELIED", *OTHERS_WORDS)
_NEVER_HELD = ("PREAMBLE", "NONE", "FAC", *OTHERS_WORDS)
_MOST_DOUBT = 0.3  # the probability, for a sentence of the holding, that it has one of those roles
_WITHOUT_WINNER = ("interim", "other")


@dataclass
class Findings:
    """All that a model says of one judgment. A holding or a brief is None if it has not learnt those."""

    roles: Roles  # in the convention that was asked for
    default_roles: list[str]  # which the order is read from, so that it is the same in every convention
    paragraphs: list[str | None]
    quoted: list[bool]
    entities: Sequence[Mention]
    precedents: list[Precedent]
    case: Case
    outcome: Outcome | None = None
    is_undecided: bool = False  # the model finds no decision in it
    stating: list[int] = field(default_factory=list)  # the starts of the sentences that state the outcome
    deciding: list[Span] | None = None  # where the order may be, if judges wrote separately
    holding: list[Held] | None = None
    brief: list[Held] | None = None
    opinions: list[Opinion] = field(default_factory=list)
    overruled: list[Overruled] = field(default_factory=list)
    answers: dict[str, object] = field(default_factory=dict)  # of heads that a result has no field for


def predicted_roles(model: Network, reading: Reading, convention: str) -> Roles:
    reading = replace(reading, document=replace(reading.document, convention=convention))
    return model.heads["role"].predict(model.heads["role"](reading), reading.document)


def body_of(document: DocumentFeatures, roles: Sequence[str]) -> Span:
    """Return the span of the first judgment, without its heading."""
    return heading_end(document.text, document.spans, roles), parts_of(document.text)[0].end


def case_of(document: DocumentFeatures, body: Span) -> Case:
    return describe_case(document.text, *body, document.mentions or (), document.layout.furniture)


def extra_heads(model: Network) -> list[str]:
    """Go by name: remote code imports the pipeline and the model apart, each with its own classes."""
    return [name for name in model.heads if name not in {head.name for head in BUILT_IN}]


class _Finder:
    """A mask here has a flag for each sentence."""

    def __init__(self, model: Network, reading: Reading) -> None:
        self.model = model
        self.reading = reading
        self.document = reading.document
        self.spans = self.document.spans
        self.starts = [start for start, _ in self.spans]
        self.roles = predicted_roles(model, reading, DEFAULT_CONVENTION)
        self.names = [model.config.roles[index] for index in self.roles.path]
        self.quoted = self.ask("quoted") if "quoted" in model.heads else self.document.marked
        self.body = body_of(self.document, self.names)
        self.case = case_of(self.document, self.body)
        self.is_own = ~torch.tensor(self.quoted)
        self.reads_alone = torch.tensor([not is_heading(self.document.text[start:end]) for start, end in self.spans])

    def ask(self, name: str, allowed: Tensor | None = None) -> Any:
        head = self.model.heads[name]
        return head.predict(head(replace(self.reading, allowed=allowed)), self.document)

    def within(self, stretches: Sequence[Span]) -> Tensor:
        return torch.tensor([any(first < end <= last for first, last in stretches) for _, end in self.spans])

    def without(self, roles: Sequence[str]) -> Tensor:
        return torch.tensor([name not in roles for name in self.names])

    def deciding(self, stretches: Sequence[Span]) -> Tensor:
        return self.within(stretches) & self.is_own & self.without(_NEVER_DECIDING)

    def _outcome_in(self, stretch: Span) -> str | None:
        if "outcome" not in self.model.heads:
            return None
        allowed = self.deciding([stretch])
        return self.ask("outcome", allowed).label if allowed.any() else NO_DECISION

    def _is_own_at(self, offset: int) -> bool:
        index = max(bisect_right(self.starts, offset) - 1, 0)
        return not self.quoted[index] and self.names[index] not in ("PREAMBLE", "PRE_RELIED", "PRE_NOT_RELIED")

    @cached_property
    def bench(self) -> Bench:
        size = len(self.case["judges"])
        return find_bench(self.document.text, self.body, size, self._is_own_at, self._outcome_in)

    def add_outcome(self, found: Findings) -> None:
        """A divided bench has no winner, whatever its judges say."""
        head = cast(OutcomeHead, self.model.heads["outcome"])
        allowed = self.deciding(self.bench.decides or [self.body])
        output = head(replace(self.reading, allowed=allowed))
        verdict = head.predict(output, self.document)
        has_reasoning = (allowed & self.without(["NONE"])).any()  # which a petition has not, for all its prayers
        if not has_reasoning or (verdict.best == NO_DECISION and verdict.confidence > 0.5):
            found.is_undecided = head.is_calibrated
            return
        is_given = verdict.label != NO_DECISION and (verdict.label in _WITHOUT_WINNER or not self.bench.is_divided)
        start, end = self.spans[verdict.sentence]
        label = verdict.label if is_given and self.bench.decides else None
        found.outcome = {"label": label, "confidence": round(verdict.confidence, DIGITS), "start": start, "end": end}
        found.stating = [self.starts[index] for index in head.stating(output)] + ([start] if label else [])

    def _shares(self, name: str, among: Tensor, allowed: Tensor) -> Tensor:
        """Return each sentence's probability in a choice `among` some, or 0 for one that is not `allowed`.

        Those still take their share, so that a sentence is not sure only because its betters were barred.
        """
        head = cast(ChoiceHead, self.model.heads[name])
        return head.probabilities(head(replace(self.reading, allowed=among))).cpu() * (among & allowed)

    def _lines(self, indices: Iterable[int], shares: Tensor) -> list[Held]:
        spans = ((*self.spans[index], round(float(shares[index]), DIGITS)) for index in indices)
        return [{"start": start, "end": end, "confidence": share} for start, end, share in spans]

    def holding(self) -> list[Held]:
        columns = [index for index, role in enumerate(self.model.config.roles) if role in _NEVER_HELD]
        is_reasoning = self.without(_NEVER_HELD) & (self.roles.probabilities[:, columns].sum(1) < _MOST_DOUBT)
        shares = self._shares("holding", self.within(self.bench.holds), self.is_own & self.reads_alone & is_reasoning)
        return self._lines(cast(ChoiceHead, self.model.heads["holding"]).choose(shares), shares)

    def brief(self, holding: Sequence[Held]) -> list[Held]:
        """Add the best sentence of each part of a note that the head left out. Even a divided bench agrees on those."""
        taken = [(held["start"], held["end"]) for held in holding]
        barred = self.within(taken if self.bench.is_divided else [*taken, *self.bench.dissents])
        is_told = self.reads_alone & self.without(("PREAMBLE", "NONE", "RPC"))
        shares = self._shares("brief", self.within([self.body]), ~barred & is_told)
        chosen = list(cast(ChoiceHead, self.model.heads["brief"]).choose(shares))
        for role in NOTE_ROLES:
            of_role = shares * ~self.without([role]) * self.is_own
            if of_role.any() and all(self.names[index] != role for index in chosen):
                chosen.append(int(of_role.argmax()))
        return self._lines(chosen, shares)

    def overruled(self) -> list[Overruled]:
        allowed = ~self.within(self.bench.dissents)
        found: list[Overruled] = []
        for one in self.ask("overruled", allowed):
            if allowed[one.sentence]:
                case = (self.document.cases or ())[one.case]
                start, end = self.spans[one.sentence]
                confidence = round(one.confidence, DIGITS)
                found.append(
                    {
                        "name": case.name,
                        "key": case.key,
                        "by": one.by,
                        "confidence": confidence,
                        "start": start,
                        "end": end,
                    }
                )
        return found

    def add_treatments(self, found: Findings) -> None:
        """A dissent does not speak for the court, which does not follow what it only quotes, or calls overruled."""
        allowed = ~self.within(self.bench.dissents)
        overruled = {one["key"] for one in found.overruled}
        verdicts = self.ask("treatment", allowed)
        for case, precedent, verdict in zip(self.document.cases or (), found.precedents, verdicts, strict=True):
            precedent["confidence"] = round(verdict.confidence, DIGITS)
            citing = sentences_citing(case, self.starts)
            is_only_quoted = not self.is_own[citing].any()
            is_withheld = verdict.label == "followed" and (is_only_quoted or case.key in overruled)
            if allowed[citing].any():
                precedent["treatment"] = None if is_withheld else verdict.label
                precedent["start"], precedent["end"] = self.spans[verdict.sentence]


def find(model: Network, reading: Reading, convention: str) -> Findings:
    """Run every head that the model has."""
    finder = _Finder(model, reading)
    document = reading.document
    found = Findings(
        roles=finder.roles if convention == DEFAULT_CONVENTION else predicted_roles(model, reading, convention),
        default_roles=finder.names,
        paragraphs=paragraphs_of(document.text, document.spans, finder.quoted),
        quoted=finder.quoted,
        entities=document.mentions or (),
        precedents=listed(document.cases or (), document.spans),
        case=finder.case,
        opinions=finder.bench.opinions,
        deciding=finder.bench.decides if finder.bench.opinions else None,
        answers={name: finder.ask(name) for name in extra_heads(model)},
    )
    if "outcome" in model.heads:
        finder.add_outcome(found)
    if "holding" in model.heads:
        found.holding = finder.holding()
    if "brief" in model.heads:
        found.brief = finder.brief(found.holding or ())
    if "overruled" in model.heads:
        found.overruled = finder.overruled()
    if "treatment" in model.heads:
        finder.add_treatments(found)
    return found
