"""Reword an exported graph, without changing what it computes, so that ONNX Runtime runs it faster.

The runtime keeps convolutions in a blocked memory layout, and leaves that layout for each mean and each
broadcast product. A squeeze-and-excitation block has both. Their equivalents here stay inside it.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def keep_blocked_layout(model: onnx.ModelProto) -> None:
    """Replace, in place, each spatial mean by a pooling, and each broadcast gate by a repeated one."""
    graph = model.graph
    shapes = {
        value.name: [side.dim_value for side in value.type.tensor_type.shape.dim]
        for value in graph.value_info
    }
    nodes = []
    for node in graph.node:
        inputs = [shapes.get(name, []) for name in node.input]
        if node.op_type == "ReduceMean" and _is_gate_of(shapes.get(node.output[0], []), inputs[0]):
            node = helper.make_node("GlobalAveragePool", node.input[:1], node.output)
        elif node.op_type == "Mul":
            for gate, other in ((0, 1), (1, 0)):
                if _is_gate_of(inputs[gate], inputs[other]):
                    repeat = _repeat(graph, node.input[gate], inputs[other][2:], name=node.output[0])
                    nodes.append(repeat)
                    node.input[gate] = repeat.output[0]
        nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)


def _repeat(graph: onnx.GraphProto, gate: str, size: list[int], name: str) -> onnx.NodeProto:
    """Make a node that repeats a gate over `size` (height, width), and give the graph its constant."""
    scales = f"{name}.scales"
    graph.initializer.append(numpy_helper.from_array(np.array([1, 1, *size], np.float32), scales))
    return helper.make_node(
        "Resize",
        [gate, "", scales],
        [f"{name}.gate"],
        mode="nearest",
        nearest_mode="floor",
        coordinate_transformation_mode="asymmetric",
    )


def _is_gate_of(shape: list[int], feature_map: list[int]) -> bool:
    """Whether `shape` has one value for each channel of the feature map."""
    return len(feature_map) == 4 and shape != feature_map and shape == [*feature_map[:2], 1, 1]
