"""Settings for a process that runs one command and ends. A library must not make them for the program that calls it."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# These run for long or on input of any size, and should give back the memory that they free.
_LONG_RUNNING = frozenset({"index", "crawl", "forget", "serve", "train", "train-ranker", "tag", "coref"})
_YOUNG_OBJECTS = 2_000_000  # between two collections of garbage; the default of 700 suits far smaller programs
# The numbers of glibc's M_TRIM_THRESHOLD, M_MMAP_MAX and M_ARENA_MAX, and their values for one heap that never shrinks.
_ONE_KEPT_HEAP = {-1: 2**31 - 1, -4: 0, -8: 1}


@contextmanager
def tuned_for(command: str) -> Iterator[None]:
    if command not in _LONG_RUNNING:
        gc.set_threshold(_YOUNG_OBJECTS)
        _keep_freed_memory()
    yield
    gc.freeze()  # or Python would search all objects for garbage several times as it exits


def _keep_freed_memory() -> None:
    """Each large array would be mapped anew, and its page faults often cost more than the sums that fill it."""
    if sys.platform == "linux":
        from ctypes import CDLL

        if mallopt := getattr(CDLL(None), "mallopt", None):
            for parameter, value in _ONE_KEPT_HEAP.items():
                mallopt(parameter, value)
