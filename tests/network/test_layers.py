from itertools import pairwise

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from gnnrr.network.graph import GraphLayer, WordToSentenceAttention
from gnnrr.network.heads.shift import label_shifts
from gnnrr.network.layers import AttentionPooling, BiLSTM, LabelShiftEncoder
from gnnrr.network.ragged import length_buckets
from gnnrr.runtime.onnx_lstm import OnnxBiLSTM, lstm_graphs, use_lstm_graphs

lengths_lists = st.lists(st.integers(1, 30), min_size=1, max_size=12)


@given(lengths_lists)
def test_bilstm_equals_torchs_on_each_sequence(lengths):
    torch.manual_seed(0)
    ours, reference, inputs = BiLSTM(3, 4), nn.LSTM(3, 4, bidirectional=True), torch.randn(sum(lengths), 3)
    backwards = {f"{name}_reverse": tensor for name, tensor in ours.leftward.state_dict().items()}
    reference.load_state_dict(ours.rightward.state_dict() | backwards)
    expected = torch.cat([reference(sequence)[0] for sequence in inputs.split(lengths)])
    torch.testing.assert_close(ours(inputs, torch.tensor(lengths)), expected)
    network = nn.Sequential(ours)
    use_lstm_graphs(network, lstm_graphs(network))
    assert isinstance(network[0], OnnxBiLSTM)
    torch.testing.assert_close(network[0](inputs, torch.tensor(lengths)), expected)


@given(lengths_lists)
def test_buckets_hold_each_element_once_with_little_padding(lengths):
    buckets = list(length_buckets(torch.tensor(lengths), 40, 0.8))
    assert sorted(torch.cat([index[mask] for index, mask in buckets]).tolist()) == list(range(sum(lengths)))
    assert all(mask.numel() <= 40 and mask.sum() >= 0.8 * mask.numel() for _, mask in buckets)


def test_pooling_equals_a_softmax_over_each_sentence():
    torch.manual_seed(0)
    pooling, tokens = AttentionPooling(4, 3, 5, 6), torch.randn(7, 4)
    pooled = [
        (pooling.contexts(pooling.keys(part).tanh()).softmax(0).T @ part).flatten() for part in tokens.split([2, 5])
    ]
    torch.testing.assert_close(pooling(tokens, torch.tensor([2, 5])), pooling.output(torch.stack(pooled)))


def test_equation_6_uses_the_sentence_as_the_query():
    torch.manual_seed(0)
    layer, sentences, words = WordToSentenceAttention(6, 4, 2), torch.randn(3, 6), torch.randn(5, 4)
    read = layer(sentences, words, torch.tensor([0, 0, 2, 2, 2]))
    for index, own in ((0, words[:2]), (2, words[2:])):
        heads = [part.view(-1, 2, 2).transpose(0, 1) for part in (layer.query(sentences[index]), layer.key(own), own)]
        expected = layer.output(nn.functional.scaled_dot_product_attention(*heads).flatten()) + sentences[index]
        torch.testing.assert_close(read[index], expected)
    torch.testing.assert_close(read[1], sentences[1])  # it has no words


@pytest.mark.parametrize(
    ("labels", "lengths", "shifts"),
    [([1, 1, 2, 3], [4], [0, 1, 1, 0]), ([1, 2, 3, 3], [2, 2], [1, 0, 0, 0]), ([4], [1], [0])],
)
def test_a_shift_marks_a_change_within_a_document(labels, lengths, shifts):
    assert torch.cat(list(map(label_shifts, torch.tensor(labels).split(list(lengths))))).tolist() == shifts


def test_equation_5_is_graph_attention_written_out_in_full():
    torch.manual_seed(0)
    layer, nodes = GraphLayer(6, 2, 5), torch.randn(4, 6)
    edges = torch.tensor([[0, 1, 2, 3, 0, 1, 3, 0], [0, 1, 2, 3, 1, 2, 0, 3]])
    gat, joined = layer.attention, torch.zeros(4, 4, dtype=torch.bool)
    joined[edges[1], edges[0]] = True
    heads = []
    for head, values in enumerate((nodes @ gat.lin.weight.T).split(3, dim=1)):
        scores = (values @ gat.att_dst[0, head])[:, None] + values @ gat.att_src[0, head]
        heads.append(nn.functional.leaky_relu(scores, 0.2).masked_fill(~joined, -torch.inf).softmax(1) @ values)
    summed = nodes + torch.cat(heads, dim=1) + gat.bias
    torch.testing.assert_close(layer(nodes, edges), layer.norm(summed + layer.ffn(summed)))


@given(lengths_lists)
def test_equation_1_pairs_each_sentence_with_its_neighbours_in_its_own_document(lengths):
    torch.manual_seed(0)
    encoder, sentences, expected = LabelShiftEncoder(3, 4), torch.randn(sum(lengths), 3), []
    for document in sentences.split(lengths):
        pairs = [torch.zeros(6), *(torch.cat([a - b, a * b]) for a, b in pairwise(document)), torch.zeros(6)]
        rows = [torch.cat([pairs[index], own, pairs[index + 1]]) for index, own in enumerate(document)]
        expected.append(encoder.lstm(torch.stack(rows), torch.tensor([len(rows)])))
    torch.testing.assert_close(encoder(sentences, torch.tensor(lengths)), torch.cat(expected))
