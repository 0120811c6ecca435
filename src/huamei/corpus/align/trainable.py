"""network.py's layers in PyTorch, for the aligners that are trained."""

from collections.abc import Iterator, Sequence

import numpy as np

from huamei.corpus.align import Example
from huamei.corpus.align.network import BANDS, LAYERS, bands, loud_frames
from huamei.errors import needs_extra
from huamei.text.units import Token

with needs_extra("train", "Training an aligner"):
    import torch
    from torch import nn

MOST_FRAMES = 1_100_000  # about three hours; more would only take memory
_WIDTH = 160


def sample(examples: Sequence[Example]) -> Iterator[tuple[np.ndarray, Sequence[Token]]]:
    """The bands and tokens of examples in a random order, up to MOST_FRAMES."""
    frames = 0
    for index in np.random.default_rng(0).permutation(len(examples)):
        magnitudes = bands(examples[index].mel())
        yield magnitudes, examples[index].tokens
        if (frames := frames + len(magnitudes)) >= MOST_FRAMES:
            break


def spread(labels: np.ndarray, magnitudes: np.ndarray, pause: int) -> np.ndarray:
    """A first guess at each frame's label: those of speech share the loud frames evenly."""
    loud, spoken = loud_frames(magnitudes), labels[labels != pause]
    return np.where(loud, spoken[(np.cumsum(loud) - 1).clip(0) * len(spoken) // loud.sum()], pause)


class Trainable(nn.Module):
    """Each layer has a batch norm that `weights` folds away. It learns for `steps` steps."""

    def __init__(self, outputs: int, steps: int) -> None:
        super().__init__()
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            self.convolutions = nn.ModuleList(
                nn.Conv2d(_WIDTH if n else BANDS, _WIDTH, (1, k), 1, (0, k // 2 * d), d, bias=False)
                for n, (k, d) in enumerate(LAYERS)
            )
            self.norms = nn.ModuleList(nn.BatchNorm2d(_WIDTH) for _ in LAYERS)
            self.out = nn.Linear(_WIDTH, outputs)
        self._optimizer = torch.optim.AdamW(self.parameters(), weight_decay=0.05, fused=True)
        self._schedule = torch.optim.lr_scheduler.OneCycleLR(
            self._optimizer, 5e-3, total_steps=steps, pct_start=0.1
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """(batch, frames, BANDS) -> (batch, frames, outputs)"""
        x = x[:, None].permute(0, 3, 1, 2)  # channels stay last in memory, which is faster
        for layer, (convolve, norm) in enumerate(zip(self.convolutions, self.norms, strict=True)):
            y = norm(convolve(x)).relu()
            x = x + y if layer else y
        return self.out(x.permute(0, 2, 3, 1)[:, 0])

    def learn(self, loss: torch.Tensor) -> None:
        self._optimizer.zero_grad()
        loss.backward()
        self._optimizer.step()
        self._schedule.step()

    def weights(self) -> dict[str, np.ndarray]:
        state = {name: value.numpy() for name, value in self.state_dict().items()}
        last = len(LAYERS)
        weights = {f"{last}.weight": state["out.weight"].T[None], f"{last}.bias": state["out.bias"]}
        for n in range(last):
            scale = state[f"norms.{n}.weight"] / np.sqrt(state[f"norms.{n}.running_var"] + 1e-5)
            weights[f"{n}.weight"] = state[f"convolutions.{n}.weight"][:, :, 0].T * scale
            weights[f"{n}.bias"] = (
                state[f"norms.{n}.bias"] - state[f"norms.{n}.running_mean"] * scale
            )
        return weights
