"""How sure it is that a row of the lexicon is a whole name, on the evidence of the whole corpus.

The detector sees one passage at a time, and may hesitate between "Acme" and "rival Acme". The reading that it was
surer of elsewhere wins.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from harvester.arrays import Floats, Ints, directory_of, seek, spread, with_sentinel
from harvester.index.corpus import Corpus
from harvester.index.schema import Arrays
from harvester.text.tokens import name_keys, sum_words
from harvester.workers.threads import in_threads

_REPEAT_POWER = 0.15  # repeated mentions bear one another out, though far less than independent ones would
_RATE_POWER = 0.1  # a word that was read as a name once in a thousand times is hardly one
_FRAGMENT_WEIGHT, _OVERRUN_WEIGHT = 0.6, 0.5
_BLOCK = 1 << 16  # names at a time


def whole_name_confidence(corpus: Corpus, names: Arrays) -> Floats:
    peak, hits = names["peak"], names["hits"]
    repeats = names["mass"] / peak
    own = peak ** (repeats**-_REPEAT_POWER) * np.minimum(repeats / hits, 1) ** _RATE_POWER
    # A fragment mostly stands inside a longer name. One that runs over holds a name that mostly stands without it.
    fragment, overrun = np.zeros(len(peak)), np.zeros(len(peak))
    for longer, shorter in in_threads(partial(_one_word_shorter, corpus, names), (0, 1)):
        share = np.minimum(hits[longer] / hits[shorter], 1)
        np.maximum.at(fragment, shorter, peak[longer] * share)
        np.maximum.at(overrun, longer, peak[shorter] * (1 - share) * (1 - peak[longer]))
    return np.asarray(own * (1 - _FRAGMENT_WEIGHT * fragment) * (1 - _OVERRUN_WEIGHT * overrun), np.float32)


def _one_word_shorter(corpus: Corpus, names: Arrays, side: int) -> tuple[Ints, Ints]:
    """The names that are still names without their first word or, if `side` is 0, their last; and those names."""
    longer = np.flatnonzero(names["lengths"] > 1)
    shorter, known = np.empty_like(longer), with_sentinel(names["keys"])
    directory = directory_of(known)
    for first in range(0, len(longer), _BLOCK):
        rows = longer[first : first + _BLOCK]
        starts, lengths = names["mention_starts"][names["mention_offsets"][rows]] + side, names["lengths"][rows] - 1
        keys = sum_words(corpus.words(spread(starts, lengths)[0]), lengths)
        keys = name_keys(keys, corpus.traits(starts + lengths - 1))
        at = seek(known, directory, keys)
        shorter[first : first + _BLOCK] = np.where(known.take(at) == keys, at, -1)
    return longer[shorter >= 0], shorter[shorter >= 0]
