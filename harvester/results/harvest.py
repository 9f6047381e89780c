"""Turns ranked names into the list that the user gets, in time that grows with the number of rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from math import isnan

import numpy as np

from harvester.arrays import Floats, Ints, sorted_set, sum_by
from harvester.coref.pages import page_identifiers
from harvester.index.spellings import count_mentions
from harvester.model.errors import UsageError
from harvester.model.harvest import Candidate, Harvest, Round, Stop
from harvester.model.request import ClassSpec, Feedback
from harvester.ranking.completeness import estimate_completeness
from harvester.ranking.cut import accept, listed_rows
from harvester.results.absence import short_keys
from harvester.results.aliasing.things import Thing, find_things
from harvester.results.evidence import Quotations
from harvester.results.notes import notes_on_seeds, write_notes
from harvester.results.related import inferred_name, related_classes
from harvester.results.summaries import best_patterns
from harvester.state.ranked import RankedNames
from harvester.text.identity import name_identity
from harvester.workers.garbage import collector_paused

_NEAR_MISSES = 25  # rows below the cut that also get their page
_FOUND_BY = 0.3  # the summed share of a name's sightings from which a kind is said to have found it
_DIGITS = 4


@collector_paused()
def build_harvest(
    ranked: RankedNames, spec: ClassSpec, feedback: Feedback, rounds: Sequence[Round], stop: Stop, *, merges: bool
) -> Harvest:
    state = ranked.state
    if not len(ranked.table) and not state.labels:
        raise UsageError(" ".join([*notes_on_seeds(state, spec), "Give seeds that do, or a class name."]))
    marked = _marked(ranked, feedback)
    rows = sorted_set(shortlist(ranked), np.array(list(marked), np.int64))
    ranked, things, ambiguous = find_things(ranked, rows, marked, merges=merges)
    listing = _Listing(ranked, things)
    given = {listing.things[listing.ranks[row]].name for row, said in state.given.verdicts.items() if said}
    candidates = accept(listing.candidates(), given, down_to=ranked.boundary)
    accepted = sum(row.accepted for row in candidates)
    leading = candidates[: accepted + _NEAR_MISSES]
    for row, page in zip(leading, page_identifiers(state.index, [row.name for row in leading]), strict=True):
        row.page = page

    inferred = inferred_name(ranked)
    labels, subclasses, rivals = related_classes(ranked)
    confidence = np.array([row.confidence for row in candidates])
    beyond = None if ranked.unlisted is None else ranked.unlisted + ranked.confidence[listing.ranks < 0].sum()
    unlisted = np.append(listing.ranks, -1)[ranked.table.rows_of(ranked.proposed)] < 0
    return Harvest(
        name=spec.name or inferred or spec.nickname or ClassSpec(seeds=feedback.accepted).nickname,
        spec=spec,
        candidates=candidates,
        stop=stop,
        rounds=[*rounds[:-1], replace(rounds[-1], accepted=accepted)],
        inferred_name=inferred,
        labels=labels,
        notes=write_notes(ranked, spec, accepted - len(given), len(candidates) - accepted),
        patterns=best_patterns(ranked.supports, ranked.confidence),
        subclasses=subclasses,
        rivals=rivals,
        completeness=estimate_completeness(confidence, accepted, beyond, ranked.openness),
        ambiguous=ambiguous,
        passed_over=short_keys(ranked.proposed[unlisted]).tobytes(),
    )


def shortlist(ranked: RankedNames) -> Ints:
    best = np.lexsort((ranked.table.keys, -ranked.confidence))[: listed_rows(ranked.confidence)]
    return sorted_set(best, np.array(list(ranked.state.given.verdicts), np.int64))


def _marked(ranked: RankedNames, feedback: Feedback) -> set[int]:
    """The rows that the user has accepted, rejected, or told apart from others."""
    given = ranked.state.given
    return {*given.accepted.values(), *given.rejected.values(), *_rows_named(ranked, feedback.distinct)}


def _rows_named(ranked: RankedNames, wanted: Sequence[str]) -> list[int]:
    """One row for each name, so that its other spellings can still merge with it. The exact spelling is preferred."""
    if not wanted:
        return []
    names, language = ranked.table.names, ranked.state.index.language
    rows_of = defaultdict(list)
    for row, name in enumerate(names):
        rows_of[name_identity(name, language)].append(row)
    return [
        max(rows, key=lambda row: (names[row] == name, ranked.confidence[row]))
        for name in wanted
        if (rows := rows_of.get(name_identity(name, language)))
    ]


class _Listing:
    """Things in order of confidence, and what is known of each through any of its names."""

    def __init__(self, ranked: RankedNames, things: Sequence[Thing]) -> None:
        self._ranked = ranked
        keys = ranked.table.keys.tolist()
        self.things = sorted(things, key=lambda thing: (-thing.confidence, keys[thing.rows[0]]))
        self.ranks = np.full(len(keys), -1)  # for each row of the table; aliases share one
        rows = [row for thing in self.things for row in thing.rows]
        self.ranks[rows] = [rank for rank, thing in enumerate(self.things) for _ in thing.rows]

    def best(self, values: Floats) -> Floats:
        """Each thing's highest value, or NaN if none of its names has one."""
        listed, best = self.ranks >= 0, np.full(len(self.things), np.nan)
        np.fmax.at(best, self.ranks[listed], values[listed])
        return best

    def candidates(self) -> list[Candidate]:
        ranked, table = self._ranked, self._ranked.table
        scores = {name: self.best(values).round(_DIGITS).tolist() for name, values in ranked.scores.items()}
        hits, volumes = self._hits().tolist(), self.best(table.volumes).astype(np.int64).tolist()
        seeds = {int(self.ranks[row]) for row in ranked.state.given.seeds.values()}
        rounds, kinds = table.rounds.tolist(), self._kinds()
        reasons = {row: why for thing in self.things for row, why in thing.reasons.items()}
        quotations = Quotations(ranked, self.ranks, reasons)
        return [
            Candidate(
                name=thing.name,
                confidence=round(thing.confidence, _DIGITS),
                accepted=False,
                aliases=tuple(thing.aliases),
                seed=rank in seeds,
                round=min([rounds[row] for row in thing.rows]),
                extractors=kinds[rank],
                scores={name: values[rank] for name, values in scores.items() if not isnan(values[rank])},
                hits=hits[rank],
                volume=volumes[rank],
                load_evidence=partial(quotations.of, rank),
            )
            for rank, thing in enumerate(self.things)
        ]

    def _hits(self) -> Ints:
        """Each thing's mentions, in all its spellings."""
        table, index = self._ranked.table, self._ranked.state.index
        hits = self.best(table.hits).astype(np.int64)
        varied = [rank for rank, thing in enumerate(self.things) if len(thing.rows) > 1 or not thing.name.isalnum()]
        spellings = [[(table.names[row], table.variants[row]) for row in self.things[rank].rows] for rank in varied]
        hits[varied] = np.maximum(hits[varied], count_mentions(index.documents, spellings, index.language))
        return hits

    def _kinds(self) -> list[tuple[str, ...]]:
        """The kinds of pattern that found each thing."""
        supports, count = self._ranked.supports, len(self.things)
        found = np.zeros((count, len(supports)), bool)
        for number, support in enumerate(supports):
            found[:, number] = sum_by(self.ranks[support.rows] + 1, support.shares, count + 1)[1:] > _FOUND_BY
        names = [support.kind.name for support in supports]
        return [tuple(compress(names, row)) for row in found.tolist()]
