"""How many threads to use, and work done on them in order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from huamei.errors import OptionError

USUAL_THREADS = 4  # more gain little, as a part of the work holds the interpreter's lock
MOST_THREADS = 256

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(asked: int | None) -> int:
    if asked is not None and (type(asked) is not int or not 1 <= asked <= MOST_THREADS):
        raise OptionError(f"threads must be from 1 to {MOST_THREADS}, not {asked}", "threads")
    return min(asked or USUAL_THREADS, cores())


def map_ahead(
    work: Callable[[_In], _Out], items: Iterable[_In], threads: int
) -> Generator[_Out, None, None]:
    """`map` on several threads. It reads only a few items ahead, so memory stays flat."""
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[_Out]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
