"""What the heads over cited cases share: finding a labelled case, and pooling the sentences that may speak of it."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from gnnrr.law.authorities.case_names import party_words, telling
from gnnrr.network.batch import Reading
from gnnrr.network.cases import candidates
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.heads.base import EXCLUDED, Labels

UNKNOWN = -100
_LEAST_SHARED = 0.5  # of a labelled name's distinctive words, for it to be a case that we found


def named_case(name: str, document: DocumentFeatures) -> int | None:
    """Return the index of the cited case that has the most of the name's distinctive words."""
    words = telling(party_words(name)) or party_words(name)
    shares = [len(words & party_words(case.name)) / max(len(words), 1) for case in document.cases or ()]
    return shares.index(max(shares)) if shares and max(shares) >= _LEAST_SHARED else None


def labelled_cases(labels: Labels, field: str, document: DocumentFeatures) -> Iterator[tuple[int, int, Mapping]]:
    """Yield each case of the row's `field` that we found: its index, its labelled sentence, and its labels."""
    for item in labels.fields.get(field) or ():
        if not (isinstance(item, Mapping) and isinstance(item.get("name"), str)):
            raise ValueError(f"each of its `{field}` needs a `name`")
        if (case := named_case(item["name"], document)) is not None:
            sentence = labels.sentence(item["sentence"]) if "sentence" in item else None
            yield case, UNKNOWN if sentence is None else sentence, item


def among_candidates(scores: Tensor, reading: Reading) -> Tensor:
    """`scores` is (cases, candidates, 1 + classes). Its first column says how well each sentence shows the answer."""
    sentences = candidates(reading.document)
    is_barred = sentences < 0 if reading.allowed is None else (sentences < 0) | ~reading.allowed[sentences]
    attention = scores[..., :1].masked_fill(is_barred[..., None].to(scores.device), EXCLUDED)
    return torch.cat([attention, scores[..., 1:]], dim=-1)


def pooled(output: Tensor) -> Tensor:
    """(cases, candidates, 1 + classes) -> (cases, classes): the scores, averaged by attention to the first column."""
    return (output[..., :1].softmax(-2) * output[..., 1:]).sum(-2)


def evidence(output: Tensor, document: DocumentFeatures) -> list[int]:
    """Return the sentence that best shows each case's answer."""
    return candidates(document).gather(1, output[..., :1].argmax(1).cpu())[:, 0].tolist()


def evidence_loss(output: Tensor, sentences: Tensor, document: DocumentFeatures) -> Tensor:
    """Return the mean loss of attention, over the cases whose labelled sentence is among their candidates."""
    shows_it = candidates(document).to(output.device) == sentences[:, None]
    attention = output[..., 0].log_softmax(1).masked_fill(~shows_it, EXCLUDED).logsumexp(1)[shows_it.any(1)]
    return -attention.sum() / max(len(attention), 1)
