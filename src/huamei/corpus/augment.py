"""Changed copies of a small corpus's pieces.

A copy gets a speaker of its own, such as "mei~slow". It teaches sounds and tones, and its pitch,
pace or noise stay out of the real speaker's voice.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from huamei.audio.mel import MelSettings
from huamei.audio.resampling import resample
from huamei.corpus.frames import is_whole, read_frames, write_frames
from huamei.corpus.pieces import Piece, fitted
from huamei.corpus.signal import LEVEL, analyse, cache_key, frames_path

AUGMENTATIONS = {"speed": ("slow", "fast"), "noise": ("noisy",)}
_SPEEDS = {"slow": 0.9, "fast": 1.1}
_NOISE = 25.0  # dB under the speech


def augmented(piece: Piece, change: str, folder: Path, settings: MelSettings) -> Piece:
    source, speed = piece.utterance, _SPEEDS.get(change, 1.0)
    key = cache_key(source.key, piece.first_frame, piece.frames, change)
    count = max(len(piece.rows), round(piece.frames / speed))
    if not is_whole(frames_path(folder, key)):
        path = frames_path(folder, source.key)
        original = read_frames(path, settings, piece.first_frame, piece.frames)
        samples = resample(original.samples, piece.frames, count)
        samples = np.pad(samples, (0, settings.hop))[: count * settings.hop]
        if change in AUGMENTATIONS["noise"]:
            samples += _pink_noise(len(samples), int(key, 16)) * 10 ** ((LEVEL - _NOISE) / 20)
        write_frames(frames_path(folder, key), analyse(samples, settings), settings)
    rows = piece.rows.copy()
    rows[:, 3] = fitted(rows[:, 3], count)
    return replace(
        piece,
        utterance=replace(source, speaker=f"{source.speaker}~{change}", key=key),
        id=f"{piece.id}~{change}",
        first_frame=0,
        rows=rows,
        mean_log_f0=round(piece.mean_log_f0 + float(np.log(speed)), 4),
        augmented=change,
    )


def _pink_noise(count: int, seed: int) -> np.ndarray:
    """Of unit RMS."""
    spectrum = np.fft.rfft(np.random.default_rng(seed).standard_normal(count))
    noise = np.fft.irfft(spectrum / np.sqrt(np.fft.rfftfreq(count) + 0.004), count)
    return noise / noise.std()
