"""The default vocoder's signal processing: pulses and noise, filtered half a frame at a time.

models/source_filter.py is the differentiable twin that it is trained through.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import as_strided

from huamei.audio.mel import hann
from huamei.engine.graph import Graph, Stream
from huamei.engine.manifest import Manifest

_NOISE_STEPS = 512  # half frames after which the noise repeats: about three seconds
_BLOCK = 128  # frames filtered at a time: larger arrays cost page faults and cache misses
# A look-up costs half of a sine and a cosine, and its error is 67 dB down.
_TURNS = np.exp(2j * np.pi * np.arange(4096) / 4096).astype(np.complex64)
_ROUNDER = np.float32(1.5 * 2**23)  # a sum with it has the nearest integer in its low bits


class SourceFilter:
    def __init__(self, folder: Path, manifest: Manifest, threads: int) -> None:
        self._graph = Graph(folder, manifest, "vocoder", threads)
        self.lookahead = self._graph.lookahead + 1
        self._rate, self._hop = manifest.audio.rate, manifest.audio.hop
        size = 2 * self._hop
        # NumPy transforms single precision natively only when it also scales; the windows undo it.
        self._analysis = hann(size) * np.float32(size)
        self._synthesis = (hann(size) / np.float32(1.5)).reshape(4, -1)
        self._time = np.arange(self._hop, dtype=np.float32)
        self.noise = np.random.RandomState(0).standard_normal(_NOISE_STEPS * self._hop // 2)
        self._noise_spectra = self._spectra(
            np.pad(self.noise.astype(np.float32), self._hop, "wrap"), _NOISE_STEPS
        )

    def render(
        self, mels: Iterable[np.ndarray], log_f0: np.ndarray, voiced: np.ndarray, threads: int
    ) -> Iterator[np.ndarray]:
        stream, oscillator = Stream(self._graph, threads), self._oscillator(log_f0)
        fed, done, end = 0, 0, len(log_f0)
        past = np.zeros((3, 2 * self._hop), np.float32)  # the windows that reach into the next

        def push(mel: np.ndarray) -> np.ndarray:
            """A function, so that a paused stream does not keep its last chunk's filters."""
            nonlocal fed, done, past
            part = slice(fed, fed := fed + len(mel))
            filters = stream.push(fed == end, mel=mel, log_f0=log_f0[part], voiced=voiced[part])
            count, sound = -(-len(filters[0]) // _BLOCK), []
            for gain, angle, hiss in zip(*(np.array_split(x, count) for x in filters), strict=True):
                first, done = done, done + len(gain)
                pulses = self._pulses(*oscillator[:, first : done + 2, None])
                halves = (x.reshape(-1, self._hop + 1) for x in (gain, angle, hiss))
                windows = _windows(past, self._filter(pulses, 2 * first, *halves), done == end)
                sound.append(self._overlap_add(windows)[0 if first else self._hop :])
                past = windows[-3:].copy()
            return np.concatenate(sound)

        return map(push, mels)

    def _oscillator(self, log_f0: np.ndarray) -> np.ndarray:
        """Phase, frequency, slope and harmonic count, (4, frames + 2): one more at each end."""
        step = np.exp(np.concatenate([log_f0[:1], log_f0, log_f0[-1:], log_f0[-1:]]), dtype=float)
        step, following = step[:-1] / self._rate, step[1:] / self._rate
        advance = (step + following) * (self._hop / 2)
        phase = (advance.cumsum() - advance - advance[0]) % 1
        slope = (following - step) / (2 * self._hop)
        count = np.floor(0.5 / np.maximum(step, following)).clip(1)
        return np.array([phase, step, slope, count], np.float32)

    def _pulses(
        self, phase: np.ndarray, step: np.ndarray, slope: np.ndarray, count: np.ndarray
    ) -> np.ndarray:
        """All harmonics below Nyquist at unit power, by the closed form of their sum."""
        half = slope * self._time
        half += step
        half *= self._time
        half += phase
        half -= np.rint(half)
        half *= np.float32(np.pi)
        half += np.float32(1e-9)
        pulses = np.sin(half * (2 * count + 1))
        pulses /= np.sin(half, out=half)
        pulses -= 1
        pulses *= (2 * count) ** -0.5
        return pulses.ravel()

    def _spectra(self, samples: np.ndarray, steps: int) -> np.ndarray:
        strides = (self._hop // 2 * samples.itemsize, samples.itemsize)
        windows = as_strided(samples, (steps, 2 * self._hop), strides)
        return np.fft.rfft(windows * self._analysis, norm="forward")

    def _filter(
        self, pulses: np.ndarray, first: int, gain: np.ndarray, angle: np.ndarray, hiss: np.ndarray
    ) -> np.ndarray:
        """Return the spectrum of each half frame from `first` on. `angle` is overwritten."""
        angle *= np.float32(len(_TURNS) / (2 * np.pi))
        angle += _ROUNDER
        turn = _TURNS.take(angle.view(np.int32) & (len(_TURNS) - 1))
        turn *= gain
        spectrum = self._spectra(pulses, len(gain))
        spectrum *= turn
        noise = self._noise_spectra.take(np.arange(first, first + len(gain)), 0, turn, "wrap")
        noise *= hiss
        spectrum += noise
        return spectrum

    def _overlap_add(self, windows: np.ndarray) -> np.ndarray:
        """The samples that four of these windows cover: a quarter of each, latest first."""
        row, step = windows.strides[0], self._hop // 2
        shape, strides = (len(windows) - 3, 4, step), (row, row // 4 - row, windows.itemsize)
        quarters = as_strided(windows[3:], shape, strides)
        return np.einsum("wqs,qs->ws", quarters, self._synthesis).ravel()


def _windows(past: np.ndarray, spectra: np.ndarray, last: bool) -> np.ndarray:
    """The `past` windows, those of `spectra`, and after the `last` two silent ones."""
    end = len(past) + len(spectra)
    windows: np.ndarray = np.empty((end + 2 * last, past.shape[1]), np.float32)
    windows[: len(past)], windows[end:] = past, 0
    np.fft.irfft(spectra, out=windows[len(past) : end])
    return windows
