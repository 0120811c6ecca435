"""The high-pass and the limiter. Neither delays the sound nor depends on how it is cut up."""

from abc import ABC, abstractmethod

import numpy as np

HIGH_PASS_HZ = 60
CEILING = 0.89  # -1 dBFS, which leaves room for a codec's overshoot
_LIMITER_SECONDS = 0.005  # the gain falls over twice this before a peak, and recovers likewise
_ONE = 1 << 24  # sums are taken in fixed point, where they do not depend on where they start


class _Windowed(ABC):
    """A filter whose every output sample depends on `reach` input samples on either side."""

    def __init__(self, reach: int) -> None:
        self._reach, self._held = reach, np.zeros(reach, np.float32)

    def process(self, samples: np.ndarray) -> np.ndarray:
        window = np.concatenate([self._held, samples], dtype=np.float32)
        self._held = window[-2 * self._reach :].copy()
        if len(window) <= 2 * self._reach:
            return window[:0]
        return self._apply(window, window[self._reach : -self._reach])

    def finish(self) -> np.ndarray:
        return self.process(np.zeros(self._reach, np.float32))

    @abstractmethod
    def _apply(self, window: np.ndarray, centre: np.ndarray) -> np.ndarray: ...


class HighPass(_Windowed):
    """Subtracts a triangular average: linear phase, within 0.5 dB of flat above the corner."""

    def __init__(self, rate: int) -> None:
        self._size = rate // HIGH_PASS_HZ
        super().__init__(self._size - 1)

    def _apply(self, window: np.ndarray, centre: np.ndarray) -> np.ndarray:
        sums = _moving_sum(window * _ONE, self._size, times=2)
        average = sums.astype(np.float32)
        average *= np.float32(1 / (_ONE * self._size**2))
        return np.subtract(centre, average, out=average)


class Limiter(_Windowed):
    """Lowers the gain smoothly round any sample above the ceiling, and leaves the rest alone."""

    def __init__(self, rate: int) -> None:
        self._size = 2 * round(rate * _LIMITER_SECONDS) + 1
        super().__init__(self._size - 1)

    def _apply(self, window: np.ndarray, centre: np.ndarray) -> np.ndarray:
        level = np.abs(window)
        if level.max() <= CEILING:
            return centre
        allowed = (CEILING / np.maximum(level, CEILING) * _ONE).astype(np.int64)
        gain = _moving_sum(_moving_minimum(allowed, self._size), self._size) / (_ONE * self._size)
        return (centre * gain.astype(np.float32)).clip(-CEILING, CEILING)


def _moving_sum(values: np.ndarray, size: int, times: int = 1) -> np.ndarray:
    """In one integer array: fresh ones would cost more in page faults than the sums do."""
    sums = np.empty(times + len(values), np.int64)
    sums[:times], sums[times:] = 0, values
    for _ in range(times):
        sums.cumsum(out=sums)
        sums = np.subtract(sums[size:], sums[:-size], out=sums[:-size])
    return sums


def _moving_minimum(values: np.ndarray, size: int) -> np.ndarray:
    covered = 1
    while step := min(covered, size - covered):
        values, covered = np.minimum(values[:-step], values[step:]), covered + step
    return values
