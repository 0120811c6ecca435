"""The Tacotrons' attention: its weights, the losses that guide it and the figures that judge it.

An alignment is (batch, steps, tokens), and `steps` masks those that hold a clip's frames.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from huamei.models import syllables
from huamei.models.interface import Batch
from huamei.models.losses import masked_mean
from huamei.models.variance import Timeline

_DIAGONAL_WIDTH = 0.2  # as a share of the clip
_ONWARD = 6.0  # energy for the token last attended to, and the next


class Attention(nn.Module):
    """Additive attention by content; with `filters`, also by where it has been."""

    def __init__(
        self, query: int, memory: int, width: int, temperature: float, filters: int, kernel: int
    ) -> None:
        super().__init__()
        self.temperature = temperature
        self.query, self.keys = nn.Linear(query, width, bias=False), nn.Linear(memory, width)
        self.score = nn.Linear(width, 1, bias=False)
        nn.init.normal_(self.score.weight, std=2 / width**0.5)  # room to be sharp from the start
        self.location = None
        if filters:
            self.location = nn.Conv1d(2, filters, kernel, padding=kernel // 2, bias=False)
            self.located = nn.Linear(filters, width, bias=False)
            with torch.no_grad():  # the first filter starts out drawing it onward, token by token
                score, centre = self.score.weight[0], kernel // 2
                self.location.weight[0] = 0
                self.location.weight[0, 0, max(0, centre - 1) : centre + 1] = 1
                self.located.weight[:, 0] = _ONWARD * score / score.square().sum()

    def forward(self, query: Tensor, keys: Tensor, history: Tensor, barred: Tensor) -> Tensor:
        """Return weights (batch, tokens), which are 0 where `barred`.

        `history` is (batch, 2, tokens): the last weights, and the sum of all so far.
        """
        x = keys + self.query(query)[:, None]
        if self.location is not None:
            x = x + self.located(self.location(history).transpose(1, 2))
        energies = self.score(x.tanh()).squeeze(2).float() / self.temperature
        return energies.masked_fill(barred, -1e9).softmax(1)


def off_diagonal(alignment: Tensor, batch: Batch, steps: Tensor) -> Tensor:
    """Guided attention: the weight that strays from an even pace through the text."""
    time, text = (
        (mask.cumsum(1) - 0.5) / mask.sum(1, keepdim=True) for mask in (steps, batch.token_mask)
    )
    penalty = 1 - (-0.5 * ((time[:, :, None] - text[:, None]) / _DIAGONAL_WIDTH) ** 2).exp()
    return masked_mean((alignment * penalty).sum(2), steps)


def off_durations(alignment: Tensor, batch: Batch, reduction: int) -> Tensor:
    """Guided attention: its cross-entropy with the token that the aligner gave each frame."""
    frames = batch.frame_mask
    owner = Timeline.of(batch.durations, frames.shape[1]).owner
    weights = alignment.repeat_interleave(reduction, 1).gather(2, owner[..., None])[..., 0]
    return masked_mean(-(weights + 1e-8).log(), frames)


@torch.no_grad()
def figures(alignment: Tensor, batch: Batch, steps: Tensor) -> dict[str, Tensor]:
    """Of 100 syllables: those that the peak never reaches, and the times it goes back to one."""
    group, spoken = syllables.groups(batch.tokens), syllables.spoken(batch.tokens)
    peaks, path = alignment.max(2)
    path, blank = group.gather(1, path), torch.zeros_like(group)
    wanted = blank.scatter_add(1, group, spoken.long()) > 0
    reached = blank.scatter_add(1, path, steps.long()) > 0
    back = (path < functional.pad(path[:, :-1], (1, 0))) & steps
    scale = 100 / wanted.sum().clamp(min=1)
    return {
        "skips": (wanted & ~reached).sum() * scale,
        "repeats": back.sum() * scale,
        "focus": masked_mean(peaks, steps),
    }
