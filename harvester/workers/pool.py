"""What every pool offers, and the pool that is no more than this process."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

_Task = TypeVar("_Task")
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


@dataclass(frozen=True)
class Pool:
    size: int = 1
    """How many tasks run at once."""
    send: Callable[[Callable[[], Any]], Future[Any]] | None = None
    """Hands a call to another process. Without it a task runs, and may raise, as it is submitted."""

    def submit(self, function: Callable[..., _Result], *arguments: object) -> Future[_Result]:
        return self.send(partial(function, *arguments)) if self.send else _Finished(function(*arguments))

    def map(self, function: Callable[[_Task], _Result], tasks: Iterable[_Task]) -> Iterator[_Result]:
        """The results in order. Tasks are drawn only a few ahead of the results taken, so neither piles up."""
        window = _AHEAD * self.size if self.send else 1
        flying: deque[Future[_Result]] = deque()
        for task in tasks:
            flying.append(self.submit(function, task))
            if len(flying) == window:
                yield flying.popleft().result()
        while flying:
            yield flying.popleft().result()
