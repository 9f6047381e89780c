"""Discovers what is said and asked of a class, from headings, infoboxes, phrases and queries."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import sqrt

import numpy as np

from harvester.arrays import Ints, spread
from harvester.facts.providers import COLUMN, FIELD, Provider, join_places
from harvester.facts.results import Attribute
from harvester.facts.spans import leading, stands_at, traits_at, window
from harvester.facts.subjects import Places, Subjects
from harvester.facts.wording import read_words, word_set, words_of
from harvester.index.corpus import Corpus
from harvester.model.document import Role
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import Phrase, to_phrase

PHRASE, QUERY = "phrase", "query"
_LONGEST = 4  # words of an attribute
_COLUMN_WEIGHT, _HALF_TABLES = 0.5, 3  # what a heading counts at most, and in how many tables it counts half of that
_INFOBOX_PASSAGES = 90  # from the top of a page
_LEAST_FIELD_SHARE = 0.15  # of the members' pages
_FIELD_NAME_GOES_ON = 0.45  # if this share of the pages with a field name's beginning have the same next word


def discover_attributes(subjects: Subjects, columns: Sequence[Provider]) -> list[Attribute]:
    """Best first. An attribute gains more from a second kind of provider than from more members in the first."""
    language = subjects.language
    vague = word_set(language, "attributes", "vague") | set(to_phrase(" ".join(language.vague_labels), language))
    members: dict[Phrase, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    spellings: dict[Phrase, Counter[str]] = defaultdict(Counter)
    found_in = [(COLUMN, column.text, column.values.owners.tolist()) for column in columns]
    for kind, corpus, places in (
        (FIELD, subjects.corpus, _field_names(subjects)),
        (PHRASE, subjects.corpus, _phrases(subjects)),
        (QUERY, subjects.index.queries, _queries(subjects)),
    ):
        by_text = defaultdict(list)
        for text, owner in zip(corpus.texts(places.starts, places.ends), places.owners.tolist(), strict=True):
            by_text[text].append(owner)
        found_in += [(kind, text, owners) for text, owners in by_text.items()]
    tables: Counter[Phrase] = Counter()
    for kind, text, owners in found_in:
        phrase = to_phrase(text, language)
        if 0 < len(phrase) <= _LONGEST and not vague.issuperset(phrase) and text[0].isalpha() and len(text) > 2:
            members[phrase][kind].update(owners)
            has_inner_capital = any(word[1:] != word[1:].lower() for word in text.split())
            spellings[phrase][text if has_inner_capital else text.lower()] += len(owners)
            tables[phrase] += kind == COLUMN

    for by_kind in members.values():  # a few pages may begin a line alike by chance
        if len(by_kind.get(FIELD, ())) < _LEAST_FIELD_SHARE * len(subjects.pages.owners):
            by_kind.pop(FIELD, None)
    own_names = {to_phrase(name, language) for name in subjects.names}
    found = []
    for phrase, by_kind in members.items():
        seen = {kind: len(owners) for kind, owners in by_kind.items()}
        if phrase not in own_names and len(set().union(*by_kind.values())) >= min(2, len(subjects)):
            # One table may hold anything about its rows; a heading that recurs is likelier to be the class's own.
            weights = {COLUMN: _COLUMN_WEIGHT * tables[phrase] / (tables[phrase] + _HALF_TABLES)}
            score = sum(weights.get(kind, 1) * sqrt((count - 0.5) / len(subjects)) for kind, count in seen.items())
            found.append(Attribute(max(sorted(spellings[phrase]), key=spellings[phrase].__getitem__), score, seen))
    return sorted(found, key=lambda attribute: (-attribute.score, attribute.name))


def _field_names(subjects: Subjects) -> Places:
    """How the cells and lines atop the subjects' pages begin. A field name ends where the pages stop agreeing."""
    corpus, pages = subjects.corpus, subjects.pages
    firsts = corpus.passage_at(pages.starts) + 1
    passages, page = spread(firsts, np.minimum(corpus.passage_at(pages.ends - 1) + 1 - firsts, _INFOBOX_PASSAGES))
    starts, roles = corpus.get("passages.start", passages), corpus.get("passages.role", passages)
    words, bits = window(corpus, starts, _LONGEST + 1)
    worded = leading(~has(bits, t.PUNCTUATION | t.NUMBER | t.BREAK))
    closer = bits[np.arange(len(bits)), np.minimum(worded, _LONGEST)]
    colon = words[np.arange(len(bits)), np.minimum(worded, _LONGEST)] == to_phrase(":", subjects.language)[0]
    marked = colon | (np.isin(passages, subjects.field_name_cells) & has(closer, t.BREAK))
    rows = np.flatnonzero((marked | (roles == Role.LINE)) & (worded > 0) & ~has(bits[:, 0], t.STOP))

    lines = [tuple(line[:count]) for line, count in zip(words[rows].tolist(), worded[rows].tolist(), strict=True)]
    owners = pages.owners[page[rows]]
    beginnings = {
        (line[:n], owner) for line, owner in zip(lines, owners.tolist(), strict=True) for n in range(1, _LONGEST + 2)
    }
    shared = Counter(beginning for beginning, _ in beginnings)

    def field_name_length(line: Phrase) -> int:
        ends = (
            n for n in range(1, len(line)) if shared[line[: n + 1]] < max(2, _FIELD_NAME_GOES_ON * shared[line[:n]])
        )
        return next(ends, len(line))

    lengths = np.where(marked[rows], worded[rows], np.fromiter(map(field_name_length, lines), np.int64, len(lines)))
    field_names = Places(owners, starts[rows], starts[rows] + lengths)
    last, following = window(corpus, field_names.ends - 1, 2)[1].T
    return field_names.where(~has(last, t.STOP) & (marked[rows] | ~has(following, t.GLUED)))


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
