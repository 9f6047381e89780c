"""The detector's mentions in one segment, added up by name. Tallies of several segments can be added up again."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, Keys, run_starts, sort_stably, spread
from harvester.index.corpus import traits_at
from harvester.index.postings import stable_ids, words_at
from harvester.index.schema import Arrays
from harvester.names.detector import Mentions
from harvester.text.tokens import name_keys, sum_words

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


def tally_names(segment: Arrays) -> Arrays:
    """For each name, in order of key: its mass, its peak, and the mentions that may get into its sample."""
    starts, lengths, probabilities = (segment[f"mentions.{column}"] for column in ("start", "length", "probability"))
    keys, priorities = np.empty(len(starts), np.uint64), np.empty(len(starts), np.int16)
    for first in range(0, len(starts), _BLOCK):
        block = slice(first, first + _BLOCK)
        begins, sizes = starts[block].astype(np.int64), lengths[block].astype(np.int64)
        phrases = sum_words(words_at(segment, spread(begins, sizes)[0]), sizes)
        keys[block] = name_keys(phrases, traits_at(segment, begins + sizes - 1))
        priorities[block] = sample_priority(stable_ids(segment, begins), probabilities[block]) >> _COARSE_SHIFT
    share_bits = (len(keys) // _SHARE).bit_length()
    shares = (keys >> np.uint64(56)).astype(np.uint8) >> 8 - share_bits
    parts = [_tally(np.flatnonzero(shares == n), keys, priorities, probabilities) for n in range(1 << share_bits)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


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
