"""How the case ended, or that it has no decision: find the sentences that say so, and read their words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.law.outcomes import OUTCOMES
from gnnrr.network.batch import Reading
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import EXCLUDED, FEWEST_TO_CALIBRATE, SILENT, Example, Head, Labels, Scores
from gnnrr.network.heads.verdicts import Verdict, score_verdicts, threshold_for

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

NO_DECISION = "no_decision"
CLASSES = (*OUTCOMES, NO_DECISION)
# In a target, a sentence that states the decision has its class's index, and any other has one of these.
OTHER, CLOSING = -1, -2
_CLOSING_ROLES = ("RATIO", "RPC")
_SENTENCES_READ = 6
_CONTEXT_GAIN = 0.25  # so that a sentence's own words lead
_MOST_WRONG = 0.05  # the share of held-out answers that may be given and wrong


def class_of(target: Tensor) -> int | None:
    """Return the outcome of a document, which may be spliced from others. It is None if its parts leave a doubt."""
    stated = target[target >= 0].unique().tolist()
    if not stated and not (target == CLOSING).any():
        return CLASSES.index(NO_DECISION)
    return stated[0] if len(stated) == 1 else None


class OutcomeHead(Head):
    name = field = "outcome"
    is_local = True
    threshold: Tensor

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        size = config.passage_size
        self.closing = [index for index, role in enumerate(config.roles) if role in _CLOSING_ROLES]
        self.decision = nn.Linear(config.joined_size, 1)
        self.wording = nn.Linear(config.wording_size, size)
        self.sentence = nn.Linear(config.joined_size, size, bias=False)
        self.classifier = nn.Linear(2 * size, len(CLASSES))
        self.register_buffer("threshold", torch.tensor(SILENT))

    def target(self, labels: Labels, document: DocumentFeatures) -> Tensor | None:
        """If a row does not say which sentences state its outcome, they all stand for it."""
        outcome = labels.fields.get("outcome")
        if outcome is None and labels.fields.get("decision") != []:
            return None
        target = torch.full((len(document.spans),), OTHER)
        if outcome is None:
            return target
        if outcome not in OUTCOMES:
            raise ValueError(f"its outcome is {outcome!r}, not one of {', '.join(OUTCOMES)}")
        if "role" in document.targets:
            target[torch.isin(document.targets["role"], torch.tensor(self.closing, dtype=torch.long))] = CLOSING
        target[labels.sentences("decision") or slice(None)] = CLASSES.index(outcome)
        return target

    def _read(self, reading: Reading, chosen: Tensor) -> Tensor:
        """Return (chosen, passage size): what each of those sentences says."""
        context = self.sentence(_CONTEXT_GAIN * self.dropout(reading.joined[chosen]))
        return (context + self.wording(self.dropout(reading.wording[chosen]))).relu()

    def forward(self, reading: Reading) -> Tensor:
        """Return (classes + sentences,): each class's score, then each sentence's logit of stating the decision."""
        logits = self.decision(self.dropout(reading.joined))[:, 0].float()
        if reading.allowed is not None:
            logits = logits.masked_fill(~reading.allowed.to(logits.device), EXCLUDED)
        ranking = logits.detach()
        if self.training and (target := self.target_in(reading.document)) is not None:
            ranking = ranking - EXCLUDED * (target >= 0).to(logits.device)  # so that it reads the right ones at once
        chosen = ranking.topk(min(_SENTENCES_READ, len(logits))).indices
        hidden = self._read(reading, chosen).float()
        # The likeliest sentence mostly tells. Connected cases need several, and a text with no decision has none.
        likeliest = logits[chosen].softmax(0) @ hidden
        stated = (logits[chosen].sigmoid()[:, None] * hidden).amax(0)
        return torch.cat([self.classifier(torch.cat([likeliest, stated])).float(), logits])

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        scores, logits = output.split([len(CLASSES), len(target)])
        states_it = (target >= 0).float()
        finding = nn.functional.binary_cross_entropy_with_logits(logits, states_it, reduction="sum") / 3
        label = class_of(target)
        return finding * (not states_it.all()) + (0 if label is None else -scores.log_softmax(0)[label])

    def predict(self, output: Tensor, document: DocumentFeatures) -> Verdict:
        confidence, index = output[: len(CLASSES)].softmax(0).max(0)
        best = CLASSES[int(index)]
        label = best if confidence >= self.threshold else None
        return Verdict(label, best, float(confidence), int(output[len(CLASSES) :].argmax()))

    @property
    def is_calibrated(self) -> bool:
        return bool(self.threshold < SILENT)

    def stating(self, output: Tensor) -> list[int]:
        """Return the sentences that more likely than not state the decision."""
        return (output[len(CLASSES) :] > 0).nonzero()[:, 0].tolist() if self.is_calibrated else []

    def _answers(self, examples: Sequence[Example]) -> list[tuple[Verdict, str]]:
        labels = [class_of(one.target) for one in examples]
        known = ((one, label) for one, label in zip(examples, labels, strict=True) if label is not None)
        return [(self.predict(one.output, one.document), CLASSES[label]) for one, label in known]

    def score(self, examples: Sequence[Example]) -> Scores:
        return score_verdicts(answers) if (answers := self._answers(examples)) else {}

    def calibrate(self, examples: Sequence[Example]) -> Scores:
        answers = self._answers(examples)
        if len(answers) < FEWEST_TO_CALIBRATE:
            return {}
        errors = (verdict.confidence for verdict, label in answers if verdict.best not in (label, NO_DECISION))
        self.threshold.fill_(threshold_for(errors, _MOST_WRONG * len(answers)))
        return {"threshold": float(self.threshold)}
