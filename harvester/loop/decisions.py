"""Brings the user's decisions about sources, and the names that they added, into a harvest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harvester.arrays import Ints, Mask, mask_of, sum_by
from harvester.extractors.wrappers import WRAPPER, bracketed_anywhere
from harvester.loop.seeds import look_up
from harvester.model.feedback import Source
from harvester.model.request import Feedback
from harvester.results.description import find_sources
from harvester.state import Findings, State
from harvester.state.ranked import RankedNames
from harvester.state.table import NameTable
from harvester.text.tokens import name_phrase, phrase_keys, phrase_keys_of

_SAME_LIST = 0.6  # the share of the names of each that the other has
_LEFT_TO_MUTED = 0.1  # of the confidence of a name that no other source found
_SURE_READING = 0.5


def without_muted_lists(state: State, findings: Findings, muted: Sequence[Source]) -> Findings:
    """A muted list takes its copies along, and whatever finds the same names on its page, so it survives edits too."""
    if not muted or findings.documents is None or not findings.is_source:
        return findings
    found, count = findings.found, len(findings.sizes)
    is_muted = np.isin(findings.identify(np.arange(count)), [source.id for source in muted])
    keys, sizes = phrase_keys_of(findings.keys), sum_by(found.patterns, found.shares, count)
    for source in muted:
        own = phrase_keys([name_phrase(name, state.index.language) for name in source.names])
        shared = sum_by(found.patterns, found.shares * np.isin(keys, own), count)
        for pattern in np.flatnonzero(shared >= _SAME_LIST * np.maximum(sizes, len(own))).tolist():
            is_muted[pattern] |= findings.corpus.source(int(findings.documents[pattern])) == source.document
    return replace(findings, found=found.where(~is_muted[found.patterns])) if is_muted.any() else findings


def with_decisions(ranked: RankedNames, feedback: Feedback) -> RankedNames:
    """Each name that the user wants gets a row if it occurs, and the sources that they decided on have their say."""
    ranked, _ = _with_rows(ranked, feedback.sought)
    ranked, trusted = _with_rows(ranked, _trusted_names(ranked, feedback.trusted))
    confidence = ranked.confidence.copy()
    confidence[_only_muted(ranked, feedback.muted_sources)] *= _LEFT_TO_MUTED
    confidence[trusted] = 1
    given = list(ranked.state.given.verdicts)
    confidence[given] = ranked.confidence[given]
    return replace(ranked, confidence=confidence)


def _with_rows(ranked: RankedNames, names: Sequence[str]) -> tuple[RankedNames, Ints]:
    """Also returns the rows of those that occur."""
    known = {name: row for row, name in enumerate(ranked.table.names)} if names else {}
    rows = np.array([known[name] for name in names if name in known], np.int64)
    state = ranked.state
    typed, phrases, _, variants = look_up(state.index, [name for name in names if name not in known], exactly=True)
    if not typed:
        return ranked, rows
    table = NameTable.of(state.index, phrases, typed, variants, state.round - 1)
    new = np.unique(table.keys, return_index=True)[1]
    new = new[~ranked.table.holds(table.keys[new])].tolist()
    if new:
        columns = [phrases[n] for n in new], [typed[n] for n in new], variants[new]
        ranked = ranked.extended(NameTable.of(state.index, *columns, state.round - 1))
    found = ranked.table.rows_of(table.keys, capitalised=True)
    return ranked, np.append(rows, found[found >= 0])


def _trusted_names(ranked: RankedNames, trusted: Sequence[Source]) -> list[str]:
    """All that they found before and find now."""
    if not trusted:
        return []
    ids = {source.id for source in trusted}
    sources = [*trusted, *(source for source in find_sources(ranked, {}) if source.id in ids)]
    slots = [bracketed_anywhere(ranked.state.index, each.text) for each in trusted if each.kind == WRAPPER.name]
    return list(dict.fromkeys(name for names in (*(each.names for each in sources), *slots) for name in names))


def _only_muted(ranked: RankedNames, muted: Sequence[Source]) -> Mask:
    """The sweep would find such names again, by the very words or list that the user has switched off."""
    names = {name for source in muted for name in source.names}
    is_suspect = np.array([name in names for name in ranked.table.names], bool)
    for support in ranked.supports:
        if support.findings.is_source and not support.kind.noisy:
            is_suspect &= ~mask_of(support.rows[support.shares > _SURE_READING], len(is_suspect))
    return is_suspect
