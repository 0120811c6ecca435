"""Reading and writing audio files. A write either completes or leaves the old file alone."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import numpy as np

from huamei.audio.encoders import Encoder
from huamei.audio.resampling import resample
from huamei.errors import FileError, needs_extra

__all__ = [
    "AtomicWriter",
    "AudioWriter",
    "StrPath",
    "atomic_path",
    "audio_format",
    "open_audio",
    "read_audio",
    "resample",
    "write_audio",
    "writing",
]

StrPath = str | os.PathLike[str]

_FORMATS = {
    ".wav": "wav",
    ".flac": "flac",
    ".mp3": "mp3",
    ".opus": "opus",
    ".ogg": "opus",
    ".aac": "aac",
    ".m4a": "m4a",
    ".pcm": "pcm",
}
_AAC_ENDINGS = (".aac", ".m4a", ".m4b", ".mp4")
_BLOCK = 1 << 16  # frames read at a time


def read_audio(path: StrPath, rate: int | None = None) -> tuple[np.ndarray, int]:
    """Return a file's sound as float32 mono, resampled to `rate` if given, and its rate."""
    with open_audio(path) as (blocks, source):
        samples = np.concatenate([np.zeros(0, np.float32), *blocks])
    return resample(samples, source, rate or source), rate or source


@contextmanager
def open_audio(path: StrPath) -> Iterator[tuple[Iterator[np.ndarray], int]]:
    """Yield a file's sound as consecutive float32 mono blocks, and its rate."""
    path = Path(path)
    decode = _decode_aac if path.suffix.lower() in _AAC_ENDINGS else _decode
    try:
        file = path.open("rb")
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    with file, decode(file, path) as (blocks, rate):
        yield (_mono(block, path) for block in blocks), rate


def _mono(block: np.ndarray, path: Path) -> np.ndarray:
    """(frames, channels) -> (frames,)"""
    if not np.isfinite(block).all():
        raise FileError(f"cannot read {path}: some of its samples are not finite numbers")
    return block[:, 0] if block.shape[1] == 1 else block.mean(axis=1)


@contextmanager
def _decode(file: Any, path: Path) -> Iterator[tuple[Iterator[np.ndarray], int]]:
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
def _decode_aac(file: Any, path: Path) -> Iterator[tuple[Iterator[np.ndarray], int]]:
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


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield an empty temporary file that takes the place of `path` if the block succeeds.

    It has the same ending. A link is followed, and a device or pipe is yielded as it is.
    """
    with writing(path):
        try:
            mode = Path(path).stat().st_mode
        except FileNotFoundError:
            mode = None
        if os.fspath(path).endswith(os.sep) or (mode and stat.S_ISDIR(mode)):
            raise FileError(f"cannot write {path}: it is a folder")
        if mode and not os.access(path, os.W_OK):
            raise FileError(f"cannot write {path}: Permission denied")
        if mode and not stat.S_ISREG(mode):
            yield Path(path)
            return
        target = Path(path).resolve()
        if not target.parent.exists():
            raise FileError(f"cannot write {path}: the folder {target.parent} does not exist")
        temporary = target.with_name(f".huamei-{os.urandom(6).hex()}{Path(path).suffix}")
        try:
            temporary.touch(mode & 0o777 if mode else 0o666, exist_ok=False)
            yield temporary
            if mode:
                temporary.chmod(mode & 0o777)
            temporary.replace(target)
        finally:
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def writing(path: StrPath) -> Iterator[None]:
    """Turn an OSError in the block into a FileError that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error


def audio_format(path: StrPath) -> str:
    """The format that a file's ending asks for. A device or pipe with no ending gets WAV."""
    path = Path(path)
    if not path.suffix and (path.is_char_device() or path.is_fifo()):
        return "wav"
    if path.suffix.lower() not in _FORMATS:
        raise FileError(f"cannot write {path}: its name must end in one of {' '.join(_FORMATS)}")
    return _FORMATS[path.suffix.lower()]


class AtomicWriter:
    """A context manager for a file that appears, whole, when the block ends without an error.

    To replace several files together, `finish` them all before the block ends.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = path

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            temporary = stack.enter_context(atomic_path(self.path))
            self._closing = ExitStack()
            stack.push(self._close)
            self._file = self._closing.enter_context(temporary.open("wb"))
            self._begin()
            self._stack = stack.pop_all()
        return self

    def finish(self) -> None:
        """Do all that is left but the renaming. Later calls do nothing."""
        with writing(self.path), self._closing:
            if not self._file.closed:
                self._end()

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)

    def _close(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self.finish()
        with suppress(Exception):  # the first failure is the one to report
            self._closing.close()

    def _begin(self) -> None:
        """Start on `_file`, and leave with `_closing` whatever has to be closed before it."""

    def _end(self) -> None:
        """Write the last of a file that is to be kept."""


class AudioWriter(AtomicWriter):
    """Writes mono sound piece by piece, in the format of the path's ending."""

    def __init__(self, path: StrPath, rate: int) -> None:
        super().__init__(path)
        self._rate, self._format = rate, audio_format(path)

    def write(self, samples: np.ndarray) -> None:
        with writing(self.path):
            self._encoder.write(samples)

    def _begin(self) -> None:
        self._encoder = Encoder(self._file, self._format, self._rate)
        self._closing.callback(self._encoder.close)


def write_audio(path: StrPath, samples: np.ndarray, rate: int) -> None:
    with AudioWriter(path, rate) as writer:
        writer.write(samples)
