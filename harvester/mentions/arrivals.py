"""Which run of indexing first brought each name. It follows from the runs of the documents that mention it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Mask, first_rows
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.kb.records import Listing
from harvester.mentions.finding import Member, Spans, find_spellings
from harvester.mentions.quoting import quote_mentions, reading_order
from harvester.model.errors import UsageError
from harvester.model.mentions import Mention

Since = int | str | date  # a run's number, or a day


class Sightings(NamedTuple):
    """The mentions of some rows in one corpus."""

    corpus: Corpus
    spans: Spans

    @property
    def runs(self) -> Ints:
        return self.corpus.get("documents.run", self.corpus.document_at(self.spans.starts))


def corpora_of(index: Index) -> list[Corpus]:
    """The documents and then the logs, where there are any."""
    return [corpus for corpus in (index.documents, index.queries) if corpus.size("tokens")]


def occurring(index: Index, rows: Sequence[Member]) -> Mask:
    """Whether each row is spelled anywhere in the documents or the logs."""
    occurs = np.zeros(len(rows), bool)
    for corpus in corpora_of(index):
        occurs[find_spellings(index, corpus, rows).rows] = True
    return occurs


def latest_run(index: Index) -> int:
    """The last that brought text which is still there; 0 in an empty index."""
    return max((int(corpus.column("documents.run").max()) for corpus in corpora_of(index)), default=0)


def run_of(index: Index, since: Since | None) -> int:
    """The first run that counts as new: the latest, the one of that number, or the first from that day on."""
    began = index.runs()
    if since is None:
        return latest_run(index)
    if isinstance(since, int) or str(since).isdecimal():
        if not 1 <= int(str(since)) <= len(began):
            raise UsageError(f"There is no run {since} of `index`. Give one from 1 to {len(began)}, or a date.")
        return int(str(since))
    try:
        moment = datetime.fromisoformat(str(since)).astimezone(UTC)  # local time, unless it names a zone
    except (ValueError, OverflowError):
        raise UsageError(f"{since!r} is neither the number of a run nor a date such as 2024-03-31.") from None
    later = (run for run, time in enumerate(began, 1) if time and datetime.fromisoformat(time) >= moment)
    return next(later, len(began) + 1)


def first_runs(sightings: Iterable[Sightings], rows: int) -> Ints:
    """Each row's earliest run, or 0 if it is never mentioned."""
    never = np.iinfo(np.int32).max
    runs = np.full(rows, never, np.int32)
    for each in sightings:
        np.minimum.at(runs, each.spans.rows, each.runs)
    return np.where(runs == never, 0, runs)


def known_runs(listing: Listing) -> dict[str, int]:
    """For each row that a harvest found in the text, a run by which it was there.

    A document that is edited counts as new, so the names that only it holds would otherwise seem new too.
    """
    if (history := listing.overview.harvest.history) is None:
        return {}
    return {row.id: history.known_by.get(row.id, history.run) for row in listing.rows if row.hits or row.volume}


def first_mentions(sightings: Iterable[Sightings], runs: Ints) -> Iterator[tuple[int, Mention]]:
    """The first mention of each row in the run that is given for it, if any. A later corpus may give a row again."""
    for each in sightings:
        spans = each.spans.where(each.runs == runs.take(each.spans.rows))
        spans = spans.where(reading_order(each.corpus, spans.starts))
        spans = spans.where(first_rows(spans.rows))
        yield from zip(spans.rows.tolist(), quote_mentions(each.corpus, spans), strict=True)
