"""Sentences that the index holds in pieces, because a short line made them look like rows."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from harvester.arrays import Ints, Keys, sorted_set
from harvester.facts.spans import window
from harvester.index.corpus import Corpus
from harvester.index.schema import Arrays
from harvester.model.document import Role
from harvester.text import traits as t
from harvester.text.phrases import has

_NEARBY = np.arange(-1, 2)  # passages round each that is asked for
_OPENING = 12  # tokens of a line that show whether it is prose


class Unwrapped(Corpus):
    """A corpus without the breaks inside the sentences near some passages. Its positions skip those breaks."""

    def __init__(self, corpus: Corpus, passages: Ints) -> None:
        super().__init__(corpus.segments)
        self._breaks = _breaks_in_sentences(corpus, passages)
        self._gaps = self._breaks - np.arange(len(self._breaks))

    def joined(self, positions: Ints) -> Ints:
        """Positions in this corpus, from those in the index."""
        return positions - np.searchsorted(self._breaks, positions)

    def stored(self, positions: Ints) -> Ints:
        """The reverse of `joined`."""
        return positions + np.searchsorted(self._gaps, positions, "right") if len(self._gaps) else positions

    def size(self, table: str) -> int:
        return super().size(table) - len(self._breaks) * (table == "tokens")

    def tokens(self, positions: Ints) -> tuple[Keys, Ints]:
        return super().tokens(self.stored(positions))

    def _read(
        self, table: str, rows: Ints, read: Callable[[Arrays, Ints], Ints], dtype: type[np.generic], target: str = ""
    ) -> Ints:
        return super()._read(table, self.stored(rows) if table == "tokens" else rows, read, dtype, target)


def _breaks_in_sentences(corpus: Corpus, passages: Ints) -> Ints:
    """After each line that has no full stop, and above prose or another line of it."""
    lines = sorted_set(np.clip(sorted_set(passages)[:, None] + _NEARBY, 0, max(corpus.size("passages") - 2, 0)).ravel())
    lines = lines[(corpus.get("passages.role", lines) == Role.LINE) & (lines + 1 < corpus.size("passages"))]
    lines = lines[corpus.get("passages.document", lines) == corpus.get("passages.document", lines + 1)]
    below, breaks = corpus.get("passages.role", lines + 1), corpus.bounds(lines)[1]
    bits = window(corpus, breaks + 1, _OPENING)[1]
    is_worded = ((bits & (t.STOP | t.CAPITAL) == t.STOP) & (np.cumsum(has(bits, t.BREAK), axis=1) == 0)).sum(axis=1) > 1
    goes_on = (below == Role.PROSE) | ((below == Role.LINE) & is_worded)
    return np.asarray(breaks[goes_on & ~has(corpus.traits(breaks - 1), t.FULL_STOP)])
