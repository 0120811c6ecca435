"""A small dilated convolutional network that scores each frame's state. It runs in NumPy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load, save

from huamei.audio.files import atomic_path
from huamei.corpus.align.hmm import SILENCE, Chain, best_path, chain, durations_of
from huamei.text.units import Token

BANDS = 34  # pairs of mel bands up to 7.4 kHz, so that 16 kHz sound lacks nothing
LAYERS = ((5, 1), (3, 2), (3, 3), (3, 4))  # kernel, dilation; all but the first are residual
_CONTEXT = sum(kernel // 2 * dilation for kernel, dilation in LAYERS)
_FLOOR = 5e-4  # makes digital silence look like a quiet room
_TRUST = 100  # frames at which a recording's own mean spectrum counts as much as the usual
_FRAMES_AT_ONCE = 4096
_SURE_SILENCE = 4.0  # nats: about what its prior costs it against a phone


def bands(mel: np.ndarray) -> np.ndarray:
    """Log mels at the default settings -> magnitudes, (frames, BANDS)."""
    linear = np.exp(mel[:, : 2 * BANDS])
    return (linear[:, 0::2] + linear[:, 1::2]) / 2


def loud_frames(magnitudes: np.ndarray) -> np.ndarray:
    level = magnitudes.sum(1)
    return level >= level.mean() / 4


def mean_spectrum(magnitudes: np.ndarray) -> np.ndarray:
    return np.log(magnitudes[loud_frames(magnitudes)] + _FLOOR).mean(0)


def features(magnitudes: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Log bands less their mean, which removes the microphone. `usual` is a corpus's mean."""
    own = len(magnitudes) / (len(magnitudes) + _TRUST)
    return np.log(magnitudes + _FLOOR) - (own * mean_spectrum(magnitudes) + (1 - own) * usual)


class Network:
    """Weights: `usual`, `log_prior`, and `N.weight` (kernel, in, out) and `N.bias` for layer N."""

    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = {name: np.ascontiguousarray(w, np.float32) for name, w in weights.items()}

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(load(path.read_bytes()))

    def save(self, path: Path) -> None:
        halves = {name: np.ascontiguousarray(w, np.float16) for name, w in self.weights.items()}
        with atomic_path(path) as temporary:
            temporary.write_bytes(save(halves))

    def durations(self, mel: np.ndarray, tokens: Sequence[Token]) -> np.ndarray | None:
        steps = chain(tokens)
        path = self.path(self.scores(bands(mel)), steps)
        return None if path is None else durations_of(path, steps)

    def path(
        self, scores: np.ndarray, steps: Chain, windows: np.ndarray | None = None
    ) -> np.ndarray | None:
        """As `best_path`, but silence gains where it is likeliest. A closure or a breath sounds
        like a consonant, which, being rarer, would otherwise take the whole pause beside it."""
        silent = (scores + self.weights["log_prior"]).argmax(1) == SILENCE
        scores = scores.copy()
        scores[silent, SILENCE] += _SURE_SILENCE
        return best_path(scores, steps, windows)

    def scores(self, magnitudes: np.ndarray) -> np.ndarray:
        """Log likelihoods, but for a constant in each frame: (frames, outputs)."""
        x = features(magnitudes, self.weights["usual"])
        x = np.pad(x, ((_CONTEXT, _CONTEXT), (0, 0)), "edge")
        scores = np.empty((len(magnitudes), len(self.weights["log_prior"])), np.float32)
        for first in range(0, len(scores), _FRAMES_AT_ONCE):
            block = x[first : first + _FRAMES_AT_ONCE + 2 * _CONTEXT]
            scores[first : first + _FRAMES_AT_ONCE] = self._logits(block)
        scores -= self.weights["log_prior"]
        return scores

    def _logits(self, x: np.ndarray) -> np.ndarray:
        for layer, (kernel, dilation) in enumerate(LAYERS):
            reach = kernel // 2 * dilation
            y = self._convolve(x, layer, dilation).clip(min=0)
            x = x[reach:-reach] + y if layer else y
        return self._convolve(x, len(LAYERS), 1)

    def _convolve(self, x: np.ndarray, layer: int, dilation: int) -> np.ndarray:
        weight = self.weights[f"{layer}.weight"]
        frames = len(x) - (len(weight) - 1) * dilation
        taps = np.hstack([x[tap * dilation :][:frames] for tap in range(len(weight))])
        y = taps @ weight.reshape(-1, weight.shape[2])
        y += self.weights[f"{layer}.bias"]
        return y
