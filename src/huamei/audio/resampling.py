"""Changing the sample rate, of a whole array or of a stream."""

import numpy as np


def resample(samples: np.ndarray, source: int, target: int) -> np.ndarray:
    """Return mono `samples` at the rate `target`, as float32."""
    samples = np.ascontiguousarray(samples, np.float32)
    if source == target:
        return samples
    import soxr

    return soxr.resample(samples, source, target)


class Resampler:
    """Resamples a mono stream. It holds back some samples until `finish`."""

    def __init__(self, source: int, target: int) -> None:
        self._stream = None
        if source != target:
            import soxr

            self._stream = soxr.ResampleStream(source, target, 1)

    def process(self, samples: np.ndarray) -> np.ndarray:
        samples = np.ascontiguousarray(samples, np.float32)
        return self._stream.resample_chunk(samples) if self._stream else samples

    def finish(self) -> np.ndarray:
        nothing = np.zeros(0, np.float32)
        return self._stream.resample_chunk(nothing, last=True) if self._stream else nothing
