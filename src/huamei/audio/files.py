"""Reading and writing audio files. A write either completes or leaves the old file alone."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import numpy as np

from huamei.audio.decoders import Sound, decode
from huamei.audio.encoders import Encoder
from huamei.audio.resampling import resample
from huamei.errors import FileError

__all__ = [
    "AtomicWriter",
    "AudioWriter",
    "StrPath",
    "atomic_path",
    "audio_format",
    "open_audio",
    "read_audio",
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


def read_audio(path: StrPath, rate: int | None = None) -> tuple[np.ndarray, int]:
    """Return a file's sound as float32 mono, resampled to `rate` if given, and its rate."""
    with open_audio(path) as (blocks, source):
        samples = np.concatenate([np.zeros(0, np.float32), *blocks])
    return resample(samples, source, rate or source), rate or source


@contextmanager
def open_audio(path: StrPath) -> Iterator[Sound]:
    """Yield a file's sound as consecutive float32 mono blocks, and its rate."""
    path = Path(path)
    try:
        file = path.open("rb")
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    with file, decode(file, path) as sound:
        yield sound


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
        # A finished writer may wait among thousands for its renaming, and a codec is large.
        self._closing.callback(delattr, self, "_encoder")
        self._closing.callback(self._encoder.close)


def write_audio(path: StrPath, samples: np.ndarray, rate: int) -> None:
    with AudioWriter(path, rate) as writer:
        writer.write(samples)
