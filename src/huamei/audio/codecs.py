"""One class for each way of turning samples into bytes.

The settings favour speed, since a codec's defaults can cost more than synthesis does.
"""

import os
import struct
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Protocol

import numpy as np

from huamei.errors import needs_extra

_UNKNOWN_SIZE = 0xFFFFFFFF
_LARGEST_RIFF = _UNKNOWN_SIZE - 37  # bytes of samples
_SET_OGG_PAGE_LATENCY_MS = 0x1302  # sndfile.h
_LAME_DELAY = 576  # samples of silence that the encoder puts first
_OPUS_KILOBITS = 64  # below this, Opus takes three times as long
_OGG_PAGE_MS = 50  # of a stream; by default a page is sent only when it holds a second of sound


def to_pcm(samples: np.ndarray) -> np.ndarray:
    """Little-endian 16-bit samples, rounded and clipped."""
    return np.rint(samples * 32768).clip(-32768, 32767).astype("<i2")


class Codec(Protocol):
    def write(self, samples: np.ndarray) -> None: ...
    def close(self) -> None: ...


class _Pcm:
    """Raw samples, or WAV. The default format needs no library, which spares start-up time."""

    def __init__(self, file: IO[bytes], format: str, rate: int) -> None:
        self._file, self._rate, self._size = file, rate, 0
        self._sized = format == "wav" and file.seekable()
        if format == "wav":
            file.write(self._header(b"RIFF", _UNKNOWN_SIZE))

    def write(self, samples: np.ndarray) -> None:
        self._size += 2 * len(samples)
        self._file.write(to_pcm(samples).tobytes())

    def close(self) -> None:
        if not self._sized:
            return
        self._file.seek(0)
        if self._size <= _LARGEST_RIFF:
            self._file.write(self._header(b"RIFF", self._size))
            return
        # RF64 has 64-bit sizes. To spare moving 4 GiB, they take the first 18 samples' place.
        size = self._size - 36
        sizes = struct.pack("<4sIQQQI", b"ds64", 28, size + 72, size, size // 2, 0)
        self._file.write(self._header(b"RF64", _UNKNOWN_SIZE, sizes))

    def _header(self, kind: bytes, size: int, extension: bytes = b"") -> bytes:
        return (
            struct.pack("<4sI4s", kind, min(size + 36, _UNKNOWN_SIZE), b"WAVE")
            + extension
            + struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, self._rate, 2 * self._rate, 2, 16)
            + struct.pack("<4sI", b"data", size)
        )


class _AppendOnly:
    """Lets libsndfile seek in a stream, and drops what it then writes over bytes already sent."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._position, self._length = file, 0, 0

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._length)[whence]
        return self._position

    def write(self, data: bytes) -> int:
        self._file.write(data[self._length - self._position :])
        self._position += len(data)
        self._length = max(self._length, self._position)
        return len(data)


class _Sndfile:
    """FLAC and Ogg Opus."""

    def __init__(self, file: IO[bytes], format: str, rate: int) -> None:
        import soundfile

        self._file, self._lossless = file, format == "flac"
        level = (256 - _OPUS_KILOBITS) / (256 - 6)  # a place between 256 and 6 kb/s
        opus = {"format": "OGG", "subtype": "OPUS", "compression_level": level}
        settings = {"format": "FLAC", "subtype": "PCM_16"} if self._lossless else opus
        # A descriptor spares the Python callbacks, in which Ctrl-C would be lost.
        target = file.fileno() if file.seekable() else _AppendOnly(file)
        self._sound = soundfile.SoundFile(target, "w", rate, 1, closefd=False, **settings)
        if not (self._lossless or file.seekable()):
            latency = soundfile._ffi.new("double*", _OGG_PAGE_MS)
            soundfile._snd.sf_command(self._sound._file, _SET_OGG_PAGE_LATENCY_MS, latency, 8)

    def write(self, samples: np.ndarray) -> None:
        try:
            self._sound.write(to_pcm(samples) if self._lossless else samples)
        except (RuntimeError, AssertionError) as error:  # how soundfile reports a short write
            self._check_room()
            raise OSError(str(error)) from error

    def close(self) -> None:
        self._sound.close()
        self._check_room()

    def _check_room(self) -> None:
        """libsndfile hides why a write failed, and sometimes that it did, so try one more."""
        if self._file.seekable() and (size := os.fstat(self._file.fileno()).st_size):
            os.lseek(self._file.fileno(), size, os.SEEK_SET)
            os.write(self._file.fileno(), b"\0")
            os.ftruncate(self._file.fileno(), size)


class _Mp3:
    """A constant bit rate lets players time and seek a stream, which has no index."""

    def __init__(self, file: IO[bytes], format: str, rate: int) -> None:
        import lameenc

        kilobits = 96 if rate >= 16000 else 48
        self._lame = lameenc.Encoder()
        self._lame.set_channels(1)
        self._lame.set_in_sample_rate(rate)
        self._lame.set_out_sample_rate(rate)
        self._lame.set_bit_rate(kilobits)
        self._lame.set_quality(7)
        self._file, self._header, self._count = file, b"", 0
        self._frame_samples, self._side_bytes = (1152, 17) if rate >= 32000 else (576, 9)
        self._frame_bytes = self._frame_samples * 125 * kilobits / rate  # on average
        if file.seekable():
            file.write(bytes(int(self._frame_bytes)))  # room for the Info frame

    def write(self, samples: np.ndarray) -> None:
        self._count += len(samples)
        self._put(self._lame.encode(to_pcm(samples).tobytes()))

    def close(self) -> None:
        if not self._count:
            self.write(np.zeros(1, np.float32))  # LAME cannot flush before it has begun
        self._put(self._lame.flush())
        if self._file.seekable():
            self._write_info_frame()

    def _put(self, data: bytes) -> None:
        self._header += data[: 4 - len(self._header)]
        self._file.write(data)

    def _write_info_frame(self) -> None:
        """Tell players how much silence to trim, so that the sound keeps to its timestamps."""
        size = self._file.tell()
        frames = round(size / self._frame_bytes) - 1
        padding = frames * self._frame_samples - _LAME_DELAY - self._count
        unpadded_header = int.from_bytes(self._header) & ~0x200
        self._file.seek(0)
        self._file.write(
            unpadded_header.to_bytes(4)
            + bytes(self._side_bytes)
            + struct.pack(">4sIII9s12x", b"Info", 3, frames, size % 2**32, b"LAME3.100")
            + (_LAME_DELAY << 12 | padding).to_bytes(3)
        )


class _Ffmpeg:
    """AAC in ADTS frames or in an MP4 file, and Ogg Opus."""

    def __init__(self, file: IO[bytes], format: str, rate: int) -> None:
        with needs_extra("aac", "AAC audio"):
            import av

        options = {"flush_packets": "1"}
        if format == "opus":
            container, codec, bits, tuning = "ogg", "libopus", 1000 * _OPUS_KILOBITS, {}
            options |= {} if file.seekable() else {"page_duration": str(1000 * _OGG_PAGE_MS)}
        else:
            container, codec = "ipod" if format == "m4a" else "adts", "aac"
            bits, tuning = min(96000, 4 * rate), {"aac_coder": "fast"}
        self._container = av.open(file, "w", container, options=options)
        self._stream: Any = self._container.add_stream(
            codec, rate, tuning, layout="mono", bit_rate=bits
        )
        self._rate, self._count = rate, 0

    def write(self, samples: np.ndarray) -> None:
        import av

        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate, frame.pts = self._rate, self._count
        self._count += len(samples)
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        self._container.mux(self._stream.encode(None))
        self._container.close()


def _opus(file: IO[bytes], format: str, rate: int) -> Codec:
    """PyAV is optional, but its build of libopus is four times as fast as soundfile's."""
    with suppress(ImportError):
        import av

        if "libopus" in av.codecs_available:
            return _Ffmpeg(file, format, rate)
    return _Sndfile(file, format, rate)


CODECS: dict[str, Callable[[IO[bytes], str, int], Codec]] = {
    "wav": _Pcm,
    "pcm": _Pcm,
    "flac": _Sndfile,
    "mp3": _Mp3,
    "opus": _opus,
    "aac": _Ffmpeg,
    "m4a": _Ffmpeg,
}
