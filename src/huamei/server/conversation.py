"""A connection whose text arrives in fragments: its utterances, spoken one after another."""

import asyncio
import queue
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Protocol

from huamei.server.catalog import Order
from huamei.server.production import Piece, needs_survey
from huamei.server.refusal import Refusal
from huamei.server.service import Service
from huamei.server.settings import LIVE_FACTOR, MAX_WAITING


class Listener(Protocol):
    """How a protocol answers. Either method raises ConnectionError if its client has left."""

    async def play(self, order: Order, pieces: AsyncIterator[Piece]) -> None: ...
    async def fail(self, refusal: Refusal) -> None: ...


class _Fragments:
    """Filled by the event loop and read by the engine, which waits here for more."""

    def __init__(self, service: Service) -> None:
        self._service, self._length = service, 0
        self._queue: queue.SimpleQueue[str | Exception | None] = queue.SimpleQueue()
        self._open = True

    def put(self, text: str) -> None:
        self._length += len(text)
        try:
            self._service.check_length(self._length, LIVE_FACTOR)
        except Refusal as refusal:
            self.close(refusal)
        if self._open:
            self._queue.put(text)

    def close(self, error: Exception | None = None) -> None:
        if self._open:
            self._open = False
            self._queue.put(error)

    def __iter__(self) -> Iterator[str]:
        while True:
            if self._queue.empty():
                self._service.scheduler.step_aside()
            if (item := self._queue.get()) is None:
                return
            if isinstance(item, Exception):
                raise item
            yield item


class Conversation:
    def __init__(self, service: Service, client: int, protocol: str, listener: Listener) -> None:
        self._service, self._client, self._protocol = service, client, protocol
        self._listener = listener
        self._tasks: list[asyncio.Task[None]] = []
        self._fragments: _Fragments | None = None  # of the utterance that has not ended
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_open(self) -> bool:
        return self._fragments is not None

    @property
    def is_speaking(self) -> bool:
        return bool(self._tasks)

    def say(self, order: Order, text: str | _Fragments) -> asyncio.Task[None]:
        if len(self._tasks) >= MAX_WAITING:
            raise Refusal(429, "too_many_utterances", f"{MAX_WAITING} utterances are waiting")
        task = asyncio.create_task(self._utter(order, text, self._tasks[-1:]))
        self._tasks.append(task)
        task.add_done_callback(self._tasks.remove)
        self._service.utterances.add(task)
        task.add_done_callback(self._service.utterances.remove)
        return task

    def begin(self, order: Order) -> None:
        self.end()
        fragments = _Fragments(self._service)
        task = self.say(order, fragments)
        # This frees a thread that waits for text, and drops the rest of a failed utterance.
        task.add_done_callback(lambda _: fragments.close(ConnectionAbortedError()))
        self._fragments = fragments
        self._end_later()

    def add(self, text: str) -> None:
        if self._fragments and text:
            self._fragments.put(text)
            self._end_later()

    def end(self) -> None:
        if self._fragments and self._timer:
            self._fragments.close()
            self._timer.cancel()
        self._fragments = self._timer = None

    async def finish(self) -> None:
        self.end()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.finish()

    def _end_later(self) -> None:
        """A writer that stalls has what it wrote spoken, and gives up its place."""
        if self._timer:
            self._timer.cancel()
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(self._service.settings.timeout, self.end)

    async def _utter(
        self, order: Order, text: str | _Fragments, before: list[asyncio.Task[None]]
    ) -> None:
        service = self._service
        try:
            if service.draining:
                raise Refusal(503, "shutting_down", "the server is stopping; connect again")
            await _after(before)
            with service.admit(self._client, self._protocol):
                if isinstance(text, str):
                    service.check_length(len(text))
                    if needs_survey(order, text, service.settings.max_seconds):
                        await service.read(order, text)
                await self._listener.play(order, service.speak(order, text))
        except ConnectionError:
            pass
        except Exception as error:
            await _after(before)
            with suppress(ConnectionError):
                await self._listener.fail(Refusal.of(error))


async def _after(tasks: list[asyncio.Task[None]]) -> None:
    if tasks:
        await asyncio.wait(tasks)
        tasks.clear()
