"""Moves arrays out of memory, into one temporary file."""

from __future__ import annotations

from tempfile import TemporaryFile
from typing import Any

import numpy as np

from bench.data import work_folder

_SMALLEST, _ALIGNMENT = 16_384, 64  # bytes


class Spill:
    def __init__(self, capacity: int) -> None:
        """The file is sparse, so only what is used takes room."""
        with TemporaryFile(dir=work_folder()) as file:
            self._bytes = np.asarray(np.memmap(file, np.uint8, "w+", shape=capacity))
        self._used = 0

    def move(self, holder: Any, within: tuple[type, ...]) -> None:
        """The arrays of an object, and those of the dictionaries and of the objects of some types that it holds."""
        fields = holder if isinstance(holder, dict) else vars(holder)
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                if value.nbytes < _SMALLEST or np.may_share_memory(value, self._bytes):
                    continue
                fields[name] = (
                    self._bytes[self._used : self._used + value.nbytes].view(value.dtype).reshape(value.shape)
                )
                fields[name][...] = value
                self._used += value.nbytes + -value.nbytes % _ALIGNMENT
            elif isinstance(value, (dict, *within)):
                self.move(value, within)
