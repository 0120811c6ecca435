"""A mark that labels sound as synthetic. It survives codecs and cuts, but not an attacker.

The mark is a faint echo of the speech's own upper frequencies, 1 to 3.5 ms late. Every 16 ms
(a chip) a fixed key gives it a new delay and sign. An echo ripples the spectrum, and the detector
looks for ripples that follow the key. Sound marked today must be found by every later release,
so the key and the constants that shape the mark never change.
"""

import hashlib
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from huamei.audio.mel import hann
from huamei.audio.resampling import Resampler

_TICK_RATE = 8000  # Hz; delays and chips are whole ticks, so the mark is the same at any rate
_DELAYS = np.arange(8, 28)  # ticks
_CHIP = 128  # ticks
_CHIPS = 256  # in the key, which then repeats
_STRENGTH = 0.25  # of the echo at 4 kHz; it falls to a fifth of that at 500 Hz

_RATE = 12000  # of the detector; codecs keep little detail higher up
_PHASES = 4  # chip alignments tried
_HOP = _CHIP * _RATE // _TICK_RATE // _PHASES
_WINDOW = 6 * _HOP  # a chip and a half
_BLOCK = 32  # chips; a passage is a run of blocks, at most as long as the key
_EXPECTED = 0.7  # the key's ripple in a chip of coded speech, in standard deviations

# Over a random key, the chance that one passage of unmarked sound scores S at one alignment is
# at most exp(-S), whatever the sound. An hour has 5.8e7 such pairs: 4e-5 false alarms at most.
THRESHOLD = 28.0


@dataclass(frozen=True)
class Detection:
    found: bool
    score: float  # log-likelihood ratio, in nats, of the passage most likely to be marked
    time: float = 0.0  # seconds to the middle of that passage


@cache
def _key() -> tuple[np.ndarray, np.ndarray]:
    """For each chip, an index into the delays and a sign."""
    draws = np.frombuffer(hashlib.shake_128(b"huamei watermark 1").digest(4 * _CHIPS), "<u4")
    draws = draws.astype(np.int64)
    return draws // 2 % len(_DELAYS), 1 - 2 * (draws % 2)


@lru_cache(maxsize=8)
def _echo(rate: int) -> tuple[np.ndarray, np.ndarray, int, int]:
    """The echo over one round of the key.

    Returns each sample's gain and its source in the differenced signal, the step of that
    difference, and how many past samples are needed.
    """
    tick = rate / _TICK_RATE
    step = max(1, round(tick))
    choices, signs = _key()
    delays = np.rint((_DELAYS[choices] + 0.5) * tick - step / 2).astype(np.intp)
    lengths = np.diff(np.rint(np.arange(_CHIPS + 1) * _CHIP * tick).astype(np.intp))
    fades = {}
    for length in set(lengths.tolist()):  # a chip fades in and out, so that hops do not click
        place = (np.arange(length) + 0.5) / length
        fades[length] = np.sin(np.pi / 2 * np.minimum(6 * np.minimum(place, 1 - place), 1)) ** 2
    gains = np.concatenate([fades[length] for length in lengths.tolist()], dtype=np.float32)
    gains *= np.repeat((signs * _STRENGTH / 2).astype(np.float32), lengths)
    sources = np.arange(len(gains)) + np.repeat(delays.max() - delays, lengths)
    return gains, sources, step, int(delays.max()) + step


class Marker:
    """Marks one stream. Nothing is held back, and the result is the same however it is cut."""

    def __init__(self, rate: int) -> None:
        self._gains, self._sources, self._step, history = _echo(rate)
        self._past = np.zeros(history, np.float32)
        self._position = 0  # in the key's round

    def process(self, samples: np.ndarray) -> np.ndarray:
        marked = np.empty(len(samples), np.float32)
        done = 0
        while done < len(samples):
            start = self._position
            count = min(len(samples) - done, len(self._gains) - start)
            known = np.concatenate([self._past, samples[done : done + count]], dtype=np.float32)
            treble = known[self._step :] - known[: -self._step]
            echo = treble.take(self._sources[start : start + count] - start)
            echo *= self._gains[start : start + count]
            np.add(known[-count:], echo, out=marked[done : done + count])
            self._past = known[count:].copy()
            self._position = (start + count) % len(self._gains)
            done += count
        return marked

    def finish(self) -> np.ndarray:
        """Always empty: the last echo is dropped, so that the length is kept."""
        return np.zeros(0, np.float32)


@cache
def _templates() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What the detector multiplies by.

    Returns a smoother (bins, bins), each delay's ripple (bins, delays), and what the key picks in
    a block that starts at each of its chips (block x signs x delays, chips).
    """
    hz = np.fft.rfftfreq(_WINDOW, 1 / _RATE)[:, None]
    near = np.abs(hz - hz.T) < 350
    angle = 2 * np.pi * hz / _TICK_RATE
    ripples = np.cos(angle * _DELAYS) - np.cos(angle * (_DELAYS + 1))
    choices, signs = _key()
    picked = np.eye(2 * len(_DELAYS), dtype=np.float32)[choices + len(_DELAYS) * (signs < 0)]
    blocks = picked[(np.arange(_CHIPS)[:, None] + np.arange(_BLOCK)) % _CHIPS]
    smoother = (near / near.sum(0)).astype(np.float32)
    return smoother, ripples.astype(np.float32), blocks.reshape(_CHIPS, -1).T


def _evidence(frames: np.ndarray) -> np.ndarray:
    """The log-likelihood ratio of each sign and delay in each frame: (frames, signs x delays).

    The exponentials of a row average one, which is all that the false-alarm bound needs.
    """
    smoother, ripples, _ = _templates()
    power = np.abs(np.fft.rfft(frames * hann(_WINDOW))) ** 2
    depth = np.log1p(2 * power / (power @ smoother + 1e-14)) @ ripples
    depth *= _EXPECTED / (np.sqrt((depth**2).mean(1, keepdims=True)) + 1e-3)
    return np.hstack([depth, -depth]) - np.log(np.cosh(depth).mean(1, keepdims=True))


class Detector:
    """Looks for the mark in a stream of any length, in constant memory."""

    _SPAN = _BLOCK * _PHASES * _HOP  # samples in a block

    def __init__(self, rate: int) -> None:
        self._resampler = Resampler(rate, _RATE)
        self._waiting = np.zeros(0, np.float32)
        self._blocks = 0
        # The scores of passages that end here: (length in blocks - 1, phase, next chip of the key)
        self._passages = np.zeros((_CHIPS // _BLOCK, _PHASES, _CHIPS), np.float32)
        self._score, self._time = 0.0, 0.0

    def process(self, samples: np.ndarray) -> None:
        for start in range(0, len(samples), 1 << 16):
            self._scan(self._resampler.process(samples[start : start + (1 << 16)]))

    def finish(self) -> Detection:
        rest = self._resampler.finish()
        self._scan(np.concatenate([rest, np.zeros(self._SPAN + _WINDOW, np.float32)]))
        return Detection(self._score >= THRESHOLD, self._score, self._time)

    def _scan(self, samples: np.ndarray) -> None:
        samples = np.concatenate([self._waiting, samples])
        count = max(0, (len(samples) - _WINDOW) // self._SPAN)
        self._waiting = samples[count * self._SPAN :]
        if not count:
            return
        frames = sliding_window_view(samples, _WINDOW)[: count * self._SPAN : _HOP]
        evidence = _evidence(frames).reshape(count, _BLOCK, _PHASES, -1).swapaxes(1, 2)
        scores = evidence.reshape(count * _PHASES, -1) @ _templates()[2]
        for block in scores.reshape(count, _PHASES, _CHIPS):
            grown = np.concatenate([block[None], self._passages[:-1] + block])
            self._passages = np.roll(grown, _BLOCK, axis=2)
            self._blocks += 1
            if (best := float(grown.max())) > self._score:
                length = 1 + int(grown.max(axis=(1, 2)).argmax())
                self._score, self._time = best, (self._blocks - length / 2) * self._SPAN / _RATE


def detect(samples: np.ndarray, rate: int) -> Detection:
    """Look for a marked passage anywhere in mono `samples`."""
    detector = Detector(rate)
    detector.process(samples)
    return detector.finish()
