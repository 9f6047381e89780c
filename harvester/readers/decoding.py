"""Bytes to text, for every format that does not declare its encoding."""

from __future__ import annotations

import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import BinaryIO

from harvester.model.errors import SourceError
from harvester.readers.limits import LARGEST_DOCUMENT, MEGABYTE
from harvester.readers.streams import look_ahead

SAMPLE_SIZE = 4 * MEGABYTE
WRONG_ENCODING = "its bytes do not fit the file's encoding; name the right one with --encoding"
# Colours, cursor moves and window titles. The other escapes are left, since ISO-2022 is written with them.
_TERMINAL_CODE = re.compile(r"(?:\x1b\(B)?\x1b\[[0-9;:?]{0,60}[A-Za-z]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)")
_TERMINAL_BYTES = re.compile(_TERMINAL_CODE.pattern.encode())
_STRAY_CONTROLS = b"\x07\x08\x1a"  # bell, backspace, and the end of a DOS file
_TEXT_BYTES = b"\t\n\r" + bytes([*range(32, 127), *range(128, 256)])
_DECLARED_WITHIN = 4096  # bytes
_WORD = r"[\w\ufffd]++(?:['’-][\w\ufffd]++)*+"
_CAPITALISED = rf"(?=[A-ZÀ-Þ\ufffd]){_WORD}"
_NAME_OR_WORD = re.compile(rf"{_CAPITALISED}(?: {_CAPITALISED}){{0,5}}|{_WORD}")
_SURROGATE = re.compile("[\ud800-\udfff]")


def detect_encoding(sample: bytes) -> str:
    if _is_plainly_utf8(sample):
        return "utf-8"
    import chardet

    if b"\0" not in sample:
        sample = _TERMINAL_BYTES.sub(b"", sample) if b"\x1b" in sample else sample
        sample = sample.translate(None, _STRAY_CONTROLS)
    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=SAMPLE_SIZE)["encoding"]
    if found is None:
        raise SourceError("it is not text, nor any other supported format")
    return "utf-8" if found == "ascii" else found  # the sample may end before the first accent


def _is_plainly_utf8(sample: bytes) -> bool:
    """Text with no control characters, and no mark or declaration to say otherwise. Most files are."""
    if sample.startswith(BOM_UTF8) or sample.translate(None, _TEXT_BYTES):
        return False
    if sample.isascii():
        opening = sample[:_DECLARED_WITHIN].lower()
        return b"coding" not in opening and b"charset" not in opening
    try:
        return bool(sample.decode())
    except UnicodeDecodeError:
        return False


def decode_text(body: bytes, encoding: str | None = None) -> str:
    return without_broken_words(without_terminal_codes(body.decode(encoding or detect_encoding(body), "replace")))


def without_terminal_codes(text: str) -> str:
    return _TERMINAL_CODE.sub("", text) if "\x1b" in text else text


def without_broken_words(text: str) -> str:
    """Leave only the replacement mark of a word or name that has one, since its pieces would pass for names."""
    if "\ufffd" not in text:
        return text
    return _NAME_OR_WORD.sub(lambda words: "\ufffd" if "\ufffd" in words[0] else words[0], text)


def open_text(stream: BinaryIO, encoding: str | None = None) -> io.TextIOWrapper:
    """Decode a stream as it is read. Bytes that do not fit are kept, for `is_damaged` to find."""
    sample, stream = look_ahead(stream, SAMPLE_SIZE)
    return io.TextIOWrapper(stream, encoding or detect_encoding(sample), "surrogateescape")


def read_lines(text: io.TextIOWrapper) -> Iterator[str | None]:
    """Yield each line, or None in place of one that is past the size limit."""
    while line := text.readline(LARGEST_DOCUMENT):
        if len(line) < LARGEST_DOCUMENT or line.endswith("\n"):
            yield without_terminal_codes(line.removeprefix("\ufeff"))  # files joined end to end keep their marks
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
