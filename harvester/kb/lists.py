"""Replaces a class's harvested list, and keeps the few before it so that they can be restored."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import zstandard
from msgspec import msgpack

from harvester.kb.checksums import sealed, unsealed
from harvester.kb.codec import decode_harvest, decode_request, encode_harvest, to_json
from harvester.kb.decisions import decided_names, replay
from harvester.kb.harvests import add_session, put_harvest, read_overview
from harvester.kb.identity import assign_ids
from harvester.kb.ledger import Event, append
from harvester.kb.records import Changes, Move, Only, Request
from harvester.kb.regrouping import respect_rejections
from harvester.kb.table import Record, RowTable, Selection
from harvester.model.errors import WorkspaceError
from harvester.model.harvest import Candidate, Harvest
from harvester.text.language import load_language

LISTS_KEPT = 3
MOVES_KEPT = 50


@dataclass(frozen=True, slots=True)
class HarvestedList:
    """A list before any decision is applied, and how it came about."""

    request: Request
    harvest: Harvest  # its candidates are not read
    records: list[Record]
    language: str
    index_version: str


def put_list(table: RowTable, new: HarvestedList, seconds: float, *, is_first: bool = False) -> None:
    """Make it the class's list, with every decision applied."""
    old = None if is_first else current_list(table)
    if old is None or old.request != new.request:
        append(table.connection, table.name, Event.REQUEST, new.request)
    if old and old.records:
        _keep(table, old)
    table.language = load_language(new.language)
    rejected = [record for record, _ in table.records(Selection(Only.REJECTED))]
    records = respect_rejections(new.records, rejected, decided_names(table), table.language)
    ranks, before = dict(table.select("id, rank", Selection())), _members(table)
    ids = assign_ids(table, [record.spellings for record in records])
    fill(table, [row._replace(id=id_, previous_rank=ranks.get(id_)) for row, id_ in zip(records, ids, strict=True)])
    arrivals = set(new.harvest.history.new if new.harvest.history else ())
    new_ids = {id_ for record, id_ in zip(records, ids, strict=True) if record.name in arrivals}
    changes = None if is_first else _changes(before, _members(table), ranks, new_ids)
    put_harvest(table, new.request, new.harvest, changes, new.language, len(records))
    add_session(table, seconds, new.index_version, new.harvest.stop)


def rescore_list(table: RowTable, score: Callable[[list[Candidate]], Harvest], started: float) -> None:
    """The same as `put_list` where the rows are those that are stored, and far quicker for a long list."""
    old = current_list(table)
    harvest = score([Candidate(each.name, each.confidence, each.above_cut, page=each.page) for each in old.records])
    _keep(table, old)
    ranks, before = dict(table.select("id, rank", Selection())), _members(table)
    standings = {row.name: (rank, row) for rank, row in enumerate(harvest.candidates, 1)}
    table.restore()
    table.rescore(
        [
            record._replace(
                rank=rank,
                previous_rank=ranks.get(record.id),
                confidence=float(row.confidence),
                above_cut=bool(row.accepted),
                page=storable(row.page),
            )
            for record in old.records
            for rank, row in [standings[record.name]]
        ]
    )
    replay(table)
    changes = _changes(before, _members(table), ranks, ())
    put_harvest(table, old.request, harvest, changes, old.language, len(old.records))
    add_session(table, time.perf_counter() - started, old.index_version, harvest.stop)


def storable(page: str | None) -> str | None:
    return page and page.encode(errors="replace").decode()


def restore_list(table: RowTable, steps: int) -> None:
    """The present list is kept in its turn, so nothing is lost by going back."""
    kept = list(_kept(table))
    if not 1 <= steps <= len(kept):
        choice = f"Choose from 1 to {len(kept)} steps." if kept else "Harvests and reranks leave one behind."
        raise WorkspaceError(f"{table.name!r} has no list from {steps} step{'s' * (steps != 1)} back. {choice}")
    number, packed = kept[steps - 1]
    table.execute("DELETE FROM earlier_lists WHERE number = :number", number=number)
    put_list(table, _unpack(packed), 0.0)


def fill(table: RowTable, records: list[Record]) -> None:
    """Replace the rows by these harvested ones, and work out all that is derived from them."""
    table.execute("DELETE FROM rows WHERE class = :class")
    table.insert(records, original=True)
    replay(table)


def current_list(table: RowTable) -> HarvestedList:
    overview = read_overview(table)
    session = table.execute("SELECT * FROM sessions WHERE class = :class ORDER BY number DESC").fetchone()
    _, _, _, _, index_version, *_ = unsealed(session)
    return HarvestedList(overview.request, overview.harvest, table.originals(), overview.language, index_version)


def earlier_lists(table: RowTable) -> list[tuple[int, HarvestedList]]:
    return [(number, _unpack(packed)) for number, packed in _kept(table)]


def _kept(table: RowTable) -> Iterator[tuple[int, bytes]]:
    """Latest first."""
    found = table.execute("SELECT * FROM earlier_lists WHERE class = :class ORDER BY number DESC").fetchall()
    return ((number, packed) for number, _, packed in map(unsealed, found))


def _keep(table: RowTable, old: HarvestedList) -> None:
    store_earlier(table, table.execute("SELECT coalesce(max(number), 0) + 1 FROM earlier_lists").fetchone()[0], old)
    sql = """DELETE FROM earlier_lists WHERE number IN
        (SELECT number FROM earlier_lists WHERE class = :class ORDER BY number DESC LIMIT -1 OFFSET :kept)"""
    table.execute(sql, kept=LISTS_KEPT)


def store_earlier(table: RowTable, number: int, old: HarvestedList) -> None:
    findings = encode_harvest(old.harvest), old.harvest.passed_over
    packed = zstandard.compress(
        msgpack.encode([to_json(old.request), findings, old.records, old.language, old.index_version]), 1
    )
    table.connection.execute("REPLACE INTO earlier_lists VALUES (?, ?, ?, ?)", sealed([number, table.number, packed]))


def _unpack(packed: bytes) -> HarvestedList:
    request, findings, records, language, index_version = msgpack.decode(zstandard.decompress(packed))
    rows = list(map(Record._make, records))
    return HarvestedList(decode_request(request), decode_harvest(*findings), rows, language, index_version)


_Members = dict[str, tuple[str, int | None]]  # each id's name and rank


def _members(table: RowTable) -> _Members:
    found = table.select("id, name, rank", Selection(Only.ACCEPTED), "ORDER BY rank, row")
    return {row_id: (name, rank) for row_id, name, rank in found}


def _changes(before: _Members, after: _Members, ranks: dict[str, int], new_ids: Collection[str]) -> Changes:
    moves = [
        Move(row_id, name, ranks[row_id], rank)
        for row_id, (name, rank) in after.items()
        if rank and ranks.get(row_id) not in (None, rank)
    ]
    return Changes(
        appeared=tuple(name for row_id, (name, _) in after.items() if row_id not in before),
        vanished=tuple(name for row_id, (name, _) in before.items() if row_id not in after),
        moved=tuple(sorted(moves, key=lambda move: -abs(move.before - move.after))[:MOVES_KEPT]),
        new=tuple(name for row_id, (name, _) in after.items() if row_id not in before and row_id in new_ids),
    )
