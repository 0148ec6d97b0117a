"""Write a BERT encoder's layers as an ONNX graph with int8 weights, one scale for each output.

Activations are quantised as they come, with one scale for a whole batch, which BERT's few huge features would
swamp. So those features are scaled down, and their weights up, by what a sample text shows; and each bias makes up
for the mean error of its rounded weights on that text.

Attention and the residual norms are written in plain operators, which on a CPU beat ONNX Runtime's fused ones.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn
from transformers.models.bert.modeling_bert import BertAttention, BertLayer, BertModel, BertOutput, BertSelfOutput

_CONTRIB = "com.microsoft"
_SMOOTHING = 0.75  # the share of a feature's excess, as an exponent, that moves into the weights


def _sample_inputs(encoder: BertModel, run_sample: Callable[[], object]) -> dict[nn.Module, Tensor]:
    seen: dict[nn.Module, list[Tensor]] = {m: [] for m in encoder.encoder.modules() if isinstance(m, nn.Linear)}
    hooks = [m.register_forward_pre_hook(lambda m, inputs: seen[m].append(inputs[0].flatten(0, 1))) for m in seen]
    try:
        run_sample()
    finally:
        for hook in hooks:
            hook.remove()
    return {module: torch.cat(inputs) for module, inputs in seen.items()}


class _Graph:
    def __init__(self, samples: dict[nn.Module, Tensor], largest: int) -> None:
        self.samples, self.largest = samples, largest
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | Tensor, outputs: int = 1, **attributes: Any) -> list[str]:
        names = []
        for value in inputs:
            names.append(value if isinstance(value, str) else f"c{len(self.constants)}")
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value.numpy()), names[-1]))
        made = [f"v{len(self.nodes)}.{index}" for index in range(outputs)]
        self.nodes.append(helper.make_node(kind, names, made, **attributes))
        return made

    def linear(self, inputs: str, *layers: nn.Linear, smooth: bool = False) -> str:
        """One product for all of `layers`, which read the same input."""
        weight, bias = torch.cat([m.weight for m in layers]).T, torch.cat([m.bias for m in layers])
        sample = self.samples[layers[0]]
        if smooth:
            peaks = sample.abs().amax(0)
            excess = (peaks / peaks.median().clamp(min=1e-6)).clamp(min=1) ** _SMOOTHING
            weight, sample, (inputs,) = weight * excess[:, None], sample / excess, self.op("Mul", inputs, 1 / excess)
        scale = weight.abs().amax(0).clamp(min=1e-12) / self.largest
        rounded = (weight / scale).round()
        bias = bias + (sample.double().mean(0) @ (weight - rounded * scale).double()).float()
        zeros = torch.zeros(len(scale), dtype=torch.int8)
        return self.op("DynamicQuantizeMatMul", inputs, rounded.to(torch.int8), scale, zeros, bias, domain=_CONTRIB)[0]

    def residual(self, inputs: str, skipped: str, block: BertSelfOutput | BertOutput) -> str:
        norm, (summed,) = block.LayerNorm, self.op("Add", self.linear(inputs, block.dense), skipped)
        return self.op("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)[0]

    def attention(self, inputs: str, whole: BertAttention) -> str:
        block = whole.self
        size = block.attention_head_size
        swap = [0, 2, 1, 3]
        joined = self.linear(inputs, block.query, block.key, block.value, smooth=True)
        (heads,) = self.op("Transpose", *self.op("Reshape", joined, torch.tensor([0, 0, -1, size])), perm=swap)
        query, key, value = self.op("Split", heads, outputs=3, axis=1, num_outputs=3)
        (scores,) = self.op("FusedMatMul", query, key, domain=_CONTRIB, transB=1, alpha=size**-0.5)
        (shares,) = self.op("Softmax", *self.op("Add", scores, "padding"))
        (read,) = self.op("Transpose", *self.op("MatMul", shares, value), perm=swap)
        return self.op("Reshape", read, torch.tensor([0, 0, -1]))[0]


@torch.no_grad()
def build_graph(encoder: BertModel, run_sample: Callable[[], object], bits: int) -> bytes:
    """From `states` (windows, steps, size) and `padding`, which is added to attention's scores, to the last states."""
    graph, config, states = _Graph(_sample_inputs(encoder, run_sample), 2 ** (bits - 1) - 1), encoder.config, "states"
    for layer in cast(list[BertLayer], encoder.encoder.layer):
        states = graph.residual(graph.attention(states, layer.attention), states, layer.attention.output)
        (wide,) = graph.op("Gelu", graph.linear(states, layer.intermediate.dense, smooth=True), domain=_CONTRIB)
        states = graph.residual(wide, states, layer.output)
    first, last = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["windows", "steps", config.hidden_size])
        for name in ("states", states)
    )
    padding = helper.make_tensor_value_info("padding", TensorProto.FLOAT, ["windows", 1, 1, "steps"])
    whole = helper.make_graph(graph.nodes, "encoder", [first, padding], [last], graph.constants)
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)]
    return helper.make_model(whole, opset_imports=opsets, ir_version=9).SerializeToString()
