"""Look-ups of many words, phrases or terms at once. Every result is in an order that depends on the text alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from harvester.arrays import (
    Floats,
    Ints,
    Keys,
    best_by,
    mix,
    offsets_of,
    order_by,
    rank_in_run,
    run_starts,
    seek,
    spread,
    sum_by,
)
from harvester.index.corpus import Corpus
from harvester.index.postings import MOST_POSTINGS, PRIORITY_BITS, pair_buckets, priority, variant_of, words_at
from harvester.index.schema import Arrays
from harvester.text import traits as t
from harvester.text.spelling import VARIANTS
from harvester.text.tokens import Phrase

# Sets of variants, as bit masks. A phrase has the capital of its first word and the number of its last.
ANY_VARIANT, LOWER_CASE, CAPITALISED = 0b1111, 0b0101, 0b1010
SINGULAR, PLURAL = 0b0011, 0b1100


class Found(NamedTuple):
    owners: Ints  # which of the things asked for, ascending
    rows: Ints


class Matches:
    """Where some phrases occur: exact counts for each variant, and samples on request."""

    def __init__(self, corpus: Corpus, phrases: Sequence[Phrase]) -> None:
        self._corpus = corpus
        self.lengths = np.fromiter(map(len, phrases), np.int64, len(phrases))
        words = np.fromiter(chain.from_iterable(phrases), np.uint64)
        starts = offsets_of(self.lengths)[:-1]
        self._single = np.flatnonzero(self.lengths == 1)
        self._variant_keys = words[starts[self._single], None] + np.arange(VARIANTS, dtype=np.uint64)

        longer = np.flatnonzero(self.lengths > 1)
        found = [_match(segment, words, starts[longer], self.lengths[longer]) for segment in corpus.segments]
        self._owners = longer[np.concatenate([part.owners for part in found])]
        self._positions = np.concatenate(
            [part.rows + base for part, base in zip(found, corpus.bases["tokens"], strict=False)]
        )
        first, last = corpus.traits(self._positions), corpus.traits(self._positions + self.lengths[self._owners] - 1)
        self._variants = variant_of(first & t.CAPITAL | last & t.PLURAL)

        self.counts = np.bincount(self._owners * VARIANTS + self._variants, minlength=len(phrases) * VARIANTS)
        self.counts = self.counts.reshape(-1, VARIANTS)
        self.counts[self._single] = _totals(corpus, "words", self._variant_keys, 1)

    def sample(self, limit: int, variants: Ints | int = ANY_VARIANT) -> Found:
        """At most `limit` positions for each phrase, drawn at random from the wanted variants."""
        if len(self._single):
            limit = min(limit, MOST_POSTINGS - 1)
        wanted = np.broadcast_to(variants, self.lengths.shape)
        rows, columns = np.nonzero(wanted[self._single, None] >> np.arange(VARIANTS) & 1)
        single = _postings(self._corpus, "words", "tokens", self._variant_keys[rows, columns], limit + 1)
        longer = (wanted[self._owners] >> self._variants & 1).astype(bool)
        owners = np.concatenate([self._single[rows][single.owners], self._owners[longer]])
        positions = np.concatenate([single.rows, self._positions[longer]])
        return _draw(self._corpus, Found(owners, positions), limit, lambda rows: rows)

    def weights(self) -> Floats:
        """In a log, each phrase's search volume: the summed weight of the queries that hold it."""
        pairs = np.sort(self._owners << 40 | self._corpus.passage_at(self._positions))
        pairs = pairs[run_starts(pairs)]
        weights = sum_by(pairs >> 40, self._corpus.get("passages.weight", pairs & (1 << 40) - 1), len(self.lengths))
        weights[self._single] = _totals(self._corpus, "volumes", self._variant_keys[:, 0], 1)
        return weights


def spellings_like(corpus: Corpus, word: str) -> list[str]:
    """The spellings that share the first or the last letter of a word, and are about as long."""
    wanted = word.lower().encode("utf-8", "replace")
    found: set[str] = set()
    for segment in corpus.segments:
        starts, sizes, text = segment["spellings.text"], segment["spellings.text_size"], segment["text.byte"]
        near = np.flatnonzero(np.abs(sizes - np.int64(len(wanted))) <= 2)
        near = near[(text[starts[near]] | 32 == wanted[0] | 32) | (text[starts[near] + sizes[near] - 1] == wanted[-1])]
        blob = text.tobytes()
        found.update(
            blob[start : start + size].decode()
            for start, size in zip(starts[near].tolist(), sizes[near].tolist(), strict=True)
        )
    return sorted(found)


def word_counts(corpus: Corpus, words: Keys) -> Ints:
    """How often each word occurs, in any variant."""
    return _totals(corpus, "words", words, VARIANTS)


def _totals(corpus: Corpus, lookup: str, keys: Keys, width: int) -> Ints:
    """The sum over each key and the next `width - 1`, from a look-up's running totals."""
    total = np.zeros(keys.shape, np.int64)
    for segment in corpus.segments:
        totals = segment[f"{lookup}.totals"]
        total += totals.take(_seek(segment, lookup, keys + np.uint64(width))) - totals.take(
            _seek(segment, lookup, keys)
        )
    return total


def words_ending(corpus: Corpus, ending: str) -> Keys:
    """Every word that has a spelling with this ending."""
    found = []
    for segment in corpus.segments:
        ends = segment["spellings.text"] + segment["spellings.text_size"]
        rows = np.flatnonzero(segment["spellings.text_size"] > np.int64(len(ending.encode())))
        for back, byte in enumerate(reversed(ending.encode()), 1):
            rows = rows[segment["text.byte"][ends[rows] - back] == byte]
        found.append(segment["spellings.word"][rows])
    return np.unique(np.concatenate(found))


def groups_within(corpus: Corpus, firsts: Ints, lasts: Ints) -> Found:
    """The groups that begin in each range of passages."""
    owners, rows = [], []
    for segment, passages, groups in zip(
        corpus.segments, corpus.bases["passages"], corpus.bases["groups"], strict=False
    ):
        begins = segment["groups.passage"]
        starts, ends = (
            np.searchsorted(begins, np.clip(edge - passages, 0, 2**31 - 1).astype(np.int32)) for edge in (firsts, lasts)
        )
        at, owner = spread(starts, ends - starts)
        owners.append(owner)
        rows.append(at + groups)
    return Found(np.concatenate(owners), np.concatenate(rows))


class TermCounts(NamedTuple):
    """How often names were read as items of sibling groups."""

    items: Ints  # in any reading
    exact: Ints
    listed: Ints  # as a whole phrase with siblings
    coordinated: Ints  # likewise, in prose


def term_counts(corpus: Corpus, keys: Keys) -> TermCounts:
    totals = np.zeros((len(TermCounts._fields), len(keys)), np.int64)
    for segment in corpus.segments:
        at = _seek(segment, "terms", keys)
        known = np.flatnonzero(segment["terms.keys"][at] == keys)
        at = at[known]
        totals[0, known] += segment["terms.offsets"][at + 1] - segment["terms.offsets"][at]
        for row, name in enumerate(TermCounts._fields[1:], 1):
            totals[row, known] += segment[f"terms.{name}"][at]
    return TermCounts(*totals)


def term_items(corpus: Corpus, keys: Keys, limit: int) -> Found:
    """A sample of each name's items."""
    found = _postings(corpus, "terms", "items", keys, limit + 1)
    return _draw(corpus, found, limit, lambda items: corpus.get("items.start", items))


def titled_documents(corpus: Corpus, keys: Keys) -> Found:
    """The longest document whose title names each key."""
    found = _in_order(corpus, _postings(corpus, "subjects", "documents", keys, None))
    best = best_by(found.owners, corpus.get("documents.tokens", found.rows))
    return Found(found.owners[best], found.rows[best])


def hinted_documents(corpus: Corpus, keys: Keys) -> Found:
    """The documents with an attribute whose value is each key."""
    found = _postings(corpus, "hinted", "hints", keys, None)
    return _in_order(corpus, Found(found.owners, corpus.get("hints.document", found.rows)))


def _in_order(corpus: Corpus, documents: Found) -> Found:
    names, contents = (corpus.get(f"documents.{column}", documents.rows) for column in ("name", "content"))
    order = np.lexsort((names, mix(contents), documents.owners))
    return Found(documents.owners[order], documents.rows[order])


def _seek(segment: Arrays, lookup: str, keys: Keys) -> Ints:
    return seek(segment[f"{lookup}.keys"], segment[f"{lookup}.directory"], keys.ravel()).reshape(keys.shape)


def _ranges(segment: Arrays, lookup: str, keys: Keys) -> tuple[Ints, Ints]:
    at, offsets = _seek(segment, lookup, keys), segment[f"{lookup}.offsets"]
    starts = offsets[at].astype(np.int64)
    return starts, offsets[at + (segment[f"{lookup}.keys"][at] == keys)] - starts


def _postings(corpus: Corpus, lookup: str, table: str, keys: Keys, limit: int | None) -> Found:
    """The first postings of each key in each segment."""
    owners, rows = [], []
    for segment, base in zip(corpus.segments, corpus.bases[table], strict=False):
        starts, counts = _ranges(segment, lookup, keys)
        at, owner = spread(starts, counts if limit is None else np.minimum(counts, limit))
        owners.append(owner)
        rows.append(segment[f"{lookup}.rows"][at] + base)
    return Found(np.concatenate(owners), np.concatenate(rows))


def _draw(corpus: Corpus, found: Found, limit: int, position_of: Callable[[Ints], Ints]) -> Found:
    """Keep each owner's rows of lowest priority.

    Postings are stored in no fixed order among equal priorities, so the priority at which the limit falls is left
    out whole, unless that would leave nothing.
    """
    positions = position_of(found.rows)
    ids = corpus.stable_ids(positions)
    # Copies of a document have the same ids, and are told apart by their names.
    names = corpus.get("documents.name", corpus.document_at(positions))
    order = order_by(found.owners, ids >> np.uint64(28) << np.uint64(28) | names >> np.uint64(36))
    owners, priorities = found.owners[order], priority(ids[order])
    ranks = rank_in_run(owners)
    cut = np.full(int(owners.max(initial=0)) + 1, 1 << PRIORITY_BITS)
    cut[owners[ranks == limit]] = priorities[ranks == limit]
    kept = (priorities < cut[owners]) | (ranks == 0)
    return Found(owners[kept], found.rows[order[kept]])


def _match(segment: Arrays, words: Keys, starts: Ints, lengths: Ints) -> Found:
    """Every occurrence of phrases of two words or more: take each one's rarest pair, and check the rest."""
    offsets = segment["pairs.offsets"]
    at, owners = spread(starts, lengths - 1)
    buckets = pair_buckets(words[at], words[at + 1], len(offsets) - 1)
    sizes = offsets[buckets + 1] - offsets[buckets]
    rarest = best_by(owners, -sizes)
    rows, owners = spread(offsets[buckets[rarest]], sizes[rarest])
    positions = segment["pairs.rows"][rows] - (at[rarest] - starts)[owners]
    alive = (positions >= 0) & (positions + lengths[owners] <= len(segment["tokens.code"]))
    owners, positions = owners[alive], positions[alive]
    matched = np.ones(len(owners), bool)
    pending = np.arange(len(owners))
    for step in range(int(lengths.max(initial=0))):
        same = words_at(segment, positions[pending] + step) == words[starts[owners[pending]] + step]
        matched[pending[~same]] = False
        pending = pending[same & (lengths[owners[pending]] > step + 1)]
    return Found(owners[matched], positions[matched])
