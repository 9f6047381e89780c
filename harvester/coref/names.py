"""How two names relate, judged from their spelling alone.

Each relation is a reason to suspect that two names stand for one thing, never a proof: `York` is a short form of
`West York`. Callers weigh them against other evidence.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from harvester.coref.lexicon import load_lexicon
from harvester.coref.words import numbers_of, words_of
from harvester.text import traits
from harvester.text.folding import fold_word
from harvester.text.language import Language

_ROMAN = re.compile(r"(?=.)x{0,3}(?:ix|iv|v?i{0,3})")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_DOUBLED = re.compile(r"(\D)\1+")
_LONGEST_ACRONYM = 10
_LONGEST_SURE_ACRONYM = 4  # a longer one may be a word in capitals
_SHORTEST_MISSPELT_FIRST_NAME = 6
_SHORTEST_MISSPELT = 8  # in shorter names, one letter usually makes another name


class Name(NamedTuple):
    """A name's folded words, apart from those that can be left out."""

    words: tuple[str, ...]
    titles: tuple[str, ...]  # "dr", "queen"
    suffixes: tuple[str, ...]  # "inc", "ltd"
    numerals: tuple[str, ...]  # in digits, however they were written
    acronym: str  # its letters, if it is written as one


@lru_cache(maxsize=200_000)
def parse_name(name: str, language: Language) -> Name:
    lexicon = load_lexicon(language.code)
    words = [lexicon.expansions.get(word, word) for word in words_of(name, language)]
    start, end = 0, len(words)
    if end > 1 and language.word_traits.get(words[0], 0) & traits.ARTICLE and name.lstrip()[1:2] != ".":
        start = 1
    while end - start > 1 and words[end - 1] in language.legal_suffixes:
        end -= 1
    suffixes = tuple(words[end:])
    if suffixes and end - start > 1 and language.word_traits.get(words[end - 1], 0) & traits.CONJUNCTION:
        end -= 1
    first = start
    while end - start > 1 and words[start] in lexicon.titles and not suffixes:
        start += 1
    core = tuple(words[start:end])
    spelled = [_roman_value(word) for word in core[1:-1] if len(word) > 1 and _ROMAN.fullmatch(word)]
    spelled += [_roman_value(word) for word in core[1:][-1:] if _ROMAN.fullmatch(word)]
    spelled += [lexicon.numbers[word] for word in core if word in lexicon.numbers]
    numerals = (*numbers_of(name), *map(str, spelled))
    written = name.split()[first : first + 1]
    is_acronym = len(core) == 1 and len(core[0]) <= _LONGEST_ACRONYM and sum(map(str.isupper, "".join(written))) > 1
    if len(core) == 3 and "&" in name and " " not in name:
        core, is_acronym = (core[0] + core[2],), name.isupper()
    return Name(core, tuple(words[first:start]), suffixes, numerals, core[0] if is_acronym else "")


def _roman_value(word: str) -> int:
    values = [{"i": 1, "v": 5, "x": 10}[letter] for letter in word]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def initials(name: str, language: Language) -> set[str]:
    """The usual acronyms of a name of several words, in lower case. Use them as keys to find pairs."""
    parts = parse_name(name, language)
    found = set()
    for words in (parts.words, parts.titles + parts.words, parts.titles + parts.words + parts.suffixes):
        found.add("".join(word[0] for word in words if word != "'s"))
        found.add("".join(word[0] for word in words if word not in language.word_traits))
    return {letters for letters in found if len(letters) > 1}


def is_acronym(short: str, long: str, language: Language) -> bool:
    """`AW` for `Acme Widgets`; `DoJ` and `DJ` for `Department of Justice`."""
    return parse_name(short, language).acronym in initials(long, language)


def is_abbreviation(short: str, long: str, language: Language) -> bool:
    """The letters of `DNA` occur in order in `deoxyribonucleic acid`. Trust this only where the text pairs the two."""
    letters, parts = parse_name(short, language).acronym, parse_name(long, language)
    spelled = "".join(parts.titles + parts.words + parts.suffixes)
    return 0 < 2 * len(letters) <= len(spelled) and letters[0] == spelled[0] and _occur_in_order(letters, spelled)


def looks_like_acronym(short: str, long: str) -> bool:
    """`DNA`, `CsA` or `5-FU`; or `Dex`, but only beside a word in lower case, where it cannot be just another name."""
    if len(short) > _LONGEST_ACRONYM or " " in short:
        return False
    capitals = sum(map(str.isupper, short))
    is_clipped = capitals == 1 and len(short) <= _LONGEST_SURE_ACRONYM and long.islower()
    return (capitals > 1 or is_clipped) and not _ROMAN.fullmatch(short.lower())


def abbreviates(short: str, long: str) -> bool:
    """The test of Schwartz and Hearst (2003), on the text as it is written: the same first letter, and all in order."""
    letters, spelled = (_NOT_ALPHANUMERIC.sub("", fold_word(text)) for text in (short, long))
    if len(letters) < 2 or 2 * len(letters) > len(spelled) + 1 or letters[0] != spelled[0] or short in long.split():
        return False
    return _occur_in_order(letters, spelled)


def spells_every_word(short: str, long: str, language: Language) -> bool:
    """Whether each word that matters gives a letter, which `cells treated with tamoxifen` does not to `CT`."""
    words = [word for word in fold_word(long).split() if word not in language.word_traits]
    return _occur_in_order((word[0] for word in words), fold_word(short))


def _occur_in_order(items: Iterable[str], within: Iterable[str]) -> bool:
    rest = iter(within)
    return all(item in rest for item in items)


def differ_by_legal_suffix(one: str, other: str, language: Language) -> bool:
    """`Acme`, `Acme Corp.` and `Acme Corporation`."""
    a, b = parse_name(one, language), parse_name(other, language)
    return a.suffixes != b.suffixes and a.titles + a.words == b.titles + b.words


def is_short_form(short: str, long: str, language: Language) -> bool:
    """`Lovelace`, `Ada` and `A. Lovelace` for `Ada King Lovelace`: some words, in order, with the first or the last."""
    a, b = parse_name(short, language), parse_name(long, language)
    if not a.words or len(a.words) > len(b.words):
        return False
    if a.words == b.words:
        fits = len(a.titles) < len(b.titles)
    else:
        rest = iter(b.words)
        in_order = all(any(_stands_for(word, full, language) for full in rest) for word in a.words)
        fits = in_order and any(a.words[end] == b.words[end] and len(a.words[end]) > 1 for end in (0, -1))
    return fits and not names_conflict(short, long, language)


def _stands_for(short: str, full: str, language: Language) -> bool:
    return short in (full, full[0]) or full in load_lexicon(language.code).nicknames.get(short, ())


def plain_key(name: str, language: Language) -> str:
    """Equal for names that differ only in case, accents, spacing, punctuation or a legal suffix."""
    parts = parse_name(name, language)
    return " ".join(("".join(parts.titles + parts.words), *parts.numerals))


def spelling_key(name: str, language: Language) -> str:
    """Equal also for names that differ in number, doubled letters or regional spelling."""
    parts = parse_name(name, language)
    words = [*parts.titles, *parts.words[:-1], *map(language.singular, parts.words[-1:])]
    if parts.numerals or (0 < len(parts.acronym) <= _LONGEST_SURE_ACRONYM and not parts.suffixes):
        return plain_key(name, language)
    key = "".join(respelled(word, language) for word in words)
    return _DOUBLED.sub(r"\1", key) if len(key) >= _SHORTEST_MISSPELT and key.isalpha() else key


@lru_cache(maxsize=200_000)
def respelled(word: str, language: Language) -> str:
    """One form for all its regional spellings."""
    for pattern, replacement in load_lexicon(language.code).respellings:
        word = pattern.sub(replacement, word)
    return word


def is_spelling_variant(one: str, other: str, language: Language) -> bool:
    """`sulphur` and `sulfur`, or long names one slip apart. A slip in the first or last two letters does not count."""
    a, b = spelling_key(one, language), spelling_key(other, language)
    if a == b:
        return bool(a)
    slip = min(len(a), len(b)) >= _SHORTEST_MISSPELT and a[:2] == b[:2] and a[-2:] == b[-2:]
    return slip and OSA.distance(a, b, score_cutoff=1) == 1 and not numerals_conflict(one, other, language)


def numerals_conflict(one: str, other: str, language: Language) -> bool:
    """`Henry IV` and `Henry V`, but not `World War II` and `World War 2`, nor `Henry` and `Henry V`."""
    return numbers_differ(parse_name(one, language).numerals, parse_name(other, language).numerals)


def numbers_differ(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether neither is the other with some left out."""
    return not (_occur_in_order(one, other) or _occur_in_order(other, one))


def first_names_conflict(one: str, other: str, language: Language) -> bool:
    """`Ann Lee` and `Tom Lee`, `Mr Lee` and `Mrs Lee`, `North Wing` and `South Wing`: one ending, two beginnings."""
    a, b = parse_name(one, language), parse_name(other, language)
    if not a.words or a.words[-1:] != b.words[-1:]:
        return False
    lexicon = load_lexicon(language.code)
    if all(not words.isdisjoint(a.titles + b.titles) for words in (lexicon.male, lexicon.female)):
        return a.titles != b.titles
    firsts, seconds = a.words[:-1], b.words[:-1]
    if not firsts or not seconds or "".join(firsts) == "".join(seconds):
        return False

    def found(word: str, among: tuple[str, ...]) -> bool:
        return any(_stands_for(word, each, language) or _stands_for(each, word, language) for each in among)

    misspelt = (
        min(len(firsts[0]), len(seconds[0])) >= _SHORTEST_MISSPELT_FIRST_NAME
        and OSA.distance(firsts[0], seconds[0], score_cutoff=1) == 1
    )
    return not (misspelt or found(firsts[0], seconds) or found(seconds[0], firsts))


def middle_names_conflict(one: str, other: str, language: Language) -> bool:
    """`Ann B. Lee` and `Ann C. B. Lee`, but not `Ann Lee`, nor `Ann Beth Lee`."""
    a, b = parse_name(one, language).words, parse_name(other, language).words
    has_initial = any(len(word) == 1 for word in a[1:-1] + b[1:-1])
    return min(len(a), len(b)) > 2 and has_initial and (a[0], a[-1]) == (b[0], b[-1]) and a[1][0] != b[1][0]


def names_conflict(one: str, other: str, language: Language) -> bool:
    return numerals_conflict(one, other, language) or first_names_conflict(one, other, language)
