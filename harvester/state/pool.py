"""The names that the rounds assess, each with a sample of its mentions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harvester.arrays import Ints, Keys, first_rows, mask_of, offsets_of
from harvester.index import Index
from harvester.index.search import Matches
from harvester.index.spellings import as_typed_in
from harvester.state.mentions import Mentions, read_mentions
from harvester.state.table import NameTable, keys_of
from harvester.text.tokens import Phrase

_SAMPLE, _LOG_SAMPLE = 40, 100  # mentions of each name


@dataclass(frozen=True, kw_only=True)
class Batch(NameTable):
    """Names that joined the pool together. Assessors measure each batch once."""

    first: int  # row in the pool
    words: Keys  # of the phrases, end to end
    edges: Ints  # where each one starts among them, and one more for the end
    counts: Ints  # in the documents, by variant
    text: Mentions
    log: Mentions


@dataclass(frozen=True, kw_only=True)
class Pool(NameTable):
    index: Index
    batches: tuple[Batch, ...] = ()

    def with_names(
        self,
        phrases: Sequence[Phrase],
        matches: Matches,
        variants: Ints,
        names: Sequence[str],
        round: int,
        depth: int = 1,
    ) -> Pool:
        """With those that are new. `names` serve where the text never spells one; `depth` multiplies the sample."""
        keys = keys_of(matches, variants)
        new = first_rows(keys)
        new = new[~self.holds(keys[new])].tolist()
        if not new:
            return self
        if len(new) < len(keys):
            phrases, names, variants = [phrases[n] for n in new], [names[n] for n in new], variants[new]
            matches = Matches(self.index.documents, phrases)
        in_log = Matches(self.index.queries, as_typed_in(self.index.queries, self.index.documents, phrases))
        text = read_mentions(self.index.documents, matches.sample(_SAMPLE * depth, variants), matches.lengths)
        log = read_mentions(self.index.queries, in_log.sample(_LOG_SAMPLE * depth), in_log.lengths)
        spelled = text.names()
        if not all(spelled):
            spelled = [a or b or c for a, b, c in zip(spelled, names, log.names(), strict=True)]
        batch = Batch(
            **NameTable.counted(phrases, spelled, variants, round, matches, in_log).columns(),
            first=len(self),
            words=matches.words,
            edges=offsets_of(matches.lengths),
            counts=matches.counts,
            text=text,
            log=log,
        )
        return Pool(**self.joined(batch).columns(), index=self.index, batches=(*self.batches, batch))

    def mention_column(self, column: str, *, log: bool = False, of: Ints | None = None) -> tuple[Ints, Ints]:
        """The pool row of each mention, and one of its attributes: for all names, or those of some rows."""
        wanted = None if of is None else mask_of(of, len(self))
        owners, values = [], []
        for batch in self.batches:
            mentions = batch.log if log else batch.text
            rows = slice(None) if wanted is None else mentions.rows_of(wanted[batch.first :][: mentions.count])
            owners.append(mentions.owners[rows] + batch.first)
            values.append(getattr(mentions, column)[rows])
        return np.concatenate(owners), np.concatenate(values)
