"""/v1/audio/stream: text in as it is written, sound and word times out. See docs/serving.md."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from huamei.errors import HuameiError, OptionError
from huamei.server.catalog import Order
from huamei.server.conversation import Conversation
from huamei.server.production import Piece
from huamei.server.refusal import Refusal
from huamei.server.schema import Manner, Message
from huamei.server.service import Service
from huamei.server.settings import IDLE_FACTOR

_NORMAL, _POLICY_VIOLATION = 1000, 1008  # close codes


class SocketSession:
    def __init__(self, service: Service, socket: WebSocket) -> None:
        self._service, self._socket = service, socket
        self._order = service.catalog.order(Manner(), "pcm")
        self._conversation = Conversation(service, socket.state.client, "websocket", self)

    async def run(self) -> None:
        offered = self._socket.scope["subprotocols"]
        await self._socket.accept("huamei" if "huamei" in offered else None)
        with suppress(ConnectionError, WebSocketDisconnect):
            try:
                while data := await self._receive():
                    await self._obey(Message.model_validate_json(data))
                await self._socket.close(_NORMAL, "idle")
            except (ValidationError, HuameiError, Refusal) as error:
                # Text already on its way would be spoken in the wrong manner, or with a gap.
                await self._conversation.cancel()
                await self.fail(Refusal.of(error))
                await self._socket.close(_POLICY_VIOLATION)
            finally:
                await self._conversation.cancel()

    async def play(self, order: Order, pieces: AsyncIterator[Piece]) -> None:
        await self._tell("start", response_format=order.format, sample_rate=order.request.rate)
        duration = 0.0
        async for piece in pieces:
            if piece.text or piece.words or piece.skipped:
                await self._tell("words", **piece.notes())
            if piece.audio:
                await self._send(bytes=piece.audio)
            duration += piece.seconds
        await self._tell("done", duration=round(duration, 3))

    async def fail(self, refusal: Refusal) -> None:
        await self._tell("error", **refusal.as_json())

    async def _receive(self) -> str | bytes | None:
        """None if the client has long been silent, with nothing left to hear."""
        while True:
            try:
                async with asyncio.timeout(self._service.settings.timeout * IDLE_FACTOR):
                    event = await self._socket.receive()
            except TimeoutError:
                if self._conversation.is_speaking:
                    continue
                return None
            if event["type"] == "websocket.disconnect":
                raise ConnectionResetError
            return event.get("text") or event.get("bytes") or " "

    async def _obey(self, message: Message) -> None:
        conversation = self._conversation
        match message.type:
            case "start":
                self._order = self._service.catalog.order(message, "pcm")
                conversation.end()
            case "text":
                if message.text is None:
                    raise OptionError("a message of the type text needs a field text", "text")
                if not conversation.is_open:
                    conversation.begin(self._order)
                conversation.add(message.text)
            case "end":
                if not conversation.is_open:  # so that every `end` is answered
                    conversation.begin(self._order)
                conversation.end()
            case "cancel":
                await conversation.cancel()
                await self._tell("cancelled")

    async def _tell(self, type: str, **fields: Any) -> None:
        await self._send(text=json.dumps({"type": type, **fields}, ensure_ascii=False))

    async def _send(self, **content: str | bytes) -> None:
        try:
            await self._socket.send({"type": "websocket.send", **content})
        except (WebSocketDisconnect, RuntimeError) as error:  # the latter once it is closed
            raise ConnectionResetError from error
