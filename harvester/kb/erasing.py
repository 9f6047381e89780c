"""Erases from a class, and from its earlier lists, what it holds of sources that have left the index.

What the user gave or decided on stays: seeds, negatives, the names of corrected rows, and muted or trusted patterns.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from harvester.kb.codec import decode_evidence, encode_evidence
from harvester.kb.decisions import history
from harvester.kb.harvests import put_harvest, read_overview
from harvester.kb.identity import forget_ids, known_spellings
from harvester.kb.ledger import Entry, Event
from harvester.kb.lists import HarvestedList, current_list, earlier_lists, fill, store_earlier
from harvester.kb.records import Changes
from harvester.kb.table import Record, RowTable, join
from harvester.model.feedback import Questions
from harvester.model.harvest import Harvest, RelatedClass

_WORD = re.compile(r"\w+")
_FORGOTTEN_LIST = {"text": "a list that was forgotten", "document": "(forgotten)"}


@dataclass(frozen=True)
class Erasure:
    sources: Collection[str]
    names: frozenset[str]  # that occur nowhere in the index any more

    def without(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in self.names)

    def is_named_in(self, text: str) -> bool:
        words = _WORD.findall(text)
        return any(
            words[at : at + len(name)] == name for at, word in enumerate(words) for name in self._opening.get(word, ())
        )

    @cached_property
    def _opening(self) -> dict[str, list[list[str]]]:
        """The words of each name, under the first of them."""
        found = defaultdict(list)
        for words in filter(None, map(_WORD.findall, self.names)):
            found[words[0]].append(words)
        return found


def cited_sources(table: RowTable) -> set[str]:
    """Every source that the present list or an earlier one quotes, or gives as a row's page."""
    records = [record for each in _lists(table) for record in each.records]
    quoted = {quote.source for record in records for quote in decode_evidence(record.quotes)}
    return quoted | {record.page for record in records if record.page}


def stored_names(table: RowTable) -> set[str]:
    """Every name that a harvest of the class took from the text."""
    names = known_spellings(table)
    for each in _lists(table):
        names.update(_names_in_summary(each.harvest))
    return names


def erase(table: RowTable, erasure: Erasure) -> int:
    """Returns how many members the class has lost."""
    overview = read_overview(table)
    erasure = replace(erasure, names=erasure.names - _spared_names(table, erasure.sources))
    for number, earlier in earlier_lists(table):
        store_earlier(table, number, _erased_list(earlier, erasure))
    new = _erased_list(current_list(table), erasure)
    forget_ids(table, erasure.names)
    fill(table, new.records)
    changes = overview.changes and _erased_changes(overview.changes, erasure)
    put_harvest(table, new.request, new.harvest, changes, new.language, len(new.records))
    return overview.counts.accepted - table.counts().accepted


def decided_source(entry: Entry) -> dict[str, Sequence[str]]:
    """The stored form of the source that an entry of the ledger trusts or mutes. It is empty for any other entry."""
    return (entry.event is Event.DECISION and entry.detail.get("source")) or {}


def erased_entry(entry: Entry, erasure: Erasure) -> Entry:
    """A list keeps its id, so the decision still holds for its copies."""
    if not (source := decided_source(entry)):
        return entry
    source = {**source, "names": list(erasure.without(source["names"]))}
    if source["document"] in erasure.sources:
        source |= _FORGOTTEN_LIST
    return entry._replace(detail={**entry.detail, "source": source})


def _lists(table: RowTable) -> list[HarvestedList]:
    return [current_list(table), *(earlier for _, earlier in earlier_lists(table))]


def _names_in_summary(harvest: Harvest) -> Iterator[str]:
    yield from (*harvest.labels, *harvest.ambiguous, *filter(None, [harvest.inferred_name]))
    for each in harvest.rounds:
        yield from each.leaders
    for related in (*harvest.subclasses, *harvest.rivals):
        yield from (related.name, *related.members)


def _spared_names(table: RowTable, gone: Collection[str]) -> set[str]:
    """Those of the user, those that another source is quoted for, and those of a plug-in, which no text ever held."""
    spared = {table.name}
    for step in history(table):
        spared.update(spelling for subject in step.subjects for spelling in subject)
    for each in _lists(table):
        spec = each.request.spec
        spared.update(spec.seeds, spec.negatives, spec.labels)
        for record in each.records:
            quotes = decode_evidence(record.quotes)
            if record.seed or not (quotes or record.hits or record.volume):
                spared.add(record.name)
            left = "\n".join(quote.text for quote in quotes if quote.source not in gone)
            spared.update(spelling for spelling in record.spellings if spelling in left)
    return spared


def _erased_list(old: HarvestedList, erasure: Erasure) -> HarvestedList:
    records = [new for record in old.records if (new := _erased_record(record, erasure))]
    return replace(old, records=records, harvest=_erased_summary(old.harvest, records, erasure))


def _erased_record(record: Record, erasure: Erasure) -> Record | None:
    """None if nothing else spells it."""
    if not (spellings := erasure.without(record.spellings)):
        return None
    quotes = [
        replace(quote, pattern="") if erasure.is_named_in(quote.pattern) else quote  # as "most like" names members
        for quote in decode_evidence(record.quotes)
        if quote.source not in erasure.sources
    ]
    return record._replace(
        name=spellings[0],
        aliases=join(spellings[1:]),
        found_as=spellings[0],
        quotes=encode_evidence(quotes),
        page=None if record.page in erasure.sources else record.page,
    )


def _erased_summary(harvest: Harvest, records: Sequence[Record], erasure: Erasure) -> Harvest:
    """Patterns and queries are scraps of text too. Nothing says where a query came from, so they all go."""
    quoted = {quote.pattern for record in records for quote in decode_evidence(record.quotes)}
    kept, past, asked = erasure.without, harvest.history, harvest.questions
    sampled = {name: asked.sampled[name] for name in kept(asked.sampled)}
    return replace(
        harvest,
        inferred_name=None if harvest.inferred_name in erasure.names else harvest.inferred_name,
        labels=kept(harvest.labels),
        ambiguous=kept(harvest.ambiguous),
        notes=[note for note in harvest.notes if not erasure.is_named_in(note)],
        patterns=[pattern for pattern in harvest.patterns if pattern.text in quoted],
        rounds=[replace(each, queries=(), leaders=kept(each.leaders)) for each in harvest.rounds],
        subclasses=_erased_classes(harvest.subclasses, erasure),
        rivals=_erased_classes(harvest.rivals, erasure),
        history=past and replace(past, new=kept(past.new), kept=kept(past.kept)),
        questions=Questions(kept(asked.teaching), kept(asked.answered), sampled, kept(asked.skipped)),
    )


def _erased_classes(classes: Sequence[RelatedClass], erasure: Erasure) -> list[RelatedClass]:
    return [replace(each, members=erasure.without(each.members)) for each in classes if each.name not in erasure.names]


def _erased_changes(changes: Changes, erasure: Erasure) -> Changes:
    kept, moved = erasure.without, tuple(move for move in changes.moved if move.name not in erasure.names)
    return Changes(kept(changes.appeared), kept(changes.vanished), moved, kept(changes.new))
