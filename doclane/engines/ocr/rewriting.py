"""Rewrite a PP-OCRv6 recogniser as it is loaded, so that it costs less."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, ModelProto, NodeProto, helper, numpy_helper

LEVELS = 63  # seven bits: with eight, sums overflow on processors that lack VNNI

_PIXELS_PER_ROW = 16
_RUNTIME = "com.microsoft"
_MIXER = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
_SCORES = ["MatMul", "Add", "Softmax"]


def lower(model: ModelProto, height: int) -> None:
    """Make the model accept lower lines than it was exported for.

    Its convolutions work at any height, and their cost goes with it. Only the declared input and
    the pooling that folds the last three rows into one fix it at 48.
    """
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_value = height
    (pooling,) = (node for node in model.graph.node if node.op_type == "AveragePool")
    for attribute in pooling.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[0] = height // _PIXELS_PER_ROW
    del model.graph.value_info[:]  # the shapes in between, which onnxruntime infers again


def quantise(model: ModelProto) -> None:
    """Quantize the model's multiplications to integers. For a CPU only.

    Most of its time goes to its mixers (a pointwise convolution, GELU, and another) and to the
    product that scores each character. onnxruntime has no quick integer convolution that finds its
    own scale, but it has such a matrix product, which does the same once channels come last.
    """
    graph = model.graph
    rewriter = _Rewriter(graph)
    nodes = list(rewriter.rewritten(_without_identities(graph)))
    used = {name for node in nodes for name in node.input}
    weights = [tensor for tensor in graph.initializer if tensor.name in used]
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, weights))
    model.opset_import.append(helper.make_opsetid(_RUNTIME, 1))


def _without_identities(graph: GraphProto) -> list[NodeProto]:
    sources: dict[str, str] = {}
    nodes = []
    for node in graph.node:
        node.input[:] = [sources.get(name, name) for name in node.input]
        if node.op_type == "Identity":
            sources[node.output[0]] = node.input[0]
        else:
            nodes.append(node)
    return nodes


class _Rewriter:
    """Edits the ONNX graph of a recogniser."""

    def __init__(self, graph: GraphProto) -> None:
        self._graph = graph
        self._weights = {tensor.name: tensor for tensor in graph.initializer}

    def rewritten(self, nodes: list[NodeProto]) -> Iterator[NodeProto]:
        kinds = [node.op_type for node in nodes]
        index = 0
        while index < len(nodes):
            if kinds[index : index + len(_MIXER)] == _MIXER:
                yield from self._mixer(nodes[index : index + len(_MIXER)])
                index += len(_MIXER)
            elif kinds[index:] == _SCORES:
                product, bias = nodes[index : index + 2]
                yield self._product(product.input[0], product, bias, bias.output[0])
                index += 2
            else:
                yield nodes[index]
                index += 1

    def _mixer(self, nodes: list[NodeProto]) -> Iterator[NodeProto]:
        first, first_bias, *_, second, second_bias = nodes
        result = second_bias.output[0]
        turned, wide, bent, mixed = (f"{result}.step{step}" for step in range(4))
        yield helper.make_node("Transpose", first.input[:1], [turned], perm=[0, 2, 3, 1])
        yield self._product(turned, first, first_bias, wide)
        yield helper.make_node("Gelu", [wide], [bent], domain=_RUNTIME)
        yield self._product(bent, second, second_bias, mixed)
        yield helper.make_node("Transpose", [mixed], [result], perm=[0, 3, 1, 2])

    def _product(self, source: str, layer: NodeProto, bias: NodeProto, result: str) -> NodeProto:
        matrix = self._operand(layer)
        if layer.op_type == "Conv":
            matrix = matrix.squeeze((2, 3)).T
        scales = np.abs(matrix).max(axis=0).clip(1e-12) / LEVELS
        constants = {
            f"{result}.weights": (matrix / scales).round().astype(np.int8),
            f"{result}.scales": scales,
            f"{result}.zeros": np.zeros(len(scales), np.int8),
            f"{result}.bias": self._operand(bias).ravel(),
        }
        self._graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in constants.items())
        inputs = [source, *constants]
        return helper.make_node("DynamicQuantizeMatMul", inputs, [result], domain=_RUNTIME)

    def _operand(self, node: NodeProto) -> NDArray[np.float32]:
        return numpy_helper.to_array(self._weights[node.input[1]])
