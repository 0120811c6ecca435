"""The default vocoder's critic. With spectrograms alone, it is small enough for a CPU."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from huamei.models.critics import Critic, Verdict, judge
from huamei.models.hifigan_critics import Periods
from huamei.models.interface import Config
from huamei.models.losses import magnitude


class SpectrogramCriticConfig(Config):
    # A judge for each: pulses show in one, harmonics in the other.
    ffts: tuple[PositiveInt, ...] = (256, 1024)
    width: PositiveInt = 16
    period_width: int = Field(0, ge=0, multiple_of=32)  # above 0, HiFi-GAN's period judges join in
    weight: PositiveFloat = 2.0  # of the adversarial loss
    feature_weight: NonNegativeFloat = 4.0


class SpectrogramCritic(Critic):
    def __init__(self, config: SpectrogramCriticConfig) -> None:
        super().__init__()
        self.weight, self.feature_weight = config.weight, config.feature_weight
        self.ffts, width = config.ffts, config.width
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
        self.periods = Periods(config.period_width) if config.period_width else None

    def forward(self, samples: Tensor) -> list[Verdict]:
        """`samples` is (batch, samples)."""
        images = (
            ((magnitude(samples, fft, fft // 4) + 1e-3).log() / 2 + 1)[:, None] for fft in self.ffts
        )
        verdicts = [judge(layers, image) for layers, image in zip(self.judges, images, strict=True)]  # type: ignore[arg-type]
        # Our pulses do not fall where the recording's do, so waveform features cannot be matched.
        heard = self.periods(samples) if self.periods else []
        return verdicts + [verdict._replace(features=[]) for verdict in heard]
