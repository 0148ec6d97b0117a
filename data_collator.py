"""Join documents of different lengths into one graph batch, with no padding."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from gnnrr.law.mentions import Mention, first_words
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.ragged import owners_of, shift_words

IGNORED = -100  # transformers' label for padding
_CONCATENATED = "input_ids tokens_per_window tokens_per_sentence words_per_sentence surface cues placement".split()


def padded(rows: Sequence[Tensor]) -> Tensor:
    """Return a row for each document, since `Trainer` cuts its last batch by the number of documents."""
    return torch.nn.utils.rnn.pad_sequence(list(rows), batch_first=True, padding_value=IGNORED)


def _of_all(tensors: Sequence[Tensor | None], name: str) -> list[Tensor]:
    known = [tensor for tensor in tensors if tensor is not None]
    if 0 < len(known) < len(tensors):
        raise ValueError(f"only {len(known)} of a batch's {len(tensors)} documents have {name}")
    return known


def sequence_edges(words_per_sentence: Tensor) -> Tensor:
    """(2, edges): a loop on each word, and an edge from each word to the next in its sentence."""
    sentences = owners_of(words_per_sentence)
    words = torch.arange(len(sentences))
    followed = words[:-1][sentences[:-1] == sentences[1:]]
    return torch.stack([torch.cat([words, followed]), torch.cat([words, followed + 1])])


def entity_edges(mentions: Sequence[Mention], word_spans: Tensor, shape: str) -> Tensor:
    """(2, edges): both ways between the first words of one document's mentions that share a key.

    A "star" joins an entity's first mention to each of the others; a "clique" joins every pair; "none" joins none.
    """
    entities: dict[str, set[int]] = defaultdict(set)
    for mention, head in first_words(mentions, word_spans.cpu().numpy()):
        for key in mention.keys:
            entities[key].add(head)
    pairs: set[tuple[int, int]] = set()
    for words in map(sorted, entities.values()):
        hubs = {"star": words[:1], "clique": words, "none": []}[shape]
        pairs.update((hub, word) for hub in hubs for word in words if word > hub)
    one_way = torch.tensor(sorted(pairs), dtype=torch.long).view(-1, 2).T
    return torch.cat([one_way, one_way.flip(0)], dim=1)


@dataclass
class GraphCollator:
    """Collate the results of `GnnrrProcessor.encode` into the arguments of `GnnrrModel.forward`.

    Entity edges are added for documents whose mentions are known. For the others, the model finds the mentions
    in the text and adds their edges.
    """

    entity_edges: str = "star"

    def __call__(self, documents: Sequence[DocumentFeatures]) -> dict[str, Any]:
        if not documents:
            raise ValueError("a batch needs at least one document")
        batch: dict[str, Any] = {name: torch.cat([getattr(d, name) for d in documents]) for name in _CONCATENATED}
        if labels := _of_all([document.targets.get("role") for document in documents], "labels"):
            batch["labels"] = padded(labels)
        if states := _of_all([document.encoder_states for document in documents], "encoder_states"):
            batch["encoder_states"] = states[0] if len(states) == 1 else torch.cat(states)

        edges = [sequence_edges(batch["words_per_sentence"])]
        word_of_token = []
        first_word = 0
        for document in documents:
            edges.append(first_word + entity_edges(document.mentions or (), document.word_spans, self.entity_edges))
            word_of_token.append(shift_words(document.word_of_token, first_word))
            first_word += len(document.word_spans)
        return batch | {
            "word_of_token": torch.cat(word_of_token),
            "edges": torch.cat(edges, dim=1),
            "sentences_per_document": torch.tensor([len(document.spans) for document in documents]),
            "documents": list(documents),
        }
