"""Writes the network as an ONNX graph with 8-bit weights, so that users need no PyTorch.

It reads one input, as the vectors of its tokens. The large table of those stays outside the
graph, in a file that is mapped and not loaded.
"""

from itertools import count
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from yester.models.encoder.network import (
    EPSILON,
    HEAD_WIDTH,
    HEADS,
    MAX_TOKENS,
    WIDTH,
    Shape,
    Weights,
)
from yester.models.runtime import open_session

_RUNTIME = "com.microsoft"

Operand = str | np.ndarray | list[int]


def build(weights: Weights, shape: Shape) -> ModelProto:
    graph = _Graph(weights, _most_steps())
    state = graph.norm("tokens", "norm")
    for layer in range(shape.layers):
        attended = graph.attention(state, layer)
        if layer == shape.layers - 1 and not shape.tags_words:
            # Only the first token is read from here on.
            state, attended = (graph.op("Slice", each, [0], [1], [0]) for each in (state, attended))
        mixed = graph.linear(attended, f"{layer}.mix")
        state = graph.norm(graph.op("Add", state, mixed), f"{layer}.mix_norm")
        fed = graph.linear(graph.op("Gelu", graph.linear(state, f"{layer}.up")), f"{layer}.down")
        state = graph.norm(graph.op("Add", state, fed), f"{layer}.down_norm")
    logits = graph.exact_linear(graph.op("Gelu", graph.exact_linear(state, "pool")), "head")
    return graph.model(logits)


def _most_steps() -> int:
    """Older processors overflow as they add products of 8-bit numbers, so they get 7 bits."""
    ones = np.ones((4, WIDTH), np.float32)
    graph = _Graph({"probe.weight": ones, "probe.bias": np.zeros(4, np.float32)}, 127)
    session = open_session(graph.model(graph.linear("tokens", "probe")).SerializeToString())
    return 127 if np.allclose(session().run(None, {"tokens": ones})[0], WIDTH, rtol=0.01) else 63


class _Graph:
    def __init__(self, weights: Weights, most_steps: int) -> None:
        self._most_steps = most_steps
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weights, self._names = weights, map(str, count())
        self._length = self.op("Shape", "tokens", end=1)
        self._middle = self.op("Sub", self._length, [1])
        self._nearest = self.op("Sub", [MAX_TOKENS], self._length)
        self._farthest = self.op("Add", [MAX_TOKENS], self._middle)
        self._skewed = self.op("Concat", [HEADS], self._length, [-1], axis=0)

    def model(self, output: str) -> ModelProto:
        whole = helper.make_graph(
            self.nodes,
            "encoder",
            [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["length", WIDTH])],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self.constants,
        )
        operators = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(whole, opset_imports=operators, ir_version=9)

    def op(self, kind: str, *inputs: Operand, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [next(self._names)], **attributes))
        return str(self.nodes[-1].output[0])

    def norm(self, state: str, name: str) -> str:
        return self.op("LayerNormalization", state, *self._pair(name), epsilon=EPSILON)

    def exact_linear(self, state: str, name: str) -> str:
        return self.op("Gemm", state, *self._pair(name), transB=1)

    def linear(self, state: str, name: str) -> str:
        weight, bias = self._pair(name)
        scales = np.maximum(abs(weight).max(1), 1e-9) / self._most_steps
        steps = np.rint(weight.T / scales).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", state, steps, scales, "", bias, domain=_RUNTIME)

    def attention(self, state: str, layer: int) -> str:
        """Content attends to content and to position, and position to content."""
        joined = self.op("Reshape", self.linear(state, f"{layer}.qkv"), [-1, 3, HEADS, HEAD_WIDTH])
        joined = self.op("Transpose", joined, perm=[1, 2, 0, 3])
        queries, keys, values = (self.op("Gather", joined, np.array(at)) for at in range(3))
        by_content = self.op("MatMul", queries, self._turned(keys))
        to_places = self._by_distance(queries, f"{layer}.place_keys")
        from_places = self._turned(self._by_distance(keys, f"{layer}.place_queries"))
        scores = self.op("Add", self.op("Add", by_content, to_places), from_places)
        mixed = self.op("MatMul", self.op("Softmax", scores), values)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), [-1, WIDTH])

    def _by_distance(self, rows: str, name: str) -> str:
        """Each row is scored at every distance. Rows one shorter line those up by token."""
        table = self.op("Slice", self._weights[name], self._nearest, self._farthest, [2])
        flat = self.op("Reshape", self.op("MatMul", rows, table), [HEADS, -1])
        shifted = self.op("Reshape", self.op("Slice", flat, self._middle, [-1], [1]), self._skewed)
        return self.op("Slice", shifted, [0], self._length, [2])

    def _turned(self, matrices: str) -> str:
        return self.op("Transpose", matrices, perm=[0, 2, 1])

    def _pair(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _constant(self, value: np.ndarray | list[int]) -> str:
        array = np.array(value, np.int64) if isinstance(value, list) else value
        self.constants.append(numpy_helper.from_array(array, next(self._names)))
        return str(self.constants[-1].name)
