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
from harvester.index.schema import COLUMNS, COUNTED_BY, Arrays, row_count, typed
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
            segments = [nothing | postings.derive(nothing)]
        self.segments = segments
        self.bases = {table: offsets_of(np.array([row_count(s, table) for s in segments])) for table in COUNTED_BY}

    def size(self, table: str) -> int:
        return int(self.bases[table][-1])

    def get(self, column: str, rows: Ints) -> Ints:
        return self._dispatch(column.partition(".")[0], rows, lambda s, local: s[column][local], COLUMNS[column][1])

    def passage_at(self, positions: Ints) -> Ints:
        return self._dispatch("tokens", positions, postings.passage_at, "passages")

    def _dispatch(self, table: str, rows: Ints, read: Callable[[Arrays, Ints], Ints], target: str | None) -> Ints:
        if len(self.segments) == 1:
            values = read(self.segments[0], rows)
            return values.astype(np.int64, copy=False) if target else values
        # The first segment is the largest, so read everything from it and then mend the rest.
        bases = self.bases[table]
        flat = np.ravel(rows)
        values = read(self.segments[0], np.minimum(flat, bases[1] - 1) if bases[1] else flat[:0])
        values = np.resize(values, len(flat)).astype(np.int64 if target else values.dtype)
        rest = np.flatnonzero(flat >= bases[1])
        homes = np.searchsorted(bases, flat[rest], "right") - 1
        for number in np.flatnonzero(np.bincount(homes)).tolist():
            at = rest[homes == number]
            found = read(self.segments[number], flat[at] - bases[number])
            values[at] = found + self.bases[target][number] if target else found
        return values.reshape(np.shape(rows))

    def words(self, positions: Ints) -> Keys:
        return self._dispatch("tokens", positions, lambda s, at: s["spellings.word"][s["tokens.spelling"][at]], None)

    def traits(self, positions: Ints) -> Ints:
        def read(segment: Arrays, at: Ints) -> Ints:
            return np.asarray(segment["spellings.traits"][segment["tokens.spelling"][at]] | segment["tokens.marks"][at])

        return self._dispatch("tokens", positions, read, None)

    def tokens(self, positions: Ints) -> tuple[Keys, Ints]:
        """Words and traits together."""
        spellings = self.get("tokens.spelling", positions)
        bits = self.get("spellings.traits", spellings) | self.get("tokens.marks", positions)
        return self.get("spellings.word", spellings), bits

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
        passages = self.passage_at(positions)
        return postings.stable_ids(
            self.get("passages.salt", passages), positions - self.get("passages.start", passages)
        )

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
        forms, same = np.unique(self.get("tokens.spelling", positions), return_inverse=True)
        sizes = self.get("spellings.text_size", forms)
        blob = self.get("text.byte", spread(self.get("spellings.text", forms), sizes)[0]).tobytes()
        edges = offsets_of(sizes).tolist()
        texts = [blob[start:end].decode() for start, end in pairwise(edges)]
        return [texts[number] for number in same.tolist()]

    def texts(self, starts: Ints, ends: Ints) -> list[str]:
        positions, _ = spread(starts, ends - starts)
        spellings, marks = self.spellings(positions), self.get("tokens.marks", positions).tolist()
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
