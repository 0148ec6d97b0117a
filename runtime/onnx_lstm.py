"""The network's BiLSTMs in ONNX Runtime, in fp32. On a CPU, torch makes a new plan for every shape of their input."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from gnnrr.network.layers import BiLSTM
from gnnrr.network.ragged import length_buckets
from gnnrr.runtime.int8 import open_session

_ONNX_GATES = [0, 3, 1, 2]  # input, output, forget and cell, by their places in torch


def _graph(module: BiLSTM) -> bytes:
    """From `inputs` (steps, sequences, input size) and `lengths` to (steps, directions, sequences, size)."""
    from onnx import TensorProto, helper, numpy_helper

    def both(name: str) -> Tensor:
        weights = torch.stack([getattr(lstm, name) for lstm in (module.rightward, module.leftward)])
        return weights.detach().unflatten(1, (4, -1))[:, _ONNX_GATES].flatten(1, 2)

    biases = torch.cat([both("bias_ih_l0"), both("bias_hh_l0")], dim=1)
    weights = {"W": both("weight_ih_l0"), "R": both("weight_hh_l0"), "B": biases}
    size = module.rightward.hidden_size
    graph = helper.make_graph(
        [
            helper.make_node(
                "LSTM", ["inputs", *weights, "lengths"], ["states"], direction="bidirectional", hidden_size=size
            )
        ],
        "lstm",
        [
            helper.make_tensor_value_info("inputs", TensorProto.FLOAT, None),
            helper.make_tensor_value_info("lengths", TensorProto.INT32, None),
        ],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(weight.numpy(), name) for name, weight in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9).SerializeToString()


class OnnxBiLSTM(nn.Module):
    """It gives what the `BiLSTM` of its graph gives."""

    def __init__(self, graph: bytes, size: int) -> None:
        super().__init__()
        self.session = open_session(graph)
        self.size = size

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        states = inputs.new_empty(len(inputs), 2 * self.size)
        for index, mask in length_buckets(lengths, max_elements=8192, min_fill=0.75):
            feed = {"inputs": inputs[index.T].numpy(), "lengths": mask.sum(1).int().numpy()}
            (read,) = self.session.run(None, feed)
            states[index[mask]] = torch.from_numpy(read).permute(2, 0, 1, 3)[mask].flatten(1)
        return states


def lstm_graphs(network: nn.Module) -> dict[str, bytes]:
    """Return a graph for each of the network's BiLSTMs, by its name."""
    return {name: _graph(module) for name, module in network.named_modules() if isinstance(module, BiLSTM)}


def use_lstm_graphs(network: nn.Module, graphs: Mapping[str, bytes]) -> None:
    for name, graph in graphs.items():
        size = network.get_parameter(f"{name}.rightward.weight_hh_l0").shape[1]
        network.set_submodule(name, OnnxBiLSTM(graph, size))
