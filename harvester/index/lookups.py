"""Reads the postings of each segment."""

from __future__ import annotations

from functools import reduce

import numpy as np

from harvester.arrays import Ints, Keys, best_by, seek, sort_stably, spread, take_rows
from harvester.index.corpus import Corpus, traits_at
from harvester.index.postings import (
    LEVEL_BITS,
    PRIORITY_BITS,
    pair_buckets,
    priority,
    split_postings,
    stable_ids,
    words_at,
)
from harvester.index.schema import MARK_BITS, Arrays
from harvester.index.variants import variant_of
from harvester.text import traits as t

_BLOCK = 1 << 16  # tokens at a time, to stay in the cache


def seek_in(segment: Arrays, lookup: str, keys: Keys) -> Ints:
    return seek(segment[f"{lookup}.keys"], segment[f"{lookup}.directory"], keys.ravel()).reshape(keys.shape)


def sum_totals(corpus: Corpus, lookup: str, keys: Keys, width: int) -> Ints:
    """The sum over each key and the next `width - 1`, from a look-up's running totals."""
    return reduce(np.add, corpus.in_segments(_totals, lookup, keys, width))


def _totals(segment: Arrays, lookup: str, keys: Keys, width: int) -> Ints:
    first, last = (seek_in(segment, lookup, keys + np.uint64(step)) for step in (0, width))
    totals = segment[f"{lookup}.totals"]
    return np.subtract(totals.take(last), totals.take(first), dtype=np.int64)


def first_postings(corpus: Corpus, lookup: str, table: str, keys: Keys, limit: int | None) -> list[Ints]:
    """The first postings of each key in each segment: their keys' numbers, their rows and their priorities' levels."""
    return join_segments(corpus.in_segments(_first_postings, lookup, keys, limit), corpus.bases[table])


def _first_postings(segment: Arrays, lookup: str, keys: Keys, limit: int | None) -> list[Ints]:
    at, offsets = seek_in(segment, lookup, keys), segment[f"{lookup}.offsets"]
    starts = offsets.take(at).astype(np.int64)
    counts = offsets.take(at + (segment[f"{lookup}.keys"].take(at) == keys)) - starts
    places, owners = spread(starts, counts if limit is None else np.minimum(counts, limit))
    return [owners, *split_postings(segment[f"{lookup}.rows"].take(places))]


def scan_for_words(corpus: Corpus, words: Keys) -> list[Ints]:
    """Every occurrence of a few words, found without postings: which word, and its position."""
    found = []
    for segment in corpus.segments:
        codes, wanted = segment["tokens.code"], np.isin(segment["spellings.word"], words)
        blocks = range(0, max(len(codes), 1), _BLOCK)
        at = np.concatenate([np.flatnonzero(wanted.take(codes[n : n + _BLOCK] >> MARK_BITS)) + n for n in blocks])
        spelled, order = sort_stably(words_at(segment, at))
        firsts = spelled.searchsorted(words)
        places, owners = spread(firsts, spelled.searchsorted(words, "right") - firsts)
        found.append([owners, at.take(order.take(places))])
    return join_segments(found, corpus.bases["tokens"])


def join_segments(found: list[list[Ints]], bases: Ints) -> list[Ints]:
    """Each segment's columns, end to end. The second column is rows, which are numbered through all segments."""
    for columns, base in zip(found[1:], bases[1:], strict=False):
        columns[1] = columns[1] + base
    return [np.concatenate(column) for column in zip(*found, strict=True)] if len(found) > 1 else found[0]


def match_phrases(segment: Arrays, words: Keys, starts: Ints, lengths: Ints) -> list[Ints]:
    """Every occurrence of phrases of two words or more: take each one's rarest pair, and check the rest.

    Returns each one's phrase, position, level and variant.
    """
    offsets = segment["pairs.offsets"]
    at, owners = spread(starts, lengths - 1)
    buckets = pair_buckets(words.take(at), words.take(at + 1), len(offsets) - 1)
    sizes = offsets.take(buckets + 1) - offsets.take(buckets)
    rarest = best_by(owners, -sizes)
    rows, owners = spread(offsets.take(buckets[rarest]), sizes[rarest])
    positions, levels = split_postings(segment["pairs.rows"].take(rows))
    shifts = at[rarest] - starts
    positions -= shifts.take(owners)
    matched, pending = positions >= 0, np.arange(len(positions))
    for step in range(int(lengths.max(initial=0))):
        phrases = owners.take(pending)
        # A segment ends in a break, so a place that is clipped to its end matches nothing.
        codes = segment["tokens.code"].take(positions.take(pending) + step, mode="clip")
        same = segment["spellings.word"].take(codes >> MARK_BITS) == words.take(starts + step, mode="clip").take(
            phrases
        )
        matched[pending[~same]] = False
        if not len(pending := pending[same & (lengths > step + 1).take(phrases)]):
            break
    owners, positions, levels = take_rows((owners, positions, levels), matched)
    # A posting holds the level of its own place, and a phrase is drawn by that of its first word.
    later = shifts.take(owners).nonzero()[0]
    levels[later] = priority(stable_ids(segment, positions.take(later))) >> PRIORITY_BITS - LEVEL_BITS
    first, last = traits_at(segment, positions), traits_at(segment, positions + lengths.take(owners) - 1)
    return [owners, positions, levels, variant_of(first & t.CAPITAL | last & t.PLURAL)]
