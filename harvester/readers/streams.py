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
    return io.BufferedReader(RawStream(read), _BUFFER)


def look_ahead(stream: BinaryIO, size: int) -> tuple[bytes, BinaryIO]:
    """Return a stream's first bytes, and a stream that still starts with them.

    If the stream is cut short among them, that error waits until what came before it has been read.
    """
    if stream.seekable():
        head = stream.read(size)
        stream.seek(-len(head), io.SEEK_CUR)
        return head, stream
    read_some = getattr(stream, "read1", stream.read)
    unread = io.BytesIO()
    cut: EOFError | None = None
    try:
        while unread.tell() < size and (chunk := read_some(min(size - unread.tell(), _BUFFER))):
            unread.write(chunk)
    except EOFError as error:
        if not unread.tell():
            raise
        cut = error
    unread.seek(0)

    def read(count: int) -> bytes:
        if (chunk := unread.read(count)) or cut is None:
            return chunk or read_some(count)
        raise cut

    return unread.getvalue(), stream_from(read)


class RawStream(io.RawIOBase):
    """A `read` function as a stream with no buffer."""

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
