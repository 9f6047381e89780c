"""Ids that follow a thing from one harvest to the next, even when its best spelling changes."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence
from hashlib import blake2b
from itertools import count

from harvester.kb.checksums import sealed, unsealed
from harvester.kb.names import name_key
from harvester.kb.table import RowTable


def _mint(class_key: str, name: str, is_taken: Callable[[str], object]) -> str:
    """Made from the names alone, so that two workspaces agree. The letter stops spreadsheets seeing a number."""
    hashes = (blake2b(f"{class_key}\n{name_key(name)}\n{salt}".encode(), digest_size=6) for salt in count())
    return next(row_id for digest in hashes if not is_taken(row_id := f"m{digest.hexdigest()}"))


def assign_ids(table: RowTable, rows: Sequence[Sequence[str]]) -> list[str]:
    """An id for each of a new harvest's rows, given their spellings with the name first."""
    stored = map(unsealed, table.execute("SELECT * FROM identities WHERE class = :class"))
    known = {spelling: (row_id, inherited) for _, spelling, row_id, inherited in stored}
    # Where a row has come apart, the part with the spelling that the id was made for has the best claim to it.
    claims = sorted(
        (known[spelling][1], place > 0, number, known[spelling][0])
        for number, spellings in enumerate(rows)
        for place, spelling in enumerate(spellings)
        if spelling in known
    )
    class_key = name_key(table.name)
    ids = [""] * len(rows)
    taken: set[str] = set()
    for _, _, number, row_id in claims:
        if not ids[number] and row_id not in taken:
            ids[number] = row_id
            taken.add(row_id)
    learned: dict[str, tuple[str, bool]] = {}
    for number, spellings in enumerate(rows):
        if not ids[number]:
            ids[number] = _mint(class_key, spellings[0], taken.__contains__)
            taken.add(ids[number])
            learned[spellings[0]] = ids[number], False
        # A known spelling keeps its own id, and gets it back if it is a row again.
        for spelling in spellings:
            if spelling not in known:
                learned.setdefault(spelling, (ids[number], True))
    table.connection.executemany(
        "INSERT OR REPLACE INTO identities VALUES (?, ?, ?, ?, ?)",
        (sealed([table.number, spelling, *identity]) for spelling, identity in learned.items()),
    )
    return ids


def id_for(table: RowTable, name: str, reserved: Container[str] = ()) -> str:
    """An id for a row that a decision makes: the one that the name had before, if that is free."""

    def is_taken(row_id: str) -> bool:
        return row_id in reserved or table.by_id(row_id) is not None

    sql = "SELECT * FROM identities WHERE class = :class AND spelling = :name AND NOT inherited"
    known = table.execute(sql, name=name).fetchone()
    if known and not is_taken(row_id := unsealed(known)[2]):
        return str(row_id)
    return _mint(name_key(table.name), name, is_taken)


def known_spellings(table: RowTable) -> set[str]:
    """Every spelling that any list of the class has had."""
    return {spelling for (spelling,) in table.execute("SELECT spelling FROM identities WHERE class = :class")}


def forget_ids(table: RowTable, spellings: Iterable[str]) -> None:
    sql = "DELETE FROM identities WHERE class = ? AND spelling = ?"
    table.connection.executemany(sql, ((table.number, spelling) for spelling in spellings))
