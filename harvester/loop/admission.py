"""Chooses which of the proposed names are worth assessing."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, HashTable, Ints, Keys, best_by, distinct, locate, sorted_set, sum_by, top
from harvester.index.search import Matches, term_counts
from harvester.index.variants import CAPITALISED, LOWER_CASE, PLURAL, count_variants, variants_that_occur
from harvester.inquiry.findings import NOWHERE, Findings, Spelled
from harvester.inquiry.outlines import outline_fit
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import phrase_keys

# How many names each kind of finding may add, and the share of that in each round.
_QUOTAS = {
    "list": 200,
    "blocks": 120,
    "coordination": 200,
    "rule": 200,
    "neighbour": 200,
    "shape": 120,
    "template": 250,
    "query pattern": 250,
    "menu": 20,
    "longer form": 30,
    "wrapper": 40,
    "link": 40,
}
_USUAL_QUOTA = 70
_BY_ROUND = (0.8, 1.0, 0.6, 0.3)
_LOOSE = ("shape", "pattern", "wider rule", "related label")  # their sources say little about which name is best
_MOST_TIED = 20_000  # a quota never splits one good list


def admit(inquiry: Inquiry, findings: Sequence[Findings]) -> Keys:
    """Add the most promising new names to the pool, and return the keys of those passed over."""
    chosen, proposed = [np.empty(0, np.uint64)], [np.empty(0, np.uint64)]
    for each in findings:
        keys, promise = _promise(inquiry, each)
        proposed.append(keys)
        taken = locate(keys, np.concatenate(chosen))
        promise[taken[taken >= 0]] = 0
        quota = _QUOTAS.get(each.kind, _USUAL_QUOTA) * _BY_ROUND[min(inquiry.round, len(_BY_ROUND)) - 1]
        if each.kind in ("template", "query pattern") and inquiry.index.main is inquiry.index.documents:
            quota /= 4
        best = top(promise, int(quota))
        if (
            len(best) == int(quota)
            and promise[best[-1]] >= 0.5 * promise[best[0]]
            and each.kind in ("list", "blocks", "coordination", "rule")
        ):
            best = top(promise * (promise >= 0.5 * promise[best[0]]), _MOST_TIED)
        chosen.append(keys[best])
    new = sorted_set(*chosen)
    new = new[~np.isin(new, phrase_keys([label.core for label in inquiry.labels]))]
    if len(new):
        _add(inquiry, new, findings)
    return np.concatenate(proposed)


def _promise(inquiry: Inquiry, findings: Findings) -> tuple[Keys, Floats]:
    """Each new name, and a cheap guess at how much its sources say for it."""
    support = Support(inquiry, findings)
    members, anchors = support.mass(inquiry.members), support.mass(inquiry.anchors)
    sizes = np.maximum(findings.sizes, 1)
    agreement = (
        members**2 / (members + 1) / (sizes + 1) + anchors**2 / (inquiry.anchors.sum() + 1) / np.sqrt(sizes + 1) / 2
    )
    said = findings.each(findings.priors) + findings.each(findings.topics) / 2
    credit = (agreement + said / 2 + 1e-3) ** 2 * findings.each(findings.weights)
    found = findings.found.where(support.unpooled)
    keys, firsts, same = distinct(found.keys)
    promise = sum_by(same, credit[found.sources] * found.shares**2, len(keys))
    if findings.kind in _LOOSE:
        named = found.where(firsts)
        standing = term_counts(findings.corpus, keys)
        promise *= outline_fit(inquiry, findings.corpus, named.starts, named.lengths)
        promise *= 1 + np.log1p(np.minimum(standing.exact + standing.listed, 10))
    return keys, promise.astype(np.float32)


def _add(inquiry: Inquiry, keys: Keys, findings: Sequence[Findings]) -> None:
    spelled: dict[int, Spelled] = {}
    votes = np.zeros((4, len(keys)))  # lower case, a capital that means something, plural, any
    table = HashTable(keys)
    for each in findings:
        at = table.rows_of(each.found.keys)
        found, at = each.found.where(at >= 0), at[at >= 0]
        if len(at) and found.starts[0] == NOWHERE:
            spelled = {row: each.spelled[int(keys[row])] for row in at.tolist()} | spelled
            continue
        first, last = each.corpus.traits(found.starts), each.corpus.traits(found.starts + found.lengths - 1)
        if each.corpus is inquiry.index.documents:
            capital = has(first, t.CAPITAL)
            for row, where in enumerate((~capital, capital & ~has(first, t.INITIAL), has(last, t.PLURAL), True)):
                votes[row] += sum_by(at, found.shares * where, len(keys))
        new = best_by(at, found.shares)
        new = new[[row not in spelled for row in at[new].tolist()]] if len(new) else new
        phrases = each.corpus.phrases(found.starts[new], found.starts[new] + found.lengths[new])
        spelled |= {row: Spelled("", phrase) for row, phrase in zip(at[new].tolist(), phrases, strict=True)}
    names, phrases = [spelled[row].name for row in range(len(keys))], [spelled[row].phrase for row in range(len(keys))]
    matches = Matches(inquiry.index.documents, phrases)
    inquiry.pool.admit(phrases, matches, _variants(inquiry, matches.counts, votes), names, inquiry.round)
    inquiry.extend_beliefs()


def _variants(inquiry: Inquiry, counts: Ints, votes: Floats) -> Ints:
    """Which of "apple", "Apple" and "Apples" each name is: as its sources write it, or else as the members are."""
    members = inquiry.members
    proper_class = np.average(inquiry.pool.variants & LOWER_CASE == 0, weights=members) if members.any() else 0.5
    lower, upper = count_variants(counts, LOWER_CASE), count_variants(counts, CAPITALISED)
    lower_share = lower / np.maximum(lower + upper, 1)
    lower_votes, capital_votes, plural_votes, all_votes = votes
    proper = (capital_votes + 1 - lower_share) * (proper_class + 0.1) ** 2 > (lower_votes + lower_share) * (
        1.1 - proper_class
    ) ** 2
    plural = np.where(
        all_votes > 0, 2 * plural_votes > all_votes, count_variants(counts, CAPITALISED & PLURAL) > upper / 2
    )
    return variants_that_occur(counts, proper, plural)
