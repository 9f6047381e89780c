"""Finds the rows that a user names, by any spelling or by id."""

from __future__ import annotations

from collections.abc import Iterable

from harvester.kb.identity import id_for
from harvester.kb.names import suggest, tidy
from harvester.kb.records import Subject
from harvester.kb.table import Record, RowTable, Selection
from harvester.model.errors import UsageError, WorkspaceError
from harvester.text.identity import closest_spellings, name_identity


def record_of(table: RowTable, name: str) -> Record | None:
    return table.by_id(tidy(name)) or table.by_name(tidy(name))


def subject_of(record: Record) -> Subject:
    return Subject(record.spellings, record.id)


def subjects_of(table: RowTable, names: Iterable[str], *, must_exist: bool) -> list[Subject]:
    """Each row once, with a new one for a name that has none."""
    subjects: dict[str, Subject] = {}
    new_ids: set[str] = set()
    for name in names:
        if record := require_record(table, name) if must_exist else record_of(table, name):
            subjects.setdefault(record.id, subject_of(record))
        elif (identity := name_identity(name, table.language)) not in subjects:
            subjects[identity] = Subject((name,), id_for(table, name, new_ids))
            new_ids.add(subjects[identity].id)
    return list(subjects.values())


def require_record(table: RowTable, name: str) -> Record:
    record = record_of(table, name)
    if record is None or not (record.rank or record.mark):
        raise WorkspaceError(
            f"No row is named {name!r}.{suggest_rows(table, name)} `harvester show --search` finds rows."
        )
    return record


def require_alias(table: RowTable, alias: str) -> tuple[Record, str]:
    """The row that has an alias, and how it spells it."""
    whole = require_record(table, alias)
    spelling = next(iter(closest_spellings(alias, whole.spellings, table.language)), whole.name)
    if spelling == whole.name:
        choices = ", ".join(whole.spellings[1:]) or "none"
        raise UsageError(f"{whole.name!r} is the row's own name. Give one of its aliases (it has {choices}).")
    return whole, spelling


def suggest_rows(table: RowTable, name: str) -> str:
    return suggest(name, (listed for (listed,) in table.select("name", Selection(), "AND rank ORDER BY rank")))
