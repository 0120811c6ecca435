"""Serves the test on loopback. The page knows a trial only by its number.

    GET  /                                     the page
    GET  /next?listener=                       {"trial": number or null, "test", "done", "total"}
    GET  /sound?listener=&trial=&side=         WAV
    POST /rate?listener=&trial=&answer=        as /next

All but the page also need `key`, which only the page holds. It changes with each run, so neither
another web site nor a page left open from other folders can add a rating.
"""

import json
import re
import secrets
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from urllib.parse import parse_qsl

from huamei.errors import FileError, OptionError
from huamei.evaluation.listening.ratings import ANSWERS, Rating, append_rating, start_ratings
from huamei.evaluation.listening.trials import Design, Trial

MAX_NAME = 40
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, for an SSH tunnel


class ListeningServer(ThreadingHTTPServer):
    def __init__(self, design: Design, ratings: Path, port: int = 0) -> None:
        self.design, self.key = design, secrets.token_urlsafe(16)
        self._ratings, self._lock = ratings, threading.Lock()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise OptionError(f"cannot listen on port {port}: {error}", "port") from error
        try:
            self._done = {_identity(r.listener, r.trial) for r in start_ratings(ratings)}
        except FileError:
            self.server_close()
            raise
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def progress(self, listener: str) -> dict[str, object]:
        plan = self.design.plan(listener)
        left = [n for n, trial in enumerate(plan) if _identity(listener, trial) not in self._done]
        return {
            "trial": left[0] if left else None,
            "test": plan[left[0]].test if left else None,
            "done": len(plan) - len(left),
            "total": len(plan),
        }

    def record(self, rating: Rating) -> None:
        """A trial's first answer stands, so a repeated request counts once."""
        with self._lock:
            if (identity := _identity(rating.listener, rating.trial)) not in self._done:
                append_rating(self._ratings, rating)
                self._done.add(identity)


def _identity(listener: str, trial: Trial) -> tuple[str, ...]:
    return (listener, trial.test, trial.item, *sorted([trial.system, trial.other]))


class _Handler(BaseHTTPRequestHandler):
    server: ListeningServer
    timeout = 30

    def do_GET(self) -> None:
        with suppress(ConnectionError):  # browsers drop a sound that they no longer need
            try:
                self._send(*self._respond())
            except FileError as error:
                print(f"huamei: {error}", file=sys.stderr)  # it names a system, so not to the page
                self._send(500, "text/plain", b"a file failed; see the terminal")

    do_POST = do_GET

    def _respond(self) -> tuple[int, str, bytes]:
        host = self.headers.get("Host", "")
        origin = self.headers.get("Origin", f"http://{host}")
        if not _LOCAL_HOST.fullmatch(host) or origin != f"http://{host}":
            return 403, "text/plain", b"only this test's own page may call it"
        path, _, query = self.path.partition("?")
        route, fields = f"{self.command} {path}", dict(parse_qsl(query))
        if route == "GET /":
            page = (files(__package__) / "page.html").read_text("utf-8")
            return 200, "text/html", page.replace("{{key}}", self.server.key).encode()
        if route not in ("GET /next", "GET /sound", "POST /rate"):
            return 404, "text/plain", b"not found"
        if not secrets.compare_digest(fields.get("key", "").encode(), self.server.key.encode()):
            return 403, "text/plain", b"reload the page"
        listener = " ".join(fields.get("listener", "").split())
        if not 0 < len(listener) <= MAX_NAME or not listener.isprintable():
            return 400, "text/plain", f"a name has 1 to {MAX_NAME} characters".encode()
        if route != "GET /next":
            plan = {str(n): trial for n, trial in enumerate(self.server.design.plan(listener))}
            if not (trial := plan.get(fields.get("trial", ""))):
                return 400, "text/plain", b"no such trial"
            if route == "GET /sound":
                system = trial.other if trial.other and fields.get("side") == "b" else trial.system
                return 200, "audio/wav", self.server.design.sound(system, trial.item)
            if fields.get("answer") not in ANSWERS[trial.test]:
                return 400, "text/plain", b"no such answer"
            self.server.record(Rating(listener, trial, fields["answer"]))
        return 200, "application/json", json.dumps(self.server.progress(listener)).encode()

    def _send(self, status: int, kind: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.send_header(
            "Content-Security-Policy",
            f"default-src 'none'; script-src 'nonce-{self.server.key}'; style-src 'unsafe-inline'; "
            "connect-src 'self'; media-src blob:; img-src data:; frame-ancestors 'none'",
        )
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests hold the key and listeners' names, so none is logged."""
