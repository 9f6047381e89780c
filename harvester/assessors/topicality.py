"""How often a name occurs with the class's name: in windows, on pages, and on the page that bears it as a title."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Keys, first_rows, locate, max_by, offsets_of, pick, tally
from harvester.index.corpus import Corpus
from harvester.index.search import titled_documents
from harvester.inquiry.columns import IntakeColumns
from harvester.inquiry.pool import Intake
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support
from harvester.inquiry.topic import Places, Topic
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import span_keys

_WINDOWS = 900
_REACH = 14
_LONGEST = 4
_NEGATION_REACH = 6
_DEFINING_WORDS = 40


class Topicality:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._topic: Topic | None = None
        self._nearby: dict[str, tuple[Keys, Floats, float]] = {}
        self._columns = IntakeColumns(inquiry.pool, self._measure)

    def assess(self, supports: Sequence[Support]) -> dict[str, Floats]:
        topic = self._inquiry.topic
        if not topic:
            return {}
        if topic is not self._topic:
            self._topic = topic
            self._columns = IntakeColumns(self._inquiry.pool, self._measure)
            self._nearby = {"whole": _count_near(topic.corpus, topic.whole)}
            self._nearby["head"] = _count_near(topic.corpus, topic.head) if topic.modifiers else self._nearby["whole"]
            if topic.modifiers:
                rarest = min(topic.modifiers, key=lambda places: places.total or np.inf)
                self._nearby["modifier"] = _count_near(topic.corpus, rarest)
        return self._columns.columns()

    def _measure(self, intake: Intake) -> dict[str, Floats]:
        topic, columns = self._topic, {}
        assert topic
        is_log = topic.corpus is self._inquiry.index.queries
        hits, mentions = (intake.log_hits, intake.log) if is_log else (intake.hits, intake.text)
        for name, (keys, counts, scale) in self._nearby.items():
            near = pick(counts, locate(keys, intake.keys))
            share = np.minimum(near * scale / (hits + 3), 1)
            usual = (
                len((topic.head if name == "head" else topic.whole).starts) * 2 * _REACH / topic.corpus.size("tokens")
            )
            columns[f"topicality.{name}_count"] = np.log1p(near)
            columns[f"topicality.{name}_share"] = np.sqrt(share)
            columns[f"topicality.{name}_lift"] = np.log1p(near / (hits * usual + 0.3))
        columns["topicality"] = columns.pop("topicality.whole_share")
        if is_log:
            return columns

        pages = topic.places_of(mentions.documents)
        owners, own_pages = titled_documents(topic.corpus, intake.keys)
        for name in ("whole_density", "head_density", "modifier_density", "title_match", "relevance"):
            values = pick(getattr(topic, name), pages)
            columns[f"topicality.{name}_mean"] = np.sqrt(mentions.mean(values))
            columns[f"topicality.{name}_best"] = max_by(mentions.owners, values, mentions.count)
            columns[f"topicality.{name}_own"] = max_by(
                owners, pick(getattr(topic, name), topic.places_of(own_pages)), mentions.count
            )
        heads, shares = topic.match(topic.corpus.leads(own_pages, _DEFINING_WORDS))
        columns["topicality.defined_head"] = max_by(owners, heads, mentions.count)
        columns["topicality.defined"] = max_by(owners, shares**2, mentions.count)
        label = topic.labels[0]
        lengths, last_words = np.diff(intake.edges), intake.words[intake.edges[1:] - 1]
        columns["topicality.ends_in_head"] = 1.0 * ((lengths > 1) & (last_words == np.uint64(label.head)))
        words = {label.head, *label.modifiers}
        held = sum(np.logical_or.reduceat(intake.words == np.uint64(word), intake.edges[:-1]) for word in words)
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
