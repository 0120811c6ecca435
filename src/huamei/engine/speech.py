"""Sound, with what was said and when."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from huamei.text.units import Skipped


class Timing(NamedTuple):
    """When a word or phone is heard, and where it stands in the text as typed."""

    text: str
    start_time: float  # seconds from the start of the whole speech or stream
    end_time: float
    start: int  # code points
    end: int


@dataclass(frozen=True, eq=False, repr=False)
class Speech:
    """A whole text's sound, or one chunk of a stream.

    A sentence's text, words, phones and skipped parts all come with its first chunk.
    """

    samples: np.ndarray  # float32 mono
    rate: int  # Hz
    start: float = 0.0  # seconds from the start of the stream
    text: str = ""
    words: list[Timing] = field(default_factory=list)  # Chinese syllables and English words
    phones: list[Timing] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    @classmethod
    def join(cls, chunks: Iterable["Speech"]) -> "Speech":
        """Join consecutive chunks of one stream."""
        parts = list(chunks)
        return cls(
            np.concatenate([part.samples for part in parts]),
            parts[0].rate,
            parts[0].start,
            "".join(part.text for part in parts),
            [word for part in parts for word in part.words],
            [phone for part in parts for phone in part.phones],
            [skipped for part in parts for skipped in part.skipped],
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .wav, .flac, .mp3 or .opus file, by the ending of `path`."""
        from huamei.audio.files import write_audio

        write_audio(path, self.samples, self.rate)

    def __repr__(self) -> str:
        return f"<Speech: {self.duration:.2f} s at {self.rate} Hz, {len(self.words)} words>"
