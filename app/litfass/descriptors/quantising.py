"""Make an int8 copy of an exported transformer, whose vectors can be mixed with the original's.

Plain dynamic quantisation ruins SigLIP: a few channels are a thousand times louder than the rest, and one
scale for all rounds the rest to nothing. So the loudest stay in float32, and the others are evened out.
"""

from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from litfass.arrays import Floats
from litfass.descriptors.model_folder import CHECK_SUFFIX, open_session

_CHECKS = 2
_LOUD_CHANNELS = 32
_LARGEST_WEIGHT = 63  # Seven bits: with eight, a processor without VNNI overflows.
_RUNTIME_DOMAIN = "com.microsoft"


def quantise(tower: Path, examples: NDArray[np.generic], target: Path) -> None:
    """Write a tower's int8 copy into the folder `target`.

    The last few of the `examples` of its input are kept for a machine to check the copy by. The others calibrate it.
    """
    model = onnx.load(tower)
    rewriter = _Rewriter(model.graph)
    peaks, vectors = _calibrate(model, rewriter.inputs(), examples)
    rewriter.rewrite(peaks)
    model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))
    onnx.save(model, target / tower.name)
    np.savez(target / f"{tower.name}{CHECK_SUFFIX}", inputs=examples[-_CHECKS:], vectors=vectors[-_CHECKS:])


def _calibrate(
    model: onnx.ModelProto, names: list[str], examples: NDArray[np.generic]
) -> tuple[dict[str, Floats], Floats]:
    """Return each channel's largest magnitude in the named tensors, and the examples' vectors."""
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session = open_session(model.SerializeToString(), 1)
    del model.graph.output[1:]

    vectors = []
    peaks = []
    for example in examples:
        vector, *tensors = session.run(None, {model.graph.input[0].name: example[None]})
        vectors.append(vector[0])
        peaks.append([np.abs(tensor).max(axis=(0, 1)) for tensor in tensors])
    by_tensor = zip(*peaks[:-_CHECKS], strict=True)
    return dict(zip(names, (np.max(some, axis=0) for some in by_tensor), strict=True)), np.array(vectors)


def _gains(peaks: Floats) -> Floats:
    """What each channel is turned down by, and its weights up by (Xiao et al. 2023)."""
    gains: Floats = np.sqrt(np.maximum(peaks, np.median(peaks)))
    return gains


class _Rewriter:
    """Replaces, in place, a graph's products of all tokens with a weight matrix."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self._stored = {tensor.name: tensor for tensor in graph.initializer}
        self._added: dict[str, NDArray[np.generic]] = {}
        self._makers = {output: node for node in graph.node for output in node.output}
        shapes = {value.name: value.type.tensor_type.shape.dim for value in graph.value_info}
        products = [
            node
            for node in graph.node
            if node.op_type == "MatMul"
            and node.input[1] in self._stored
            and len(shapes.get(node.input[0], ())) == 3
            and shapes[node.input[0]][1].dim_value > 1
        ]
        # The first block's last product would cause a third of the whole error.
        sensitive = next(filter(self._follows_activation, products), None)
        self._products = [node for node in products if node is not sensitive]

    def inputs(self) -> list[str]:
        return list(dict.fromkeys(node.input[0] for node in self._products))

    def rewrite(self, peaks: dict[str, Floats]) -> None:
        replacements = {}
        for node in self._products:
            tokens = node.input[0]
            name = node.output[0]
            weights = numpy_helper.to_array(self._stored[node.input[1]])
            if self._follows_activation(node):
                replacements[name] = self._with_loud_channels_apart(tokens, weights, peaks[tokens], name)
            else:
                replacements[name] = [
                    self._product(tokens, self._evened(tokens, weights, peaks[tokens]), name)
                ]

        graph = self._graph
        nodes = [new for node in graph.node for new in replacements.get(node.output[0], [node])]
        used = {name for node in nodes for name in node.input}
        tensors = [tensor for name, tensor in self._stored.items() if name in used]
        tensors += [numpy_helper.from_array(array, name) for name, array in self._added.items()]
        graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors))

    def _follows_activation(self, node: onnx.NodeProto) -> bool:
        return bool(self._makers[node.input[0]].op_type == "Gelu")

    def _evened(self, tokens: str, weights: Floats, peaks: Floats) -> Floats:
        """Have a normalisation turn its loud channels down, and return the weights that make up for it."""
        maker = self._makers[tokens]
        readers = [node for node in self._graph.node if tokens in node.input]
        if maker.op_type != "LayerNormalization" or not all(node in self._products for node in readers):
            return weights
        gains = _gains(peaks)
        for position, name in enumerate(maker.input[1:], 1):
            if name in self._stored:  # Otherwise another of its readers has seen to it.
                maker.input[position] = self._add(
                    f"{tokens}.{position}", numpy_helper.to_array(self._stored[name]) / gains
                )
        return weights * gains[:, None]

    def _with_loud_channels_apart(
        self, tokens: str, weights: Floats, peaks: Floats, name: str
    ) -> list[onnx.NodeProto]:
        loud = np.sort(np.argsort(-peaks)[:_LOUD_CHANNELS])
        gains = _gains(peaks)
        damping = 1 / gains
        damping[loud] = 0
        gains[loud] = 0
        return [
            helper.make_node(
                "Gather", [tokens, self._add(f"{name}.channels", loud)], [f"{name}.loud"], axis=2
            ),
            helper.make_node(
                "MatMul", [f"{name}.loud", self._add(f"{name}.rows", weights[loud])], [f"{name}.exact"]
            ),
            helper.make_node("Mul", [tokens, self._add(f"{name}.damping", damping)], [f"{name}.quiet"]),
            self._product(f"{name}.quiet", weights * gains[:, None], f"{name}.rounded"),
            helper.make_node("Add", [f"{name}.rounded", f"{name}.exact"], [name]),
        ]

    def _product(self, tokens: str, weights: Floats, output: str) -> onnx.NodeProto:
        scales = np.maximum(np.abs(weights).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        rounded = np.rint(weights / scales).astype(np.int8)
        inputs = [tokens, self._add(f"{output}.weights", rounded), self._add(f"{output}.scales", scales)]
        return helper.make_node("DynamicQuantizeMatMul", inputs, [output], domain=_RUNTIME_DOMAIN)

    def _add(self, name: str, array: NDArray[np.generic]) -> str:
        self._added[name] = array
        return name
