"""Chooses among overlapping readings, by how the rest of the corpus and the class use each of them."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Keys, Mask, max_by, offsets_of, pick, spread, sum_by
from harvester.index.corpus import Corpus, Excerpts
from harvester.index.search import term_counts
from harvester.index.variants import CAPITALISED, LOWER_CASE
from harvester.inquiry.findings import Yield
from harvester.inquiry.state import Inquiry
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.readings import EXACT, INNER_JOINED, JOINED, NATURAL, PARTIAL, Readings
from harvester.text.tokens import span_keys

_FIT_BONUS = np.zeros(INNER_JOINED + 1)
_FIT_BONUS[[JOINED, PARTIAL, NATURAL, EXACT, INNER_JOINED]] = -1.0, -0.7, 1.0, 4.0, 0.5
_LEAST_SHARE = 0.02


def weigh(inquiry: Inquiry, corpus: Corpus, readings: Readings, keys: Keys) -> Yield:
    """Readings are in order of owner and position in the corpus, and compete only within an owner."""
    owners, starts, lengths, fits = readings
    rows = inquiry.pool.rows_of(keys)
    bits = corpus.traits(starts)
    # Lay overlapping readings on a compact line of tokens.
    begins = owners.astype(np.int64) << 36 | starts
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
        strength += 3 * pick(inquiry.confidence, rows[contested])
        tokens, reading = spread(places, lengths[contested])
        best = max_by(tokens, strength[reading], int(widths.sum()), -np.inf)
        shares[contested] = np.exp(strength - max_by(reading, best[tokens], len(contested), -np.inf))

    # "Apple" in mid-sentence is no sighting of "apple", nor the other way round.
    if corpus is inquiry.index.documents:
        variants = np.append(inquiry.pool.variants, CAPITALISED | LOWER_CASE)[rows]
        written = np.where(has(bits, t.CAPITAL), CAPITALISED, LOWER_CASE)
        shares[(variants & written == 0) & ~(has(bits, t.INITIAL) & has(bits, t.CAPITAL))] *= 0.15
    return Yield(owners, keys, starts, lengths, shares).where(shares >= _LEAST_SHARE)


def weigh_excerpts(inquiry: Inquiry, corpus: Corpus, text: Excerpts, readings: Readings) -> Yield:
    """The same, for readings whose positions are within excerpts."""
    keys = span_keys(text.words, readings.starts, readings.lengths)
    return weigh(inquiry, corpus, readings._replace(starts=text.positions[readings.starts]), keys)


def _strength(corpus: Corpus, readings: Readings, keys: Keys, proper_list: Mask) -> Floats:
    """A log score. A name that stands alone elsewhere beats one that does not, and a longer one beats its parts."""
    _, starts, lengths, fits = readings
    counts = term_counts(corpus, keys)
    joined = (fits == JOINED) | (fits == INNER_JOINED)
    alone = counts.exact + np.where(
        joined, (fits == INNER_JOINED) & (counts.items > 1), 0.3 * np.maximum(counts.listed - 1, 0)
    )
    known = np.log1p(alone) / 2 + 1.3 * (lengths - 1) * np.minimum(alone, 1)
    tokens, reading = spread(starts, lengths)
    bits, firsts = corpus.traits(tokens), offsets_of(lengths)[:-1]
    first, last = bits[firsts], bits[firsts + lengths - 1]
    goes_lower = has(first, t.CAPITAL) & ~has(first, t.INITIAL) & ~has(last, t.CAPITAL | t.NUMBER)
    doubt = np.where(goes_lower, np.where(proper_list | (lengths > 2), 1.0, -0.2), 0.0)
    doubt += 2.0 * (has(last, t.CAPITAL) & ~has(first, t.CAPITAL))
    doubt += 1.5 * (
        sum_by(reading, has(bits, t.VERB) | (has(bits, t.WEAK) & (tokens > starts[reading])), len(keys)) > 0
    )
    return np.asarray(known + _FIT_BONUS[fits] - doubt - 3.0 * (joined & (alone == 0)))
