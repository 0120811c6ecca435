"""Decides who may come in, before any route is looked at."""

import asyncio
import hashlib
import hmac
import re
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from huamei.server import metrics
from huamei.server.refusal import Refusal
from huamei.server.service import ANONYMOUS
from huamei.server.settings import is_loopback

PUBLIC = ("/", "/page.js", "/page.css", "/health")  # these need no key
_LINGER = 5  # seconds for which the body of a refused request is still taken, and dropped
_HOST = re.compile(r"(?:\[(.*)\]|([^:]*))(?::\d+)?")
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


class Gate:
    """ASGI middleware. It leaves the client's number in the scope's state."""

    def __init__(self, app: ASGIApp, keys: tuple[str, ...], routes: set[str]) -> None:
        self._app, self._routes = app, routes
        self._digests = [_digest(key) for key in keys]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread = scope.get("method") == "POST"

        async def receiving() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = scope["path"] if scope["path"] in self._routes else "other"
                metrics.RESPONSES.labels(route, message["status"]).inc()
                message["headers"] = [*message["headers"], *_HEADERS]
            elif unread:  # a client cut off while it writes would never read its refusal
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LINGER):
                        while unread:
                            await receiving()
                message = {"type": "http.response.body"}
            await send(message)

        try:
            scope["state"]["client"] = self._identify(scope)
        except Refusal as refusal:
            return await refusal.response()(scope, receiving, sending)
        try:
            await self._app(scope, receiving, sending)
        except Exception as error:  # already answered; uvicorn would log its message
            Refusal.of(error)

    def _identify(self, scope: Scope) -> int:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        if not self._digests:
            _check_local(headers.get(b"host", "localhost").lower(), headers.get(b"origin"))
            return ANONYMOUS
        if scope["path"] in PUBLIC:
            return ANONYMOUS
        scheme, _, key = headers.get(b"authorization", "").partition(" ")
        if scheme.lower() != "bearer":  # a browser's WebSocket can set only its subprotocols
            offered = scope.get("subprotocols", ())
            key = next((name[4:] for name in offered if name.startswith("key.")), "")
        given = _digest(key.strip())
        matches = [hmac.compare_digest(given, digest) for digest in self._digests]
        if not any(matches):
            message = "a valid API key is needed, as Authorization: Bearer KEY"
            raise Refusal(401, "invalid_api_key", message)
        return 1 + matches.index(True)


def _check_local(host: str, origin: str | None) -> None:
    """Another site's page shows in Origin, or in Host if its name was pointed at this machine."""
    parts = _HOST.fullmatch(host)
    if not parts or not is_loopback(parts[1] or parts[2] or ""):
        message = "without API keys this server answers only to localhost; set HUAMEI_API_KEYS"
        raise Refusal(403, "forbidden_host", message)
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        raise Refusal(403, "forbidden_origin", "without API keys, other sites may not call")


def _digest(key: str) -> bytes:
    """Digests are all of one length, so comparing them tells nothing of a key's."""
    return hashlib.sha256(key.encode()).digest()
