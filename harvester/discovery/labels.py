"""The phrases that may name a class, and the names that the text sets beside each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints, distinct, locate, take_rows, tally_pairs, top
from harvester.discovery.matrices import Matrix
from harvester.discovery.pool import Pool
from harvester.discovery.sightings import Sightings, Source
from harvester.index.corpus import Corpus
from harvester.index.lexicon.table import Lexicon
from harvester.index.search import Matches
from harvester.index.variants import LOWER_CASE, PLURAL, count_variants
from harvester.names.detector import KINDS
from harvester.text import traits as t
from harvester.text.language import Language, Prefix
from harvester.text.phrases import has
from harvester.text.tokens import Phrase

_LABELS = 6_000
_LONGEST = 2  # words; where a token is one character, a word counts as two
_NEARBY_SUPPORT = 0.1
_VOTE_STEPS = 1024  # votes are added up as whole numbers, which gives the same sum in any order
_USUALLY_PLURAL, _USUALLY_LOWER_CASE = 0.15, 0.4  # shares at which a word is clearly a common count noun
_SOMETIMES_PLURAL = 0.02
# The power to which each sign of a class name is raised.
_POWERS = {"countable": 0.6, "common": 0.5, "thing": 0.3, "stated": 0.45, "specific": 0.3, "words": -0.3, "noun": 0.2}


class _Spans(NamedTuple):
    names: Ints
    starts: Ints
    ends: Ints
    weights: Floats


class Labels:
    """Each is a row of the lexicon. Arrays have an entry for each, and votes are names by labels, from 0 to 1."""

    def __init__(self, pool: Pool, language: Language, seen: Mapping[Source, Sightings]) -> None:
        lexicon, corpus = pool.lexicon, pool.lexicon.corpus
        spans = [
            _phrases(corpus, language, each, 1 if source is Source.NEARBY else _LONGEST)
            for source, each in seen.items()
        ]
        sources = np.array([source.value for source in seen]).repeat([len(each.names) for each in spans])
        names, starts, ends, weights = map(np.concatenate, zip(*spans, strict=True))
        keys, _, numbers = distinct(corpus.span_keys(starts, ends))
        rows = lexicon.rows_of(keys)

        is_close = sources != Source.NEARBY.value
        support = np.bincount(tally_pairs(numbers[is_close], names[is_close])[0], minlength=len(keys))
        support = support + _NEARBY_SUPPORT * np.bincount(numbers, minlength=len(keys)) ** 0.5
        chosen = np.sort(top(support * (rows >= 0), _LABELS))
        numbers, shape = locate(chosen, numbers), (len(pool), len(chosen))
        self.votes = {
            source: _votes(shape, *take_rows((names, numbers, weights), (sources == source.value) & (numbers >= 0)))
            for source in seen
        }
        self.all_votes = reduce(add, [source.weight * votes for source, votes in self.votes.items()]).tocsc()
        self.lexicon, self.language, self.rows = lexicon, language, rows[chosen]
        self.texts, signs = _describe(lexicon, language, self.rows, self.votes[Source.RULE].sum(axis=0))
        self.priors: Floats = np.prod([signs[sign] ** power for sign, power in _POWERS.items()], axis=0)
        self.priors *= [_may_name_class(text, language) for text in self.texts]

    def __len__(self) -> int:
        return len(self.rows)

    def phrases(self, labels: Ints) -> list[Phrase]:
        lexicon, rows = self.lexicon, self.rows[labels]
        starts = lexicon.mention_starts[lexicon.mention_offsets[rows]].astype(np.int64)
        return lexicon.corpus.phrases(starts, starts + lexicon.lengths[rows])

    def with_modifier(self, label: int, spellings: Sequence[str]) -> str:
        """A longer phrase that holds the label, with the label written as it is alone."""
        words, own = _plainest(spellings).split(), self.texts[label].split()
        return " ".join(
            own + words[len(own) :]
            if self.language.head_first
            else words[: -len(own)] + own
            if len(words) > len(own)
            else words
        )


def _phrases(corpus: Corpus, language: Language, seen: Sightings, most_words: int) -> _Spans:
    """Each head alone, and with its modifiers: a sighting of "hard cheeses" is one of "cheeses" too."""
    step = 1 if language.head_first else -1
    tokens_per_word = 1 + has(corpus.traits(seen.heads), t.UNSPACED)
    rows, parts = np.arange(len(seen.heads)), []
    for extra in range(2 * most_words):
        rows = rows[extra < most_words * tokens_per_word[rows]]
        rows = rows[~has(corpus.traits((seen.heads[rows] + step * extra) % corpus.size("tokens")), t.NOT_A_WORD)]
        names, heads, weights = take_rows(seen, rows[extra + 1 >= tokens_per_word[rows]])
        starts = np.minimum(heads, heads + step * extra)
        parts.append((names, starts, starts + extra + 1, weights))
    return _Spans(*map(np.concatenate, zip(*parts, strict=True)))


def _votes(shape: tuple[int, int], names: Ints, labels: Ints, weights: Floats) -> Matrix:
    sums = sparse.csr_array(((weights * _VOTE_STEPS).astype(np.int64), (names, labels)), shape)
    return sparse.csr_array(
        (-np.expm1(-2 * sums.data / _VOTE_STEPS, dtype=np.float32), sums.indices, sums.indptr), shape
    )


def _describe(lexicon: Lexicon, language: Language, rows: Ints, stated: Floats) -> tuple[list[str], dict[str, Floats]]:
    """How each label is shown, and the signs that it names a class at all."""
    corpus, lengths = lexicon.corpus, lexicon.lengths[rows].astype(np.int64)
    heads = lexicon.mention_starts[lexicon.mention_offsets[rows]] + (lengths - 1) * (not language.head_first)
    counts = Matches(corpus, corpus.phrases(heads, heads + 1)).counts
    plural, lower_case = (count_variants(counts, each) / counts.sum(axis=1) for each in (PLURAL, LOWER_CASE))
    # "River" is nearly always singular in names, and that says nothing of "rivers".
    plural = np.maximum(plural, count_variants(counts, PLURAL & LOWER_CASE) / (count_variants(counts, LOWER_CASE) + 2))
    is_unspaced = has(corpus.traits(heads), t.UNSPACED)
    texts = [
        _shown(spellings, language, countable=countable, common=common)
        for spellings, countable, common in zip(
            lexicon.spellings(rows), plural > _SOMETIMES_PLURAL, lower_case > _USUALLY_LOWER_CASE, strict=True
        )
    ]
    has_vague_head = np.array([_is_vague(text.split()[0 if language.head_first else -1], language) for text in texts])
    no_name = 1 - lexicon.confidence[rows]
    common = no_name * (1 - lower_case) ** 2 if language.capitalises_nouns else lower_case / _USUALLY_LOWER_CASE
    return texts, {
        "countable": np.where(
            is_unspaced | (language.capitalises_nouns or not plural.any()),
            1,
            np.minimum(0.1 + plural / _USUALLY_PLURAL, 1),
        ),
        "common": np.minimum(0.01 + np.where(is_unspaced, no_name, common), 1),
        "thing": 0.05 + lexicon.kinds[rows, KINDS.index("thing")],
        "stated": np.minimum(0.1 + stated / 5, 1),
        "specific": np.where(has_vague_head, np.minimum(0.1 + stated / 5, 1), 1),
        "words": np.where(is_unspaced, lengths / 2, lengths),
        "noun": np.minimum(lexicon.mass[rows] / lexicon.peak[rows] / lexicon.hits[rows], 0.3) / 0.3,
    }


def _may_name_class(text: str, language: Language) -> bool:
    is_amount = language.prefixes.get(language.singular(text.lower())) in (Prefix.UNIT, Prefix.MEASURE, Prefix.FIGURE)
    return len(text) > 1 and not is_amount and not _is_vague(text, language)


def _is_vague(text: str, language: Language) -> bool:
    return language.singular(text.lower()) in language.vague_labels


def _plainest(spellings: Sequence[str]) -> str:
    return min(spellings, key=lambda each: sum(map(str.isupper, each)))


def _shown(spellings: Sequence[str], language: Language, *, countable: bool, common: bool) -> str:
    """In the plural, and with as few capitals as the text ever gives it."""
    at = 0 if language.head_first else -1

    def is_singular(spelling: str) -> bool:
        return language.singular(head := spelling.split()[at].lower()) == head

    words = _plainest(spellings).split()
    head = next((each for each in spellings if not is_singular(each)), "")
    if countable:
        plural = head.split()[at].lower() if head else language.plural(words[at].lower())
        words[at] = words[at][0] + plural[1:]
    if common and not language.capitalises_nouns:
        words[at] = words[at].lower()
    return " ".join(words)
