"""A critic of sound that looks only at spectrograms, and is small enough for a CPU."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from huamei.models.critics import Critic, Verdict, judge
from huamei.models.interface import Config
from huamei.models.losses import magnitude


class SpectrogramCriticConfig(Config):
    ffts: tuple[PositiveInt, ...] = (
        256,
        1024,
    )  # a judge for each: pulses show in one, harmonics in the other
    width: PositiveInt = 16
    weight: PositiveFloat = 2.0  # of the adversarial loss
    feature_weight: NonNegativeFloat = 4.0


class SpectrogramCritic(Critic):
    def __init__(self, config: SpectrogramCriticConfig) -> None:
        super().__init__()
        self.weight, self.feature_weight, self.ffts = (
            config.weight,
            config.feature_weight,
            config.ffts,
        )
        width = config.width
        self.judges = nn.ModuleList(
            nn.ModuleList(
                [
                    nn.Conv2d(1, width, (3, 9), (1, 4), (1, 4)),
                    nn.Conv2d(width, width, (3, 5), 2, (1, 2)),
                    nn.Conv2d(width, 2 * width, 3, (1, 2), 1),
                    nn.Conv2d(2 * width, 1, 3, 1, 1),
                ]
            )
            for _ in config.ffts
        )

    def forward(self, samples: Tensor) -> list[Verdict]:
        """`samples` is (batch, samples)."""
        images = (
            ((magnitude(samples, fft, fft // 4) + 1e-3).log() / 2 + 1)[:, None] for fft in self.ffts
        )
        return [judge(layers, image) for layers, image in zip(self.judges, images, strict=True)]  # type: ignore[arg-type]
