"""The pairs of a harvest's names that spelling or the text suggests are one thing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints
from harvester.coref import names as relate
from harvester.index.search import Matches, titled_documents
from harvester.index.variants import LOWER_CASE
from harvester.state.ranked import RankedNames
from harvester.text.folding import fold_name
from harvester.text.phrases import noun_phrases
from harvester.text.tokens import name_phrase, phrase_keys, span_keys, to_phrase

_LEAST_CONFIDENCE = 0.04  # below this, only plain respellings are merged
_LARGEST_BLOCK = 25  # names that share a word or initials; more, and the word is a common noun

_MARKER_HITS = 10_000  # of one phrase such as ", also known as"
LONGEST_REDIRECT = 25  # tokens

# The log odds that two names are one thing, by what links them.
_RESPELLED, _SAME_SPELLING_KEY, _STATED, _WITH_KIND, _SHORTENED, _SLIP, _INITIALS = 6.0, 4.0, 3.0, 2.0, 1.5, 1.5, 1.0
_SLIP_RARITY = 3  # how many times commoner the right spelling must be
_FRAGMENT = 0.3  # a short form that is believed less than this, against its long form, is no name
_RIVALRY = 0.5  # the most weight that other long forms may have, against the best
_USED_SHARE = 0.03  # of a short form's hits, from which its long form is in real use
_LONG_BELIEF, _UNUSED_LONG_BELIEF = 0.5, 0.85  # how far the long form must be believed, against the short


class AliasPair(NamedTuple):
    one: int  # rows of the table
    other: int
    log_odds: float
    why: str


_Pair = tuple[int, int, float, str]


def find_alias_pairs(ranked: RankedNames, rows: list[int], *, merges: bool) -> list[AliasPair]:
    """A rejected name is never likely, so it is paired with nothing but its plain respellings."""
    # A sweep lists thousands of doubtful names, and one that became an alias would be exported with its row.
    least = np.where(ranked.is_swept, ranked.boundary, _LEAST_CONFIDENCE)
    likely = [row for row in rows if ranked.confidence[row] >= least[row]]
    pairs = list(_respellings(ranked, rows, likely))
    if merges:
        pairs += [pair for find in (_slips, _short_forms, _acronyms, _declared) for pair in find(ranked, likely)]
    return list(map(AliasPair._make, pairs))


def _blocks(keyed: Iterator[tuple[str, int]], largest: int = _LARGEST_BLOCK) -> Iterator[tuple[int, int]]:
    blocks: dict[str, list[int]] = defaultdict(list)
    for key, row in keyed:
        blocks[key].append(row)
    for rows in blocks.values():
        if len(rows) <= largest:
            yield from combinations(rows, 2)


def _respellings(ranked: RankedNames, rows: list[int], likely: list[int]) -> Iterator[_Pair]:
    names, language = ranked.table.names, ranked.state.index.language
    for one, other in _blocks((fold_name(names[row]), row) for row in rows):
        yield one, other, _RESPELLED, f"“{names[one]}” and “{names[other]}” differ only in spacing or punctuation"
    for one, other in _blocks((str(ranked.table.phrases[row]), row) for row in rows):
        yield one, other, _SAME_SPELLING_KEY, f"“{names[one]}” and “{names[other]}” differ only in number"
    for one, other in _blocks((relate.spelling_key(names[row], language), row) for row in likely):
        suffixed = relate.differ_by_legal_suffix(names[one], names[other], language)
        yield (
            one,
            other,
            _SAME_SPELLING_KEY,
            f"“{names[one]}” and “{names[other]}” differ only in {'a legal suffix' if suffixed else 'spelling'}",
        )


def _slips(ranked: RankedNames, likely: list[int]) -> Iterator[_Pair]:
    """A rare spelling one letter away from a common one."""
    table, language = ranked.table, ranked.state.index.language
    for pair in _blocks((fold_name(table.names[row][:3] + table.names[row][-3:]), row) for row in likely):
        rare, common = sorted(pair, key=table.hits.__getitem__)
        if _SLIP_RARITY * table.hits[rare] <= table.hits[common] and relate.is_spelling_variant(
            table.names[rare], table.names[common], language
        ):
            yield rare, common, _SLIP, f"“{table.names[rare]}” is a rarer spelling of “{table.names[common]}”"


def _short_forms(ranked: RankedNames, likely: list[int]) -> Iterator[_Pair]:
    """A short form joins the one long form that explains it, if both are believed about equally."""
    table, language = ranked.table, ranked.state.index.language
    confidence, names = ranked.confidence, table.names
    parsed = {row: relate.parse_name(names[row], language) for row in likely}
    heads = {label.head for label in ranked.state.labels}
    keyed = ((f"{end}{parsed[row].words[end]}", row) for row in likely for end in (0, -1) if parsed[row].words)
    longer: dict[int, set[int]] = defaultdict(set)
    for pair in _blocks(keyed):
        short, long = sorted(pair, key=lambda row: len("".join(parsed[row].titles + parsed[row].words)))
        a, b = parsed[short], parsed[long]
        if a.numerals != b.numerals or not a.words:
            continue
        with_label = table.phrases[long][:-1] == table.phrases[short] and table.phrases[long][-1] in heads
        # Among common nouns, a longer name is a kind of the shorter, not another name for it.
        proper = not table.variants[long] & LOWER_CASE and not names[short][0].islower()
        if with_label or (proper and a.words == b.words and len(b.titles) > len(a.titles)):
            yield short, long, _WITH_KIND, f"“{names[long]}” only adds what kind of thing “{names[short]}” is"
        elif proper and relate.is_short_form(names[short], names[long], language):
            longer[short].add(long)
    for short, longs in longer.items():
        weights = {long: confidence[long] ** 2 * np.sqrt(table.hits[long] + 1) for long in sorted(longs)}
        best = max(weights, key=weights.__getitem__)
        rivals = sum(
            weight
            for long, weight in weights.items()
            if long != best and long not in longer.get(best, ()) and best not in longer.get(long, ())
        )
        usage = (table.hits[best] + 1) / (table.hits[short] + 1)
        if confidence[short] < _FRAGMENT * confidence[best] or table.hits[short] == table.hits[best]:
            continue  # a mere fragment, which nobody uses as a name
        needed = _LONG_BELIEF if usage > _USED_SHARE else _UNUSED_LONG_BELIEF
        if rivals < _RIVALRY * weights[best] and confidence[best] > needed * confidence[short]:
            yield short, best, _SHORTENED, f"“{names[short]}” is short for “{names[best]}”, and for no other member"


def _acronyms(ranked: RankedNames, likely: list[int]) -> Iterator[_Pair]:
    """The text must pair the two, as in "long form (LF)"."""
    table, index = ranked.table, ranked.state.index
    names, language = table.names, index.language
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
    phrases = [table.phrases[a] + bracket + table.phrases[b] for pair in pairs for a, b in (pair, pair[::-1])]
    paired = Matches(index.documents, phrases).counts.sum(axis=1).reshape(-1, 2).sum(axis=1)
    spelled_out = defaultdict(list)
    for short, long in pairs:
        if relate.is_acronym(names[short], names[long], language):
            spelled_out[short].append(long)
    for (short, long), in_text in zip(pairs, paired.tolist(), strict=True):
        if in_text:
            yield short, long, _STATED, f"the text gives “{names[short]}” as short for “{names[long]}”"
        elif spelled_out[short] == [long] and ranked.confidence[[short, long]].min() > 0.5:
            yield short, long, _INITIALS, f"“{names[short]}” is the initials of “{names[long]}”, and of no other member"


def _declared(ranked: RankedNames, likely: list[int]) -> Iterator[_Pair]:
    """Redirects, and "also known as"."""
    table, index = ranked.table, ranked.state.index
    corpus, rows = index.documents, np.array(likely, np.int64)
    is_likely = set(likely)
    owners, pages = titled_documents(corpus, table.keys[rows])
    short = corpus.get("documents.tokens", pages) < LONGEST_REDIRECT
    for row, page in zip(rows[owners[short]].tolist(), pages[short].tolist(), strict=True):
        target = name_phrase(corpus.about(page).get("redirect", "").partition("(")[0], index.language)
        if target and (other := int(table.rows_of(phrase_keys([target]))[0])) in is_likely and other != row:
            yield row, other, _STATED, f"“{table.names[row]}” redirects to “{table.names[other]}”"

    markers = [
        to_phrase(f"{opening} {marker}", index.language) for marker in index.language.alias_markers for opening in ",("
    ]
    matches = Matches(corpus, markers)
    owners, starts = matches.sample(_MARKER_HITS)
    before, after = (
        _name_beside(ranked, rows, edges, side) for edges, side in ((starts, -1), (starts + matches.lengths[owners], 1))
    )
    for one, other in sorted(set(zip(before.tolist(), after.tolist(), strict=True))):
        if one >= 0 and other >= 0 and one != other:
            yield (
                one,
                other,
                _STATED,
                f"the text says that “{table.names[one]}” is also known as “{table.names[other]}”",
            )


def _name_beside(ranked: RankedNames, rows: Ints, edges: Ints, side: int) -> Ints:
    """The row of the whole noun phrase that ends (-1) or begins (1) at each edge, or -1."""
    corpus, table = ranked.state.index.documents, ranked.table
    text = corpus.around(edges, edges, *((8, 0) if side < 0 else (0, 8)))
    starts, ends = noun_phrases(text.traits)
    owners = text.owners[starts]
    touching = text.positions[ends] == edges[owners] if side < 0 else text.positions[starts] <= edges[owners] + 1
    found = np.full(len(edges), -1)
    found[owners[touching]] = table.rows_of(span_keys(text.words, starts[touching], (ends - starts)[touching]))
    return np.where(np.isin(found, rows), found, -1)
