"""Turn Resemblyzer's speaker encoder into the ONNX graph that `huamei evaluate` ships.

    pip download --no-deps resemblyzer==0.1.4
    python recipes/speaker_encoder.py Resemblyzer-0.1.4-py3-none-any.whl \\
        src/huamei/evaluation/data/speaker_encoder.onnx

Matrices are stored in float16 and computed in float32. Eight bits would move scores by 0.005.
"""

import argparse
import io
import zipfile

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

LAYERS, WIDTH, MELS = 3, 256, 40


def build(state: dict[str, np.ndarray]) -> onnx.ModelProto:
    nodes, constants = [], []

    def constant(name: str, value: np.ndarray) -> str:
        constants.append(numpy_helper.from_array(value, name))
        return name

    def node(kind: str, inputs: list[str], output: str, **attributes: int) -> str:
        nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def matrix(name: str, value: np.ndarray) -> str:
        stored = constant(f"{name}.half", value.astype(np.float16))
        return node("Cast", [stored], name, to=TensorProto.FLOAT)

    def gates(name: str) -> np.ndarray:
        """PyTorch orders an LSTM's gates input, forget, cell, output; ONNX as below."""
        entry, forget, cell, output = np.split(state[f"lstm.{name}"], 4)
        return np.concatenate([entry, output, forget, cell])[None]

    x, direction = "mel", constant("direction", np.array([1]))
    for n in range(LAYERS):
        entry = matrix(f"W{n}", gates(f"weight_ih_l{n}"))
        bias = constant(f"B{n}", np.hstack([gates(f"bias_ih_l{n}"), gates(f"bias_hh_l{n}")]))
        inputs = [x, entry, matrix(f"R{n}", gates(f"weight_hh_l{n}")), bias]
        x = node("Squeeze", [node("LSTM", inputs, f"y{n}", hidden_size=WIDTH), direction], f"x{n}")
    last = node("Gather", [x, constant("end", np.array(-1))], "last", axis=0)
    linear = [matrix("linear", state["linear.weight"]), constant("bias", state["linear.bias"])]
    node("Relu", [node("Gemm", [last, *linear], "projected", transB=1)], "embedding")
    graph = helper.make_graph(
        nodes,
        "speaker_encoder",
        [helper.make_tensor_value_info("mel", TensorProto.FLOAT, ["frames", "parts", MELS])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["parts", WIDTH])],
        constants,
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wheel")
    parser.add_argument("output")
    args = parser.parse_args()
    with zipfile.ZipFile(args.wheel) as wheel:
        file = io.BytesIO(wheel.read("resemblyzer/pretrained.pt"))
    state = torch.load(file, map_location="cpu", weights_only=True)["model_state"]
    onnx.save(build({name: value.numpy() for name, value in state.items()}), args.output)


if __name__ == "__main__":
    main()
