"""One serving process: its event loop, its listeners and its graceful end."""

import asyncio
import gc
import multiprocessing
import signal
import socket
import warnings
from collections.abc import Callable, MutableSequence
from functools import partial
from types import FrameType
from typing import Any, NamedTuple

import uvicorn

from huamei.errors import SkippedTextWarning
from huamei.server.app import create_app
from huamei.server.connections import HttpProtocol, Watchdog
from huamei.server.service import Service
from huamei.server.settings import Settings
from huamei.server.wyoming import WyomingSession


class Post(NamedTuple):
    """What a worker is given."""

    settings: Settings
    threads: int
    http: socket.socket
    wyoming: socket.socket | None
    buckets: MutableSequence[float]


def work(post: Post, ready: Callable[[], object]) -> None:
    """Serve until a signal, and then until the streams in progress have ended."""
    warnings.simplefilter("ignore", SkippedTextWarning)  # it quotes the text; the client is told
    service = Service(post.settings, post.threads, post.buckets)
    try:
        _Server(service, post.wyoming, ready).run([post.http])
    finally:
        service.scheduler.close()


class _Server(uvicorn.Server):
    def __init__(
        self, service: Service, wyoming: socket.socket | None, ready: Callable[[], object]
    ) -> None:
        self._service, self._wyoming, self._ready = service, wyoming, ready
        self._watchdog = Watchdog(service.settings.timeout)
        self._sessions: dict[asyncio.StreamWriter, asyncio.Task[Any] | None] = {}
        protocol: Any = partial(HttpProtocol, self._watchdog)
        config = uvicorn.Config(
            create_app(service),
            http=protocol,
            ws="websockets-sansio",
            ws_max_size=service.settings.max_body,
            ws_ping_timeout=None,  # the answer waits behind all the sound not yet played
            ws_per_message_deflate=False,
            lifespan="off",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,  # longer than load balancers keep theirs
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self._wyoming:
            limit = self._service.settings.max_body
            self.servers.append(
                await asyncio.start_server(self._converse, sock=self._wyoming, limit=limit)
            )
        self._minding = asyncio.create_task(self._mind())
        gc.freeze()  # or each full collection would stop every stream to walk the dictionaries
        self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """uvicorn alone would cut WebSockets off in mid-sentence."""
        self._service.draining = True
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            if isinstance(connection, HttpProtocol):
                connection.shutdown()
        await self._wait_while(lambda: self._service.streams or self._service.utterances)
        for writer in self._sessions:
            writer.close()
        await self._wait_while(lambda: self._sessions)
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """A second Ctrl-C does not wait. An orderly end is a success: no signal is raised."""
        self.force_exit |= self.should_exit and sig == signal.SIGINT
        self.should_exit = True

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._watchdog.watch(writer.transport)
        self._sessions[writer] = asyncio.current_task()
        try:
            await WyomingSession(self._service, reader, writer).run()
        finally:
            del self._sessions[writer]

    async def _mind(self) -> None:
        supervisor = multiprocessing.parent_process()
        while True:
            await asyncio.sleep(0.5)
            self._watchdog.check()
            if supervisor and not supervisor.is_alive():
                self.should_exit = True

    async def _wait_while(self, busy: Callable[[], object]) -> None:
        while busy() and not self.force_exit:
            await asyncio.sleep(0.05)
