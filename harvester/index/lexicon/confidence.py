"""How sure it is that a row of the lexicon is a whole name, on the evidence of the whole corpus.

The detector sees one passage at a time, and may hesitate between "Acme" and "rival Acme". The reading that it was
surer of elsewhere wins.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from harvester.arrays import Floats, Ints, directory_of, seek, spread, with_sentinel
from harvester.index.corpus import Corpus
from harvester.index.paging import by_segment
from harvester.index.schema import Arrays
from harvester.text.tokens import name_keys, sum_words
from harvester.workers.threads import in_threads

_REPEAT_POWER = 0.15  # repeated mentions bear one another out, though far less than independent ones would
_RATE_POWER = 0.1  # a word that was read as a name once in a thousand times is hardly one
_FRAGMENT_WEIGHT, _OVERRUN_WEIGHT = 0.6, 0.5
_BLOCK = 1 << 14  # names at a time


def whole_name_confidence(corpus: Corpus, names: Arrays) -> Floats:
    peak, hits = names["peak"], names["hits"]
    repeats = names["mass"] / peak
    own = peak ** (repeats**-_REPEAT_POWER) * np.minimum(repeats / hits, 1) ** _RATE_POWER
    # A fragment mostly stands inside a longer name. One that runs over holds a name that mostly stands without it.
    fragment, overrun = np.zeros(len(peak)), np.zeros(len(peak))
    longer, shorter = _one_word_shorter(corpus, names)
    share = np.minimum(hits[longer] / hits[shorter], 1)
    np.maximum.at(fragment, shorter, peak[longer] * share)
    np.maximum.at(overrun, longer, peak[shorter] * (1 - share) * (1 - peak[longer]))
    return np.asarray(own * (1 - _FRAGMENT_WEIGHT * fragment) * (1 - _OVERRUN_WEIGHT * overrun), np.float32)


def _one_word_shorter(corpus: Corpus, names: Arrays) -> tuple[Ints, Ints]:
    """The names that are still names without their first word, or without their last; and those names."""
    known = with_sentinel(names["keys"])
    directory = directory_of(known)

    def in_block(part: Corpus, own: Ints, places: Ints, first: int) -> tuple[Ints, Ints]:
        rows, starts = own[first : first + _BLOCK], places[first : first + _BLOCK]
        lengths = names["lengths"][rows] - 1
        # Both parts of a name stand together, so that its text is fetched from memory once.
        rows, starts, lengths = rows.repeat(2), np.column_stack([starts, starts + 1]).ravel(), lengths.repeat(2)
        keys = sum_words(part.words(spread(starts, lengths)[0]), lengths)
        keys = name_keys(keys, part.traits(starts + lengths - 1))
        at = seek(known, directory, keys)
        is_name = known.take(at) == keys
        return rows[is_name], at[is_name]

    several, found = np.flatnonzero(names["lengths"] > 1), []
    for part, rows, places in by_segment(corpus, names["mention_starts"][names["mention_offsets"][several]]):
        found += in_threads(partial(in_block, part, several.take(rows), places), range(0, len(rows) + 1, _BLOCK))
    longer, shorter = map(np.concatenate, zip(*found, strict=True))
    return longer, shorter
