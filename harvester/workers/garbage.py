"""Keeps the garbage collector out of work that makes millions of small objects and few cycles."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

_Item = TypeVar("_Item")


@contextmanager
def collector_paused() -> Iterator[None]:
    """It would walk the same objects again and again as their number grows."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def each_with_collector_paused(items: Iterable[_Item]) -> Iterator[_Item]:
    """It is paused while the next item is made, and free to run in between."""
    rest = iter(items)
    while True:
        with collector_paused():
            made = list(islice(rest, 1))
        if not made:
            return
        yield made.pop()
