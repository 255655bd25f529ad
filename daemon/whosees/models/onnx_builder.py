"""A small builder for ONNX graphs with one input and one output."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

# ONNX Runtime's fused operators.
RUNTIME_DOMAIN = "com.microsoft"
_OPSET_VERSIONS = {"": 23, RUNTIME_DOMAIN: 1}
_IR_VERSION = 11

# The name of a tensor in the graph, "" for an omitted optional input, or a constant.
type Operand = str | NDArray[Any] | np.generic


class GraphBuilder:
    """Accumulates nodes and constants, and generates their names."""

    def __init__(self) -> None:
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSET_VERSIONS.items()]
        self._model = onnx.ModelProto(ir_version=_IR_VERSION, opset_import=opsets)
        self._graph = self._model.graph

    def add_input(self, name: str, dtype: type[np.generic], shape: tuple[int, ...]) -> str:
        """Declare the graph input `name` with `dtype` and `shape`, and return `name`."""
        element_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, element_type, shape))
        return name

    def add_node(self, operator: str, *inputs: Operand, **attributes: Any) -> str:
        """Append `operator` applied to `inputs`, and return the name of its only output."""
        return self.add_multi_output_node(operator, 1, *inputs, **attributes)[0]

    def add_multi_output_node(
        self, operator: str, output_count: int, *inputs: Operand, **attributes: Any
    ) -> list[str]:
        """Append `operator` applied to `inputs`, and return the names of its `output_count` outputs."""
        input_names = [value if isinstance(value, str) else self._add_constant(value) for value in inputs]
        output_names = [f"{operator}_{len(self._graph.node)}_{index}" for index in range(output_count)]
        self._graph.node.append(helper.make_node(operator, input_names, output_names, **attributes))
        return output_names

    def add_reshape(self, tensor: Operand, *shape: int) -> str:
        """Append a reshape of `tensor` to `shape`, and return the name of the result."""
        return self.add_node("Reshape", tensor, np.array(shape, np.int64))

    def save_model(self, output: str, shape: tuple[int, ...], path: Path) -> None:
        """Write the model to `path`, with the float32 tensor `output` of `shape` as its output.

        Weights go to `path` + ".data", which ONNX Runtime maps into memory instead of parsing.
        """
        self._graph.name = path.stem
        self._graph.output.append(helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, shape))
        onnx.save_model(self._model, path, save_as_external_data=True, location=f"{path.name}.data")

    def _add_constant(self, value: NDArray[Any] | np.generic) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name
