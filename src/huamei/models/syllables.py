"""Syllables among tokens, and how a finished mel is fitted to new durations."""

import torch
from torch import Tensor
from torch.nn import functional

from huamei.models.variance import Timeline
from huamei.text.tokens import INSIDE, sounds

_PAUSE = 0  # tones
_UNSTRESSED, _SECONDARY = (sounds(vowel, "en")[0][1] for vowel in ("AA0", "AA2"))


def groups(tokens: Tensor) -> Tensor:
    """Number each token's Chinese syllable, English word or pause from 0: (batch, tokens)."""
    _, tone, boundary = tokens.unbind(-1)
    ends = ((boundary != INSIDE) | (tone == _PAUSE)).long()
    return ends.cumsum(1) - ends


def spoken(tokens: Tensor) -> Tensor:
    """False on pauses and padding."""
    return tokens[..., 1] != _PAUSE


def shares(tokens: Tensor) -> tuple[Tensor, Tensor]:
    """Return which tokens share a group, (batch, tokens, tokens), and its syllables for each.

    An English word has one for each vowel, and a pause counts as one.
    """
    group, tone = groups(tokens), tokens[..., 1]
    together = (group[:, :, None] == group[:, None]).float()
    vowels = ((tone >= _UNSTRESSED) & (tone <= _SECONDARY)).float()
    return together, (together * vowels[:, None]).sum(2).clamp(min=1)


def count(tokens: Tensor) -> Tensor:
    """One sentence's syllables and pauses."""
    together, syllables = shares(tokens)
    return (syllables / together.sum(2)).sum().round()


def bounded(lengths: Tensor, tokens: Tensor, shortest: float, longest: float) -> Tensor:
    """Scale tokens' lengths to bring each syllable within bounds. A pause has no minimum."""
    together, syllables = shares(tokens)
    lengths = lengths + 1e-3  # a syllable that was never reached is shared out evenly
    each = (together * lengths[:, None]).sum(2) / syllables
    return lengths * torch.maximum(each, shortest * spoken(tokens)).clamp(max=longest) / each


def retimed(frames: Tensor, lengths: Tensor, durations: Tensor) -> Tensor:
    """Resample (1, frames, width), whose tokens last `lengths`, so that they last `durations`."""
    timeline = Timeline.of(durations, durations.sum())
    left = (timeline.place[..., 0] + 1) / 2  # the share of its token that is still to come
    time = lengths.cumsum(1).gather(1, timeline.owner) - left * lengths.gather(1, timeline.owner)
    time = (time - 0.5).clamp(min=0)
    held = torch.cat([frames[0], frames[0, -1:]])  # time ends half a frame past the last one
    before, after = (functional.embedding(time.long() + i, held) for i in range(2))
    return before + (time - time.floor())[..., None] * (after - before)
