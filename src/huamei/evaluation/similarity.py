"""Speaker embeddings by Resemblyzer's encoder, with its preparation of the sound.

The encoder ships here as an ONNX graph (recipes/speaker_encoder.py), because Resemblyzer's
package cannot be installed without a compiler and an old setuptools.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from huamei.audio.resampling import resample
from huamei.errors import needs_extra
from huamei.evaluation.features import HOP, RATE, open_network, power_mel

_LEAST_RMS = 10 ** (-30 / 20)  # quieter sound is raised to this
_VAD_WINDOW = 480  # samples
_PART_FRAMES, _PART_STEP = 160, 77  # the encoder hears overlapping parts of 1.6 seconds


def embed(samples: np.ndarray, rate: int) -> np.ndarray:
    """A unit vector for the voice in one clip: (256,)."""
    samples = resample(samples, rate, RATE)
    if samples.any():
        samples = _shorten_pauses(samples * max(1, _LEAST_RMS / np.sqrt(np.mean(samples**2))))
    frames = len(samples) // HOP + 1
    starts = list(range(0, max(1, frames - _PART_FRAMES + _PART_STEP + 1), _PART_STEP))
    if len(starts) > 1 and len(samples) / HOP - starts[-1] < 0.75 * _PART_FRAMES:
        starts.pop()
    missing = (starts[-1] + _PART_FRAMES) * HOP - len(samples)
    mel = power_mel(np.pad(samples, (0, max(0, missing))), fft=400, mels=40)
    parts = np.stack([mel[start : start + _PART_FRAMES] for start in starts], axis=1)
    (embeddings,) = _encoder().run(None, {"mel": parts.astype(np.float32)})
    return _centre(embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True))


def similarity(some: Sequence[np.ndarray], others: Sequence[np.ndarray]) -> float:
    """The cosine between the mean embeddings of two sets of clips."""
    return float(_centre(np.array(some)) @ _centre(np.array(others)))


def _centre(embeddings: np.ndarray) -> np.ndarray:
    total = embeddings.sum(axis=0)
    return total / np.linalg.norm(total)


def _shorten_pauses(samples: np.ndarray) -> np.ndarray:
    with needs_extra("evaluate", "Speaker similarity"):
        from webrtcvad import Vad

    windows = samples[: len(samples) // _VAD_WINDOW * _VAD_WINDOW].reshape(-1, _VAD_WINDOW)
    if not len(windows):
        return samples
    detector = Vad(3)
    pcm = np.round(windows.clip(-1, 1) * 32767).astype(np.int16)
    speech = [detector.is_speech(window.tobytes(), RATE) for window in pcm]
    smoothed = np.convolve(speech, np.ones(8))[4 : 4 + len(speech)] > 4
    widened = np.convolve(smoothed, np.ones(7))[3 : 3 + len(speech)] > 0
    return windows[widened].ravel() if widened.any() else samples


@cache
def _encoder() -> Any:
    return open_network((files(__package__) / "data" / "speaker_encoder.onnx").read_bytes())
