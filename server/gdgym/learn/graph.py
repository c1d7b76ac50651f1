"""Writes an ONNX graph, one operator at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

import gdgym

OPSET = 17
IR_VERSION = 8  # The oldest that has this opset, so that old runtimes load the file.

Operand = str | Tensor | np.ndarray | float
"""The name of a value in the graph, or a constant."""


class Graph:
    def __init__(self) -> None:
        self._proto = onnx.GraphProto(name="policy")

    def input(self, name: str, shape: Sequence[int]) -> str:
        self._proto.input.append(_batched(name, shape))
        return name

    def output(self, name: str, value: str, *shape: int) -> None:
        self._proto.node.append(helper.make_node("Identity", [value], [name]))
        self._proto.output.append(_batched(name, shape))

    def apply(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        result = f"{operator.lower()}_{len(self._proto.node)}"
        inputs = [self._name(operand) for operand in operands]
        self._proto.node.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def dense(self, value: str, weight: Tensor, bias: Tensor) -> str:
        return self.apply("Gemm", value, weight, bias, transB=1)

    def columns(self, value: str, part: slice, width: int) -> str:
        """`value[:, part]`, where `value` has `width` columns."""
        if part.stop - part.start == width:
            return value
        bounds = (np.array([bound], np.int64) for bound in (part.start, part.stop, 1))
        return self.apply("Slice", value, *bounds)

    def join(self, values: Sequence[str]) -> str:
        return values[0] if len(values) == 1 else self.apply("Concat", *values, axis=1)

    def to_bytes(self, metadata: dict[str, str]) -> bytes:
        model = helper.make_model(
            self._proto,
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET)],
            producer_name="gdgym",
            producer_version=gdgym.__version__,
        )
        helper.set_model_props(model, metadata)
        content: bytes = model.SerializeToString()
        return content

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        if isinstance(operand, Tensor):
            operand = operand.detach().cpu().numpy()
        array = operand if isinstance(operand, np.ndarray) else np.array(operand, np.float32)
        name = f"constant_{len(self._proto.initializer)}"
        self._proto.initializer.append(numpy_helper.from_array(array, name))
        return name


def _batched(name: str, shape: Sequence[int]) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])
