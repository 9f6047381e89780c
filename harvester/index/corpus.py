"""Several segments, read as one. Rows are numbered through all of them, so callers never see where they divide."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import zstandard

from harvester.arrays import Ints, Keys, offsets_of, spread
from harvester.index import postings
from harvester.index.schema import COLUMNS, COUNTED_BY, MARK_BITS, Arrays, row_count, typed
from harvester.text import traits as t
from harvester.text.tokens import Phrase, join_tokens, sum_words


class Excerpts(NamedTuple):
    """Stretches of the corpus laid end to end, each followed by a break."""

    positions: Ints
    owners: Ints  # the stretch that each token is in
    starts: Ints  # of each stretch, and one more for the end
    words: Keys
    traits: Ints


class Corpus:
    def __init__(self, segments: Sequence[Arrays]) -> None:
        if not segments:
            nothing = typed(dict.fromkeys(COLUMNS, np.empty(0)))
            segments = [nothing | postings.derive(nothing, is_log=True)]
        self.segments = segments
        self.bases = {table: offsets_of(np.array([row_count(s, table) for s in segments])) for table in COUNTED_BY}

    def size(self, table: str) -> int:
        return int(self.bases[table][-1])

    def get(self, column: str, rows: Ints) -> Ints:
        dtype, target = COLUMNS[column]
        values = self._dispatch(column.partition(".")[0], rows, lambda s, local: s[column].take(local), target)
        return values if target else values.astype(dtype, copy=False)

    def passage_at(self, positions: Ints) -> Ints:
        return self._dispatch("tokens", positions, postings.passage_at, "passages")

    def group_of(self, items: Ints) -> Ints:
        def read(segment: Arrays, at: Ints) -> Ints:
            return np.searchsorted(segment["groups.first"], at.astype(np.int32), "right") - 1

        return self._dispatch("items", items, read, "groups")

    def _dispatch(self, table: str, rows: Ints, read: Callable[[Arrays, Ints], Ints], target: str | None) -> Ints:
        if len(self.segments) == 1:
            values = read(self.segments[0], rows)
            return values.astype(np.int64, copy=False) if target else values
        bases, flat = self.bases[table], np.ravel(rows)
        homes = (np.searchsorted(bases[1:-1], flat, "right")).astype(np.uint16)
        order = np.argsort(homes, kind="stable")
        local = flat[order]
        edges = offsets_of(np.bincount(homes, minlength=len(self.segments))).tolist()
        parts = []
        for number, segment in enumerate(self.segments):
            found = read(segment, local[edges[number] : edges[number + 1]] - bases[number])
            parts.append(found + self.bases[target][number] if target else found)
        joined = np.concatenate(parts)
        values = np.empty_like(joined)
        values[order] = joined
        return values.reshape(np.shape(rows))

    def forms(self, positions: Ints) -> Ints:
        """Each token's row among the spellings."""
        return self._dispatch("tokens", positions, lambda s, at: s["tokens.code"].take(at) >> MARK_BITS, "spellings")

    def marks(self, positions: Ints) -> Ints:
        """The traits that depend on where each token stands."""
        return np.asarray(self.get("tokens.code", positions) & t.POSITIONAL)

    def words(self, positions: Ints) -> Keys:
        return self._dispatch("tokens", positions, postings.words_at, None)

    def traits(self, positions: Ints) -> Ints:
        def read(segment: Arrays, at: Ints) -> Ints:
            codes = segment["tokens.code"].take(at)
            return np.asarray(segment["spellings.traits"].take(codes >> MARK_BITS) | codes & t.POSITIONAL)

        return self._dispatch("tokens", positions, read, None)

    def tokens(self, positions: Ints) -> tuple[Keys, Ints]:
        """Words and traits together."""
        return self.words(positions), self.traits(positions)

    def span_keys(self, starts: Ints, ends: Ints) -> Keys:
        """The key of the name at each span; 0 for an empty one."""
        keys, filled = np.zeros(len(starts), np.uint64), ends > starts
        keys[filled] = sum_words(self.words(spread(starts, ends - starts)[0]), (ends - starts)[filled])
        return keys

    def phrases(self, starts: Ints, ends: Ints) -> list[Phrase]:
        words = self.words(spread(starts, ends - starts)[0]).tolist()
        return [tuple(words[start:end]) for start, end in pairwise(offsets_of(ends - starts).tolist())]

    def document_at(self, positions: Ints) -> Ints:
        return self.get("passages.document", self.passage_at(positions))

    def stable_ids(self, positions: Ints) -> Keys:
        """An id for each position that depends only on the text, and orders positions at random."""
        return self._dispatch("tokens", positions, postings.stable_ids, None)

    def bounds(self, passages: Ints) -> tuple[Ints, Ints]:
        """Where each passage starts, and where its break is."""
        starts = self.get("passages.start", passages)
        return starts, starts + self.get("passages.length", passages)

    def excerpts(self, starts: Ints, ends: Ints) -> Excerpts:
        lengths = ends - starts + 1
        positions, owners = spread(starts, lengths)
        offsets = offsets_of(lengths)
        words, bits = self.tokens(positions)
        words[offsets[1:] - 1], bits[offsets[1:] - 1] = 0, t.BREAK
        return Excerpts(positions, owners, offsets, words, bits)

    def around(self, starts: Ints, ends: Ints, before: int, after: int) -> Excerpts:
        """The text on both sides of spans, within their passages."""
        first, last = self.bounds(self.passage_at(starts))
        return self.excerpts(np.maximum(starts - before, first), np.minimum(ends + after, last))

    def spellings(self, positions: Ints) -> list[str]:
        forms, same = np.unique(self.forms(positions), return_inverse=True)
        sizes = self.get("spellings.text_size", forms)
        blob = self.get("text.byte", spread(self.get("spellings.text", forms), sizes)[0]).tobytes()
        edges = offsets_of(sizes).tolist()
        texts = [blob[start:end].decode() for start, end in pairwise(edges)]
        return [texts[number] for number in same.tolist()]

    def texts(self, starts: Ints, ends: Ints) -> list[str]:
        positions, _ = spread(starts, ends - starts)
        spellings, marks = self.spellings(positions), self.marks(positions).tolist()
        edges = offsets_of(ends - starts).tolist()
        return [join_tokens(spellings[a:b], marks[a:b]) for a, b in pairwise(edges)]

    def source(self, document: int) -> str:
        return self._blob("source", document).decode()

    def about(self, document: int) -> dict[str, Any]:
        """A document's url, categories, redirect, links and tables where it has any."""
        return dict(json.loads(zstandard.decompress(self._blob("about", document))))

    def markup(self, document: int) -> str:
        return zstandard.decompress(self._blob("markup", document)).decode()

    def _blob(self, name: str, document: int) -> bytes:
        home = int(np.searchsorted(self.bases["documents"], document, "right")) - 1
        segment, row = self.segments[home], document - self.bases["documents"][home]
        start = segment[f"documents.{name}"][row]
        return segment[f"{name}.byte"][start : start + segment[f"documents.{name}_size"][row]].tobytes()
