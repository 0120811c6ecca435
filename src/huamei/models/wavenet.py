"""WaveNet: gated, dilated, causal convolutions with residual and skip connections."""

from itertools import accumulate
from typing import Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from huamei.models.autoregressive import Autoregressive, AutoregressiveConfig
from huamei.models.interface import Schema
from huamei.models.sketch import Sketch


class WaveNetConfig(AutoregressiveConfig):
    family: Literal["wavenet"] = "wavenet"
    width: PositiveInt = 32  # of the residual path, and of each gate
    skip: PositiveInt = 96
    layers: int = Field(7, ge=1, le=12)  # in a cycle; the dilation doubles from 1
    cycles: PositiveInt = 1


class WaveNet(Autoregressive):
    """A convolution of kernel 2 is two matrices: one for now, and one for `dilation` steps ago."""

    def __init__(self, config: WaveNetConfig, schema: Schema) -> None:
        super().__init__(config, schema, config.skip)
        self.dilations = [2**layer for layer in range(config.layers)] * config.cycles
        self.width = width = config.width
        depth = len(self.dilations)
        self.first = nn.Linear(config.bands, width)
        nn.init.normal_(self.first.weight)  # companded speech is small
        self.taps = nn.ModuleList(nn.Linear(2 * width, 2 * width, False) for _ in range(depth))
        self.residuals = nn.ModuleList(nn.Linear(width, width, False) for _ in range(depth - 1))
        self.local = nn.Linear(config.conditioning, depth * 2 * width)  # for all layers at once
        self.skips = nn.Linear(depth * width, config.skip)  # likewise

    def core(self, previous: Tensor, conditioning: Tensor) -> Tensor:
        x, gated = self.first(previous), []
        for layer, local in enumerate(self.local(conditioning).split(2 * self.width, 2)):
            past = functional.pad(x, (0, 0, self.dilations[layer], 0))[:, : x.shape[1]]
            signal, gate = (self.taps[layer](torch.cat([x, past], 2)) + local).chunk(2, 2)
            gated.append(signal.contiguous().tanh() * gate.sigmoid())
            if layer < len(self.residuals):
                x = x + self.residuals[layer](gated[-1])
        return self.skips(torch.cat(gated, 2)).relu()

    def hoist(self, sketch: Sketch, conditioning: str) -> tuple[str, list[str]]:
        rows = sketch.linear(conditioning, self.local.weight, self.local.bias)
        rows = sketch("Reshape", rows, [-1, len(self.dilations), 1, 2 * self.width])
        return rows, [sketch.state(sum(self.dilations), self.width)]

    def step(
        self, body: Sketch, row: str, previous: str, states: list[str]
    ) -> tuple[str, list[str]]:
        """The state is each layer's queue of past inputs, oldest first, end to end."""
        (queues,), depth = states, len(self.dilations)
        *heads, size = accumulate(self.dilations, initial=0)
        residuals = [*self.residuals.parameters()]
        now, ago = torch.stack([*self.taps.parameters()]).chunk(2, 2)
        past = body("MatMul", body("Gather", queues, torch.tensor(heads)[:, None]), ago.mT)
        addends = body.split(body("Reshape", body("Add", past, row), [depth, -1]), depth, 0)
        inputs, gated = [body.linear(previous, self.first.weight, self.first.bias)], []
        for layer, addend in enumerate(addends):
            signal, gate = body.split(body.linear(inputs[-1], now[layer], addend), 2, 1)
            gated.append(body("Mul", body("Tanh", signal), body("Sigmoid", gate)))
            if layer < len(self.residuals):
                inputs.append(body.linear(gated[-1], residuals[layer], inputs[-1]))
        moved = torch.arange(1, size + 1)
        moved[torch.tensor([*heads[1:], size]) - 1] = size + torch.arange(depth)
        queues = body("Gather", body("Concat", queues, *inputs, axis=0), moved)
        skips = body.linear(body("Concat", *gated, axis=1), self.skips.weight, self.skips.bias)
        return body("Relu", skips), [queues]
