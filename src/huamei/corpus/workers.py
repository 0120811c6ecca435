"""Threads for the work on each recording. Decoding, FFTs and the numba loops release the GIL."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing
from typing import Self, TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from huamei.engine.threads import MOST_THREADS, cores, map_ahead
from huamei.errors import OptionError

_USUAL = 8  # more gain little, as the rest of the work holds the GIL

Job = TypeVar("Job")
Result = TypeVar("Result")


class Workers(ExitStack):
    """Leaving its `with` block stops all work."""

    def __init__(self, count: int | None = None) -> None:
        super().__init__()
        if count is not None and not 1 <= count <= MOST_THREADS:
            raise OptionError(f"workers must be from 1 to {MOST_THREADS}, not {count}", "workers")
        self.count = count or min(_USUAL, cores())

    def __enter__(self) -> Self:
        self.enter_context(threadpool_limits(1, "blas"))  # its own threads would fight with ours
        return self

    def map(
        self, work: Callable[[Job], Result], jobs: Collection[Job], title: str
    ) -> Iterator[Result]:
        """Results in order, with a progress bar."""
        bar = tqdm(jobs, title, disable=None if jobs else True, leave=False, unit="clip")
        return self.enter_context(closing(map_ahead(work, bar, self.count)))
