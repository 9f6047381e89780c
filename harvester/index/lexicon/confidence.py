"""How sure it is that a row of the lexicon is a whole name, on the evidence of the whole corpus.

The detector sees one passage at a time, and may hesitate between "Acme" and "rival Acme". A small network weighs each
reading against those that are a word shorter or longer, wherever else they stand.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np

from harvester.arrays import Floats, Ints, distinct, locate, max_by, pick, spread, sum_by
from harvester.index.corpus import Corpus
from harvester.index.schema import Arrays
from harvester.text.tokens import name_keys, sum_words

WEIGHTS = Path(__file__).with_name("confidence.npz")
_LITTLE_MASS = 0.01


def whole_name_confidence(corpus: Corpus, names: Arrays) -> Floats:
    return np.sqrt(names["peak"] * names["mass"] / names["hits"]).astype(np.float32)


def edge_signals(corpus: Corpus, names: Arrays) -> dict[str, Floats]:
    mass, hits, lengths = names["mass"], names["hits"], names["lengths"].astype(np.int64)
    starts = names["mention_starts"].take(names["mention_offsets"][:-1])
    rate = mass / hits
    signals = {
        "mass": np.log(mass),
        "hits": np.log(hits),
        "peak": np.log(names["peak"] / (1.02 - names["peak"])),
        "rate": np.log(rate / (1.02 - rate)),
        "length": np.log(lengths),
        "single": lengths == 1,
        "thing": names["kinds"][3::4],
        "person": names["kinds"][::4],
    }
    owners = np.arange(len(mass)).repeat(np.diff(names["mention_offsets"]))
    for side, shift in ("left", 1), ("right", 0):
        shorter = _rows_at(corpus, names, starts + shift, lengths - 1)
        word = _rows_at(corpus, names, starts + (1 - shift) * (lengths - 1), np.ones_like(lengths))
        has = shorter >= 0
        signals |= {
            f"{side} shorter mass": np.log(pick(mass, shorter) + _LITTLE_MASS),
            f"{side} shorter hits": np.log(np.maximum(pick(hits, shorter) / hits, 1)),
            f"{side} shorter peak": pick(names["peak"], shorter),
            f"{side} word rate": pick(rate, word),
            f"{side} word hits": np.log(pick(hits, word) + 1),
            f"{side} longer mass": np.log(sum_by(shorter[has], mass[has], len(mass)) / hits + _LITTLE_MASS),
            f"{side} longer hits": max_by(shorter[has], hits[has], len(mass), 0) / hits,
        }
        edge = corpus.words(starts + (1 - shift) * (lengths - 1))
        same = distinct(edge).numbers
        signals[f"{side} edge rate"] = np.log(
            (np.bincount(same, mass)[same] - mass + 0.3) / (np.bincount(same, hits)[same] - hits + 1)
        )
        signals[f"{side} edge names"] = np.log(np.bincount(same, names["peak"])[same] - names["peak"] + 0.1)
    return signals


def _rows_at(corpus: Corpus, names: Arrays, starts: Ints, lengths: Ints) -> Ints:
    keys = sum_words(corpus.words(spread(starts, lengths)[0]), lengths)
    return locate(names["keys"], name_keys(keys, corpus.traits(starts + lengths - 1)))
