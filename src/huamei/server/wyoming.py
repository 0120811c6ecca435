"""The Wyoming protocol, by which Home Assistant speaks."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, Eventable, async_read_event, async_write_event
from wyoming.info import Attribution, Info, TtsProgram, TtsVoice
from wyoming.ping import Pong
from wyoming.tts import SynthesizeStopped

from huamei.errors import HuameiError
from huamei.server.catalog import Catalog, Order
from huamei.server.conversation import Conversation
from huamei.server.production import Piece
from huamei.server.refusal import Refusal
from huamei.server.schema import Manner, SpeechRequest
from huamei.server.service import ANONYMOUS, Service
from huamei.server.settings import IDLE_FACTOR

_MALFORMED = (LookupError, TypeError, AttributeError, ValueError, RecursionError)
_CHUNK = 8192  # bytes of sound in an event, as satellites have little memory
# Home Assistant names a voice and not its language, and much Cantonese is written as Mandarin is.
# So each speaker is offered a second time, under this ending, to read everything as Cantonese.
_CANTONESE = "-yue"
_TAGS = {"zh": ["zh-CN", "zh-TW"], "en": ["en-US", "en-GB"], "yue": ["zh-HK", "yue"]}


def describe(catalog: Catalog) -> Info:
    about: dict[str, Any] = {
        "attribution": Attribution(name="huamei", url=""),
        "installed": True,
        "version": version("huamei"),
    }
    voices = []
    for speaker in catalog.describe():
        name, spoken = speaker["id"], speaker["languages"]
        if tags := [tag for lang in spoken if lang != "yue" for tag in _TAGS.get(lang, ())]:
            voices.append(TtsVoice(name=name, description=name, languages=tags, **about))
        if "yue" in spoken:
            name, shown = name + _CANTONESE, f"{name} (Cantonese)"
            voices.append(TtsVoice(name=name, description=shown, languages=_TAGS["yue"], **about))
    about |= {"name": "huamei", "description": "Mandarin, Cantonese and English text-to-speech"}
    return Info(tts=[TtsProgram(voices=voices, supports_synthesize_streaming=True, **about)])


class _Bounded:
    """The package reads whatever length an event claims to have."""

    def __init__(self, reader: asyncio.StreamReader, limit: int) -> None:
        self._reader, self._limit, self.readline = reader, limit, reader.readline

    async def readexactly(self, size: int) -> bytes:
        if size > self._limit:
            raise Refusal(413, "body_too_large", f"an event may have {self._limit} bytes")
        return await self._reader.readexactly(size)


class WyomingSession:
    def __init__(
        self, service: Service, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._service, self._writer = service, writer
        self._reader: Any = _Bounded(reader, service.settings.max_body)
        self._conversation = Conversation(service, ANONYMOUS, "wyoming", self)
        self._streaming = False  # between synthesize-start and synthesize-stop

    async def run(self) -> None:
        try:
            while event := await self._receive():
                await self._obey(event)
        except (ConnectionError, EOFError, TimeoutError):
            pass
        except Exception as error:
            await self._conversation.cancel()
            if isinstance(error, _MALFORMED) and not isinstance(error, HuameiError):
                error = Refusal(400, "invalid_event", "an event lacks a field or has a wrong one")
            with suppress(ConnectionError):
                await self.fail(Refusal.of(error))
        finally:
            await self._conversation.cancel()
            self._writer.close()

    async def play(self, order: Order, pieces: AsyncIterator[Piece]) -> None:
        form: dict[str, Any] = {"rate": order.request.rate, "width": 2, "channels": 1}
        started = False
        async for piece in pieces:
            if not started:
                started = True
                await self._send(AudioStart(**form))
            for at in range(0, len(piece.audio), _CHUNK):
                await self._send(AudioChunk(audio=piece.audio[at : at + _CHUNK], **form))
        await self._send(AudioStop())
        if self._streaming:
            await self._send(SynthesizeStopped())

    async def fail(self, refusal: Refusal) -> None:
        """A client that ignores errors must not be left waiting for sound."""
        await self._send(Error(text=str(refusal), code=refusal.code))
        if self._streaming:
            await self._send(SynthesizeStopped())
        else:
            self._writer.close()

    async def _receive(self) -> Event | None:
        async with asyncio.timeout(self._service.settings.timeout * IDLE_FACTOR):
            return await async_read_event(self._reader)

    async def _obey(self, event: Event) -> None:
        conversation = self._conversation
        match event.type:
            case "describe":
                await self._send(describe(self._service.catalog))
            case "ping":
                await self._send(Pong(event.data.get("text")))
            case "synthesize" if not self._streaming:  # otherwise it repeats the chunks
                conversation.say(self._order(event), _text(event))
                await conversation.finish()
            case "synthesize-start":
                await conversation.finish()
                self._streaming = True
                conversation.begin(self._order(event))
            case "synthesize-chunk":
                conversation.add(_text(event))
            case "synthesize-stop":
                await conversation.finish()
                self._streaming = False

    def _order(self, event: Event) -> Order:
        catalog, voice = self._service.catalog, event.data.get("voice") or {}
        name, language = voice.get("speaker") or voice.get("name"), voice.get("language")
        if name and name not in catalog.speakers and name.endswith(_CANTONESE):
            name, language = name.removesuffix(_CANTONESE), "yue"
        ssml = event.data.get("text_format") == "ssml"
        return catalog.order(Manner(voice=name, language=language, ssml=ssml), "pcm")

    async def _send(self, message: Eventable) -> None:
        if self._writer.is_closing():
            raise ConnectionResetError
        await async_write_event(message.event(), self._writer)


def _text(event: Event) -> str:
    return SpeechRequest(input=event.data["text"]).input
