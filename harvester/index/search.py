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
    best_by,
    mix,
    offsets_of,
    run_starts,
    sort_stably,
    sorted_set,
    spread,
    sum_by,
    take_rows,
)
from harvester.index.corpus import Corpus
from harvester.index.lookups import first_postings, join_segments, match_phrases, scan_for_words, seek_in, sum_totals
from harvester.index.postings import FEWEST_POSTINGS, TAIL_BYTES
from harvester.index.sampling import Found, draw
from harvester.index.variants import ANY_VARIANT
from harvester.text.spelling import VARIANTS
from harvester.text.tokens import Phrase, phrase_keys_of


class Matches:
    """Where some phrases occur: exact counts for each variant, and samples on request."""

    def __init__(self, corpus: Corpus, phrases: Sequence[Phrase]) -> None:
        self._corpus = corpus
        self.lengths = np.fromiter(map(len, phrases), np.int64, len(phrases))
        words = self.words = np.fromiter(chain.from_iterable(phrases), np.uint64)
        starts = offsets_of(self.lengths)[:-1]
        self._single = np.flatnonzero(self.lengths == 1)
        self._variant_keys = words[starts[self._single], None] + np.arange(VARIANTS, dtype=np.uint64)

        longer = np.flatnonzero(self.lengths > 1)
        found = corpus.in_segments(match_phrases, words, starts[longer], self.lengths[longer])
        owners, self._positions, self._levels, self._variants = join_segments(found, corpus.bases["tokens"])
        self._owners = longer.take(owners)

        self.counts = np.bincount(self._owners * VARIANTS + self._variants, minlength=len(phrases) * VARIANTS)
        self.counts = self.counts.reshape(-1, VARIANTS)
        self.counts[self._single] = sum_totals(corpus, "words", self._variant_keys, 1)

    def sample(self, limit: int, variants: Ints | int = ANY_VARIANT) -> Found:
        """At most `limit` positions for each phrase, drawn at random from the wanted variants."""
        if len(self._single):
            limit = min(limit, FEWEST_POSTINGS - 1)
        wanted = np.full(len(self.lengths), variants)
        rows, columns = np.nonzero(wanted[self._single, None] >> np.arange(VARIANTS) & 1)
        keys, positions, levels = first_postings(
            self._corpus, "words", "tokens", self._variant_keys[rows, columns], limit + 1
        )
        longer = (wanted.take(self._owners) >> self._variants & 1).astype(bool)
        own = take_rows((self._owners, self._positions, self._levels), longer)
        found = map(np.concatenate, zip((self._single[rows].take(keys), positions, levels), own, strict=True))
        return draw(self._corpus, *found, limit=limit)

    def every(self) -> Found:
        """All positions of each phrase, in any variant and in no fixed order."""
        found = [(self._owners, self._positions)]
        # The postings of a common word are only a sample, so the tokens are read through for it.
        is_common = (self.counts[self._single] > FEWEST_POSTINGS).any(axis=1)
        rare, common = self._single[~is_common], self._single[is_common]
        keys, positions, _ = first_postings(
            self._corpus, "words", "tokens", self._variant_keys[~is_common].ravel(), None
        )
        found.append((rare.take(keys // VARIANTS), positions))
        if len(common):
            words, positions = scan_for_words(self._corpus, self._variant_keys[is_common, 0])
            found.append((common.take(words), positions))
        owners, positions = map(np.concatenate, zip(*found, strict=True))
        owners, order = sort_stably(owners)
        return Found(owners, positions.take(order))

    def weights(self) -> Floats:
        """In a log, each phrase's search volume: the summed weight of the queries that hold it."""
        pairs = np.sort(self._owners << 40 | self._corpus.passage_at(self._positions))
        pairs = pairs[run_starts(pairs)]
        weights = sum_by(pairs >> 40, self._corpus.get("passages.weight", pairs & (1 << 40) - 1), len(self.lengths))
        weights[self._single] = sum_totals(self._corpus, "volumes", self._variant_keys[:, 0], 1)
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
    return sum_totals(corpus, "words", words, VARIANTS)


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
    keys = phrase_keys_of(keys)
    totals = np.zeros((len(TermCounts._fields), len(keys)), np.int64)
    for segment in corpus.segments:
        at = seek_in(segment, "terms", keys)
        known, offsets = segment["terms.keys"].take(at) == keys, segment["terms.offsets"]
        totals[0] += offsets.take(at + known) - offsets.take(at)
        for row, name in enumerate(TermCounts._fields[1:], 1):
            totals[row] += segment[f"terms.{name}"].take(at) * known
    return TermCounts(*totals)


def term_items(corpus: Corpus, keys: Keys, limit: int) -> Found:
    """A sample of each name's items."""
    postings = first_postings(corpus, "terms", "items", phrase_keys_of(keys), limit + 1)
    return draw(corpus, *postings, limit=limit, via="items.start")


def titled_documents(corpus: Corpus, keys: Keys) -> Found:
    """The longest document whose title names each key."""
    found = _in_order(corpus, Found(*first_postings(corpus, "subjects", "documents", phrase_keys_of(keys), None)[:2]))
    best = best_by(found.owners, corpus.get("documents.tokens", found.rows))
    return Found(found.owners[best], found.rows[best])


def hinted_documents(corpus: Corpus, keys: Keys) -> Found:
    """The documents with an attribute whose value is each key."""
    owners, hints, _ = first_postings(corpus, "hinted", "hints", phrase_keys_of(keys), None)
    return _in_order(corpus, Found(owners, corpus.get("hints.document", hints)))


def _in_order(corpus: Corpus, documents: Found) -> Found:
    names, contents = (corpus.get(f"documents.{column}", documents.rows) for column in ("name", "content"))
    order = np.lexsort((names, mix(contents), documents.owners))
    return Found(documents.owners[order], documents.rows[order])
