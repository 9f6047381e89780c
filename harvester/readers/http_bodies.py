"""Undoes the encodings of a recorded HTTP body. Crawlers often undo them too, and leave the headers as they were."""

from __future__ import annotations

import io
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import brotli
import zstandard

from harvester.model.errors import SourceError
from harvester.readers.limits import LARGEST_DOCUMENT, read_whole, too_large

_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8}) *(?:;[^\n]*)?\r?\n")
_PLAIN = re.compile(rb"%PDF|PK\x03\x04|\xd0\xcf\x11\xe0|\xff\xfe|\xfe\xff|[^\0-\x08\x0e-\x1a]*\Z")
_GZIP_MAGIC = b"\x1f\x8b\x08"
_GZIP_OR_ZLIB, _RAW_DEFLATE = 32 + zlib.MAX_WBITS, -zlib.MAX_WBITS
_MOST_LAYERS = 3


def decode_body(body: bytes, transfer_encoding: str, content_encoding: str) -> bytes:
    if "chunked" in transfer_encoding.lower():
        body = _join_chunks(body)
    stated = [
        name for name in re.findall(r"\w+", f"{content_encoding} {transfer_encoding}".lower()) if name in _DECODERS
    ]
    for name in reversed(stated[:_MOST_LAYERS] or ["gzip"] * body.startswith(_GZIP_MAGIC)):
        body = _decompress(body, name)
    return body


def _join_chunks(body: bytes) -> bytes:
    joined, at = bytearray(), 0
    while header := _CHUNK_SIZE.match(body, at):
        if not (size := int(header[1], 16)):
            return bytes(joined)
        at = header.end() + size
        joined += body[header.end() : at]
    if at > len(body):
        raise EOFError("its body ends within a chunk")
    return bytes(joined) + body[at:]


def _decompress(body: bytes, name: str) -> bytes:
    for decode in _DECODERS["gzip" if body.startswith(_GZIP_MAGIC) else name]:
        with suppress(zlib.error, brotli.error, zstandard.ZstdError, EOFError):
            return decode(body)
    if _PLAIN.match(body[:1024]):
        return body
    raise SourceError(f"its body is cut short, or is not the {name} that its headers state")


def _inflate(body: bytes, window: int) -> bytes:
    inflater = zlib.decompressobj(window)
    return _whole(
        inflater.decompress(body, LARGEST_DOCUMENT + 1), inflater.eof and (window > 0 or not inflater.unused_data)
    )


def _unbrotli(body: bytes) -> bytes:
    decompressor = brotli.Decompressor()
    return _whole(decompressor.process(body, output_buffer_limit=LARGEST_DOCUMENT + 1), decompressor.is_finished())


def _unzstd(body: bytes) -> bytes:
    content = read_whole(zstandard.ZstdDecompressor().stream_reader(io.BytesIO(body), read_across_frames=True))
    return _whole(content, len(content) >= max(zstandard.frame_content_size(body), 1))


def _whole(content: bytes, has_ended: bool) -> bytes:
    if len(content) > LARGEST_DOCUMENT:
        raise too_large(LARGEST_DOCUMENT)
    if not has_ended:
        raise EOFError
    return content


_DEFLATED = (partial(_inflate, window=_GZIP_OR_ZLIB), partial(_inflate, window=_RAW_DEFLATE))
_DECODERS: dict[str, tuple[Callable[[bytes], bytes], ...]] = {
    "gzip": _DEFLATED,
    "deflate": _DEFLATED,
    "br": (_unbrotli,),
    "zstd": (_unzstd,),
}
