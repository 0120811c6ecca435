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


class SourceFilter:
    def __init__(self, folder: Path, manifest: Manifest, threads: int) -> None:
        self._graph = Graph(folder, manifest, "vocoder", threads)
        self.lookahead = self._graph.lookahead + 1
        self._rate, self._hop = manifest.audio.rate, manifest.audio.hop
        size = 2 * self._hop
        # NumPy transforms single precision natively only when it also scales; the windows undo it.
        self._analysis = hann(size) * np.float32(size)
        self._synthesis = hann(size) / np.float32(1.5)
        self._time = np.arange(self._hop, dtype=np.float32)
        self.noise = np.random.RandomState(0).standard_normal(_NOISE_STEPS * self._hop // 2)
        self._noise_spectra = self._spectra(
            np.pad(self.noise.astype(np.float32), self._hop, "wrap"), _NOISE_STEPS
        )

    def render(
        self, mels: Iterable[np.ndarray], log_f0: np.ndarray, voiced: np.ndarray, threads: int
    ) -> Iterator[np.ndarray]:
        stream, oscillator = Stream(self._graph, threads), self._oscillator(log_f0)
        step = self._hop // 2
        fed = done = 0
        tail = np.zeros((3, step), np.float32)  # the part of past windows that reaches ahead
        for mel in mels:
            part = slice(fed, fed := fed + len(mel))
            last = fed == len(log_f0)
            filters = stream.push(last, mel=mel, log_f0=log_f0[part], voiced=voiced[part])
            frames = len(filters[0])
            pulses = self._pulses(*oscillator[:, done : done + frames + 2, None])
            pieces = self._filter(pulses, 2 * done, *(f.reshape(2 * frames, -1) for f in filters))
            quarters = pieces.reshape(-1, 4, step)
            sound = np.zeros((2 * frames + 3, step), np.float32)
            sound[:3] = tail
            for quarter in (3, 2, 1, 0):  # oldest window first, so the sum ignores chunk edges
                sound[quarter : quarter + 2 * frames] += quarters[:, quarter]
            tail = sound[-3:]
            yield sound[0 if done else 2 : -1 if last else -3].ravel()
            done += frames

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
        """Return the windowed sound of each half frame from `first` on: (steps, 2 * hop)."""
        spectrum = self._spectra(pulses, len(gain))
        turn = np.empty_like(spectrum)
        np.multiply(np.cos(angle), gain, out=turn.real)
        np.multiply(np.sin(angle, out=angle), gain, out=turn.imag)
        spectrum *= turn
        noise = self._noise_spectra.take(np.arange(first, first + len(gain)), 0, turn, "wrap")
        noise *= hiss
        spectrum += noise
        pieces = np.fft.irfft(spectrum)
        pieces *= self._synthesis
        return pieces
