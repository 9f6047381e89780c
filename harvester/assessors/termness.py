"""Whether a string behaves like a whole name, and how it is written."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Keys, max_by, offsets_of, spread, take_rows, tally
from harvester.index.search import term_counts, titled_documents, word_counts
from harvester.index.variants import CAPITALISED, PLURAL, count_variants
from harvester.inquiry.columns import IntakeColumns
from harvester.inquiry.mentions import Mentions
from harvester.inquiry.outlines import outline_shares
from harvester.inquiry.pool import Intake
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support
from harvester.model.document import Role
from harvester.text import traits as t
from harvester.text.phrases import has

_DIGIT = re.compile(r"\d")
# Signals whose distance from the members' is given on its own, and not only in the mean.
_COMPARED = frozenset(
    f"termness.{name}"
    for name in (
        "length",
        "hits",
        "proper",
        "upper",
        "last_capital",
        "capital_share",
        "plural_share",
        "article",
        "preposition",
        "prose",
        "exact_share",
        "titled",
        "log_hits",
        "log_opens",
        "log_closes",
    )
)


class Termness:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._columns = IntakeColumns(inquiry.pool, self._measure)

    def assess(self, supports: Sequence[Support]) -> dict[str, Floats]:
        columns = self._columns.columns()
        # Members resemble each other in these, whatever the class's usual values are.
        members = self._inquiry.members
        if members.any():
            names, values = list(columns), np.array(list(columns.values()))
            rows = members.nonzero()[0]
            weights = members[rows] / members.sum()
            offsets = np.abs(values - (values[:, rows] * weights).sum(axis=1, keepdims=True))
            widths = np.sqrt((offsets[:, rows] ** 2 * weights).sum(axis=1) + 0.3 * values.var(axis=1) + 1e-4)
            distances = np.minimum(offsets / widths[:, None], 4)
            columns |= {
                f"{name}_unlike": row / 2 for name, row in zip(names, distances, strict=True) if name in _COMPARED
            }
            columns["termness.unlike"] = distances.mean(axis=0)
            outlines = np.concatenate([intake.text.outlines for intake in self._inquiry.pool.intakes])
            columns["termness.outline"] = np.sqrt(np.einsum("no,o->n", outlines, outline_shares(self._inquiry)))
        return columns

    def _measure(self, intake: Intake) -> dict[str, Floats]:
        index = self._inquiry.index
        rarest = np.minimum.reduceat(word_counts(index.main, intake.words), intake.edges[:-1])
        in_text = index.main is index.documents
        hits = intake.hits if in_text else intake.log_hits
        columns = {
            "length": np.log(np.diff(intake.edges)),
            "letters": np.log1p(list(map(len, intake.names))),
            "digits": np.array([_DIGIT.search(name) is not None for name in intake.names], float),
            "cohesion": np.sqrt(hits / (rarest + 1)),
        }
        if in_text:
            columns |= self._in_text(intake)
        if index.queries.size("tokens"):
            log = intake.log
            columns |= {f"log_{name}": values for name, values in _edges(log).items()}
            columns["log_hits"] = np.log1p(intake.log_hits) / 3
            columns["log_alone"] = np.sqrt(log.mean(has(log.left_traits[:, 0] & log.right_traits[:, 0], t.BREAK)))
            columns["log_opens"] = log.mean(has(log.left_traits[:, 0], t.BREAK))
            columns["log_closes"] = log.mean(has(log.right_traits[:, 0], t.BREAK))
        whole = columns.pop("whole" if in_text else "log_whole")
        return {"termness": whole} | {f"termness.{name}": values for name, values in columns.items()}

    def _in_text(self, intake: Intake) -> dict[str, Floats]:
        corpus, text = self._inquiry.index.documents, intake.text
        counts, total = term_counts(corpus, intake.keys), intake.counts.sum(axis=1)
        left, right = text.left_traits[:, 0], text.right_traits[:, 0]
        capital = has(text.first_traits, t.CAPITAL)
        titled = np.zeros(text.count)
        titled[titled_documents(corpus, intake.keys).owners] = 1
        tokens, _ = spread(text.starts, text.ends - text.starts)
        inner = np.bitwise_or.reduceat(corpus.traits(tokens), offsets_of(text.ends - text.starts)[:-1])
        pages = corpus.get("documents.content", text.documents)
        return _edges(text) | {
            "hits": np.log1p(intake.hits) / 3,
            "unseen": (intake.hits == 0).astype(float),
            "exact": np.log1p(counts.exact) / 2,
            "exact_share": np.sqrt(np.minimum(counts.exact / (total + 1), 1)),
            "coordinated_share": np.sqrt(np.minimum(counts.coordinated / (total + 1), 1)),
            "listed_share": np.sqrt(counts.listed / (counts.items + 1)),
            "titled": titled,
            "proper": (intake.variants & CAPITALISED > 0).astype(float),
            "capital_share": count_variants(intake.counts, CAPITALISED) / np.maximum(total, 1),
            "plural_share": count_variants(intake.counts, PLURAL) / np.maximum(total, 1),
            "variant_share": intake.hits / np.maximum(total, 1),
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
    pairs, counts = tally(owners << 40 | (keys >> np.uint64(24)).view(np.int64))
    return np.asarray(max_by(pairs >> 40, counts, mentions.count) / (mentions.sizes + 0.5))
