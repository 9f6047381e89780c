"""Moves rows from one class to another, as a pair of decisions that are made and undone together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from harvester.kb.decisions import decide, is_latest, retract, retract_latest, standing_decision
from harvester.kb.harvests import add_class, class_table, class_tables, drop_class, read_overview
from harvester.kb.lists import HarvestedList, put_list
from harvester.kb.records import Action, Decision, Request
from harvester.kb.subjects import subject_of, subjects_of
from harvester.kb.table import Record, RowTable
from harvester.model.errors import UsageError
from harvester.model.harvest import Harvest, Stop
from harvester.model.request import ClassSpec

_SEEDS = 10


def move_rows(table: RowTable, records: Sequence[Record], name: str) -> RowTable:
    """Reject them in this class and accept them in the other, which is made if there is none."""
    existing = class_table(table.connection, name)
    if existing and existing.number == table.number:
        raise UsageError(f"The rows are in {table.name!r} already. Name another class.")
    leaving = Decision.about(Action.MOVE, list(map(subject_of, records)), existing.name if existing else name)
    if existing and is_latest(table, leaving):
        return existing
    target = existing or _new_class(table, records, name)
    arriving = subjects_of(target, [record.name for record in records], must_exist=False)
    # They are next to each other in the ledger, which is how each finds the other.
    decide(table, leaving, may_repeat=True)
    decide(target, Decision.about(Action.MOVE_IN if existing else Action.FOUND, arriving, table.name), may_repeat=True)
    return target


def undo_latest(table: RowTable) -> Decision | None:
    """Take back the latest decision. A move is taken back in both classes."""
    if (latest := retract_latest(table)) is None:
        return None
    number, decision = latest
    if decision.action in (Action.MOVE, Action.MOVE_IN, Action.FOUND):
        partner = number + 1 if decision.action is Action.MOVE else number - 1
        for other in class_tables(table.connection).values():
            if paired := standing_decision(other, partner):
                retract(other, partner)
                _drop_if_unused(other, paired)
        _drop_if_unused(table, decision)
    return decision


def _new_class(table: RowTable, records: Sequence[Record], name: str) -> RowTable:
    """Its first rows are its seeds, from which a rerank finds more."""
    target = RowTable(table.connection, add_class(table.connection, name), name)
    spec = ClassSpec(name, seeds=tuple(record.name for record in records[:_SEEDS]))
    note = f"Its rows were moved here from {table.name!r}. `harvester rerank` looks for more like them."
    fresh = {"previous_rank": None, "confidence": 1.0, "above_cut": True, "mark": None, "row": None, "scores": "{}"}
    rows = [
        record._replace(rank=rank, seed=rank <= _SEEDS, **fresh)  # type: ignore[arg-type]
        for rank, record in enumerate(records, 1)
    ]
    overview = read_overview(table)
    request = Request(spec, replace(overview.request.settings, plugins=()), home=overview.request.home)
    harvest = Harvest(name, spec, [], Stop.NOTHING_NEW, notes=[note])
    put_list(target, HarvestedList(request, harvest, rows, overview.language, ""), 0.0, is_first=True)
    return target


def _drop_if_unused(table: RowTable, undone: Decision) -> None:
    """A class that the move made goes with it, unless it has been harvested or corrected since."""
    sql = """SELECT (SELECT count(*) FROM sessions WHERE class = :class) = 1
        AND NOT EXISTS (SELECT 1 FROM decisions WHERE class = :class)"""
    if undone.action is Action.FOUND and table.execute(sql).fetchone()[0]:
        drop_class(table)
