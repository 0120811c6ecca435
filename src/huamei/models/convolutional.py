"""The default acoustic model: FastSpeech 2 with convolutions in place of attention."""

from typing import Literal

import torch
from torch import Tensor, nn

from huamei.models import embedding, variance
from huamei.models.blocks import Carry, Head, Stack, StackConfig
from huamei.models.interface import Batch, Graph, Outcome, Schema, plan_graph
from huamei.models.mel_critic import JudgedConfig, JudgedModel
from huamei.models.variance import Timeline


class ConvolutionalConfig(JudgedConfig):
    family: Literal["convolutional"] = "convolutional"
    encoder: StackConfig = StackConfig(width=192, hidden=384, depth=4, kernel=5, dropout=0.1)
    duration: StackConfig = StackConfig(width=128, hidden=128, depth=2, kernel=5, dropout=0.1)
    melody: StackConfig = StackConfig(width=128, hidden=160, depth=4, kernel=17)
    decoder: StackConfig = StackConfig(width=256, hidden=320, depth=6, kernel=7)
    question_rise: tuple[float, float] = (2.0, 6.0)  # semitones, in Chinese and in English


class Decoder(nn.Module):
    def __init__(self, inputs: int, mels: int, config: StackConfig) -> None:
        super().__init__()
        self.content = nn.Linear(inputs, config.width)
        self.timbre = nn.Linear(embedding.TIMBRE, config.width, bias=False)
        self.frame = nn.Linear(variance.PLACE + 2, config.width, bias=False)
        self.stack, self.head = Stack(config), Head(config.width, mels)

    def inputs(
        self, encoded: Tensor, timbre: Tensor, timeline: Timeline, melody: Tensor, voiced: Tensor
    ) -> Tensor:
        """Return (batch, frames, width)."""
        x = timeline.spread(self.content(encoded) + self.timbre(timbre)[:, None])
        return x + self.frame(torch.cat([timeline.place, melody[..., None], voiced[..., None]], -1))

    def forward(self, x: Tensor, mask: Tensor | None = None, carry: Carry | None = None) -> Tensor:
        return self.head(self.stack(x, mask, carry))


class Convolutional(JudgedModel):
    """Every frame depends on a bounded context, so its mel can be streamed."""

    kind = "parallel"
    rows = embedding.ROWS
    config: ConvolutionalConfig

    def __init__(self, config: ConvolutionalConfig, schema: Schema) -> None:
        super().__init__(config, schema)
        width = config.encoder.width
        self.tokens, self.cast = embedding.TokenEmbedding(schema, width), embedding.Cast(schema)
        self.encoder = Stack(config.encoder)
        self.duration = variance.DurationPredictor(width, embedding.MANNER, config.duration)
        self.melody = variance.FramePredictor(width, embedding.MANNER, 2, config.melody)
        self.decoder = Decoder(width, schema.audio.mels, config.decoder)

    def forward(self, batch: Batch, progress: float) -> Outcome:
        tokens, frames = batch.token_mask, batch.frame_mask
        manner, timbre = self.cast(batch.prosody, batch.speaker, batch.style)
        encoded = self.encoder(self.tokens(batch.tokens), tokens)
        timeline = Timeline.of(batch.durations, frames.shape[1])
        melody, voicing = self.melody(encoded, manner, timeline, frames).unbind(-1)
        true_melody = variance.melody_of(batch, self.pitch_mean)
        x = self.decoder.inputs(encoded, timbre, timeline, true_melody, batch.voiced)
        mel = self.restore(self.decoder(x, frames))
        losses = {
            "mel": 2 * self.mel_loss(mel, batch.mel, frames),
            **self.duration.losses(self.duration(encoded, manner, tokens), batch),
            **variance.melody_losses(melody, voicing, true_melody, batch),
        }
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
        """One sentence's durations, decoder inputs, log F0 and voicing: see `plan_graph`."""
        manner, timbre = self.cast(prosody, speaker, style)
        encoded = self.encoder(self.tokens(tokens))
        durations = self.duration.frames(self.duration(encoded, manner), stretch)
        timeline = Timeline.of(durations, durations.sum())
        melody, voicing = self.melody(encoded, manner, timeline).unbind(-1)
        rise = variance.question_rise(tokens, durations, *self.config.question_rise)
        melody, voiced = melody + rise + variance.MELODY_SCALE * shift, (voicing > 0).float()
        frames = self.decoder.inputs(encoded, timbre, timeline, melody, voiced)
        return durations, frames, variance.log_f0_of(melody, self.pitch_mean, speaker), voiced

    def decode(self, carry: Carry | None, frames: Tensor) -> tuple[Tensor]:
        return (self.restore(self.decoder(frames, carry=carry)),)

    def graphs(self) -> dict[str, Graph]:
        frames = torch.zeros(1, 64, self.decoder.content.out_features)
        return {
            "plan": plan_graph(self.plan),
            "decoder": Graph(self.decode, {"frames": frames}, ("mel",), streamed=True),
        }
