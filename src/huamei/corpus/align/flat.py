"""An aligner trained from nothing: even durations, then Gaussians, then the network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from huamei.corpus.align import Example
from huamei.corpus.align.hmm import SILENCE, STATES, Chain, best_path, chain
from huamei.corpus.align.network import (
    BANDS,
    LAYERS,
    Network,
    bands,
    features,
    loud_frames,
    mean_spectrum,
)
from huamei.errors import needs_extra

with needs_extra("train", "Training an aligner"):
    import torch
    from torch import nn

MOST_FRAMES = 1_100_000  # about three hours; more would only take memory
_GAUSSIAN_ROUNDS, _CEPSTRA = 10, 13
_WIDTH, _BATCH, _CROP = 160, 24, 96

Distortion = Callable[[np.ndarray, np.random.Generator], np.ndarray]


@dataclass
class _Item:
    magnitudes: np.ndarray  # (frames, BANDS)
    steps: Chain
    labels: np.ndarray  # (frames,) states
    fit: float = 0.0


def train(examples: Sequence[Example], cache: Path) -> Network:
    if not cache.exists():
        fit_network(examples).save(cache)
    return Network.load(cache)


def fit_network(
    examples: Sequence[Example], epochs: int = 4, distort: Distortion | None = None
) -> Network:
    """Align again after each epoch. `distort` changes a recording's bands for each epoch."""
    random = np.random.default_rng(0)
    items = _flat_start([examples[index] for index in random.permutation(len(examples))])
    usual = np.mean([mean_spectrum(item.magnitudes) for item in items], 0)
    _fit_gaussians(items, usual)
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        model = _Model()
    batches = max(20, sum(len(item.labels) for item in items) // (_BATCH * _CROP))
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 5e-3, total_steps=epochs * batches, pct_start=0.1
    )
    for epoch in tqdm(range(epochs), "Training the aligner", disable=None, leave=False):
        # The worst-fitting recordings are the likeliest to have wrong labels.
        kept = sorted(items, key=lambda item: item.fit)[len(items) // 25 :]
        sounds = (distort(i.magnitudes, random) if distort else i.magnitudes for i in kept)
        x = torch.from_numpy(np.concatenate([features(sound, usual) for sound in sounds]))
        labels = torch.from_numpy(np.concatenate([item.labels for item in kept]))
        for starts in random.integers(len(x), size=(batches, _BATCH, 1)):
            index = torch.from_numpy((starts + np.arange(_CROP)) % len(x))
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(x[index]), labels[index].flatten()).backward()
            optimizer.step()
            schedule.step()
        counts = np.bincount(labels.numpy(), minlength=STATES) + 100
        network = Network({**model.weights(), "usual": usual, "log_prior": np.log(counts)})
        if epoch < epochs - 1:
            for item in items:
                _realign(item, network.scores(item.magnitudes))
    return network


def _flat_start(examples: Sequence[Example]) -> list[_Item]:
    """Spread each text's states evenly over its loud frames."""
    items, frames = [], 0
    for example in examples:
        magnitudes, steps = bands(example.mel()), chain(example.tokens)
        loud, spoken = loud_frames(magnitudes), steps.state[steps.state != SILENCE]
        labels = spoken[(np.cumsum(loud) - 1).clip(0) * len(spoken) // loud.sum()] * loud
        items.append(_Item(magnitudes, steps, labels))
        if (frames := frames + len(labels)) >= MOST_FRAMES:
            break
    return items


def _fit_gaussians(items: list[_Item], usual: np.ndarray) -> None:
    """Viterbi training of one diagonal Gaussian a state, on cepstra and their differences."""
    cosines = np.cos(np.outer(np.arange(BANDS) + 0.5, np.arange(_CEPSTRA)) * np.pi / BANDS)

    def cepstra(item: _Item) -> np.ndarray:
        static = features(item.magnitudes, usual) @ cosines.astype(np.float32)
        delta = np.gradient(static, axis=0)
        return np.hstack([static, delta, np.gradient(delta, axis=0)])

    x = torch.from_numpy(np.concatenate([cepstra(item) for item in items]))
    x /= x.std(0)
    moments = torch.cat([x, x**2], 1)
    for _ in range(_GAUSSIAN_ROUNDS):
        labels = torch.from_numpy(np.concatenate([item.labels for item in items]))
        count = torch.bincount(labels, minlength=STATES)[:, None] + 1
        sums = torch.zeros(STATES, moments.shape[1]).index_add(0, labels, moments)
        mean, square = (sums / count).chunk(2, 1)
        variance = (square - mean**2).clamp(min=0.05) + 10 * (count < 5)
        weight = torch.cat([mean / variance, -0.5 / variance], 1).T
        bias = -0.5 * (mean**2 / variance + variance.log()).sum(1)
        for item, part in zip(items, moments.split([len(i.labels) for i in items]), strict=True):
            _realign(item, (part @ weight + bias).numpy())


def _realign(item: _Item, scores: np.ndarray) -> None:
    path = best_path(scores, item.steps)
    if path is None:
        item.fit = -np.inf
        return
    item.labels = item.steps.state[path]
    item.fit = float(np.mean(scores[np.arange(len(path)), item.labels] - scores.max(1)))


class _Model(nn.Module):
    """network.py's layers, each with a batch norm that `weights` folds away."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv2d(_WIDTH if n else BANDS, _WIDTH, (1, k), 1, (0, k // 2 * d), d, bias=False)
            for n, (k, d) in enumerate(LAYERS)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(_WIDTH) for _ in LAYERS)
        self.out = nn.Linear(_WIDTH, STATES)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """(batch, frames, BANDS) -> (batch * frames, STATES)"""
        x = x[:, None].permute(0, 3, 1, 2)  # channels stay last in memory, which is faster
        for layer, (convolve, norm) in enumerate(zip(self.convolutions, self.norms, strict=True)):
            y = norm(convolve(x)).relu()
            x = x + y if layer else y
        return self.out(x.permute(0, 2, 3, 1).flatten(0, 2))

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
