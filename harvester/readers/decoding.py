"""Bytes to text, for every format that does not declare its encoding."""

from __future__ import annotations

from charset_normalizer import from_bytes

from harvester.model.errors import SourceError


def decode_text(body: bytes) -> str:
    best = from_bytes(body).best()
    if best is None:
        raise SourceError("it is not text in any known encoding")
    return str(best)
