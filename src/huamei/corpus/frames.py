"""A recording on disk: one fixed-size row for each frame, so any stretch is one plain read."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from huamei.audio.files import atomic_path
from huamei.audio.mel import MelSettings
from huamei.errors import CorpusError

# Log mels lie within ±16. Fixed point is finer there than float16, and faster to convert.
_MEL_STEP, _SAMPLE_STEP = np.float32(1 / 2048), np.float32(1 / 32768)
_END = b"huamei\r\n"  # follows the last row


class Frames(NamedTuple):
    """Frame i is centred on sample i * hop."""

    mel: np.ndarray  # (frames, mels) float32, natural log
    log_f0: np.ndarray  # (frames,) natural log of Hz, interpolated through unvoiced frames
    voiced: np.ndarray  # (frames,) bool
    energy: np.ndarray  # (frames,) natural log of the RMS over two hops
    samples: np.ndarray  # (frames * hop,) float32


@cache
def row_type(settings: MelSettings) -> np.dtype:
    return np.dtype(
        [
            ("log_f0", "<f4"),
            ("energy", "<f2"),
            ("voiced", "<i2"),
            ("mel", "<i2", settings.mels),
            ("samples", "<i2", settings.hop),
        ]
    )


def write_frames(path: Path, frames: Frames, settings: MelSettings) -> None:
    rows = np.empty(len(frames.mel), row_type(settings))
    rows["log_f0"], rows["energy"], rows["voiced"] = frames.log_f0, frames.energy, frames.voiced
    rows["mel"] = _fixed(frames.mel, _MEL_STEP)
    rows["samples"] = _fixed(frames.samples, _SAMPLE_STEP).reshape(-1, settings.hop)
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        file.writelines([rows.data, _END])


def is_whole(path: Path) -> bool:
    """Whether the file is there, and was not cut short by a crash or a failed copy."""
    try:
        with path.open("rb") as file:
            file.seek(-len(_END), os.SEEK_END)
            return file.read() == _END
    except OSError:
        return False


def read_frames(path: Path, settings: MelSettings, first: int = 0, count: int = -1) -> Frames:
    """`count` frames from `first` on; by default, all of them."""
    kind = row_type(settings)
    try:
        with path.open("rb") as file:
            file.seek(first * kind.itemsize)
            data = file.read(max(-1, count * kind.itemsize))
    except OSError as error:
        raise CorpusError(f"cannot read {path}: {error.strerror}; prepare it again") from error
    if len(data) < count * kind.itemsize:
        raise CorpusError(f"{path} is cut short; prepare it again")
    rows = np.frombuffer(data, kind, len(data) // kind.itemsize)
    return Frames(
        _floating(rows["mel"], _MEL_STEP),
        rows["log_f0"].astype(np.float32),
        rows["voiced"].astype(bool),
        rows["energy"].astype(np.float32),
        _floating(rows["samples"], _SAMPLE_STEP).ravel(),
    )


def _fixed(values: np.ndarray, step: np.float32) -> np.ndarray:
    scaled = values / step
    return np.rint(scaled, out=scaled).clip(-32768, 32767, out=scaled)


def _floating(values: np.ndarray, step: np.float32) -> np.ndarray:
    result = values.astype(np.float32)
    result *= step
    return result
