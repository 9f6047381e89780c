"""Bytes to text, for every format that does not declare its encoding."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

import chardet

from harvester.model.errors import SourceError
from harvester.readers.limits import LARGEST_DOCUMENT, MEGABYTE
from harvester.readers.streams import look_ahead

SAMPLE_SIZE = 4 * MEGABYTE
WRONG_ENCODING = "its bytes do not fit the file's encoding; name the right one with --encoding"
_SURROGATE = re.compile("[\ud800-\udfff]")


def detect_encoding(sample: bytes) -> str:
    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=SAMPLE_SIZE)["encoding"]
    if found is None:
        raise SourceError("it is not text, nor any other supported format")
    return "utf-8" if found == "ascii" else found  # the sample may end before the first accent


def decode_text(body: bytes, encoding: str | None = None) -> str:
    return body.decode(encoding or detect_encoding(body), "replace")


def open_text(stream: BinaryIO, encoding: str | None = None) -> io.TextIOWrapper:
    """Decode a stream as it is read. Bytes that do not fit are kept, for `is_damaged` to find."""
    sample, stream = look_ahead(stream, SAMPLE_SIZE)
    return io.TextIOWrapper(stream, encoding or detect_encoding(sample), "surrogateescape")


def read_lines(text: io.TextIOWrapper) -> Iterator[str | None]:
    """Yield each line, or None in place of one that is past the size limit."""
    while line := text.readline(LARGEST_DOCUMENT):
        if len(line) < LARGEST_DOCUMENT or line.endswith("\n"):
            yield line.removeprefix("\ufeff")  # files joined end to end keep their marks
            continue
        yield None
        while line and not line.endswith("\n"):
            line = text.readline(MEGABYTE)


def is_damaged(text: str) -> bool:
    """Whether it holds what cannot be stored as UTF-8. Trying is several times quicker than searching."""
    try:
        return not text.isascii() and not text.encode()
    except UnicodeEncodeError:
        return True


def mend(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text) if is_damaged(text) else text
