"""An event loop whose clock jumps to the next timer, so that leases, polls and outages take no real time."""

import asyncio
import functools
import time
from unittest.mock import patch


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        super().__init__()
        self.now = 0.0
        select = self._selector.select

        def jump(timeout):
            assert timeout is not None, "everything is waiting, and no timer is left"
            self.now += timeout
            return select(0)

        self._selector.select = jump

    def time(self):
        return self.now

    def run_in_executor(self, executor, function, *arguments):
        """The clock would run ahead of a real thread."""

        async def run():
            return function(*arguments)

        return self.create_task(run())


def run_in_virtual_time(coroutine):
    loop, epoch = _Loop(), time.time()
    # The clocks stay virtual while the runner closes, since a cancelled turn still waits for its store then.
    with (
        patch("time.time", lambda: epoch + loop.now),
        patch("time.monotonic", loop.time),
        asyncio.Runner(loop_factory=lambda: loop) as runner,
    ):
        return runner.run(coroutine)


def in_virtual_time(test):
    """Runs an async test in virtual time, so that a busy machine cannot change which of two timers comes first."""

    @functools.wraps(test)
    def run(**fixtures):
        run_in_virtual_time(test(**fixtures))

    return run
