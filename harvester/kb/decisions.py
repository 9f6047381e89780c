"""A user's decisions, and what each does to the rows.

The ledger is the truth. A new decision is applied on top; a rerun or an undo replays them all on the harvested rows.
"""

from __future__ import annotations

from collections.abc import Sequence

from harvester.kb.codec import decision_from, decode_evidence, encode_evidence, plain, to_json
from harvester.kb.identity import id_for
from harvester.kb.ledger import Entry, Event, append, parse
from harvester.kb.names import name_key
from harvester.kb.records import Action, Decision
from harvester.kb.table import Record, RowTable, join, split


def history(table: RowTable, *actions: Action) -> list[Decision]:
    """Decisions of the given kinds, or of all, oldest first."""
    sql = """SELECT line FROM decisions LEFT JOIN ledger USING (number)
        WHERE class = :class AND action IN (SELECT value FROM json_each(:actions)) ORDER BY number"""
    found = table.execute(sql, actions=to_json(actions or list(Action)))
    return [decision_from(parse(line).detail) for (line,) in found]


def muted_patterns(table: RowTable) -> frozenset[str]:
    latest = {text: step.action for step in history(table, Action.MUTE, Action.UNMUTE) for (text,) in step.subjects}
    return frozenset(text for text, action in latest.items() if action is Action.MUTE)


def decide(table: RowTable, decision: Decision) -> None:
    """The same decision twice running is one step, so a command may be repeated when its fate is in doubt."""
    latest = _latest(table)
    if latest is None or decision_from(latest.detail) != decision:
        enact(table, append(table.connection, table.name, Event.DECISION, plain(decision)))


def enact(table: RowTable, entry: Entry) -> None:
    """Put an entry of the ledger in force."""
    decision = decision_from(entry.detail)
    sql = "INSERT INTO decisions VALUES (:number, :class, :action)"
    table.execute(sql, number=entry.number, action=decision.action)
    _apply(table, decision)


def retract_latest(table: RowTable) -> Decision | None:
    if (latest := _latest(table)) is None:
        return None
    append(table.connection, table.name, Event.UNDO, latest.number)
    table.execute("DELETE FROM decisions WHERE number = :number", number=latest.number)
    table.restore()
    replay(table)
    return decision_from(latest.detail)


def _latest(table: RowTable) -> Entry | None:
    sql = "SELECT line FROM ledger WHERE number = (SELECT max(number) FROM decisions WHERE class = :class)"
    found = table.execute(sql).fetchone()
    return parse(found[0]) if found else None


def replay(table: RowTable) -> None:
    for decision in history(table):
        _apply(table, decision)


def _apply(table: RowTable, decision: Decision) -> None:
    """Cuts and mutes change no row: they are read from the ledger where they are needed."""
    match decision.action:
        case Action.ACCEPT | Action.REJECT | Action.CLEAR:
            for spellings in decision.subjects:
                _mark(table, spellings, None if decision.action is Action.CLEAR else decision.action.value)
        case Action.MERGE:
            records = [_locate(table, spellings)[0] for spellings in decision.subjects]
            _merge(table, records, records[0].name)
        case Action.RENAME:
            name = str(decision.value)
            # A later harvest may find the new name as a row of its own, and it is the same thing.
            _merge(table, [_locate(table, decision.subjects[0])[0], *filter(None, [table.by_name(name)])], name)
        case Action.SPLIT:
            _split(table, decision.subjects[0][0], str(decision.value))


def _locate(table: RowTable, spellings: Sequence[str]) -> list[Record]:
    """The rows that now hold what was one row, or else a new one that stands in for it."""
    records: list[Record] = []
    for spelling in spellings:
        if all(spelling not in record.spellings for record in records):
            record = table.by_name(spelling)
            if record and record not in records:
                records.append(record)
    return records or [Record(id_for(table, spellings[0]), spellings[0], join(spellings[1:]), spellings[0])]


def _mark(table: RowTable, spellings: Sequence[str], mark: str | None) -> None:
    for record in _locate(table, spellings):
        confidence = record.confidence if record.rank else float(mark == Action.ACCEPT)
        table.replace([record], [record._replace(mark=mark, confidence=confidence)])


def _combine(parts: Sequence[Record]) -> Record:
    """The best-ranked part, with the counts and the evidence of all."""
    return min(parts, key=lambda part: (part.rank is None, part.rank))._replace(
        seed=any(part.seed for part in parts),
        extractors=join(dict.fromkeys(extractor for part in parts for extractor in split(part.extractors))),
        hits=sum(part.hits for part in parts),
        volume=sum(part.volume for part in parts),
        page=next((part.page for part in parts if part.page), None),
        quotes=encode_evidence(dict.fromkeys(quote for part in parts for quote in decode_evidence(part.quotes))),
    )


def _merge(table: RowTable, records: Sequence[Record], name: str) -> None:
    parts = list({record.id: record for record in records}.values())
    merged = _combine(parts)._replace(
        id=parts[0].id,
        name=name,
        aliases=join(dict.fromkeys(spelling for part in parts for spelling in part.spellings if spelling != name)),
        found_as=join(part.found_as for part in parts),
        mark=next((part.mark for part in parts if part.mark), None),
    )
    table.replace(parts, [merged])


def _split(table: RowTable, name: str, alias: str) -> None:
    whole = table.by_name(alias)
    if whole is None:
        return
    keeper = table.by_name(name)
    as_typed = name_key(name) == name_key(alias)  # "US" from "us"
    harvested = table.by_name(alias, original=True)
    # An alias that the user merged in comes out again as the row it was.
    was_row = harvested if harvested and harvested.name == alias and name not in harvested.spellings else None
    leaving = set(was_row.spellings).intersection(whole.spellings) if was_row else {alias}

    def leaves(spelling: str) -> bool:
        return spelling in leaving or (not as_typed and name_key(spelling) == name_key(alias))

    staying = [spelling for spelling in whole.spellings if not leaves(spelling)]
    if keeper is None or keeper.id != whole.id or not staying:
        # They are apart already, and any mark so far was meant for the other.
        table.replace([whole], [whole._replace(mark=None)])
        return
    quotes = decode_evidence(whole.quotes)
    taken = [quote for quote in quotes if leaves(quote.text[quote.start : quote.end])]
    part = (was_row or whole._replace(seed=False, hits=0, volume=0, page=None, quotes=encode_evidence(taken)))._replace(
        name=alias,
        aliases=join(spelling for spelling in whole.spellings if leaves(spelling) and spelling != alias),
        found_as=alias,
        mark=None,
    )
    gone = {*taken, *decode_evidence(part.quotes)}
    found_as = [found for found in split(whole.found_as) if not leaves(found)] or staying[:1]
    # What stays must not keep a rank or counts that it had from the row that leaves.
    origins = [origin for found in found_as if was_row and (origin := table.by_name(found, original=True))]
    rest = (_combine(origins) if origins else whole)._replace(
        id=whole.id,
        name=staying[0],
        aliases=join(staying[1:]),
        found_as=join(found_as),
        mark=whole.mark,
        quotes=encode_evidence(quote for quote in quotes if quote not in gone),
    )
    table.replace([whole], [rest])
    table.insert([part._replace(id=id_for(table, alias))])
