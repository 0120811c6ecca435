"""Lays sentences end to end, with their pauses and times, and finishes the sound."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from huamei.audio.master import HighPass, Limiter
from huamei.audio.mel import MelSettings
from huamei.audio.resampling import Resampler
from huamei.audio.watermark import Marker
from huamei.engine.options import Request
from huamei.engine.speech import Speech, Timing
from huamei.engine.synthesis import Utterance
from huamei.errors import SkippedTextWarning
from huamei.text.lines import SCENE_BREAK
from huamei.text.units import Sentence, Skipped

_SCENE_PAUSES = 5  # a scene break lasts as long as so many pauses between sentences


class _Stage(Protocol):
    def process(self, samples: np.ndarray) -> np.ndarray: ...
    def finish(self) -> np.ndarray: ...


class Track:
    """The output of one call to `stream`."""

    def __init__(self, audio: MelSettings, request: Request) -> None:
        self._audio, self._request = audio, request
        self._stages: list[_Stage] = [HighPass(audio.rate)]
        self._stages += [Marker(audio.rate)] if request.watermark else []
        self._stages += [Resampler(audio.rate, request.rate), Limiter(request.rate)]
        self._laid = self._sent = 0  # samples into the stages, and out of them
        self._unsent: list[Sentence] = []  # their text goes out with the next chunk
        self._words: list[Timing] = []
        self._phones: list[Timing] = []

    def play(self, sentences: Iterable[tuple[Sentence, Utterance | None]]) -> Iterator[Speech]:
        gap = 0.0  # the usual pause, which is laid only when another sentence follows
        for sentence, utterance in sentences:
            self._unsent.append(sentence)
            if sentence.skipped:
                _warn(f"skipped what cannot be read: {describe(sentence.skipped)}")
            if utterance:
                for doubt in utterance.doubts:
                    _warn(doubt)
                chunks = iter(utterance.chunks)
                silence = self._silence(gap)
                self._time(sentence, utterance, self._laid + len(silence))
                yield self._send(np.concatenate([silence, next(chunks)]))
                yield from map(self._send, chunks)
                gap = self._request.pause
            elif gap and SCENE_BREAK.fullmatch(sentence.source):
                gap = _SCENE_PAUSES * self._request.pause
            if sentence.pause is not None:
                gap = 0
                if sentence.pause:
                    yield self._send(self._silence(sentence.pause))
        yield self._send(self._silence(0), last=True)

    def _silence(self, seconds: float) -> np.ndarray:
        return np.zeros(round(seconds * self._audio.rate), np.float32)

    def _time(self, sentence: Sentence, utterance: Utterance, first_sample: int) -> None:
        ends = first_sample + utterance.durations.cumsum() * self._audio.hop
        edges = [first_sample / self._audio.rate, *(ends / self._audio.rate).tolist()]
        spans: dict[int, list[float]] = {}
        for token, start, end in zip(utterance.tokens, edges, edges[1:], strict=False):
            if token.unit >= 0:
                unit = sentence.units[token.unit]
                self._phones.append(Timing(token.phone, start, end, unit.start, unit.end))
                spans.setdefault(token.unit, [start, end])[1] = end
        for index, (start, end) in spans.items():
            unit = sentence.units[index]
            self._words.append(Timing(unit.text, start, end, unit.start, unit.end))

    def _send(self, samples: np.ndarray, last: bool = False) -> Speech:
        self._laid += len(samples)
        for stage in self._stages:
            samples = stage.process(samples)
            if last:
                samples = np.concatenate([samples, stage.finish()])
        rate = self._request.rate
        text = "".join(sentence.source for sentence in self._unsent)
        skipped = [part for sentence in self._unsent for part in sentence.skipped]
        chunk = Speech(samples, rate, self._sent / rate, text, self._words, self._phones, skipped)
        self._sent += len(samples)
        self._unsent, self._words, self._phones = [], [], []
        return chunk


def describe(skipped: list[Skipped]) -> str:
    shown = ", ".join(f"{part.text[:20]!r} at offset {part.start}" for part in skipped[:5])
    return shown + (f" and {len(skipped) - 5} more" if len(skipped) > 5 else "")


def _warn(message: str) -> None:
    # `warn` would remember every message for good, and a long-lived process would grow.
    warnings.warn_explicit(message, SkippedTextWarning, "huamei", 0, module="huamei")
