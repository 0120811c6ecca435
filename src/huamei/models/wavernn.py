"""WaveRNN: one GRU, and two layers from its state to a softmax over mu-law levels."""

from typing import Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from huamei.models.autoregressive import Autoregressive, AutoregressiveConfig
from huamei.models.interface import Schema
from huamei.models.sketch import Sketch


class WaveRNNConfig(AutoregressiveConfig):
    family: Literal["wavernn"] = "wavernn"
    width: PositiveInt = 128


class WaveRNN(Autoregressive):
    def __init__(self, config: WaveRNNConfig, schema: Schema) -> None:
        super().__init__(config, schema, config.width)
        self.gru = nn.GRU(config.bands + config.conditioning, config.width, batch_first=True)
        # The last samples say most about the next, but are few and small beside the mel.
        nn.init.normal_(self._weight("weight_ih")[:, : config.bands])

    def core(self, previous: Tensor, conditioning: Tensor) -> Tensor:
        return self.gru(torch.cat([previous, conditioning], 2))[0]

    def hoist(self, sketch: Sketch, conditioning: str) -> tuple[str, list[str]]:
        weight = self._weight("weight_ih")[:, self.bands :]
        rows = sketch.linear(conditioning, weight, self._weight("bias_ih"))
        return rows, [sketch.state(1, self.gru.hidden_size)]

    def step(
        self, body: Sketch, row: str, previous: str, states: list[str]
    ) -> tuple[str, list[str]]:
        (state,) = states
        given = body.linear(previous, self._weight("weight_ih")[:, : self.bands], row)
        recalled = body.linear(state, self._weight("weight_hh"), self._weight("bias_hh"))
        total = body("Add", given, recalled)
        reset, update, _ = body.split(body("Sigmoid", total), 3, 1)
        given, recalled = (body.split(x, 3, 1)[2] for x in (given, recalled))
        new = body("Tanh", body("Add", given, body("Mul", reset, recalled)))
        state = body("Add", new, body("Mul", update, body("Sub", state, new)))
        return state, [state]

    def _weight(self, name: str) -> Tensor:
        """Rows for the reset gate, the update gate and the new state, in that order."""
        return self.gru.get_parameter(f"{name}_l0")
