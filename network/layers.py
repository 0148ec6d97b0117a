"""The model's building blocks. Sequences lie end to end, without padding, and come with their lengths."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv
from torch_geometric.utils import scatter, softmax

from gnnrr.network.ragged import length_buckets, owners_of, starts_of


class BiLSTM(nn.Module):
    """A bidirectional LSTM over each sequence, from a zero state.

    It is two one-way LSTMs over buckets of like length, the second reading each sequence reversed. Padding then
    comes last in both and changes nothing. A packed `nn.LSTM` gives the same states, but misses the CPU's fused kernel.
    """

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, size, batch_first=True)
        self.leftward = nn.LSTM(input_size, size, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """(elements, input_size), (sequences,) -> (elements, 2 * size)."""
        owners = owners_of(lengths)
        mirror = (2 * starts_of(lengths) + lengths - 1)[owners] - torch.arange(len(owners), device=owners.device)
        buckets = [index for index, _ in length_buckets(lengths, max_elements=16384, min_fill=0.5)]
        padded = torch.cat([index.flatten() for index in buckets])
        # An element's first place in the padded order is its real one.
        real = scatter(torch.arange(len(padded), device=padded.device), padded, reduce="min")

        def run(lstm: nn.LSTM, order: Tensor) -> Tensor:
            parts = inputs.index_select(0, order).to(next(lstm.parameters()).dtype).split([b.numel() for b in buckets])
            states = [lstm(part.view(*b.shape, -1))[0].flatten(0, 1) for part, b in zip(parts, buckets, strict=True)]
            return torch.cat(states)

        # The CPU's bf16 LSTM kernel crashes on processors without AVX-512.
        with torch.autocast("cpu", enabled=False):
            rightward = run(self.rightward, padded).index_select(0, real)
            leftward = run(self.leftward, mirror[padded]).index_select(0, real[mirror])
        return torch.cat([rightward, leftward], dim=-1)


class AttentionPooling(nn.Module):
    """Pool a sentence's tokens once for each context vector, and project the results to s_i (eq. 3)."""

    def __init__(self, token_size: int, heads: int, context_size: int, output_size: int) -> None:
        super().__init__()
        self.keys = nn.Linear(token_size, context_size)
        self.contexts = nn.Linear(context_size, heads, bias=False)
        self.output = nn.Linear(heads * token_size, output_size)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """(tokens, token_size), (sentences,) -> (sentences, output_size)."""
        owners, count = owners_of(lengths), len(lengths)
        weights = softmax(self.contexts(self.keys(tokens).tanh()), owners, num_nodes=count)
        pooled = [scatter(weight[:, None] * tokens, owners, dim_size=count) for weight in weights.unbind(1)]
        return self.output(torch.cat(pooled, dim=-1))


class GraphLayer(nn.Module):
    """One round of messages (eq. 5): U = GAT(H), then H = FFN(U + H)."""

    def __init__(self, size: int, heads: int, ffn_size: int, edge_size: int | None = None) -> None:
        super().__init__()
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
        weights = softmax(scores, sentence_of_word, num_nodes=len(sentences))
        read = scatter(
            (weights[..., None] * words.unflatten(1, by_head)).flatten(1), sentence_of_word, 0, len(sentences)
        )
        return self.output(read) + sentences


class LabelShiftEncoder(nn.Module):
    """Read [pair(i-1, i); s_i; pair(i, i+1)] with a BiLSTM (eq. 1), where pair(a, b) = [a - b; a * b]."""

    def __init__(self, sentence_size: int, size: int) -> None:
        super().__init__()
        self.lstm = BiLSTM(5 * sentence_size, size)

    def forward(self, sentences: Tensor, lengths: Tensor) -> Tensor:
        """(sentences, sentence_size), (documents,) -> (sentences, 2 * size)."""
        following = sentences.roll(-1, 0)
        ahead = torch.cat([sentences - following, sentences * following], dim=-1)
        ahead = ahead.index_fill(0, lengths.cumsum(0) - 1, 0)  # no pair spans two documents
        return self.lstm(torch.cat([ahead.roll(1, 0), sentences, ahead], dim=-1), lengths)


def label_shifts(labels: Tensor, lengths: Tensor) -> Tensor:
    """1 where the next sentence has another role; 0 for each document's last sentence."""
    return (labels != labels.roll(-1)).long().index_fill(0, lengths.cumsum(0) - 1, 0)
