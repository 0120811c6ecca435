"""Listening sockets, and the end of connections whose clients stall."""

import asyncio
import socket
import time
from contextlib import suppress
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from huamei.errors import OptionError
from huamei.server.settings import MAX_HEAD

_UNSENT = 64 << 10  # bytes; by default the kernel takes minutes of sound that nobody is reading


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = ("127.0.0.1" if host == "localhost" else host, port)
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, TypeError) as error:  # the latter for a name that cannot be encoded
        raise OptionError(f"cannot listen on {host} port {port}: {error}", "port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(AttributeError, OSError):  # not on every system
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _UNSENT)
    return listener


class Watchdog:
    """Aborts a connection that takes no bytes for too long. Closing it would wait for ever."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._seen: dict[asyncio.WriteTransport, tuple[int, float]] = {}  # bytes unsent, since

    def watch(self, transport: asyncio.WriteTransport) -> None:
        self._seen[transport] = (0, 0.0)

    def check(self) -> None:
        now = time.monotonic()
        for transport, (before, since) in list(self._seen.items()):
            unsent = transport.get_write_buffer_size()
            if unsent != before:
                self._seen[transport] = (unsent, now)
            elif unsent and now - since > self.timeout:
                transport.abort()
                del self._seen[transport]
            elif not unsent and transport.is_closing():
                del self._seen[transport]


class HttpProtocol(HttpToolsProtocol):
    """uvicorn's, with bounds on how long a request takes to arrive and on the size of its head."""

    def __init__(self, watchdog: Watchdog, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._watchdog = watchdog
        self._timer: asyncio.TimerHandle | None = None
        self._head: int | None = 0  # bytes so far; None in a body

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app_state = {"transport": transport}
        self._watchdog.watch(transport)
        self._start_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        self._start_timer()
        if self._head is not None:
            self._head += len(data)
        super().data_received(data)
        if (self._head or 0) > MAX_HEAD and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")

    def on_headers_complete(self) -> None:
        self._head = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head = 0
        self._stop_timer()
        if self.cycle and self.cycle.response_complete:  # refused early; nothing else times it now
            self._start_timer()
        super().on_message_complete()

    def handle_websocket_upgrade(self) -> None:
        self._stop_timer()
        super().handle_websocket_upgrade()

    def _start_timer(self) -> None:
        self._timer = self._timer or self.loop.call_later(self._watchdog.timeout, self._expire)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _expire(self) -> None:
        self._timer = None
        if self.cycle and self.cycle.response_started and not self.cycle.response_complete:
            self._start_timer()  # a response is playing, and the watchdog minds that
        else:
            self.transport.close()
