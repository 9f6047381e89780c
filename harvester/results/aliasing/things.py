"""Clusters a harvest's names into things, and pools what is believed of each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, sorted_set
from harvester.coref.aliases import cluster_aliases
from harvester.learning import Network, load_networks
from harvester.results.aliasing.conflicts import Conflicts
from harvester.results.aliasing.judging import NETWORKS, judge
from harvester.results.aliasing.pairs import Pair
from harvester.results.aliasing.proposing import Proposal
from harvester.results.aliasing.spellings import appeal, mostly_mean_otherwise, other_numbers, ragged_rows
from harvester.results.aliasing.usage import Usage
from harvester.state.ranked import RankedNames

_LARGEST_TANGLE = 60  # names that chains of likeness join
_LEAST_INFLECTED = 0.05  # the confidence from which a thing's other number is looked for


@dataclass(slots=True)
class Thing:
    name: str
    confidence: float
    rows: list[int]  # in the table; the first is the one that names it
    aliases: list[str] = field(default_factory=list)
    reasons: dict[int, str] = field(default_factory=dict)  # why each row that is an alias was merged


class Things(NamedTuple):
    ranked: RankedNames  # with the names that were found in brackets, and less confidence in pieces of names
    things: list[Thing]
    ambiguous: tuple[str, ...]  # the aliases that mostly mean something else


def find_things(
    ranked: RankedNames,
    rows: Ints,
    marked: Collection[int],
    *,
    merges: bool,
    networks: Mapping[str, Network] | None = None,
) -> Things:
    """The rows that the user has `marked` are never merged with each other, and each keeps its name.

    Without `merges`, only respellings are merged. Cross-validation gives other `networks` than the shipped ones.
    """
    proposal = Proposal(ranked, rows, merges=merges)
    usage = Usage(proposal.ranked, sorted_set(proposal.shorts, proposal.longs))
    affinities, is_convincing, confidence = judge(proposal, usage, networks or load_networks(NETWORKS))
    ranked, linked = replace(proposal.ranked, confidence=confidence), np.flatnonzero(affinities > 0)
    clusters = cluster_aliases(
        ranked.table.names,
        proposal.shorts[linked],
        proposal.longs[linked],
        affinities[linked],
        ranked.state.index.language,
        largest_group=_LARGEST_TANGLE,
        apart=Conflicts(proposal, usage, is_convincing).are_apart,
        distinct=sorted(marked),
    ).tolist()
    links: dict[int, Pair] = {}
    for pair in (proposal.pairs[number] for number in reversed(linked.tolist())):
        if clusters[pair.short] == clusters[pair.long]:
            links[pair.short] = links[pair.long] = pair
    groups: dict[int, list[int]] = defaultdict(list)
    for row in sorted({*rows.tolist(), *links}):
        groups[clusters[row]].append(row)
    things = [_thing(ranked, group, links, marked) for group in groups.values()]
    # In a log, where nothing has a capital, the other "number" of a name is mostly its possessive.
    if merges and ranked.state.index.main is ranked.state.index.documents:
        _add_other_numbers(ranked, [thing for thing in things if thing.confidence >= _LEAST_INFLECTED])
    return Things(ranked, things, _ambiguous(ranked, usage, things))


def _thing(ranked: RankedNames, rows: list[int], links: Mapping[int, Pair], marked: Collection[int]) -> Thing:
    names = ranked.table.names
    if len(rows) == 1:
        return Thing(names[rows[0]], float(ranked.confidence[rows[0]]), rows)
    ragged = ragged_rows(ranked, rows).difference(marked, ranked.state.given.verdicts)
    lead, *others = sorted(rows, key=lambda row: (row not in marked, row in ragged, -appeal(ranked, row), names[row]))
    listed = {names[row]: row for row in others if row not in ragged and names[row] != names[lead]}
    decided = lead in ranked.state.given.verdicts
    confidence = float(ranked.confidence[lead]) if decided else _joint_confidence(ranked, rows)
    reasons = {row: links[row].why(names) for row in listed.values() if row in links}
    return Thing(names[lead], confidence, [lead, *others], list(listed), reasons)


def _joint_confidence(ranked: RankedNames, rows: list[int]) -> float:
    """Evidence that was split among several names adds up, as odds. The sweep's is not split: it sees their ties."""
    confidences = ranked.confidence[rows]
    if confidences.max() > 1 - 1e-9 or ranked.is_swept[rows].any():
        return float(confidences.max())
    odds = (confidences / (1 - confidences)).sum()
    return float(odds / (1 + odds))


def _add_other_numbers(ranked: RankedNames, things: list[Thing]) -> None:
    """Unless that spelling has a row of its own."""
    others = other_numbers(ranked, [row for thing in things for row in (thing.rows[0], *thing.reasons)])
    taken = {name.lower() for name in ranked.table.names}
    for thing in things:
        thing.aliases += [others[row] for row in thing.rows if row in others and others[row].lower() not in taken]


def _ambiguous(ranked: RankedNames, usage: Usage, things: list[Thing]) -> tuple[str, ...]:
    given, names = ranked.state.given.verdicts, ranked.table.names
    pairs = [
        (row, thing.rows[0])
        for thing in things
        for row in thing.reasons
        if row not in given and _is_short_for(ranked, row, thing.rows[0])
    ]
    aliases, leads = np.array(pairs, np.int64).reshape(-1, 2).T
    return tuple(sorted(names[row] for row in aliases[mostly_mean_otherwise(ranked, usage, aliases, leads)].tolist()))


def _is_short_for(ranked: RankedNames, alias: int, name: int) -> bool:
    """It has fewer words, or half the letters."""
    phrases, names = ranked.table.phrases, ranked.table.names
    return len(phrases[alias]) < len(phrases[name]) or 2 * len(names[alias]) <= len(names[name])
