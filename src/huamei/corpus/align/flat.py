"""An aligner trained from nothing: even durations, then Gaussians, then the network.

A model that sees a frame's neighbours can put every boundary a few frames off, and be sure of it.
Trained on its own alignments it drifts that way, until vowels lose their start to consonants. So
each alignment is anchored by one Gaussian a phone, which sees a frame alone and cannot drift.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from huamei.corpus.align import Example
from huamei.corpus.align.hmm import SILENCE, STATES, Chain, best_path, chain
from huamei.corpus.align.network import BANDS, Network, features, mean_spectrum
from huamei.corpus.align.trainable import Trainable, sample, spread, torch

_FREE_ROUNDS, _ANCHORED_ROUNDS, _CEPSTRA = 7, 3, 13
_BATCH, _CROP = 24, 96
_BESIDE_ANCHOR = 0.4  # the weight of any other scores

Distortion = Callable[[np.ndarray, np.random.Generator], np.ndarray]
load = Network.load


@dataclass
class _Item:
    magnitudes: np.ndarray  # (frames, BANDS)
    steps: Chain
    labels: np.ndarray  # (frames,) states
    fit: float = 0.0


def fit(examples: Sequence[Example], epochs: int = 4, distort: Distortion | None = None) -> Network:
    """Align again after each epoch. `distort` changes a recording's bands for each epoch."""
    random = np.random.default_rng(0)
    items = [_flat_start(sound, chain(tokens)) for sound, tokens in sample(examples)]
    usual = np.mean([mean_spectrum(item.magnitudes) for item in items], 0)
    cosines = np.cos(np.outer(np.arange(BANDS) + 0.5, np.arange(_CEPSTRA)) * np.pi / BANDS)
    cepstra = [features(item.magnitudes, usual) @ cosines.astype(np.float32) for item in items]
    anchor = _Gaussians(cepstra, states_each=2)
    _fit_gaussians(items, cepstra, anchor)
    batches = max(20, sum(len(item.labels) for item in items) // (_BATCH * _CROP))
    model = Trainable(STATES, epochs * batches)
    for epoch in tqdm(range(epochs), "Training the aligner", disable=None, leave=False):
        # The worst-fitting recordings are the likeliest to have wrong labels.
        kept = sorted(items, key=lambda item: item.fit)[len(items) // 25 :]
        sounds = (distort(i.magnitudes, random) if distort else i.magnitudes for i in kept)
        x = torch.from_numpy(np.concatenate([features(sound, usual) for sound in sounds]))
        labels = torch.from_numpy(np.concatenate([item.labels for item in kept]))
        for starts in random.integers(len(x), size=(batches, _BATCH, 1)):
            index = torch.from_numpy((starts + np.arange(_CROP)) % len(x))
            logits = model(x[index]).flatten(0, 1)
            model.learn(torch.nn.functional.cross_entropy(logits, labels[index].flatten()))
        counts = np.bincount(labels.numpy(), minlength=STATES) + 100
        network = Network({**model.weights(), "usual": usual, "log_prior": np.log(counts)})
        if epoch < epochs - 1:
            _realign(items, (network.scores(item.magnitudes) for item in items), anchor)
    return network


def _flat_start(magnitudes: np.ndarray, steps: Chain) -> _Item:
    return _Item(magnitudes, steps, spread(steps.state, magnitudes, SILENCE))


class _Gaussians:
    """Diagonal Gaussians over each item's (frames, features), shared by `states_each` states."""

    def __init__(self, vectors: list[np.ndarray], states_each: int = 1) -> None:
        x = torch.from_numpy(np.concatenate(vectors))
        x /= x.std(0)
        self._moments, self._each = torch.cat([x, x**2], 1), states_each

    def scores(self, items: list[_Item]) -> Iterable[np.ndarray]:
        """Fit them to the items' labels as they are now; then each item's (frames, STATES)."""
        labels = torch.from_numpy(np.concatenate([item.labels for item in items])) // self._each
        count = torch.bincount(labels, minlength=STATES // self._each)[:, None] + 1
        sums = torch.zeros(len(count), self._moments.shape[1]).index_add(0, labels, self._moments)
        mean, square = (sums / count).chunk(2, 1)
        variance = (square - mean**2).clamp(min=0.05) + 10 * (count < 5)
        weight = torch.cat([mean / variance, -0.5 / variance], 1).T
        bias = -0.5 * (mean**2 / variance + variance.log()).sum(1)
        parts = self._moments.split([len(item.labels) for item in items])
        return ((part @ weight + bias).numpy().repeat(self._each, 1) for part in parts)


def _fit_gaussians(items: list[_Item], cepstra: list[np.ndarray], anchor: _Gaussians) -> None:
    """Viterbi training of one Gaussian a state, on cepstra and their differences."""

    def with_differences(static: np.ndarray) -> np.ndarray:
        delta = np.gradient(static, axis=0)
        return np.hstack([static, delta, np.gradient(delta, axis=0)])

    gaussians = _Gaussians([with_differences(static) for static in cepstra])
    for held_by in [None] * _FREE_ROUNDS + [anchor] * _ANCHORED_ROUNDS:
        _realign(items, gaussians.scores(items), held_by)


def _realign(items: list[_Item], scores: Iterable[np.ndarray], anchor: _Gaussians | None) -> None:
    anchors = anchor.scores(items) if anchor else np.zeros(len(items))
    for item, own, anchored in zip(items, scores, anchors, strict=True):
        path = best_path(_BESIDE_ANCHOR * own + anchored, item.steps)
        if path is None:
            item.fit = -np.inf
            continue
        item.labels = item.steps.state[path]
        item.fit = float(np.mean(own[np.arange(len(path)), item.labels] - own.max(1)))
