"""Weighs what several providers say the value of each subject is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harvester.arrays import Floats, Ints, mix, pair_keys, rank_in_run, sum_by
from harvester.facts.providers import COLUMN, FIELD, Provider, join_places
from harvester.facts.results import Value
from harvester.facts.spans import shapes_of
from harvester.index.corpus import Corpus
from harvester.index.quoting import quote_spans
from harvester.model.document import Role
from harvester.model.harvest import Evidence

CERTAIN = 30.0  # the strength of a pair that is beyond doubt
_QUOTES = 3  # for one value
_SUREST = 0.98  # no provider is taken on trust


class Claims:
    """Each provider's first statement of a subject and a value. Claims that agree on both make one pair."""

    def __init__(self, corpus: Corpus, providers: Sequence[Provider]) -> None:
        self.corpus, self.providers = corpus, providers
        places = join_places([provider.values for provider in providers])
        origins = np.repeat(np.arange(len(providers)), [len(provider.values.owners) for provider in providers])
        filled = np.flatnonzero(places.ends > places.starts)
        filled = filled[corpus.passage_at(places.starts[filled]) == corpus.passage_at(places.ends[filled] - 1)]
        filled = filled[np.argsort(corpus.stable_ids(places.starts[filled]), kind="stable")]
        places, origins = places.where(filled), origins[filled]
        values = corpus.span_keys(places.starts, places.ends)
        pairs = mix(values) + places.owners.astype(np.uint64)
        kept = np.sort(np.unique(mix(pairs) + origins.astype(np.uint64), return_index=True)[1])
        self.places, self.origins = places.where(kept), origins[kept]
        _, firsts, self.pairs = np.unique(pairs[kept], return_index=True, return_inverse=True)
        self.subjects, self.values = self.places.owners[firsts], values[kept][firsts]
        self.shapes = shapes_of(corpus, self.places.starts[firsts])

    def __len__(self) -> int:
        return len(self.subjects)

    def strengths(self, precisions: Floats) -> Floats:
        """For each claim, minus the log of the chance that it is wrong. Those read at one spot share its weight."""
        _, spots, readers = np.unique(
            pair_keys(self.places.starts, self.places.owners), return_inverse=True, return_counts=True
        )
        return np.asarray(-np.log1p(-np.minimum(precisions[self.origins], _SUREST)) / readers[spots] ** 0.5)

    def confidence(self, strengths: Floats, *, exclusive: bool = True) -> Floats:
        """For each pair, the noisy-or of its claims. If values are `exclusive`, a subject's share one denominator."""
        odds = np.expm1(np.minimum(sum_by(self.pairs, strengths, len(self)), CERTAIN))
        rivals = sum_by(self.subjects, odds, 0)[self.subjects] if exclusive else odds
        return np.asarray(odds / (1 + rivals))

    def describe(self, pairs: Ints, confidence: Floats, strengths: Floats) -> list[Value]:
        """Some pairs' values, each with quotations from its strongest providers."""
        rows = np.flatnonzero(np.isin(self.pairs, pairs))
        rows = rows[np.lexsort((-strengths[rows], self.pairs[rows]))]
        rows = rows[rank_in_run(self.pairs[rows]) < _QUOTES]
        starts, ends = self.places.starts[rows], self.places.ends[rows]
        providers = [self.providers[origin] for origin in self.origins[rows].tolist()]
        found: dict[int, dict[int, Evidence]] = {pair: {} for pair in pairs.tolist()}
        quotes = quote_values(self.corpus, starts, ends, providers)
        for pair, start, quote in zip(self.pairs[rows].tolist(), starts.tolist(), quotes, strict=True):
            found[pair].setdefault(start, quote)
        values = []
        for pair, by_place in found.items():
            best, *others = by_place.values()
            values.append(Value(best.text[best.start : best.end], round(float(confidence[pair]), 4), (best, *others)))
        return values


def quote_values(corpus: Corpus, starts: Ints, ends: Ints, providers: Sequence[Provider]) -> list[Evidence]:
    """Each value in its sentence, or under its heading."""
    quotes = quote_spans(corpus, starts, ends, "", [provider.text for provider in providers])
    passages = corpus.passage_at(starts)
    bare = (corpus.get("passages.start", passages) == starts) & (corpus.get("passages.role", passages) != Role.PROSE)
    return [_with_heading(*each) for each in zip(quotes, providers, bare.tolist(), strict=True)]


def _with_heading(quote: Evidence, provider: Provider, is_bare: bool) -> Evidence:
    """A cell says nothing without its heading."""
    heading = (
        f"{provider.text} {provider.aside}".strip() + ": "
        if is_bare and provider.kind in (COLUMN, FIELD) and provider.text
        else ""
    )
    start, end = quote.start + len(heading), quote.end + len(heading)
    return replace(quote, text=heading + quote.text, extractor=provider.kind, start=start, end=end)
