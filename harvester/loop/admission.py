"""Chooses which of the proposed names are worth assessing."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, HashTable, Ints, Keys, best_by, distinct, locate, sorted_set, sum_by, top
from harvester.index.search import Matches, term_counts
from harvester.index.variants import CAPITALISED, LOWER_CASE, PLURAL, count_variants, variants_that_occur
from harvester.state import Extent, Family, Findings, State
from harvester.state.findings import NOWHERE, Spelled
from harvester.state.orthography import orthography_fit
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import phrase_keys, phrase_keys_of

_LOG_BESIDE_TEXT = 0.25  # the share of its quota that a kind found in the log has, where there are documents
_TIED = 0.5  # a name with this share of the best promise is as good as the best
_MOST_TIED = 20_000  # a quota never splits one good list
_PLAIN, _RARE = 0.9, 3  # a prior, and a number of lists
_LEAST_CREDIT = 1e-3
_MOST_STANDING = 10  # lists and whole items, beyond which more say nothing of a name
_CASE_SMOOTHING = 0.1


def admit(state: State, findings: Sequence[Findings]) -> tuple[State, Keys]:
    """Add the most promising new names to the pool. Also returns the keys of all new names, admitted or not."""
    chosen, proposed = [np.empty(0, np.uint64)], [np.empty(0, np.uint64)]
    for each in findings:
        keys, promise = _promise(state, each)
        proposed.append(keys)
        taken = locate(keys, np.concatenate(chosen))
        promise[taken[taken >= 0]] = 0
        chosen += keys[_within_quota(state, each, promise)], keys[np.isin(keys, _only_stated(each))]
    new = sorted_set(*chosen)
    new = new[~np.isin(phrase_keys_of(new), phrase_keys([label.core for label in state.labels]))]
    return _with_names(state, new, findings) if len(new) else state, np.concatenate(proposed)


def _within_quota(state: State, findings: Findings, promise: Floats) -> Ints:
    kind = findings.kind
    quota = int(kind.quota * state.plan.quota_share * (1 if findings.corpus is state.index.main else _LOG_BESIDE_TEXT))
    best = top(promise, max(quota, 1))
    if len(best) == quota > 0 and (kind.family is Family.SIBLINGS or kind.extent is Extent.ONE_LIST):
        tied = top(promise * (promise >= _TIED * promise[best[0]]), _MOST_TIED)
        return max(best, tied, key=len)
    return best


def _only_stated(findings: Findings) -> Keys:
    """The rare names of plain statements. They have nothing else to show, so no quota would ever reach them."""
    plain = findings.each(findings.outright) & (findings.each(findings.priors) >= _PLAIN)
    keys = findings.keys[plain[findings.found.patterns] & (findings.found.shares == 1)]
    return np.asarray(keys[term_counts(findings.corpus, keys).items <= _RARE])


def _promise(state: State, findings: Findings) -> tuple[Keys, Floats]:
    """Each new name, and a cheap guess at how much its patterns say for it."""
    support = state.support(findings)
    members, anchors = support.mass(state.beliefs.members), support.mass(state.beliefs.anchors)
    sizes = np.maximum(findings.sizes, 1)
    agreement = (
        members**2 / (members + 1) / (sizes + 1)
        + anchors**2 / (state.beliefs.anchors.sum() + 1) / np.sqrt(sizes + 1) / 2
    )
    said = findings.each(findings.priors) + findings.each(findings.relevance) / 2
    credit = (agreement + said / 2 + _LEAST_CREDIT) ** 2 * findings.each(findings.weights)
    found = findings.found.where(support.unpooled)
    keys, firsts, same = distinct(findings.keys[support.unpooled])
    promise = sum_by(same, credit[found.patterns] * found.shares**2, len(keys))
    if findings.kind.noisy:
        named = found.where(firsts)
        standing = term_counts(findings.corpus, keys)
        promise *= orthography_fit(state, findings.corpus, named.starts, named.lengths)
        promise *= 1 + np.log1p(np.minimum(standing.exact + standing.listed, _MOST_STANDING))
    return keys, promise.astype(np.float32)


def _with_names(state: State, keys: Keys, findings: Sequence[Findings]) -> State:
    spelled: dict[int, Spelled] = {}
    votes = np.zeros((4, len(keys)))  # lower case, a capital that means something, plural, any
    table = HashTable(keys)
    for each in findings:
        at = table.rows_of(each.keys)
        found, at = each.found.where(at >= 0), at[at >= 0]
        if len(at) and found.starts[0] == NOWHERE:
            spelled = {row: each.spelled[int(keys[row])] for row in at.tolist()} | spelled
            continue
        first, last = each.corpus.traits(found.starts), each.corpus.traits(found.starts + found.lengths - 1)
        if each.corpus is state.index.documents:
            capital = has(first, t.CAPITAL)
            for row, where in enumerate((~capital, capital & ~has(first, t.INITIAL), has(last, t.PLURAL), True)):
                votes[row] += sum_by(at, found.shares * where, len(keys))
        new = best_by(at, found.shares)
        new = new[[row not in spelled for row in at[new].tolist()]] if len(new) else new
        phrases = each.corpus.phrases(found.starts[new], found.starts[new] + found.lengths[new])
        spelled |= {row: Spelled("", phrase) for row, phrase in zip(at[new].tolist(), phrases, strict=True)}
    names, phrases = [spelled[row].name for row in range(len(keys))], [spelled[row].phrase for row in range(len(keys))]
    matches = Matches(state.index.documents, phrases)
    # Whether "Oaks" is a proper name depends on how "oak" and "Oak" are written too.
    same_phrase = distinct(phrase_keys_of(keys)).numbers
    votes[:2] = [sum_by(same_phrase, each, 0)[same_phrase] for each in votes[:2]]
    return state.with_names(phrases, matches, _variants(state, matches.counts, votes), names)


def _variants(state: State, counts: Ints, votes: Floats) -> Ints:
    """Which of "apple", "Apple" and "Apples" each name is: as its patterns write it, or else as the members are."""
    members = state.beliefs.members
    proper_class = np.average(state.pool.variants & LOWER_CASE == 0, weights=members) if members.any() else 0.5
    lower, upper = count_variants(counts, LOWER_CASE), count_variants(counts, CAPITALISED)
    lower_share = lower / np.maximum(lower + upper, 1)
    lower_votes, capital_votes, plural_votes, all_votes = votes
    # The name's own sightings vote, and so does the corpus at large, once. The members tip the balance.
    for_proper = (capital_votes + 1 - lower_share) * (proper_class + _CASE_SMOOTHING) ** 2
    for_common = (lower_votes + lower_share) * (1 - proper_class + _CASE_SMOOTHING) ** 2
    plural = np.where(
        all_votes > 0, 2 * plural_votes > all_votes, count_variants(counts, CAPITALISED & PLURAL) > upper / 2
    )
    return variants_that_occur(counts, for_proper > for_common, plural)
