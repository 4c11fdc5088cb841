"""The encoder's matrix products in each device's precision: int8 or float16."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from segscore.scoring.loading.encoder import Weights
from segscore_exporters.onnx.builder import GraphBuilder
from segscore_exporters.onnx.positions import build_position_bias

# The fraction of each input channel's range moved into the weights (Xiao et al., "SmoothQuant").
SMOOTHING = 0.7
# GELU never falls below -0.17, which this zero point covers in any row that reaches 1.5.
_GELU_ZERO, _GELU_MIN_ROW_PEAK = 26, 1.5

Floats = NDArray[np.float32]
# A matrix and its bias.
Linear = tuple[Floats, Floats]


def quantise_rows(
    matrix: Floats, min_peak: Floats | float = 1e-8
) -> tuple[NDArray[np.int8], Floats]:
    """Quantise each row of `matrix` to int8, scaled to its peak or to `min_peak` if greater."""
    scales = np.maximum(np.abs(matrix).max(axis=1), min_peak) / np.float32(127)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def _quantise_weights(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """x86 processors without VNNI add the products of two neighbouring weights in 16 bits.

    That sum saturates unless the two weights together stay within 128.
    """
    pairs = np.add.reduceat(matrix, np.arange(0, matrix.shape[1], 2), axis=1)
    return quantise_rows(matrix, np.abs(pairs).max(axis=1, initial=1e-8))


class Precision(Protocol):
    """Builds a layer's attention and feed-forward blocks from its weights."""

    # The type of the values that pass between products.
    dtype: type[np.floating[Any]]
    opset: int

    def build_attention(
        self, op: GraphBuilder, x: str, bias: str, layer: Weights, heads: int
    ) -> str: ...

    def build_feed_forward(self, op: GraphBuilder, x: str, layer: Weights) -> str: ...


def _split_linear(layer: Weights, name: str, count: int = 1) -> list[Linear]:
    matrices, biases = (np.split(layer[f"{name}.{kind}"], count) for kind in ("weight", "bias"))
    return list(zip(matrices, biases, strict=True))


class Float16:
    """For GPUs, whose int8 products in onnxruntime would fall back to the CPU."""

    dtype: type[np.floating[Any]] = np.float16
    # onnxruntime has CUDA kernels for later operator sets only in part.
    opset = 20

    def build_attention(
        self, op: GraphBuilder, x: str, bias: str, layer: Weights, heads: int
    ) -> str:
        inputs = [self._apply_linear(op, x, *part) for part in _split_linear(layer, "qkv", 3)]
        if "position_keys" in layer:
            bias = build_position_bias(op, inputs[0], inputs[1], layer, heads, self.dtype)
        context = op("MultiHeadAttention", *inputs, "", "", bias, num_heads=heads)
        return self._apply_linear(op, context, *_split_linear(layer, "out")[0])

    def build_feed_forward(self, op: GraphBuilder, x: str, layer: Weights) -> str:
        hidden = op("Gelu", self._apply_linear(op, x, *_split_linear(layer, "expand")[0]))
        return self._apply_linear(op, hidden, *_split_linear(layer, "contract")[0])

    def _apply_linear(self, op: GraphBuilder, x: str, matrix: Floats, bias: Floats) -> str:
        return op("Add", op("MatMul", x, matrix.T.astype(self.dtype)), bias.astype(self.dtype))


class _StaticQuantizer:
    """Quantizes with the ranges from training, for inputs with outliers in few channels."""

    def __init__(self, layer: Weights, name: str) -> None:
        (low, high), largest = layer[f"{name}.range"], np.abs(layer[f"{name}.weight"]).max(axis=0)
        magnitude = np.maximum(np.maximum(-low, high), 1e-3)
        self.smooth = magnitude**SMOOTHING / np.maximum(largest, 1e-5) ** (1 - SMOOTHING)
        lowest, highest = min((low / self.smooth).min(), 0), max((high / self.smooth).max(), 1e-6)
        self._step = float(highest - lowest) / 255
        self._zero = np.array(round(-lowest / self._step), np.uint8)

    def apply_projections(self, op: GraphBuilder, smoothed: str, parts: list[Linear]) -> list[str]:
        """`smoothed` is the input, divided by `smooth`."""
        step, zero, outputs = self._step, self._zero, []
        quantised = op("QuantizeLinear", smoothed, step, zero)
        for matrix, bias in parts:
            integers, scales = _quantise_weights(matrix * self.smooth)
            outputs.append(
                op("MatMulIntegerToFloat", quantised, integers.T, step, scales, zero, "", bias)
            )
        return outputs


class Int8:
    """No scale is shared between tokens at run time, so no segment's result depends on another."""

    dtype: type[np.floating[Any]] = np.float32
    # Its Attention takes half the time of onnxruntime's own MultiHeadAttention.
    opset = 23

    def build_attention(
        self, op: GraphBuilder, x: str, bias: str, layer: Weights, heads: int
    ) -> str:
        before, after = _StaticQuantizer(layer, "qkv"), _StaticQuantizer(layer, "out")
        query, key, (matrix, shift) = _split_linear(layer, "qkv", 3)
        # Attention keeps the values' channels apart, so they can be smoothed as they are made.
        value = matrix / after.smooth[:, None], shift / after.smooth
        inputs = before.apply_projections(op, op("Mul", x, 1 / before.smooth), [query, key, value])
        if "position_keys" in layer:
            bias = build_position_bias(op, inputs[0], inputs[1], layer, heads, self.dtype)
        context = op("Attention", *inputs, bias, q_num_heads=heads, kv_num_heads=heads)
        return after.apply_projections(op, context, _split_linear(layer, "out"))[0]

    def build_feed_forward(self, op: GraphBuilder, x: str, layer: Weights) -> str:
        fixed = _StaticQuantizer(layer, "expand")
        (expanded,) = fixed.apply_projections(
            op, op("Mul", x, 1 / fixed.smooth), _split_linear(layer, "expand")
        )
        return self._apply_ffn_down(op, op("Gelu", expanded), layer)

    def _apply_ffn_down(self, op: GraphBuilder, hidden: str, layer: Weights) -> str:
        """Quantize `hidden` per token, because a few tokens have far larger activations."""
        row_peak = op("Max", op("ReduceMax", hidden, [-1]), _GELU_MIN_ROW_PEAK)
        step, zero = 1 / (255 - _GELU_ZERO), np.array(_GELU_ZERO, np.uint8)
        steps = op("Reshape", op("Mul", row_peak, step), [-1])
        zeros = op("Expand", zero, op("Shape", steps))
        rows = op("QuantizeLinear", op("Flatten", hidden, axis=2), steps, zeros, axis=0)
        quantised = op("Reshape", rows, op("Shape", hidden))
        integers, scales = _quantise_weights(layer["contract.weight"])
        product = op("MatMulIntegerToFloat", quantised, integers.T, step, scales, zero)
        return op("Add", op("Mul", product, row_peak), layer["contract.bias"])
