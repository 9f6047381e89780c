"""The detector's mentions in one segment, added up by name. Tallies of several segments can be added up again."""

from __future__ import annotations

import numpy as np

from harvester.arrays import (
    HashTable,
    Ints,
    Keys,
    distinct,
    locate,
    mask_of,
    offsets_of,
    pick,
    run_starts,
    sort_stably,
    sorted_set,
    spread,
)
from harvester.index.corpus import traits_at
from harvester.index.postings import stable_ids, words_at
from harvester.index.schema import MARK_BITS, Arrays
from harvester.index.streams import Cuts, Splice, Stream
from harvester.names.detector import Mentions
from harvester.text.tokens import name_keys, sum_words
from harvester.workers.threads import in_threads

SAMPLE = 16  # mentions of each name
_BLOCK = 1 << 16  # mentions at a time, to stay in the cache
_SHARE = 1 << 20  # mentions that are sorted together, which bounds the memory
_COARSE_SHIFT, _COARSE_BITS = 19, 12


def mention_table(mentions: Mentions) -> Arrays:
    return {
        "mentions.start": mentions.starts.astype(np.int32),
        "mentions.length": mentions.lengths.astype(np.uint8),
        "mentions.probability": mentions.probabilities,
        "mentions.kinds": mentions.kinds.view(np.uint32).ravel(),
    }


def sample_priority(ids: Keys, probabilities: Ints) -> Ints:
    """The lowest are sampled. A mention's chance grows with the square of its probability."""
    chances = np.square(probabilities, dtype=np.float32)
    return np.asarray(((ids >> np.uint64(33)).astype(np.int32).astype(np.float32) / chances).view(np.int32))


def mention_keys(segment: Arrays, rows: Ints | slice) -> Keys:
    starts, lengths = (segment[f"mentions.{column}"][rows].astype(np.int64) for column in ("start", "length"))
    phrases = sum_words(words_at(segment, spread(starts, lengths)[0]), lengths)
    return name_keys(phrases, traits_at(segment, starts + lengths - 1))


def tally_names(segment: Arrays) -> Arrays:
    """For each name, in order of key: its mass, its peak, and the mentions that may get into its sample."""
    starts, probabilities = segment["mentions.start"], segment["mentions.probability"]
    keys, priorities = np.empty(len(starts), np.uint64), np.empty(len(starts), np.int16)

    def fill(first: int) -> None:
        block = slice(first, first + _BLOCK)
        keys[block], ids = mention_keys(segment, block), stable_ids(segment, starts[block].astype(np.int64))
        priorities[block] = sample_priority(ids, probabilities[block]) >> _COARSE_SHIFT

    in_threads(fill, range(0, len(starts), _BLOCK))
    share_bits = (len(keys) // _SHARE).bit_length()
    shares = (keys >> np.uint64(56)).astype(np.uint8) >> 8 - share_bits
    parts = in_threads(
        lambda share: _tally(np.flatnonzero(shares == share), keys, priorities, probabilities), range(1 << share_bits)
    )
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def revise_tally(old: Arrays, gone: Arrays, cuts: Cuts) -> dict[str, Stream]:
    """The tally of the segment `old` without the mentions in `cuts`. `gone` is the tally of those."""
    touched, offsets = locate(old["names.key"], gone["names.key"]), offsets_of(old["names.sampled"])
    mass, peak = old["names.mass"].take(touched) - gone["names.mass"], old["names.peak"].take(touched)
    places, owners = spread(offsets.take(touched), old["names.sampled"].take(touched))
    sampled = old["names.mentions"].take(places)
    is_cut = cuts.holds(sampled)
    # A name that loses a sampled mention, or perhaps its best, is tallied again from all that it has left.
    is_doubtful = (mask_of(owners[is_cut], len(touched)) | (gone["names.peak"] == peak)) & (mass > 0)
    examples = old["names.mentions"].take(offsets.take(touched[is_doubtful]))
    rows = sorted_set(sampled, _mentions_like(old, examples))
    rows = rows[~cuts.holds(rows)]
    again = tally_names(old | {name: old[name].take(rows) for name in old if name.startswith("mentions.")})
    again["names.mass"], again["names.mentions"] = mass[mass > 0], cuts.renumber(rows.take(again["names.mentions"]))
    again["names.peak"] = np.where(is_doubtful[mass > 0], again["names.peak"], peak[mass > 0])

    names = Splice(Cuts.of_rows(touched, len(old["names.key"])), touched[mass > 0])
    mentions = names.within(offsets, again["names.sampled"])
    revised = {name: names.apply(old[name], again[name]) for name in again if name != "names.mentions"}
    return revised | {"names.mentions": mentions.apply(old["names.mentions"], again["names.mentions"], cuts.renumber)}


def _mentions_like(segment: Arrays, examples: Ints) -> Ints:
    """All mentions in a segment of the names that some of them have."""
    starts, lengths = (segment[f"mentions.{column}"].take(examples).astype(np.int64) for column in ("start", "length"))
    # Only those of the right length for their first word, and for their last, are worth working out a key for.
    fitting = []
    for words in words_at(segment, starts), words_at(segment, starts + lengths - 1):
        known, _, same = distinct(words)
        bits = np.zeros(len(known), np.int32)
        np.bitwise_or.at(bits, same, 1 << lengths.astype(np.int32))
        fitting.append(pick(bits, HashTable(known).rows_of(segment["spellings.word"])))
    wanted, found = HashTable(mention_keys(segment, examples)), [np.empty(0, np.int64)]
    for first in range(0, len(segment["mentions.start"]), _BLOCK):
        starts, lengths = (segment[f"mentions.{column}"][first : first + _BLOCK] for column in ("start", "length"))
        rows = np.flatnonzero(fitting[0].take(segment["tokens.code"].take(starts) >> MARK_BITS) >> lengths & 1)
        starts, lengths = starts.take(rows), lengths.take(rows)
        lasts = segment["tokens.code"].take(starts + lengths - 1) >> MARK_BITS
        rows = rows[fitting[1].take(lasts) >> lengths & 1 > 0] + first
        found.append(rows[wanted.rows_of(mention_keys(segment, rows)) >= 0])
    return np.concatenate(found)


def _tally(rows: Ints, keys: Keys, priorities: Ints, probabilities: Ints) -> Arrays:
    ordered, order = sort_stably(keys.take(rows))
    rows, is_first = rows.take(order), run_starts(ordered)
    opens, names = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    own, ranks = probabilities.take(rows), names << _COARSE_BITS | priorities.take(rows)
    # Mentions that tie with the last of a sample stay, until their exact priorities decide.
    last_sampled = np.minimum(opens + SAMPLE, np.append(opens[1:], len(rows))) - 1
    sampled = ranks <= np.sort(ranks).take(last_sampled).take(names)
    return {
        "names.key": ordered.take(opens),
        "names.mass": np.add.reduceat(own, opens, dtype=np.int64),
        "names.peak": np.maximum.reduceat(own, opens),
        "names.sampled": np.add.reduceat(sampled, opens, dtype=np.int32),
        "names.mentions": rows[sampled].astype(np.int32),
    }
