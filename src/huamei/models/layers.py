"""Layers of the classic acoustic models. Tensors: (batch, time, width); masks: (batch, time).

Padding never reaches a clip through any of them. That is why they normalise each frame where the
papers normalise each batch, and it also lets a frozen encoder stay exactly as it is.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Convolution(nn.Linear):
    """A convolution over time, written as one matrix product so that export can make it int8."""

    def __init__(self, inputs: int, outputs: int, kernel: int) -> None:
        super().__init__(kernel * inputs, outputs)
        self.kernel = kernel

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        if (kernel := self.kernel) == 1:
            return super().forward(x)
        x = x if mask is None else x * mask[..., None]
        x = functional.pad(x, (0, 0, kernel // 2, (kernel - 1) // 2))
        taps = [x[:, i : i + 1 - kernel or None] for i in range(kernel)]
        return super().forward(torch.cat(taps, -1))


class ConvolutionBlock(nn.Module):
    """Convolution, normalisation, activation and dropout."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int, activation: nn.Module, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.convolution = Convolution(inputs, outputs, kernel)
        self.finish = nn.Sequential(nn.LayerNorm(outputs), activation, nn.Dropout(dropout))

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        return self.finish(self.convolution(x, mask))


class Bidirectional(nn.Module):
    """Each clip is reversed within its own length: packed sequences miss the CPU's fused LSTM."""

    def __init__(self, cell: type[nn.GRU | nn.LSTM], inputs: int, each_way: int) -> None:
        super().__init__()
        self.onward, self.backward = (cell(inputs, each_way, batch_first=True) for _ in range(2))

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        backward = _reverse(recur(self.backward, _reverse(x, mask)), mask)
        return torch.cat([recur(self.onward, x), backward], -1)


def recur(layer: nn.Module, x: Tensor) -> Tensor:
    """Run a GRU or LSTM from rest, in full precision, as rounding adds up over its steps."""
    with torch.autocast(x.device.type, enabled=False):
        return layer(x.float())[0]


def _reverse(x: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return x.flip(1)
    order = (mask.sum(1, keepdim=True) - 1 - torch.arange(x.shape[1], device=x.device)) % x.shape[1]
    return x.gather(1, order[..., None].expand_as(x))
