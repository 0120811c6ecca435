"""The HTTP routes."""

from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response, WebSocket
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from huamei.errors import HuameiError
from huamei.server import metrics, readings
from huamei.server.gate import Gate
from huamei.server.refusal import Refusal
from huamei.server.schema import SpeechRequest
from huamei.server.service import Service
from huamei.server.speech import SpeechResponse
from huamei.server.websocket import SocketSession

_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "media-src blob:; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def create_app(service: Service) -> ASGIApp:
    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    catalog = service.catalog

    async def speech(request: Request) -> Response:
        return SpeechResponse(service, await _parse(request, service.settings.max_body))

    # A plain route spares the busiest path FastAPI's search for dependencies.
    app.add_route("/v1/audio/speech", speech, ["POST"])

    @app.websocket("/v1/audio/stream")
    async def stream(socket: WebSocket) -> None:
        await SocketSession(service, socket).run()

    @app.post("/v1/audio/readings")
    async def read(request: Request) -> Response:
        asked = await _parse(request, service.settings.max_body)
        service.check_length(len(asked.input))
        with service.admit(request.state.client, "readings"):
            sentences = await service.read(catalog.order(asked, "pcm"), asked.input)
            return JSONResponse(await run_in_threadpool(readings.describe, sentences))

    @app.get("/v1/audio/voices")
    async def voices() -> dict[str, Any]:
        return {"voices": list(catalog.describe())}

    @app.get("/v1/models")
    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [await model(name) for name in catalog.models]}

    @app.get("/v1/models/{name:path}")
    async def model(name: str) -> dict[str, Any]:
        """Any name is a model, as it is when speaking."""
        return {"id": name, "object": "model", "created": 0, "owned_by": "huamei"}

    @app.api_route("/health", methods=["GET", "HEAD"])
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/metrics")
    def report() -> Response:
        return Response(metrics.report(), media_type=CONTENT_TYPE_LATEST)

    for path in _PAGE:
        app.add_route(path, _page)
    for kind in (Refusal, HuameiError, ValidationError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _refuse)
    return Gate(app, service.settings.keys, {getattr(route, "path", "") for route in app.routes})


async def _parse(request: Request, limit: int) -> SpeechRequest:
    too_large = int(request.headers.get("content-length", 0)) > limit
    body = bytearray()
    if not too_large:
        async for part in request.stream():
            body += part
            if too_large := len(body) > limit:
                break
    if too_large:
        raise Refusal(413, "body_too_large", f"the request is over the limit of {limit} bytes")
    return SpeechRequest.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))


def _page(request: Request) -> Response:
    name, kind = _PAGE[request.scope["path"]]
    content = (files(__package__) / "page" / name).read_bytes()
    return Response(content, media_type=kind, headers={"Content-Security-Policy": _POLICY})


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=499)  # for the metrics alone, as nginx has it
    if isinstance(error, HTTPException):
        code = error.detail.lower().replace(" ", "_")
        response = Refusal(error.status_code, code, error.detail).response()
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, Refusal | HuameiError | ValidationError):
        return Refusal.of(error).response()
    return Refusal(500, "internal_error", "the server failed; its log says where").response()
