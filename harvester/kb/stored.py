"""A saved class: read its list, and correct it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from typing import TypeVar

from harvester.kb.bases import StoredBasis, read_basis, renew_basis
from harvester.kb.codec import decode_evidence
from harvester.kb.database import Database
from harvester.kb.decisions import decide, dropped_labels, history
from harvester.kb.edits import merged_mark
from harvester.kb.evidence import EvidenceReader
from harvester.kb.harvests import class_table, drop_class, read_overview
from harvester.kb.labels import require_label, without_labels
from harvester.kb.lists import rescore_list, restore_list
from harvester.kb.marks import read_feedback, read_standings
from harvester.kb.moves import move_rows, undo_latest
from harvester.kb.names import tidy, tidy_names
from harvester.kb.records import Action, Decision, Listing, Only, Order, Overview, Page, Row, Standings, Subject
from harvester.kb.sources import mute, require_source, source_page, trust
from harvester.kb.subjects import record_of, require_alias, require_record, subject_of, subjects_of, suggest_rows
from harvester.kb.table import RowTable, Selection, split
from harvester.model.errors import UsageError, WorkspaceError
from harvester.model.feedback import Source, SourcePage
from harvester.model.harvest import Evidence, Harvest
from harvester.model.request import Feedback

Choice = TypeVar("Choice", bound=StrEnum)
FindNew = Callable[["StoredClass"], Sequence[str]]  # the ids of the members that the latest run of indexing brought


def _choose(value: str, choices: Iterable[Choice]) -> Choice:
    known = {choice.value: choice for choice in choices}
    if value not in known:
        raise UsageError(f"Unknown choice {value!r}. Choose from: {', '.join(known)}.")
    return known[value]


class StoredClass:
    """Safe to share between threads. Every change is on disk when its method returns, and outlives reruns.

    Wherever a row is asked for by name, any of its spellings will do, and so will its id.
    """

    def __init__(self, database: Database, name: str, find_new: FindNew) -> None:
        self._find_new = find_new
        self._database = database
        self.name = name

    def __repr__(self) -> str:
        return f"<StoredClass {self.name!r}>"

    def overview(self) -> Overview:
        with self._table() as table:
            return _overview(table)

    def rows(
        self,
        *,
        offset: int = 0,
        limit: int | None = None,
        only: str | None = None,
        search: str = "",
        extractor: str = "",
        min_confidence: float = 0.0,
        ids: Iterable[str] | None = None,
        order: str = Order.BEST,
    ) -> Page:
        """One page of the list. `only` and `order` take the values of `Only` and `Order`."""
        _check_page(offset, limit)
        selection = self._selection(only, search, extractor, min_confidence, ids)
        with self._table() as table:
            rows = self._listed(table, selection, _choose(order, Order), offset, limit)
            return Page(rows, table.select("count(*)", selection).fetchone()[0])

    def ids(
        self,
        *,
        only: str | None = None,
        search: str = "",
        extractor: str = "",
        min_confidence: float = 0.0,
        ids: Iterable[str] | None = None,
        order: str = Order.BEST,
    ) -> list[str]:
        """The ids of all that `rows` would list. Unlike offsets, they keep their places while rows are marked."""
        selection = self._selection(only, search, extractor, min_confidence, ids)
        with self._table() as table:
            return table.ids(selection, _choose(order, Order))

    def find_all(self, names: Iterable[str]) -> list[Row]:
        """The rows of those names that have one."""
        with self._table() as table:
            return self._rows_named(table, names)

    def listing(self, *, accepted_only: bool = False, with_evidence: bool = False) -> Listing:
        selection = Selection(Only.ACCEPTED if accepted_only else None)
        with self._table() as table:
            return Listing(_overview(table), table.lines(selection, with_evidence=with_evidence))

    def load(self) -> tuple[Overview, list[Row]]:
        """The overview and every row, read at one moment."""
        with self._table() as table:
            return _overview(table), self._listed(table, Selection())

    def confidences(self) -> list[float]:
        """Every row's confidence in order of rank, for plotting."""
        with self._table() as table:
            return [value for (value,) in table.select("confidence", Selection(), "AND rank ORDER BY rank, row")]

    def own_cut(self) -> float | None:
        """The lowest confidence that the harvest itself accepted, if it accepted anything."""
        with self._table() as table:
            lowest: float | None = table.select("min(confidence)", Selection(), "AND above_cut").fetchone()[0]
            return lowest

    def fixed_rows(self) -> list[tuple[float | None, bool]]:
        """The confidence of each row that no cut moves, or None if it is unranked, and whether it is a member."""
        columns = "CASE WHEN rank THEN confidence END, coalesce(mark = 'accept', above_cut)"
        with self._table() as table:
            found = table.select(columns, Selection(), "AND (mark IS NOT NULL OR seed)")
            return [(confidence, bool(accepted)) for confidence, accepted in found]

    def members_by_round(self) -> dict[int, int]:
        """How many of the members each round first proposed. Those that only the user gave count under 0."""
        with self._table() as table:
            columns = "CASE WHEN rank THEN round ELSE 0 END, count(*)"
            return dict(table.select(columns, Selection(Only.ACCEPTED), "GROUP BY 1 ORDER BY 1"))

    def contributions(self) -> dict[str, int]:
        """How many of the members each extractor proposed, most first."""
        totals: dict[str, int] = {}
        with self._table() as table:
            for names, count in table.select("extractors, count(*)", Selection(Only.ACCEPTED), "GROUP BY 1"):
                for name in split(names):
                    totals[name] = totals.get(name, 0) + count
        return dict(sorted(totals.items(), key=lambda item: (-item[1], item[0])))

    def find(self, name: str) -> Row | None:
        return next(iter(self.find_all([name])), None)

    def evidence(self, name: str) -> list[Evidence]:
        with self._table() as table:
            record = record_of(table, name)
            return decode_evidence(record.quotes) if record else []

    def suggest(self, name: str) -> str:
        """A sentence that offers listed names spelled like `name`, with a leading space; or nothing."""
        with self._table() as table:
            return suggest_rows(table, name)

    def history(self, *, but: Iterable[Action] = ()) -> list[Decision]:
        with self._table() as table:
            return history(table, *set(Action).difference(but))

    def feedback(self) -> Feedback:
        """The decisions that the next harvest learns from."""
        with self._table() as table:
            return read_feedback(table)

    def standings(self) -> Standings:
        with self._table() as table:
            return read_standings(table)

    def basis(self) -> StoredBasis | None:
        with self._table() as table:
            return read_basis(table, read_overview(table).harvest.basis_key)

    def rescore(self, score: Callable[[Harvest], Harvest], basis_key: str) -> bool:
        """Put the harvested rows in a new order. Nothing is done if they are no longer those of that basis."""
        started = time.perf_counter()
        with self._table(write=True) as table:
            harvest = read_overview(table).harvest
            if harvest.basis_key != basis_key:
                return False
            rescore_list(table, lambda rows: score(replace(harvest, candidates=rows)), started)
            return True

    def sources(
        self, *, search: str = "", kind: str = "", row: str = "", offset: int = 0, limit: int | None = None
    ) -> SourcePage:
        """One page of the lists, wrappers, rules and templates that found any row, or that found this `row`."""
        _check_page(offset, limit)
        with self._table() as table:
            return source_page(table, tidy(search), tidy(kind), tidy(row), offset, limit)

    def source(self, source: str) -> Source:
        """One source, by its id or its text. `find_all(source.names)` gives its rows."""
        with self._table() as table:
            return require_source(table, source)

    def marks_of(self, names: Iterable[str]) -> dict[str, str]:
        """The verdict on each of these names that is a marked row's."""
        with self._table() as table:
            return {name: record.mark for name in names if (record := record_of(table, name)) and record.mark}

    def mark(self, names: str | Iterable[str], verdict: str) -> list[Row]:
        """Mark rows "accept" or "reject", or "clear" their marks. A name that is not listed gets a row."""
        action = _choose(verdict, (Action.ACCEPT, Action.REJECT, Action.CLEAR))
        if not (wanted := tidy_names(names)):
            raise UsageError("Give at least one name to mark.")
        with self._table(write=True) as table:
            decide(table, Decision.about(action, subjects_of(table, wanted, must_exist=action is Action.CLEAR)))
            return self._rows_named(table, wanted)

    def merge(self, name: str, others: str | Iterable[str]) -> Row:
        """Make the other rows aliases of the first, which keeps its verdict unless you accepted one of them."""
        with self._table(write=True) as table:
            records = list(dict.fromkeys(require_record(table, each) for each in (name, *tidy_names(others))))
            if len(records) < 2:
                raise UsageError(f"These are one row already, {records[0].name!r}. Name two different rows.")
            verdict = merged_mark([record.mark for record in records])
            decide(table, Decision.about(Action.MERGE, list(map(subject_of, records)), verdict.value))
            return self._rows_named(table, [records[0].id])[0]

    def split(self, alias: str) -> list[Row]:
        """Give an alias a row of its own. Returns the old row and the new."""
        with self._table(write=True) as table:
            whole, spelling = require_alias(table, tidy(alias))
            decide(table, Decision.about(Action.SPLIT, [Subject((whole.name,), whole.id)], spelling))
            return self._rows_named(table, [whole.id, spelling])

    def unalias(self, alias: str) -> Row:
        """Delete an alias, with its quotations. Returns the row that had it."""
        with self._table(write=True) as table:
            whole, spelling = require_alias(table, tidy(alias))
            decide(table, Decision.about(Action.UNALIAS, [Subject((whole.name,), whole.id)], spelling))
            return self._rows_named(table, [whole.id])[0]

    def unlabel(self, label: str) -> str:
        """Drop the inferred name, another label, a subclass or a rival. Returns it as it was spelled."""
        with self._table(write=True) as table:
            label = require_label(_overview(table).harvest, tidy(label))
            decide(table, Decision(Action.UNLABEL, value=label))
            return label

    def rename(self, name: str, new_name: str) -> Row:
        """Change a row's name. The old one stays as an alias."""
        if not (new_name := tidy(new_name)):
            raise UsageError("The new name is empty.")
        with self._table(write=True) as table:
            record = require_record(table, name)
            if any(other.id != record.id for other in self._rows_named(table, [new_name])):
                raise UsageError(f"{new_name!r} is another row already. Merge the two, or choose another name.")
            decide(table, Decision.about(Action.RENAME, [subject_of(record)], new_name))
            return self._rows_named(table, [record.id])[0]

    def cut(self, confidence: float | None) -> None:
        """Accept the unmarked rows with at least this confidence. None brings back the harvest's own cut."""
        if confidence is not None and not 0 <= confidence <= 1:
            raise UsageError(f"A cut is a confidence from 0 to 1, not {confidence}.")
        with self._table(write=True) as table:
            decide(table, Decision(Action.CUT, value=None if confidence is None else float(confidence)))

    def move(self, names: str | Iterable[str], to: str) -> StoredClass:
        """Reject rows here and accept them in another class, which is made if it is new. It is one step to undo."""
        if not (wanted := tidy_names(names)) or not tidy(to):
            raise UsageError("Give at least one row to move, and the class to move it to.")
        with self._table(write=True) as table:
            records = list({record.id: record for record in (require_record(table, name) for name in wanted)}.values())
            return StoredClass(self._database, move_rows(table, records, tidy(to)).name, self._find_new)

    def mute(self, pattern: str, *, muted: bool = True) -> None:
        """Switch a source off, or on again, for later harvests. Give its text or its id."""
        with self._table(write=True) as table:
            mute(table, require_source(table, pattern), muted=muted)

    def trust(self, source: str | Source, *, trusted: bool = True) -> None:
        """Accept the unmarked names that a source has found, and those that it finds later; or take that back."""
        with self._table(write=True) as table:
            trust(table, require_source(table, source) if isinstance(source, str) else source, trusted=trusted)

    def undo(self) -> Decision:
        """Take back the latest decision, and return it."""
        with self._table(write=True) as table:
            if (decision := undo_latest(table)) is None:
                raise WorkspaceError(
                    f"There is nothing to undo in {self.name!r}. To go back on a harvest, use `restore`."
                )
            return decision

    def restore(self, steps: int = 1) -> None:
        """Bring back the list, seeds and settings from before the latest harvest, rerank or restore.

        Your decisions all stay. More `steps` go further back.
        """
        with self._table(write=True) as table:
            restore_list(table, steps)
            renew_basis(table, read_overview(table).harvest.basis_key)

    def delete(self) -> None:
        """Remove the class with its marks and sessions. This cannot be undone."""
        with self._table(write=True) as table:
            drop_class(table)

    def _selection(
        self, only: str | None, search: str, extractor: str, min_confidence: float, ids: Iterable[str] | None
    ) -> Selection:
        kind, among = _choose(only, Only) if only else None, None if ids is None else list(ids)
        if kind is Only.NEW:
            new = set(self._find_new(self))
            among = list(new if among is None else new.intersection(among))
        return Selection(kind, tidy(search), tidy(extractor), min_confidence, among)

    @contextmanager
    def _table(self, *, write: bool = False) -> Iterator[RowTable]:
        with self._database.transaction(write=write) as connection:
            if not (table := class_table(connection, self.name)):
                raise WorkspaceError(f"The class {self.name!r} was deleted. Harvest it again.")
            yield table

    def _listed(
        self,
        table: RowTable,
        selection: Selection,
        order: Order = Order.BEST,
        offset: int = 0,
        limit: int | None = None,
    ) -> list[Row]:
        reader = EvidenceReader(self._table, self._database.revision)
        rows = table.rows(selection, reader.of, order, offset, limit)
        reader.ids = [row.id for row in rows]
        return rows

    def _rows_named(self, table: RowTable, names: Iterable[str]) -> list[Row]:
        ids = list(dict.fromkeys(record.id for name in names if (record := record_of(table, name))))
        rows = {row.id: row for row in self._listed(table, Selection(ids=ids))}
        return [rows[row_id] for row_id in ids if row_id in rows]


def _check_page(offset: int, limit: int | None) -> None:
    if offset < 0 or (limit or 0) < 0:
        raise UsageError("The offset and the limit cannot be negative.")


def _overview(table: RowTable) -> Overview:
    return without_labels(read_overview(table), dropped_labels(table))
