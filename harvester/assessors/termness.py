"""Whether a string behaves like a whole name, and how it is written."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Keys, leading_bits, max_by, offsets_of, spread, take_rows, tally_pairs
from harvester.assessors.base import Assessor
from harvester.assessors.columns import BatchColumns
from harvester.index import Index
from harvester.index.search import term_counts, titled_documents, word_counts
from harvester.index.variants import CAPITALISED, PLURAL, count_variants
from harvester.model.document import Role
from harvester.state import Kind, State, Support
from harvester.state.mentions import Mentions
from harvester.state.orthography import orthography_shares
from harvester.state.pool import Batch
from harvester.text import traits as t
from harvester.text.phrases import has

_DIGIT = re.compile(r"\d")
# fmt: off
_OF_NAME = ("length", "letters", "digits", "cohesion")
_OF_EDGES = ("whole", "open_left", "open_right", "same_left", "same_right", "article", "preposition", "stop_word")
_IN_LOG = ("hits", "alone", "opens", "closes")
_IN_TEXT = (
    "hits", "unseen", "exact", "exact_share", "coordinated_share", "listed_share", "titled", "proper", "capital_share",
    "plural_share", "variant_share", "upper", "last_capital", "initial", "name_before", "name_after", "possessor",
    "prose", "inner_possessive", "inner_link", "inner_verb", "once", "menu", "copied", "one_page",
)
# Signals whose distance from the members' is given on its own, and not only in the mean.
_COMPARED = (
    "length", "hits", "proper", "upper", "last_capital", "capital_share", "plural_share", "article", "preposition",
    "prose", "exact_share", "titled", "log_hits", "log_opens", "log_closes",
)
# fmt: on
_POOL_VARIANCE = 0.3  # how much of the pool's variance widens the members', which a few seeds understate
_FARTHEST = 4  # deviations


class Termness(Assessor):
    name = "termness"

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._columns = BatchColumns(self._measure)

    @classmethod
    def signals(cls, kinds: Sequence[Kind]) -> list[str]:
        names = [*_OF_NAME, *_OF_EDGES, *_IN_TEXT, *(f"log_{name}" for name in (*_OF_EDGES, *_IN_LOG))]
        names += ["unlike", "orthography", *(f"{name}_unlike" for name in _COMPARED)]
        return ["termness", *(f"termness.{name}" for name in names if name != "whole")]

    def assess(self, state: State, supports: Sequence[Support]) -> dict[str, Floats]:
        columns = self._columns.of(state.pool)
        # Members resemble each other in these, whatever the class's usual values are.
        members = state.beliefs.members
        if members.any():
            names, values = list(columns), np.array(list(columns.values()))
            rows = members.nonzero()[0]
            weights = members[rows] / members.sum()
            offsets = np.abs(values - (values[:, rows] * weights).sum(axis=1, keepdims=True))
            widths = np.sqrt((offsets[:, rows] ** 2 * weights).sum(axis=1) + _POOL_VARIANCE * values.var(axis=1) + 1e-4)
            distances = np.minimum(offsets / widths[:, None], _FARTHEST)
            columns |= {
                f"{name}_unlike": row / 2
                for name, row in zip(names, distances, strict=True)
                if name.removeprefix("termness.") in _COMPARED
            }
            columns["termness.unlike"] = distances.mean(axis=0)
            orthographies = np.concatenate([batch.text.orthographies for batch in state.pool.batches])
            columns["termness.orthography"] = np.sqrt(np.einsum("no,o->n", orthographies, orthography_shares(state)))
        return columns

    def _measure(self, batch: Batch) -> dict[str, Floats]:
        index = self.index
        rarest = np.minimum.reduceat(word_counts(index.main, batch.words), batch.edges[:-1])
        in_text = index.main is index.documents
        hits = batch.hits if in_text else batch.log_hits
        columns = {
            "length": np.log(np.diff(batch.edges)),
            "letters": np.log1p(list(map(len, batch.names))),
            "digits": np.array([_DIGIT.search(name) is not None for name in batch.names], float),
            "cohesion": np.sqrt(hits / (rarest + 1)),
        }
        if in_text:
            columns |= self._in_text(batch)
        if index.queries.size("tokens"):
            log = batch.log
            columns |= {f"log_{name}": values for name, values in _edges(log).items()}
            columns["log_hits"] = np.log1p(batch.log_hits) / 3
            columns["log_alone"] = np.sqrt(log.mean(has(log.left_traits[:, 0] & log.right_traits[:, 0], t.BREAK)))
            columns["log_opens"] = log.mean(has(log.left_traits[:, 0], t.BREAK))
            columns["log_closes"] = log.mean(has(log.right_traits[:, 0], t.BREAK))
        whole = columns.pop("whole" if in_text else "log_whole")
        return {"termness": whole} | {f"termness.{name}": values for name, values in columns.items()}

    def _in_text(self, batch: Batch) -> dict[str, Floats]:
        corpus, text = self.index.documents, batch.text
        counts, total = term_counts(corpus, batch.keys), batch.counts.sum(axis=1)
        left, right = text.left_traits[:, 0], text.right_traits[:, 0]
        capital = has(text.first_traits, t.CAPITAL)
        titled = np.zeros(text.count)
        titled[titled_documents(corpus, batch.keys).owners] = 1
        tokens, _ = spread(text.starts, text.ends - text.starts)
        inner = np.bitwise_or.reduceat(corpus.traits(tokens), offsets_of(text.ends - text.starts)[:-1])
        pages = corpus.get("documents.content", text.documents)
        return _edges(text) | {
            "hits": np.log1p(batch.hits) / 3,
            "unseen": (batch.hits == 0).astype(float),
            "exact": np.log1p(counts.exact) / 2,
            "exact_share": np.sqrt(np.minimum(counts.exact / (total + 1), 1)),
            "coordinated_share": np.sqrt(np.minimum(counts.coordinated / (total + 1), 1)),
            "listed_share": np.sqrt(counts.listed / (counts.items + 1)),
            "titled": titled,
            "proper": (batch.variants & CAPITALISED > 0).astype(float),
            "capital_share": count_variants(batch.counts, CAPITALISED) / np.maximum(total, 1),
            "plural_share": count_variants(batch.counts, PLURAL) / np.maximum(total, 1),
            "variant_share": batch.hits / np.maximum(total, 1),
            "upper": text.mean(has(text.first_traits, t.UPPER)),
            "last_capital": text.mean(has(text.last_traits, t.CAPITAL)),
            "initial": text.mean(has(text.first_traits, t.INITIAL) & (text.roles == Role.PROSE)),
            "name_before": text.mean(capital & has(left, t.CAPITAL) & has(left, t.INSIDE)),
            "name_after": text.mean(has(right, t.CAPITAL | t.LINKING) & has(right, t.INSIDE)),
            "possessor": np.sqrt(text.mean(has(right, t.POSSESSIVE))),
            "prose": text.mean(text.roles == Role.PROSE),
            "inner_possessive": text.mean(has(inner, t.POSSESSIVE)),
            "inner_link": text.mean(has(inner, t.LINKING)),
            "inner_verb": text.mean(has(inner, t.VERB | t.WEAK)),
            "once": (text.sizes == 1).astype(float),
            "menu": text.mean(text.roles == Role.MENU),
            "copied": text.copied,
            "one_page": _commonest_share(text, pages),
        }


def _edges(mentions: Mentions) -> dict[str, Floats]:
    """A fragment of a name is always continued, and mostly by the same word."""
    left, right = mentions.left_traits[:, 0], mentions.right_traits[:, 0]
    open_left, open_right = has(left, t.INSIDE), has(right, t.INSIDE)
    return {
        "whole": mentions.mean(~open_left & ~open_right),
        "open_left": mentions.mean(open_left),
        "open_right": mentions.mean(open_right),
        "same_left": _commonest_share(mentions, mentions.left_words[:, 0] * open_left),
        "same_right": _commonest_share(mentions, mentions.right_words[:, 0] * open_right),
        "article": mentions.mean(has(left, t.ARTICLE)),
        "preposition": mentions.mean(has(left, t.PREPOSITION)),
        "stop_word": mentions.mean(has(mentions.first_traits | mentions.last_traits, t.STOP | t.WEAK)),
    }


def _commonest_share(mentions: Mentions, keys: Keys) -> Floats:
    """The share of each name's mentions that have its commonest key. Zero is no key."""
    owners, keys = take_rows((mentions.owners, keys), keys > 0)
    owners, _, counts = tally_pairs(owners, leading_bits(keys, 40))
    return np.asarray(max_by(owners, counts, mentions.count) / (mentions.sizes + 0.5))
