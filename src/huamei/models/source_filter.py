"""The default vocoder: it filters a pulse train and noise, and no layer runs at the sample rate.

engine/source_filter.py does the same signal processing in NumPy, chunk by chunk.
"""

from typing import Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from huamei.models.blocks import Carry, Head, Stack, StackConfig
from huamei.models.interface import Config, Crop, Graph, Outcome, Schema, VocoderModel
from huamei.models.losses import spectral_distances, stft
from huamei.models.spectrogram_critic import SpectrogramCritic, SpectrogramCriticConfig

_RIM = 4  # frames at each end of a crop that lack the context to be judged


class SourceFilterConfig(Config):
    family: Literal["source-filter"] = "source-filter"
    stack: StackConfig = StackConfig(width=320, hidden=288, depth=6, kernel=7)
    rank: PositiveInt = 64  # filters are smooth, so few numbers describe a frame's
    crop: int = Field(default=40, ge=20)
    critic: SpectrogramCriticConfig | None = None


class SourceFilter(VocoderModel):
    """For each half frame: a gain and a phase for the pulses' bins, and a gain for the noise's."""

    kind = "source-filter"
    config: SourceFilterConfig
    mute: Tensor

    def __init__(self, config: SourceFilterConfig, schema: Schema) -> None:
        super().__init__(config, schema)
        audio, self.crop = schema.audio, config.crop
        self.first = nn.Linear(audio.mels + 2, config.stack.width)
        self.stack = Stack(config.stack)
        self.narrow = Head(config.stack.width, config.rank)
        self.gain, self.angle, self.hiss = (Head(config.rank, 2 * audio.hop + 2) for _ in range(3))
        with torch.no_grad():
            for head, level in ((self.gain, -4), (self.angle, 0), (self.hiss, -5)):
                head.weight *= 0.2
                head.bias.fill_(level)
        # Unvoiced frames lose their harmonics above 400 Hz; without this, fricatives buzz.
        hz = torch.linspace(0, audio.rate / 2, audio.hop + 1).repeat(2)
        self.register_buffer("mute", 5 * ((hz - 375) / 750).clamp(0, 1), persistent=False)

    def filters(
        self, carry: Carry | None, mel: Tensor, log_f0: Tensor, voiced: Tensor
    ) -> tuple[Tensor, ...]:
        """Return gain, angle and hiss, each (batch, frames, 2 * bins)."""
        voiced = voiced[..., None]
        x = torch.cat([self.standardize(mel), 2 * (log_f0[..., None] - 5.2), voiced], -1)
        x = self.narrow(self.stack(self.first(x), carry=carry))
        if carry is not None:
            voiced = carry.delay(voiced, self.stack.lookahead)
        gain = self.gain(x) + (voiced - 1) * self.mute
        return gain.clamp(max=3).exp(), self.angle(x), self.hiss(x).clamp(max=3).exp()

    def render(self, mel: Tensor, log_f0: Tensor, voiced: Tensor, noise: Tensor) -> Tensor:
        """`noise` and the result are (batch, frames * hop)."""
        rate, hop = self.schema.audio.rate, self.schema.audio.hop
        filters = self.filters(None, mel, log_f0, voiced)
        gain, angle, hiss = (x.reshape(len(mel), -1, hop + 1) for x in filters)
        with torch.autocast(mel.device.type, enabled=False):
            sources = torch.cat([pulse_train(log_f0, rate, hop), noise])
            pulses, noise = stft(sources, 2 * hop, hop // 2)[:, :-1].chunk(2)
            shaped = pulses * torch.complex(gain * angle.cos(), gain * angle.sin()) + noise * hiss
            return overlap_add(shaped)

    def forward(self, crop: Crop) -> Outcome:
        made = self.render(crop.mel, crop.log_f0, crop.voiced, torch.randn_like(crop.samples))
        inner = slice(_RIM * self.schema.audio.hop, -_RIM * self.schema.audio.hop)
        made, real = made[:, inner], crop.samples[:, inner]
        spectral, flatness = spectral_distances(made, real, self.schema.audio.rate)
        return Outcome({"spectral": 30 * spectral, "flatness": 45 * flatness}, made, real)

    def critic(self) -> SpectrogramCritic | None:
        return SpectrogramCritic(self.config.critic) if self.config.critic else None

    def graphs(self) -> dict[str, Graph]:
        inputs = {
            "mel": torch.zeros(1, 64, self.schema.audio.mels),
            "log_f0": torch.zeros(1, 64),
            "voiced": torch.zeros(1, 64),
        }
        return {"vocoder": Graph(self.filters, inputs, ("gain", "angle", "hiss"), streamed=True)}


def pulse_train(log_f0: Tensor, rate: int, hop: int) -> Tensor:
    """All harmonics below Nyquist at unit power, by the closed form of their sum."""
    step = log_f0.double().exp() / rate  # turns a sample, at the start of each frame
    following = torch.cat([step[:, 1:], step[:, -1:]], 1)
    advance = (step + following) * hop / 2
    time = torch.arange(hop, device=log_f0.device)
    start, slope = (advance.cumsum(1) - advance) % 1, (following - step) / (2 * hop)
    turns = (start[..., None] + (step[..., None] + slope[..., None] * time) * time).float()
    half = torch.pi * (turns - turns.round()) + 1e-9
    count = (0.5 / torch.maximum(step, following)).floor().float()[..., None]
    return ((((2 * count + 1) * half).sin() / half.sin() - 1) / (2 * count).sqrt()).flatten(1)


def overlap_add(spectrum: Tensor) -> Tensor:
    """Invert `stft` for windows that overlap by three quarters."""
    pieces = torch.fft.irfft(spectrum)
    size = pieces.shape[-1]
    window = torch.hann_window(size, device=spectrum.device) / 1.5
    quarters = (pieces * window).unflatten(-1, (4, size // 4)).unbind(2)
    shifted = [functional.pad(quarter, (0, 0, i, 3 - i)) for i, quarter in enumerate(quarters)]
    return torch.stack(shifted).sum(0).flatten(1)[:, size // 2 : -size // 4]
