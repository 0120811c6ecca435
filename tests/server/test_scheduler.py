import asyncio
import threading
import time
from functools import partial

from huamei.server.catalog import Catalog
from huamei.server.production import produce
from huamei.server.scheduler import Scheduler
from huamei.server.schema import Manner
from huamei.server.settings import Settings


def test_order_of_work():
    async def main():
        scheduler, done = Scheduler(1), []
        held, release = threading.Event(), threading.Event()
        try:
            scheduler.run(lambda: held.set() or release.wait(), None)
            held.wait()
            now = time.monotonic()
            deadlines = {"later": now + 999, "soon": now + 500, "new": None, "newer": None}
            deadlines |= {"left": None, "dry": now}
            jobs = {n: scheduler.run(partial(done.append, n), d) for n, d in deadlines.items()}
            jobs.pop("left").cancel()
            await asyncio.sleep(0.02)
            assert scheduler.backlog() > 0.01
            release.set()
            await asyncio.gather(*jobs.values())
            assert scheduler.backlog() == 0
        finally:
            release.set()
            scheduler.close()
        return done

    assert asyncio.run(main()) == ["dry", "new", "newer", "soon", "later"]


def test_work_that_waits_is_replaced_once_and_its_thread_ends():
    async def main():
        scheduler, release = Scheduler(1), threading.Event()

        def wait():
            scheduler.step_aside()
            scheduler.step_aside()
            release.wait()
            return threading.current_thread()

        try:
            waiting = scheduler.run(wait, None)
            others = await asyncio.gather(
                *(scheduler.run(threading.get_ident, 0) for _ in range(9))
            )
            release.set()
            thread = await waiting
            thread.join(60)
            assert not thread.is_alive()
            assert len(set(others)) == 1
        finally:
            release.set()
            scheduler.close()

    asyncio.run(main())


def test_only_the_quiet_after_the_last_word_counts_as_an_ending():
    order = Catalog(Settings()).order(Manner(), "pcm")
    pieces = list(produce(order, "你好。今天早上我去公园散步。 ", 60))
    first = [piece.ending for piece in pieces].index(True)
    last_word = [word for piece in pieces for word in piece.words][-1]
    assert last_word.text == "步"
    assert sum(piece.seconds for piece in pieces[:first]) < last_word.end_time
    assert sum(piece.seconds for piece in pieces[: first + 1]) >= last_word.end_time
