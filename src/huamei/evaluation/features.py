"""What the judges share: their spectrogram, their pitch and their runtime."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from huamei.audio.mel import MelSettings, hann, mel_bank
from huamei.errors import needs_extra

RATE = 16_000  # every judge listens at this rate
HOP = 160


def power_mel(samples: np.ndarray, fft: int, mels: int) -> np.ndarray:
    """Mel power of centred, zero-padded frames, as librosa computes it: (frames, mels)."""
    frames = sliding_window_view(np.pad(samples, fft // 2), fft)[::HOP]
    return np.abs(np.fft.rfft(frames * hann(fft))) ** 2 @ mel_bank(RATE, fft, mels)


def track_pitch(samples: np.ndarray, settings: MelSettings) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's log F0 and voicing. The tracker is slow to import."""
    with needs_extra("evaluate", "Judging pitch"):
        from huamei.corpus.pitch import track

    return track(samples, settings)


def open_network(graph: bytes) -> Any:
    """A session on one thread: idle workers would spin while the voice is being timed."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
