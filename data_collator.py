"""Join documents of different lengths into one graph batch, with no padding."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from gnnrr.law.mentions import Mention, first_words
from gnnrr.law.roles import DEFAULT_CONVENTION
from gnnrr.network.features import DocumentFeatures
from gnnrr.network.ragged import owners_of, shift_words

_CONCATENATED = "input_ids tokens_per_window tokens_per_sentence words_per_sentence word_spans surface cues".split()


def sequence_edges(words_per_sentence: Tensor) -> Tensor:
    """(2, edges): a loop on each word, and an edge from each word to the next in its sentence."""
    sentences = owners_of(words_per_sentence)
    words = torch.arange(len(sentences))
    followed = words[:-1][sentences[:-1] == sentences[1:]]
    return torch.stack([torch.cat([words, followed]), torch.cat([words, followed + 1])])


def entity_edges(mentions: Sequence[Mention], word_spans: Tensor, shape: str) -> Tensor:
    """(2, edges): both ways between the first words of one document's mentions that share a key.

    A "star" joins an entity's first mention to each of the others; a "clique" joins every pair.
    """
    entities: dict[str, set[int]] = defaultdict(set)
    for mention, head in first_words(mentions, word_spans.cpu().numpy()):
        for key in mention.keys:
            entities[key].add(head)
    pairs: set[tuple[int, int]] = set()
    for words in map(sorted, entities.values()):
        hubs = words[:1] if shape == "star" else words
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
        if len({document.convention for document in documents}) > 1:
            raise ValueError("a batch's documents must follow one convention")
        batch: dict[str, Any] = {name: torch.cat([getattr(d, name) for d in documents]) for name in _CONCATENATED}
        for name in ("labels", "encoder_states", "lexical_scores", "marks"):
            known = [tensor for document in documents if (tensor := getattr(document, name)) is not None]
            if len(known) == len(documents):
                batch[name] = torch.cat(known)
            elif known:
                raise ValueError(f"only {len(known)} of a batch's {len(documents)} documents have {name}")
        if documents[0].convention != DEFAULT_CONVENTION:
            batch["convention"] = documents[0].convention

        edges, word_of_token, first_word = [sequence_edges(batch["words_per_sentence"])], [], 0
        for document in documents:
            edges.append(first_word + entity_edges(document.mentions or (), document.word_spans, self.entity_edges))
            word_of_token.append(shift_words(document.word_of_token, first_word))
            first_word += len(document.word_spans)
        return batch | {
            "word_of_token": torch.cat(word_of_token),
            "edges": torch.cat(edges, dim=1),
            "sentences_per_document": torch.tensor([len(document.surface) for document in documents]),
            "texts": [document.text for document in documents],
            "mentions": [document.mentions for document in documents],
        }
