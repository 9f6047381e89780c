"""Brings a lexicon up to date after a small change. Only the names in the text that came or went are described anew."""

from __future__ import annotations

from concurrent.futures import Executor

import numpy as np

from harvester.arrays import (
    Ints,
    Keys,
    Mask,
    distinct,
    locate,
    mask_of,
    mix,
    pick,
    rank_in_run,
    run_starts,
    sort_stably,
    sorted_set,
    spread,
    tally_pairs,
)
from harvester.index.columns import Columns
from harvester.index.corpus import Corpus
from harvester.index.lexicon.building import admitted_names, describe_names, measures, ragged_offsets
from harvester.index.lexicon.counting import NameCounter
from harvester.index.lexicon.tallies import mention_keys
from harvester.index.schema import MARK_BITS, Arrays
from harvester.index.search import Matches
from harvester.index.streams import Cuts, Splice, Stream
from harvester.names.detector import KINDS
from harvester.text.tokens import name_keys, phrase_keys_of


class Revision:
    """How a corpus came from an earlier one, of whose documents those that are `dropped` went."""

    def __init__(self, before: Corpus, dropped: Mask, after: Corpus) -> None:
        self.before, self.after = before, after
        self.gone, kept = np.flatnonzero(dropped), np.flatnonzero(~dropped)
        identities, order = sort_stably(_identities(after, np.arange(after.size("documents"))))
        now = order.take(locate(identities, _identities(before, kept)))
        self.added = np.flatnonzero(~mask_of(now, after.size("documents")))
        starts = before.extent(kept)[0]
        shifts = after.extent(now)[0] - starts
        self._starts, self._shifts = starts[run_starts(shifts)], shifts[run_starts(shifts)]

    @property
    def share(self) -> float:
        """The tokens that came or went, as a share of those that there are now."""
        changed = (
            self.before.get("documents.tokens", self.gone).sum() + self.after.get("documents.tokens", self.added).sum()
        )
        return float(changed / self.after.size("tokens"))

    def moved(self, positions: Ints) -> Ints:
        """Where positions in the documents that stayed are now."""
        return np.asarray(positions + self._shifts.take(self._starts.searchsorted(positions, "right") - 1))


def _identities(corpus: Corpus, documents: Ints) -> Keys:
    """Tells documents apart wherever they are stored. Exact copies are numbered."""
    origins, names, contents = (corpus.get(f"documents.{name}", documents) for name in ("origin", "name", "content"))
    keys = mix(mix(origins) + names) + contents
    ordered, order = sort_stably(keys)
    keys[order] += rank_in_run(ordered).astype(np.uint64)
    return np.asarray(keys)


def revise_lexicon(old: Arrays, revision: Revision, beside: Executor) -> Columns:
    """What `build_lexicon` would give. Its last columns are worked out `beside` the writing of the others."""
    corpus = revision.after
    keys, mass, peak = admitted_names(corpus)
    old_rows = locate(old["keys"], keys)
    touched = sorted_set(_names_in(revision.before, revision.gone), _names_in(corpus, revision.added))
    at = locate(keys, touched)
    is_stale = (old_rows < 0) | mask_of(at[at >= 0], len(keys))
    new = describe_names(corpus, keys[is_stale])

    outdated = np.flatnonzero(~mask_of(old_rows[~is_stale], len(old["keys"])))
    rows = Splice(Cuts.of_rows(outdated, len(old["keys"])), old["keys"].searchsorted(keys[is_stale]))
    mentions = rows.within(old["mention_offsets"], new["mention_counts"])
    contexts = rows.within(old["context_offsets"], new["context_counts"])
    kinds = rows.within(np.arange(len(old["keys"]) + 1) * len(KINDS), np.full(is_stale.sum(), len(KINDS)))
    counts = (rows.apply(np.diff(old[f"{name}_offsets"]), new[f"{name}_counts"]) for name in ("mention", "context"))
    arrays = ragged_offsets(*map(Stream.collect, counts))
    arrays["lengths"] = rows.apply(old["lengths"], new["lengths"]).collect()
    arrays["mention_starts"] = mentions.apply(old["mention_starts"], new["mention_starts"], revision.moved).collect()
    arrays["keys"] = keys

    def count_and_measure() -> Arrays:
        starts = arrays["mention_starts"].take(arrays["mention_offsets"][:-1])
        hits, documents = _recount(old, old_rows, revision, keys, starts, arrays["lengths"])
        counts = {"hits": hits, "documents": documents}
        return counts | measures(corpus, arrays | counts, mass, peak)

    def awaited(name: str) -> Stream:
        return Stream.awaited(old[name].dtype.type, len(keys), lambda: measuring.result()[name])

    measuring = beside.submit(count_and_measure)
    spliced = {
        "kinds": kinds,
        "mention_probabilities": mentions,
        "context_columns": contexts,
        "context_values": contexts,
    }
    return {
        **arrays,
        **{name: splice.apply(old[name], new[name]) for name, splice in spliced.items()},
        **{name: awaited(name) for name in ("hits", "documents", "mass", "peak", "confidence")},
    }


def _names_in(corpus: Corpus, documents: Ints) -> Keys:
    """The keys of all that the detector found in them."""
    firsts, lasts = corpus.extent(documents)
    found = []
    for segment, base in zip(corpus.segments, corpus.bases["tokens"], strict=False):
        size = len(segment["tokens.code"])
        own = Cuts(np.clip(firsts - base, 0, size), np.clip(lasts - base, 0, size), size).among(
            segment["mentions.start"]
        )
        found.append(mention_keys(segment, spread(own.starts, own.ends - own.starts)[0]))
    return np.concatenate(found)


def _recount(
    old: Arrays, old_rows: Ints, revision: Revision, keys: Keys, starts: Ints, lengths: Ints
) -> tuple[Ints, Ints]:
    """Each name's hits and documents. One that had a row is looked for only in the text that came or went."""
    corpus = revision.after
    counter = NameCounter(corpus, keys, starts, lengths)
    counter.count(_excerpt(revision.before, revision.gone))
    counter.hits *= -1
    counter.documents *= -1
    counter.count(_excerpt(corpus, revision.added))
    hits, documents = counter.hits + pick(old["hits"], old_rows), counter.documents + pick(old["documents"], old_rows)

    fresh = np.flatnonzero(old_rows < 0)
    starts, lengths = starts.take(fresh), lengths.take(fresh).astype(np.int64)
    owners, positions = Matches(corpus, corpus.phrases(starts, starts + lengths)).every()
    wanted = keys.take(fresh).take(owners)
    is_same = name_keys(phrase_keys_of(wanted), corpus.traits(positions + lengths.take(owners) - 1)) == wanted
    owners, positions = owners[is_same], positions[is_same]
    hits[fresh] = np.bincount(owners, minlength=len(fresh))
    documents[fresh] = np.bincount(tally_pairs(owners, corpus.document_at(positions))[0], minlength=len(fresh))
    return hits, documents


def _excerpt(corpus: Corpus, documents: Ints) -> Arrays:
    """Some documents' tokens, in the columns by which names are counted."""
    sizes = corpus.get("documents.tokens", documents)
    used, _, forms = distinct(corpus.forms(spread(corpus.extent(documents)[0], sizes)[0]))
    spellings = {name: corpus.get(name, used) for name in ("spellings.word", "spellings.traits")}
    return spellings | {"documents.tokens": sizes, "tokens.code": forms << MARK_BITS}
