"""Mel cepstra of the spectral envelope, as WORLD's CheapTrick and SPTK's sp2mc compute them.

Both of those need a compiler to install. benchmarks/mcd.py compares this with them.
"""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from huamei.evaluation.features import HOP, RATE

ORDER, ALPHA = 24, 0.42  # the frequency warping that suits 16 kHz
_FFT = 1024
_BINS = np.arange(_FFT // 2 + 1)
_UNVOICED_F0, _RECOVERY = 500.0, -0.15  # CheapTrick's constants


def envelopes(samples: np.ndarray, f0: np.ndarray) -> np.ndarray:
    """Power with the harmonics smoothed away (Morise, 2015): (frames, bins).

    `f0` is in Hz, or 0 where unvoiced, for each hop of `samples`.
    """
    cycles = np.where(f0 > 0, f0, _UNVOICED_F0).astype(np.float64)[:, None] / RATE  # a sample
    offsets = np.arange(_FFT) - _FFT // 2
    window = (1 + np.cos(np.pi * offsets * cycles / 1.5)) * (abs(offsets) <= 1.5 / cycles + 0.5)
    window /= np.linalg.norm(window, axis=1, keepdims=True)
    padded = np.pad(samples, _FFT // 2, "edge")
    frames = sliding_window_view(padded, _FFT)[::HOP][: len(f0)] * window
    frames -= window * frames.sum(axis=1, keepdims=True) / window.sum(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft(frames)) ** 2

    for row, spacing in zip(power, cycles[:, 0] * _FFT, strict=True):  # bins between harmonics
        below = _BINS[: int(spacing) + 1]
        row[below] += np.interp(spacing - below, _BINS, row)
        area = np.pad(row, _FFT // 8, "reflect").cumsum()
        edges = np.arange(len(area)) - _FFT // 8 + 0.5
        low, high = (np.interp(_BINS + side * spacing / 3, edges, area) for side in (-1, 1))
        row[:] = (high - low) / (2 * spacing / 3)

    lags = np.minimum(np.arange(_FFT), _FFT - np.arange(_FFT)) * cycles
    lifter = np.sinc(lags) * (1 - 2 * _RECOVERY * (1 - np.cos(2 * np.pi * lags)))
    return np.exp(np.fft.rfft(np.fft.irfft(np.log(power + 2e-16)) * lifter).real)


def mel_cepstra(power: np.ndarray) -> np.ndarray:
    """(frames, bins) -> (frames, ORDER), without c0, which is the level."""
    return np.fft.irfft(np.log(power))[:, _BINS] @ _warping()[:, 1:]


@cache
def _warping() -> np.ndarray:
    """Oppenheim's recursion from cepstra to mel cepstra, as a matrix: (bins, ORDER + 1)."""
    matrix = np.zeros((len(_BINS), ORDER + 1))
    matrix[0, 0] = 1
    for before, row in pairwise(matrix):
        row[0] = ALPHA * before[0]
        row[1] = (1 - ALPHA**2) * before[0] + ALPHA * before[1]
        for m in range(2, ORDER + 1):
            row[m] = before[m - 1] + ALPHA * (before[m] - row[m - 1])
    return matrix
