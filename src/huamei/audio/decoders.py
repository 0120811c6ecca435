"""The bytes of an audio file to samples, a block at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from huamei.errors import FileError, needs_extra

Sound = tuple[Iterator[np.ndarray], int]  # consecutive float32 blocks, and their rate

_AAC_ENDINGS = (".aac", ".m4a", ".m4b", ".mp4")
_BLOCK = 1 << 16  # frames read at a time


@contextmanager
def decode(file: IO[bytes], path: Path) -> Iterator[Sound]:
    """Yield the sound of `file`, which was opened from `path`, in mono."""
    library = _ffmpeg if path.suffix.lower() in _AAC_ENDINGS else _sndfile
    with library(file, path) as (blocks, rate):
        yield (_mono(block, path) for block in blocks), rate


def _mono(block: np.ndarray, path: Path) -> np.ndarray:
    """(frames, channels) -> (frames,)"""
    if not np.isfinite(block).all():
        raise FileError(f"cannot read {path}: some of its samples are not finite numbers")
    return block[:, 0] if block.shape[1] == 1 else block.mean(axis=1)


@contextmanager
def _sndfile(file: IO[bytes], path: Path) -> Iterator[Sound]:
    import soundfile

    class Sequential(soundfile.SoundFile):
        # soundfile seeks after each read if it can. That restarts the MP3 decoder, with a
        # click, and fails in a FLAC stream of unknown length.
        def seekable(self) -> bool:
            return False

    def blocks(sound: soundfile.SoundFile) -> Iterator[np.ndarray]:
        while len(block := sound.read(_BLOCK, "float32", always_2d=True)):
            yield block

    try:
        # libsndfile closes a descriptor that it fails to read, so it gets one of its own.
        with Sequential(os.dup(file.fileno())) as sound:
            yield blocks(sound), sound.samplerate
    except soundfile.LibsndfileError as error:
        raise FileError(f"cannot read {path} as audio: {error.error_string}") from error


@contextmanager
def _ffmpeg(file: IO[bytes], path: Path) -> Iterator[Sound]:
    with needs_extra("aac", f"Reading {path}"):
        import av

    def blocks(container: Any, rate: int) -> Iterator[np.ndarray]:
        planar = av.AudioResampler("fltp", rate=rate)
        for frame in container.decode(audio=0):
            yield from (part.to_ndarray().T for part in planar.resample(frame))

    # Left to guess, FFmpeg would also follow a playlist to other files and to the network.
    options = {"format_whitelist": "aac,mov,mp3,wav"}
    try:
        with av.open(file, "r", options=options) as container:
            if not container.streams.audio or not (rate := container.streams.audio[0].rate):
                raise FileError(f"cannot read {path}: it has no sound track")
            yield blocks(container, rate), rate
    except (av.FFmpegError, OSError) as error:
        raise FileError(f"cannot read {path} as audio: it is damaged or not AAC") from error
