"""The ONNX graph that is equivalent to `segscore_models.network`.

All rows of a batch have the same length, so there is no padding. Token embeddings are
looked up outside the graph, in a table on disk.
"""

from typing import NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper

from segscore.scoring.inference.predictions import (
    ALIGNMENT_SHARPNESS,
    MASK_BIAS,
    MAX_STANDARD_SCORE,
    READ_GAIN,
    STANDARDIZED_GAIN,
    WRITE_GAIN,
)
from segscore.scoring.loading.encoder import EncoderFamily, Weights
from segscore.scoring.loading.manifest import NetworkConfig
from segscore_exporters.onnx.builder import GraphBuilder
from segscore_exporters.onnx.precision import Precision


def build_graph(
    shape: NetworkConfig, family: EncoderFamily, weights: Weights, precision: Precision
) -> onnx.ModelProto:
    return _QualityGraph(shape, family, weights, precision).build()


class _EncoderOutputs(NamedTuple):
    """The names of the graph values that the encoder passes to the head."""

    states: str
    aligned_states: str
    match: str
    links: str
    similarity: str


class _QualityGraph:
    def __init__(
        self, shape: NetworkConfig, family: EncoderFamily, weights: Weights, precision: Precision
    ) -> None:
        self.shape, self.family, self.weights, self.precision = shape, family, weights, precision
        op = self.op = GraphBuilder(precision.opset)
        batch_shape = ["segments", "tokens"]
        self.words = op.add_input(
            "words", TensorProto.FLOAT, [*batch_shape, len(weights["embedding_norm.bias"])]
        )
        self.positions = op.add_input("positions", TensorProto.INT64, batch_shape)
        sides = self.sides = self.cast_to_float32(
            op.add_input("sides", TensorProto.INT64, batch_shape)
        )
        self.is_text = self.cast_to_float32(op.add_input("is_text", TensorProto.BOOL, batch_shape))
        self.cross_side_mask = op(
            "Abs", op("Sub", op("Unsqueeze", sides, [2]), op("Unsqueeze", sides, [1]))
        )

    def build(self) -> onnx.ModelProto:
        op = self.op
        is_cross_encoder = self.family.is_cross_encoder
        encoded = self.run_cross_encoder() if is_cross_encoder else self.run_bridged_encoder()
        on_source = op("Mul", self.is_text, self.sides)
        on_target = op("Sub", self.is_text, on_source)
        target_sum = op("MatMul", op("Unsqueeze", on_target, [1]), encoded.aligned_states)
        side_masks = self.stack([on_target, on_source], 1)
        segment, token, attention = self.run_head(encoded.states, encoded.match, side_masks)
        return op.build_model(
            {
                "segment": (segment, TensorProto.FLOAT),
                "token": (token, TensorProto.FLOAT),
                "attention": (attention, TensorProto.FLOAT),
                "links": (encoded.links, TensorProto.INT64),
                "similarity": (encoded.similarity, TensorProto.FLOAT),
                "target_sum": (op("Flatten", target_sum), TensorProto.FLOAT),
            }
        )

    def embed_tokens(self, positions: str) -> str:
        x = self.words
        if "positions" in self.weights:
            x = self.op("Add", x, self.op("Gather", self.weights["positions"], positions))
        return self.apply_layer_norm(self.cast_to_compute_dtype(x), "embedding_norm")

    def run_bridged_encoder(self) -> _EncoderOutputs:
        op, shape, weights = self.op, self.shape, self.weights
        x, cross_side_mask = (
            self.embed_tokens(self.positions),
            op("Unsqueeze", self.cross_side_mask, [1]),
        )
        same_side_bias, cosines = (
            self.cast_to_compute_dtype(op("Mul", cross_side_mask, MASK_BIAS)),
            [],
        )
        for depth in range(1, shape.apart_layers + 1):
            x = self.run_layer(x, same_side_bias, f"layers.{depth - 1}")
            if depth in shape.compared_layers:
                cosines.append(self.compute_cosines(self.cast_to_float32(x)))
        aligned = self.cast_to_float32(x)
        match, links, similarity = self.align_sides(aligned, cosines)

        injected = self.apply_linear(match, "bridge.inject", WRITE_GAIN, WRITE_GAIN)
        x = self.cast_to_compute_dtype(op("Add", aligned, injected))
        cosine = op("Unsqueeze", cosines[-1], [1])
        for i in range(shape.layers - shape.apart_layers):
            name = f"layers.{shape.apart_layers + i}"
            attention_bias = op(
                "Mul", cosine, weights["bridge.across_match"][i, : self.count_heads(name)]
            )
            attention_bias = op(
                "Add", attention_bias, weights["bridge.across"][i, : self.count_heads(name)]
            )
            x = self.run_layer(
                x, self.cast_to_compute_dtype(op("Mul", cross_side_mask, attention_bias)), name
            )
        return _EncoderOutputs(self.cast_to_float32(x), aligned, match, links, similarity)

    def run_cross_encoder(self) -> _EncoderOutputs:
        op, shape, weights = self.op, self.shape, self.weights
        ones = op("Expand", [1], op("Shape", self.positions))
        x, states = self.embed_tokens(op("CumSum", ones, np.array(1, np.int64), exclusive=1)), {}
        for depth in range(1, shape.layers + 1):
            x = self.run_layer(x, "", f"layers.{depth - 1}")
            if depth in (*shape.alignment_depths, *shape.output_depths):
                states[depth] = self.standardize(self.cast_to_float32(x), f"standardizers.{depth}")
        aligned = states[shape.alignment_depths[-1]]
        cosines = [self.compute_cosines(states[depth]) for depth in shape.alignment_depths]
        mixed = (
            op("Mul", states[depth], float(weight))
            for depth, weight in zip(shape.output_depths, weights["output_mix"], strict=True)
        )
        return _EncoderOutputs(op("Sum", *mixed), aligned, *self.align_sides(aligned, cosines))

    def standardize(self, x: str, name: str) -> str:
        op, limit = self.op, MAX_STANDARD_SCORE * STANDARDIZED_GAIN
        centered = op("Sub", x, self.weights[f"{name}.mean"])
        return op("Clip", op("Mul", centered, self.weights[f"{name}.scale"]), -limit, limit)

    def count_heads(self, layer: str) -> int:
        width, channels = self.weights[f"{layer}.out.weight"].shape
        return int(self.shape.heads * channels // width)

    def run_layer(self, x: str, bias: str, name: str) -> str:
        op = self.op
        weights = {
            key.removeprefix(f"{name}."): value
            for key, value in self.weights.items()
            if key.startswith(f"{name}.")
        }
        attended = self.precision.build_attention(op, x, bias, weights, self.count_heads(name))
        x = self.apply_layer_norm(op("Add", attended, x), f"{name}.attention_norm")
        output = self.precision.build_feed_forward(op, x, weights)
        return self.apply_layer_norm(op("Add", output, x), f"{name}.output_norm")

    def compute_cosines(self, x: str) -> str:
        """Normalize the dot products of `x`, which is faster than normalizing its vectors."""
        op = self.op
        products = op("MatMul", x, self.transpose(x))
        lengths = op("Sqrt", op("Einsum", products, equation="bii->bi"))
        both = op("Mul", op("Unsqueeze", lengths, [1]), op("Unsqueeze", lengths, [2]))
        return op("Div", products, both)

    def align_sides(self, x: str, cosines: list[str]) -> tuple[str, str, str]:
        op, sides = self.op, self.sides
        counterpart = op("Mul", self.cross_side_mask, op("Unsqueeze", self.is_text, [1]))
        counterpart = op("Cast", counterpart, to=TensorProto.BOOL)
        masked = [op("Where", counterpart, cosine, -1.0) for cosine in cosines]
        alignment = op("Softmax", op("Mul", masked[-1], ALIGNMENT_SHARPNESS))
        # The order of this sum depends on a row's address, and so on its batch index. In float32
        # that changes the last bit, which the int8 rounding of later layers can magnify.
        both_ways = op(
            "Cast", op("Mul", alignment, self.transpose(alignment)), to=TensorProto.DOUBLE
        )
        mutual = self.cast_to_float32(op("ReduceSum", both_ways, [-1], keepdims=0))
        best = [op("ReduceMax", cosine, [-1], keepdims=0) for cosine in masked]
        features = op("Sub", op("Mul", self.stack([*best, mutual, sides], -1), 4.0), 2.0)
        difference = op("Sub", x, op("MatMul", alignment, x))
        match = op(
            "Add",
            self.apply_linear(features, "bridge.matches"),
            self.apply_linear(difference, "bridge.difference", READ_GAIN),
        )
        return op("Gelu", match), op("ArgMax", masked[-1], axis=-1, keepdims=0), best[-1]

    def run_head(self, x: str, match: str, side_masks: str) -> tuple[str, str, str]:
        op = self.op

        def apply_head_linear(value: str, name: str) -> str:
            return self.apply_linear(value, f"reader.{name}")

        projected = self.apply_linear(x, "reader.token", READ_GAIN)
        states = op("Gelu", op("Add", projected, apply_head_linear(match, "match")))
        means = op("MatMul", op("Div", side_masks, op("ReduceSum", side_masks, [-1])), states)
        other_side = self.transpose(op("Gather", side_masks, [1, 0], axis=1))
        other_mean = op("MatMul", other_side, apply_head_linear(means, "other"))
        relevance = apply_head_linear(
            op("Tanh", op("Add", apply_head_linear(states, "own"), other_mean)), "relevance"
        )
        mask_bias = op("Mul", op("Sub", 1.0, side_masks), MASK_BIAS)
        attention = op("Softmax", op("Add", self.transpose(relevance), mask_bias))
        pooled = op("Flatten", op("Concat", op("MatMul", attention, states), means, axis=1))
        summary = op("Gelu", apply_head_linear(pooled, "segment_hidden"))
        context = op("Unsqueeze", apply_head_linear(summary, "token_context"), [1])
        token = apply_head_linear(
            op("Gelu", op("Add", apply_head_linear(states, "token_hidden"), context)), "token_out"
        )
        return (
            apply_head_linear(summary, "segment_out"),
            token,
            op("ReduceSum", attention, [1], keepdims=0),
        )

    def apply_linear(self, x: str, name: str, gain: float = 1.0, bias_gain: float = 1.0) -> str:
        product = self.op("MatMul", x, self.weights[f"{name}.weight"].T * gain)
        return self.op("Add", product, self.weights[f"{name}.bias"] * bias_gain)

    def apply_layer_norm(self, x: str, name: str) -> str:
        gain, bias = (
            self.weights[f"{name}.{kind}"].astype(self.precision.dtype)
            for kind in ("weight", "bias")
        )
        epsilon = self.family.norm_epsilon
        return self.op("LayerNormalization", x, gain, bias, epsilon=epsilon)

    def transpose(self, x: str) -> str:
        return self.op("Transpose", x, perm=[0, 2, 1])

    def stack(self, values: list[str], axis: int) -> str:
        return self.op("Concat", *(self.op("Unsqueeze", v, [axis]) for v in values), axis=axis)

    def cast_to_float32(self, x: str) -> str:
        return self.op("Cast", x, to=TensorProto.FLOAT)

    def cast_to_compute_dtype(self, x: str) -> str:
        return self.op(
            "Cast", x, to=helper.np_dtype_to_tensor_dtype(np.dtype(self.precision.dtype))
        )
