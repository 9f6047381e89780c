"""KnowItAll's extractor: rule templates, bound to the class's labels and run over the passages their keywords find."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harvester.arrays import Ints, Mask, distinct, pick, sum_by
from harvester.extractors.matching import RuleMatcher, RuleMatches
from harvester.index.corpus import Excerpts
from harvester.index.search import Matches
from harvester.inquiry.boundaries import weigh_excerpts
from harvester.inquiry.findings import Findings, Yield, join_yields
from harvester.inquiry.labels import Label
from harvester.inquiry.state import Inquiry
from harvester.text.tokens import phrase_keys, to_phrase

_BEFORE, _AFTER = 24, 70  # tokens read around a hit
_LEAST_PRECISION = 0.1
_SUBCLASS_PRIOR = 0.75


@dataclass(frozen=True, slots=True)
class _Extraction:
    """Each source is one match: a rule, and a name or list of names."""

    found: Yield
    templates: Ints
    labels: Ints


def _extract(inquiry: Inquiry, labels: Sequence[Label], templates: Sequence[int], hits: int) -> _Extraction:
    corpus, language = inquiry.index.documents, inquiry.index.language
    queries: dict[tuple[int, ...], bool] = {}  # and whether the instances follow
    for label in labels:
        for template in (inquiry.templates[number] for number in templates):
            texts = template.queries(label.singular, label.plural)
            inquiry.queries.append(texts[0])
            for query in texts:
                phrase = to_phrase(query, language)
                queries[phrase] = queries.get(phrase, False) or template.class_first
        queries |= dict.fromkeys(label.spellings[1:], True)
    matches = Matches(corpus, list(queries))
    found = matches.sample(hits)
    after = np.where(np.array(list(queries.values()), bool)[found.owners], _AFTER, 6)
    first, last = corpus.bounds(corpus.passage_at(found.rows))
    text = corpus.excerpts(np.maximum(found.rows - _BEFORE, first), np.minimum(found.rows + after, last))

    matcher = RuleMatcher(text, inquiry.templates, language, [label.head for label in labels if label.unmarked])
    matched = matcher.matches()
    matched = matched.where(np.isin(matched.templates, templates))
    label_of = np.full(len(matched.heads), -1)
    for number, label in reversed(list(enumerate(labels))):
        label_of[names_class(text, matched, label, language.head_first)] = number
    # Overlapping excerpts and copied passages give one match several times. Keep the one with most room after it.
    rows = np.flatnonzero(label_of >= 0)
    heads = text.positions[matched.heads[rows]]
    passages = corpus.passage_at(heads)
    places = corpus.get("passages.content", passages).astype(np.int64) + heads - corpus.get("passages.start", passages)
    room = text.starts[text.owners[matched.heads[rows]] + 1] - matched.heads[rows]
    order = np.argsort(-room, kind="stable")
    rows = rows[order[distinct((places << 16 | matched.templates[rows])[order]).firsts]]
    matched = matched.where(rows)
    names = weigh_excerpts(inquiry, corpus, text, matcher.instances(matched))
    names = names.where(~np.isin(names.keys, phrase_keys([label.core for label in labels])))
    return _Extraction(names.distinct(), matched.templates, label_of[rows])


def names_class(text: Excerpts, matched: RuleMatches, label: Label, head_first: bool) -> Mask:
    result = np.zeros(len(matched.heads), bool)
    for spelling in label.spellings:
        starts = matched.heads if head_first else matched.heads - len(spelling) + 1
        window = np.take(text.words, starts[:, None] + np.arange(len(spelling)), mode="clip")
        result |= (window == np.array(spelling, np.uint64)).all(axis=1)
    return result


def _unmuted(inquiry: Inquiry, extraction: _Extraction, labels: Sequence[Label]) -> tuple[Yield, list[str]]:
    pairs = list(zip(extraction.templates.tolist(), extraction.labels.tolist(), strict=True))
    described = {
        (rule, label): inquiry.templates[rule].describe(labels[label].singular, labels[label].plural)
        for rule, label in set(pairs)
    }
    texts = [described[pair] for pair in pairs]
    audible = np.array([text not in inquiry.muted for text in texts], bool)
    return extraction.found.where(audible[extraction.found.sources]), texts


class Rules:
    """Runs every rule for the class's own labels, and for their bare heads, which name a wider class."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._labels: list[Label] = []
        self._findings: list[Findings] = []
        self._templates: Ints = np.empty(0, np.int64)

    def propose(self) -> list[Findings]:
        inquiry = self._inquiry
        if inquiry.labels != self._labels and inquiry.index.documents.size("tokens"):
            self._labels = list(inquiry.labels)
            self._run()
        if self._findings and inquiry.round > 1:
            inquiry.productive = self._productive()
        return self._findings

    def _run(self) -> None:
        inquiry = self._inquiry
        bare = [head for label in self._labels if (head := label.bare(inquiry.index.language))]
        labels = [*self._labels, *dict.fromkeys(bare)]
        extraction = _extract(inquiry, labels, range(len(inquiry.templates)), hits=700)
        found, texts = _unmuted(inquiry, extraction, labels)
        sizes = sum_by(found.sources, found.shares, len(texts))
        priors = np.array([template.precision for template in inquiry.templates])[extraction.templates]
        corpus, topic = inquiry.index.documents, inquiry.topic
        places = np.zeros(len(texts), np.int64)
        places[found.sources] = found.starts
        topics = topic.match(corpus.around(places, places, 25, 10))[1] if topic and len(found.sources) else 0.0
        own = extraction.labels[found.sources] < len(self._labels)
        # A label that goes on after its head, as in "rivers of Asia", is not fully matched by its core.
        qualified = any(len(label.modifiers) >= len(label.core) for label in self._labels)
        self._templates = extraction.templates
        self._findings = [
            Findings(kind, corpus, found.where(rows), sizes, texts, trust * priors, topics)
            for kind, rows, trust in (("rule", own, topics if qualified else 1.0), ("wider rule", ~own, 1.0))
        ]

    def _productive(self) -> list[int]:
        """The templates that have not been shown to yield mostly wrong names."""
        inquiry, found = self._inquiry, self._findings[0].found
        count = len(inquiry.templates)
        right = found.shares * pick(inquiry.confidence, inquiry.pool.rows_of(found.keys))
        rules = self._templates[found.sources]
        priors = np.array([template.precision for template in inquiry.templates])
        precision = (sum_by(rules, right, count) + priors) / (sum_by(rules, found.shares, count) + 1)
        return [int(rule) for rule in np.argsort(-precision, kind="stable") if precision[rule] >= _LEAST_PRECISION]


class RelatedLabels:
    """Runs the productive rules for subclasses, synonyms and rivals. Each label is one source."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._labels: list[Label] = []
        self._found: list[Yield] = []

    def propose(self) -> list[Findings]:
        inquiry = self._inquiry
        if new := [label for label in inquiry.related if label not in self._labels]:
            chosen = range(len(inquiry.templates)) if inquiry.productive is None else inquiry.productive
            sound = [number for number in chosen if inquiry.templates[number].precision > 0.6]
            extraction = _extract(inquiry, new, sound, hits=100)
            found, _ = _unmuted(inquiry, extraction, new)
            self._found.append(found._replace(sources=extraction.labels[found.sources] + len(self._labels)).distinct())
            self._labels += new
        if not self._labels:
            return []
        found, texts = join_yields(self._found), [label.plural for label in self._labels]
        sizes = sum_by(found.sources, found.shares, len(texts))
        priors = np.array([_SUBCLASS_PRIOR * (label in inquiry.subclasses) for label in self._labels])
        return [Findings("related label", inquiry.index.documents, found, sizes, texts, priors)]
