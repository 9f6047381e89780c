"""A lexicon, opened for reading."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np

from harvester.arrays import Floats, Ints, Keys, distinct, locate, mix, offsets_of, run_starts, spread, sum_by
from harvester.index.corpus import Corpus
from harvester.index.lexicon.contexts import COLUMNS
from harvester.index.schema import Arrays
from harvester.names.detector import KINDS
from harvester.text import traits as t
from harvester.text.tokens import sum_words

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_INITIAL_WEIGHT = 0.25  # of a spelling that opens a sentence, whose capital may not be the name's own
_BLOCK = 1 << 19  # names
_Result = TypeVar("_Result")


class Lexicon:
    """Each array has an entry for each name. Rows are in order of key, which depends on the words alone."""

    def __init__(self, corpus: Corpus, arrays: Arrays) -> None:
        self.corpus, self._arrays = corpus, arrays
        self.keys: Keys = arrays["keys"]  # as `name_keys` makes them
        self.lengths: Ints = arrays["lengths"]  # in tokens
        self.hits: Ints = arrays["hits"]  # every occurrence, read as a name or not
        self.documents: Ints = arrays["documents"]  # that hold one
        self.mass: Floats = arrays["mass"]  # the sum of its mentions' probabilities
        self.peak: Floats = arrays["peak"]  # the highest of them
        self.confidence: Floats = arrays["confidence"]  # that it is a whole name
        self.kinds: Floats = arrays["kinds"].reshape(-1, len(KINDS))
        # A sample of each name's mentions, end to end. The first few of a name's are a sample too.
        self.mention_offsets: Ints = arrays["mention_offsets"]
        self.mention_starts: Ints = arrays["mention_starts"]
        self.mention_probabilities: Floats = arrays["mention_probabilities"]

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def blocks(self) -> list[slice]:
        return [slice(first, min(first + _BLOCK, len(self))) for first in range(0, max(len(self), 1), _BLOCK)]

    def in_blocks(self, read: Callable[..., _Result], *arguments: object) -> list[_Result]:
        """`read(lexicon, rows, *arguments)` for each block of rows. A pass made in this way can go to a cluster."""
        return [read(self, rows, *arguments) for rows in self.blocks]

    @cached_property
    def contexts(self) -> csr_array[np.float32]:
        """Names by the hashed features of `harvester.index.lexicon.contexts`."""
        return self.contexts_of(slice(0, len(self)))

    def contexts_of(self, rows: slice) -> csr_array[np.float32]:
        """Some rows of `contexts`, without the copy that slicing it would make."""
        from scipy.sparse import csr_array

        offsets = self._arrays["context_offsets"][rows.start : rows.stop + 1]
        matrix = cast("csr_array[np.float32]", csr_array((len(offsets) - 1, COLUMNS), dtype=np.float32))
        matrix.data, matrix.indices = (
            self._arrays[part][offsets[0] : offsets[-1]] for part in ("context_values", "context_columns")
        )
        matrix.indptr, matrix.has_canonical_format = (offsets - offsets[0]), True
        return matrix

    def rows_of(self, keys: Keys) -> Ints:
        """Each key's row, or -1."""
        return locate(self.keys, keys)

    def mentions(self, rows: Ints) -> tuple[Ints, Ints]:
        """Indexes into the mention arrays, and which of the rows each belongs to."""
        firsts = self.mention_offsets.take(rows)
        return spread(firsts, self.mention_offsets.take(rows + 1) - firsts)

    def texts(self, rows: Ints) -> list[str]:
        """Each name's commonest spelling."""
        owners, starts = self._spelled(rows)
        starts = starts[run_starts(owners)]
        return self.corpus.texts(starts, starts + self.lengths.take(rows))

    def spellings(self, rows: Ints) -> list[list[str]]:
        """The spellings in each name's sample, the commonest first."""
        owners, starts = self._spelled(rows)
        texts = self.corpus.texts(starts, starts + self.lengths.take(rows).take(owners))
        edges = offsets_of(np.bincount(owners)).tolist()
        return [texts[edges[row] : edges[row + 1]] for row in range(len(rows))]

    def _spelled(self, rows: Ints) -> tuple[Ints, Ints]:
        """One mention of each spelling of each row, in order of row and then of weight."""
        mentions, owners = self.mentions(rows)
        starts, lengths = self.mention_starts.take(mentions), self.lengths.take(rows).take(owners).astype(np.int64)
        positions, firsts = spread(starts, lengths)[0], offsets_of(lengths)[:-1]
        marks = self.corpus.marks(positions)
        weights = self.mention_probabilities.take(mentions) * np.where(marks[firsts] & t.INITIAL, _INITIAL_WEIGHT, 1)
        marks[firsts] = 0
        written = self.corpus.get("spellings.hash", self.corpus.forms(positions)) + (marks & t.GLUED).astype(np.uint64)
        _, examples, same = distinct(mix(sum_words(written, lengths) + owners.astype(np.uint64)))
        order = np.lexsort((examples, -sum_by(same, weights, len(examples)), owners.take(examples)))
        return owners.take(examples[order]), starts.take(examples[order])
