"""What a class keeps beside its list, so that marks can be learned from without a new harvest. It can be made again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import zstandard
from msgspec import msgpack

from harvester.kb.checksums import sealed, unsealed
from harvester.kb.lists import LISTS_KEPT
from harvester.kb.table import RowTable
from harvester.model.feedback import Source


class StoredBasis(NamedTuple):
    key: str  # of all that went into the harvest; the lists that were made from it carry the same
    body: bytes
    sources: Sequence[Source]


def put_basis(table: RowTable, basis: StoredBasis) -> None:
    sources = [(each.id, each.kind, each.text, each.document, each.names) for each in basis.sources]
    packed = zstandard.compress(msgpack.encode(sources), 1)
    _put(table, "sources", basis.key, packed)
    _put(table, "body", basis.key, basis.body)


def read_basis(table: RowTable, key: str) -> StoredBasis | None:
    body, sources = _get(table, "body", key), read_sources(table, key)
    return None if body is None or sources is None else StoredBasis(key, body, sources)


def read_sources(table: RowTable, key: str) -> list[Source] | None:
    if (packed := _get(table, "sources", key)) is None:
        return None
    found = msgpack.decode(zstandard.decompress(packed), type=list[tuple[str, str, str, str, tuple[str, ...]]])
    return [Source(*each) for each in found]


def renew_basis(table: RowTable, key: str) -> None:
    """Make it the latest, so that it is kept as long as its list is."""
    if basis := read_basis(table, key):
        put_basis(table, basis)


def _put(table: RowTable, part: str, key: str, value: bytes) -> None:
    table.execute("DELETE FROM bases WHERE class = :class AND key = :key AND part = :part", key=key, part=part)
    number = table.execute("SELECT coalesce(max(number), 0) + 1 FROM bases").fetchone()[0]
    table.connection.execute(
        "INSERT INTO bases VALUES (?, ?, ?, ?, ?, ?)", sealed([number, table.number, key, part, value])
    )
    sql = """DELETE FROM bases WHERE number IN
        (SELECT number FROM bases WHERE class = :class AND part = :part ORDER BY number DESC LIMIT -1 OFFSET :kept)"""
    table.execute(sql, part=part, kept=LISTS_KEPT + 1)


def _get(table: RowTable, part: str, key: str) -> bytes | None:
    sql = "SELECT * FROM bases WHERE class = :class AND key = :key AND part = :part"
    found = table.execute(sql, key=key, part=part).fetchone()
    return unsealed(found)[-1] if found else None
