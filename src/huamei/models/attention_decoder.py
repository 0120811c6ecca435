"""The Tacotrons' decoder: a pre-net, an attending recurrent layer, more layers and a stop token."""

from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from huamei.models.attention import Attention
from huamei.models.blocks import Head
from huamei.models.interface import Config
from huamei.models.layers import recur

_MASKS = 127  # steps before the fixed dropout masks come round again


class DecoderConfig(Config):
    prenet: tuple[PositiveInt, PositiveInt] = (96, 64)
    prenet_dropout: float = Field(default=0.5, ge=0, lt=1)
    query: PositiveInt = 96  # width of the layer that attends
    attention: PositiveInt = 32
    width: PositiveInt = 192  # of the layers above it
    depth: PositiveInt = 1
    dropout: float = Field(default=0.0, ge=0, lt=1)


class PreNet(nn.Module):
    """Dropout stays on outside training, with fixed masks: the same text gives the same sound."""

    masks: Tensor

    def __init__(self, inputs: int, widths: tuple[int, int], dropout: float) -> None:
        super().__init__()
        self.widths, self.dropout = widths, dropout
        self.layers = nn.ModuleList([nn.Linear(inputs, widths[0]), nn.Linear(*widths)])
        kept = np.random.RandomState(0).rand(_MASKS, sum(widths)) >= dropout  # a frozen stream
        self.register_buffer("masks", torch.tensor(kept) / (1 - dropout), persistent=False)

    def forward(self, x: Tensor, steps: Tensor) -> Tensor:
        """`steps` numbers the last axis but one of `x`."""
        masks = functional.embedding(steps % _MASKS, self.masks).split(self.widths, -1)
        for layer, mask in zip(self.layers, masks, strict=True):
            x = layer(x).relu()
            x = functional.dropout(x, self.dropout) if self.training else x * mask
        return x


class Attending(NamedTuple):
    """What the attending layer carries from step to step."""

    hidden: Tensor  # (batch, query)
    cell: Tensor  # the same; a GRU leaves it as it is
    context: Tensor  # (batch, memory)
    history: Tensor  # (batch, 2, tokens): see Attention


class AttentionDecoder(nn.Module):
    """With GRUs its upper layers are residual, as in Tacotron; with LSTMs it is Tacotron 2's.

    Only the attending layer needs a loop in training. The rest see all the steps at once.
    """

    def __init__(
        self,
        cell: type[nn.GRU | nn.LSTM],
        attention: Attention,
        mels: int,
        reduction: int,
        config: DecoderConfig,
    ) -> None:
        super().__init__()
        self.config, self.mels, self.gru = config, mels, cell is nn.GRU
        self.memory = memory = attention.keys.in_features
        gates, below, width = (
            (3 if self.gru else 4) * config.query,
            config.query + memory,
            config.width,
        )
        self.prenet, self.attention = PreNet(mels, config.prenet, config.prenet_dropout), attention
        self.from_frame = nn.Linear(config.prenet[1], gates)
        self.from_context = nn.Linear(memory, gates, bias=False)
        self.from_hidden = nn.Linear(config.query, gates, bias=False)
        self.merge = nn.Linear(below, width) if self.gru else nn.Identity()
        inputs = [width if self.gru or i else below for i in range(config.depth)]
        self.layers = nn.ModuleList(cell(size, width, batch_first=True) for size in inputs)
        self.dropout = nn.Dropout(config.dropout)
        self.head = Head(width + memory, 1 + reduction * mels)

    def forward(
        self, previous: Tensor, memory: Tensor, mask: Tensor, reduction: int
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """From the frame before each step: frames, stop logits, contexts and the alignment."""
        steps = torch.arange(previous.shape[1], device=previous.device)
        keys, barred = self.attention.keys(memory), ~mask
        state, states = self.at_rest(memory), []
        for gates in self.from_frame(self.prenet(previous, steps)).unbind(1):
            states.append(state := self.attend(gates, state, memory, keys, barred))
        hidden, _, context, history = (torch.stack(x, 1) for x in zip(*states, strict=True))
        x = self.merge(torch.cat([self.dropout(hidden), context], -1))
        for layer in self.layers:
            x = self._above(x, recur(layer, x))
        frames, stop = self._emit(x, context, reduction)
        return frames.reshape(len(memory), -1, self.mels), stop, context, history[:, :, 0]

    def step(
        self, state: Attending, upper: list[Tensor], reduction: int
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """What follows `attend` in one step: frames, the stop logit and the next `upper`.

        `upper` holds each layer's hidden state and cell in turn.
        """
        x = self.merge(torch.cat([state.hidden, state.context], -1))
        kept: list[Tensor] = []
        for layer, hidden, cell in zip(self.layers, upper[::2], upper[1::2], strict=True):
            ih, hh, ih_bias, hh_bias = layer.parameters()
            given, own = functional.linear(x, ih, ih_bias), functional.linear(hidden, hh, hh_bias)
            kept += self._advance(given, own, hidden, cell)
            x = self._above(x, kept[-2])
        frames, stop = self._emit(x, state.context, reduction)
        return frames.reshape(1, reduction, self.mels), stop, kept

    def at_rest(self, memory: Tensor) -> Attending:
        hidden = memory.new_zeros(len(memory), self.config.query)
        history = torch.zeros_like(memory[:, 1:, :2]).transpose(1, 2)
        first = torch.eye(2, 1, device=memory.device).expand(len(memory), 2, 1)
        history = torch.cat([first, history], 2)  # as if it had just looked at the first token
        return Attending(hidden, hidden, torch.zeros_like(memory[:, 0]), history)

    def attend(
        self, gates: Tensor, state: Attending, memory: Tensor, keys: Tensor, barred: Tensor
    ) -> Attending:
        """`gates` is `from_frame` of the pre-net's output."""
        given, own = gates + self.from_context(state.context), self.from_hidden(state.hidden)
        hidden, cell = self._advance(given, own, state.hidden, state.cell)
        weights = self.attention(hidden, keys, state.history, barred)[:, None]
        history = torch.cat([weights, state.history[:, 1:] + weights], 1)
        return Attending(hidden, cell, (weights @ memory).squeeze(1), history)

    def _advance(
        self, given: Tensor, own: Tensor, hidden: Tensor, cell: Tensor
    ) -> tuple[Tensor, Tensor]:
        """One step of PyTorch's GRU or LSTM, from the products of its input and its own state."""
        size = int(cell.shape[1])
        if self.gru:
            (given, new), (own, old) = (x.float().split([2 * size, size], 1) for x in (given, own))
            reset, update = (given + own).sigmoid().split([size] * 2, 1)
            return torch.lerp((new + reset * old).tanh(), hidden, update), cell
        enter, stay, new, leave = (given + own).float().split([size] * 4, 1)
        cell = stay.sigmoid() * cell + enter.sigmoid() * new.tanh()
        return leave.sigmoid() * cell.tanh(), cell

    def _above(self, below: Tensor, output: Tensor) -> Tensor:
        return below + self.dropout(output) if self.gru else self.dropout(output)

    def _emit(self, x: Tensor, context: Tensor, reduction: int) -> tuple[Tensor, Tensor]:
        """A smaller reduction factor takes the first of the frames that the head can make."""
        made = self.head(torch.cat([x, context], -1))
        return made[..., 1 : 1 + reduction * self.mels], made[..., 0]
