"""Pitch by autocorrelation and a best path through its peaks, after Boersma (1993).

The path is then cleaned for the sake of the tones: octave slips are put back, and brief stretches
far from their surroundings, which are creak or a ringing formant, become unvoiced.
"""

from functools import cache
from itertools import pairwise

import numba
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from huamei.audio.mel import MelSettings, hann
from huamei.audio.resampling import resample

LOWEST, HIGHEST = 60.0, 650.0  # Hz
_RATE, _WINDOW, _FFT = 6000, 300, 432  # the window holds 50 ms; the FFT adds the longest period
_FINER = 2  # lags are interpolated to this many for each sample
_CANDIDATES, _FRAMES_AT_ONCE = 8, 512
_VOICING, _SILENCE = 0.41, 0.03  # the least correlation, and the least share of the peak
_LOW_COST, _JUMP_COST = 0.01, 0.35  # for each octave
_SWITCH_COST = 0.14  # between voiced and unvoiced
_HISS_COST = 0.7  # of having all the power above the low band
_VOWEL_BONUS = 0.25  # less correlation voices a frame that is loud and low, as creaky vowels are
_JUMP, _FAR = 0.35, 0.6  # octaves: from one frame to the next, and from the surroundings
_CREAK = 1.05  # octaves below the median, where every second pulse was taken for a period
_SHORTEST, _BRIEF, _SURROUNDINGS = 3, 12, 60  # frames
_NO_PITCH = 150.0  # Hz, given to a recording with no voiced frame


def track(samples: np.ndarray, settings: MelSettings) -> tuple[np.ndarray, np.ndarray]:
    """Return (log_f0, voiced) for each of the len(samples) // hop frames.

    `log_f0` is the natural log of Hz, interpolated through unvoiced frames.
    """
    frames = len(samples) // settings.hop
    if not frames:
        return np.zeros(0, np.float32), np.zeros(0, bool)
    octave, strength = _candidates(samples, settings)
    scale = 0.01 * settings.rate / settings.hop  # the costs are for steps of 10 ms
    rows = np.arange(frames)
    path = _best_path(octave, strength, scale)
    octave, voiced = octave[rows, path], path > 0
    _clean(octave, voiced)
    if not voiced.any():
        return np.full(frames, np.log(_NO_PITCH), np.float32), voiced
    log_f0 = np.interp(rows, rows[voiced], octave[voiced]) * np.log(2)
    return log_f0.astype(np.float32), voiced


def _clean(octave: np.ndarray, voiced: np.ndarray) -> None:
    """Mend or drop, in place, each smooth stretch of the track that does not belong in it."""
    edges = [0, *np.flatnonzero(np.abs(np.diff(octave)) > _JUMP) + 1, len(octave)]
    stretches = [(start, end) for start, end in pairwise(edges) if voiced[start]]
    usual = np.median(octave[voiced]) if stretches else 0.0
    for start, end in stretches:
        octave[start:end] += octave[start:end].mean() < usual - _CREAK
    trusted = np.zeros_like(voiced)
    for start, end in sorted(stretches, key=lambda stretch: stretch[0] - stretch[1]):
        joins = [(start - 1, start), (end, end - 1)]  # a longer neighbour's frame, and ours
        steps = [octave[a] - octave[b] for a, b in joins if 0 <= a < len(octave) and trusted[a]]
        near = slice(max(0, start - _SURROUNDINGS), end + _SURROUNDINGS)
        around = octave[near][trusted[near]]
        steps = [step for step in steps if abs(step) > _JUMP]
        if steps and all(abs(abs(step) - 1) < 0.2 and step * steps[0] > 0 for step in steps):
            octave[start:end] += np.sign(steps[0])
        elif end - start < _SHORTEST:
            continue
        elif end - start < _BRIEF and len(around):
            middle = octave[start:end].mean()
            outside = max(around.min() - middle, middle - around.max())
            if steps or (abs(middle - np.median(around)) > _FAR and outside > _FAR / 2):
                continue
        trusted[start:end] = True
    voiced[:] = trusted


def _candidates(samples: np.ndarray, settings: MelSettings) -> tuple[np.ndarray, np.ndarray]:
    """Log2 of Hz and strength, each (frames, candidates). Column 0 is the unvoiced one."""
    frames, hop = len(samples) // settings.hop, settings.hop
    low = resample(samples, settings.rate, _RATE)
    windows = sliding_window_view(np.pad(low, (_WINDOW // 2, _WINDOW)), _WINDOW)
    centres = np.rint(np.arange(frames) * hop * _RATE / settings.rate).astype(int)
    octave = np.zeros((frames, _CANDIDATES), np.float32)
    strength = np.full((frames, _CANDIDATES), -np.inf, np.float32)
    peak = np.empty(frames, np.float32)
    for first in range(0, frames, _FRAMES_AT_ONCE):
        part = slice(first, first + _FRAMES_AT_ONCE)
        block = windows[centres[part]]
        block -= block.mean(1, keepdims=True)
        block *= hann(_WINDOW)
        peak[part] = np.abs(block[:, _WINDOW // 3 : -_WINDOW // 3]).max(1)
        _peaks(_correlation(block) / _window_correlation(), octave[part], strength[part])
    # Hiss above the low band counts against a frame, or hum would voice the fricatives.
    power = _power(samples, np.arange(frames) * hop, settings.rate)
    strength -= (1 - (_power(low, centres, _RATE) / power).clip(max=1))[:, None] * _HISS_COST
    # A high quantile stands for the recording's peak, which one click would set.
    level = peak / (1.3 * np.quantile(peak, 0.98) + 1e-9)
    strength[:, 0] = _VOICING + (2 - level * (1 + _VOICING) / _SILENCE).clip(0)
    lower = _power(resample(low, _RATE, _RATE // 2), centres // 2, _RATE // 2)
    loud = np.interp(lower / np.quantile(lower, 0.95), [0.01, 0.09], [0, 1])
    strength[:, 0] -= _VOWEL_BONUS * loud * np.interp(lower / power, [0.5, 0.8], [0, 1])
    return octave, strength


def _power(samples: np.ndarray, centres: np.ndarray, rate: int) -> np.ndarray:
    """The mean square over 20 ms about each centre."""
    half = rate // 100
    windows = sliding_window_view(np.pad(samples, (half, 2 * half)), 2 * half)
    blocks = (
        windows[part] for part in np.array_split(centres, 1 + len(centres) // _FRAMES_AT_ONCE)
    )
    return np.concatenate([np.einsum("ij,ij->i", b, b) for b in blocks]) / (2 * half) + 1e-12


def _correlation(block: np.ndarray) -> np.ndarray:
    """(..., window) -> (..., lags), 1 at lag 0."""
    spectrum = np.fft.rfft(block, _FFT)
    power = spectrum.real**2 + spectrum.imag**2
    lags = np.fft.irfft(power, _FINER * _FFT)[..., : int(_FINER * _RATE / LOWEST) + 2]
    return lags / (lags[..., :1] + 1e-20)


@cache
def _window_correlation() -> np.ndarray:
    return _correlation(hann(_WINDOW))


@numba.njit(cache=True, nogil=True)
def _peaks(correlation: np.ndarray, octave: np.ndarray, strength: np.ndarray) -> None:
    """Fill columns 1 and up with each frame's strongest peaks, in no order."""
    for frame in range(len(correlation)):
        r = correlation[frame]
        for lag in range(int(_FINER * _RATE / HIGHEST), len(r) - 1):
            if r[lag] < _VOICING / 2 or r[lag] <= r[lag - 1] or r[lag] < r[lag + 1]:
                continue
            slope = (r[lag + 1] - r[lag - 1]) / 2
            shift = slope / ((r[lag] - r[lag - 1]) + (r[lag] - r[lag + 1]))
            height = r[lag] + slope * shift / 2
            found = np.log2(_FINER * _RATE / (lag + shift))
            value = min(height, 1 / height) - _LOW_COST * (np.log2(HIGHEST) - found)
            weakest = 1
            for column in range(2, _CANDIDATES):
                if strength[frame, column] < strength[frame, weakest]:
                    weakest = column
            if value > strength[frame, weakest]:
                octave[frame, weakest], strength[frame, weakest] = found, value


@numba.njit(cache=True, nogil=True)
def _best_path(octave: np.ndarray, strength: np.ndarray, scale: float) -> np.ndarray:
    frames = len(octave)
    total = np.zeros((frames + 1, _CANDIDATES))
    back = np.zeros((frames, _CANDIDATES), np.int64)
    for frame in range(frames):
        for now in range(_CANDIDATES):
            best = -np.inf
            for before in range(_CANDIDATES):
                if frame and now and before:
                    cost = _JUMP_COST * abs(octave[frame, now] - octave[frame - 1, before])
                else:
                    cost = _SWITCH_COST if frame and (now or before) else 0.0
                if total[frame, before] - scale * cost > best:
                    best, back[frame, now] = total[frame, before] - scale * cost, before
            total[frame + 1, now] = best + strength[frame, now]
    path = np.empty(frames, np.int64)
    column = np.argmax(total[frames])
    for frame in range(frames - 1, -1, -1):
        path[frame] = column
        column = back[frame, column]
    return path
