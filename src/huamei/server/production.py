"""The work of one utterance, as a generator of short steps for the scheduler's threads."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from huamei.audio.encoders import StreamEncoder
from huamei.engine.options import RANGES, Request, check_choice
from huamei.engine.speech import Timing
from huamei.server.catalog import Order
from huamei.server.refusal import Refusal
from huamei.text.units import Sentence, Skipped

_SYLLABLE, _WORD = 0.25, 0.35  # seconds, roughly: of Chinese and of English
_CHARACTER = 0.3  # seconds that ordinary text stays under
# All that may be unreadable: what is outside the common scripts, and the few gaps inside them.
UNUSUAL = re.compile(
    r"[^\s -~一-龥，。、！？：；（）《》「」“”‘’…—]"
    "|[兙兡嗧桛烪瓧瓰瓱瓼甅乄乊乛牜犭糹纟罓肀艹衤覀訁讠辶釒钅飠饣]"
)
_SLICE, _OPUS_SLICE = 6, 1  # seconds encoded in a step; Opus may cost more than synthesis does


@dataclass
class Piece:
    """A step's result. A sentence's text, words and skipped parts come with its first sound."""

    audio: bytes = b""
    seconds: float = 0.0
    text: str = ""
    words: list[Timing] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    ending: bool = False  # only the quiet after the last word is left
    last: bool = False

    def notes(self) -> dict[str, Any]:
        words = [
            word._replace(start_time=round(word.start_time, 3), end_time=round(word.end_time, 3))
            for word in self.words
        ]
        return {
            "text": self.text,
            "words": [word._asdict() for word in words],
            "skipped": [part._asdict() for part in self.skipped],
        }


def produce(order: Order, text: str | Iterable[str], max_seconds: int) -> Iterator[Piece]:
    chunks = order.voice.stream(text, **order.options)
    encoder = StreamEncoder(order.format, order.request.rate)
    size = order.request.rate * (_OPUS_SLICE if order.format == "opus" else _SLICE)
    unspoken, words_end = len(text.rstrip()) if isinstance(text, str) else math.inf, 0.0
    for chunk in chunks:
        unspoken -= len(chunk.text)
        words_end = chunk.words[-1].end_time if chunk.words else words_end
        if chunk.start + chunk.duration > max_seconds:
            raise _too_long(max_seconds)
        piece = Piece(text=chunk.text, words=chunk.words, skipped=chunk.skipped)
        for start in range(0, len(chunk.samples) or 1, size):
            samples = chunk.samples[start : start + size]
            piece.audio, piece.seconds = encoder.encode(samples), len(samples) / chunk.rate
            heard = chunk.start + (start + len(samples)) / chunk.rate
            piece.ending = unspoken <= 0 and heard >= words_end
            yield piece
            piece = Piece()
    yield Piece(encoder.finish(), last=True)


def needs_survey(order: Order, text: str, max_seconds: int) -> bool:
    """Whether the text may hold a surprise. Most does not, and starts to sound at once."""
    request = order.request
    most = len(text) * (_CHARACTER / request.speed + request.pause / 2)
    return request.ssml or most > max_seconds or bool(UNUSUAL.search(text))


def survey(order: Order, text: str, max_seconds: int) -> Iterator[Sentence]:
    """Read the whole text, to refuse before any sound what would fail half way."""
    request, seconds = order.request, -order.request.pause
    lang: Any = request.lang
    for sentence in order.voice.front_end.sentences(text, lang, request.ssml):
        if sentence.delivery.speaker:
            check_choice("speaker", sentence.delivery.speaker, order.voice.info.speakers)
        if (seconds := seconds + _estimate(sentence, request)) > max_seconds:
            raise _too_long(max_seconds)
        yield sentence


def _estimate(sentence: Sentence, request: Request) -> float:
    slowest, fastest = RANGES["speed"]
    speed = min(max(request.speed * sentence.delivery.speed, slowest), fastest)
    speech = sum(_WORD if unit.lang == "en" else _SYLLABLE for unit in sentence.units) / speed
    return speech + (request.pause * bool(speech) if sentence.pause is None else sentence.pause)


def _too_long(max_seconds: int) -> Refusal:
    message = f"the sound would last over the limit of {max_seconds} seconds"
    return Refusal(400, "audio_too_long", message, "input")
