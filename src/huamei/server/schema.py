"""What clients send. The engine checks ranges and names; unknown fields are ignored."""

from typing import Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from huamei.server.settings import MAX_ENTRIES


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)


class VoiceId(_Strict):
    id: str


class Manner(_Strict):
    """How to speak. Null means the default."""

    model: str | None = None
    voice: str | VoiceId | None = None
    instructions: str | None = Field(default=None, max_length=4096)
    response_format: Literal["mp3", "opus", "aac", "flac", "wav", "pcm"] | None = None
    speed: float | None = None
    # The rest are not OpenAI's.
    language: str | None = Field(default=None, validation_alias=AliasChoices("language", "lang"))
    style: str | None = None
    prosody: str | None = None
    pitch: float | None = None
    volume: float | None = None
    pause: float | None = None
    sample_rate: Literal[8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000] | None = None
    ssml: bool | None = None
    lexicon: list[list[str]] | None = Field(default=None, max_length=MAX_ENTRIES)
    watermark: bool | None = None


class SpeechRequest(Manner):
    input: str
    stream_format: Literal["audio", "sse"] | None = None
    timestamps: bool | None = None


class Message(Manner):
    """From a WebSocket's client. Only `start` has a manner, and only `text` has text."""

    type: Literal["start", "text", "end", "cancel"]
    text: str | None = None
