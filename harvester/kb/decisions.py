"""A user's decisions.

The ledger is the truth. A new decision is applied on top; a rerun or an undo replays them all on the harvested rows.
"""

from __future__ import annotations

import json
from dataclasses import replace

from harvester.kb.codec import decision_from, to_json
from harvester.kb.edits import apply
from harvester.kb.ledger import Entry, Event, append, parse
from harvester.kb.records import MUTED, TRUSTED, Action, Decision
from harvester.kb.table import RowTable
from harvester.model.feedback import Source, pattern_id


def history(table: RowTable, *actions: Action) -> list[Decision]:
    """Decisions of the given kinds, or of all, oldest first."""
    sql = """SELECT line FROM decisions LEFT JOIN ledger USING (number)
        WHERE class = :class AND action IN (SELECT value FROM json_each(:actions)) ORDER BY number"""
    found = table.execute(sql, actions=to_json(actions or list(Action)))
    return [decision_from(parse(line).detail) for (line,) in found]


def muted_patterns(table: RowTable) -> frozenset[str]:
    latest = {text: step.action for step in history(table, Action.MUTE, Action.UNMUTE) for (text,) in step.subjects}
    return frozenset(text for text, action in latest.items() if action is Action.MUTE)


def decided_sources(table: RowTable) -> list[Source]:
    """Those that are trusted or muted now, each with its state."""
    states = {Action.MUTE: MUTED, Action.TRUST: TRUSTED, Action.UNMUTE: "", Action.UNTRUST: ""}
    latest: dict[str, Source] = {}
    for step in history(table, *states):
        source = step.source or Source(pattern_id(step.subjects[0][0]), "", step.subjects[0][0], "", ())
        latest[source.id] = replace(source, state=states[step.action])
    return [source for source in latest.values() if source.state]


def dropped_labels(table: RowTable) -> frozenset[str]:
    return frozenset(str(step.value) for step in history(table, Action.UNLABEL))


def decided_names(table: RowTable) -> set[str]:
    """The names that the user has marked, merged, split or renamed."""
    steps = history(table, *set(Action) - {Action.CUT, Action.MUTE, Action.UNMUTE})
    parted = {str(step.value) for step in steps if step.action is Action.SPLIT}
    return parted | {subject[0] for step in steps for subject in step.subjects}


def decide(table: RowTable, decision: Decision, *, may_repeat: bool = False) -> None:
    """The same decision twice running is one step, so a command may be repeated when its fate is in doubt."""
    if may_repeat or not is_latest(table, decision):
        enact(table, append(table.connection, table.name, Event.DECISION, json.loads(to_json(decision))))


def is_latest(table: RowTable, decision: Decision) -> bool:
    return (latest := _latest(table)) is not None and decision_from(latest.detail) == decision


def enact(table: RowTable, entry: Entry) -> None:
    """Put an entry of the ledger in force."""
    decision = decision_from(entry.detail)
    sql = "INSERT INTO decisions VALUES (:number, :class, :action)"
    table.execute(sql, number=entry.number, action=decision.action)
    apply(table, decision)


def standing_decision(table: RowTable, number: int) -> Decision | None:
    """The ledger's entry of that number, if it is in force in this class."""
    sql = "SELECT line FROM decisions LEFT JOIN ledger USING (number) WHERE class = :class AND number = :number"
    found = table.execute(sql, number=number).fetchone()
    return decision_from(parse(found[0]).detail) if found else None


def retract_latest(table: RowTable) -> tuple[int, Decision] | None:
    """Returns the decision, and its number in the ledger."""
    if (latest := _latest(table)) is None:
        return None
    retract(table, latest.number)
    return latest.number, decision_from(latest.detail)


def retract(table: RowTable, number: int) -> None:
    append(table.connection, table.name, Event.UNDO, number)
    table.execute("DELETE FROM decisions WHERE number = :number", number=number)
    table.restore()
    replay(table)


def _latest(table: RowTable) -> Entry | None:
    sql = "SELECT line FROM ledger WHERE number = (SELECT max(number) FROM decisions WHERE class = :class)"
    found = table.execute(sql).fetchone()
    return parse(found[0]) if found else None


def replay(table: RowTable) -> None:
    for decision in history(table):
        apply(table, decision)
