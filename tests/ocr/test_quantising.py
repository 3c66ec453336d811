import numpy as np
import pytest
from onnx import numpy_helper

from litfass.ocr import detector, network, recogniser
from litfass.ocr.quantising import quantise


@pytest.mark.parametrize(("name", "products"), [(detector._MODEL, 20), (recogniser._MODEL, 27)])
def test_the_shipped_networks_get_seven_bit_weights(name, products):
    """If a new export no longer fits the patterns, reading still works, and only this test notices."""
    graph = quantise(network._load(name)).graph
    constants = {node.output[0]: node.attribute[0].t for node in graph.node if node.op_type == "Constant"}
    weights = [constants[node.input[1]] for node in graph.node if node.op_type == "DynamicQuantizeMatMul"]
    assert len(weights) == products
    assert all(np.abs(numpy_helper.to_array(matrix)).max() == 63 for matrix in weights)
