"""Joins the tallies of a corpus's segments into the arrays of its lexicon."""

from __future__ import annotations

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
from harvester.index.lexicon.contexts import context_columns, context_rows
from harvester.index.lexicon.counting import NameCounter
from harvester.index.lexicon.tallies import SAMPLE, sample_priority, tally_names
from harvester.index.schema import Arrays
from harvester.names.detector import CERTAIN, KINDS
from harvester.text.phrases import shifted
from harvester.workers.threads import in_threads

# A name with this much mass always has a row. Those with less get one while there is room, the likeliest first.
_SURE_MASS = CERTAIN // 2
_ROOM = 1_000_000
_BLOCK = 1 << 14  # names at a time, to stay in the cache


class _Sample(NamedTuple):
    owners: Ints
    starts: Ints
    lengths: Ints
    probabilities: Ints
    kinds: Ints


def build_lexicon(corpus: Corpus) -> Arrays:
    if not corpus.size("tokens"):
        corpus = Corpus([corpus.segments[0] | tally_names(corpus.segments[0])])
    keys, mass, peak = admitted_names(corpus)
    arrays = describe_names(corpus, keys)
    arrays |= ragged_offsets(arrays.pop("mention_counts"), arrays.pop("context_counts"))
    counter = NameCounter(corpus, keys, arrays["mention_starts"][arrays["mention_offsets"][:-1]], arrays["lengths"])
    for segment in corpus.segments:
        counter.count(segment)
    arrays |= {"keys": keys, "hits": counter.hits, "documents": counter.documents}
    return arrays | measures(corpus, arrays, mass, peak)


def describe_names(corpus: Corpus, keys: Keys) -> Arrays:
    """All that follows from a sample of each name's mentions."""
    offsets = [offsets_of(segment["names.sampled"]) for segment in corpus.segments]
    blocks = in_threads(
        lambda own: _describe(corpus, _sample(corpus, own, offsets)), np.split(keys, range(_BLOCK, len(keys), _BLOCK))
    )
    return {name: np.concatenate([block.pop(name) for block in blocks]) for name in list(blocks[0])}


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
    keys, mass, peak = (
        np.concatenate([segment[f"names.{column}"] for segment in corpus.segments])
        for column in ("key", "mass", "peak")
    )
    if len(corpus.segments) > 1:
        keys, _, same = distinct(keys)
        mass, peak = sum_by(same, mass, len(keys)).astype(np.int64), max_by(same, peak, len(keys), 0)
    crowded_out = np.partition(mass, -_ROOM)[-_ROOM] if len(keys) > _ROOM else 0
    return take_rows((keys, mass, peak), (mass >= _SURE_MASS) | (mass > crowded_out))


def _sample(corpus: Corpus, keys: Keys, offsets: list[Ints]) -> _Sample:
    """The mentions of lowest priority of each name, whichever segments they are in."""
    parts = []
    for segment, own_offsets, base in zip(corpus.segments, offsets, corpus.bases["tokens"], strict=False):
        at = locate(segment["names.key"], keys)
        known = np.flatnonzero(at >= 0)
        places, owners = spread(own_offsets.take(at[known]), segment["names.sampled"].take(at[known]))
        rows = segment["names.mentions"].take(places)
        starts, *rest = (segment[f"mentions.{name}"].take(rows) for name in ("start", "length", "probability", "kinds"))
        parts.append((known.take(owners), starts.astype(np.int64) + base, *rest))
    found = _Sample(*map(np.concatenate, zip(*parts, strict=True)))
    ids = corpus.stable_ids(found.starts)
    ranks, order = sort_stably(found.owners << 31 | sample_priority(ids, found.probabilities))
    # Copies of a document have the same ids, and are told apart by their names.
    runs = run_starts(ranks)
    tied = np.flatnonzero(~(runs & shifted(runs, 1)))
    names = corpus.get("documents.name", corpus.document_at(found.starts.take(order[tied])))
    order[tied] = order[tied][order_by(runs[tied].cumsum(), mix(names + ids.take(order[tied])))]
    return _Sample(*take_rows(found, order[rank_in_run(ranks >> 31) < SAMPLE]))


def _describe(corpus: Corpus, sample: _Sample) -> Arrays:
    opens = np.flatnonzero(run_starts(sample.owners))
    weighted = sample.kinds.view(np.uint8).reshape(-1, len(KINDS)) * sample.probabilities[:, None].astype(np.float32)
    kinds = np.add.reduceat(weighted, opens)
    columns = context_columns(corpus, sample.starts, sample.starts + sample.lengths)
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
