"""Finds the ways in which a corpus spells the names that it is asked about."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, product

import numpy as np

from harvester.arrays import Ints, sum_by
from harvester.index.corpus import Corpus
from harvester.index.search import Matches
from harvester.index.variants import PLURAL, SINGULAR, count_variants
from harvester.text import traits as t
from harvester.text.folding import unaccented
from harvester.text.identity import respellings, spaced_and_hyphenated
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.spelling import describe, name_forms, unaccented_word
from harvester.text.tokens import Phrase, name_phrase

_MOST_WAYS = 32  # of placing the accents of one name
_SPELLINGS_READ = 200  # of a word, to find it in the number in which it was typed


def with_any_accents(
    corpora: Sequence[Corpus], names: Sequence[Sequence[str]], language: Language
) -> list[list[Phrase]]:
    """For each name's tokens, its own phrase and then those that it may stand for.

    A word without accents may be any accented word of the corpora. One with accents may only have lost them.
    """
    phrases = [[describe(form, language)[0] for form in forms] for forms in names]
    bare = [[unaccented_word(form, language) for form in forms] for forms in names]
    wanted = np.array([word for words in bare for word in words], np.uint64)
    accented: dict[int, set[int]] = defaultdict(set)
    for corpus in corpora:
        words, plain = corpus.accented_words
        found = np.isin(plain, wanted)
        for word, plain_word in zip(words[found].tolist(), plain[found].tolist(), strict=True):
            accented[plain_word].add(word)

    def ways(word: int, plain_word: int) -> list[int]:
        return [word, *sorted(accented.get(word, ()))] if word == plain_word else [word, plain_word]

    return [
        list(islice(product(*map(ways, phrase, words)), _MOST_WAYS))
        for phrase, words in zip(phrases, bare, strict=True)
    ]


def look_alikes(corpora: Sequence[Corpus], names: Sequence[str], language: Language) -> list[list[Phrase]]:
    """For each typed name, the phrases to look for: its own first, then with other spacing, punctuation and accents."""
    spelled = [respellings(name) for name in names]
    phrases = iter(
        with_any_accents(corpora, [name_forms(text, language) for texts in spelled for text in texts], language)
    )
    return [
        list(dict.fromkeys(phrase for ways in islice(phrases, len(texts)) for phrase in ways if phrase))
        for texts in spelled
    ]


def restore_accents(corpus: Corpus, text: str, language: Language) -> str:
    """Text that was typed without accents, with each word as the corpus most often spells it."""

    def restored(word: str) -> str:
        ways = with_any_accents([corpus], [[word]], language)[0]
        if not word.isascii() or len(ways) == 1:
            return word
        matches = Matches(corpus, ways)
        owners, positions = matches.sample(_SPELLINGS_READ)
        spelled = corpus.spellings(positions[owners == matches.counts.sum(axis=1).argmax()])
        same = next((each.lower() for each in spelled if unaccented(each) == word.lower()), word)
        return same.capitalize() if word.istitle() else same

    return " ".join(map(restored, text.split()))


def as_typed_in(log: Corpus, documents: Corpus, phrases: Sequence[Phrase]) -> list[Phrase]:
    """The documents' phrases, each without its accents if that is how the log more often has it."""
    if not log.size("tokens"):
        return list(phrases)
    words, plain = documents.accented_words
    found = np.isin(words, np.array([word for phrase in phrases for word in phrase], np.uint64))
    plain_of = dict(zip(words[found].tolist(), plain[found].tolist(), strict=True))
    rows = [row for row, phrase in enumerate(phrases) if not plain_of.keys().isdisjoint(phrase)]
    rivals = [tuple(plain_of.get(word, word) for word in phrases[row]) for row in rows]
    own, other = Matches(log, [phrases[row] for row in rows] + rivals).counts.sum(axis=1).reshape(2, -1)
    typed = {row: rival for row, rival, wins in zip(rows, rivals, other > own, strict=True) if wins}
    return [typed.get(row, phrase) for row, phrase in enumerate(phrases)]


def count_as_typed(corpus: Corpus, names: Sequence[Sequence[str]], language: Language) -> Ints:
    """How often each name's tokens occur, in any case and with any accents, but each in its own number."""
    ways = with_any_accents([corpus], names, language)
    by_length: dict[int, list[int]] = defaultdict(list)
    for row, forms in enumerate(names):
        by_length[len(forms)].append(row)
    by_length.pop(0, None)
    totals = np.zeros(len(names), np.int64)
    for length, rows in by_length.items():
        named = np.repeat(rows, [len(ways[row]) for row in rows])
        matches = Matches(corpus, [phrase for row in rows for phrase in ways[row]])
        is_plural = has(np.array([[describe(form, language)[1] for form in names[row]] for row in named]), t.PLURAL)
        if length == 1:
            np.add.at(totals, named, count_variants(matches.counts, np.where(is_plural[:, 0], PLURAL, SINGULAR)))
        else:
            owners, starts = matches.every()
            found = has(corpus.traits(starts[:, None] + np.arange(length)), t.PLURAL)
            np.add.at(totals, named[owners], (found == is_plural[owners]).all(axis=1))
    return totals


def count_mentions(corpus: Corpus, rows: Sequence[Sequence[tuple[str, int]]], language: Language) -> Ints:
    """How often each row is mentioned, given its spellings and the variants of each: spaced or hyphenated.

    A spelling that holds another of its row, as "Ford Motor" does "Ford", adds nothing.
    """
    owners, phrases, wanted = [], [], []
    for row, spellings in enumerate(rows):
        variants: dict[Phrase, int] = defaultdict(int)
        for name, own in spellings:
            for text in spaced_and_hyphenated(name):
                variants[name_phrase(text, language)] |= own
        variants.pop((), None)
        for phrase, own in variants.items():
            if not any(_holds(phrase, part) for part in variants):
                owners.append(row)
                phrases.append(phrase)
                wanted.append(own)
    counts = count_variants(Matches(corpus, phrases).counts, np.array(wanted, np.int64))
    return sum_by(np.array(owners, np.int64), counts, len(rows)).astype(np.int64)


def _holds(whole: Phrase, part: Phrase) -> bool:
    spare = len(whole) - len(part)
    return spare > 0 and any(whole[start : start + len(part)] == part for start in range(spare + 1))
