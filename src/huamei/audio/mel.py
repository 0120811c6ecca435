"""The log-mel spectrogram that every model reads and writes."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

FLOOR = 3e-5  # added before the logarithm: about the noise of 16-bit sound
_FRAMES_AT_ONCE = 1024  # bounds the memory of a long recording


@dataclass(frozen=True)
class MelSettings:
    rate: int = 24000  # Hz
    fft: int = 1024  # samples in a window
    hop: int = 256  # samples from one frame to the next
    mels: int = 80


@cache
def hann(size: int) -> np.ndarray:
    """The periodic Hann window. Shared, so read-only."""
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    window.flags.writeable = False
    return window


@cache
def mel_bank(rate: int, fft: int, mels: int) -> np.ndarray:
    """Triangular filters of unit area, linear to 1 kHz and logarithmic above: (bins, mels).

    The array is shared between callers, so it is read-only.
    """
    step = math.log(6.4) / 27
    points = np.linspace(0, 15 + math.log(rate / 2000) / step, mels + 2)
    edges = np.where(points < 15, points * 200 / 3, 1000 * np.exp((points - 15) * step))
    hz = np.fft.rfftfreq(fft, 1 / rate)[:, None]
    widths = np.diff(edges)
    rise, fall = (hz - edges[:-2]) / widths[:-1], (edges[2:] - hz) / widths[1:]
    bank = (np.minimum(rise, fall).clip(min=0) * 2 / (edges[2:] - edges[:-2])).astype(np.float32)
    bank.flags.writeable = False
    return bank


def stft(samples: np.ndarray, fft: int, hop: int) -> np.ndarray:
    """Centred frames, reflected at the ends: (1 + len(samples) // hop, bins), complex."""
    return np.fft.rfft(_frames(samples, fft, hop) * hann(fft))


def log_mel(samples: np.ndarray, settings: MelSettings) -> np.ndarray:
    """Natural-log mel magnitudes, a frame for each whole hop: (len(samples) // hop, mels)."""
    mel = np.empty((len(samples) // settings.hop, settings.mels), np.float32)
    frames = _frames(samples, settings.fft, settings.hop)[: len(mel)]
    bank = mel_bank(settings.rate, settings.fft, settings.mels)
    for first in range(0, len(mel), _FRAMES_AT_ONCE):
        part = slice(first, first + _FRAMES_AT_ONCE)
        mel[part] = np.abs(np.fft.rfft(frames[part] * hann(settings.fft))) @ bank
    return np.log(mel + FLOOR)


def _frames(samples: np.ndarray, fft: int, hop: int) -> np.ndarray:
    padded = np.pad(samples, fft // 2, mode="reflect") if len(samples) else np.zeros(fft)
    return sliding_window_view(padded, fft)[::hop]
