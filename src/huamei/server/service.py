"""What every protocol shares in a worker: the voices, the limits and the threads."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Iterator, MutableSequence
from contextlib import contextmanager, suppress
from functools import partial

from huamei.errors import HuameiError
from huamei.server import metrics
from huamei.server.catalog import Catalog, Order
from huamei.server.production import Piece, produce, survey
from huamei.server.refusal import Refusal
from huamei.server.scheduler import Scheduler
from huamei.server.schema import Manner
from huamei.server.settings import MAX_BACKLOG, STREAMS_PER_THREAD, Settings
from huamei.text.units import Sentence

ANONYMOUS = 0  # a client is this, or the place of its key counted from 1
_WARM_UP = "你好，今天是1月2日。我哋一齊去飲茶啦。I read 2% of huamei's book."


class RateLimit:
    """A token bucket for each client that holds a minute's requests.

    A bucket is one number, the time at which it will be full again, so that workers can share it.
    They take no lock: a race lets one more request in, and a worker that dies holds up no other.
    """

    def __init__(self, per_minute: int, full_at: MutableSequence[float]) -> None:
        self._per_minute, self._full_at = per_minute, full_at

    def spend(self, client: int, now: float) -> None:
        if not self._per_minute:
            return
        full_at = max(self._full_at[client], now) + 60 / self._per_minute
        if (wait := full_at - now - 60) > 1e-6:
            message = f"over the limit of {self._per_minute} requests a minute"
            raise Refusal(429, "rate_limit_exceeded", message, retry_after=wait)
        self._full_at[client] = full_at


class Service:
    def __init__(self, settings: Settings, threads: int, buckets: MutableSequence[float]) -> None:
        self.settings, self.catalog = settings, Catalog(settings)
        self._warm_up()
        self.streams, self.draining = 0, False
        self.utterances: set[asyncio.Task[None]] = set()  # of conversations, begun or waiting
        self._max_streams = settings.max_streams or STREAMS_PER_THREAD * threads
        self._rate = RateLimit(settings.rate, buckets)
        self.scheduler = Scheduler(threads)

    @contextmanager
    def admit(self, client: int, protocol: str) -> Iterator[None]:
        """Hold a place for one request, and count how it ends."""
        if self.streams >= self._max_streams or self.scheduler.backlog() > MAX_BACKLOG:
            metrics.REQUESTS.labels(protocol, "refused").inc()
            message = f"the server is busy with {self.streams} streams"
            raise Refusal(429, "server_busy", message, retry_after=1)
        self.streams += 1
        metrics.STREAMS.inc()
        outcome = "done"
        try:
            self._rate.spend(client, time.monotonic())
            yield
        except (Refusal, HuameiError):
            outcome = "refused"
            raise
        except (asyncio.CancelledError, ConnectionError):
            outcome = "abandoned"
            raise
        except Exception:
            outcome = "failed"
            raise
        finally:
            self.streams -= 1
            metrics.STREAMS.dec()
            metrics.REQUESTS.labels(protocol, outcome).inc()

    def check_length(self, characters: int, factor: int = 1) -> None:
        if characters > (limit := self.settings.max_characters * factor):
            message = f"the text is over the limit of {limit} characters"
            raise Refusal(400, "text_too_long", message, "input")

    async def read(self, order: Order, text: str) -> list[Sentence]:
        steps, sentences = survey(order, text, self.settings.max_seconds), []
        while sentence := await self.scheduler.run(partial(next, steps, None), None):
            sentences.append(sentence)
        return sentences

    async def speak(self, order: Order, text: str | Iterable[str]) -> AsyncIterator[Piece]:
        """A piece is made only when the last was taken, so a slow client slows only itself."""
        step = partial(next, produce(order, text, self.settings.max_seconds))
        began, deadline, piece = time.monotonic(), None, Piece()
        while True:
            # An ending costs next to nothing. Left to wait, many would come due together, and
            # their clients' next requests would arrive in a burst.
            piece = await self.scheduler.run(step, began if piece.ending else deadline)
            now = time.monotonic()
            if deadline is None and isinstance(text, str):
                metrics.FIRST_AUDIO.observe(now - began)
            deadline = max(deadline or now, now) + piece.seconds
            metrics.AUDIO.inc(piece.seconds)
            yield piece
            if piece.last:
                return

    def _warm_up(self) -> None:
        """Load the dictionaries and the usual codec now, and not on the first client's time."""
        for model in self.catalog.models:
            order = self.catalog.order(Manner(model=model), "mp3")
            with suppress(HuameiError):  # a voice may lack one language's sounds
                list(produce(order, _WARM_UP, 60))
