"""Shares a few threads among many streams, one chunk at a time."""

import asyncio
import heapq
import itertools
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

# Seconds. A listener with less sound in hand is served before a newcomer. It is about half of a
# first chunk: any more, and a burst of newcomers would wait for each other's second chunks.
URGENT = 0.12

_T = TypeVar("_T")
_Job = tuple[Future[Any], Callable[[], Any]]


class Scheduler:
    """First a listener about to run dry, then newcomers in turn, then whoever runs dry soonest."""

    def __init__(self, threads: int) -> None:
        self._starting: deque[tuple[float, _Job]] = deque()  # and since when
        self._playing: list[tuple[float, int, _Job]] = []  # a heap
        self._order = itertools.count()
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.local()
        for _ in range(threads):
            self._add_thread()

    def run(self, work: Callable[[], _T], deadline: float | None) -> asyncio.Future[_T]:
        """`deadline` is when the listener runs dry, by `time.monotonic`; None for a newcomer.

        Work that is cancelled before its turn is never done.
        """
        future: Future[_T] = Future()
        with self._changed:
            if deadline is None:
                self._starting.append((time.monotonic(), (future, work)))
            else:
                heapq.heappush(self._playing, (deadline, next(self._order), (future, work)))
            self._changed.notify()
        return asyncio.wrap_future(future)

    def backlog(self) -> float:
        """Seconds for which the first newcomer has waited."""
        with self._changed:
            return time.monotonic() - self._starting[0][0] if self._starting else 0.0

    def step_aside(self) -> None:
        """For work that must wait: a new thread takes over, and this one ends with the work."""
        if not self._thread.replaced:
            self._add_thread()
            self._thread.replaced = True

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _add_thread(self) -> None:
        threading.Thread(target=self._serve, name="synthesis").start()

    def _serve(self) -> None:
        self._thread.replaced = False
        while not self._thread.replaced and (job := self._take()):
            future, work = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)
            del job, future, work  # or an idle thread would keep a stream's memory

    def _take(self) -> _Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._starting or self._playing or self._closed)
            if self._closed:
                return None
            urgent = self._playing and self._playing[0][0] < time.monotonic() + URGENT
            if self._starting and not urgent:
                return self._starting.popleft()[1]
            return heapq.heappop(self._playing)[2]
