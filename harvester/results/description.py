"""What a harvest knew of its rows, beyond what they show: every source that found one, and the sweep's views."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from harvester.arrays import Ints, pick
from harvester.model.feedback import Description, Source
from harvester.model.harvest import Candidate
from harvester.state import Support
from harvester.state.findings import NOWHERE
from harvester.state.ranked import RankedNames

_SURE_READING = 0.5
_NAMES_IN_TEXT = 4  # by which an enumeration is shown


def describe(ranked: RankedNames, candidates: Sequence[Candidate]) -> Description:
    table = ranked.table
    rows = {name: row for row, name in reversed(list(enumerate(table.names)))}
    own_rows = np.array([rows.get(candidate.name, -1) for candidate in candidates], np.int64)
    names = {alias: each.name for each in candidates for alias in each.aliases}
    listed = {candidate.name for candidate in candidates}
    sources: dict[str, Source] = {}
    for source in find_sources(ranked, names):
        if earlier := sources.get(source.id):
            sources[source.id] = replace(earlier, names=tuple(dict.fromkeys(earlier.names + source.names)))
        elif not listed.isdisjoint(source.names):
            sources[source.id] = source
    views = ranked.views(pick(table.keys, own_rows)) if ranked.views else {}
    return Description(views, list(sources.values()))


def find_sources(ranked: RankedNames, row_names: Mapping[str, str]) -> Iterator[Source]:
    """Each with all the names that it found. `row_names` gives the name of each alias's row."""
    for support in ranked.supports:
        findings = support.findings
        if not findings.is_source:
            continue
        sure = np.flatnonzero(findings.found.shares > _SURE_READING)
        sure = sure[np.lexsort((findings.found.starts[sure], findings.found.patterns[sure]))]
        patterns, places = np.unique(findings.found.patterns[sure], return_inverse=True)
        ids, texts = findings.identify(patterns), findings.describe(patterns)
        found = zip(places.tolist(), _spellings(ranked, support, sure), strict=True)
        names: dict[str, dict[str, None]] = {}
        for place, own in groupby(found, key=lambda pair: pair[0]):
            names.setdefault(ids[place], {}).update((row_names.get(name, name), None) for _, name in own)
        documents = findings.list_documents(patterns)
        for source_id, place in {source_id: place for place, source_id in enumerate(ids)}.items():
            spelled = tuple(names[source_id])
            text = texts[place] or ", ".join(spelled[:_NAMES_IN_TEXT]) + ", …" * (len(spelled) > _NAMES_IN_TEXT)
            yield Source(source_id, support.kind.name, text, documents[place], spelled)


def _spellings(ranked: RankedNames, support: Support, sightings: Ints) -> list[str]:
    """As the table has each name, or else as it was written there."""
    findings, found = support.findings, support.findings.found.where(sightings)
    rows = np.full(len(support.unpooled), -1)
    rows[~support.unpooled] = support.rows
    rows = rows[sightings]
    placed = (rows < 0) & (found.starts != NOWHERE)
    written = iter(findings.corpus.texts(found.starts[placed], (found.starts + found.lengths)[placed]))
    return [
        ranked.table.names[row] if row >= 0 else next(written) if is_placed else findings.spelled[key].name
        for row, is_placed, key in zip(rows.tolist(), placed.tolist(), found.keys.tolist(), strict=True)
    ]
