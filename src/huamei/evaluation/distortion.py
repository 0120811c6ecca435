"""How far speech is from a recording of the same words."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from huamei.audio.mel import MelSettings
from huamei.audio.resampling import resample
from huamei.errors import OptionError, needs_extra
from huamei.evaluation.cepstra import envelopes, mel_cepstra
from huamei.evaluation.features import HOP, RATE, track_pitch

FRAME_SECONDS = HOP / RATE
MAX_SECONDS = 60  # time warping takes memory for every pair of frames
_DECIBELS = 10 / math.log(10) * math.sqrt(2)


class Analysis(NamedTuple):
    """A clip's frames, less the silent ones."""

    cepstra: np.ndarray  # (frames, 24), without the level c0
    f0: np.ndarray  # (frames,) Hz; 0 where unvoiced


class Distortion(NamedTuple):
    mcd: float  # dB
    f0_rmse_hz: float | None  # None if no frame is voiced in both
    f0_rmse_cents: float | None
    voicing_error: float  # share of frames


def distortion(real: Analysis, made: Analysis) -> Distortion:
    """Compare two clips along the time warping that brings their cepstra closest."""
    in_real, in_made = warp(real.cepstra, made.cepstra)
    distances = np.linalg.norm(real.cepstra[in_real] - made.cepstra[in_made], axis=1)
    f0, made_f0 = real.f0[in_real], made.f0[in_made]
    both = (f0 > 0) & (made_f0 > 0)
    return Distortion(
        float(_DECIBELS * distances.mean()),
        _rms(made_f0[both] - f0[both]),
        _rms(1200 * np.log2(made_f0[both] / f0[both])),
        float(np.mean((f0 > 0) != (made_f0 > 0))),
    )


def analyse(samples: np.ndarray, rate: int, spoken: Sequence[Sequence[float]] = ()) -> Analysis:
    """`spoken` has each syllable's start and end, without which a noisy pause passes for speech."""
    if not FRAME_SECONDS * 2 <= len(samples) / rate <= MAX_SECONDS:
        raise OptionError(f"a clip to compare must last from 0.02 to {MAX_SECONDS} seconds")
    samples = resample(samples, rate, RATE)
    log_f0, voiced = track_pitch(samples, MelSettings(rate=RATE, hop=HOP))
    f0 = np.exp(log_f0) * voiced
    power = envelopes(samples, f0)
    heard = is_sound(power)
    inside = np.zeros_like(heard)
    for start, end, *_ in spoken:
        inside[round(start / FRAME_SECONDS) : round(end / FRAME_SECONDS)] = True
    if (heard & inside).any():
        heard &= inside
    return Analysis(mel_cepstra(power[heard]), f0[heard])


def is_sound(power: np.ndarray) -> np.ndarray:
    """Which frames are within 30 dB of the mean power. Silence would be compared by its noise."""
    return power.sum(axis=1) >= power.sum(axis=1).mean() / 1000


def warp(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Exact dynamic time warping by Euclidean distance: the frames of each along the best path."""
    total = np.full((len(one) + 1, len(other) + 1), np.inf, np.float32)
    above = np.full(len(other) + 1, np.inf)
    total[0, 0] = above[0] = 0
    for row, frame in enumerate(one, 1):
        cost = np.linalg.norm(other - frame, axis=1)
        entering = cost + np.minimum(above[:-1], above[1:])
        # Steps along the row, all at once: the best place to enter it, plus the cost since.
        along = cost.cumsum()
        above[0], above[1:] = np.inf, along + np.minimum.accumulate(entering - along)
        total[row] = above
    path = [(len(one), len(other))]
    while path[-1] != (1, 1):
        i, j = path[-1]
        path.append(min([(i - 1, j - 1), (i - 1, j), (i, j - 1)], key=total.__getitem__))
    rows, columns = np.array(path[::-1]).T - 1
    return rows, columns


def pesq(real: np.ndarray, copy: np.ndarray, rate: int) -> float:
    """Wide-band PESQ (ITU-T P.862.2), from 1.04 to 4.64, of a copy that keeps the timing."""
    with needs_extra("pesq", "PESQ"):
        import pesq as library

    return float(library.pesq(RATE, *_paired(real, copy, rate), "wb"))


def stoi(real: np.ndarray, copy: np.ndarray, rate: int) -> float:
    """Short-time objective intelligibility, up to 1, of a copy that keeps the timing."""
    with needs_extra("evaluate", "STOI"):
        import pystoi

    return float(pystoi.stoi(*_paired(real, copy, rate), RATE))


def _paired(real: np.ndarray, copy: np.ndarray, rate: int) -> list[np.ndarray]:
    """A vocoder's copy may lack the last part of a frame."""
    if abs(len(real) - len(copy)) > rate / 10:
        raise OptionError("a copy must be as long as its recording, to a tenth of a second")
    return [resample(clip[: min(len(real), len(copy))], rate, RATE) for clip in (real, copy)]


def _rms(values: np.ndarray) -> float | None:
    return float(np.sqrt(np.mean(values**2))) if len(values) else None
