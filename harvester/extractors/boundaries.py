"""Chooses among overlapping readings, by how the rest of the corpus and the class use each of them."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Keys, Mask, max_by, offsets_of, pick, spread, sum_by
from harvester.index.corpus import Corpus, Excerpts
from harvester.index.search import term_counts
from harvester.index.variants import CAPITALISED, LOWER_CASE
from harvester.state import Extractions, State
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.readings import EXACT, INNER_JOINED, JOINED, NATURAL, PARTIAL, Readings
from harvester.text.tokens import name_keys, span_keys

_FIT_BONUS = np.zeros(INNER_JOINED + 1)
_FIT_BONUS[[JOINED, PARTIAL, NATURAL, EXACT, INNER_JOINED]] = -1.0, -0.7, 1.0, 4.0, 0.5
# The other terms of a reading's log score.
_BELIEVED = 3.0  # for a name that the class is sure of
_LONGER = 1.3  # for each further word of a name that stands alone elsewhere
_TRAILS_LOWER, _SPECIES_LIKE = 1.0, -0.2  # doubt of "Paris hotels"; "Quercus robur" is fine among common nouns
_LEADS_LOWER = 2.0  # doubt of "sunny Paris"
_HOLDS_VERB = 1.5
_UNATTESTED_JOIN = 3.0  # doubt of "Chad and Peru" as one name, where it never stands alone
_LISTED_AS_ALONE = 0.3  # how far being listed again counts as standing alone

_OTHER_CASE_SHARE = 0.15
_LEAST_SHARE = 0.02


def weigh(state: State, corpus: Corpus, readings: Readings, keys: Keys) -> Extractions:
    """Readings are in order of owner and position in the corpus, and compete only within an owner."""
    owners, starts, lengths, fits = readings
    keys = name_keys(keys, corpus.traits(starts + lengths - 1))
    rows = state.pool.rows_of(keys)
    bits = corpus.traits(starts)
    # Lay overlapping readings on a compact line of tokens.
    begins = owners.astype(np.int64) * corpus.size("tokens") + starts
    reach = np.maximum.accumulate(begins + lengths)
    opens = begins >= np.append(0, reach[:-1])[: len(begins)]
    contested = np.flatnonzero(~(opens & np.append(opens[1:], True)[: len(opens)]))
    shares = np.ones(len(keys))
    if len(contested):
        firsts = opens[contested]
        cluster = np.cumsum(firsts) - 1
        cluster_begins = begins[contested][firsts]
        widths = reach[contested][np.append(firsts[1:], True)] - cluster_begins
        places = offsets_of(widths)[cluster] + begins[contested] - cluster_begins[cluster]
        # Where a list's plain items are proper names, the doubtful ones probably are too.
        plain = has(bits, t.CAPITAL) & (fits >= NATURAL) & (fits != INNER_JOINED)
        plain[plain] = has(corpus.traits((starts + lengths - 1)[plain]), t.CAPITAL) & ~has(
            corpus.traits((starts + lengths)[plain]), t.INSIDE
        )
        proper_list = sum_by(owners, plain, 0)[owners[contested]] > 0
        strength = _strength(corpus, readings.where(contested), keys[contested], proper_list)
        strength += _BELIEVED * pick(state.beliefs.confidence, rows[contested])
        tokens, reading = spread(places, lengths[contested])
        best = max_by(tokens, strength[reading], int(widths.sum()), -np.inf)
        shares[contested] = np.exp(strength - max_by(reading, best[tokens], len(contested), -np.inf))

    # "Apple" in mid-sentence is no sighting of "apple", nor the other way round.
    if corpus is state.index.documents:
        variants = np.append(state.pool.variants, CAPITALISED | LOWER_CASE)[rows]
        written = np.where(has(bits, t.CAPITAL), CAPITALISED, LOWER_CASE)
        shares[(variants & written == 0) & ~(has(bits, t.INITIAL) & has(bits, t.CAPITAL))] *= _OTHER_CASE_SHARE
    return Extractions(owners, keys, starts, lengths, shares).where(shares >= _LEAST_SHARE)


def weigh_excerpts(state: State, corpus: Corpus, text: Excerpts, readings: Readings) -> Extractions:
    """The same, for readings whose positions are within excerpts."""
    keys = span_keys(text.words, readings.starts, readings.lengths)
    return weigh(state, corpus, readings._replace(starts=text.positions[readings.starts]), keys)


def _strength(corpus: Corpus, readings: Readings, keys: Keys, proper_list: Mask) -> Floats:
    """A log score. A name that stands alone elsewhere beats one that does not, and a longer one beats its parts."""
    _, starts, lengths, fits = readings
    counts = term_counts(corpus, keys)
    joined = (fits == JOINED) | (fits == INNER_JOINED)
    alone = counts.exact + np.where(
        joined, (fits == INNER_JOINED) & (counts.items > 1), _LISTED_AS_ALONE * np.maximum(counts.listed - 1, 0)
    )
    known = np.log1p(alone) / 2 + _LONGER * (lengths - 1) * np.minimum(alone, 1)
    tokens, reading = spread(starts, lengths)
    bits, firsts = corpus.traits(tokens), offsets_of(lengths)[:-1]
    first, last = bits[firsts], bits[firsts + lengths - 1]
    goes_lower = has(first, t.CAPITAL) & ~has(first, t.INITIAL) & ~has(last, t.CAPITAL | t.NUMBER)
    doubt = np.where(goes_lower, np.where(proper_list | (lengths > 2), _TRAILS_LOWER, _SPECIES_LIKE), 0.0)
    doubt += _LEADS_LOWER * (has(last, t.CAPITAL) & ~has(first, t.CAPITAL))
    is_verb = has(bits, t.VERB) | (has(bits, t.WEAK) & ~has(bits, t.CONNECTOR) & (tokens > starts[reading]))
    doubt += _HOLDS_VERB * (sum_by(reading, is_verb, len(keys)) > 0)
    return np.asarray(known + _FIT_BONUS[fits] - doubt - _UNATTESTED_JOIN * (joined & (alone == 0)))
