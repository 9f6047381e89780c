"""Small adapters for binary streams."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_BUFFER = 1 << 16


def stream_from(read: Callable[[int], bytes]) -> BinaryIO:
    """Make a forward-only stream of a `read` function."""
    return io.BufferedReader(_Reader(read), _BUFFER)


def look_ahead(stream: BinaryIO, size: int) -> tuple[bytes, BinaryIO]:
    """Return a stream's first bytes, and a stream that still starts with them."""
    head = stream.read(size)
    if stream.seekable():
        stream.seek(-len(head), io.SEEK_CUR)
        return head, stream
    unread = io.BytesIO(head)
    return head, stream_from(lambda count: unread.read(count) or stream.read(count))


class _Reader(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self._position = 0

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer) -> int:
        view = memoryview(buffer)
        chunk = self._read(min(len(view), _BUFFER))
        view[: len(chunk)] = chunk
        self._position += len(chunk)
        return len(chunk)
