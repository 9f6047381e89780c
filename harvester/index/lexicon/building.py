"""Joins the tallies of a corpus's segments into the arrays of its lexicon.

Each pass takes one segment at a time, so that the memory grows with the lexicon and not with the corpus.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from harvester.arrays import (
    Ints,
    Keys,
    distinct,
    locate,
    max_by,
    mix,
    offsets_of,
    order_by,
    rank_in_run,
    run_starts,
    sort_stably,
    spread,
    sum_by,
    take_rows,
)
from harvester.index.corpus import Corpus
from harvester.index.lexicon.confidence import whole_name_confidence
from harvester.index.lexicon.contexts import FEATURES, context_columns, context_rows
from harvester.index.lexicon.counting import NameCounter
from harvester.index.lexicon.tallies import SAMPLE, sample_priority, tally_names
from harvester.index.paging import one_at_a_time, release
from harvester.index.postings import stable_ids
from harvester.index.schema import Arrays
from harvester.names.detector import CERTAIN, KINDS
from harvester.text.phrases import shifted
from harvester.workers.threads import in_threads

# A name with this much mass always has a row. Those with less get one while there is room, the likeliest first.
_SURE_MASS = CERTAIN // 2
_ROOM = 1_000_000
_BLOCK = 1 << 14  # names at a time, to stay in the cache
_BLOCKS_TO_A_PASS = 32
_KEY_RANGES = np.arange(1, 16, dtype=np.uint64) << np.uint64(60)  # that are added up apart


class _Sample(NamedTuple):
    owners: Ints
    starts: Ints
    lengths: Ints
    probabilities: Ints
    kinds: Ints
    ids: Keys


def build_lexicon(corpus: Corpus) -> Arrays:
    if not corpus.size("tokens"):
        corpus = Corpus([corpus.segments[0] | tally_names(corpus.segments[0])])
    keys, mass, peak = admitted_names(corpus)
    arrays = describe_names(corpus, keys)
    arrays |= ragged_offsets(arrays.pop("mention_counts"), arrays.pop("context_counts"))
    counter = NameCounter(corpus, keys, arrays["mention_starts"][arrays["mention_offsets"][:-1]], arrays["lengths"])
    for segment, _ in one_at_a_time(corpus):
        counter.count(segment)
    arrays |= {"keys": keys, "hits": counter.hits, "documents": counter.documents}
    return arrays | measures(corpus, arrays, mass, peak)


def describe_names(corpus: Corpus, keys: Keys) -> Arrays:
    """All that follows from a sample of each name's mentions."""
    blocks, arrays = np.split(keys, range(_BLOCK, len(keys), _BLOCK)), Arrays()
    for first in range(0, len(blocks), _BLOCKS_TO_A_PASS):
        samples = _samples(corpus, blocks[first : first + _BLOCKS_TO_A_PASS])
        described = in_threads(lambda pair: _describe(*pair), zip(samples, _contexts(corpus, samples), strict=True))
        for name in list(described[0]):
            parts = [block.pop(name) for block in described]
            _extend(arrays.setdefault(name, np.empty(0, parts[0].dtype)), parts)
    return arrays


def _extend(array: Ints, parts: Sequence[Ints]) -> None:
    """In place. Joining all the parts at the end would take twice the memory."""
    filled = len(array)
    array.resize(filled + sum(map(len, parts)), refcheck=False)
    np.concatenate(parts, out=array[filled:])


def ragged_offsets(mention_counts: Ints, context_counts: Ints) -> Arrays:
    contexts = offsets_of(context_counts)
    # scipy copies the columns unless the offsets are of their type.
    contexts = contexts.astype(np.int32 if contexts[-1] < 2**31 else np.int64)
    return {"mention_offsets": offsets_of(mention_counts), "context_offsets": contexts}


def measures(corpus: Corpus, names: Arrays, mass: Ints, peak: Ints) -> Arrays:
    """How sure the detector was of each name, and how sure it is to be a whole one."""
    own = {"mass": (mass / CERTAIN).astype(np.float32), "peak": (peak / CERTAIN).astype(np.float32)}
    return own | {"confidence": whole_name_confidence(corpus, names | own)}


def admitted_names(corpus: Corpus) -> list[Ints]:
    """The keys of the names that get a row, in order, with their mass and peak."""
    tallies = [[segment[f"names.{column}"] for column in ("key", "mass", "peak")] for segment in corpus.segments]
    keys, mass, peak = _added_up(tallies) if len(tallies) > 1 else tallies[0]
    release(corpus, *corpus.segments)
    crowded_out = np.partition(mass, -_ROOM)[-_ROOM] if len(keys) > _ROOM else 0
    return take_rows((keys, mass, peak), (mass >= _SURE_MASS) | (mass > crowded_out))


def _added_up(tallies: Sequence[Sequence[Ints]]) -> list[Ints]:
    ranges = [[np.split(column, own[0].searchsorted(_KEY_RANGES)) for column in own] for own in tallies]

    def add_up(number: int) -> tuple[Keys, Ints, Ints]:
        keys, mass, peak = (np.concatenate([own[column][number] for own in ranges]) for column in range(3))
        keys, _, same = distinct(keys)
        return keys, sum_by(same, mass, len(keys)).astype(np.int64), max_by(same, peak, len(keys), 0)

    return list(map(np.concatenate, zip(*in_threads(add_up, range(len(_KEY_RANGES) + 1)), strict=True)))


def _samples(corpus: Corpus, blocks: Sequence[Keys]) -> list[_Sample]:
    """For each block of names."""
    found = [
        in_threads(partial(_tallied, segment, base, offsets_of(segment["names.sampled"])), blocks)
        for segment, base in one_at_a_time(corpus)
    ]
    return in_threads(partial(_sample, corpus), zip(*found, strict=True))


def _tallied(segment: Arrays, base: int, offsets: Ints, keys: Keys) -> _Sample:
    """The mentions in one segment that may get into the samples."""
    at = locate(segment["names.key"], keys)
    known = np.flatnonzero(at >= 0)
    places, owners = spread(offsets.take(at[known]), segment["names.sampled"].take(at[known]))
    rows = segment["names.mentions"].take(places)
    starts, *rest = (segment[f"mentions.{name}"].take(rows) for name in ("start", "length", "probability", "kinds"))
    starts = starts.astype(np.int64)
    return _Sample._make((known.take(owners), starts + base, *rest, stable_ids(segment, starts)))


def _sample(corpus: Corpus, parts: Sequence[_Sample]) -> _Sample:
    """The mentions of lowest priority of each name, whichever segments they are in."""
    found = _Sample(*map(np.concatenate, zip(*parts, strict=True)))
    ranks, order = sort_stably(found.owners << 31 | sample_priority(found.ids, found.probabilities))
    # Copies of a document have the same ids, and are told apart by their names.
    runs = run_starts(ranks)
    tied = np.flatnonzero(~(runs & shifted(runs, 1)))
    names = corpus.get("documents.name", corpus.document_at(found.starts.take(order[tied])))
    order[tied] = order[tied][order_by(runs[tied].cumsum(), mix(names + found.ids.take(order[tied])))]
    return _Sample(*take_rows(found, order[rank_in_run(ranks >> 31) < SAMPLE]))


def _contexts(corpus: Corpus, samples: Sequence[_Sample]) -> list[Ints]:
    """The columns of each sampled mention."""
    columns = [np.empty((len(sample.starts), len(FEATURES)), np.int32) for sample in samples]

    def fill(part: Corpus, base: int, block: int) -> None:
        starts, lengths = samples[block].starts - base, samples[block].lengths
        own = np.flatnonzero((starts >= 0) & (starts < part.size("tokens")))
        columns[block][own] = context_columns(part, starts[own], starts[own] + lengths[own])

    for segment, base in one_at_a_time(corpus):
        in_threads(partial(fill, Corpus([segment]), base), range(len(samples)))
    return columns


def _describe(sample: _Sample, columns: Ints) -> Arrays:
    opens = np.flatnonzero(run_starts(sample.owners))
    weighted = sample.kinds.view(np.uint8).reshape(-1, len(KINDS)) * sample.probabilities[:, None].astype(np.float32)
    kinds = np.add.reduceat(weighted, opens)
    counts, columns, values = context_rows(columns, sample.owners, sample.probabilities)
    return {
        "lengths": sample.lengths.take(opens).astype(np.int32),
        "kinds": (kinds / kinds.sum(axis=1, keepdims=True)).ravel(),
        "mention_counts": np.bincount(sample.owners),
        "mention_starts": sample.starts,
        "mention_probabilities": sample.probabilities / np.float32(CERTAIN),
        "context_counts": counts,
        "context_columns": columns,
        "context_values": values,
    }
