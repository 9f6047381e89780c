"""Which rows of a table stand for the same thing. No labels are needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array, triu

from harvester.arrays import Ints, rank_in_run, sum_by
from harvester.coref.name_lists import NameList, NamePairs
from harvester.coref.options import DEFAULT_THRESHOLD, check_threshold
from harvester.coref.record_pairs import RecordPairs
from harvester.coref.similarity import distinct_pairs, number_values
from harvester.model.errors import UsageError
from harvester.text.language import DEFAULT_LANGUAGE, Language, load_language

_ROUNDS = 3  # of resolving the rows and their linked columns in turn
_MOST_LINKED = 8  # values of one entity that count as evidence for each other
# Two linked values are as likely one thing as two where this share of the rarer's entities have the other too.
_SHARED, _LOG_ODDS_PER_SHARE, _IMAGINED_ENTITIES = 0.35, 8, 2


@dataclass(frozen=True, slots=True)
class Resolution:
    clusters: Ints  # for each row, from zero in order of appearance
    linked: dict[int, Ints] = field(default_factory=dict)  # likewise, for the cells of each linked column


def resolve_records(
    columns: Sequence[Sequence[str]],
    *,
    linked: Sequence[int] = (),
    sources: Sequence[str] | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    language: Language | None = None,
) -> Resolution:
    """Cluster a table's rows, given its columns. One column is a list of names.

    `linked` columns name things of another type, such as employers, which are resolved together with the rows. Rows
    with the same entry in `sources` are known to differ. `threshold` is the score, from 0 to 1, at which two records
    are as likely one as two.
    """
    check_threshold(threshold)
    columns = _checked(columns, linked, sources)
    language = language or load_language(DEFAULT_LANGUAGE)
    origins = None if sources is None else number_values(source or row for row, source in enumerate(sources))[0]
    if len(columns) == 1 or not columns[0]:
        listed = NameList(columns[0], language)
        clusters = listed.clusters(listed.likely_pairs(threshold))
        return Resolution(_one_from_each(clusters, origins), dict.fromkeys(linked, clusters))
    pairs = RecordPairs(columns, linked, origins, language)
    clusters = _one_from_each(pairs.clusters(threshold), origins)
    lists = {at: NameList(columns[at], language) for at in linked}
    spelled_alike = {at: listed.likely_pairs() for at, listed in lists.items()}
    things: dict[int, Ints] = {}
    for _ in range(_ROUNDS if linked else 0):
        for at, listed in lists.items():
            evidence = zip(spelled_alike[at], _shared_by_entities(listed, clusters), strict=True)
            things[at] = listed.clusters(NamePairs(*map(np.concatenate, evidence)))
            pairs.link(at, things[at])
        clusters = _one_from_each(pairs.clusters(threshold), origins)
    return Resolution(clusters, things)


def _checked(columns: Sequence[Sequence[str]], linked: Sequence[int], sources: Sequence[str] | None) -> list[list[str]]:
    if not len(columns) or any(isinstance(column, str) for column in columns):
        raise UsageError("Give a list of columns, each a list of strings. For one list of names, give [names].")
    listed = [list(column) for column in (*columns, *(() if sources is None else [sources]))]
    if len(set(map(len, listed))) > 1:
        raise UsageError(f"The columns and sources must be of one length, not {', '.join(map(str, map(len, listed)))}.")
    if not all(isinstance(cell, str) for column in listed[: len(columns)] for cell in column):
        raise UsageError("Every cell must be a string. With pandas, use frame.fillna('').astype(str).")
    if not set(linked) <= set(range(len(columns))):
        raise UsageError(f"`linked` takes positions of columns, from 0 to {len(columns) - 1}.")
    return listed[: len(columns)]


def _shared_by_entities(listed: NameList, clusters: Ints) -> NamePairs:
    """Two values are likely one thing if most entities that have the rarer have the other too.

    One entity is not enough: a person may have had two employers.
    """
    entities, values = distinct_pairs(clusters, listed.items, listed.count)
    kept = rank_in_run(entities) < _MOST_LINKED
    having = csr_array((np.ones(kept.sum()), (entities[kept], values[kept])), (len(clusters), listed.count))
    shared, totals = triu(having.T @ having, 1).tocoo(), sum_by(values, None, listed.count)
    shares = shared.data / (np.minimum(totals[shared.row], totals[shared.col]) + _IMAGINED_ENTITIES)
    return NamePairs(shared.row, shared.col, _LOG_ODDS_PER_SHARE * (shares - _SHARED))


def _one_from_each(clusters: Ints, origins: Ints | None) -> Ints:
    """Split clusters until none holds two rows of one source."""
    if origins is None:
        return clusters
    order = np.lexsort((origins, clusters))
    ranks = np.empty(len(clusters), np.int64)
    ranks[order] = rank_in_run((clusters * len(origins) + origins)[order])
    return number_values(zip(clusters.tolist(), ranks.tolist(), strict=True))[0]
