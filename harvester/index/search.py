"""Look-ups of many words, phrases or terms at once. Every result is in an order that depends on the text alone."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from harvester.arrays import (
    Floats,
    Ints,
    Keys,
    Mask,
    best_by,
    mix,
    offsets_of,
    order_by,
    rank_in_run,
    run_starts,
    seek,
    sorted_set,
    spread,
    sum_by,
    take_rows,
)
from harvester.index.corpus import Corpus, traits_at
from harvester.index.postings import (
    LEVEL_BITS,
    MOST_POSTINGS,
    PRIORITY_BITS,
    TAIL_BYTES,
    pair_buckets,
    priority,
    split_postings,
    stable_ids,
    variant_of,
)
from harvester.index.schema import MARK_BITS, Arrays
from harvester.text import traits as t
from harvester.text.phrases import shifted
from harvester.text.spelling import VARIANTS
from harvester.text.tokens import Phrase

# Sets of variants, as bit masks. A phrase has the capital of its first word and the number of its last.
ANY_VARIANT, LOWER_CASE, CAPITALISED = 0b1111, 0b0101, 0b1010
SINGULAR, PLURAL = 0b0011, 0b1100


def count_variants(counts: Ints, variants: Ints | int) -> Ints:
    """From each phrase's count for each variant: the sum over a set of them."""
    return np.asarray((counts * (np.reshape(variants, (-1, 1)) >> np.arange(VARIANTS) & 1)).sum(axis=1))


def variants_that_occur(counts: Ints, proper: Mask, plural: Mask) -> Ints:
    """The wanted variants of each phrase, or the nearest that the text has. Only proper names differ by number."""
    proper = np.where(proper, count_variants(counts, CAPITALISED) > 0, count_variants(counts, LOWER_CASE) == 0)
    singulars, plurals = (count_variants(counts, CAPITALISED & number) for number in (SINGULAR, PLURAL))
    number = np.where(np.where(plural, plurals > 0, singulars == 0), PLURAL, SINGULAR)
    return np.where(counts.any(axis=1), np.where(proper, CAPITALISED & number, LOWER_CASE), ANY_VARIANT)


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
        owners, self._positions, self._levels, self._variants = _joined(found, corpus.bases["tokens"])
        self._owners = longer.take(owners)

        self.counts = np.bincount(self._owners * VARIANTS + self._variants, minlength=len(phrases) * VARIANTS)
        self.counts = self.counts.reshape(-1, VARIANTS)
        self.counts[self._single] = _totals(corpus, "words", self._variant_keys, 1)

    def sample(self, limit: int, variants: Ints | int = ANY_VARIANT) -> Found:
        """At most `limit` positions for each phrase, drawn at random from the wanted variants."""
        if len(self._single):
            limit = min(limit, MOST_POSTINGS - 1)
        wanted = np.full(len(self.lengths), variants)
        rows, columns = np.nonzero(wanted[self._single, None] >> np.arange(VARIANTS) & 1)
        keys, positions, levels = _postings(
            self._corpus, "words", "tokens", self._variant_keys[rows, columns], limit + 1
        )
        longer = (wanted.take(self._owners) >> self._variants & 1).astype(bool)
        own = take_rows((self._owners, self._positions, self._levels), longer)
        found = map(np.concatenate, zip((self._single[rows].take(keys), positions, levels), own, strict=True))
        return _draw(self._corpus, *found, limit=limit)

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
    """Every word that has a spelling with this ending, of four letters or more."""
    found, wanted = [], ending.encode()
    for segment in corpus.segments:
        rows = np.flatnonzero(segment["spellings.tail"] == int.from_bytes(wanted[-TAIL_BYTES:]))
        rows = rows[segment["spellings.text_size"][rows] > np.int64(len(wanted))]
        for back, byte in enumerate(reversed(wanted), 1):
            ends = segment["spellings.text"][rows] + segment["spellings.text_size"][rows]
            rows = rows[segment["text.byte"][ends - back] == byte]
        found.append(segment["spellings.word"][rows])
    return sorted_set(*found)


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
        known, offsets = segment["terms.keys"].take(at) == keys, segment["terms.offsets"]
        totals[0] += offsets.take(at + known) - offsets.take(at)
        for row, name in enumerate(TermCounts._fields[1:], 1):
            totals[row] += segment[f"terms.{name}"].take(at) * known
    return TermCounts(*totals)


def term_items(corpus: Corpus, keys: Keys, limit: int) -> Found:
    """A sample of each name's items."""
    return _draw(corpus, *_postings(corpus, "terms", "items", keys, limit + 1), limit=limit, via="items.start")


def titled_documents(corpus: Corpus, keys: Keys) -> Found:
    """The longest document whose title names each key."""
    found = _in_order(corpus, Found(*_postings(corpus, "subjects", "documents", keys, None)[:2]))
    best = best_by(found.owners, corpus.get("documents.tokens", found.rows))
    return Found(found.owners[best], found.rows[best])


def hinted_documents(corpus: Corpus, keys: Keys) -> Found:
    """The documents with an attribute whose value is each key."""
    owners, hints, _ = _postings(corpus, "hinted", "hints", keys, None)
    return _in_order(corpus, Found(owners, corpus.get("hints.document", hints)))


def _in_order(corpus: Corpus, documents: Found) -> Found:
    names, contents = (corpus.get(f"documents.{column}", documents.rows) for column in ("name", "content"))
    order = np.lexsort((names, mix(contents), documents.owners))
    return Found(documents.owners[order], documents.rows[order])


def _seek(segment: Arrays, lookup: str, keys: Keys) -> Ints:
    return seek(segment[f"{lookup}.keys"], segment[f"{lookup}.directory"], keys.ravel()).reshape(keys.shape)


def _postings(corpus: Corpus, lookup: str, table: str, keys: Keys, limit: int | None) -> list[Ints]:
    """The first postings of each key in each segment: their keys' numbers, their rows and their levels."""
    found = []
    for segment in corpus.segments:
        at, offsets = _seek(segment, lookup, keys), segment[f"{lookup}.offsets"]
        starts = offsets.take(at).astype(np.int64)
        counts = offsets.take(at + (segment[f"{lookup}.keys"].take(at) == keys)) - starts
        places, owners = spread(starts, counts if limit is None else np.minimum(counts, limit))
        found.append([owners, *split_postings(segment[f"{lookup}.rows"].take(places))])
    return _joined(found, corpus.bases[table])


def _joined(found: list[list[Ints]], bases: Ints) -> list[Ints]:
    """Each segment's columns, end to end. The second column is rows, which are numbered through all segments."""
    for columns, base in zip(found[1:], bases[1:], strict=False):
        columns[1] += base
    return [np.concatenate(column) for column in zip(*found, strict=True)] if len(found) > 1 else found[0]


def _draw(corpus: Corpus, owners: Ints, rows: Ints, levels: Ints, *, limit: int, via: str = "") -> Found:
    """Keep each owner's rows of lowest priority. Rows are positions, or have theirs in the column `via`.

    Postings are stored in no fixed order among equal priorities, so the priority at which the limit falls is left
    out whole, unless that would leave nothing.
    """
    count = int(owners.max(initial=0)) + 1
    # A whole priority takes several look-ups, so the levels that cannot be reached go first.
    held = np.bincount(owners << LEVEL_BITS | levels, minlength=count << LEVEL_BITS).reshape(count, -1).cumsum(axis=1)
    owners, rows = take_rows((owners, rows), levels <= (held <= limit).sum(axis=1).take(owners))
    positions = corpus.get(via, rows) if via else rows
    ids = corpus.stable_ids(positions)
    order = order_by(owners, ids)
    # Copies of a document have the same ids, and are told apart by their names.
    runs = run_starts(owners.take(order), ids.take(order))
    tied = np.flatnonzero(~(runs & shifted(runs, 1)))
    names = corpus.get("documents.name", corpus.document_at(positions.take(order[tied])))
    order[tied] = order[tied][order_by(runs[tied].cumsum(), names)]

    owners, priorities = owners.take(order), priority(ids.take(order))
    ranks = rank_in_run(owners)
    cut, last = np.full(count, 1 << PRIORITY_BITS), np.flatnonzero(ranks == limit)
    cut[owners[last]] = priorities[last]
    owners, order = take_rows((owners, order), (priorities < cut.take(owners)) | (ranks == 0))
    return Found(owners, rows.take(order))


def _match(segment: Arrays, words: Keys, starts: Ints, lengths: Ints) -> list[Ints]:
    """Every occurrence of phrases of two words or more: take each one's rarest pair, and check the rest.

    Returns each one's phrase, position, level and variant.
    """
    offsets = segment["pairs.offsets"]
    at, owners = spread(starts, lengths - 1)
    buckets = pair_buckets(words.take(at), words.take(at + 1), len(offsets) - 1)
    sizes = offsets.take(buckets + 1) - offsets.take(buckets)
    rarest = best_by(owners, -sizes)
    rows, owners = spread(offsets.take(buckets[rarest]), sizes[rarest])
    positions, levels = split_postings(segment["pairs.rows"].take(rows))
    shifts = at[rarest] - starts
    positions -= shifts.take(owners)
    # A match ends before its passage's break, so a place that is out of range fails where it is clipped to one.
    codes, spellings = segment["tokens.code"], segment["spellings.word"]
    matched = (spellings.take(codes.take(positions, mode="clip") >> MARK_BITS) == words.take(starts).take(owners)) & (
        positions >= 0
    )
    pending = matched.nonzero()[0]
    for step in range(1, int(lengths.max(initial=0))):
        phrases = owners.take(pending)
        found = spellings.take(codes.take(positions.take(pending) + step, mode="clip") >> MARK_BITS)
        same = found == words.take(starts.take(phrases) + step)
        matched[pending[~same]] = False
        pending = pending[same & (lengths.take(phrases) > step + 1)]
        if not len(pending):
            break
    owners, positions, levels = take_rows((owners, positions, levels), matched)
    # A posting holds the level of its own place, and a phrase is drawn by that of its first word.
    later = shifts.take(owners).nonzero()[0]
    levels[later] = priority(stable_ids(segment, positions.take(later))) >> PRIORITY_BITS - LEVEL_BITS
    first, last = traits_at(segment, positions), traits_at(segment, positions + lengths.take(owners) - 1)
    return [owners, positions, levels, variant_of(first & t.CAPITAL | last & t.PLURAL)]
