"""An ONNX graph written node by node, for loops in which every node counts."""

import json
from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

Value = str | Tensor | list[int]  # a node's output, or a constant
Step = Callable[["Sketch", str, list[str]], tuple[str, list[str]]]


class Sketch:
    """`sketch("Add", a, b)` adds a node and returns the name of its output."""

    def __init__(self, outer: "Sketch | None" = None) -> None:
        self._numbers: count[int] = outer._numbers if outer else count()
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._states: dict[str, list[int]] = {}

    def __call__(self, operator: str, *inputs: Value, name: str = "", **attributes: Any) -> str:
        self._node(operator, inputs, [name := name or self._name()], attributes)
        return name

    def split(self, x: str, parts: int, axis: int) -> list[str]:
        outputs = [self._name() for _ in range(parts)]
        self._node("Split", (x,), outputs, {"axis": axis, "num_outputs": parts})
        return outputs

    def linear(self, x: str, weight: Tensor, addend: Value) -> str:
        """Of a matrix `x`, with `weight` as PyTorch stores it: (outputs, inputs)."""
        return self("Gemm", x, weight.T, addend)

    def state(self, *shape: int) -> str:
        """A new input that starts as zeros, and then takes the output `next_` + its name."""
        self._states[name := f"state{len(self._states)}"] = list(shape)
        return name

    def loop(self, steps: str, states: list[str], step: Step) -> str:
        """Repeat `step(body, index, states) -> (output, states)`, and stack its outputs."""
        body = Sketch(self)
        index, going, *before = (self._name() for _ in range(2 + len(states)))
        output, after = step(body, index, before)
        flag = helper.make_tensor_value_info(going, TensorProto.BOOL, [])
        shapes = [self._states[state] for state in states]
        inputs = [helper.make_tensor_value_info(index, TensorProto.INT64, []), flag]
        inputs += map(_floats, before, shapes)
        outputs = [flag, *map(_floats, after, shapes), _floats(body("Identity", output))]
        graph = helper.make_graph(body._nodes, "step", inputs, outputs, body._constants)
        results = [*(f"next_{state}" for state in states), self._name()]
        self._node("Loop", (steps, "", *states), results, {"body": graph})
        return results[-1]

    def model(self, inputs: dict[str, int], outputs: list[str], **notes: int) -> onnx.ModelProto:
        """A streamed graph. `inputs` gives the width of each (1, time, width)."""
        taken = [_floats(name, [1, f"{name}_time", width]) for name, width in inputs.items()]
        taken.append(helper.make_tensor_value_info("last", TensorProto.INT64, []))
        taken += map(_floats, self._states, self._states.values())
        given = [*map(_floats, [*outputs, *(f"next_{state}" for state in self._states)])]
        graph = helper.make_graph(self._nodes, "sketch", taken, given, self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
        entries = {**notes, "states": self._states}
        helper.set_model_props(model, {key: json.dumps(value) for key, value in entries.items()})
        return model

    def _node(
        self, operator: str, inputs: tuple[Value, ...], outputs: list[str], attributes: dict
    ) -> None:
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))

    def _constant(self, value: Tensor | list[int]) -> str:
        array = np.array(value, np.int64) if isinstance(value, list) else value.numpy(force=True)
        self._constants.append(numpy_helper.from_array(array, name := self._name()))
        return name

    def _name(self) -> str:
        return f"v{next(self._numbers)}"


def _floats(name: str, shape: list | None = None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
