"""How a mel is judged: a masked L1 with weighted bands, and a critic for any acoustic model."""

from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from huamei.models.critics import Critic, Verdict, judge
from huamei.models.interface import AcousticModel, Config, Losses, Network, Schema
from huamei.models.losses import masked_mean


class MelCriticConfig(Config):
    width: PositiveInt = 48
    weight: PositiveFloat = 0.05  # of the adversarial loss
    feature_weight: NonNegativeFloat = 0.1


class MelCritic(Critic):
    """Three judges, of the low, middle and high half of the bands; each sees 33 frames at once."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, config: MelCriticConfig, network: Network) -> None:
        super().__init__()
        self.weight, self.feature_weight = config.weight, config.feature_weight
        self.register_buffer("mean", network.mel_mean.clone())
        self.register_buffer("deviation", network.mel_deviation.clone())
        mels, width = network.schema.audio.mels, config.width
        self.bands = mels // 2
        self.firsts = (0, mels // 4, mels - self.bands)
        self.judges = nn.ModuleList(
            nn.ModuleList(
                [
                    nn.Conv1d(self.bands, width, 5, 1, 2),
                    nn.Conv1d(width, width, 5, 2, 2),
                    nn.Conv1d(width, width, 5, 2, 2),
                    nn.Conv1d(width, 1, 5, 1, 2),
                ]
            )
            for _ in self.firsts
        )

    def forward(self, mel: Tensor) -> list[Verdict]:
        """`mel` is (batch, frames, mels), without padding."""
        x = ((mel - self.mean) / self.deviation).transpose(1, 2)
        return [
            judge(layers, x.narrow(1, first, self.bands))  # type: ignore[arg-type]
            for first, layers in zip(self.firsts, self.judges, strict=True)
        ]

    def losses(self, made: Tensor, real: Tensor) -> tuple[Losses, Tensor]:
        """Each clip starts again in place of its padding, which is where `real` is zero."""
        lengths = (real != 0).any(-1).sum(1, keepdim=True)
        frames = torch.arange(real.shape[1], device=real.device) % lengths
        index = frames[..., None].expand_as(real)
        return super().losses(made.gather(1, index), real.gather(1, index))


class JudgedConfig(Config):
    # From the lowest band to the highest, joined by straight lines; only their ratios count.
    band_weights: Annotated[tuple[PositiveFloat, ...], Field(min_length=1)] = (1.0,)
    critic: MelCriticConfig | None = None


class JudgedModel(AcousticModel):
    """An acoustic model whose config chooses the bands' weights and the critic."""

    config: JudgedConfig
    band_weights: Tensor

    def __init__(self, config: JudgedConfig, schema: Schema) -> None:
        super().__init__(config, schema)
        points = torch.tensor([[config.band_weights]])
        weights = functional.interpolate(points, schema.audio.mels, None, "linear", True)[0, 0]
        self.register_buffer("band_weights", weights / weights.sum(), persistent=False)

    def mel_loss(self, made: Tensor, real: Tensor, mask: Tensor) -> Tensor:
        return masked_mean(((made - real).abs() * self.band_weights).sum(-1), mask)

    def critic(self) -> MelCritic | None:
        return MelCritic(self.config.critic, self) if self.config.critic else None
