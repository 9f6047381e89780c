"""Which names in a list are the same, where nothing is known of them but their spelling."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, permutations
from statistics import mode
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from harvester.arrays import Floats, Ints, take_rows
from harvester.coref import names
from harvester.coref.aliases import cluster_aliases
from harvester.coref.lexicon import load_lexicon
from harvester.coref.options import DEFAULT_THRESHOLD
from harvester.coref.similarity import LONGEST_CELL, Column, number_values
from harvester.coref.slips import Spellings, own_words
from harvester.text.folding import fold_name
from harvester.text.language import Language

# A pair's score runs from 0 to 1, and is set against the user's threshold.
_RESPELLED = 0.85  # another regional spelling, or the plural
_SHORTENED = 0.7  # an acronym, a body without its place, or a person with initials or without a middle name
_WORDS_DROPPED = 0.45  # `Sodium sulfate` is not `Sodium lauryl sulfate`
_ALIKE, _ALIKE_SLOPE = 0.85, 2.0  # the similarity that scores the default threshold, and the score for each unit more
_MOST_EDITS = 2  # between names that are compared word by word, however low their similarity
_LONGEST_PERSON = 4  # words
_LOG_ODDS_PER_SCORE = 12.0
_LARGEST_GROUP = 24  # within which all pairs are looked at


class NamePairs(NamedTuple):
    left: Ints
    right: Ints
    affinities: Floats


def in_reading_order(name: str, language: Language) -> str:
    """`Lee, Ann` becomes `Ann Lee`; `Acme, Inc.` stays."""
    name = name[:LONGEST_CELL]
    if name.count(",") != 1:
        return name
    last, first = name.split(",")
    is_person = len(last.split()) == 1 and len(first.split()) <= 3 and not names.parse_name(name, language).suffixes
    return f"{first.strip()} {last}" if is_person and fold_name(first) not in ("jr", "sr") else name


def _likeness_score(similarity: Floats | float) -> Floats:
    return np.asarray(DEFAULT_THRESHOLD + _ALIKE_SLOPE * (similarity - _ALIKE))


class NameList:
    """Names that are surely the same are one item. A blank is an item of its own."""

    def __init__(self, cells: Sequence[str], language: Language) -> None:
        self._language = language
        distinct = list(dict.fromkeys(cells))
        written = [in_reading_order(cell, language) for cell in distinct]
        parsed, keys = [], []
        for name in written:
            parsed.append(names.parse_name(name, language))
            keys.append(names.plain_key(name, language) or name.strip())
        spelling_of_row = number_values(cells)[0].tolist()
        self.items, self.count = number_values(keys[at] or row for row, at in enumerate(spelling_of_row))
        firsts = [spelling_of_row[row] for row in np.unique(self.items, return_index=True)[1].tolist()]
        self._names, self._parsed = [written[at] for at in firsts], [parsed[at] for at in firsts]
        self._column = Column([" ".join(name.titles + name.words) for name in self._parsed])
        self._spellings = Spellings((parsed[at].words for at in spelling_of_row), language)

    def likely_pairs(self, threshold: float = DEFAULT_THRESHOLD) -> NamePairs:
        left, right = self._column.neighbours()
        similarities = self._column.similarity(left, right)
        cells = np.array(self._column.cells, object)
        edits = cpdist(cells[left], cells[right], scorer=OSA.distance, score_cutoff=_MOST_EDITS)
        near = (edits <= _MOST_EDITS) | (_likeness_score(similarities) > threshold)
        alike = zip(left[near].tolist(), right[near].tolist(), similarities[near].tolist(), strict=True)
        scores = {(one, other): self._score(one, other, similarity) for one, other, similarity in alike}
        shortened = [(pair, _SHORTENED) for pair in chain(self._acronyms(), self._without_places())]
        shortened += [(pair, self._short_form_score(*pair)) for pair in self._short_forms()]
        for (short, long), score in shortened:
            pair = min(short, long), max(short, long)
            scores[pair] = max(score, scores.get(pair, 0.0))
        likely = {pair: score for pair, score in scores.items() if score > threshold}
        left, right = np.array(list(likely), np.int64).reshape(-1, 2).T
        return NamePairs(left, right, _LOG_ODDS_PER_SCORE * (np.array(list(likely.values())) - threshold))

    def _score(self, one: int, other: int, similarity: float) -> float:
        a, b = (self._parsed[item].titles + self._parsed[item].words for item in (one, other))
        if not a or not b:
            return 0.0
        if self._standard_spelling(one) == self._standard_spelling(other):
            return _RESPELLED
        own = own_words(a, b)
        if all(own):
            return self._spellings.score(a, b)
        # A lone letter tells `Vitamin B complex` from `Vitamin complex`, and yet hardly changes their similarity.
        is_marked = any(len(word) == 1 and word.isalpha() for words in own for word in words)
        return min(float(_likeness_score(similarity)), _WORDS_DROPPED if is_marked else 1.0)

    def _standard_spelling(self, item: int) -> str:
        """In one region's spelling, and singular, unless it is a person's name: `Adams` is no plural of `Adam`."""
        name, language = self._parsed[item], self._language
        *words, last = name.titles + name.words
        singular = language.singular(last)
        is_fixed = name.acronym or self._is_personal(item) or singular in load_lexicon(language.code).given_names
        return "".join(names.respelled(word, language) for word in (*words, last if is_fixed else singular))

    def _is_personal(self, item: int) -> bool:
        name, lexicon = self._parsed[item], load_lexicon(self._language.code)
        first = name.words[0]
        return bool(name.titles) or len(first) == 1 or first in lexicon.given_names or first in lexicon.nicknames

    def _short_form_score(self, short: int, long: int) -> float:
        a, b = self._parsed[short].words, self._parsed[long].words
        has_initial = any(f"{word}." in self._names[long].lower().split() for word in b if len(word) == 1)
        is_person = (
            self._is_personal(short)
            and len(b) <= _LONGEST_PERSON
            and b[-1] not in load_lexicon(self._language.code).impersonal_nouns
        )
        return _SHORTENED if len(a) == len(b) or has_initial or is_person else _WORDS_DROPPED

    def _acronyms(self) -> Iterator[tuple[int, int]]:
        """Those that fit one name alone."""
        short = {name.acronym: item for item, name in enumerate(self._parsed) if name.acronym and not name.suffixes}
        fitting = defaultdict(list)
        for item, name in enumerate(self._names if short else ()):
            for letters in names.initials(name, self._language) & short.keys():
                fitting[letters].append(item)
        return ((short[letters], items[0]) for letters, items in fitting.items() if len(items) == 1)

    def _without_places(self) -> Iterator[tuple[int, int]]:
        """`Lorne College` for `Lorne College, Varne`, unless the list also has it in another place."""
        nouns = load_lexicon(self._language.code).impersonal_nouns
        places: dict[tuple[str, ...], dict[int, str]] = defaultdict(dict)
        for item, name in enumerate(self._names):
            if "," in name:
                body, place = (names.parse_name(part, self._language).words for part in name.split(",")[:2])
                if len(body) > 1 and not nouns.isdisjoint(body) and not set(place) <= set(body):
                    places[body][item] = " ".join(place)
        for short, name in enumerate(self._parsed):
            if placed := places.get(name.words):
                usual = mode(placed.values())
                if all(OSA.distance(place, usual) <= _MOST_EDITS for place in placed.values()):
                    yield from ((short, long) for long in placed if long != short)

    def _short_forms(self) -> Iterator[tuple[int, int]]:
        """`A. Lee` for `Ann Lee`, and that for `Ann M. Lee`, unless they fit names that conflict."""
        nicknames, groups = load_lexicon(self._language.code).nicknames, defaultdict(list)
        for item, name in enumerate(self._parsed):
            if len(name.words) > 1:
                for initial in {first[0] for first in (name.words[0], *nicknames.get(name.words[0], ()))}:
                    groups[initial, name.words[-1]].append(item)
        for group in (group for group in groups.values() if 1 < len(group) <= _LARGEST_GROUP):
            fuller = defaultdict(list)
            for short, long in permutations(group, 2):
                a, b = self._parsed[short].words, self._parsed[long].words
                could_be = len(a[0]) == 1 or a[0] == b[0] or a[0] in nicknames
                if could_be and names.is_short_form(self._names[short], self._names[long], self._language):
                    fuller[short].append(long)
            for short, longs in fuller.items():
                if all(self._is_shortened(a, b) or self._is_shortened(b, a) for a, b in combinations(longs, 2)):
                    yield from ((short, long) for long in longs)

    def _is_shortened(self, short: int, long: int) -> bool:
        return names.is_short_form(self._names[short], self._names[long], self._language)

    def clusters(self, pairs: NamePairs) -> Ints:
        """A cluster for each cell. Names that conflict or have other numbers stay apart, whatever links them."""
        numerals = number_values(name.numerals for name in self._parsed)[0]
        pairs = NamePairs(*take_rows(pairs, numerals[pairs.left] == numerals[pairs.right]))
        clusters = cluster_aliases(self._names, *pairs, self._language, largest_group=_LARGEST_GROUP)
        return np.asarray(clusters[self.items])
