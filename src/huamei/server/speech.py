"""POST /v1/audio/speech: the response, as a stream of sound or of server-sent events."""

import asyncio
import base64
import json
from typing import Any

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from huamei.audio.encoders import MEDIA_TYPES
from huamei.engine.cues import Cue, CueMaker
from huamei.engine.subtitles import format_cue
from huamei.errors import OptionError
from huamei.server.production import Piece, needs_survey
from huamei.server.refusal import Refusal
from huamei.server.schema import SpeechRequest
from huamei.server.service import Service

_MOST_SKIPPED = 100  # spans in the header; proxies refuse long ones


class SpeechResponse(Response):
    """The status waits for the first sound, so that bad text is a 400 and not a broken stream."""

    def __init__(self, service: Service, request: SpeechRequest) -> None:
        super().__init__()
        service.check_length(len(request.input))
        if request.timestamps and request.stream_format != "sse":
            raise OptionError('timestamps need "stream_format": "sse"', "timestamps")
        self._service, self._text = service, request.input
        self._order = service.catalog.order(request, "mp3")
        self._events = _Events(request) if request.stream_format == "sse" else None
        self._started = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        sending = asyncio.create_task(self._respond(scope, receive, send))
        try:
            await receive()  # the body has been read, so this is the end of the response or client
        finally:
            sending.cancel()
            await asyncio.wait([sending])

    async def _respond(self, scope: Scope, receive: Receive, send: Send) -> None:
        ending = b""
        try:
            with self._service.admit(scope["state"]["client"], "http"):
                await self._stream(send)
        except Exception as error:
            refusal = Refusal.of(error)
            if not self._started:
                await refusal.response()(scope, receive, send)
                return
            if not self._events:  # only a broken connection says that sound is incomplete
                scope["state"]["transport"].close()
                return
            ending = _event("error", **refusal.as_json())
        await send({"type": "http.response.body", "body": ending})

    async def _stream(self, send: Send) -> None:
        service, order, text = self._service, self._order, self._text
        kind = "text/event-stream" if self._events else MEDIA_TYPES[order.format]
        headers = [(b"content-type", kind.encode()), (b"x-accel-buffering", b"no")]
        if needs_survey(order, text, service.settings.max_seconds):
            sentences = await service.read(order, text)
            if spans := [f"{part.start}-{part.end}" for s in sentences for part in s.skipped]:
                headers.append((b"x-huamei-skipped", ",".join(spans[:_MOST_SKIPPED]).encode()))
            del sentences
        async for piece in service.speak(order, text):
            if not self._started:
                self._started = True
                await send({"type": "http.response.start", "status": 200, "headers": headers})
            if body := self._events.of(piece) if self._events else piece.audio:
                await send({"type": "http.response.body", "body": body, "more_body": True})


class _Events:
    def __init__(self, request: SpeechRequest) -> None:
        self._characters, self._duration = len(request.input), 0.0
        self._maker = CueMaker(request.input, ssml=bool(request.ssml))
        self._timed = request.timestamps
        self._cues: list[Cue] = []

    def of(self, piece: Piece) -> bytes:
        events = b""
        self._duration += piece.seconds
        notes = piece.notes() if (self._timed and piece.words) or piece.skipped else {}
        if piece.audio or notes:
            audio = base64.b64encode(piece.audio).decode()
            events += _event("speech.audio.delta", audio=audio, **notes)
        if self._timed:
            self._cues += self._maker.add(piece.words)
        if piece.last:
            events += _event("speech.audio.done", **self._summary())
        return events

    def _summary(self) -> dict[str, Any]:
        count = self._characters
        usage = {"input_tokens": count, "output_tokens": 0, "total_tokens": count}
        summary: dict[str, Any] = {"usage": usage, "duration": round(self._duration, 3)}
        if self._timed:
            cues = list(enumerate(self._cues + self._maker.finish(self._duration), 1))
            summary["subtitles"] = {
                format: head + "".join(format_cue(cue, number, format) for number, cue in cues)
                for format, head in (("srt", ""), ("vtt", "WEBVTT\n\n"))
            }
        return summary


def _event(type: str, **fields: Any) -> bytes:
    """In ASCII, as some clients also break lines at U+2028."""
    return f"data: {json.dumps({'type': type, **fields})}\n\n".encode()
