"""Threads for the work on each recording. Decoding, FFTs and the numba loops release the GIL."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from huamei.engine.threads import cores
from huamei.errors import OptionError

MOST = 256
_USUAL = 8  # more gain little, as the rest of the work holds the GIL

Job = TypeVar("Job")
Result = TypeVar("Result")


class Workers:
    def __init__(self, count: int | None = None) -> None:
        if count is not None and not 1 <= count <= MOST:
            raise OptionError(f"workers must be from 1 to {MOST}, not {count}", "workers")
        self.count = count or min(_USUAL, cores())

    def __enter__(self) -> Self:
        self._limits = threadpool_limits(1, "blas")  # its own threads would fight with ours
        self._pool = ThreadPoolExecutor(self.count)
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._limits.restore_original_limits()

    def map(
        self, work: Callable[[Job], Result], jobs: Collection[Job], title: str
    ) -> Iterator[Result]:
        """Results in order, with a progress bar. Only a few wait in memory at a time."""
        waiting: deque[Future[Result]] = deque()
        for job in tqdm(jobs, title, disable=None if jobs else True, leave=False, unit="clip"):
            waiting.append(self._pool.submit(work, job))
            if len(waiting) > 4 * self.count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
