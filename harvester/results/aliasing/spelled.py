"""The pairs of names whose spelling suggests that they are one thing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from harvester.coref import names as relate
from harvester.coref.lexicon import load_lexicon
from harvester.results.aliasing.pairs import LARGEST_BLOCK, Link, Pair, sharing_keys
from harvester.state import NameTable
from harvester.text import traits
from harvester.text.folding import fold_name
from harvester.text.language import Language
from harvester.text.tokens import Phrase, to_phrase

_SHORTEST_ALIKE = 5  # letters
_MOST_EDITS = 2
_FAR_COMMONER = 3  # times


def respellings(table: NameTable, rows: list[int], likely: list[int], language: Language) -> Iterator[Pair]:
    """Of all the `rows`, those that differ in spacing or punctuation; of the `likely`, in other plain ways too."""
    names = table.names
    for pair in sharing_keys((fold_name(names[row]), row) for row in rows):
        yield Pair(*_rarer_first(table, pair), Link.RESPELLED)
    for pair in sharing_keys((table.phrases[row], row) for row in rows):
        yield Pair(*_rarer_first(table, pair), Link.NUMBER)
    loose = load_lexicon(language.code).loose_suffixes
    for pair in sharing_keys((relate.spelling_key(names[row], language), row) for row in likely):
        short, long = sorted(pair, key=lambda row: len(names[row]))
        a, b = relate.parse_name(names[short], language), relate.parse_name(names[long], language)
        if a.suffixes == b.suffixes:
            rare, common = _rarer_first(table, pair)
            is_outnumbered = _FAR_COMMONER * table.hits[rare] <= table.hits[common]
            if a.words[-1:] != b.words[-1:] and _singular(a, language) == _singular(b, language):
                yield Pair(rare, common, Link.NUMBER)
            else:  # a doubled letter may be a slip, or make another name
                is_plain = is_outnumbered or _respelled(a, language) == _respelled(b, language)
                yield Pair(rare, common, Link.RESPELLED if is_plain else Link.ALIKE)
        elif a.words == b.words and loose.isdisjoint({*a.suffixes} ^ {*b.suffixes}):
            yield Pair(short, long, Link.SUFFIXED)
        else:
            yield Pair(short, long, Link.OPENS)


def possessives(table: NameTable, likely: list[int], language: Language) -> list[Pair]:
    """A commoner name with a possessive ending. "Macy's", which is seldom without it, is a name of its own."""
    endings = {word for ending in language.possessives for word in to_phrase(ending, language)}
    rows = {table.names[row]: row for row in likely}
    found = []
    for long in (row for row in likely if table.phrases[row][-1] in endings):
        short = rows.get(table.names[long][:-2].strip())
        if short is not None and table.hits[short] >= 2 * table.hits[long]:
            found.append(Pair(short, long, Link.RESPELLED))
    return found


def short_forms(table: NameTable, likely: list[int]) -> Iterator[Pair]:
    """Names that begin or end others."""
    names = table.names
    rows_of: dict[Phrase, list[int]] = defaultdict(list)
    for row in likely:
        rows_of[table.phrases[row]].append(row)
    for long in likely:
        phrase = table.phrases[long]
        for size in range(1, len(phrase)):
            # Phrases ignore case and number, but "cowboy" does not end "Dallas Cowboys".
            for short in rows_of.get(phrase[:size], ()):
                if names[long].startswith(names[short]):
                    yield Pair(short, long, Link.OPENS)
            for short in rows_of.get(phrase[-size:], ()):
                if names[long].endswith(names[short]):
                    yield Pair(short, long, Link.ENDS)


def shortenings(table: NameTable, likely: list[int], language: Language) -> Iterator[Pair]:
    """Names that have an initial or a nickname, or lack a word in the middle."""
    nicknames, parsed = load_lexicon(language.code).nicknames, {}
    for row in likely:
        if len(table.phrases[row]) > 1 and len((name := relate.parse_name(table.names[row], language)).words) > 1:
            parsed[row] = name.words
    keyed = (
        ((initial, words[-1]), row)
        for row, words in parsed.items()
        for initial in sorted({first[0] for first in (words[0], *nicknames.get(words[0], ()))})
    )
    longer: dict[int, set[int]] = defaultdict(set)
    for one, other in sharing_keys(keyed):
        for short, long in (one, other), (other, one):
            if relate.is_short_form(table.names[short], table.names[long], language):
                longer[short].add(long)
    for short, longs in longer.items():
        usual = max(sorted(longs), key=table.hits.__getitem__)
        rivals = [long for long in longs if _are_namesakes(table.names[long], table.names[usual], language)]
        is_only = _FAR_COMMONER * table.hits[rivals].sum() < table.hits[usual]
        for long in sorted(longs):
            is_plain = is_only and long not in rivals and _differ_by_initials(parsed[short], parsed[long], language)
            yield Pair(short, long, Link.INITIALLED if is_plain and table.names[short][0].isupper() else Link.SHORTENED)


def _are_namesakes(one: str, other: str, language: Language) -> bool:
    return relate.names_conflict(one, other, language) or relate.middle_names_conflict(one, other, language)


def _differ_by_initials(short: tuple[str, ...], long: tuple[str, ...], language: Language) -> bool:
    """As do "A. Lee" and "Ann Lee"; "Ann Lee" and "Ann M. Lee", and names with an article more."""
    if len(short[0]) == 1 and short[1:] == long[1:]:
        return True
    middle = (word for word in long[1:-1] if word in short or not (len(word) == 1 or _is_article(word, language)))
    return short != long and short == (long[0], *middle, long[-1])


def _is_article(word: str, language: Language) -> bool:
    return bool(language.word_traits.get(word, 0) & traits.ARTICLE)


def look_alikes(table: NameTable, likely: list[int], language: Language) -> Iterator[Pair]:
    """Names that are a few letters apart, or of which one word is clipped from the other."""
    folded = {row: text for row in likely if len(text := fold_name(table.names[row])) >= _SHORTEST_ALIKE}
    keyed = ((key, row) for row, text in folded.items() for key in (f"{text[:5]}-", f"{text[0]}-{text[-4:]}"))
    for one, other in sharing_keys(keyed):
        a, b = folded[one], folded[other]
        is_clipped = (a.startswith(b) or b.startswith(a)) and len(table.phrases[one] + table.phrases[other]) == 2
        if not is_clipped and OSA.distance(a, b, score_cutoff=_MOST_EDITS) > _MOST_EDITS:
            continue
        ones, others = (relate.parse_name(table.names[row], language) for row in (one, other))
        # A number or a letter on its own tells two things apart, as in "vitamin A" and "vitamin D".
        if ones.numerals == others.numerals and all(len(word) > 1 for word in {*ones.words} ^ {*others.words}):
            yield Pair(*_rarer_first(table, (one, other)), Link.ALIKE)


def acronyms(table: NameTable, believed: list[int], language: Language) -> Iterator[Pair]:
    """Names that are the initials of others or, where there are few to choose from, some of their letters."""
    beginning: dict[str, list[int]] = defaultdict(list)
    for row in believed:
        beginning[table.names[row][0].lower()].append(row)
    for rows in beginning.values():
        shorts = {letters: row for row in rows if (letters := relate.parse_name(table.names[row], language).acronym)}
        for long in rows if shorts else ():
            fitting = (
                relate.initials(table.names[long], language) & shorts.keys() if len(table.phrases[long]) > 1 else set()
            )
            if len(rows) <= LARGEST_BLOCK:
                fitting |= {each for each in shorts if relate.abbreviates(table.names[shorts[each]], table.names[long])}
            yield from (Pair(shorts[letters], long, Link.INITIALS) for letters in sorted(fitting))


def _rarer_first(table: NameTable, pair: tuple[int, int]) -> tuple[int, int]:
    one, other = pair
    ones, others = ((table.hits[row] + table.log_hits[row], table.names[row]) for row in pair)
    return (one, other) if ones < others else (other, one)


def _respelled(name: relate.Name, language: Language) -> str:
    return "".join(relate.respelled(word, language) for word in name.words)


def _singular(name: relate.Name, language: Language) -> str:
    return language.singular("".join(name.words[-1:]))
