"""A lexicon by another detector than the one that indexed the corpus, as cross-validation needs."""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path

import numpy as np

from harvester.arrays import distinct, sorted_set
from harvester.index.corpus import Corpus
from harvester.index.lexicon.building import build_lexicon
from harvester.index.lexicon.table import Lexicon
from harvester.index.lexicon.tallies import mention_table, tally_names
from harvester.index.schema import MARK_BITS, Arrays
from harvester.names.detector import SHIPPED, Detector, load_detector
from harvester.text.traits import POSITIONAL
from harvester.text.vocabulary import Tokens

_BLOCK = 1 << 19  # tokens at a time


def detect_lexicon(corpus: Corpus, detector: Path = SHIPPED) -> Lexicon:
    """In memory. The index is left as it is."""
    if not corpus.size("tokens"):
        return Lexicon(corpus, build_lexicon(corpus))
    segments = [segment | _mentions(segment, load_detector(detector)) for segment in corpus.segments]
    return Lexicon(corpus, build_lexicon(Corpus([segment | tally_names(segment) for segment in segments])))


def _mentions(segment: Arrays, detector: Detector) -> Arrays:
    starts = np.append(segment["passages.start"], np.int64(len(segment["tokens.code"])))
    edges = sorted_set(np.searchsorted(starts, np.arange(0, starts[-1], _BLOCK)), np.array([len(starts) - 1]))
    tables = []
    for first, last in pairwise(edges.tolist()):
        codes = segment["tokens.code"][starts[first] : starts[last]]
        used, _, forms = distinct(codes >> MARK_BITS)
        words, bits, begins, sizes = (segment[f"spellings.{c}"][used] for c in ("word", "traits", "text", "text_size"))
        text = segment["text.byte"].data
        spellings = [str(text[a:b], "utf-8") for a, b in zip(begins.tolist(), (begins + sizes).tolist(), strict=True)]
        own_starts = starts[first : last + 1] - starts[first]
        found = detector.find(
            Tokens(spellings, words, bits, forms, words[forms], bits[forms] | codes & POSITIONAL, own_starts)
        )
        tables.append(mention_table(found._replace(starts=found.starts + starts[first])))
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
