"""A pool on a Dask cluster that the user has started."""

# Dask's client has few annotations.
# mypy: allow-untyped-calls

from __future__ import annotations

import logging
import os
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

from harvester.model.errors import HarvesterError
from harvester.workers.pool import Pool

CONNECT_SECONDS = 10.0
FIRST_WORKER_SECONDS = 10.0
NEXT_WORKER_SECONDS = 120.0  # how long a run outlives its last worker, in case another joins

_DISTRIBUTION = "instance-harvester"
# Some readers call libraries that are not safe in threads, and a Dask worker may have several.
_ONE_AT_A_TIME = Lock()


@contextmanager
def cluster_pool(address: str, shared: Sequence[Path], output: Path | None) -> Iterator[Pool]:
    with _quiet(), closing(_connect(address)) as client:
        cluster = _Cluster(client, address)
        cluster.check_versions()
        cluster.check_reading(shared)
        if output:
            cluster.check_writing(output.resolve())
        yield cluster


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs and warns of what it then mends, or raises."""
    levels = {logger: logger.level for logger in map(logging.getLogger, ("distributed", "distributed.client"))}
    try:
        for logger in levels:
            logger.setLevel(logging.CRITICAL + 1)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


class _Client(Client):
    def start(self, **settings: object) -> None:
        """Left half open, a client would hold up the exit and then print a traceback."""
        try:
            super().start(**settings)
        except BaseException:
            self.close()
            raise


def _connect(address: str) -> Client:
    try:
        return _Client(address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise HarvesterError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Give the address that `dask scheduler` printed."
        ) from error


class _Cluster(Pool):
    def __init__(self, client: Client, address: str) -> None:
        self.client, self.address = client, address
        self._workers = self.wait_for_workers(FIRST_WORKER_SECONDS)
        self._placement: dict[str, object] = {}
        self.size = len(self._workers)

    def submit(self, function: Callable[..., Any], *arguments: object) -> _Future:
        # Dask would take plain arguments apart in search of tasks, so each travels as a task's result or sealed.
        passed = [each.future if isinstance(each, _Future) else _Sealed(each) for each in (function, *arguments)]
        with self.explaining():
            future = self.client.submit(_run_alone, *passed, key=f"harvester-{uuid4().hex}", **self._placement)
        return _Future(self, future)

    def near(self, place: int) -> Pool:
        """Any other worker will do if that one is gone."""
        pool = copy(self)
        pool._placement = {"workers": [self._workers[place % self.size]], "allow_other_workers": True}
        return pool

    def share(self, value: object) -> _Future:
        """As a task, which the scheduler can run again if the workers that hold its result die."""
        return self.submit(_unsealed, value)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise HarvesterError(
                "One task ended several workers in turn, most likely for lack of memory. Start the workers with a "
                "higher --memory-limit, and run again."
            ) from error
        except (CancelledError, ClosedClientError, CommClosedError) as error:
            raise HarvesterError(f"Lost the scheduler at {self.address}. Start it, and run again.") from error

    def wait_for_workers(self, seconds: float) -> list[str]:
        deadline = time.monotonic() + seconds
        with self.explaining():
            while not (workers := self.client.nthreads()):
                if time.monotonic() > deadline:
                    raise HarvesterError(
                        f"The cluster has no workers. Start some with: dask worker {self.address} --nthreads 1"
                    )
                time.sleep(0.1)
        return sorted(workers)

    def check_versions(self) -> None:
        """Asks through the standard library, since the other side may not have this module."""
        own = version(_DISTRIBUTION)
        found = self._ask_workers(version, _DISTRIBUTION)
        try:
            found["The scheduler"] = self.client.run_on_scheduler(version, _DISTRIBUTION)
        except ImportError as error:
            found["The scheduler"] = error
        for who, theirs in found.items():
            if theirs != own:
                has = f"harvester {theirs}" if isinstance(theirs, str) else "no harvester"
                raise HarvesterError(f"{who} has {has}. Install {_DISTRIBUTION}=={own} there, and start it again.")

    def check_reading(self, paths: Sequence[Path]) -> None:
        absolute = [path.resolve() for path in paths]
        own = _look_at(absolute)
        for who, theirs in self._ask_workers(_look_at, absolute).items():
            for path, here, there in zip(absolute, own, theirs, strict=True):
                if here != there:
                    raise _not_shared(f"{who} does not see {path} as this machine does")

    def check_writing(self, folder: Path) -> None:
        """A worker's own folder of the same name would swallow its work, so each must leave a trace in this one."""
        for who, trace in self._ask_workers(_leave_trace, folder).items():
            if not isinstance(trace, Path) or not trace.exists():
                raise _not_shared(f"{who} cannot write to this machine's {folder}")
            trace.unlink()

    def _ask_workers(self, function: Callable[[Any], object], argument: object) -> dict[str, Any]:
        """Each worker's answer or exception. One that has just died is left out."""
        with self.explaining():
            answers = self.client.run(function, argument, on_error="return")
        return {f"The worker at {at}": answer for at, answer in answers.items() if not isinstance(answer, OSError)}


class _Sealed:
    def __init__(self, value: object) -> None:
        self.value = value


@dataclass(frozen=True)
class _Future:
    cluster: _Cluster
    future: Any

    def done(self) -> bool:
        return bool(self.future.done())

    def result(self) -> Any:
        """Dask would wait for ever for a worker, so this looks up now and then to see that some are left."""
        while True:
            try:
                with self.cluster.explaining():
                    return self.future.result(timeout=NEXT_WORKER_SECONDS if self.done() else 1)
            except TimeoutError:
                if self.future.status == "error":
                    raise
                self.cluster.wait_for_workers(NEXT_WORKER_SECONDS)


def _not_shared(cause: str) -> HarvesterError:
    return HarvesterError(f"{cause}. A cluster needs shared storage, mounted at the same path on every machine.")


def _look_at(paths: Sequence[Path]) -> list[int | None]:
    """Each file's size, 0 for a folder, and None for what cannot be read."""
    return [path.stat().st_size * path.is_file() if os.access(path, os.R_OK) else None for path in paths]


def _leave_trace(folder: Path) -> Path | None:
    trace = folder / f".worker-{uuid4().hex}"
    try:
        trace.touch()
    except OSError:
        return None
    return trace


def _unsealed(passed: object) -> Any:
    return passed.value if isinstance(passed, _Sealed) else passed


def _run_alone(*passed: object) -> Any:
    function, *arguments = map(_unsealed, passed)
    with _ONE_AT_A_TIME:
        return function(*arguments)
