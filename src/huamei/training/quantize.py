"""int8 matrix products with fixed activation scales, so a frame sounds the same in any chunk."""

import json
from collections import defaultdict

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

_NARROWEST = 96  # narrower layers cost little, and take or give the raw mel and pitch
_WEIGHT_LIMIT = 63  # 7 bits: on CPUs without VNNI, pairs of full 8-bit products overflow
_SMALLEST_IN_LOOP = 1 << 15  # weights: below this, finding the scale costs what int8 saves


def quantize_loops(model: onnx.ModelProto) -> onnx.ModelProto:
    """Rewrite the large products in a sample loop, in place. Each step finds its own scales."""
    for body in (node.attribute[0].g for node in model.graph.node if node.op_type == "Loop"):
        constants = {tensor.name: tensor for tensor in body.initializer}
        nodes = []
        for node in body.node:
            tensor = constants.get(node.input[1]) if node.op_type == "Gemm" else None
            if tensor is None or np.prod(tensor.dims) < _SMALLEST_IN_LOOP:
                nodes.append(node)
                continue
            (x, w, addend), weight = node.input, numpy_helper.to_array(tensor)
            scale = np.abs(weight).max(0).clip(1e-12) / _WEIGHT_LIMIT
            tensor.CopyFrom(numpy_helper.from_array(np.rint(weight / scale).astype(np.int8), w))
            body.initializer.append(numpy_helper.from_array(scale, f"{w}.scale"))
            product = helper.make_node("DynamicQuantizeMatMul", [x, w, f"{w}.scale"], [f"{w}.x"])
            product.domain = "com.microsoft"
            nodes += [product, helper.make_node("Add", [f"{w}.x", addend], node.output)]
        body.CopyFrom(helper.make_graph(nodes, "int8", body.input, body.output, body.initializer))
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model


class Quantizer:
    """Watches a float graph run on examples, then rewrites its wide MatMuls."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self._model = model
        self._constants = {tensor.name: tensor for tensor in model.graph.initializer}
        watched = onnx.ModelProto()
        watched.CopyFrom(model)
        sources = {node.input[0] for node in model.graph.node if self._is_wide(node)}
        watched.graph.output.extend(map(helper.make_empty_tensor_value_info, sorted(sources)))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(watched.SerializeToString(), options)
        self._ranges = dict.fromkeys(sources, (0.0, 1e-6))

    def observe(self, values: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Run a whole sentence, taking inputs from `values` by name, and return the outputs."""
        shapes = json.loads(self._session.get_modelmeta().custom_metadata_map.get("states", "{}"))
        states = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
        values = {**values, **states, "last": np.array(1)}
        feeds = {entry.name: values[entry.name] for entry in self._session.get_inputs()}
        names = [entry.name for entry in self._session.get_outputs()]
        outputs = dict(zip(names, self._session.run(None, feeds), strict=True))
        for name, (low, high) in self._ranges.items():
            self._ranges[name] = min(low, outputs[name].min()), max(high, outputs[name].max())
        return outputs

    def quantized(self) -> onnx.ModelProto:
        model = onnx.ModelProto()
        model.CopyFrom(self._model)
        readers = defaultdict(list)
        for node in model.graph.node:
            for name in node.input:
                readers[name].append(node)
        nodes, constants, fused = [], {}, set()
        for node in model.graph.node:
            if node.op_type == "Gelu":  # within 0.001 of the exact form, and a third quicker
                node.ClearField("attribute")
                node.attribute.append(helper.make_attribute("approximate", "tanh"))
            if not self._is_wide(node):
                nodes += [] if node.output[0] in fused else [node]
                continue
            x, w = node.input
            if f"{x}.scale" not in constants:
                low, high = self._ranges[x]
                constants[f"{x}.scale"] = scale = np.array((high - low) / 255, np.float32)
                constants[f"{x}.zero"] = np.array(np.rint(-low / scale), np.uint8)
                inputs = [x, f"{x}.scale", f"{x}.zero"]
                nodes.append(helper.make_node("QuantizeLinear", inputs, [f"{x}.int8"]))
            weight = numpy_helper.to_array(self._constants[w])
            constants[f"{w}.scale"] = scale = np.abs(weight).max(0).clip(1e-12) / _WEIGHT_LIMIT
            constants[f"{w}.int8"] = np.rint(weight / scale).astype(np.int8)
            bias, result = self._bias(readers[node.output[0]]) or ("", node.output[0])
            fused.add(result)
            inputs = [f"{x}.int8", f"{w}.int8", f"{x}.scale", f"{w}.scale", f"{x}.zero", "", bias]
            product = helper.make_node("MatMulIntegerToFloat", inputs, [result])
            product.domain = "com.microsoft"
            nodes.append(product)
        dropped = {node.input[1] for node in model.graph.node if self._is_wide(node)}
        kept = [tensor for name, tensor in self._constants.items() if name not in dropped]
        kept += [numpy_helper.from_array(array, name) for name, array in constants.items()]
        graph = helper.make_graph(nodes, "int8", model.graph.input, model.graph.output, kept)
        model.graph.CopyFrom(graph)
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
        return model

    def _is_wide(self, node: onnx.NodeProto) -> bool:
        weight = self._constants.get(node.input[1]) if node.op_type == "MatMul" else None
        return weight is not None and len(weight.dims) == 2 and min(weight.dims) >= _NARROWEST

    def _bias(self, readers: list[onnx.NodeProto]) -> tuple[str, str] | None:
        """The bias and the result of an Add that is a product's only reader."""
        if len(readers) == 1 and readers[0].op_type == "Add":
            for name in readers[0].input:
                if name in self._constants and len(self._constants[name].dims) == 1:
                    return name, readers[0].output[0]
        return None
