"""One row for each thing: merges a harvest's names where spelling and usage agree that they are the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from harvester.arrays import Floats, Ints
from harvester.coref import names as relate
from harvester.coref.clustering import connected_clusters, correlation_clusters
from harvester.index.search import Matches, titled_documents
from harvester.index.variants import LOWER_CASE
from harvester.loop.search import Search
from harvester.text.folding import fold_name
from harvester.text.phrases import noun_phrases
from harvester.text.tokens import name_phrase, phrase_keys, span_keys, to_phrase

_LEAST_CONFIDENCE = 0.04  # below this, only plain respellings are merged
_LARGEST_BLOCK = 25  # names that share a word or initials; more, and the word is a common noun
_LARGEST_TANGLE = 300  # names that chains of likeness join
_SIBLING_SHARE = 0.12  # of the rarer name's lists that hold both
_MARKER_HITS = 10_000  # of one phrase such as ", also known as"
_LONGEST_REDIRECT = 25  # tokens

_Pair = tuple[int, int, float, str]  # two rows, the log odds that they are one thing, and why


@dataclass(slots=True)
class Thing:
    name: str
    confidence: float
    rows: list[int]  # in the pool; the first is the one that names it
    reasons: dict[int, str] = field(default_factory=dict)  # why each other row was merged


def find_things(search: Search, rows: Ints) -> list[Thing]:
    pool, confidence = search.inquiry.pool, search.inquiry.confidence
    likely = [row for row in rows.tolist() if confidence[row] >= _LEAST_CONFIDENCE]
    pairs = list(_respellings(search, rows.tolist(), likely))
    if "aliases" not in search.settings.without:
        pairs += [
            *_slips(search, likely),
            *_short_forms(search, likely),
            *_acronyms(search, likely),
            *_declared(search, likely),
        ]
    pairs = [pair for pair in pairs if confidence[pair[0]] > 0 and confidence[pair[1]] > 0]
    left, right = (np.array([pair[side] for pair in pairs], np.int64) for side in (0, 1))
    apart = _kept_apart(search, left, right)
    clusters = correlation_clusters(
        len(pool),
        np.append(left, apart[0]),
        np.append(right, apart[1]),
        np.append([pair[2] for pair in pairs], np.full(len(apart[0]), -np.inf)),
    ).tolist()
    reasons: dict[int, list[_Pair]] = defaultdict(list)
    for pair in pairs:
        if clusters[pair[0]] == clusters[pair[1]]:
            reasons[pair[0]].append(pair)
            reasons[pair[1]].append(pair)
    members: dict[int, list[int]] = defaultdict(list)
    for row in rows.tolist():
        members[clusters[row]].append(row)
    things = []
    for group in members.values():
        if len(group) > 1:
            group.sort(key=lambda row: (-_appeal(search, row), pool.names[row]))
        explained = {row: reasons[row][0][3] for row in group[1:] if reasons[row]}
        things.append(
            Thing(
                pool.names[group[0]],
                _pooled(confidence[group]) if len(group) > 1 else float(confidence[group[0]]),
                group,
                explained,
            )
        )
    return things


def _pooled(confidences: Floats) -> float:
    """Evidence that was split among several names adds up, as odds."""
    if confidences.max() > 1 - 1e-9:
        return float(confidences.max())
    odds = (confidences / (1 - confidences)).sum()
    return float(odds / (1 + odds))


def _appeal(search: Search, row: int) -> float:
    """How readily a person would choose this spelling: the user's own, or a full and common one."""
    pool = search.inquiry.pool
    name = relate.parse_name(pool.names[row], search.inquiry.index.language)
    clipped = bool(name.acronym) or "." in pool.names[row]
    heads = {label.head for label in search.inquiry.labels}
    padded = len(name.suffixes + name.titles) + 3 * ("'s" in name.words) + (pool.phrases[row][-1] in heads)
    fullness = 0.08 * min(len(name.words), 2) - 0.1 * clipped - 0.08 * (padded + 2 * ("," in pool.names[row]))
    fullness += 0.3 * search.columns["termness"][row]  # how often it is a whole phrase
    return float(
        search.inquiry.confidence[row]
        + (row in search.fixed)
        + fullness
        + 0.06 * np.log1p(pool.hits[row] + pool.log_hits[row])
    )


def _blocks(keyed: Iterator[tuple[str, int]], largest: int = _LARGEST_BLOCK) -> Iterator[tuple[int, int]]:
    blocks: dict[str, list[int]] = defaultdict(list)
    for key, row in keyed:
        blocks[key].append(row)
    for rows in blocks.values():
        if len(rows) <= largest:
            yield from combinations(rows, 2)


def _respellings(search: Search, rows: list[int], likely: list[int]) -> Iterator[_Pair]:
    names, language = search.inquiry.pool.names, search.inquiry.index.language
    for one, other in _blocks((fold_name(names[row]), row) for row in rows):
        yield one, other, 6.0, f"“{names[one]}” and “{names[other]}” differ only in spacing or punctuation"
    for one, other in _blocks((relate.spelling_key(names[row], language), row) for row in likely):
        suffixed = relate.differ_by_legal_suffix(names[one], names[other], language)
        yield (
            one,
            other,
            4.0,
            f"“{names[one]}” and “{names[other]}” differ only in {'a legal suffix' if suffixed else 'spelling'}",
        )


def _slips(search: Search, likely: list[int]) -> Iterator[_Pair]:
    """A rare spelling one letter away from a common one."""
    pool, language = search.inquiry.pool, search.inquiry.index.language
    for pair in _blocks((fold_name(pool.names[row][:3] + pool.names[row][-3:]), row) for row in likely):
        rare, common = sorted(pair, key=pool.hits.__getitem__)
        if 3 * pool.hits[rare] <= pool.hits[common] and relate.is_spelling_variant(
            pool.names[rare], pool.names[common], language
        ):
            yield rare, common, 1.5, f"“{pool.names[rare]}” is a rarer spelling of “{pool.names[common]}”"


def _short_forms(search: Search, likely: list[int]) -> Iterator[_Pair]:
    """A short form joins the one long form that explains it, if both are believed about equally."""
    inquiry, pool, language = search.inquiry, search.inquiry.pool, search.inquiry.index.language
    confidence, names = inquiry.confidence, pool.names
    parsed = {row: relate.parse_name(names[row], language) for row in likely}
    heads = {label.head for label in inquiry.labels}
    keyed = ((f"{end}{parsed[row].words[end]}", row) for row in likely for end in (0, -1) if parsed[row].words)
    longer: dict[int, set[int]] = defaultdict(set)
    for pair in _blocks(keyed):
        short, long = sorted(pair, key=lambda row: len("".join(parsed[row].titles + parsed[row].words)))
        a, b = parsed[short], parsed[long]
        if a.numerals != b.numerals or not a.words:
            continue
        with_label = pool.phrases[long][:-1] == pool.phrases[short] and pool.phrases[long][-1] in heads
        # Among common nouns, a longer name is a kind of the shorter, not another name for it.
        proper = not pool.variants[long] & LOWER_CASE and not names[short][0].islower()
        if with_label or (proper and a.words == b.words and len(b.titles) > len(a.titles)):
            yield short, long, 2.0, f"“{names[long]}” only adds what kind of thing “{names[short]}” is"
        elif proper and relate.is_short_form(names[short], names[long], language):
            longer[short].add(long)
    for short, longs in longer.items():
        weights = {long: confidence[long] ** 2 * np.sqrt(pool.hits[long] + 1) for long in sorted(longs)}
        best = max(weights, key=weights.__getitem__)
        rivals = sum(
            weight
            for long, weight in weights.items()
            if long != best and long not in longer.get(best, ()) and best not in longer.get(long, ())
        )
        usage = (pool.hits[best] + 1) / (pool.hits[short] + 1)
        if confidence[short] < 0.3 * confidence[best] or pool.hits[short] == pool.hits[best]:
            continue  # a mere fragment, which nobody uses as a name
        if rivals < 0.5 * weights[best] and confidence[best] > (0.5 if usage > 0.03 else 0.85) * confidence[short]:
            yield short, best, 1.5, f"“{names[short]}” is short for “{names[best]}”, and for no other member"


def _acronyms(search: Search, likely: list[int]) -> Iterator[_Pair]:
    """The text must pair the two, as in "long form (LF)"."""
    pool, index = search.inquiry.pool, search.inquiry.index
    names, language = pool.names, index.language
    acronyms: dict[str, list[int]] = defaultdict(list)
    for row in likely:
        if letters := relate.parse_name(names[row], language).acronym:
            acronyms[letters[0]].append(row)
    pairs = [
        (short, long)
        for long in likely
        for short in acronyms.get(fold_name(names[long])[:1], ())[:_LARGEST_BLOCK]
        if len(names[long]) > 2 * len(names[short]) and relate.is_abbreviation(names[short], names[long], language)
    ]
    bracket = to_phrase("(", language)
    phrases = [pool.phrases[a] + bracket + pool.phrases[b] for pair in pairs for a, b in (pair, pair[::-1])]
    paired = Matches(index.documents, phrases).counts.sum(axis=1).reshape(-1, 2).sum(axis=1)
    spelled_out = [pair for pair in pairs if relate.is_acronym(names[pair[0]], names[pair[1]], language)]
    for (short, long), in_text in zip(pairs, paired.tolist(), strict=True):
        if in_text:
            yield short, long, 3.0, f"the text gives “{names[short]}” as short for “{names[long]}”"
        elif [pair[1] for pair in spelled_out if pair[0] == short] == [long] and search.inquiry.confidence[
            [short, long]
        ].min() > 0.5:
            yield short, long, 1.0, f"“{names[short]}” is the initials of “{names[long]}”, and of no other member"


def _declared(search: Search, likely: list[int]) -> Iterator[_Pair]:
    """Redirects, and "also known as"."""
    pool, index = search.inquiry.pool, search.inquiry.index
    corpus, rows = index.documents, np.array(likely, np.int64)
    owners, pages = titled_documents(corpus, pool.keys[rows])
    short = corpus.get("documents.tokens", pages) < _LONGEST_REDIRECT
    for row, page in zip(rows[owners[short]].tolist(), pages[short].tolist(), strict=True):
        target = name_phrase(corpus.about(page).get("redirect", "").partition("(")[0], index.language)
        if target and (other := int(pool.rows_of(phrase_keys([target]))[0])) in likely and other != row:
            yield row, other, 3.0, f"“{pool.names[row]}” redirects to “{pool.names[other]}”"

    markers = [
        to_phrase(f"{opening} {marker}", index.language) for marker in index.language.alias_markers for opening in ",("
    ]
    matches = Matches(corpus, markers)
    owners, starts = matches.sample(_MARKER_HITS)
    before, after = (
        _name_beside(search, rows, edges, side) for edges, side in ((starts, -1), (starts + matches.lengths[owners], 1))
    )
    for one, other in sorted(set(zip(before.tolist(), after.tolist(), strict=True))):
        if one >= 0 and other >= 0 and one != other:
            yield one, other, 3.0, f"the text says that “{pool.names[one]}” is also known as “{pool.names[other]}”"


def _name_beside(search: Search, rows: Ints, edges: Ints, side: int) -> Ints:
    """The row of the whole noun phrase that ends (-1) or begins (1) at each edge, or -1."""
    corpus, pool = search.inquiry.index.documents, search.inquiry.pool
    text = corpus.around(edges, edges, *((8, 0) if side < 0 else (0, 8)))
    starts, ends = noun_phrases(text.traits)
    owners = text.owners[starts]
    touching = text.positions[ends] == edges[owners] if side < 0 else text.positions[starts] <= edges[owners] + 1
    found = np.full(len(edges), -1)
    found[owners[touching]] = pool.rows_of(span_keys(text.words, starts[touching], (ends - starts)[touching]))
    return np.where(np.isin(found, rows), found, -1)


def _kept_apart(search: Search, left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Of the names that might merge, the pairs that are siblings in lists, have a page each, or are both seeds."""
    pool = search.inquiry.pool
    components = connected_clusters(len(pool), left, right)
    involved = np.union1d(left, right)
    lists: dict[int, dict[tuple[int, int], int]] = defaultdict(dict)  # where each name stands in each list
    for number, support in enumerate(search.supports):
        if support.findings.kind in ("coordination", "list"):
            rows = np.flatnonzero(np.isin(support.rows, involved) & (support.shares > 0.6))
            for row, source, start in zip(
                *(each[rows].tolist() for each in (support.rows, support.sources, support.found.starts)), strict=True
            ):
                lists[row][number, source] = start
    owners, pages = titled_documents(search.inquiry.index.documents, pool.keys[involved])
    with_pages = set(
        involved[owners[search.inquiry.index.documents.get("documents.tokens", pages) > _LONGEST_REDIRECT]].tolist()
    )
    apart = []
    seeds = set(search.seeds.values())
    for one, other in _blocks(((str(components[row]), row) for row in involved.tolist()), _LARGEST_TANGLE):
        if fold_name(pool.names[one]) == fold_name(pool.names[other]):
            continue
        both = sum(
            not -len(pool.phrases[one]) < lists[one][place] - lists[other][place] < len(pool.phrases[other])
            for place in lists[one].keys() & lists[other].keys()
        )
        siblings = both > _SIBLING_SHARE * min(len(lists[one]), len(lists[other])) or {one, other} <= with_pages
        if (
            siblings
            or {one, other} <= seeds
            or relate.names_conflict(pool.names[one], pool.names[other], search.inquiry.index.language)
        ):
            apart.append((one, other))
    ones, others = np.array(apart, np.int64).reshape(-1, 2).T
    return ones, others
