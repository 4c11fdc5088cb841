"""Exports NeuralTQE as a bundle, with the same inputs and outputs as the quality graph.

The graph is equivalent to the NeuralTQE network in `segscore_models.systems`.
"""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper
from safetensors.numpy import load_file

from segscore.scoring.inference.predictions import (
    CATEGORIES,
    MASK_BIAS,
    TOKEN_OUTPUT_COUNT,
    TokenOutput,
)
from segscore.scoring.loading import bundles
from segscore.scoring.loading.encoder import TOKENIZER_FILE, Weights
from segscore.scoring.loading.manifest import MANIFEST_FILE, TRAINED_FILE, Manifest
from segscore_exporters.onnx.builder import GraphBuilder
from segscore_exporters.onnx.precision import quantise_rows

ARCHITECTURE = "neuraltqe"
SIDES = ("target", "source")
CONVOLUTION_WIDTHS = (1, 2, 3, 4)
_SATURATED_LOGIT = 20.0
_TABLE_BLOCK_ROWS = 16384
_INPUT_TYPES = {
    "words": TensorProto.FLOAT,
    "positions": TensorProto.INT64,
    "sides": TensorProto.INT64,
    "is_text": TensorProto.BOOL,
}


def get_padding(width: int) -> tuple[int, int]:
    return (width - 1) // 2, width // 2


def lookup_embeddings(
    weights: Weights, encoder_rows: NDArray[np.float32], ids: NDArray[np.int64]
) -> NDArray[np.float32]:
    """Return the tuned row for each of `ids` seen in training, else the projected encoder's."""
    indices = weights["words.ids"].searchsorted(ids).clip(max=len(weights["words"]) - 1)
    projected = (encoder_rows[ids] - weights["words.centre"]) @ weights["words.axes"]
    seen = weights["words.ids"][indices] == ids
    return np.where(seen[:, None], weights["words"][indices], projected)


class _RowGraph:
    """The graph for a single row, whose sides can be separated without padding."""

    def __init__(self, weights: Weights) -> None:
        self.weights, self.op = weights, GraphBuilder()

    def apply_linear(self, x: str, name: str) -> str:
        product = self.op("MatMul", x, self.weights[f"{name}.weight"].T)
        return self.op("Add", product, self.weights[f"{name}.bias"])

    def stack_gate_weights(self, side: str, *names: str) -> NDArray[np.float32]:
        """Stack the LSTM tensors `names` of both directions, in ONNX's gate order."""

        def reorder_gates(name: str) -> NDArray[np.float32]:
            input_gate, forget_gate, cell_gate, output_gate = np.split(self.weights[name], 4)
            return np.concatenate([input_gate, output_gate, forget_gate, cell_gate])

        directions = (
            [reorder_gates(f"{side}.{direction}.{n}_l0") for n in names]
            for direction in ("ahead", "back")
        )
        return np.stack([np.concatenate(parts) for parts in directions])

    def encode_side(self, words: str, side: str) -> str:
        op, windows = self.op, []
        x = op("Unsqueeze", op("Transpose", words), [0])
        for i, width in enumerate(CONVOLUTION_WIDTHS):
            filters = (self.weights[f"{side}.convolutions.{i}.{k}"] for k in ("weight", "bias"))
            windows.append(op("Conv", x, *filters, pads=get_padding(width)))
        x = op("Transpose", op("Relu", op("Concat", *windows, axis=1)), perm=[2, 0, 1])
        input_weights, recurrent_weights = (
            self.stack_gate_weights(side, "weight_ih"),
            self.stack_gate_weights(side, "weight_hh"),
        )
        bias, hidden = (
            self.stack_gate_weights(side, "bias_ih", "bias_hh"),
            recurrent_weights.shape[-1],
        )
        both = op(
            "LSTM",
            x,
            input_weights,
            recurrent_weights,
            bias,
            direction="bidirectional",
            hidden_size=hidden,
        )
        return op("Flatten", both)

    def build_outputs(self, words: str, sides: str, is_text: str) -> dict[str, str]:
        op = self.op
        side_masks = [op("Equal", sides, [number]) for number in range(len(SIDES))]
        mask_bias = op("Where", is_text, 0.0, MASK_BIAS)
        masks = [op("Compress", mask_bias, side_mask, axis=0) for side_mask in side_masks]
        states = [
            self.encode_side(op("Compress", words, side_mask, axis=0), side)
            for side_mask, side in zip(side_masks, SIDES, strict=True)
        ]

        def pool_states(weights: list[str]) -> list[str]:
            return [op("MatMul", *side) for side in zip(weights, states, strict=True)]

        weights = [op("Softmax", mask) for mask in masks]
        if "target.relevance.weight" in self.weights:
            for i, other_mean in enumerate(pool_states(weights)[::-1]):
                own = self.apply_linear(states[i], f"{SIDES[i]}.own")
                hidden = op(
                    "Tanh", op("Add", own, self.apply_linear(other_mean, f"{SIDES[i]}.other"))
                )
                relevance = op("Squeeze", self.apply_linear(hidden, f"{SIDES[i]}.relevance"), [1])
                weights[i] = op("Softmax", op("Add", relevance, masks[i]))
        summary = op("Concat", *pool_states(weights), axis=0)
        labels = self.apply_linear(summary, "out")
        quality = op("Clip", self.apply_linear(labels, "quality"), 0.001, 0.999)
        logit = op("Log", op("Div", quality, op("Sub", 1.0, quality)))

        unit = op("LpNormalization", words)
        across = op("Xor", side_masks[0], op("Unsqueeze", side_masks[0], [1]))
        cosines = op("MatMul", unit, op("Transpose", unit))
        cosines = op("Where", op("And", across, is_text), cosines, -1.0)
        on_target = op("Cast", op("And", side_masks[0], is_text), to=TensorProto.FLOAT)
        return {
            "segment": op("Concat", logit, self.apply_linear(summary, "effort"), axis=0),
            "token": self.build_token_logits(quality, sides),
            "attention": op("Concat", *weights, axis=0),
            "links": op("ArgMax", cosines, axis=-1, keepdims=0),
            "similarity": op("ReduceMax", cosines, [-1], keepdims=0),
            "target_sum": op("MatMul", on_target, words),
            "labels": labels,
        }

    def build_token_logits(self, quality: str, sides: str) -> str:
        """Give every token a minor error with the logit -`quality`, as there is no word head."""
        op, (slope, base) = self.op, np.zeros((2, TOKEN_OUTPUT_COUNT), np.float32)
        slope[TokenOutput.ERROR], base[TokenOutput.MAJOR] = -1, -_SATURATED_LOGIT
        base[len(TokenOutput) + CATEGORIES.index("mistranslation")] = _SATURATED_LOGIT
        row = op("Add", op("Mul", quality, slope), base)
        return op("Expand", row, op("Concat", op("Shape", sides), [TOKEN_OUTPUT_COUNT], axis=0))


def build_graph(weights: Weights) -> onnx.ModelProto:
    """Build a graph that scans rows one by one, so that no output depends on its batch."""

    def get_input_shape(name: str) -> list[Any]:
        return ["tokens", weights["words"].shape[1]] if name == "words" else ["tokens"]

    row = _RowGraph(weights)
    inputs = {
        n: row.op.add_input(f"row_{n}", element_type, get_input_shape(n))
        for n, element_type in _INPUT_TYPES.items()
    }
    outputs = row.build_outputs(inputs["words"], inputs["sides"], inputs["is_text"])
    output_types = {n: TensorProto.INT64 if n == "links" else TensorProto.FLOAT for n in outputs}
    body = row.op.build_model(
        {f"row_{name}": (value, output_types[name]) for name, value in outputs.items()}
    )
    scan = helper.make_node(
        "Scan", [*_INPUT_TYPES], [*output_types], body=body.graph, num_scan_inputs=len(_INPUT_TYPES)
    )
    graph = helper.make_graph(
        [scan],
        ARCHITECTURE,
        [
            helper.make_tensor_value_info(n, k, ["segments", *get_input_shape(n)])
            for n, k in _INPUT_TYPES.items()
        ],
        [
            helper.make_tensor_value_info(name, element_type, None)
            for name, element_type in output_types.items()
        ],
    )
    return helper.make_model(graph, opset_imports=body.opset_import, ir_version=body.ir_version)


def write_bundle(
    model_directory: Path, output_directory: Path, report_progress: Callable[[str], None]
) -> None:
    encoder, weights = (
        Manifest.read(model_directory).encoder,
        load_file(model_directory / TRAINED_FILE),
    )
    report_progress(f"Fetching and checking the encoder {encoder.name}")
    shutil.copyfile(encoder.fetch_file(TOKENIZER_FILE), output_directory / TOKENIZER_FILE)
    table = encoder.read_weights(layers=0)["words"]

    report_progress("Building the model for this machine")
    blocks = np.array_split(np.arange(len(table)), -(-len(table) // _TABLE_BLOCK_ROWS))
    parts = zip(
        *(quantise_rows(lookup_embeddings(weights, table, ids)) for ids in blocks), strict=True
    )
    for name, part in zip(
        (bundles.EMBEDDINGS_FILE, bundles.EMBEDDING_SCALES_FILE), parts, strict=True
    ):
        np.save(output_directory / name, np.concatenate(part))
    for name in bundles.GRAPH_FILES.values():
        (output_directory / name).write_bytes(build_graph(weights).SerializeToString())
    for name in (TRAINED_FILE, MANIFEST_FILE):
        shutil.copyfile(model_directory / name, output_directory / name)
