"""Samples to the bytes of an audio format, for a file or for a stream that cannot seek."""

import io
from typing import IO

import numpy as np

from huamei.audio.codecs import CODECS
from huamei.audio.resampling import Resampler
from huamei.errors import OptionError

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


class Encoder:
    """Writes mono samples to `file`, resampled if the codec lacks their rate.

    If the file can seek, its header gets the true length at the end.
    """

    def __init__(self, file: IO[bytes], format: str, rate: int) -> None:
        tens = format == "flac" and rate > 0xFFFF  # its frames give a higher rate in tens of Hz
        allowed = _RATES.get(format, (rate + -rate % 10 * tens,))
        coded_rate = next((r for r in allowed if r >= rate), allowed[-1])
        self._resampler = Resampler(rate, coded_rate)
        self._codec = CODECS[format](file, format, coded_rate)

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


class _Pipe(io.BytesIO):
    """Collects bytes until they are drained, and admits to no seeking."""

    def seekable(self) -> bool:
        return False

    def drain(self) -> bytes:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data
