"""The loaded voices, and the names by which requests choose a speaker. A name is never a path."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from huamei.engine.options import Options, Request
from huamei.engine.voice import Voice
from huamei.errors import OptionError, TextError
from huamei.server.refusal import Refusal
from huamei.server.schema import Manner, VoiceId
from huamei.server.settings import Settings
from huamei.text.ssml.values import language

_PCM_RATE = 24000  # OpenAI's, which a headerless stream cannot tell its client
_OPENAI = {
    "female": ("alloy", "coral", "nova", "sage", "shimmer", "marin"),
    "male": ("ash", "ballad", "echo", "fable", "onyx", "verse", "cedar"),
}


class Speaker(NamedTuple):
    model: str
    name: str  # within its voice
    voice: Voice


@dataclass(frozen=True)
class Order:
    """A manner that has been checked, in the engine's terms."""

    voice: Voice
    options: Options
    request: Request
    format: str


class Catalog:
    def __init__(self, settings: Settings) -> None:
        self._watermark = settings.watermark
        self.models: dict[str, Voice] = {}
        self.speakers: dict[str, Speaker] = {}
        for place in settings.voices or [None]:
            voice = Voice(place, threads=1, lexicon=None if self.models else settings.lexicon)
            if self.models:  # one lexicon serves them all
                voice = voice.with_front_end(next(iter(self.models.values())).front_end)
            model = voice.info.name
            model += f"-{len(self.models) + 1}" if model in self.models else ""
            self.models[model] = voice
            for name in sorted(voice.info.speakers, key=voice.info.default_speaker.__ne__):
                shown = f"{model}/{name}" if name in self.speakers else name
                self.speakers[shown] = Speaker(model, name, voice)

    def describe(self) -> Iterator[dict[str, Any]]:
        for shown, (model, name, voice) in self.speakers.items():
            yield {
                "id": shown,
                "name": shown,
                "model": model,
                "description": voice.info.speakers[name].description,
                "languages": voice.info.languages,
                "styles": voice.info.styles,
            }

    def order(self, manner: Manner, default_format: str) -> Order:
        if manner.watermark not in (None, self._watermark):
            raise OptionError("only the server's operator can change the watermark", "watermark")
        name = manner.voice.id if isinstance(manner.voice, VoiceId) else manner.voice
        _, speaker, voice = self._find(manner.model, name)
        if manner.lexicon:
            try:
                entries: Any = manner.lexicon
                voice = voice.with_front_end(voice.front_end.with_entries(entries))
            except TextError as error:
                raise Refusal(400, "invalid_value", str(error), "lexicon") from None
        format = manner.response_format or default_format
        usual_rate = _PCM_RATE if format == "pcm" else None
        options: Options = {
            "speaker": speaker,
            "lang": _language(manner.language),
            "style": manner.style or named_style(manner.instructions or "", voice.info.styles),
            "prosody": manner.prosody,
            "speed": manner.speed,
            "pitch": manner.pitch,
            "volume": manner.volume,
            "pause": manner.pause,
            "rate": usual_rate if manner.sample_rate is None else manner.sample_rate,
            "ssml": manner.ssml,
            "watermark": self._watermark,
        }
        return Order(voice, options, Request.of(options, voice.info), format)

    def _find(self, model: str | None, name: str | None) -> Speaker:
        """Any `model` is accepted; one that names a voice is looked in first."""
        model = model if model in self.models else next(iter(self.models))
        own = {one.name: one for one in self.speakers.values() if one.model == model}
        if not name:
            return next(iter(own.values()))
        if found := own.get(name) or self.speakers.get(name):
            return found
        about = {one: self.models[model].info.speakers[one].description for one in own}
        if alias := openai_speaker(name, about):
            return own[alias]
        known = ", ".join(self.speakers)
        raise OptionError(f"unknown voice {name!r:.60}; choose from {known}", "voice")


def openai_speaker(name: str, descriptions: dict[str, str]) -> str | None:
    """Deal OpenAI's names out to the speakers of the same sex, or to all if there is none."""
    for sex, names in _OPENAI.items():
        if name.lower() in names:
            alike = [one for one, about in descriptions.items() if about.lower().startswith(sex)]
            speakers = alike or list(descriptions)
            return speakers[names.index(name.lower()) % len(speakers)]
    return None


def named_style(instructions: str, styles: list[str]) -> str | None:
    """The style that is named first, as a word of its own: `sad` is not in `ambassador`."""
    places = {
        (found.start(), -len(style)): style
        for style in styles
        if (found := re.search(rf"(?<![a-z]){re.escape(style)}(?![a-z])", instructions, re.I))
    }
    return places[min(places)] if places else None


def _language(tag: str | None) -> str | None:
    try:
        return language(tag) if tag else None
    except TextError:
        return tag  # "auto", or else the engine refuses it and lists the choices
