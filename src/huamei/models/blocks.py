"""ConvNeXt stacks that run on padded batches or chunk by chunk. Tensors: (batch, time, width)."""

from collections.abc import Sequence

import torch
from pydantic import Field, PositiveInt, field_validator
from torch import Tensor, nn
from torch.nn import functional

from huamei.models.interface import Config


class StackConfig(Config):
    width: PositiveInt
    hidden: PositiveInt
    depth: PositiveInt
    kernel: int = Field(ge=3)
    dropout: float = Field(default=0.0, ge=0, lt=1)

    @field_validator("kernel")
    @classmethod
    def _odd(cls, kernel: int) -> int:
        if kernel % 2 == 0:
            raise ValueError("must be odd")
        return kernel


class Carry:
    """The frames that layers keep between chunks, so that no frame is computed twice.

    A layer that looks `reach` frames ahead gives its output that much later, and catches up on
    the last chunk. The chunks' outputs, joined, equal the output for the whole input.
    """

    def __init__(self, last: Tensor, states: Sequence[Tensor] | None = None) -> None:
        self.last = last  # scalar: 1 on the last chunk, else 0
        self.states = states  # None before the first chunk
        self.initial: list[Tensor] = []
        self.kept: list[Tensor] = []

    def window(self, x: Tensor, reach: int) -> Tensor:
        """Return `x` with the frames before it, and with zeros after it if it is the last."""
        self.initial.append(torch.zeros(1, reach, int(x.shape[2])))
        before = (self.states or self.initial)[len(self.kept)]
        window = torch.cat([before, x, self.initial[-1][:, : reach * self.last]], 1)
        self.kept.append(window[:, -2 * reach :])
        return window

    def delay(self, x: Tensor, frames: int) -> Tensor:
        """Hold `x` back to line up with the output of layers that look `frames` ahead."""
        return self.window(x, frames)[:, frames:-frames]


class Block(nn.Module):
    def __init__(self, config: StackConfig) -> None:
        super().__init__()
        width, self.reach = config.width, config.kernel // 2
        # Two-dimensional, because channels-last depthwise kernels exist only for images.
        self.mix = nn.Conv2d(width, width, (1, config.kernel), groups=width)
        self.norm = nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, config.hidden), nn.Linear(config.hidden, width)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, x: Tensor, mask: Tensor | None, carry: Carry | None) -> Tensor:
        if carry is None:
            mixed = self._mix(x if mask is None else x * mask, self.reach)
        else:
            window = carry.window(x, self.reach)
            x, mixed = window[:, self.reach : -self.reach], self._mix(window, 0)
        return x + self.dropout(self.down(functional.gelu(self.up(self.norm(mixed)))))

    def _mix(self, x: Tensor, padding: int) -> Tensor:
        """Time runs across the image for ONNX Runtime, and down it for training.

        PyTorch's fast depthwise backward pass takes tall kernels but not wide ones.
        """
        weight, sides, spare = self.mix.weight, (0, padding), 1
        if torch.is_grad_enabled():
            weight, sides, spare = weight.transpose(2, 3), (padding, 0), 2
        image = x.unsqueeze(spare).permute(0, 3, 1, 2)
        mixed = functional.conv2d(image, weight, self.mix.bias, 1, sides, groups=self.mix.groups)
        return mixed.permute(0, 2, 3, 1).squeeze(spare)


class Stack(nn.Module):
    """Residual blocks and a last normalisation; the width does not change."""

    def __init__(self, config: StackConfig) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.depth))
        self.norm = nn.LayerNorm(config.width)
        self.lookahead = config.depth * (config.kernel // 2)

    def forward(self, x: Tensor, mask: Tensor | None = None, carry: Carry | None = None) -> Tensor:
        """`mask` is (batch, time), false on padding."""
        x = x.float()  # under mixed precision the residual path stays in full precision
        weights = None if mask is None else mask[..., None].float()
        for block in self.blocks:
            x = block(x, weights, carry)
        return self.norm(x)


class Head(nn.Linear):
    """An output layer. It keeps full precision, since half-precision steps are audible."""

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast(x.device.type, enabled=False):
            return super().forward(x.float())
