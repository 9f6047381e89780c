"""How often a name occurs with the class's name: in windows, on pages, and on the page that bears it as a title."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from harvester.arrays import Floats, Keys, first_rows, locate, max_by, offsets_of, pick, tally
from harvester.assessors.base import Assessor
from harvester.assessors.columns import BatchColumns
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.index.search import titled_documents
from harvester.state import Kind, State, Support
from harvester.state.class_mentions import ClassMentions, Places
from harvester.state.pool import Batch
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import phrase_keys_of, span_keys

_WINDOWS = 900
_REACH = 14
_LONGEST = 4
_NEGATION_REACH = 6
_DEFINING_WORDS = 40
_OF_PAGES = ("whole_density", "head_density", "modifier_density", "title_match", "relevance")


class Topicality(Assessor):
    name = "topicality"

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._class_mentions: ClassMentions | None = None
        self._nearby: dict[str, tuple[Keys, Floats, float]] = {}
        self._columns = BatchColumns(self._measure)

    @classmethod
    def signals(cls, kinds: Sequence[Kind]) -> list[str]:
        pairs = [*product(("whole", "head", "modifier"), ("count", "share", "lift"))]
        pairs += product(_OF_PAGES, ("mean", "best", "own"))
        names = [*map("_".join, pairs), "defined_head", "defined", "ends_in_head", "label_words"]
        return ["topicality", *(f"topicality.{name}" for name in names if name != "whole_share")]

    def assess(self, state: State, supports: Sequence[Support]) -> dict[str, Floats]:
        class_mentions = state.class_mentions
        if not class_mentions:
            return {}
        if class_mentions is not self._class_mentions:
            self._class_mentions = class_mentions
            self._columns = BatchColumns(self._measure)
            self._nearby = {"whole": _count_near(class_mentions.corpus, class_mentions.whole)}
            self._nearby["head"] = (
                _count_near(class_mentions.corpus, class_mentions.head)
                if class_mentions.modifiers
                else self._nearby["whole"]
            )
            if class_mentions.modifiers:
                rarest = min(class_mentions.modifiers, key=lambda places: places.total or np.inf)
                self._nearby["modifier"] = _count_near(class_mentions.corpus, rarest)
        return self._columns.of(state.pool)

    def _measure(self, batch: Batch) -> dict[str, Floats]:
        class_mentions, columns = self._class_mentions, {}
        assert class_mentions
        is_log = class_mentions.corpus is self.index.queries
        hits, mentions = (batch.log_hits, batch.log) if is_log else (batch.hits, batch.text)
        for name, (keys, counts, scale) in self._nearby.items():
            near = pick(counts, locate(keys, phrase_keys_of(batch.keys)))
            share = np.minimum(near * scale / (hits + 3), 1)
            usual = (
                len((class_mentions.head if name == "head" else class_mentions.whole).starts)
                * 2
                * _REACH
                / class_mentions.corpus.size("tokens")
            )
            columns[f"topicality.{name}_count"] = np.log1p(near)
            columns[f"topicality.{name}_share"] = np.sqrt(share)
            columns[f"topicality.{name}_lift"] = np.log1p(near / (hits * usual + 0.3))
        columns["topicality"] = columns.pop("topicality.whole_share")
        if is_log:
            return columns

        pages = class_mentions.places_of(mentions.documents)
        owners, own_pages = titled_documents(class_mentions.corpus, batch.keys)
        for name in _OF_PAGES:
            values = pick(getattr(class_mentions, name), pages)
            columns[f"topicality.{name}_mean"] = np.sqrt(mentions.mean(values))
            columns[f"topicality.{name}_best"] = max_by(mentions.owners, values, mentions.count)
            columns[f"topicality.{name}_own"] = max_by(
                owners, pick(getattr(class_mentions, name), class_mentions.places_of(own_pages)), mentions.count
            )
        heads, shares = class_mentions.match(class_mentions.corpus.leads(own_pages, _DEFINING_WORDS))
        columns["topicality.defined_head"] = max_by(owners, heads, mentions.count)
        columns["topicality.defined"] = max_by(owners, shares**2, mentions.count)
        label = class_mentions.labels[0]
        lengths, last_words = np.diff(batch.edges), batch.words[batch.edges[1:] - 1]
        columns["topicality.ends_in_head"] = 1.0 * ((lengths > 1) & (last_words == np.uint64(label.head)))
        words = {label.head, *label.modifiers}
        held = sum(np.logical_or.reduceat(batch.words == np.uint64(word), batch.edges[:-1]) for word in words)
        columns["topicality.label_words"] = held / lengths
        return columns


def _count_near(corpus: Corpus, places: Places) -> tuple[Keys, Floats, float]:
    """Every short phrase within reach of a sample of places, its count, and what the sample stands for."""
    once = first_rows(corpus.get("passages.content", places.passages[: 2 * _WINDOWS]))[:_WINDOWS]
    text = corpus.around(places.starts[once], places.ends[once], _REACH, _REACH)
    negators = offsets_of(has(text.traits, t.NEGATOR))
    at = np.flatnonzero(has(text.traits, t.INSIDE))
    at = at[negators[at] == negators[np.maximum(at - _NEGATION_REACH, text.starts[text.owners[at]])]]
    keys = []
    for length in range(1, _LONGEST + 1):
        at = at[~has(text.traits[at + length - 1], t.BREAK | t.SEPARATOR)]
        ending = at[has(text.traits[at + length - 1], t.INSIDE)]
        keys.append(span_keys(text.words, ending, np.full(len(ending), length)))
    read = int(once[-1]) + 1 if len(once) else 1
    return *tally(np.concatenate(keys)), places.total / read
