"""The classes of a workspace: find one, or save a harvest as one."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from harvester.kb.bases import StoredBasis, put_basis
from harvester.kb.checksums import unsealed
from harvester.kb.codec import encode_evidence, to_json
from harvester.kb.database import Database
from harvester.kb.erasing import Erasure, cited_sources, decided_source, erase, erased_entry, stored_names
from harvester.kb.harvests import add_class, class_table, class_tables, read_overview, rename_class
from harvester.kb.ledger import amend, entries
from harvester.kb.lists import HarvestedList, put_list, storable
from harvester.kb.names import name_key, suggest, tidy
from harvester.kb.records import Request, Session
from harvester.kb.sqlite import is_blank
from harvester.kb.stored import FindNew, StoredClass
from harvester.kb.table import Record, RowTable, join
from harvester.model.errors import UsageError, WorkspaceError
from harvester.model.harvest import Candidate, Harvest
from harvester.model.request import ClassSpec


class KnowledgeBase:
    def __init__(self, folder: Path, find_new: FindNew = lambda _: ()) -> None:
        self._find_new = find_new
        self.database = Database(folder)

    def classes(self) -> list[StoredClass]:
        with self.database.transaction() as connection:
            tables = class_tables(connection)
        return [StoredClass(self.database, tables[key].name, self._find_new) for key in sorted(tables)]

    def require(self, name: str) -> StoredClass:
        if stored := self.find(ClassSpec(name)):
            return stored
        names = [each.name for each in self.classes()]
        hint = suggest(name, names) or (f" It has: {', '.join(names)}." if names else " Run `harvester harvest` first.")
        raise WorkspaceError(f"The workspace {self.database.path.parent} has no class {name!r}.{hint}")

    def find(self, spec: ClassSpec) -> StoredClass | None:
        """The class of that name or, where there is no name, the one harvested from the same seeds alone."""
        with self.database.transaction() as connection:
            table = _find(connection, spec)
        return StoredClass(self.database, table.name, self._find_new) if table else None

    def revision(self) -> str:
        """Changes whenever any program writes to the knowledge base, and costs next to nothing to ask for."""
        return self.database.revision()

    def sessions(self) -> list[Session]:
        with self.database.transaction() as connection:
            names = {table.number: table.name for table in class_tables(connection).values()}
            found = map(unsealed, connection.execute("SELECT * FROM sessions ORDER BY number"))
            return [Session(number, names[owner], *facts) for number, owner, *facts in found if owner in names]

    def save(
        self,
        harvest: Harvest,
        request: Request,
        *,
        index_version: str = "",
        language: str = "en",
        seconds: float = 0.0,
        before_save: Callable[[], None] | None = None,
        basis: StoredBasis | None = None,
        into: str | None = None,
        renames: bool = False,
    ) -> StoredClass:
        """Replace the class's list, and apply to it every decision made so far.

        The class is the one that the request names, unless another is to be saved `into`. That one takes the request's
        name if this `renames` it.
        """
        # Quoting the evidence is the slow part, and is done before other writers are made to wait.
        records = [_record(rank, candidate) for rank, candidate in enumerate(harvest.candidates, 1)]
        if before_save:
            before_save()
        with self.database.transaction(write=True) as connection:
            known = class_table(connection, into) if into else _find(connection, request.spec)
            if known and renames and request.spec.name:
                _rename(known, tidy(request.spec.name))
            table = known or _new_class(connection, tidy(request.spec.name or harvest.name))
            put_list(
                table, HarvestedList(request, harvest, records, language, index_version), seconds, is_first=not known
            )
            if basis:
                put_basis(table, basis)
        return StoredClass(self.database, table.name, self._find_new)

    def cited_sources(self) -> set[str]:
        with self.database.transaction() as connection:
            cited = {source for table in class_tables(connection).values() for source in cited_sources(table)}
            return cited | {str(each["document"]) for each in _decided_sources(connection) if each["document"]}

    def stored_names(self) -> set[str]:
        with self.database.transaction() as connection:
            names = {name for table in class_tables(connection).values() for name in stored_names(table)}
            return names | {name for each in _decided_sources(connection) for name in each["names"]}

    def erase(self, erasure: Erasure) -> dict[str, int]:
        """From every list, and from the file's free space. Returns how many members each class has lost."""
        if is_blank(self.database.path):
            return {}
        with self.database.transaction(write=True) as connection:
            # They tell of documents that no row quotes, too. The next rerank makes them again.
            connection.execute("DELETE FROM bases")
            lost = {table.name: erase(table, erasure) for table in class_tables(connection).values()}
            amend(connection, self.database.ledger_file, lambda entry: erased_entry(entry, erasure))
        self.database.compact()
        return lost

    def check_free(self, name: str, owner: str) -> None:
        """Refuse a new name for the class `owner` if another class has it."""
        with self.database.transaction() as connection:
            _check_free(connection, name, owner)


def _decided_sources(connection: sqlite3.Connection) -> list[dict[str, Sequence[str]]]:
    """All that were ever trusted or muted, even in a class since dropped."""
    return list(filter(None, map(decided_source, entries(connection))))


def _check_free(connection: sqlite3.Connection, name: str, owner: str) -> None:
    if (other := class_table(connection, name)) and other.name != owner:
        raise UsageError(f"There is a class {other.name!r} already. Choose another name, or drop that one.")


def _rename(table: RowTable, name: str) -> None:
    _check_free(table.connection, name, table.name)
    if name != table.name:
        rename_class(table, name)


def _find(connection: sqlite3.Connection, spec: ClassSpec) -> RowTable | None:
    if spec.name is not None:
        return class_table(connection, tidy(spec.name))
    for table in class_tables(connection).values():
        earlier = read_overview(table).request.spec
        if earlier.name is None and set(map(name_key, earlier.seeds)) == set(map(name_key, spec.seeds)):
            return table
    return None


def _new_class(connection: sqlite3.Connection, wanted: str) -> RowTable:
    """An inferred name that is taken gets a number, so that new seeds never overwrite another class."""
    taken = class_tables(connection)
    names = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
    name = next(name for name in names if name_key(name) not in taken)
    return RowTable(connection, add_class(connection, name), name)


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
        page=storable(candidate.page),
        quotes=encode_evidence(candidate.evidence),
    )
