"""`say --play`: sound to the loudspeaker while the next chunk is made."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Self

import numpy as np

from huamei.audio.resampling import Resampler
from huamei.errors import HuameiError, needs_extra

_BLOCK = 2048  # samples played between looks at whether to stop


class Player:
    """A context manager round the default output device."""

    def __init__(self, rate: int) -> None:
        try:
            with needs_extra("play", "--play"):
                import sounddevice
        except OSError as error:
            raise HuameiError(
                f"cannot play: {error} (on Debian and Ubuntu: apt install libportaudio2)"
            ) from error
        self._device_error = sounddevice.PortAudioError
        with self._using_device():
            self._stream = sounddevice.OutputStream(channels=1, dtype="float32", latency="high")
        self._resampler = Resampler(rate, int(self._stream.samplerate))
        self._thread, self._stop = ThreadPoolExecutor(1), threading.Event()
        self._playing: list[Future[None]] = []

    def __enter__(self) -> Self:
        return self

    def write(self, samples: np.ndarray) -> None:
        """Queue a chunk, and return when it starts to play."""
        self._playing.append(self._thread.submit(self._play, self._resampler.process(samples)))
        if len(self._playing) > 1:
            self._playing.pop(0).result()

    def finish(self) -> None:
        """Wait until all of it has been heard."""
        while self._playing:
            self._playing.pop(0).result()
        self._play(self._resampler.finish())
        with self._using_device():
            self._stream.stop()

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.shutdown()
        self._stream.close()

    def _play(self, samples: np.ndarray) -> None:
        with self._using_device():
            if not self._stream.active:
                self._stream.start()
            for start in range(0, len(samples), _BLOCK):
                if not self._stop.is_set():
                    self._stream.write(samples[start : start + _BLOCK])

    @contextmanager
    def _using_device(self) -> Iterator[None]:
        try:
            yield
        except self._device_error as error:
            raise HuameiError(f"cannot play: no working sound device ({error})") from error
