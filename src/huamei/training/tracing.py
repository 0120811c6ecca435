"""A network's graph, traced to ONNX."""

import io
import json
import warnings

import onnx
import torch
from torch import Tensor, nn

from huamei.models.blocks import Carry
from huamei.models.interface import Graph, Network


class _Traced(nn.Module):
    def __init__(self, network: Network, graph: Graph) -> None:
        super().__init__()
        self.network, self.spec = network, graph

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        if not self.spec.streamed:
            return self.spec.function(*inputs)
        count = len(self.spec.inputs)
        carry = Carry(inputs[count], inputs[count + 1 :])
        return (*self.spec.function(carry, *inputs[:count]), *carry.kept)


@torch.no_grad()
def trace(network: Network, graph: Graph | onnx.ModelProto) -> onnx.ModelProto:
    """A streamed graph gains the input `last` and its states, and notes them for the engine."""
    if isinstance(graph, onnx.ModelProto):
        return graph
    inputs, outputs, notes = dict(graph.inputs), list(graph.outputs), {}
    if graph.context:
        notes["lookahead"] = str(graph.context)
    if graph.streamed:
        carry = Carry(torch.tensor(0))
        examples = list(inputs.values())
        made, whole = graph.function(carry, *examples)[0], graph.function(None, *examples)[0]
        states = {f"state{i}": state for i, state in enumerate(carry.initial)}
        frames = examples[0].shape[1]
        notes["lookahead"] = str(frames - frames * made.shape[1] // whole.shape[1])
        notes["states"] = json.dumps({name: list(state.shape) for name, state in states.items()})
        inputs |= {"last": torch.tensor(1), **states}
        outputs += [f"next_{name}" for name in states]
    timed = [name for name, example in inputs.items() if example.dim() > 1] + outputs
    file = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but takes a second where its successor takes many.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Traced(network, graph).eval(),
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {1: f"{name}_time"} for name in timed},
            opset_version=20,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    onnx.helper.set_model_props(model, notes)
    return model
