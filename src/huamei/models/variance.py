"""Durations, the length regulator and the melody: what non-autoregressive models share."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from huamei.models.blocks import Head, Stack, StackConfig
from huamei.models.interface import Batch, Losses
from huamei.models.losses import masked_mean
from huamei.text.tokens import PAUSES, STRESSES

MELODY_SCALE = 5.0  # a melody is log F0 about the speaker's mean, scaled to about unit variance
TYPICAL_LOG_DURATION = 2.0
PLACE = 3  # features that say where in its token a frame lies
_RISE_FRAMES = 36  # about two syllables


class Timeline(NamedTuple):
    """The length regulator: which token each frame belongs to, and where in it."""

    owner: Tensor  # (batch, frames)
    place: Tensor  # (batch, frames, PLACE)

    @classmethod
    def of(cls, durations: Tensor, frames: int | Tensor) -> "Timeline":
        ends = durations.cumsum(1)
        time = torch.arange(frames, device=durations.device)[None]  # type: ignore[arg-type]
        starts = torch.zeros_like(time).expand(ends.shape[0], -1)
        steps = functional.pad(starts, (0, 1)).scatter_add(1, ends[:, :-1], durations[:, 1:].sign())
        owner = steps[:, :-1].cumsum(1)
        length = durations.gather(1, owner).float()
        left = (((ends.gather(1, owner) - time).float() - 0.5) / length).clamp(0, 1)
        place = [2 * left - 1, torch.sin(math.pi * left), length.log() - TYPICAL_LOG_DURATION]
        return cls(owner, torch.stack(place, -1))

    def spread(self, x: Tensor) -> Tensor:
        """Repeat (batch, tokens, width) to (batch, frames, width)."""
        first = torch.arange(x.shape[0], device=x.device)[:, None] * x.shape[1]
        return functional.embedding(self.owner + first, x.flatten(0, 1))


class DurationPredictor(nn.Module):
    def __init__(self, inputs: int, manner: int, config: StackConfig) -> None:
        super().__init__()
        self.content = nn.Linear(inputs, config.width)
        self.manner = nn.Linear(manner, config.width, bias=False)
        self.stack, self.head = Stack(config), Head(config.width, 1)

    def forward(self, encoded: Tensor, manner: Tensor, mask: Tensor | None = None) -> Tensor:
        """Return (batch, tokens) log frames."""
        x = self.stack(self.content(encoded) + self.manner(manner)[:, None], mask)
        return self.head(x)[..., 0] + TYPICAL_LOG_DURATION

    @staticmethod
    def losses(log_durations: Tensor, batch: Batch) -> Losses:
        error = log_durations - batch.durations.clamp(min=1).log()
        return {"duration": masked_mean(error**2, batch.token_mask)}

    @staticmethod
    def frames(log_durations: Tensor, stretch: Tensor) -> Tensor:
        """Round so that errors do not add up and no token vanishes."""
        ends = ((log_durations.exp() * stretch).clamp(min=1).cumsum(1) + 0.5).long()
        return (ends - functional.pad(ends[:, :-1], (1, 0))).clamp(min=1)


class FramePredictor(nn.Module):
    """Predicts a few numbers for each frame, such as melody and voicing."""

    def __init__(self, inputs: int, manner: int, outputs: int, config: StackConfig) -> None:
        super().__init__()
        self.content = nn.Linear(inputs, config.width)
        self.manner = nn.Linear(manner, config.width, bias=False)
        self.place = nn.Linear(PLACE, config.width, bias=False)
        self.stack, self.head = Stack(config), Head(config.width, outputs)

    def forward(
        self, encoded: Tensor, manner: Tensor, timeline: Timeline, mask: Tensor | None = None
    ) -> Tensor:
        """Return (batch, frames, outputs)."""
        x = timeline.spread(self.content(encoded) + self.manner(manner)[:, None])
        return self.head(self.stack(x + self.place(timeline.place), mask))


def melody_of(batch: Batch, pitch_mean: Tensor) -> Tensor:
    """The batch's true melody, (batch, frames)."""
    return MELODY_SCALE * (batch.log_f0 - pitch_mean[batch.speaker, None]) * batch.frame_mask


def log_f0_of(melody: Tensor, pitch_mean: Tensor, speaker: Tensor) -> Tensor:
    return melody / MELODY_SCALE + pitch_mean[speaker, None]


def question_rise(tokens: Tensor, durations: Tensor, chinese: float, english: float) -> Tensor:
    """What one sentence adds to its melody, (1, frames): a last climb of so many semitones.

    Read speech holds too few questions to teach it, and those that it holds often fall.
    """
    asks = (tokens[:, -1:, 0] == PAUSES.index("?")).float()
    semitones = chinese + (english - chinese) * (tokens[:, -2:-1, 1] >= STRESSES).float()
    after = torch.arange(durations.sum())[None] - durations[:, :-1].sum()  # type: ignore[call-overload]
    climb = (1 + after.float() / _RISE_FRAMES).clamp(0, 1)
    return MELODY_SCALE * math.log(2) / 12 * asks * semitones * climb


def melody_losses(melody: Tensor, voicing: Tensor, true_melody: Tensor, batch: Batch) -> Losses:
    """`voicing` is a logit. Unvoiced frames count a little, to keep the contour smooth."""
    off_key = functional.smooth_l1_loss(melody, true_melody, reduction="none", beta=0.3)
    wrong = functional.binary_cross_entropy_with_logits(voicing, batch.voiced, reduction="none")
    spread, true_spread = (_deviation(x, batch.voiced) for x in (melody, true_melody))
    return {
        "melody": 0.5 * masked_mean(off_key, batch.frame_mask * (0.2 + batch.voiced)),
        "voicing": 0.2 * masked_mean(wrong, batch.frame_mask),
        # The safest guess is a flat one, so the melody must also range as widely as the real one.
        "range": functional.l1_loss(spread, true_spread),
    }


def _deviation(melody: Tensor, voiced: Tensor) -> Tensor:
    """Over each clip's voiced frames: (batch,)."""
    weights = voiced / voiced.sum(1, keepdim=True).clamp(min=1)
    centred = melody - (melody * weights).sum(1, keepdim=True)
    return ((centred.square() * weights).sum(1) + 1e-4).sqrt()
