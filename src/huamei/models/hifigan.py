"""HiFi-GAN: transposed convolutions, each followed by residual blocks of several kernel sizes.

Tensors are images one row high, (batch, channels, 1, time), which have the faster kernels.
"""

import math
from typing import Annotated, Literal, Self

import torch
from pydantic import Field, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import weight_norm

from huamei.errors import TrainingError
from huamei.models.hifigan_critics import SLOPE, WaveformCritic
from huamei.models.interface import Config, Crop, Graph, Outcome, Schema, VocoderModel
from huamei.models.losses import mel_distance

_Sizes = Annotated[tuple[PositiveInt, ...], Field(min_length=1)]
_OUTER_KERNEL = 7
_MEL_WEIGHT = 45


class HiFiGANConfig(Config):
    """The defaults are V1's."""

    family: Literal["hifigan"] = "hifigan"
    width: PositiveInt = 512  # halved by each upsampling
    rates: _Sizes = (8, 8, 2, 2)  # their kernels are twice as long
    kernels: _Sizes = (3, 7, 11)
    dilations: tuple[_Sizes, ...] = ((1, 3, 5),) * 3  # for each kernel
    paired: bool = True  # an undilated convolution follows each dilated one
    critic_width: int = Field(1024, ge=32, multiple_of=32)  # of the discriminators' widest layers
    crop: int = Field(32, ge=8)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if any(rate % 2 for rate in self.rates) or not all(size % 2 for size in self.kernels):
            raise ValueError("rates must be even, and kernels odd")
        if len(self.dilations) != len(self.kernels):
            raise ValueError("give one list of dilations for each kernel")
        if self.width % 2 ** len(self.rates):
            raise ValueError("width must halve once for each of the rates")
        return self


def _convolution(inputs: int, outputs: int, kernel: int, dilation: int = 1) -> nn.Module:
    padding = (0, kernel // 2 * dilation)
    return weight_norm(nn.Conv2d(inputs, outputs, (1, kernel), 1, padding, (1, dilation)))


class Residual(nn.Module):
    def __init__(self, width: int, kernel: int, dilations: tuple[int, ...], paired: bool) -> None:
        super().__init__()
        self.branches, self.reach = nn.ModuleList(), 0
        for dilation in dilations:
            self.branches.append(branch := nn.Sequential())
            for spacing in (dilation, 1) if paired else (dilation,):
                branch.append(nn.LeakyReLU(SLOPE))
                branch.append(_convolution(width, width, kernel, spacing))
                self.reach += kernel // 2 * spacing

    def forward(self, x: Tensor) -> Tensor:
        for branch in self.branches:
            x = x + branch(x)
        return x


class Stage(nn.Module):
    """An upsampling, then the mean of the residual blocks: multi-receptive-field fusion."""

    def __init__(self, width: int, rate: int, config: HiFiGANConfig) -> None:
        super().__init__()
        up = nn.ConvTranspose2d(width, width // 2, (1, 2 * rate), (1, rate), (0, rate // 2))
        blocks = [
            Residual(width // 2, kernel, dilations, config.paired)
            for kernel, dilations in zip(config.kernels, config.dilations, strict=True)
        ]
        self.up, self.blocks = weight_norm(up), nn.ModuleList(blocks)
        self.rate, self.reach = rate, max(block.reach for block in blocks)

    def forward(self, x: Tensor) -> Tensor:
        x = self.up(functional.leaky_relu(x, SLOPE))
        first, *others = (block(x) for block in self.blocks)
        return sum(others, first) / len(self.blocks)


class HiFiGAN(VocoderModel):
    kind, slow = "upsampling", True
    config: HiFiGANConfig

    def __init__(self, config: HiFiGANConfig, schema: Schema) -> None:
        super().__init__(config, schema)
        if math.prod(config.rates) != schema.audio.hop:
            raise TrainingError(f"rates must multiply to the data's hop, {schema.audio.hop}")
        self.crop = config.crop
        stages = [Stage(config.width >> i, rate, config) for i, rate in enumerate(config.rates)]
        self.first = _convolution(schema.audio.mels, config.width, _OUTER_KERNEL)
        self.stages = nn.ModuleList(stages)
        self.last = _convolution(config.width >> len(stages), 1, _OUTER_KERNEL)
        # What each stage must give beyond a block's ends, for the layers after it.
        self._margins: list[int] = []
        margin = _OUTER_KERNEL // 2
        for stage in reversed(stages):
            self._margins.insert(0, margin)
            margin = math.ceil((margin + stage.reach) / stage.rate + 0.5)
        self.context = margin + _OUTER_KERNEL // 2  # frames

    def render(self, mel: Tensor, context: int = 0) -> Tensor:
        """(batch, frames, mels) -> (batch, samples), less `context` frames at each end."""
        x = self.first(self.standardize(mel)[:, None].permute(0, 3, 1, 2))
        for stage, rate, margin in zip(self.stages, self.config.rates, self._margins, strict=True):
            x, context = stage(x), context * rate
            if context > margin:
                x, context = x[..., context - margin : margin - context], margin
        with torch.autocast(x.device.type, enabled=False):
            samples = self.last(functional.leaky_relu(x.float())).tanh().flatten(1)
        return samples[:, context : -context or None]

    def forward(self, crop: Crop) -> Outcome:
        made = self.render(crop.mel)
        distance = mel_distance(made, crop.samples, self.schema.audio)
        return Outcome({"mel": _MEL_WEIGHT * distance}, made, crop.samples)

    def critic(self) -> nn.Module:
        return WaveformCritic(self.config.critic_width)

    def graphs(self) -> dict[str, Graph]:
        def block(mel: Tensor) -> tuple[Tensor]:
            return (self.render(mel, self.context),)

        mel = torch.zeros(1, 2 * self.context + 2, self.schema.audio.mels)
        return {"vocoder": Graph(block, {"mel": mel}, ("samples",), context=self.context)}
