"""What the two Tacotrons share: how they are trained, and how they speak."""

import math
from functools import partial
from typing import Annotated, Literal, Self

import torch
from pydantic import Field, PositiveFloat, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn import functional

from huamei.models import attention, embedding, pitch_head, syllables, variance
from huamei.models.attention_decoder import AttentionDecoder, DecoderConfig
from huamei.models.blocks import StackConfig
from huamei.models.free_running import FreeRunning
from huamei.models.interface import Batch, Config, Graph, Losses, Outcome, Schema, plan_graph
from huamei.models.losses import masked_mean
from huamei.models.mel_critic import JudgedConfig, JudgedModel

_STOP_WEIGHT = 5.0  # of a clip's last step, beside its many others
Share = Annotated[float, Field(ge=0, le=1)]


class Sampling(Config):
    """The share of steps that read the model's own frame grows from 0, at `start`, to `share`."""

    start: float = Field(default=0.6, ge=0, lt=1)  # of the budget
    share: Share = 0.2


class Limits(Config):
    """On speaking. Times are seconds for each syllable, before `speed`."""

    window: PositiveInt = 3  # tokens that attention may pass in one step
    shortest: float = Field(default=0.06, ge=0)
    longest: PositiveFloat = 0.8
    cap: PositiveFloat = 1.0  # on the decoder's steps, over a whole sentence

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.shortest > self.longest:
            raise ValueError("shortest must not be more than longest")
        return self


class TacotronBaseConfig(JudgedConfig):
    decoder: DecoderConfig = DecoderConfig()
    pitch_head: StackConfig = pitch_head.HEAD
    shortcut: bool = False  # each token's embedding also reaches the decoder, round the encoder
    # From each share of the budget on, the frames that one step makes.
    reduction: tuple[tuple[Share, PositiveInt], ...] = ((0, 6), (0.4, 4), (0.7, 3))
    largest_reduction: PositiveInt = 6  # sizes the output layer
    guide: Literal["durations", "diagonal", "none"] = "durations"
    guide_weight: PositiveFloat = 0.5
    sampling: Sampling = Sampling()
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _schedule_fits(self) -> Self:
        starts = [start for start, _ in self.reduction]
        if starts[:1] != [0] or starts != sorted(set(starts)):
            raise ValueError("the shares in reduction must start at 0 and rise")
        if max(frames for _, frames in self.reduction) > self.largest_reduction:
            raise ValueError(f"a reduction is above largest_reduction, {self.largest_reduction}")
        return self


class TacotronBase(JudgedModel):
    """A subclass sets `tokens`, and `encoder` and `postnet`, which both take a mask."""

    kind = "autoregressive"
    rows = embedding.ROWS
    additions = ("shortcut.weight",)
    replayable = False  # its schedules change the steps
    config: TacotronBaseConfig
    tokens: nn.Module
    encoder: nn.Module
    postnet: nn.Module
    reduction: Tensor  # the last one trained, even if the run ends before its schedule does

    def __init__(
        self,
        config: TacotronBaseConfig,
        schema: Schema,
        cell: type[nn.GRU | nn.LSTM],
        attends: attention.Attention,
        embedded: int,
    ) -> None:
        super().__init__(config, schema)
        mels, largest = schema.audio.mels, config.largest_reduction
        self.decoder = AttentionDecoder(cell, attends, mels, largest, config.decoder)
        self.cast, memory = embedding.Cast(schema), self.decoder.memory
        self.casting = nn.Linear(embedding.MANNER + embedding.TIMBRE, memory, bias=False)
        nn.init.normal_(self.casting.weight, std=0.01)  # so that it does not drown the text
        self.shortcut = nn.Linear(embedded, memory, bias=False) if config.shortcut else None
        self.melody = pitch_head.PitchHead(schema.audio, memory, config.pitch_head)
        self.register_buffer("reduction", torch.tensor(config.reduction[0][1]))

    def encode(
        self, tokens: Tensor, cast: tuple[Tensor, ...], mask: Tensor | None = None
    ) -> Tensor:
        """`cast` is prosody, speaker and style."""
        who = self.casting(torch.cat(self.cast(*cast), -1))
        embedded = self.tokens(tokens)
        memory = self.encoder(embedded, mask) + who[:, None]
        return memory + self.shortcut(embedded) if self.shortcut else memory

    def forward(self, batch: Batch, progress: float) -> Outcome:
        if self.training:
            self.reduction.fill_([n for start, n in self.config.reduction if start <= progress][-1])
        reduction, frames, length = int(self.reduction), batch.frame_mask, batch.mel.shape[1]
        steps = frames[:, ::reduction]
        cast = batch.prosody, batch.speaker, batch.style
        memory = self.encode(batch.tokens, cast, batch.token_mask)
        decode = partial(self.decoder, memory=memory, mask=batch.token_mask, reduction=reduction)
        previous = _previous(self.standardize(batch.mel_input), length, reduction)
        sampling = self.config.sampling
        share = sampling.share * (progress - sampling.start) / (1 - sampling.start)
        if self.training and share > 0:
            # Sampled from a pass of its own, so that both passes keep the cheap loop.
            with torch.no_grad():
                own = _previous(decode(previous)[0], length, reduction)
            previous = torch.where(torch.rand_like(own[..., :1]) < share, own, previous)
        whole, stop, contexts, alignment = decode(previous)

        coarse, contexts = whole[:, :length], contexts.repeat_interleave(reduction, 1)[:, :length]
        fine = coarse + self.postnet(coarse, frames)
        melody, voicing = self.melody(fine, contexts, frames).unbind(-1)
        true_melody, mel = variance.melody_of(batch, self.pitch_mean), self.restore(fine)
        # Speaking keeps all of the last step, so its spare frames learn to hold the last sound.
        covered = steps.repeat_interleave(reduction, 1)
        latest = functional.pad(frames, (0, covered.shape[1] - length)).cumsum(1) - 1
        held = batch.mel.gather(1, latest[..., None].expand_as(whole))
        losses = {
            "mel": self.mel_loss(mel, batch.mel, frames),
            "coarse_mel": self.mel_loss(self.restore(whole), held, covered),
            "stop": _stop_loss(stop, steps),
            **self._guidance(alignment, batch, steps),
            **variance.melody_losses(melody, voicing, true_melody, batch),
        }
        log_f0 = variance.log_f0_of(melody, self.pitch_mean, batch.speaker)
        figures = attention.figures(alignment, batch, steps)
        return Outcome(losses, mel, batch.mel, log_f0, alignment, figures)

    def plan(
        self,
        tokens: Tensor,
        stretch: Tensor,
        shift: Tensor,
        prosody: Tensor,
        speaker: Tensor,
        style: Tensor,
        run: FreeRunning | None = None,
    ) -> tuple[Tensor, ...]:
        """One sentence's durations, mel, log F0, voicing, and whether it reached the cap."""
        limits, memory = self.config.limits, self.encode(tokens, (prosody, speaker, style))
        cap = (syllables.count(tokens) * self._frames(limits.cap) / int(self.reduction)).ceil()
        coarse, contexts, lengths, capped = (run or self._free_running())(memory, cap.long())
        fine = coarse + self.postnet(coarse, None)
        made = torch.cat([self.melody(fine, contexts), self.restore(fine)], -1)
        bounds = self._frames(limits.shortest), self._frames(limits.longest)
        wanted = syllables.bounded(lengths, tokens, *bounds)
        durations = variance.DurationPredictor.frames(wanted.log(), stretch)
        made = syllables.retimed(made, lengths, durations)
        log_f0 = variance.log_f0_of(made[..., 0], self.pitch_mean, speaker) + shift
        mel, voiced = self.melody.shifted(made[..., 2:], shift), (made[..., 1] > 0).float()
        return durations, mel, log_f0, voiced, capped[None]

    def graphs(self) -> dict[str, Graph]:
        graph = plan_graph(partial(self.plan, run=self._free_running().scripted()))
        return {"plan": graph._replace(outputs=(*graph.outputs, "capped"))}

    def _free_running(self) -> FreeRunning:
        limits, reduction = self.config.limits, int(self.reduction)
        patience = math.ceil(self._frames(limits.longest) / reduction)
        return FreeRunning(self.decoder, reduction, limits.window, patience)

    def _frames(self, seconds: float) -> int:
        return max(1, round(seconds * self.schema.audio.rate / self.schema.audio.hop))

    def _guidance(self, alignment: Tensor, batch: Batch, steps: Tensor) -> Losses:
        weight, reduction = self.config.guide_weight, int(self.reduction)
        if self.config.guide == "durations":
            return {"guide": weight * attention.off_durations(alignment, batch, reduction)}
        if self.config.guide == "diagonal":
            return {"guide": weight * attention.off_diagonal(alignment, batch, steps)}
        return {}


def _previous(mel: Tensor, length: int, reduction: int) -> Tensor:
    """The frame before each step of `length` frames; zeros before the first."""
    return functional.pad(mel, (0, 0, 1, 0))[:, :length:reduction]


def _stop_loss(stop: Tensor, steps: Tensor) -> Tensor:
    last = (steps & ~functional.pad(steps[:, 1:], (0, 1))).float()
    wrong = functional.binary_cross_entropy_with_logits(stop, last, reduction="none")
    return masked_mean(wrong * (1 + (_STOP_WEIGHT - 1) * last), steps)
