"""Answers questions about the mentions of a saved class."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from harvester.arrays import sorted_set
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.kb.names import tidy, tidy_names
from harvester.kb.records import Listing
from harvester.kb.stored import StoredClass
from harvester.mentions.arrivals import (
    Sightings,
    Since,
    corpora_of,
    first_mentions,
    first_runs,
    known_runs,
    latest_run,
    run_of,
)
from harvester.mentions.counting import count_by
from harvester.mentions.fields import Fields, Grouping
from harvester.mentions.finding import Member, Spans, find_mentions
from harvester.mentions.quoting import quote_mentions, reading_order
from harvester.mentions.reader import Reader
from harvester.model.errors import UsageError, WorkspaceError
from harvester.model.harvest import Evidence
from harvester.model.mentions import CountTable, FirstSeen, MarkedDocument, MentionPage

_NAMED = 10


class MentionFinder:
    """For one state of the index. It remembers the last class's mentions, since paging asks for them again."""

    def __init__(self, index: Index) -> None:
        self.index, self.fields = index, Fields(index)
        self._last: dict[Corpus, tuple[list[Member], Spans]] = {}

    def count(self, stored: StoredClass, grouping: Grouping | None, names: str | Iterable[str] = ()) -> CountTable:
        listing = stored.listing(accepted_only=True)
        members = _accepted(listing)
        wanted = list(dict.fromkeys(_member(stored, name) for name in tidy_names(names))) or members
        table = count_by(self.index.main, wanted, self._spans_of(wanted, members, self.index.main), grouping)
        if not wanted:
            table.notes.append(f"{stored.name!r} has no members to count.")
        if ambiguous := listing.overview.harvest.ambiguous:
            spelled = {spelling for member in wanted for spelling in member.spellings}
            if doubtful := [spelling for spelling in ambiguous if spelling in spelled]:
                table.notes.append(
                    f"These spellings often mean something else, so their counts may be too high: "
                    f"{', '.join(doubtful[:_NAMED])}{' and others' * (len(doubtful) > _NAMED)}."
                )
        return table

    def page(self, stored: StoredClass, name: str, offset: int, limit: int | None) -> MentionPage:
        """In the documents or, if they have none, in the logs."""
        _check_window(offset, limit)
        sightings = self._sightings([_member(stored, name)], _members(stored))
        corpus, spans = next((each for each in sightings if len(each.spans.rows)), sightings[0])
        shown = spans.where(reading_order(corpus, spans.starts)[offset:][:limit])
        documents = len(sorted_set(corpus.get("documents.name", corpus.document_at(spans.starts))))
        return MentionPage(quote_mentions(corpus, shown), len(spans.rows), documents)

    def first_seen(self, stored: StoredClass, name: str) -> FirstSeen | None:
        return next(iter(self._arrivals(stored.listing(), [_member(stored, name)], 1)), None)

    def new_rows(self, stored: StoredClass, since: Since | None, *, everything: bool = False) -> list[FirstSeen]:
        """The members, or all rows, that were first seen in that run of indexing or later."""
        listing = stored.listing(accepted_only=not everything)
        rows = [Member(row.id, tuple(row.spellings)) for row in listing.rows]
        return self._arrivals(listing, rows, run_of(self.index, since))

    def is_behind(self, stored: StoredClass) -> bool:
        history = stored.overview().harvest.history
        return history is not None and history.run < latest_run(self.index)

    def read(
        self, source: str, stored: StoredClass | None, at: Evidence | int | None, offset: int | None, limit: int | None
    ) -> MarkedDocument:
        _check_window(offset or 0, limit)
        for corpus in corpora_of(self.index):
            if len(documents := corpus.documents_of(source)):
                members = _members(stored) if stored else []
                return Reader(corpus, documents, members, self._find(corpus, members)).read(at, offset, limit)
        raise WorkspaceError(
            f"The index has no document {source!r}. If it has moved, harvest the class again to bring its evidence "
            "up to date."
        )

    def _arrivals(self, listing: Listing, wanted: Sequence[Member], earliest: int) -> list[FirstSeen]:
        sightings = self._sightings(wanted, _accepted(listing))
        mentioned_in = first_runs(sightings, len(wanted))
        listed_in = known_runs(listing)
        runs = [min(run, listed_in.get(row.id, run)) for row, run in zip(wanted, mentioned_in.tolist(), strict=True)]
        mentions = dict(first_mentions(reversed(sightings), np.where(np.array(runs) >= earliest, mentioned_in, 0)))
        began = self.index.runs()
        return [
            FirstSeen(wanted[row].id, wanted[row].name, runs[row], began[runs[row] - 1], mentions[row])
            for row in sorted(mentions)
        ]

    def _sightings(self, wanted: Sequence[Member], members: list[Member]) -> list[Sightings]:
        return [Sightings(corpus, self._spans_of(wanted, members, corpus)) for corpus in corpora_of(self.index)]

    def _spans_of(self, wanted: Sequence[Member], members: list[Member], corpus: Corpus) -> Spans:
        """The wanted rows' mentions, but for those within a member's. A row that is no member hides none of those."""
        numbers, accepted = {member: row for row, member in enumerate(wanted)}, set(members)
        spans = self._find(corpus, members).renumbered([numbers.get(member, -1) for member in members])
        if outsiders := [member for member in wanted if member not in accepted]:
            others = find_mentions(self.index, corpus, [*members, *outsiders])
            spans = spans.joined(others.renumbered([*[-1] * len(members), *map(numbers.__getitem__, outsiders)]))
        return spans

    def _find(self, corpus: Corpus, members: list[Member]) -> Spans:
        last = self._last.get(corpus)
        if last is None or last[0] != members:
            last = self._last[corpus] = members, find_mentions(self.index, corpus, members)
        return last[1]


def _accepted(listing: Listing) -> list[Member]:
    return [Member(row.id, tuple(row.spellings)) for row in listing.rows if row.accepted]


def _members(stored: StoredClass) -> list[Member]:
    return _accepted(stored.listing(accepted_only=True))


def _member(stored: StoredClass, name: str) -> Member:
    if not (name := tidy(name)):
        raise UsageError("Give the name to look for.")
    row = stored.find(name)
    return Member(row.id, row.spellings) if row else Member("", (name,))


def _check_window(offset: int, limit: int | None) -> None:
    if offset < 0 or (limit or 0) < 0:
        raise UsageError("The offset and the limit cannot be negative.")
