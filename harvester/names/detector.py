"""Finds the spans that may be names, each with its probability. Rival readings of one place are all kept."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Keys, distinct, mix, offsets_of, spread, sum_by, take_rows
from harvester.names.codes import CodeCache
from harvester.names.cues import cued_spans, rule_scores, unelided
from harvester.names.network import Network
from harvester.names.spans import LONGEST_NAME, Spans, likely_spans, passage_lattice
from harvester.text import traits as t
from harvester.text.vocabulary import Tokens

SHIPPED = Path(__file__).with_name("detector.npz")
KINDS = ("person", "place", "organisation", "thing")
# The network's scores: those of a CRF for names, of one for any noun phrase, and of the kinds.
NAME_SCORES, NOUN_SCORES, KIND_SCORES = slice(0, 5), slice(5, 10), slice(10, 14)
CERTAIN = 255  # probabilities are stored as bytes, so that their sums are exact in any order

_LEAST_PROBABILITY = 0.02
_TEMPERATURE = 1.3  # the network is too sure of itself on text unlike its training sets
_NOUN_SHARE = 0.15  # the weight of being a noun phrase, since a class may be made of words that look like no name


class Mentions(NamedTuple):
    """In order of start, then of length."""

    starts: Ints
    lengths: Ints
    probabilities: Ints  # out of CERTAIN
    kinds: Ints  # [mention, kind], likewise


class Detector:
    def __init__(self, network: Network) -> None:
        self._network, self._cache = network, CodeCache(network)

    def find(self, tokens: Tokens) -> Mentions:
        """What is found in a passage depends on that passage alone, so one that is repeated is read once."""
        _, originals, copy_of = distinct(_passage_keys(tokens))
        read = tokens.of_passages(originals)
        found = self._read(read)
        edges = np.searchsorted(found.starts, read.starts)
        rows, passages = spread(edges.take(copy_of), np.diff(edges).take(copy_of))
        starts, *rest = (column.take(rows, axis=0) for column in found)
        return Mentions(starts + (tokens.starts[:-1] - read.starts.take(copy_of)).take(passages), *rest)

    def _read(self, tokens: Tokens) -> Mentions:
        scores = self._network.scores(self._cache.codes_of(tokens), tokens.forms, unelided(tokens.traits))
        is_break = tokens.traits & t.BREAK != 0
        lattice = passage_lattice(is_break)
        by_rule, heads = rule_scores(tokens), []
        for head, share in (NAME_SCORES, 1 - _NOUN_SHARE), (NOUN_SCORES, _NOUN_SHARE):
            softened = (scores[head] + by_rule) / _TEMPERATURE
            found = likely_spans(lattice, softened, is_break, _LEAST_PROBABILITY / 2 / share)
            heads.append(found._replace(probabilities=found.probabilities * share))
        found = _combined(heads, cued_spans(tokens))
        words_before = offsets_of(tokens.traits & t.PUNCTUATION == 0)
        has_word = words_before[found.starts + found.lengths] > words_before[found.starts]
        starts, lengths, probabilities = take_rows(found, has_word)
        kinds = scores[KIND_SCORES].take(starts, axis=1) + scores[KIND_SCORES].take(starts + lengths - 1, axis=1)
        kinds = np.exp((kinds - kinds.max(axis=0)) / 2)
        return Mentions(starts, lengths, _as_bytes(probabilities), _as_bytes((kinds / kinds.sum(axis=0)).T))


@cache
def load_detector(path: Path = SHIPPED) -> Detector:
    return Detector(Network.load(path))


def _passage_keys(tokens: Tokens) -> Keys:
    """Equal for the passages that have the same spellings with the same traits."""
    described = mix(tokens.forms.astype(np.int64) << 32 | tokens.traits.astype(np.uint32))
    places = np.arange(len(described)) - tokens.starts[:-1].repeat(np.diff(tokens.starts))
    return np.asarray(np.add.reduceat(mix(described + places.view(np.uint64)), tokens.starts[:-1]))


def _combined(heads: list[Spans], cued: list[Spans]) -> Spans:
    """Each span once, with the sum of the heads' probabilities or a cue's if that is more, unless it is unlikely."""
    starts, lengths, probabilities = map(np.concatenate, zip(*heads, *cued, strict=True))
    _, firsts, same = distinct(starts * (LONGEST_NAME + 1) + lengths)
    scored = sum(len(head.starts) for head in heads)
    totals = sum_by(same[:scored], probabilities[:scored], len(firsts))
    np.maximum.at(totals, same[scored:], probabilities[scored:])
    likely = np.flatnonzero(totals >= _LEAST_PROBABILITY)
    return Spans(starts[firsts[likely]], lengths[firsts[likely]], totals[likely])


def _as_bytes(probabilities: Floats) -> Ints:
    return np.ascontiguousarray(np.rint(np.minimum(probabilities, 1) * CERTAIN), np.uint8)
