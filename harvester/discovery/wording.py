"""Whether a phrase is the sort that names a class, and how it is written as a class's name."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Floats, Ints, Mask, sum_by
from harvester.index.lexicon.table import Lexicon
from harvester.index.search import Matches
from harvester.index.variants import LOWER_CASE, PLURAL, count_variants
from harvester.names.detector import KINDS
from harvester.text import traits as t
from harvester.text.language import Language, Prefix
from harvester.text.phrases import has

# The shares of a word's occurrences from which it may be, and clearly is, a common count noun.
_SOMETIMES_PLURAL, _USUALLY_PLURAL = 0.02, 0.15
_SOMETIMES_LOWER_CASE, _USUALLY_LOWER_CASE = 0.05, 0.4
_USUALLY_A_PHRASE = 0.3  # the share of them that the detector read as a whole noun phrase
_OFTEN_STATED = 5  # names that the rules give it
_MASS_NOUN = 0.3  # how countable a word without a plural becomes by being stated
_VERB = 0.05
# The power to which each sign of a class name is raised.
_POWERS = {"countable": 0.6, "common": 0.5, "thing": 0.3, "stated": 0.45, "specific": 0.3, "words": -0.3, "noun": 0.2}
_AMOUNTS = (Prefix.UNIT, Prefix.MEASURE, Prefix.FIGURE)


class Wording:
    """How the corpus uses some rows of its lexicon, and above all their head words."""

    def __init__(self, lexicon: Lexicon, language: Language, rows: Ints, heads_columns: Mask) -> None:
        self._lexicon, self._language, self._rows = lexicon, language, rows
        self._head = 0 if language.head_first else -1
        corpus, (mentions, owners) = lexicon.corpus, lexicon.mentions(rows)
        lengths = lexicon.lengths[rows].astype(np.int64)
        heads = lexicon.mention_starts[lexicon.mention_offsets[rows]] + (lengths - 1) * (not language.head_first)
        self._traits = corpus.traits(heads)
        self._words = np.where(has(self._traits, t.UNSPACED), lengths / 2, lengths)

        counts = Matches(corpus, corpus.phrases(heads, heads + 1)).counts
        total, lower_case = counts.sum(axis=1), count_variants(counts, LOWER_CASE)
        # "River" is nearly always singular in names, and that says nothing of "rivers".
        plural_in_lower_case = count_variants(counts, PLURAL & LOWER_CASE) / (lower_case + 2)
        self._plural = np.maximum(count_variants(counts, PLURAL) / total, plural_in_lower_case)
        self._lower_case = lower_case / total
        if not language.capitalises_nouns:  # a word that only ever opens headers has had no chance to show its case
            opens = has(corpus.marks(lexicon.mention_starts[mentions]), t.INITIAL)
            opening = sum_by(owners, opens, len(rows)) / sum_by(owners, None, len(rows))
            is_header = heads_columns & (opening == 1) & (lexicon.lengths[rows] == 1) & has(self._traits, t.CAPITAL)
            self._lower_case += _USUALLY_LOWER_CASE * np.maximum(opening**2 * self._plural, is_header)
            self._plural = np.maximum(self._plural, _USUALLY_PLURAL * is_header)

        usages = zip(lexicon.spellings(rows), self._plural.tolist(), self._lower_case.tolist(), strict=True)
        self.texts = [self._shown(*each) for each in usages]

    def priors(self, statements: Floats) -> Floats:
        """From 0 to 1. `statements` counts the names that the rules give each label."""
        lexicon, rows, stated = self._lexicon, self._rows, np.minimum(0.1 + statements / _OFTEN_STATED, 1)
        has_vague_head = np.array([self._is_vague(text.split()[self._head]) for text in self.texts], bool)
        as_phrase = lexicon.mass[rows] / lexicon.peak[rows] / lexicon.hits[rows]
        signs = {
            "countable": self._countable(statements),
            "common": self._common(),
            "thing": 0.05 + lexicon.kinds[rows, KINDS.index("thing")],
            "stated": stated,
            "specific": np.where(has_vague_head, stated, 1),
            "words": self._words,
            "noun": np.where(has(self._traits, t.VERB), _VERB, 1) * np.minimum(as_phrase / _USUALLY_A_PHRASE, 1),
        }
        allowed = np.array([self._may_name_class(text) for text in self.texts], bool)
        return np.asarray(allowed * np.prod([signs[sign] ** power for sign, power in _POWERS.items()], axis=0))

    def _countable(self, statements: Floats) -> Floats:
        shows_number = ~has(self._traits, t.UNSPACED) & (self._plural.any() and not self._language.capitalises_nouns)
        countable = 0.1 + self._plural / _USUALLY_PLURAL + np.minimum(statements / 8, _MASS_NOUN)
        return np.where(shows_number, np.minimum(countable, 1), 1)

    def _common(self) -> Floats:
        """That it is a common noun, and neither a proper name nor, where nouns have capitals, some other word."""
        no_name = 1 - self._lexicon.confidence[self._rows]
        if self._language.capitalises_nouns:
            by_case = no_name * (1 - self._lower_case) ** 2
        else:
            by_case = self._lower_case / _USUALLY_LOWER_CASE
        return np.asarray(np.minimum(0.01 + np.where(has(self._traits, t.UNSPACED), no_name, by_case), 1))

    def _may_name_class(self, text: str) -> bool:
        is_amount = self._language.prefixes.get(self._language.singular(text.lower())) in _AMOUNTS
        return len(text) > 1 and not is_amount and not self._is_vague(text)

    def _is_vague(self, text: str) -> bool:
        return self._language.singular(text.lower()) in self._language.vague_labels

    def _shown(self, spellings: Sequence[str], plural: float, lower_case: float) -> str:
        """In the plural, as the text spells it if it does, and with few capitals."""
        language, words = self._language, min(spellings, key=lambda each: sum(map(str.isupper, each))).split()
        head = words[self._head]
        if plural > _SOMETIMES_PLURAL:
            forms = [each.split()[self._head].lower() for each in spellings]
            form = next((each for each in forms if language.singular(each) != each), language.plural(head.lower()))
            head = head + form[len(head) :] if form.startswith(head.lower()) else head[0] + form[1:]
        is_common = lower_case > _SOMETIMES_LOWER_CASE and head.istitle() and not language.capitalises_nouns
        words[self._head] = head.lower() if is_common else head
        return " ".join(words)
