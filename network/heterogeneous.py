"""HeterSum's graph (Wang et al., ACL 2020), which the paper compares with its own: words joined to sentences."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.network.graph import GraphLayer
from gnnrr.network.ragged import owners_of, sums, word_means
from gnnrr.text.normalising import normalise

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig

STOP_WORDS = frozenset(
    "about after all also an and any are as at be been before being but by can could did do does for from had has "
    "have he her him his if in into is it its may no nor not of on or other shall she should so such than that the "
    "their them then there these they this those to under upon was were when where which who will with would".split()
)


def number_terms(texts: Sequence[str], word_spans: Sequence[Tensor]) -> Tensor:
    """(words,): a number for each distinct content word of each document, and -1 for any other word."""
    numbers: dict[tuple[int, str], int] = {}
    terms = []
    for document, (text, spans) in enumerate(zip(texts, word_spans, strict=True)):
        normal = normalise(text)
        for start, end in normal.from_original(spans.cpu().numpy()).tolist():
            word = normal.text[start:end].strip().lower()
            content = len(word) > 1 and word.isalpha() and word not in STOP_WORDS
            terms.append(numbers.setdefault((document, word), len(numbers)) if content else -1)
    return torch.tensor(terms, dtype=torch.long)


def tf_idf_edges(term_of_word: Tensor, words_per_sentence: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """(2, edges) from each term to the sentences that hold it, and (edges,) its TF-IDF there.

    A term's rarity is counted over its own document's sentences, and each sentence's weights have unit length.
    """
    count, content = len(words_per_sentence), term_of_word >= 0
    pairs, frequencies = (term_of_word * count + owners_of(words_per_sentence))[content].unique(return_counts=True)
    terms, sentences = pairs // count, pairs % count
    rarity = ((1 + lengths[owners_of(lengths)][sentences]) / (1 + terms.bincount()[terms])).log() + 1
    weights = frequencies * rarity
    return torch.stack([terms, sentences]), weights / sums(weights**2, sentences, count).sqrt()[sentences]


class HeterogeneousGraph(nn.Module):
    """Messages go from terms to sentences, and then `graph_layers` times back and forth."""

    def __init__(self, config: "GnnrrConfig", sentence_size: int) -> None:
        super().__init__()
        sizes = config.token_size, config.graph_heads, config.graph_ffn_size
        self.rounds = config.graph_layers
        self.input = nn.Linear(sentence_size, config.token_size)
        self.to_sentences, self.to_terms = GraphLayer(*sizes, edge_size=1), GraphLayer(*sizes, edge_size=1)
        self.output = nn.Linear(config.token_size, sentence_size, bias=False)

    def forward(
        self, context: Tensor, words: Tensor, term_of_word: Tensor, words_per_sentence: Tensor, lengths: Tensor
    ) -> Tensor:
        """(sentences, sentence_size), (words, size), (words,), (sentences,), (documents,) -> h', as in eq. 6."""
        edges, weights = tf_idf_edges(term_of_word, words_per_sentence, lengths)
        terms, features = word_means(words, term_of_word), weights[:, None].to(words.dtype)
        sentences = self.to_sentences(self.input(context), edges, terms, features)
        for _ in range(self.rounds):
            terms = self.to_terms(terms, edges.flip(0), sentences, features)
            sentences = self.to_sentences(sentences, edges, terms, features)
        return self.output(sentences) + context
