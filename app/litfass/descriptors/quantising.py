"""Make an int8 copy of an exported transformer, whose vectors can be mixed with the original's.

Plain dynamic quantisation ruins SigLIP: a few channels are a thousand times louder than the rest, and one
scale for all rounds the rest to nothing. So the loudest stay in float32, and the others are evened out.
"""

from pathlib import Path

import cv2
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from litfass.arrays import Floats
from litfass.descriptors.model_folder import INT8_CHECK, INT8_TOWER, PICTURE_TOWER, open_session
from litfass.images import Pixels

_CALIBRATION_PICTURES = 10
_CHECK_PICTURES = 2
_LOUD_CHANNELS = 32
_LARGEST_WEIGHT = 63  # Seven bits: with eight, a processor without VNNI overflows.
_RUNTIME_DOMAIN = "com.microsoft"


def quantise(folder: Path, side: int, target: Path) -> None:
    """Write a model folder's int8 tower into `target`, with the vectors by which a machine can check it."""
    model = onnx.load(folder / PICTURE_TOWER)
    pictures = _test_cards(_CALIBRATION_PICTURES + _CHECK_PICTURES, side)
    rewriter = _Rewriter(model.graph)
    peaks, vectors = _calibrate(model, rewriter.inputs(), pictures)
    rewriter.rewrite(peaks)
    model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))
    onnx.save(model, target / INT8_TOWER)
    np.savez(target / INT8_CHECK, pictures=pictures[-_CHECK_PICTURES:], vectors=vectors[-_CHECK_PICTURES:])


def _test_cards(count: int, side: int) -> Pixels:
    """Fields of colour, blurred or sharp, with ever more lettering. The loud channels are the same for any picture."""
    random = np.random.default_rng(0)
    cards = []
    for number in range(count):
        fields = random.integers(0, 256, (2 + number, 2 + number, 3), np.uint8)
        card = cv2.resize(
            fields, (side, side), interpolation=cv2.INTER_CUBIC if number % 2 else cv2.INTER_NEAREST
        )
        for line in range(number):
            corner = random.integers(0, side, 2).tolist()
            ink = random.integers(0, 256, 3).tolist()
            cv2.putText(
                card, f"Litfass {line}", corner, cv2.FONT_HERSHEY_SIMPLEX, random.uniform(0.4, 1.5), ink, 2
            )
        cards.append(card)
    return np.stack(cards)


def _calibrate(
    model: onnx.ModelProto, names: list[str], pictures: Pixels
) -> tuple[dict[str, Floats], Floats]:
    """Return each channel's largest magnitude in the named tensors, and the pictures' vectors."""
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session = open_session(model.SerializeToString(), 1)
    del model.graph.output[1:]

    vectors = []
    peaks = []
    for picture in pictures:
        vector, *tensors = session.run(None, {"pixels": picture[None]})
        vectors.append(vector[0])
        peaks.append([np.abs(tensor).max(axis=(0, 1)) for tensor in tensors])
    by_tensor = zip(*peaks[:_CALIBRATION_PICTURES], strict=True)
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
