"""What the pretrained judges share: their spectrogram and their runtime."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from huamei.audio.mel import hann, mel_bank

RATE = 16_000  # every judge listens at this rate
HOP = 160


def power_mel(samples: np.ndarray, fft: int, mels: int) -> np.ndarray:
    """Mel power of centred, zero-padded frames, as librosa computes it: (frames, mels)."""
    frames = sliding_window_view(np.pad(samples, fft // 2), fft)[::HOP]
    return np.abs(np.fft.rfft(frames * hann(fft))) ** 2 @ mel_bank(RATE, fft, mels)


def open_network(graph: bytes) -> Any:
    """A session on one thread: idle workers would spin while the voice is being timed."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
