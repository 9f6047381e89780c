"""Spreads the array work of one task over two cores. numpy lets go of the interpreter while it sorts and gathers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from harvester.learning.blas import one_blas_thread

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_THREADS = 2  # each holds its own working arrays, so more would raise the peak of memory


def in_threads(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """The results, in order. After an error or Ctrl-C, no further item is begun."""
    if len(items := list(items)) < _THREADS:
        return list(map(function, items))
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(function, items))


@contextmanager
def side_by_side() -> Iterator[Executor]:
    """For calls of different kinds, which begin in the order in which they are submitted."""
    pool = ThreadPoolExecutor(_THREADS)
    with one_blas_thread():
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
