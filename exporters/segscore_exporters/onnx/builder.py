"""Builds ONNX graphs from nested expressions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPS = {"MatMulIntegerToFloat", "MultiHeadAttention"}

# A value's name, or a constant: floats become float32 and lists of integers int64.
Operand = str | float | list[int] | NDArray[Any]


class GraphBuilder:
    def __init__(self, opset: int = 20) -> None:
        self._opset = opset
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def add_input(self, name: str, element_type: int, shape: Sequence[int | str]) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, element_type, shape))
        return name

    def __call__(self, op: str, *operands: Operand, **attributes: Any) -> str:
        output = f"{op}_{len(self._nodes)}"
        domain = RUNTIME_DOMAIN if op in _RUNTIME_OPS else ""
        names = [self._register_operand(operand) for operand in operands]
        self._nodes.append(helper.make_node(op, names, [output], domain=domain, **attributes))
        return output

    def build_model(self, outputs: Mapping[str, tuple[str, int]]) -> onnx.ModelProto:
        """`outputs` maps each public name to its value and element type."""
        for name, (value, _) in outputs.items():
            self._nodes.append(helper.make_node("Identity", [value], [name]))
        declared = [
            helper.make_tensor_value_info(name, element_type, None)
            for name, (_, element_type) in outputs.items()
        ]
        graph = helper.make_graph(self._nodes, "segscore", self._inputs, declared, self._constants)
        opsets = [helper.make_opsetid("", self._opset), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def _register_operand(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        if isinstance(operand, float | list):
            operand = np.array(operand, np.int64 if isinstance(operand, list) else np.float32)
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(operand, name))
        return name
