"""What every pool offers, and the pool that is no more than this process."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

_Result = TypeVar("_Result")
_Result_co = TypeVar("_Result_co", covariant=True)

_AHEAD = 3  # tasks in flight for each worker, so that one slow task does not leave the others idle


class Future(Protocol[_Result_co]):
    def done(self) -> bool: ...

    def result(self) -> _Result_co:
        """Wait for the task, and raise what it raised."""


@dataclass(frozen=True)
class _Finished(Generic[_Result]):
    value: _Result

    def done(self) -> bool:
        return True

    def result(self) -> _Result:
        return self.value


class Pool:
    """Runs each task as it is submitted, which is then also when it raises."""

    size = 1
    """How many tasks run at once."""

    def submit(self, function: Callable[..., _Result], *arguments: object) -> Future[_Result]:
        return _Finished(function(*arguments))

    def share(self, value: object) -> object:
        """What to pass in place of a large argument of many tasks, so that it crosses a network only once a worker."""
        return value

    def near(self, place: int) -> Pool:
        """The pool for tasks that read the same files. A cluster sends them to one worker, whose memory holds those."""
        return self

    def narrowed(self) -> Pool:
        """The pool to go on with once all tasks are done, and the rest will come one at a time.

        Local workers end here, and so give back the memory that their caches hold.
        """
        return self

    def map(self, function: Callable[..., _Result], tasks: Iterable[object], *common: object) -> Iterator[_Result]:
        """`function(task, *common)` for each task, in order.

        Tasks are drawn only a few ahead of the results taken, so neither piles up.
        """
        flying: deque[Future[_Result]] = deque()
        for task in tasks:
            flying.append(self.submit(function, task, *common))
            while flying and (len(flying) == _AHEAD * self.size or flying[0].done()):
                yield flying.popleft().result()
        while flying:
            yield flying.popleft().result()
