"""FastSpeech 2 (Ren et al., 2021) with Transformer blocks; without pitch and energy, FastSpeech."""

from typing import Literal, Self

import torch
from pydantic import Field, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn import functional

from huamei.models import embedding, variance
from huamei.models.blocks import Head, StackConfig
from huamei.models.interface import Batch, Config, Graph, Outcome, Schema, plan_graph
from huamei.models.layers import Convolution
from huamei.models.losses import masked_mean
from huamei.models.mel_critic import JudgedConfig, JudgedModel
from huamei.models.pitch_head import HEAD, PitchHead
from huamei.models.variance import DurationPredictor, FramePredictor, Timeline

_ENERGY_MEAN, _ENERGY_DEVIATION = -4.0, 2.0  # of log RMS, roughly


class TransformerConfig(Config):
    width: PositiveInt = 128
    heads: PositiveInt = 2
    hidden: PositiveInt = 192
    kernel: PositiveInt = 3
    depth: PositiveInt = 2
    dropout: float = Field(default=0.0, ge=0, lt=1)

    @model_validator(mode="after")
    def _divides(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError("width must be a multiple of twice the heads")
        return self


class FastSpeech2Config(JudgedConfig):
    family: Literal["fastspeech2"] = "fastspeech2"
    encoder: TransformerConfig = TransformerConfig(dropout=0.1)
    decoder: TransformerConfig = TransformerConfig(depth=3)
    duration: StackConfig = StackConfig(width=96, hidden=96, depth=2, kernel=5, dropout=0.1)
    pitch: StackConfig | None = StackConfig(width=64, hidden=96, depth=3, kernel=17, dropout=0)
    energy: StackConfig | None = StackConfig(width=32, hidden=48, depth=2, kernel=9, dropout=0)
    pitch_head: StackConfig = HEAD  # used only without `pitch`


class TransformerBlock(nn.Module):
    """Self-attention, then two convolutions. Normalising first lets it learn on a short warm-up."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        width, self.heads = config.width, (config.heads, config.width // config.heads)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.project, self.join = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up = Convolution(width, config.hidden, config.kernel)
        self.down, self.dropout = nn.Linear(config.hidden, width), nn.Dropout(config.dropout)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        projected = self.project(self.norms[0](x)).reshape(x.shape[0], -1, 3, *self.heads)
        query, key, value = projected.permute(2, 0, 3, 1, 4).unbind()
        seen = None if mask is None else mask[:, None, None]
        heard = functional.scaled_dot_product_attention(query, key, value, seen)
        x = x + self.dropout(self.join(heard.transpose(1, 2).reshape_as(x)))
        return x + self.dropout(self.down(self.up(self.norms[1](x), mask).relu()))


class Transformer(nn.Module):
    rates: Tensor  # of the sinusoids that give each position

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(TransformerBlock(config) for _ in range(config.depth))
        self.norm = nn.LayerNorm(config.width)
        rates = 10_000 ** -(torch.arange(0, config.width, 2) / config.width)
        self.register_buffer("rates", rates, persistent=False)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        angles = torch.arange(x.shape[1], device=x.device)[:, None].float() * self.rates
        x = x + torch.cat([angles.sin(), angles.cos()], -1)
        for block in self.blocks:
            x = block(x, mask)
        return self.norm(x)


class Decoder(nn.Module):
    def __init__(self, inputs: int, contours: int, mels: int, config: TransformerConfig) -> None:
        super().__init__()
        self.content = nn.Linear(inputs, config.width)
        self.timbre = nn.Linear(embedding.TIMBRE, config.width, bias=False)
        self.frame = nn.Linear(variance.PLACE + contours, config.width, bias=False)
        self.stack, self.head = Transformer(config), Head(config.width, mels)

    def forward(
        self,
        encoded: Tensor,
        timbre: Tensor,
        timeline: Timeline,
        contours: list[Tensor],
        mask: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Return the standardised mel and its content. Each contour is (batch, frames)."""
        content = timeline.spread(self.content(encoded) + self.timbre(timbre)[:, None])
        frame = self.frame(torch.cat([timeline.place, *(x[..., None] for x in contours)], -1))
        return self.head(self.stack(content + frame, mask)), content


class FastSpeech2(JudgedModel):
    """Every frame attends to every other, so a sentence's mel is made whole."""

    kind = "parallel"
    rows = embedding.ROWS
    melody: FramePredictor | PitchHead

    def __init__(self, config: FastSpeech2Config, schema: Schema) -> None:
        super().__init__(config, schema)
        width, manner = config.encoder.width, embedding.MANNER
        self.tokens, self.cast = embedding.TokenEmbedding(schema, width), embedding.Cast(schema)
        self.encoder = Transformer(config.encoder)
        self.duration = DurationPredictor(width, manner, config.duration)
        if config.pitch:
            self.melody = FramePredictor(width, manner, 2, config.pitch)
        else:
            self.melody = PitchHead(schema.audio, config.decoder.width, config.pitch_head)
        self.energy = FramePredictor(width, manner, 1, config.energy) if config.energy else None
        contours = 2 * bool(config.pitch) + bool(config.energy)
        self.decoder = Decoder(width, contours, schema.audio.mels, config.decoder)

    def forward(self, batch: Batch, progress: float) -> Outcome:
        tokens, frames = batch.token_mask, batch.frame_mask
        manner, timbre = self.cast(batch.prosody, batch.speaker, batch.style)
        encoded = self.encoder(self.tokens(batch.tokens), tokens)
        timeline = Timeline.of(batch.durations, frames.shape[1])
        losses = self.duration.losses(self.duration(encoded, manner, tokens), batch)
        true_melody, contours = variance.melody_of(batch, self.pitch_mean), []
        if isinstance(self.melody, FramePredictor):
            melody, voicing = self.melody(encoded, manner, timeline, frames).unbind(-1)
            contours += [true_melody, batch.voiced]
        if self.energy is not None:
            contours.append((batch.energy - _ENERGY_MEAN) / _ENERGY_DEVIATION)
            error = self.energy(encoded, manner, timeline, frames)[..., 0] - contours[-1]
            losses["energy"] = 0.5 * masked_mean(error**2, frames)
        made, content = self.decoder(encoded, timbre, timeline, contours, frames)
        if isinstance(self.melody, PitchHead):
            melody, voicing = self.melody(made, content, frames).unbind(-1)
        mel = self.restore(made)
        losses["mel"] = 2 * self.mel_loss(mel, batch.mel, frames)
        losses |= variance.melody_losses(melody, voicing, true_melody, batch)
        log_f0 = variance.log_f0_of(melody, self.pitch_mean, batch.speaker)
        return Outcome(losses, mel, batch.mel, log_f0)

    def plan(
        self,
        tokens: Tensor,
        stretch: Tensor,
        shift: Tensor,
        prosody: Tensor,
        speaker: Tensor,
        style: Tensor,
    ) -> tuple[Tensor, ...]:
        """One sentence's durations, mel, log F0 and voicing."""
        manner, timbre = self.cast(prosody, speaker, style)
        encoded = self.encoder(self.tokens(tokens), None)
        durations = self.duration.frames(self.duration(encoded, manner), stretch)
        timeline, contours = Timeline.of(durations, durations.sum()), []
        if isinstance(self.melody, FramePredictor):
            melody, voicing = self.melody(encoded, manner, timeline).unbind(-1)
            contours += [melody + variance.MELODY_SCALE * shift, (voicing > 0).float()]
        if self.energy is not None:
            contours.append(self.energy(encoded, manner, timeline)[..., 0])
        made, content = self.decoder(encoded, timbre, timeline, contours)
        mel = self.restore(made)
        if isinstance(self.melody, PitchHead):
            melody, voicing = self.melody(made, content).unbind(-1)
            mel = self.melody.shifted(mel, shift)
        log_f0 = variance.log_f0_of(melody, self.pitch_mean, speaker) + shift
        return durations, mel, log_f0, (voicing > 0).float()

    def graphs(self) -> dict[str, Graph]:
        return {"plan": plan_graph(self.plan)}
