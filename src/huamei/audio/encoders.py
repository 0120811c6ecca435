"""Samples to the bytes of an audio format, for a file or for a stream that cannot seek."""

import io
import os
import struct
from typing import IO, Any, Protocol

import numpy as np

from huamei.audio.resampling import Resampler
from huamei.errors import FileError, OptionError, needs_extra

MEDIA_TYPES = {
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "flac": "audio/flac",
    "wav": "audio/wav",
    "pcm": "audio/pcm",
    "aac": "audio/aac",
}
_MPEG_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
_RATES = {
    "mp3": _MPEG_RATES,
    "aac": _MPEG_RATES,
    "m4a": _MPEG_RATES,
    "opus": (8000, 12000, 16000, 24000, 48000),
}
_UNKNOWN_SIZE = 0xFFFFFFFF
_SET_OGG_PAGE_LATENCY_MS = 0x1302  # sndfile.h


class Encoder:
    """Writes mono samples to `file`, resampled if the codec lacks their rate.

    If the file can seek, its header gets the true length at the end.
    """

    def __init__(self, file: IO[bytes], format: str, rate: int) -> None:
        allowed = _RATES.get(format, (rate,))
        coded_rate = next((r for r in allowed if r >= rate), allowed[-1])
        self._resampler = Resampler(rate, coded_rate)
        self._codec = _CODECS[format](file, format, coded_rate)

    def write(self, samples: np.ndarray) -> None:
        self._write(self._resampler.process(samples))

    def close(self) -> None:
        try:
            self._write(self._resampler.finish())
        finally:
            self._codec.close()

    def _write(self, samples: np.ndarray) -> None:
        if len(samples):
            self._codec.write(samples.clip(-1, 1))


class StreamEncoder:
    """Encodes a stream: all that `encode` and then `finish` return, joined, is a valid file."""

    def __init__(self, format: str, rate: int) -> None:
        if format not in MEDIA_TYPES:
            raise OptionError(
                f"unknown audio format {format!r}; use one of {', '.join(MEDIA_TYPES)}", "format"
            )
        self._pipe = _Pipe()
        self._encoder = Encoder(self._pipe, format, rate)

    def encode(self, samples: np.ndarray) -> bytes:
        self._encoder.write(samples)
        return self._pipe.drain()

    def finish(self) -> bytes:
        self._encoder.close()
        return self._pipe.drain()


def to_pcm(samples: np.ndarray) -> np.ndarray:
    """Little-endian 16-bit samples, rounded and clipped."""
    return np.rint(samples * 32768).clip(-32768, 32767).astype("<i2")


class _Pipe(io.BytesIO):
    """Collects bytes until they are drained, and admits to no seeking."""

    def seekable(self) -> bool:
        return False

    def drain(self) -> bytes:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data


class _Codec(Protocol):
    def __init__(self, file: IO[bytes], format: str, rate: int) -> None: ...
    def write(self, samples: np.ndarray) -> None: ...
    def close(self) -> None: ...


class _Pcm:
    """Raw samples, or WAV. The default format needs no library, which spares start-up time."""

    def __init__(self, file: IO[bytes], format: str, rate: int) -> None:
        self._file, self._rate, self._size = file, rate, 0
        self._sized = format == "wav" and file.seekable()
        if format == "wav":
            self._write_header(_UNKNOWN_SIZE)

    def write(self, samples: np.ndarray) -> None:
        if self._sized and self._size + 2 * len(samples) + 36 >= _UNKNOWN_SIZE:
            raise FileError("a WAV file holds at most 4 GiB; write .flac, .mp3 or .opus instead")
        self._size += 2 * len(samples)
        self._file.write(to_pcm(samples).tobytes())

    def close(self) -> None:
        if self._sized:
            self._file.seek(0)
            self._write_header(self._size)

    def _write_header(self, size: int) -> None:
        self._file.write(
            struct.pack("<4sI4s", b"RIFF", min(size + 36, _UNKNOWN_SIZE), b"WAVE")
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
    """FLAC, MP3 and Ogg Opus."""

    def __init__(self, file: IO[bytes], format: str, rate: int) -> None:
        import soundfile

        target: Any = file.fileno() if file.seekable() else _AppendOnly(file)
        self._lossless = format == "flac"
        self._sound = soundfile.SoundFile(
            target, "w", rate, 1, closefd=False, **_sndfile_settings(format, rate)
        )
        if format == "opus" and not file.seekable():
            # By default a page is sent only when it holds a second of sound.
            latency = soundfile._ffi.new("double*", 50.0)
            soundfile._snd.sf_command(self._sound._file, _SET_OGG_PAGE_LATENCY_MS, latency, 8)

    def write(self, samples: np.ndarray) -> None:
        self._sound.write(to_pcm(samples) if self._lossless else samples)

    def close(self) -> None:
        self._sound.close()


def _sndfile_settings(format: str, rate: int) -> dict[str, Any]:
    """libsndfile takes a bit rate as its place between the codec's highest and lowest, in kb/s."""
    if format == "flac":
        return {"format": "FLAC", "subtype": "PCM_16"}
    if format == "opus":
        return {"format": "OGG", "subtype": "OPUS", "compression_level": (256 - 48) / (256 - 6)}
    # A constant rate lets players time and seek a stream, which has no index.
    high, chosen, low = (320, 96, 32) if rate >= 32000 else (160, 64, 8)
    level = (high - chosen) / (high - low) if rate >= 16000 else 0.5
    return {"format": "MP3", "bitrate_mode": "CONSTANT", "compression_level": level}


class _Aac:
    """AAC in ADTS frames, or in an MP4 file."""

    def __init__(self, file: IO[bytes], format: str, rate: int) -> None:
        with needs_extra("aac", "AAC audio"):
            import av

        container = "ipod" if format == "m4a" else "adts"
        self._container = av.open(file, "w", container, options={"flush_packets": "1"})
        self._stream: Any = self._container.add_stream("aac", rate, layout="mono")
        self._stream.bit_rate = min(64000, 3 * rate)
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


_CODECS: dict[str, type[_Codec]] = {
    "wav": _Pcm,
    "pcm": _Pcm,
    "flac": _Sndfile,
    "mp3": _Sndfile,
    "opus": _Sndfile,
    "aac": _Aac,
    "m4a": _Aac,
}
