"""What each class may be called."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, pick, top
from harvester.discovery.labels import Labels
from harvester.discovery.matrices import Matrix, relative, row_sums
from harvester.discovery.pool import Pool
from harvester.discovery.sightings import Source
from harvester.sweep.features import NAME_DIMENSIONS
from harvester.text.tokens import phrase_keys
from harvester.vectors import load_vectors
from harvester.vectors.table import unit_rows

NO_LABEL = -1
_COVERAGE = 0.65  # its weight in a geometric mean with precision
_UNSEEN = 2.0  # names, imagined to have each label outside the class, and to be in each class without it
_MEANING_WEIGHT, _INSTANCES_WEIGHT = 0.7, 0.9
_OPTIONS, _MODIFIERS = 4, 8
_CLOSE_FIT, _QUALIFIED_FIT = 0.6, 0.5  # of the best label's
_POOR_FIT = 0.05  # below it, a label is more often wrong than right
_FEWEST_USES = 3  # of a modifier with a label


class Option(NamedTuple):
    text: str  # empty where the corpus has no word for the class
    fit: float
    label: int = NO_LABEL  # without any modifier that was added


def name_options(extents: Matrix, pool: Pool, labels: Labels) -> tuple[list[list[Option]], Floats]:
    """Each class's names, best first, and a matrix of how well every label fits it."""
    members = sparse.csr_array(relative(extents) * pool.termhood)
    evidence = _evidence(members, pool, labels)
    fits = evidence * labels.priors * np.exp(_likeness(members, pool, labels))
    best = [top(own * (own >= max(_CLOSE_FIT * own.max(initial=0), _POOR_FIT)), _OPTIONS).tolist() for own in fits]
    options = [
        [Option(labels.texts[label], float(fit[label]), label) for label in own] or [Option("", _POOR_FIT)]
        for own, fit in zip(best, fits, strict=True)
    ]
    for number, text in _qualified(
        {number: own[0] for number, own in enumerate(best) if own}, evidence, labels
    ).items():
        plain = options[number][0]
        options[number].insert(1, plain._replace(text=text, fit=_QUALIFIED_FIT * plain.fit))
    return options, fits


def _evidence(members: Matrix, pool: Pool, labels: Labels) -> Floats:
    """Classes by labels: how far a label stands beside all the members, and beside no other names."""
    evidence = np.zeros((members.shape[0], len(labels)), np.float32)
    for source, votes in labels.votes.items():
        by_uses = (pool.termhood @ votes + _UNSEEN) ** (_COVERAGE - 1)
        evidence += source.weight * by_uses * (members @ votes).toarray()
    return np.asarray(evidence * (row_sums(members)[:, None] + _UNSEEN) ** -_COVERAGE)


def _likeness(members: Matrix, pool: Pool, labels: Labels) -> Floats:
    """Whether a label means much the same as the members, and whether its instances elsewhere are like them."""
    meanings = unit_rows(members @ pool.profiles.dense["meaning"].features[:, :NAME_DIMENSIONS])
    by_meaning = meanings @ load_vectors().embed(labels.texts, NAME_DIMENSIONS).T
    instances = (labels.votes[Source.RULE] + Source.ADJOINING.weight * labels.votes[Source.ADJOINING]).T.tocsr()
    counts = row_sums(instances)[:, None]
    typical = unit_rows(instances @ pool.points) * counts / (counts + _UNSEEN)
    return np.asarray(_MEANING_WEIGHT * by_meaning + _INSTANCES_WEIGHT * unit_rows(members @ pool.points) @ typical.T)


def _qualified(heads: Mapping[int, int], evidence: Floats, labels: Labels) -> dict[int, str]:
    """For a class whose label another may take: the label with a word that marks its members, as the corpus uses it."""
    is_modifier = labels.priors < labels.priors.max(initial=0) * _CLOSE_FIT
    pairs = [(number, head, word) for number, head in heads.items() for word in top(evidence[number], _MODIFIERS)]
    numbers, cores, modifiers = np.array(pairs, np.int64).reshape(-1, 3).T
    parts = (cores, modifiers) if labels.language.head_first else (modifiers, cores)
    phrases = [first + second for first, second in zip(*map(labels.phrases, parts), strict=True)]
    rows = labels.lexicon.rows_of(phrase_keys(phrases))
    used = np.flatnonzero((pick(labels.lexicon.hits, rows) >= _FEWEST_USES) & is_modifier[modifiers])
    names: dict[int, str] = {}
    for at, spellings in zip(used.tolist(), labels.lexicon.spellings(rows[used]), strict=True):
        names.setdefault(int(numbers[at]), labels.with_modifier(cores[at], spellings))
    return names
