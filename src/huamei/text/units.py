"""What the front end makes of a text. Offsets count code points."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Lang = Literal["zh", "yue", "en"]
LANGUAGES: tuple[Lang, ...] = ("zh", "yue", "en")

INSIDE_WORD, WORD, PHRASE, SENTENCE = range(4)  # the boundary after a unit


@dataclass(slots=True)
class Unit:
    """One Chinese syllable or English word."""

    text: str  # normalised
    start: int
    end: int
    lang: Lang
    lexical: str  # pinyin, jyutping or ARPAbet, before tone sandhi
    spoken: str  # after it
    boundary: int = WORD
    pos: str = ""  # part of speech of the word that holds it, where the reader knows one
    mark: str = ""  # the punctuation heard after it: "", ",", ".", "?" or "!"


class Skipped(NamedTuple):
    """A stretch of the text that could not be read."""

    text: str
    start: int
    end: int


class Correction(NamedTuple):
    """A reading that the user gave for `start:end` of a normalised sentence."""

    start: int
    end: int
    reading: str  # one syllable for each character, split by spaces


@dataclass(slots=True)
class Normalized:
    """Text with everything spelt out, and where each of its characters came from."""

    text: str
    spans: list[tuple[int, int]]  # for each character, its source in the text as typed
    literal: set[int] = field(default_factory=set)  # characters said by name: letter A, digit 一


class Delivery(NamedTuple):
    """What markup asks of a sentence, on top of the caller's options."""

    speed: float = 1.0  # factor
    pitch: float = 0.0  # semitones
    volume: float = 0.0  # dB
    speaker: str | None = None


@dataclass(slots=True)
class Sentence:
    """The stretch of text that is synthesised in one piece. It may have no units."""

    lang: Lang
    normalized: str
    units: list[Unit]
    skipped: list[Skipped]
    start: int
    source: str  # as typed; the sources of a plain text's sentences join up to the text
    delivery: Delivery = field(default_factory=Delivery)
    pause: float | None = None  # seconds of silence after it, where markup or a forced cut sets it


class Reading(NamedTuple):
    """A whole text's sentences, joined."""

    normalized: str
    skipped: list[Skipped]
    units: list[Unit]

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "Reading":
        parts: list[str] = []
        skipped: list[Skipped] = []
        units: list[Unit] = []
        for sentence in sentences:
            if text := sentence.normalized:
                spaced = parts and parts[-1][-1].isascii() and text[0].isascii()
                parts.append(" " + text if spaced else text)
            skipped += sentence.skipped
            units += sentence.units
        return cls("".join(parts), skipped, units)

    def as_json(self) -> dict[str, Any]:
        """The object that `huamei phonemes --json` prints."""
        names = ("text", "start", "end", "lang", "lexical", "spoken")
        return {
            "normalized": self.normalized,
            "skipped": [item._asdict() for item in self.skipped],
            "units": [
                {name: getattr(unit, name) for name in names} | {"break": unit.boundary}
                for unit in self.units
            ],
        }


class Token(NamedTuple):
    """One input step of an acoustic model."""

    phone: str
    tone: int  # 0 pause, 1-5 Mandarin, 6-11 Cantonese, 12-14 English stress, 15 English consonant
    boundary: int  # 0 inside a syllable, 1 at its end, 2 at the end of a word
    unit: int  # index of the unit it belongs to; -1 for a pause
