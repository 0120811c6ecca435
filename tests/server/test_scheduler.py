import asyncio
import threading
import time
from functools import partial

from huamei.server.scheduler import Scheduler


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
