"""Discovers what is said and asked of a class, from headings, infoboxes, phrases and queries."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt

import numpy as np

from harvester.arrays import Ints
from harvester.facts.layout import Fields
from harvester.facts.names import KINDS, Names
from harvester.facts.providers import COLUMN, FIELD, Provider, join_places
from harvester.facts.results import Attribute, ValueType
from harvester.facts.sentences import Sentences
from harvester.facts.spans import leading, longest_phrase, name_before, stands_at, traits_at, value_from, window
from harvester.facts.subjects import Places, Subjects
from harvester.facts.wording import expected_type, phrases_of, read_words, synonyms_of, word_set, words_of
from harvester.index.corpus import Corpus
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import Phrase, to_phrase

PHRASE, QUERY = "phrase", "query"
_LONGEST = 4  # words of an attribute
_COLUMN_WEIGHT, _HALF_TABLES = 0.5, 3  # what a heading counts at most, and in how many tables it counts half of that
_LEAST_FIELD_SHARE = 0.15  # of the members that have the commonest label
_LEAST_GUESSED_SHARE = 0.4  # likewise, for a label that nothing marks as one
_TELLING_TYPES = (ValueType.NUMBER, ValueType.PLACE)
_PHRASE_WEIGHT, _FEW_PAGES = 0.5, 10
_SURELY_A_NAME = 0.9
_SPELLINGS = 9  # of a label, among which the commonest is taken


def discover_attributes(
    subjects: Subjects, columns: Sequence[Provider], fields: Fields, sentences: Sentences
) -> list[Attribute]:
    """Best first. An attribute gains more from a second kind of provider than from more members in the first."""
    language, fewest = subjects.language, min(2, len(subjects))
    furniture = word_set(language, "attributes", "furniture")
    vague = (
        furniture | word_set(language, "attributes", "vague") | set(words_of(" ".join(language.vague_labels), language))
    )
    members: dict[Phrase, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    spellings: dict[Phrase, Counter[str]] = defaultdict(Counter)
    found_in = [(COLUMN, column.text, column.values.owners.tolist()) for column in columns if not column.is_incidental]
    found_in += _labels(subjects, {label: own for label, own in fields.items() if len(own) >= fewest})
    for kind, corpus, places in (
        (PHRASE, subjects.corpus, join_places([_phrases(subjects), _titles(subjects, sentences.mentions)])),
        (QUERY, subjects.index.queries, _queries(subjects)),
    ):
        by_text = defaultdict(list)
        for text, owner in zip(corpus.texts(places.starts, places.ends), places.owners.tolist(), strict=True):
            by_text[text].append(owner)
        found_in += [(kind, text, owners) for text, owners in by_text.items()]
    tables: Counter[Phrase] = Counter()
    for kind, text, owners in found_in:
        phrase = words_of(synonyms_of(text, language)[0], language)
        if not (0 < len(phrase) <= _LONGEST and text[0].isalpha() and len(text.encode()) > 2):
            continue
        # "The city of X" says nothing, but a field or a column called "City" does.
        is_label = kind == FIELD or (kind == COLUMN and expected_type(text, language) in _TELLING_TYPES)
        if not (furniture if is_label else vague).issuperset(phrase):
            members[phrase][kind].update(owners)
            has_inner_capital = any(word[1:] != word[1:].lower() for word in text.split())
            spellings[phrase][text if has_inner_capital else text.lower()] += len(owners)
            tables[phrase] += kind == COLUMN

    most_labelled = max((len(by_kind.get(FIELD, ())) for by_kind in members.values()), default=0)
    for by_kind in members.values():  # a few pages may begin a line alike by chance
        if len(by_kind.get(FIELD, ())) < _LEAST_FIELD_SHARE * most_labelled:
            by_kind.pop(FIELD, None)
    own_names = {to_phrase(name, language) for name in subjects.names}
    found = []
    for phrase, by_kind in members.items():
        seen = {kind: len(owners) for kind, owners in by_kind.items()}
        if phrase not in own_names and len(set().union(*by_kind.values())) >= fewest:
            # One table may hold anything about its rows; a heading that recurs is likelier to be the class's own.
            weights = {COLUMN: _COLUMN_WEIGHT * tables[phrase] / (tables[phrase] + _HALF_TABLES)}
            # What the members' own pages leave out of their fields is less likely to be a property of theirs.
            weights[PHRASE] = _PHRASE_WEIGHT if most_labelled > _FEW_PAGES and FIELD not in seen else 1
            score = sum(weights.get(kind, 1) * sqrt((count - 0.5) / len(subjects)) for kind, count in seen.items())
            found.append(Attribute(max(sorted(spellings[phrase]), key=spellings[phrase].__getitem__), score, seen))
    return sorted(found, key=lambda attribute: (-attribute.score, attribute.name))


def _labels(subjects: Subjects, fields: Fields) -> Iterator[tuple[str, str, list[int]]]:
    corpus, names, commonest = subjects.corpus, Names(subjects.index), max(map(len, fields.values()), default=0)
    for own in fields.values():
        if named := [field for field in own if not field.is_hidden]:
            spellings = Counter(" ".join(corpus.texts(*np.array(field.spelled).T)) for field in named[:_SPELLINGS])
            text = max(sorted(spellings), key=spellings.__getitem__)
            # Lines may begin alike with the name of a place, as those of twin towns do with their countries.
            is_place = names.kinds_of([text], _SURELY_A_NAME)[0] == KINDS.index("place")
            marked = sum(field.is_marked for field in named)
            is_likely = not is_place and (marked > 1 or len(named) >= _LEAST_GUESSED_SHARE * commonest)
            if is_likely or (2 * marked > len(named) and " " not in text) or expected_type(text, subjects.language):
                yield FIELD, text, [field.owner for field in named]


def _nouns(corpus: Corpus, owners: Ints, edges: Ints, step: int, bounds: int) -> Places:
    """The common nouns that run from each edge, forwards or backwards, up to a token with one of the `bounds`."""
    bits = window(corpus, edges - (step < 0), _LONGEST + 1, step)[1]
    lengths = leading(~has(bits[:, :-1], t.NOT_A_WORD | t.CAPITAL | t.VERB | t.WEAK))
    bounded = has(bits[np.arange(len(bits)), lengths], bounds)
    return Places(owners, *np.sort([edges, edges + step * lengths], axis=0)).where(bounded)


def _joiners(subjects: Subjects, key: str) -> list[Phrase]:
    return [words_of(text, subjects.language) for text in read_words(subjects.language, "attributes").get(key, [])]


def _phrases(subjects: Subjects) -> Places:
    """As in "the A of X is" and "X's A is". Without the verb, most such phrases name events and parts."""
    corpus, parts = subjects.corpus, []
    for verb in _joiners(subjects, "copulas"):
        for joiner in _joiners(subjects, "before_subject"):
            found = subjects.between(joiner, verb, subjects.whole)
            parts.append(_nouns(corpus, found.owners, found.starts - len(joiner), -1, t.ARTICLE))
    for joiner in _joiners(subjects, "after_subject"):
        found = subjects.between((), joiner, subjects.whole)
        closer = t.CONNECTOR if len(joiner) > 1 else 0  # as in "X has an A of"
        parts.append(_nouns(corpus, found.owners, found.ends + len(joiner), 1, t.SINGULAR_VERB | closer))
    return join_places(parts)


def _titles(subjects: Subjects, mentions: Places) -> Places:
    """The words between a subject and a person, as in "X chief executive Y" and "Y, X's treasurer"."""
    corpus, names, titles = subjects.corpus, Names(subjects.index), phrases_of(subjects.language, "titles")
    person = KINDS.index("person")
    edges = mentions.ends + has(traits_at(corpus, mentions.ends), t.POSSESSIVE)
    listed = Places(mentions.owners, edges, edges + longest_phrase(corpus, edges, titles, 1))
    plain = _nouns(corpus, mentions.owners, edges, 1, t.CAPITAL)
    before = join_places([listed.where(listed.ends > edges), plain.where(plain.ends > plain.starts)])
    starts, ends = value_from(corpus, before.ends, subjects.language)
    named = np.flatnonzero((starts == before.ends) & (ends > starts + 1) & has(traits_at(corpus, starts), t.CAPITAL))
    parts = [before.where(named[names.within(starts[named], ends[named], 1)[2] == person])]
    for joiner in _joiners(subjects, "before_subject"):
        joined = mentions.where(stands_at(corpus, joiner, mentions.starts - len(joiner)))
        after = _nouns(corpus, joined.owners, joined.starts - len(joiner), -1, t.SEPARATOR)
        starts, ends = name_before(corpus, after.starts - 1)
        named = np.flatnonzero((after.ends > after.starts) & (ends > starts + 1))
        parts.append(after.where(named[names.within(starts[named], ends[named], -1)[2] == person]))
    return join_places(parts)


def _queries(subjects: Subjects) -> Places:
    """The templates "... A of X" and "X A"."""
    log = subjects.index.queries
    if not log.size("tokens"):
        return join_places([])
    found = subjects.find_in(log)
    opening = found.where(has(traits_at(log, found.starts - 1), t.BREAK))
    parts = [_nouns(log, opening.owners, opening.ends, 1, t.BREAK)]
    closing = found.where(has(traits_at(log, found.ends), t.BREAK | t.FULL_STOP))
    for joiner in _joiners(subjects, "before_subject"):
        joined = closing.where(stands_at(log, joiner, closing.starts - len(joiner)))
        parts.append(_nouns(log, joined.owners, joined.starts - len(joiner), -1, t.BREAK | t.STOP))
    return join_places(parts)
