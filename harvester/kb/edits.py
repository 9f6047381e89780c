"""What each decision does to the rows.

A decision is about one thing, known by the name and id that its row had. Whatever a later harvest makes of that name,
the row gets both back, and it never shares a row with another thing that the user has decided on.
"""

from __future__ import annotations

from collections.abc import Sequence

from harvester.kb.identity import id_for
from harvester.kb.records import Action, Decision, Subject
from harvester.kb.regrouping import combine, divide, on_own_evidence
from harvester.kb.table import Record, RowTable, join, split
from harvester.text.identity import is_same_name


def apply(table: RowTable, decision: Decision) -> None:
    """Cuts and mutes change no row: they are read from the ledger where they are needed."""
    match decision.action:
        case action if verdict := Action.verdicts().get(action):
            for subject in decision.rows:
                record = _locate(table, subject)
                table.replace([record], [_marked(record, verdict)])
        case Action.MERGE:
            _merge(table, decision.rows, decision.value)
        case Action.RENAME:
            _rename(table, _locate(table, decision.rows[0]), str(decision.value))
        case Action.SPLIT:
            whole = _settle(table, decision.rows[0])
            if decision.value in whole.spellings[1:]:
                table.insert([_detach(table, whole, str(decision.value))])
        case Action.UNALIAS:
            _delete_alias(table, _settle(table, decision.rows[0]), str(decision.value))


def merged_mark(marks: Sequence[str | None]) -> Action:
    """The row named first keeps its verdict, so a rejected duplicate takes no member along. Nor is an accept lost."""
    return Action.ACCEPT if Action.ACCEPT in marks else Action(marks[0] or Action.CLEAR)


def _locate(table: RowTable, subject: Subject) -> Record:
    """The subject's row under its own name and id, for the caller to store."""
    name = subject.name
    record = table.by_name(name)
    if record and record.decided and not _is_subject(table, record, subject):
        record = _detach(table, record, name) if name in record.spellings else None
    record = record or _row_of_aliases(table, subject) or _stand_in(table, subject)
    if not record.decided:
        found_as = name if name in record.spellings else record.found_as
        record = _renamed(record, name)._replace(found_as=found_as)
    if subject.id and record.id != subject.id:
        if other := table.by_id(subject.id):
            table.replace([other], [other._replace(id=id_for(table, other.name))])
        record = record._replace(id=subject.id)
    return record


def _is_subject(table: RowTable, record: Record, subject: Subject) -> bool:
    """Decisions of format 1 have no id, and may know a row by a name that a harvest gave it in between."""
    return record.name in subject.spellings or (
        not subject.id and is_same_name(record.name, subject.name, table.language)
    )


def _row_of_aliases(table: RowTable, subject: Subject) -> Record | None:
    """Where the name is no longer found, a row that holds nothing but its aliases."""
    holders = filter(None, map(table.by_name, subject.spellings[1:]))
    return next((row for row in holders if not row.decided and {*row.spellings} <= {*subject.spellings}), None)


def _stand_in(table: RowTable, subject: Subject) -> Record:
    aliases = [alias for alias in subject.spellings[1:] if not table.by_name(alias)]
    return Record(id_for(table, subject.name), subject.name, join(aliases), subject.name)


def _settle(table: RowTable, subject: Subject) -> Record:
    record = _locate(table, subject)
    table.replace([record], [record])
    return table.by_id(record.id) or record


def _renamed(record: Record, name: str) -> Record:
    return record._replace(name=name, aliases=join(each for each in record.spellings if each != name))


def _marked(record: Record, verdict: object) -> Record:
    confidence = record.confidence if record.rank else float(verdict == Action.ACCEPT)
    return record._replace(mark=None if verdict == Action.CLEAR else str(verdict), confidence=confidence)


def _merge(table: RowTable, subjects: Sequence[Subject], verdict: object) -> None:
    # Read again once all are settled, since settling one may take it out of another.
    ids = dict.fromkeys([_settle(table, subject).id for subject in subjects])
    parts = list(filter(None, map(table.by_id, ids)))
    # Format 1 stored no verdict, and kept the first mark.
    verdict = verdict or next((part.mark for part in parts if part.mark), Action.CLEAR)
    table.replace(parts, [_marked(combine(parts), verdict)])


def _rename(table: RowTable, record: Record, name: str) -> None:
    parts = [record]
    # A later harvest may find the new name, and it is the same thing.
    if (other := table.by_name(name)) and other.row != record.row and name in other.spellings:
        parts.append(other if other.name == name else _detach(table, other, name))
    table.replace(parts, [_renamed(combine(parts), name)])


def _delete_alias(table: RowTable, whole: Record, alias: str) -> None:
    """Wherever a later harvest puts the spelling, it stays out of the list, unless the user has decided on that row."""
    holder = whole if alias in whole.spellings[1:] else table.by_name(alias)
    if holder and alias in holder.spellings and not (holder.name == alias and (holder.decided or holder.seed)):
        table.replace([holder], [divide(holder, [alias])[0]] if holder.aliases else [])


def _detach(table: RowTable, whole: Record, alias: str) -> Record:
    """Take an alias out of a stored row, and return a row for it."""
    # One that the user merged in comes out again as the row it was.
    harvested = table.by_name(alias, original=True)
    was_row = harvested if harvested and harvested.name == alias and whole.name not in harvested.spellings else None
    leaving = {alias, *(was_row.spellings if was_row else ())}
    if not is_same_name(alias, whole.name, table.language):  # unless it is "US" from "us"
        leaving.update(each for each in whole.spellings if is_same_name(each, alias, table.language))
    rest, part = divide(whole, leaving)
    if was_row:
        part = was_row._replace(name=part.name, aliases=part.aliases, row=None)
        # What stays must not keep a rank or counts that it had from the row that leaves.
        origins = {origin.id: origin for name in split(rest.found_as) if (origin := table.by_name(name, original=True))}
        if origins:
            kept = {field: getattr(rest, field) for field in ("id", "name", "aliases", "found_as", "mark", "quotes")}
            rest = combine(list(origins.values()))._replace(**kept)
    else:
        part = on_own_evidence(table, part)
    table.replace([whole], [rest])
    return _renamed(part, alias)._replace(id=id_for(table, alias), found_as=alias)
