"""Opens the ports and runs the workers: in this process if there is one, or else as children."""

import multiprocessing
import os
import signal
import socket
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from prometheus_client.multiprocess import mark_process_dead

from huamei.engine.manifest import locate
from huamei.engine.threads import USUAL_THREADS, cores
from huamei.errors import HuameiError
from huamei.server.connections import listen
from huamei.server.settings import Settings, is_loopback
from huamei.server.worker import Post, work

_SPAWN = multiprocessing.get_context("spawn")


def serve(settings: Settings, tell: Callable[[str], None]) -> None:
    # A hub id is downloaded here, once, and never by a worker.
    settings = replace(settings, voices=tuple(str(locate(name)) for name in settings.voices))
    threads = settings.threads or min(-(-cores() // settings.workers), USUAL_THREADS)
    with ExitStack() as sockets:
        http, wyoming = sockets.enter_context(listen(settings.host, settings.port)), None
        lines = [f"serving on http://{_address(http)}"]
        if settings.wyoming_port is not None:
            wyoming = sockets.enter_context(listen(settings.wyoming_host, settings.wyoming_port))
            local = is_loopback(settings.wyoming_host)
            reach = "for this machine only" if local else "open to all who can reach it"
            lines.append(f"Wyoming on tcp://{_address(wyoming)}, {reach}")

        def ready() -> None:
            for line in lines:
                tell(line)

        count = 1 + len(settings.keys)
        buckets: Any = _SPAWN.RawArray("d", count) if settings.workers > 1 else [0.0] * count
        post = Post(settings, threads, http, wyoming, buckets)
        if settings.workers == 1:
            work(post, ready)
            return
        with tempfile.TemporaryDirectory(prefix="huamei-metrics-") as folder:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
            _supervise(post, ready, tell, sockets.close)


def _supervise(
    post: Post, ready: Callable[[], None], tell: Callable[[str], None], unlisten: Callable[[], None]
) -> None:
    workers: dict[int, BaseProcess] = {}  # by sentinel
    try:
        _hire(post, post.settings.workers, workers)
        ready()
        while True:
            for sentinel in wait(list(workers)):
                gone = workers.pop(sentinel)  # type: ignore[arg-type]
                gone.join()
                mark_process_dead(gone.pid)
                tell(f"a worker ended with status {gone.exitcode}; starting another")
                _hire(post, 1, workers)
    except KeyboardInterrupt:  # the command line raises it for SIGTERM too
        pass
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):  # a second Ctrl-C reaches the workers itself
            signal.signal(number, signal.SIG_IGN)
        unlisten()
        for worker in workers.values():
            worker.terminate()
        for worker in workers.values():
            worker.join()


def _hire(post: Post, count: int, workers: dict[int, BaseProcess]) -> None:
    """Start workers and wait until they serve. One that cannot start stops the server."""
    reports = []
    for _ in range(count):
        ours, theirs = _SPAWN.Pipe(duplex=False)
        with theirs:
            worker = _SPAWN.Process(target=_report_and_work, args=(post, theirs))
            worker.start()
        workers[worker.sentinel] = worker
        reports.append(ours)
    for report in reports:
        try:
            failure = report.recv_bytes().decode()
        except EOFError:
            failure = "a worker ended as it started"
        if failure:
            raise HuameiError(failure)


def _report_and_work(post: Post, report: Connection) -> None:
    with suppress(KeyboardInterrupt, BrokenPipeError):
        try:
            work(post, lambda: report.send_bytes(b""))
        except HuameiError as error:
            report.send_bytes(str(error).encode(errors="replace"))


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
