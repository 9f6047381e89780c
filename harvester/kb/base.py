"""The classes of a workspace: find one, or save a harvest as one."""

from __future__ import annotations

import sqlite3
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from harvester.kb.codec import decode_request, encode_evidence, encode_harvest, to_json
from harvester.kb.database import Database
from harvester.kb.decisions import replay
from harvester.kb.identity import assign_ids
from harvester.kb.names import name_key, suggest, tidy
from harvester.kb.records import Changes, Move, Only, Request, Session
from harvester.kb.stored import StoredClass
from harvester.kb.table import Record, RowTable, Selection, join
from harvester.model.errors import WorkspaceError
from harvester.model.harvest import Candidate, Harvest
from harvester.model.request import ClassSpec

MOVES_KEPT = 50


class KnowledgeBase:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)

    def classes(self) -> list[StoredClass]:
        with self.database.transaction() as connection:
            names = connection.execute("SELECT name FROM classes ORDER BY key").fetchall()
        return [StoredClass(self.database, name) for (name,) in names]

    def require(self, name: str) -> StoredClass:
        if stored := self.find(ClassSpec(name)):
            return stored
        names = [each.name for each in self.classes()]
        hint = suggest(name, names) or (f" It has: {', '.join(names)}." if names else " Run `harvester harvest` first.")
        raise WorkspaceError(f"The workspace {self.database.path.parent} has no class {name!r}.{hint}")

    def find(self, spec: ClassSpec) -> StoredClass | None:
        """The class of that name or, where there is no name, the one harvested from the same seeds alone."""
        with self.database.transaction() as connection:
            name = _stored_name(connection, spec)
        return None if name is None else StoredClass(self.database, name)

    def revision(self) -> str:
        """Changes whenever any program writes to the knowledge base, and costs next to nothing to ask for."""
        return str(self.database.path.stat().st_mtime_ns) if self.database.path.exists() else ""

    def sessions(self) -> list[Session]:
        sql = """SELECT number, name, finished, seconds, index_version, candidates, accepted, stop
            FROM sessions JOIN classes USING (class) ORDER BY number"""
        with self.database.transaction() as connection:
            return [Session(*found) for found in connection.execute(sql)]

    def save(
        self, harvest: Harvest, request: Request, *, index_version: str = "", language: str = "en", seconds: float = 0.0
    ) -> StoredClass:
        """Replace the class's list, and apply to it every decision made so far."""
        # Quoting the evidence is the slow part, and is done before other writers are made to wait.
        records = [_record(rank, candidate) for rank, candidate in enumerate(harvest.candidates, 1)]
        with self.database.transaction(write=True) as connection:
            known = _stored_name(connection, request.spec)
            name = known or _add_class(connection, tidy(request.spec.name or harvest.name))
            (number,) = connection.execute("SELECT class FROM classes WHERE name = ?", [name]).fetchone()
            table = RowTable(connection, number, name_key(name))
            changes = _replace_rows(table, records)
            table.execute(
                """UPDATE classes SET request = :request, findings = :findings, changes = :changes,
                    language = :language, passed_over = :passed_over WHERE class = :class""",
                request=to_json(request),
                findings=encode_harvest(replace(harvest, name=name, candidates=[])),
                changes=to_json(changes if known else None),
                language=language,
                passed_over=harvest.passed_over,
            )
            counts = table.counts()
            finished = datetime.now(UTC).isoformat(timespec="seconds")
            connection.execute(
                "INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                [number, finished, round(seconds, 3), index_version, counts.rows, counts.accepted, harvest.stop],
            )
        return StoredClass(self.database, name)


def _stored_name(connection: sqlite3.Connection, spec: ClassSpec) -> str | None:
    if spec.name is not None:
        found = connection.execute("SELECT name FROM classes WHERE key = ?", [name_key(tidy(spec.name))]).fetchone()
        return found[0] if found else None
    for name, request in connection.execute("SELECT name, request FROM classes ORDER BY class").fetchall():
        earlier = decode_request(request).spec
        if earlier.name is None and set(map(name_key, earlier.seeds)) == set(map(name_key, spec.seeds)):
            return str(name)
    return None


def _add_class(connection: sqlite3.Connection, wanted: str) -> str:
    """An inferred name that is taken gets a number, so that new seeds never overwrite another class."""
    taken = {key for (key,) in connection.execute("SELECT key FROM classes")}
    names = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
    name = next(name for name in names if name_key(name) not in taken)
    connection.execute("INSERT INTO classes (key, name) VALUES (?, ?)", [name_key(name), name])
    return name


def _record(rank: int, candidate: Candidate) -> Record:
    name = tidy(candidate.name)
    return Record(
        id="",
        name=name,
        aliases=join(map(tidy, candidate.aliases)),
        found_as=name,
        rank=rank,
        confidence=float(candidate.confidence),
        above_cut=bool(candidate.accepted),
        seed=bool(candidate.seed),
        round=int(candidate.round),
        extractors=join(candidate.extractors),
        scores=to_json({assessor: float(score) for assessor, score in candidate.scores.items()}),
        hits=int(candidate.hits),
        volume=int(candidate.volume),
        page=candidate.page,
        quotes=encode_evidence(candidate.evidence),
    )


def _replace_rows(table: RowTable, records: list[Record]) -> Changes:
    ranks = dict(table.select("id, rank", Selection()))
    before = _members(table)
    table.execute("DELETE FROM rows WHERE class = :class")
    ids = assign_ids(table, [record.spellings for record in records])
    table.insert(
        [record._replace(id=id_, previous_rank=ranks.get(id_)) for record, id_ in zip(records, ids, strict=True)],
        original=True,
    )
    replay(table)
    after = _members(table)
    moves = [
        Move(row_id, name, ranks[row_id], rank)
        for row_id, (name, rank) in after.items()
        if rank and ranks.get(row_id) not in (None, rank)
    ]
    return Changes(
        appeared=tuple(name for row_id, (name, _) in after.items() if row_id not in before),
        vanished=tuple(name for row_id, (name, _) in before.items() if row_id not in after),
        moved=tuple(sorted(moves, key=lambda move: -abs(move.before - move.after))[:MOVES_KEPT]),
    )


def _members(table: RowTable) -> dict[str, tuple[str, int | None]]:
    found = table.select("id, name, rank", Selection(Only.ACCEPTED), "ORDER BY rank, row")
    return {row_id: (name, rank) for row_id, name, rank in found}
