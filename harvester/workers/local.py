"""A pool of processes on this machine, which end when this one does."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import TypeVar

# Unlike the standard pool, loky neither forks a threaded process nor runs the caller's script again.
from loky import ProcessPoolExecutor, cpu_count

from harvester.model.errors import HarvesterError
from harvester.workers.pool import Future, Pool

_ENVIRONMENT = {
    "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9",  # a task may take a few hundred megabytes, which loky would take for a leak
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would hand each batch's arrays back to the system, which would clear them anew for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
}
_Result = TypeVar("_Result")


@contextmanager
def local_pool(count: int | None) -> Iterator[Pool]:
    count = count or cpu_count()
    if count == 1:
        yield Pool()
        return
    lifeline, held = Pipe(duplex=False)
    executor = ProcessPoolExecutor(count, initializer=_follow_parent, initargs=(lifeline,), env=_ENVIRONMENT)

    with lifeline, held:
        try:
            yield _LocalPool(executor, count)
        except BrokenExecutor as error:
            raise HarvesterError(
                "A worker process died, most likely for lack of memory. Run again with fewer workers, as in "
                "--workers 1."
            ) from error
        finally:
            executor.shutdown(kill_workers=True)


class _LocalPool(Pool):
    def __init__(self, executor: ProcessPoolExecutor, size: int) -> None:
        self._executor, self.size = executor, size

    def submit(self, function: Callable[..., _Result], *arguments: object) -> Future[_Result]:
        with _interrupts_held():
            future: Future[_Result] = self._executor.submit(function, *arguments)
        return future

    def narrowed(self) -> Pool:
        self._executor.shutdown(kill_workers=True)
        return Pool()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers started in here inherit a deafness to Ctrl-C, so that even while they start only the parent answers."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent(lifeline: Connection) -> None:
    """Only the parent holds the other end of the pipe, so it closes however the parent ends."""

    def end_with_parent() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()
