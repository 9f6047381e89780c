"""The phrases that may name a class, and the names that the text sets beside each."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints, distinct, locate, pick, take_rows, tally_pairs, top
from harvester.discovery.matrices import Matrix
from harvester.discovery.pool import Pool
from harvester.discovery.sightings import Sightings, Source
from harvester.discovery.wording import Wording
from harvester.index.corpus import Corpus
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.tokens import name_keys

_LABELS = 6_000
_LONGEST = 2  # words; where a token is one character, a word counts as two
_FEWEST_USES = 3  # of a label of several words
_NEARBY_SUPPORT = 0.1
_VOTE_STEPS = 1024  # votes are added up as whole numbers, which gives the same sum in any order


class _Spans(NamedTuple):
    names: Ints
    starts: Ints
    ends: Ints
    weights: Floats


class Labels:
    """Each is a row of the lexicon. Arrays have an entry for each, and votes are names by labels, from 0 to 1."""

    def __init__(self, pool: Pool, language: Language, seen: Mapping[Source, Sightings]) -> None:
        lexicon, corpus = pool.lexicon, pool.lexicon.corpus
        spans = [_phrases(corpus, language, each) for each in seen.values()]
        sources = np.array([source.value for source in seen]).repeat([len(each.names) for each in spans])
        names, starts, ends, weights = map(np.concatenate, zip(*spans, strict=True))
        keys, _, numbers = distinct(corpus.span_keys(starts, ends))
        rows = lexicon.rows_of(keys)
        rows = np.where(rows < 0, lexicon.rows_of(name_keys(keys, np.array(t.PROPER_PLURAL))), rows)  # only "Rivers"

        is_close = sources != Source.NEARBY.value
        support = np.bincount(tally_pairs(numbers[is_close], names[is_close])[0], minlength=len(keys))
        support = support + _NEARBY_SUPPORT * np.bincount(numbers, minlength=len(keys)) ** 0.5
        is_usual = pick(lexicon.hits, rows) >= np.where(pick(lexicon.lengths, rows) > 1, _FEWEST_USES, 1)
        chosen = np.sort(top(support * is_usual, _LABELS))
        numbers, shape = locate(chosen, numbers), (len(pool), len(chosen))
        self.votes = {
            source: _votes(shape, *take_rows((names, numbers, weights), (sources == source.value) & (numbers >= 0)))
            for source in seen
        }
        self._all_votes = reduce(add, [source.weight * votes for source, votes in self.votes.items()]).tocsc()
        self.language, self.keys = language, keys[chosen]
        wording = Wording(lexicon, language, rows[chosen], self.votes[Source.HEADER].sum(axis=0) > 0)
        self.texts, self.priors = wording.texts, wording.priors(self.votes[Source.RULE].sum(axis=0))

    def __len__(self) -> int:
        return len(self.keys)

    def votes_for(self, label: int) -> Floats:
        """Each name's, from all sources."""
        return np.asarray(self._all_votes[:, [label]].toarray()[:, 0])


def _phrases(corpus: Corpus, language: Language, seen: Sightings) -> _Spans:
    """Each head alone, and with its modifiers: a sighting of "hard cheeses" is one of "cheeses" too."""
    step = 1 if language.head_first else -1
    tokens_per_word = 1 + has(corpus.traits(seen.heads), t.UNSPACED)
    rows, parts = np.arange(len(seen.heads)), []
    for extra in range(2 * _LONGEST):
        rows = rows[extra < _LONGEST * tokens_per_word[rows]]
        rows = rows[~has(corpus.traits((seen.heads[rows] + step * extra) % corpus.size("tokens")), t.NOT_A_WORD)]
        names, heads, weights = take_rows(seen, rows[extra + 1 >= tokens_per_word[rows]])
        starts = np.minimum(heads, heads + step * extra)
        parts.append((names, starts, starts + extra + 1, weights))
    return _Spans(*map(np.concatenate, zip(*parts, strict=True)))


def _votes(shape: tuple[int, int], names: Ints, labels: Ints, weights: Floats) -> Matrix:
    sums = sparse.csr_array(((weights * _VOTE_STEPS).astype(np.int64), (names, labels)), shape)
    return sparse.csr_array(
        (-np.expm1(-2 * sums.data / _VOTE_STEPS, dtype=np.float32), sums.indices, sums.indptr), shape
    )
