"""Griffin-Lim: sound for any mel, with no network."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from huamei.audio.mel import FLOOR, MelSettings, hann, mel_bank
from huamei.engine.manifest import FILE, Manifest
from huamei.errors import VoiceError

ITERATIONS, MOST_ITERATIONS = 60, 1000
_MOMENTUM = np.float32(0.9)
_TINY = np.float32(1e-12)


class GriffinLim:
    """Every iteration spreads phase further, so a sentence is rendered whole."""

    lookahead = 0

    def __init__(self, folder: Path, manifest: Manifest, threads: int) -> None:
        self._audio = manifest.audio
        self._iterations = manifest.vocoder_settings.get("iterations", ITERATIONS)
        if not 1 <= self._iterations <= MOST_ITERATIONS:
            raise VoiceError(f"{folder / FILE}: iterations must be from 1 to {MOST_ITERATIONS}")

    def render(
        self, mels: Iterable[np.ndarray], log_f0: np.ndarray, voiced: np.ndarray, threads: int
    ) -> Iterator[np.ndarray]:
        yield griffin_lim(np.concatenate(list(mels)), self._audio, self._iterations)


def griffin_lim(mel: np.ndarray, audio: MelSettings, iterations: int = ITERATIONS) -> np.ndarray:
    """Log mel (frames, mels) -> samples (frames * hop,).

    Each iteration makes the spectrum that of a real signal, then scales its bins to fit the mel.
    Unlike fixed magnitudes from a pseudo-inverse, that lets harmonics sharpen within a band.
    """
    bank = mel_bank(audio.rate, audio.fft, audio.mels)
    spread = np.ascontiguousarray((bank / (bank.sum(1, keepdims=True) + _TINY)).T)
    target = (np.exp(mel, dtype=np.float32) - np.float32(FLOOR)).clip(0)

    def fit(magnitudes: np.ndarray) -> np.ndarray:
        return (target / (magnitudes @ bank + _TINY)) @ spread

    magnitudes = np.ones((len(mel), len(bank)), np.float32)
    for _ in range(8):
        magnitudes *= fit(magnitudes)
    angles = np.random.RandomState(0).uniform(0, 2 * np.pi, magnitudes.shape).astype(np.float32)
    spectrum = magnitudes * (np.cos(angles) + 1j * np.sin(angles))

    transform, before = _Transform(audio, len(mel)), np.zeros_like(spectrum)
    for _ in range(iterations):
        real = transform.forward(transform.inverse(spectrum))
        spectrum, before = real + _MOMENTUM * (real - before), real
        spectrum *= fit(np.abs(spectrum))
    return transform.inverse(spectrum)[audio.fft // 2 :][: len(mel) * audio.hop]


class _Transform:
    """The STFT of a signal that begins half a window early, and its least-squares inverse."""

    def __init__(self, audio: MelSettings, frames: int) -> None:
        self._fft, self._hop, self._frames = audio.fft, audio.hop, frames
        self._window = hann(audio.fft)
        weight = self._overlap_add(np.broadcast_to(self._window**2, (frames, audio.fft)))
        self._scale = 1 / weight.clip(0.1)  # the ends, which only a window's foot covers, fade

    def forward(self, samples: np.ndarray) -> np.ndarray:
        windows = sliding_window_view(samples, self._fft)[:: self._hop][: self._frames]
        # NumPy transforms single precision natively only when it also scales.
        return np.fft.rfft(windows * (self._window * self._fft), norm="forward")

    def inverse(self, spectrum: np.ndarray) -> np.ndarray:
        return self._overlap_add(np.fft.irfft(spectrum, self._fft) * self._window) * self._scale

    def _overlap_add(self, pieces: np.ndarray) -> np.ndarray:
        starts = range(0, self._fft, self._hop)
        sound = np.zeros((self._frames + len(starts), self._hop), np.float32)
        for row, start in enumerate(starts):
            part = pieces[:, start : start + self._hop]
            sound[row : row + self._frames, : part.shape[1]] += part
        return sound.ravel()
