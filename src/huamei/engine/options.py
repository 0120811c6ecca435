"""The options of `say` and `stream`, checked against a voice."""

from collections.abc import Collection
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypedDict

from huamei.engine.manifest import Manifest
from huamei.errors import OptionError
from huamei.text.language import LangOption
from huamei.text.units import LANGUAGES

RANGES = {
    "speed": (0.25, 4),
    "pitch": (-12, 12),
    "volume": (-60, 20),
    "pause": (0, 10),
    "rate": (8000, 96000),
}
_PAUSE = 0.25  # seconds between sentences at normal speed, beyond their own quiet edges


class Options(TypedDict, total=False):
    """Keywords of `say` and `stream`. None means the default."""

    lang: str | None  # "auto", "zh", "yue" or "en"
    speaker: str | None  # whose timbre is heard
    prosody: str | None  # who sets the rhythm and melody; by default, the best for each language
    style: str | None
    speed: float | None  # factor
    pitch: float | None  # semitones
    volume: float | None  # dB
    pause: float | None  # seconds between sentences
    rate: int | None  # Hz; by default the voice's own
    ssml: bool | None
    watermark: bool | None


@dataclass(frozen=True)
class Request:
    """Options that have been checked and completed."""

    speaker: str
    pause: float
    rate: int
    lang: LangOption = "auto"
    prosody: str | None = None
    style: str | None = None
    speed: float = 1.0
    pitch: float = 0.0
    volume: float = 0.0
    ssml: bool = False
    watermark: bool = True

    @classmethod
    def of(cls, options: Options, voice: Manifest) -> "Request":
        for name in options:
            check_choice("option", name, Options.__annotations__)
        given: dict[str, Any] = {name: x for name, x in options.items() if x is not None}
        for name, (low, high) in RANGES.items():
            value: Any = given.get(name, low)
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if not (is_number and low <= value <= high):
                raise OptionError(f"{name} must be from {low} to {high}, not {value!r:.40}", name)
        choices = {
            "lang": ("auto", *LANGUAGES),
            "speaker": voice.speakers,
            "prosody": dict.fromkeys([*voice.speakers, *voice.prosodies]),
            "style": voice.styles,
        }
        for name in choices.keys() & given.keys():
            check_choice(name, given[name], choices[name])
        given.setdefault("speaker", voice.default_speaker)
        given.setdefault("pause", _PAUSE / given.get("speed", 1))
        return cls(**{**given, "rate": round(given.get("rate", voice.audio.rate))})


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        known = f"choose from {', '.join(choices)}" if choices else "this voice has none"
        raise OptionError(f"unknown {option} {value!r:.60}; {known}", option)
