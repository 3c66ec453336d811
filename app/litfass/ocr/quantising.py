"""Rewrite a network so that its largest multiplications run on 8-bit integers.

Most of the work is in blocks of a 1 × 1 convolution, a GELU and another 1 × 1 convolution. With the channels
last, those are matrix products, which ONNX Runtime can quantise as it goes, with no calibration data.
Its own quantiser would leave them as integer convolutions and split each into several operations.
A network without such blocks passes through unchanged.
"""

from typing import Any

import numpy as np
import onnx
from onnxscript import ir, optimizer, rewriter
from onnxscript.rewriter.pattern import RewriteRule

from litfass.arrays import Floats

_RUNTIME_DOMAIN = "com.microsoft"
_LARGEST_WEIGHT = 63  # Seven bits: with eight, the sums overflow on processors that have only AVX2.
_FEWEST_CHANNELS = 96  # In a narrower block, converting the numbers costs what the product saves.
_FEWEST_CLASSES = 1000  # Tells the layer that scores the characters from the small, sensitive ones.
_CHANNELS_LAST = (0, 2, 3, 1)
_CHANNELS_FIRST = (0, 3, 1, 2)


def quantise(original: onnx.ModelProto) -> onnx.ModelProto:
    model = ir.from_proto(original)
    # The exporter left Identity nodes everywhere, which would hide the patterns.
    optimizer.fold_constants(model)
    optimizer.remove_unused_nodes(model)
    rules = [
        RewriteRule(_block, _integer_block, _is_wide_and_pointwise),
        RewriteRule(_linear_layer, _integer_linear_layer, _scores_characters),
    ]
    return ir.to_proto(rewriter.rewrite(model, rules))


# The rewriter pairs the parameters of a pattern, its condition and its replacement by name.
def _block(op: Any, x: Any, weights_in: Any, bias_in: Any, weights_out: Any, bias_out: Any) -> Any:
    hidden = op.Conv(x, weights_in, strides=[1, 1], group=1) + bias_in
    activated = hidden * (op.Erf(hidden / 2**0.5) + 1.0) * 0.5  # GELU, as the exporter spelled it out.
    return op.Conv(activated, weights_out, strides=[1, 1], group=1) + bias_out


def _is_wide_and_pointwise(context: Any, weights_in: Any, weights_out: Any, **_: Any) -> bool:
    kernels = (_array(weights_in), _array(weights_out))  # Outputs × inputs × height × width.
    return all(kernel.shape[1] >= _FEWEST_CHANNELS and kernel.shape[2:] == (1, 1) for kernel in kernels)


def _integer_block(op: Any, x: Any, weights_in: Any, bias_in: Any, weights_out: Any, bias_out: Any) -> Any:
    x = op.Transpose(x, perm=_CHANNELS_LAST)
    x = _integer_product(op, x, _array(weights_in).squeeze().T, bias_in)
    x = op.Gelu(x, _domain=_RUNTIME_DOMAIN, _version=1)
    x = _integer_product(op, x, _array(weights_out).squeeze().T, bias_out)
    return op.Transpose(x, perm=_CHANNELS_FIRST)


def _linear_layer(op: Any, x: Any, weights: Any, bias: Any) -> Any:
    return op.MatMul(x, weights) + bias


def _scores_characters(context: Any, weights: Any, **_: Any) -> bool:
    return weights.const_value is not None and _array(weights).shape[-1] >= _FEWEST_CLASSES


def _integer_linear_layer(op: Any, x: Any, weights: Any, bias: Any) -> Any:
    return _integer_product(op, x, _array(weights), bias)


def _integer_product(op: Any, x: Any, matrix: Floats, bias: Any) -> Any:
    """`x @ matrix + bias`, with a scale of its own for each column of the matrix."""
    largest = np.abs(matrix).max(axis=0)
    scales = np.where(largest > 0, largest / _LARGEST_WEIGHT, 1)
    integers = np.round(matrix / scales).astype(np.int8)
    return op.DynamicQuantizeMatMul(
        x,
        op.Constant(value=ir.tensor(integers)),
        op.Constant(value=ir.tensor(scales)),
        None,  # No zero point: the weights are symmetric.
        op.Constant(value=ir.tensor(_array(bias).ravel())),
        _domain=_RUNTIME_DOMAIN,
        _version=1,
    )


def _array(constant: Any) -> Floats:
    return np.asarray(constant.const_value.numpy(), np.float32)
