"""SQLite checks the shape of its pages but not the values in them, so each stored row ends in a checksum."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any
from zlib import crc32

from msgspec import msgpack

_UNCHANGED = frozenset({str, int, bytes, type(None)})


class ChecksumError(Exception):
    """What was read is not what was written."""


def sealed(values: Iterable[Any]) -> tuple[Any, ...]:
    """The values as SQLite will give them back, and then their checksum."""
    plain = [value if type(value) in _UNCHANGED else _as_stored(value) for value in values]
    return (*plain, _checksum(plain))


def is_sound(row: Sequence[Any]) -> bool:
    return bool(row[-1] == _checksum(row[:-1]))


def unsealed(row: Sequence[Any] | None) -> tuple[Any, ...]:
    """The values of a row that must exist."""
    if row is None or not is_sound(row):
        raise ChecksumError
    return tuple(row[:-1])


def _checksum(values: Sequence[Any]) -> int:
    """MessagePack spells each value one way, whichever Python it is."""
    return crc32(msgpack.encode(values))


def _as_stored(value: Any) -> Any:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int):
        return int(value)
    return float(value) + 0.0 if isinstance(value, float) else value  # SQLite drops the sign of -0.0
