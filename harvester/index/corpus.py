"""Several segments, read as one. Rows are numbered through all of them, so callers never see where they divide."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
import zstandard
from xxhash import xxh3_64_intdigest

from harvester.arrays import Ints, Keys, bisect, distinct, offsets_of, sort_stably, spread, take_rows
from harvester.index import postings
from harvester.index.schema import COLUMNS, COUNTED_BY, MARK_BITS, Arrays, row_count, typed
from harvester.text import traits as t
from harvester.text.tokens import Phrase, sum_words

_Result = TypeVar("_Result")
_SPACE, _NEW_LINE = b" \n"
_FORMS_AT_ONCE = 1 << 16  # to stay in the cache


class Excerpts(NamedTuple):
    """Stretches of the corpus laid end to end, each followed by a break."""

    positions: Ints
    owners: Ints  # the stretch that each token is in
    starts: Ints  # of each stretch, and one more for the end
    words: Keys
    traits: Ints


def source_key(source: str) -> int:
    """As `documents.name` holds it."""
    return xxh3_64_intdigest(source.encode("utf-8", "replace"))


def traits_at(segment: Arrays, positions: Ints) -> Ints:
    codes = segment["tokens.code"].take(positions)
    return np.asarray(segment["spellings.traits"].take(codes >> MARK_BITS) | codes & t.POSITIONAL)


def _tokens_at(segment: Arrays, positions: Ints) -> tuple[Keys, Ints]:
    codes = segment["tokens.code"].take(positions)
    forms = np.right_shift(codes, MARK_BITS, dtype=np.int64)
    codes &= t.POSITIONAL
    return segment["spellings.word"].take(forms), segment["spellings.traits"].take(forms) | codes


class Corpus:
    def __init__(self, segments: Sequence[Arrays]) -> None:
        if not segments:
            nothing = typed(dict.fromkeys(COLUMNS, np.empty(0)))
            segments = [nothing | postings.derive(nothing, is_log=True)]
        self.segments = segments
        self._only_segment = segments[0] if len(segments) == 1 else None  # which is then read directly
        self.bases = {table: offsets_of(np.array([row_count(s, table) for s in segments])) for table in COUNTED_BY}

    def size(self, table: str) -> int:
        return int(self.bases[table][-1])

    def in_segments(self, read: Callable[..., _Result], *arguments: object) -> list[_Result]:
        """`read(segment, *arguments)` for each segment."""
        return self.run(read, [(number, *arguments) for number in range(len(self.segments))])

    def run(self, read: Callable[..., _Result], tasks: Iterable[tuple[Any, ...]]) -> list[_Result]:
        """Each task is a segment's number and further arguments. Reads that come through here can go to a cluster."""
        return [read(self.segments[number], *arguments) for number, *arguments in tasks]

    def get(self, column: str, rows: Ints) -> Ints:
        dtype, target = COLUMNS[column]
        return self._read(column.partition(".")[0], rows, lambda s, at: s[column].take(at), dtype, target or "")

    def passage_at(self, positions: Ints) -> Ints:
        return self._read("tokens", positions, postings.passage_at, np.int64, "passages")

    def group_of(self, items: Ints) -> Ints:
        def read(segment: Arrays, at: Ints) -> Ints:
            return bisect(segment["groups.first"], at.astype(np.int32), "right") - 1

        return self._read("items", items, read, np.int64, "groups")

    def forms(self, positions: Ints) -> Ints:
        """Each token's row among the spellings."""
        return self._read(
            "tokens", positions, lambda s, at: s["tokens.code"].take(at) >> MARK_BITS, np.int64, "spellings"
        )

    def marks(self, positions: Ints) -> Ints:
        """The traits that depend on where each token stands."""
        return np.asarray(self.get("tokens.code", positions) & t.POSITIONAL)

    def words(self, positions: Ints) -> Keys:
        return self._read("tokens", positions, postings.words_at, np.uint64)

    def traits(self, positions: Ints) -> Ints:
        return self._read("tokens", positions, traits_at, np.int32)

    def tokens(self, positions: Ints) -> tuple[Keys, Ints]:
        """Words and traits together. If positions are a matrix, each row must keep within one document."""
        if self._only_segment:
            return _tokens_at(self._only_segment, positions)
        words, bits = np.empty(positions.shape, np.uint64), np.empty(positions.shape, np.int32)
        for _, at, found in self._read_divided("tokens", positions, _tokens_at):
            words[at], bits[at] = found
        return words, bits

    def _read(
        self, table: str, rows: Ints, read: Callable[[Arrays, Ints], Ints], dtype: type[np.generic], target: str = ""
    ) -> Ints:
        """`read` each row in its own segment. Values that are rows of a `target` table are numbered through all."""
        dtype = np.int64 if target else dtype
        if self._only_segment:
            return read(self._only_segment, rows).astype(dtype, copy=False)
        values = np.empty(rows.size, dtype)
        for number, at, found in self._read_divided(table, rows.ravel(), read):
            values[at] = found + self.bases[target][number] if target and number else found
        return values.reshape(rows.shape)

    def _read_divided(
        self, table: str, rows: Ints, read: Callable[[Arrays, Ints], _Result]
    ) -> Iterator[tuple[int, Ints | slice, _Result]]:
        """For each segment that has some of the rows: its number, which they are, and what `read` gives for them."""
        parts = list(self._divide(table, rows)) if rows.size else []
        results = self.run(read, [(number, local) for number, _, local in parts])
        return ((number, at, found) for (number, at, _), found in zip(parts, results, strict=True))

    def _divide(self, table: str, rows: Ints) -> Iterator[tuple[int, Ints | slice, Ints]]:
        """Each segment's number, which of the rows it has, and their numbers within it."""
        bases, leading = self.bases[table], rows if rows.ndim == 1 else rows[:, 0]
        if 2 * bases[1] > bases[-1]:
            # The first segment has most. It is quicker to give it every row, and let the others correct it.
            yield 0, slice(None), np.minimum(rows, bases[1] - 1)
            beyond = (leading >= bases[1]).nonzero()[0]
            ordered, order = sort_stably(leading.take(beyond))
            order = beyond.take(order)
        else:
            ordered, order = sort_stably(leading)
        for number, (start, end) in enumerate(pairwise([0, *ordered.searchsorted(bases[1:-1]).tolist(), len(order)])):
            if start < end:
                local = ordered[start:end] if rows.ndim == 1 else rows.take(order[start:end], axis=0)
                yield number, order[start:end], local - bases[number]

    def span_keys(self, starts: Ints, ends: Ints) -> Keys:
        """The key of the name at each span; 0 for an empty one."""
        return sum_words(self.words(spread(starts, ends - starts)[0]), ends - starts)

    def phrases(self, starts: Ints, ends: Ints) -> list[Phrase]:
        words = self.words(spread(starts, ends - starts)[0]).tolist()
        return [tuple(words[start:end]) for start, end in pairwise(offsets_of(ends - starts).tolist())]

    def document_at(self, positions: Ints) -> Ints:
        return self.get("passages.document", self.passage_at(positions))

    def stable_ids(self, positions: Ints) -> Keys:
        """An id for each position that depends only on the text, and orders positions at random."""
        return self._read("tokens", positions, postings.stable_ids, np.uint64)

    def bounds(self, passages: Ints) -> tuple[Ints, Ints]:
        """Where each passage starts, and where its break is."""
        starts = self.get("passages.start", passages)
        return starts, starts + self.get("passages.length", passages)

    def extent(self, documents: Ints) -> tuple[Ints, Ints]:
        """Where each document starts, and where its last break is."""
        starts = self.get("passages.start", self.get("documents.first", documents))
        return starts, starts + self.get("documents.tokens", documents) - 1

    def leads(self, documents: Ints, most_tokens: int) -> Excerpts:
        """The opening of each document's first real paragraph."""
        starts, ends = self.bounds(self.get("documents.lead", documents))
        return self.excerpts(starts, np.minimum(ends, starts + most_tokens))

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
        return self.written(self.forms(positions))

    def written(self, forms: Ints) -> list[str]:
        """Rows of the spellings."""
        return self._laid_out(forms, np.full(len(forms), _NEW_LINE, np.uint8)).split("\n")[1:]

    def texts(self, starts: Ints, ends: Ints) -> list[str]:
        """Each span as it was written, with white space collapsed."""
        positions, _ = spread(starts, ends - starts)
        gaps = np.where(self.marks(positions) & t.GLUED, np.uint8(0), np.uint8(_SPACE))
        is_filled = ends > starts
        gaps[offsets_of(ends - starts)[:-1][is_filled]] = _NEW_LINE
        lines = iter(self._laid_out(self.forms(positions), gaps).split("\n")[1:])
        return list(lines) if is_filled.all() else [next(lines) if filled else "" for filled in is_filled.tolist()]

    def _laid_out(self, forms: Ints, gaps: Ints) -> str:
        """Spellings end to end, each after the byte that is its gap, unless that is 0."""
        blocks = []
        for start in range(0, len(forms), _FORMS_AT_ONCE):
            block = slice(start, start + _FORMS_AT_ONCE)
            has_gap = gaps[block] > 0
            sources, sizes = self.get("spellings.text", forms[block]), self.get("spellings.text_size", forms[block])
            places = offsets_of(sizes + has_gap)
            # A gap is first read as a copy of its spelling's first byte.
            steps = np.ones(places[-1] + 1, np.int64)
            steps[places[:-1][has_gap] + 1] = 0
            steps[places[:-1]] = sources - np.append(0, (sources + sizes - 1)[:-1])
            text = self.get("text.byte", steps[:-1].cumsum())
            text[places[:-1][has_gap]] = gaps[block][has_gap]
            blocks.append(text.tobytes())
        return b"".join(blocks).decode()

    def column(self, column: str) -> Ints:
        """All of one, through all segments."""
        return self.get(column, np.arange(self.size(column.partition(".")[0])))

    def source(self, document: int) -> str:
        return self._blob("source", document).decode()

    def sources(self, documents: Ints) -> list[str]:
        used, _, numbers = distinct(documents)
        sizes = self.get("documents.source_size", used)
        stored = self.get("source.byte", spread(self.get("documents.source", used), sizes)[0]).tobytes()
        names = [stored[start:end].decode() for start, end in pairwise(offsets_of(sizes).tolist())]
        return [names[number] for number in numbers.tolist()]

    def about(self, document: int) -> dict[str, Any]:
        """A document's url, categories, redirect, links, tables and lists, where it has any."""
        return msgspec.json.decode(zstandard.decompress(self._blob("about", document)), type=dict[str, Any])

    def fields(self, document: int) -> dict[str, str]:
        """A document's short fields, with its `date`, `folder` and `host` where it has them."""
        return msgspec.json.decode(self._blob("fields", document) or b"{}", type=dict[str, str])

    def documents_of(self, source: str) -> Ints:
        """Those of this name, in the order in which they were read. A long log is several."""
        return np.flatnonzero(self.column("documents.name") == np.uint64(source_key(source)))

    @cached_property
    def accented_words(self) -> tuple[Keys, Keys]:
        """The words that have accents, and what each is without them."""
        columns = [(segment["spellings.word"], segment["spellings.unaccented"]) for segment in self.segments]
        found = [take_rows((words, plain), words != plain) for words, plain in columns]
        return np.concatenate([words for words, _ in found]), np.concatenate([plain for _, plain in found])

    def markup(self, document: int) -> str:
        return zstandard.decompress(self._blob("markup", document)).decode()

    def markup_opening(self, document: int, size: int) -> str:
        """The whole characters among its first `size` bytes. The rest is never unpacked."""
        with zstandard.ZstdDecompressor().stream_reader(self._blob("markup", document)) as stream:
            return stream.read(size).decode(errors="ignore")

    def blobs(self, name: str) -> Iterator[bytes]:
        """Every document's `source` or `fields`, as they are stored."""
        for segment in self.segments:
            stored, starts = segment[f"{name}.byte"].tobytes(), segment[f"documents.{name}"]
            for start, end in zip(starts.tolist(), (starts + segment[f"documents.{name}_size"]).tolist(), strict=True):
                yield stored[start:end]

    def _blob(self, name: str, document: int) -> bytes:
        home = int(np.searchsorted(self.bases["documents"], document, "right")) - 1
        segment, row = self.segments[home], document - self.bases["documents"][home]
        start = segment[f"documents.{name}"][row]
        return segment[f"{name}.byte"][start : start + segment[f"documents.{name}_size"][row]].tobytes()
