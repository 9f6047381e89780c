"""KnowItAll's extractor: rule templates, bound to the class's labels and run over the passages their keywords find."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Mask, distinct, pair_keys, pick, sum_by
from harvester.extractors.base import Extractor, Proposal
from harvester.extractors.boundaries import weigh_excerpts
from harvester.extractors.matching import RuleMatcher, RuleMatches
from harvester.index import Index
from harvester.index.corpus import Excerpts
from harvester.index.search import Matches
from harvester.state import Display, Extent, Extractions, Family, Findings, Kind, State, Trust
from harvester.state.labels import Label
from harvester.text.tokens import phrase_keys, phrase_keys_of, to_phrase

_BEFORE, _AFTER = 24, 70  # tokens read around a hit
_CONTEXT = 25, 10  # tokens before and after a match in which the rest of a label may stand
_HITS = 700  # of each query
_LEAST_PRECISION = 0.1

RULE = Kind(
    "rule",
    Family.RULES,
    quota=200,
    trust=Trust(named=1.0, agreed=0.9),
    display=Display(worth=3, summarised=True),
    extent=Extent.ONE_LIST,
    in_prose=True,
)
WIDER_RULE = Kind(
    "wider rule",
    Family.RULES,
    trust=Trust(named=0.3, agreed=0.7),
    display=Display(summarised=True),
    noisy=True,
    minor=True,
)


class RuleRun(NamedTuple):
    """Each pattern is one match: a rule, and a name or list of names. Those that the user has muted give nothing."""

    found: Extractions
    rules: Ints
    labels: Ints
    texts: list[str]
    queries: list[str]


def run_rules(state: State, labels: Sequence[Label], rules: Sequence[int], hits: int) -> RuleRun:
    corpus, language = state.index.documents, state.index.language
    queries: dict[tuple[int, ...], bool] = {}  # and whether the instances follow
    shown = []
    for label in labels:
        for template in (state.rules[number] for number in rules):
            texts = template.queries(label.singular, label.plural)
            shown.append(texts[0])
            for query in texts:
                phrase = to_phrase(query, language)
                queries[phrase] = queries.get(phrase, False) or template.class_first
        queries |= dict.fromkeys(label.spellings[1:], True)
    matches = Matches(corpus, list(queries))
    found = matches.sample(hits)
    after = np.where(np.array(list(queries.values()), bool)[found.owners], _AFTER, 6)
    first, last = corpus.bounds(corpus.passage_at(found.rows))
    text = corpus.excerpts(np.maximum(found.rows - _BEFORE, first), np.minimum(found.rows + after, last))

    matcher = RuleMatcher(text, state.rules, language, [label.head for label in labels if label.unmarked])
    matched = matcher.matches()
    matched = matched.where(np.isin(matched.templates, rules))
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
    rows = rows[order[distinct(pair_keys(places, matched.templates[rows])[order]).firsts]]
    matched = matched.where(rows)
    names = weigh_excerpts(state, corpus, text, matcher.instances(matched))
    names = names.where(~np.isin(phrase_keys_of(names.keys), phrase_keys([label.core for label in labels])))
    texts = _describe(state, matched.templates, [labels[number] for number in label_of[rows].tolist()])
    audible = np.array([text not in state.muted for text in texts], bool)
    return RuleRun(names.where(audible[names.patterns]).distinct(), matched.templates, label_of[rows], texts, shown)


def names_class(text: Excerpts, matched: RuleMatches, label: Label, head_first: bool) -> Mask:
    result = np.zeros(len(matched.heads), bool)
    for spelling in label.spellings:
        starts = matched.heads if head_first else matched.heads - len(spelling) + 1
        window = np.take(text.words, starts[:, None] + np.arange(len(spelling)), mode="clip")
        result |= (window == np.array(spelling, np.uint64)).all(axis=1)
    return result


def _describe(state: State, rules: Ints, labels: Sequence[Label]) -> list[str]:
    describe = cache(lambda rule, singular, plural: state.rules[rule].describe(singular, plural))
    return [describe(rule, label.singular, label.plural) for rule, label in zip(rules.tolist(), labels, strict=True)]


def productive_rules(state: State, findings: Findings) -> tuple[int, ...]:
    """The rules whose matches have not been shown to yield mostly wrong names, best first."""
    assert findings.rules is not None
    found, count = findings.found, len(state.rules)
    right = found.shares * pick(state.beliefs.confidence, state.pool.rows_of(found.keys))
    rules = findings.rules[found.patterns]
    priors = np.array([rule.precision for rule in state.rules])
    precision = (sum_by(rules, right, count) + priors) / (sum_by(rules, found.shares, count) + 1)
    return tuple(int(rule) for rule in np.argsort(-precision, kind="stable") if precision[rule] >= _LEAST_PRECISION)


class Rules(Extractor):
    """Runs every rule for the class's own labels, and for their bare heads, which name a wider class."""

    name = "rules"
    kinds = (RULE, WIDER_RULE)

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._labels: tuple[Label, ...] = ()
        self._findings: list[Findings] = []

    def propose(self, state: State) -> Proposal:
        if state.labels == self._labels or not self.index.documents.size("tokens"):
            return Proposal(self._findings)
        bare = [head for label in state.labels if (head := label.bare(self.index.language))]
        run = run_rules(state, [*state.labels, *dict.fromkeys(bare)], range(len(state.rules)), _HITS)
        self._labels, self._findings = state.labels, self._report(state, run)
        return Proposal(self._findings, run.queries)

    def _report(self, state: State, run: RuleRun) -> list[Findings]:
        corpus, found = self.index.documents, run.found
        sizes = sum_by(found.patterns, found.shares, len(run.texts))
        priors = np.array([rule.precision for rule in state.rules])[run.rules]
        relevance: Floats | float = 0.0
        if state.class_mentions and len(found.patterns):
            places = np.zeros(len(run.texts), np.int64)
            places[found.patterns] = found.starts
            relevance = state.class_mentions.match(corpus.around(places, places, *_CONTEXT))[1]
        own = run.labels[found.patterns] < len(state.labels)
        # A label that goes on after its head, as in "rivers of Asia", is not fully matched by its core.
        qualified = any(len(label.modifiers) >= len(label.core) for label in state.labels)
        return [
            Findings(
                kind,
                corpus,
                found.where(rows),
                sizes,
                run.texts,
                matched * priors,
                relevance,
                outright=kind is RULE,
                rules=run.rules,
            )
            for kind, rows, matched in ((RULE, own, relevance if qualified else 1.0), (WIDER_RULE, ~own, 1.0))
        ]
