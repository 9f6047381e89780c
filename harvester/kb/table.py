"""One class's rows, within one transaction."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from harvester.kb.checksums import sealed, unsealed
from harvester.kb.ledger import parse
from harvester.kb.names import name_key
from harvester.kb.records import Action, Counts, Line, Only, Order, Row
from harvester.model.harvest import Evidence
from harvester.text.folding import fold_word
from harvester.text.identity import closest_spellings, search_key
from harvester.text.language import DEFAULT_LANGUAGE, Language, load_language

# A decision about a name that the latest harvest lacks is kept in a row with no rank, shown only once it is marked.
_LISTED = "class = :class AND NOT hidden AND (rank IS NOT NULL OR mark IS NOT NULL)"
_ACCEPTED = """CASE WHEN mark IS NOT NULL THEN mark = 'accept' WHEN :cut IS NULL OR seed THEN above_cut
    ELSE confidence >= :cut END"""
_FILTERS = {
    Only.ACCEPTED: _ACCEPTED,
    Only.UNACCEPTED: f"NOT {_ACCEPTED}",
    Only.REJECTED: "mark = 'reject'",
    Only.MARKED: "mark IS NOT NULL",
    Only.UNMARKED: "mark IS NULL",
    Only.NEW: _ACCEPTED,  # and among `ids`, which only the index can tell
}
_NO_LIMIT = 2**62
_BY_RANK = "rank IS NULL, rank, row"
_ORDERS = {
    Order.BEST: f"{_ACCEPTED} DESC, mark IS 'reject', {_BY_RANK}",
    Order.RANK: _BY_RANK,
    Order.NAME: f"folded(name), {_BY_RANK}",
    Order.VOLUME: f"volume DESC, {_BY_RANK}",
}
# A row that is spelled as the search leads, and then those that begin with it.
_CLOSENESS = """(SELECT max((key = :search) + (instr(key, :search) = 1)) FROM spellings
    WHERE spellings.row = rows.row) DESC"""


def join(names: Iterable[str]) -> str:
    """Names hold no line breaks, and lines split several times faster than JSON parses."""
    return "\n".join(names)


def split(text: str) -> tuple[str, ...]:
    return tuple(text.split("\n")) if text else ()


class Record(NamedTuple):
    """A row as it is stored."""

    id: str
    name: str
    aliases: str
    found_as: str  # the names under which harvests know it, whatever the user renamed or merged
    rank: int | None = None
    previous_rank: int | None = None
    confidence: float = 0.0
    above_cut: bool = False  # the harvest's own verdict
    mark: str | None = None
    seed: bool = False
    round: int = 0
    extractors: str = ""
    scores: str = "{}"
    hits: int = 0
    volume: int = 0
    page: str | None = None
    quotes: str = "[]"
    row: int | None = None  # None until it is stored
    decided: bool = False  # a decision has made or changed it

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, *split(self.aliases))


_ROW_COLUMNS = Record._fields[:-3]
SEALED_COLUMNS = f"class, original, {', '.join(_ROW_COLUMNS)}, rows.checksum"
_QUOTES = "(SELECT quotes FROM evidence WHERE row = rows.row), (SELECT checksum FROM evidence WHERE row = rows.row)"
_SEAL_END = len(_ROW_COLUMNS) + 3


def _record(found: Sequence[Any], *, quoted: bool = True) -> Record:
    """From the sealed columns and then, if it is `quoted`, the quotations' two. The row's number comes last."""
    quotes = unsealed(found[_SEAL_END : _SEAL_END + 2])[0] if quoted else "[]"
    _, original, *values = unsealed(found[:_SEAL_END])
    return Record._make((*values, quotes, found[-1], not original))


class Selection(NamedTuple):
    """Which rows to list."""

    only: Only | None = None
    search: str = ""
    extractor: str = ""
    min_confidence: float = 0.0
    ids: Sequence[str] | None = None

    def where(self) -> tuple[str, dict[str, Any]]:
        clauses = [_LISTED, "confidence >= :least"]
        if self.only:
            clauses.append(_FILTERS[self.only])
        if self.search:
            clauses.append("EXISTS (SELECT 1 FROM spellings WHERE spellings.row = rows.row AND instr(key, :search))")
        if self.extractor:
            clauses.append("instr(char(10) || extractors || char(10), :extractor)")
        if self.ids is not None:
            clauses.append("id IN (SELECT value FROM json_each(:ids))")
        values = {
            "least": self.min_confidence,
            "search": name_key(self.search),
            "extractor": f"\n{self.extractor}\n",
            "ids": json.dumps(self.ids),
        }
        return " AND ".join(clauses), values


class RowTable:
    def __init__(self, connection: sqlite3.Connection, number: int, name: str) -> None:
        self.connection = connection
        self.number = number
        self.name = name

    @cached_property
    def language(self) -> Language:
        """It says which spellings are one name."""
        if (found := self.execute("SELECT * FROM harvests WHERE class = :class").fetchone()) is None:
            return load_language(DEFAULT_LANGUAGE)
        _, _, _, _, code, *_ = unsealed(found)
        return load_language(code)

    def execute(self, sql: str, **values: Any) -> sqlite3.Cursor:
        """Run `sql`, in which `:class` is this class."""
        return self.connection.execute(sql, {"class": self.number, **values})

    def cut(self) -> float | None:
        sql = """SELECT line FROM decisions LEFT JOIN ledger USING (number)
            WHERE class = :class AND action = :action ORDER BY number DESC LIMIT 1"""
        latest = self.execute(sql, action=Action.CUT).fetchone()
        return parse(latest[0]).detail["value"] if latest else None

    def counts(self) -> Counts:
        sql = f"SELECT count(*), coalesce(sum({_ACCEPTED}), 0), count(mark) FROM rows WHERE {_LISTED}"
        return Counts(*self.execute(sql, cut=self.cut()).fetchone())

    def select(self, columns: str, selection: Selection, tail: str = "", **values: Any) -> sqlite3.Cursor:
        where, bound = selection.where()
        return self.execute(f"SELECT {columns} FROM rows WHERE {where} {tail}", cut=self.cut(), **bound, **values)

    def rows(
        self,
        selection: Selection,
        load_evidence: Callable[[str], Sequence[Evidence]],
        order: Order = Order.BEST,
        offset: int = 0,
        limit: int | None = None,
    ) -> list[Row]:
        found = self.records(
            selection,
            f"{self._ordering(selection, order)} LIMIT :limit OFFSET :offset",
            limit=_NO_LIMIT if limit is None else min(limit, _NO_LIMIT),
            offset=min(offset, _NO_LIMIT),
        )
        all_scores = json.loads(f"[{','.join(r.scores for r, _ in found)}]")  # one parse is far quicker than many
        return [
            Row(r.name, r.confidence, accepted, split(r.aliases), bool(r.seed), r.round, split(r.extractors), scores,
                r.hits, r.volume, r.page, partial(load_evidence, r.id), r.id, r.rank, r.previous_rank, r.mark)
            for (r, accepted), scores in zip(found, all_scores, strict=True)
        ]  # fmt: skip

    def lines(self, selection: Selection, *, with_evidence: bool) -> list[Line]:
        # The order is read apart, so that SQLite does not drag all the evidence through its sort.
        place = {row_id: place for place, row_id in enumerate(self.ids(selection, Order.BEST))}
        found = sorted(self.records(selection, quoted=with_evidence), key=lambda each: place.get(each[0].id, 0))
        return [
            Line(r.id, r.name, r.aliases, r.confidence, accepted, r.mark, r.seed, r.hits, r.volume, r.page, r.scores,
                 r.quotes)
            for r, accepted in found
        ]  # fmt: skip

    def records(
        self, selection: Selection, tail: str = "", *, quoted: bool = False, **values: Any
    ) -> list[tuple[Record, bool]]:
        """Rows that have passed their checksums, and whether each is accepted."""
        found = self.select(f"{SEALED_COLUMNS}, {f'{_QUOTES},' * quoted} {_ACCEPTED}, row", selection, tail, **values)
        return [(_record(each, quoted=quoted), bool(each[-2])) for each in found]

    def ids(self, selection: Selection, order: Order) -> list[str]:
        return [row_id for (row_id,) in self.select("id", selection, self._ordering(selection, order))]

    def _ordering(self, selection: Selection, order: Order) -> str:
        if order is Order.NAME:  # SQLite's own NOCASE sorts accented letters after z
            self.connection.create_function("folded", 1, fold_word, deterministic=True)
        return f"ORDER BY {_CLOSENESS}, {_ORDERS[order]}" if selection.search else f"ORDER BY {_ORDERS[order]}"

    def by_id(self, row_id: str) -> Record | None:
        sql = f"SELECT {SEALED_COLUMNS}, {_QUOTES}, row FROM rows WHERE class = :class AND id = :id AND NOT hidden"
        found = self.execute(sql, id=row_id).fetchone()
        return _record(found) if found else None

    def by_name(self, name: str, *, original: bool = False) -> Record | None:
        """The row that `name` spells, as it is now or as it was harvested. The closest spelling wins."""
        sql = f"""SELECT {SEALED_COLUMNS}, {_QUOTES}, row FROM spellings CROSS JOIN rows USING (row)
            WHERE key = :key AND class = :class AND {"original" if original else "NOT hidden"} ORDER BY {_BY_RANK}"""
        records = [_record(found) for found in self.execute(sql, key=search_key(name, self.language))]
        closest = set(closest_spellings(name, (each for row in records for each in row.spellings), self.language))
        holders = (record for record in records if closest.intersection(record.spellings))
        return min(holders, key=lambda record: record.name not in closest, default=None)

    def originals(self) -> list[Record]:
        """The rows as they were harvested."""
        sql = f"SELECT {SEALED_COLUMNS}, {_QUOTES}, row FROM rows WHERE class = :class AND original ORDER BY rank, row"
        return list(map(_record, self.execute(sql)))

    def insert(self, records: Sequence[Record], *, original: bool = False) -> None:
        first = self.execute("SELECT coalesce(max(row), 0) + 1 FROM rows").fetchone()[0]
        numbered = list(enumerate(records, first))
        self.connection.executemany(
            f"INSERT INTO rows VALUES (?, 0{', ?' * _SEAL_END})",
            ((row, *sealed((self.number, original, *record[: len(_ROW_COLUMNS)]))) for row, record in numbered),
        )
        self.connection.executemany(
            "INSERT INTO evidence VALUES (?, ?, ?)", ((row, *sealed([record.quotes])) for row, record in numbered)
        )
        self.connection.executemany(
            "INSERT OR IGNORE INTO spellings VALUES (?, ?)",
            ((row, key) for row, record in numbered for key in self._keys(record)),
        )

    def rescore(self, originals: Sequence[Record]) -> None:
        """Give harvested rows, which must have their `row`, a new rank, confidence, verdict and page."""
        sql = "UPDATE rows SET rank = ?, previous_rank = ?, confidence = ?, above_cut = ?, page = ?, checksum = ?"
        checksums = (sealed((self.number, True, *each[: len(_ROW_COLUMNS)]))[-1] for each in originals)
        self.connection.executemany(
            f"{sql} WHERE row = ?",
            (
                (each.rank, each.previous_rank, each.confidence, each.above_cut, each.page, checksum, each.row)
                for each, checksum in zip(originals, checksums, strict=True)
            ),
        )

    def _keys(self, record: Record) -> set[str]:
        """A search looks for part of a name's letters, and a look-up for the whole name."""
        return {key for each in record.spellings for key in (name_key(each), search_key(each, self.language))}

    def replace(self, old: Iterable[Record], new: Sequence[Record]) -> None:
        for record in old:
            self.execute("UPDATE rows SET hidden = 1 WHERE row = :row", row=record.row)
            self.execute("DELETE FROM rows WHERE row = :row AND NOT original", row=record.row)
        self.insert(new)

    def restore(self) -> None:
        """Go back to the rows as they were harvested."""
        self.execute("DELETE FROM rows WHERE class = :class AND NOT original")
        self.execute("UPDATE rows SET hidden = 0 WHERE class = :class AND hidden")
