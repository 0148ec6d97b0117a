"""What the court did with each case that it cites, from all the mentions of that case together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.law.authorities.case_names import party_words, telling
from gnnrr.law.authorities.cases import CitedCase
from gnnrr.law.outcomes import TREATMENTS
from gnnrr.network.batch import Reading
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import EXCLUDED, Example, Labels
from gnnrr.network.heads.verdicts import Verdict, VerdictHead, pooled, verdict_of

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

_MENTIONS = 8  # of a case: its first, and its last ones
_REACH = 5  # sentences from a mention on, any of which may say how the case is treated
_UNKNOWN = -100
_LEAST_SHARED = 0.5  # of a labelled name's distinctive words, for it to be a case that we found


def _mentions(document: DocumentFeatures) -> Tensor:
    """Return (cases, mentions, 2): each mention's span, with -1 for padding."""
    spans = torch.full((len(document.cases or ()), _MENTIONS, 2), -1)
    for index, case in enumerate(document.cases or ()):
        places = [case.places[0], *case.places[1:][1 - _MENTIONS :]]
        spans[index, : len(places)] = torch.tensor(places)
    return spans


def _index_at(offsets: Tensor, starts: Tensor) -> Tensor:
    """Return the index of the last of `starts` that is not after each offset."""
    return (torch.searchsorted(starts.cummax(0).values, offsets.contiguous(), right=True) - 1).clamp(min=0)


def candidates(document: DocumentFeatures) -> Tensor:
    """Return (cases, mentions * reach): the sentences that may show each case's treatment, with -1 for padding."""
    starts = _mentions(document)[..., 0]
    sentences = _index_at(starts, torch.tensor([start for start, _ in document.spans]))[..., None] + torch.arange(
        _REACH
    )
    return sentences.masked_fill((starts[..., None] < 0) | (sentences >= len(document.spans)), -1).flatten(1)


def _named_case(name: str, cases: Sequence[CitedCase]) -> int | None:
    words = telling(party_words(name)) or party_words(name)
    shares = [len(words & party_words(case.name)) / max(len(words), 1) for case in cases]
    return shares.index(max(shares)) if shares and max(shares) >= _LEAST_SHARED else None


class TreatmentHead(VerdictHead):
    name = "treatment"
    field = "precedents"
    default_weight = 0.05
    most_wrong = 0.1

    def __init__(self, config: "GnnrrConfig") -> None:
        super().__init__(config)
        self.sentence = nn.Linear(config.joined_size, config.hidden_size)
        self.mention = nn.Linear(2 * config.token_size, config.hidden_size, bias=False)
        self.distance = nn.Linear(_REACH, config.hidden_size, bias=False)
        self.classifier = nn.Linear(config.hidden_size, 1 + len(TREATMENTS))

    def target(self, labels: Labels, document: DocumentFeatures) -> Tensor | None:
        """Return (cases, 2): each one's treatment, and the sentence that shows it."""
        target = torch.full((len(document.cases or ()), 2), _UNKNOWN)
        for item in labels.fields.get("precedents") or ():
            if not (isinstance(item, Mapping) and isinstance(item.get("name"), str)):
                raise ValueError("each of its precedents needs a `name` and a `treatment`")
            case = _named_case(item["name"], document.cases or ())
            if case is not None and item.get("treatment") in TREATMENTS:
                sentence = labels.sentence(item["sentence"]) if "sentence" in item else None
                target[case] = torch.tensor(
                    [TREATMENTS.index(item["treatment"]), _UNKNOWN if sentence is None else sentence]
                )
        return target if (target[:, 0] != _UNKNOWN).any() else None

    def forward(self, reading: Reading) -> Tensor:
        """Return (cases, candidates, 1 + treatments): how well each sentence shows the treatment, and which.

        The words at a mention's two ends tell its case from another in the same sentence.
        """
        device = reading.joined.device
        sentences = candidates(reading.document).to(device)
        if not len(reading.words):
            return torch.zeros(*sentences.shape, 1 + len(TREATMENTS), device=device)
        ends = _mentions(reading.document) - torch.tensor([0, 1])
        words = reading.words[_index_at(ends, reading.document.word_spans[:, 0]).to(device)].flatten(2)
        by_mention = self.mention(self.dropout(words))[:, :, None] + self.distance.weight.T
        hidden = self.sentence(self.dropout(reading.joined))[sentences] + by_mention.flatten(1, 2)
        scores = self.classifier(nn.functional.gelu(hidden)).float()
        return torch.cat([scores[..., :1].masked_fill(sentences[..., None] < 0, EXCLUDED), scores[..., 1:]], dim=-1)

    def loss(self, output: Tensor, target: Tensor, document: DocumentFeatures) -> Tensor:
        shows_it = candidates(document).to(target.device) == target[:, 1:]
        attention = output[..., 0].log_softmax(1).masked_fill(~shows_it, EXCLUDED).logsumexp(1)[shows_it.any(1)]
        treatments = nn.functional.cross_entropy(pooled(output), target[:, 0], ignore_index=_UNKNOWN)
        return treatments - attention.sum() / max(len(attention), 1) / 2

    def predict(self, output: Tensor, document: DocumentFeatures) -> list[Verdict]:
        verdicts = (verdict_of(scores, TREATMENTS, self.threshold) for scores in output)
        places = zip(verdicts, candidates(document).tolist(), strict=True)
        return [replace(verdict, sentence=sentences[verdict.sentence]) for verdict, sentences in places]

    def answers(self, example: Example) -> list[tuple[Verdict, str]]:
        pairs = zip(self.predict(example.output, example.document), example.target[:, 0].tolist(), strict=True)
        return [(verdict, TREATMENTS[label]) for verdict, label in pairs if label != _UNKNOWN]
