"""Turns the last round's state into a ranked list."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from harvester.arrays import Floats, Ints, max_by, sum_by
from harvester.assessors.redundancy import count_draws
from harvester.coref.pages import page_identifiers
from harvester.loop.absence import short_keys
from harvester.loop.aliases import find_things
from harvester.loop.completeness import estimate_completeness
from harvester.loop.decision import cut
from harvester.loop.evidence import Quotations
from harvester.loop.notes import write_notes
from harvester.loop.search import Search
from harvester.loop.summaries import best_patterns, related_classes
from harvester.model.errors import UsageError
from harvester.model.harvest import Candidate, Harvest, Round, Stop

_ROWS = 1000  # at least; a larger class gets twice its likely size
_NEAR_MISSES = 25  # rows below the cut that also get their page


def build_harvest(search: Search, rounds: list[Round], stop: Stop) -> Harvest:
    inquiry, pool, spec = search.inquiry, search.inquiry.pool, search.spec
    if not len(pool) and not inquiry.labels:
        raise UsageError(" ".join([*write_notes(search, 1, 0), "Give seeds that do, or a class name."]))
    shortlist = np.lexsort((pool.keys, -inquiry.confidence))[: max(_ROWS + 200, int(2 * inquiry.confidence.sum()))]
    shortlist = np.union1d(shortlist, np.array(list(search.fixed), np.int64))
    things = find_things(search, shortlist)
    heads = np.array([thing.rows[0] for thing in things], np.int64)
    confidence = np.array([thing.confidence for thing in things])
    order = np.lexsort((pool.keys[heads], -confidence))
    things, heads, confidence = [things[place] for place in order.tolist()], heads[order], confidence[order]
    ranks = np.full(len(pool), -1)
    for rank, thing in enumerate(things):
        ranks[thing.rows] = rank

    given = {rank for row, said in search.fixed.items() if said and (rank := int(ranks[row])) >= 0}
    accepted = len(given) + cut(confidence[len(given) :])
    listed = np.flatnonzero(ranks >= 0)

    def pooled(values: Floats) -> Floats:
        return max_by(ranks[listed], values[listed].astype(float), len(things))

    shown = {name: pooled(values).round(4).tolist() for name, values in search.columns.items() if "." not in name}
    volume, hits = pooled(pool.volumes), pooled(pool.hits)
    seeds = {int(ranks[row]) for row in search.seeds.values()}
    extractors = _extractors(search, ranks, len(things))
    quotations = Quotations(
        pool, search.supports, ranks, {row: why for thing in things for row, why in thing.reasons.items()}
    )
    candidates = [
        Candidate(
            name=thing.name,
            confidence=round(float(confidence[rank]), 4),
            accepted=rank < accepted,
            aliases=tuple(dict.fromkeys(pool.names[row] for row in thing.rows))[1:],
            seed=rank in seeds,
            round=int(pool.rounds[thing.rows].min()),
            extractors=extractors[rank],
            scores={name: values[rank] for name, values in shown.items()},
            hits=int(hits[rank]),
            volume=int(volume[rank]),
            load_evidence=partial(quotations.of, rank),
        )
        for rank, thing in enumerate(things)
    ]
    leading = candidates[: accepted + _NEAR_MISSES]
    for row, page in zip(leading, page_identifiers(inquiry.index, [row.name for row in leading]), strict=True):
        row.page = page
    inferred = None if inquiry.named_by_user or not inquiry.labels else inquiry.labels[0].plural
    labels, subclasses, rivals = related_classes(search, inquiry.confidence)
    passed_over = np.setdiff1d(short_keys(np.concatenate(search.proposed)), short_keys(pool.keys[listed]))
    return Harvest(
        name=spec.name
        or inferred
        or next(iter(spec.labels), None)
        or ", ".join(sorted(spec.seeds or search.feedback.accepted)[:3]),
        spec=spec,
        candidates=candidates,
        stop=stop,
        rounds=[*rounds[:-1], replace(rounds[-1], accepted=accepted)],
        inferred_name=inferred,
        labels=labels,
        notes=write_notes(search, accepted - len(given), len(things) - accepted),
        patterns=best_patterns(search.supports, inquiry.confidence),
        subclasses=subclasses,
        rivals=rivals,
        completeness=estimate_completeness(confidence, pooled(count_draws(search.supports, len(pool))), accepted),
        passed_over=passed_over.tobytes(),
    )


def _extractors(search: Search, ranks: Ints, count: int) -> list[tuple[str, ...]]:
    kinds = [support.findings.kind for support in search.supports]
    masks = np.zeros(count + 1, np.int64)
    for bit, support in enumerate(search.supports):
        masks |= (sum_by(ranks[support.rows] + 1, support.shares, count + 1) > 0.3) << bit
    named = {mask: tuple(kind for bit, kind in enumerate(kinds) if mask >> bit & 1) for mask in set(masks.tolist())}
    return [named[mask] for mask in masks[1:].tolist()]
