"""Turns the last round's state into a ranked list."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from harvester.arrays import Floats, Ints, max_by, sorted_set, sum_by
from harvester.assessors.redundancy import count_draws
from harvester.coref.pages import page_identifiers
from harvester.loop.absence import short_keys
from harvester.loop.aliases import find_things
from harvester.loop.completeness import estimate_completeness
from harvester.loop.decision import cut
from harvester.loop.evidence import Quotations
from harvester.loop.notes import notes_on_seeds, write_notes
from harvester.loop.search import Search
from harvester.loop.summaries import best_patterns, related_classes
from harvester.model.errors import UsageError
from harvester.model.harvest import Candidate, Harvest, Round, Stop
from harvester.workers.garbage import collector_paused

_ROWS = 1000  # at least; a larger class gets twice its likely size
_NEAR_MISSES = 25  # rows below the cut that also get their page


@collector_paused()
def build_harvest(search: Search, rounds: list[Round], stop: Stop) -> Harvest:
    inquiry, pool, spec = search.inquiry, search.inquiry.pool, search.spec
    if not len(pool) and not inquiry.labels:
        raise UsageError(" ".join([*notes_on_seeds(search), "Give seeds that do, or a class name."]))
    shortlist = np.lexsort((pool.keys, -inquiry.confidence))[: max(_ROWS + 200, int(2 * inquiry.confidence.sum()))]
    shortlist = sorted_set(shortlist, np.array(list(search.fixed), np.int64))
    things = find_things(search, shortlist)
    heads = np.array([thing.rows[0] for thing in things], np.int64)
    confidence = np.array([thing.confidence for thing in things])
    order = np.lexsort((pool.keys[heads], -confidence))
    things, heads, confidence = [things[place] for place in order.tolist()], heads[order], confidence[order]
    ranks = np.full(len(pool), -1)
    ranks[[row for thing in things for row in thing.rows]] = [
        rank for rank, thing in enumerate(things) for _ in thing.rows
    ]

    given = {rank for row, said in search.fixed.items() if said and (rank := int(ranks[row])) >= 0}
    accepted = len(given) + cut(confidence[len(given) :])
    listed = np.flatnonzero(ranks >= 0)

    def pooled(values: Floats) -> Floats:
        return max_by(ranks[listed], values[listed].astype(float), len(things))

    shown = [name for name in search.columns if "." not in name]
    scores = np.reshape([pooled(search.columns[name]) for name in shown], (len(shown), len(things))).T.round(4).tolist()
    volume, hits = (pooled(counts).astype(np.int64).tolist() for counts in (pool.volumes, pool.hits))
    rounds_of, rounded = pool.rounds.tolist(), [round(value, 4) for value in confidence.tolist()]
    seeds = {int(ranks[row]) for row in search.seeds.values()}
    extractors = _extractors(search, ranks, len(things))
    quotations = Quotations(
        pool, search.supports, ranks, {row: why for thing in things for row, why in thing.reasons.items()}
    )
    candidates = [
        Candidate(
            name=thing.name,
            confidence=rounded[rank],
            accepted=rank < accepted,
            aliases=tuple(dict.fromkeys([pool.names[row] for row in thing.rows]))[1:],
            seed=rank in seeds,
            round=min([rounds_of[row] for row in thing.rows]),
            extractors=extractors[rank],
            scores=dict(zip(shown, scores[rank], strict=True)),
            hits=hits[rank],
            volume=volume[rank],
            load_evidence=partial(quotations.of, rank),
        )
        for rank, thing in enumerate(things)
    ]
    leading = candidates[: accepted + _NEAR_MISSES]
    for row, page in zip(leading, page_identifiers(inquiry.index, [row.name for row in leading]), strict=True):
        row.page = page
    inferred = None if inquiry.named_by_user or not inquiry.labels else inquiry.labels[0].plural
    labels, subclasses, rivals = related_classes(search, inquiry.confidence)
    proposed = sorted_set(*search.proposed)
    passed_over = short_keys(proposed[np.append(ranks, -1)[pool.rows_of(proposed)] < 0])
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
