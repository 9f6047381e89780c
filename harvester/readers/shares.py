"""Lets several workers read one large file. Each goes through all of it, and parses only its share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from harvester.model.document import Document, Skipped

# A record that is parsed only if it is called, which must be before the next one is asked for.
Deferred = Callable[[], Iterable[Document | Skipped]]


class Share(NamedTuple):
    number: int = 0
    of: int = 1

    def holds(self, source: str, place: int = 0) -> bool:
        """Goes by name and place alone, so that workers agree even if one of them gives up on a damaged part."""
        return self.of == 1 or (crc32(source.encode(errors="replace")) + place) % self.of == self.number


WHOLE = Share()


@dataclass(slots=True)
class Bookmark:
    """The record of a file at which reading is to begin. The reader moves it on to each record that it gives."""

    part: int = 0  # of an archive
    record: int = 0

    def move_to(self, part: int, record: int) -> bool:
        """False for a record that lies before it."""
        if (part, record) < (self.part, self.record):
            return False
        self.part, self.record = part, record
        return True
