"""The word graph (eq. 4-6): messages along its edges, and each sentence's reading of its own words."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from gnnrr.network.ragged import softmax_within, sums, word_means

if TYPE_CHECKING:
    from gnnrr.configuration_gnnrr import GnnrrConfig


class PlainAttention(nn.Module):
    """What `GATConv` computes, from the same weights. Importing torch-geometric would double a command's start."""

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.lin, self.bias = nn.Linear(size, size, bias=False), nn.Parameter(torch.zeros(size))
        self.att_src, self.att_dst = (nn.Parameter(torch.zeros(1, heads, size // heads)) for _ in range(2))

    def forward(self, nodes: Tensor, edges: Tensor, features: None = None) -> Tensor:
        (sources, targets), sent = edges, self.lin(nodes).unflatten(1, self.att_src.shape[1:])
        scores = (sent * self.att_src).sum(-1).index_select(0, sources)
        scores = nn.functional.leaky_relu(scores + (sent * self.att_dst).sum(-1).index_select(0, targets), 0.2)
        weights = softmax_within(scores, targets, len(nodes))
        return sums((weights[..., None] * sent.index_select(0, sources)).flatten(1), targets, len(nodes)) + self.bias


class GraphLayer(nn.Module):
    """One round of messages (eq. 5): U = GAT(H), then H = FFN(U + H)."""

    def __init__(self, size: int, heads: int, ffn_size: int, edge_size: int | None = None, plain: bool = False) -> None:
        super().__init__()
        self.attention: nn.Module
        if plain:
            self.attention = PlainAttention(size, heads)
        else:
            from torch_geometric.nn import GATConv

            # The collator's edges already hold the self-loops.
            self.attention = GATConv(size, size // heads, heads=heads, add_self_loops=False, edge_dim=edge_size)
        self.ffn = nn.Sequential(nn.Linear(size, ffn_size), nn.ReLU(), nn.Linear(ffn_size, size))
        self.norm = nn.LayerNorm(size)

    def forward(
        self, nodes: Tensor, edges: Tensor, senders: Tensor | None = None, features: Tensor | None = None
    ) -> Tensor:
        """(nodes, size), (2, edges) -> (nodes, size). Edges start at `senders`, if those are nodes of another kind."""
        nodes = nodes + self.attention(nodes if senders is None else (senders, nodes), edges, features)
        return self.norm(nodes + self.ffn(nodes))


class WordGraph(nn.Module):
    """Start each word as the mean of its sub-words (eq. 4), then pass messages along the edges (eq. 5)."""

    def __init__(self, config: "GnnrrConfig", plain: bool = False) -> None:
        super().__init__()
        self.rounds = config.graph_layers
        self.layers = nn.ModuleList(
            GraphLayer(config.token_size, config.graph_heads, config.graph_ffn_size, plain=plain)
            for _ in range(1 if config.share_graph_layers else config.graph_layers)
        )

    def forward(self, tokens: Tensor, word_of_token: Tensor, edges: Tensor) -> Tensor:
        """(tokens, size), (tokens,), (2, edges) -> (words, size)."""
        words = word_means(tokens, word_of_token)
        for round_ in range(self.rounds):
            words = self.layers[round_ % len(self.layers)](words, edges)
        return words


class WordToSentenceAttention(nn.Module):
    """Let each sentence read its own words (eq. 6): h'_i = Attention(h_i, words of i) + h_i."""

    def __init__(self, sentence_size: int, word_size: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(sentence_size, word_size)
        # A bias would move all of a sentence's scores alike, and so learn nothing.
        self.key = nn.Linear(word_size, word_size, bias=False)
        self.output = nn.Linear(word_size, sentence_size, bias=False)

    def forward(self, sentences: Tensor, words: Tensor, sentence_of_word: Tensor) -> Tensor:
        """(sentences, sentence_size), (words, word_size), (words,) -> (sentences, sentence_size)."""
        by_head = (self.heads, words.shape[1] // self.heads)
        queries = self.query(sentences).index_select(0, sentence_of_word).unflatten(1, by_head)
        scores = (queries * self.key(words).unflatten(1, by_head)).sum(-1) / by_head[1] ** 0.5
        weights = softmax_within(scores, sentence_of_word, len(sentences))
        read = sums((weights[..., None] * words.unflatten(1, by_head)).flatten(1), sentence_of_word, len(sentences))
        return self.output(read) + sentences
