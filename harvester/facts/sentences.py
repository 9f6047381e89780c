"""Reads attributes in running prose: statements, appositions and possessives.

A template is matched outwards from each place where the attribute is named, in all such places at once.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Keys, Mask, locate, pick, run_starts, sorted_set, spread
from harvester.facts.names import KINDS, Names
from harvester.facts.providers import RULE, Provider, join_places
from harvester.facts.results import ValueType
from harvester.facts.spans import among, leading, longest_phrase, name_before, stands_at, traits_at, value_from, window
from harvester.facts.subjects import Places, Subjects
from harvester.facts.unwrapping import Unwrapped
from harvester.facts.wording import expected_type, phrases_of, read_words, synonyms_of, word_set, words_of
from harvester.index.search import Matches
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.tokens import Phrase

_SUBJECT, _VALUE, _ATTRIBUTE = "NP1", "NP2", "ATTRIBUTE"
_STORY_RULES = "story_rules"
_STORY_TOKENS = 300  # of a report, in which "the company" is the one with which it opens
_REACH = 14  # tokens between a subject and its attribute
_OPENING_PASSAGES = 3  # of a subject's page, in which "it" is the subject
_MOST_ELSEWHERE = 10_000
_MOST_TITLES = 3  # that one person holds beside the one that is sought
_LONGEST_ASIDE = 8  # tokens
_IN_NOUN_PHRASE = t.INSIDE | t.POSSESSIVE


class _Step(NamedTuple):
    slot: str  # or empty, for one of the words
    words: frozenset[int]
    is_optional: bool


class _Template(NamedTuple):
    text: str
    left: tuple[_Step, ...]  # outwards from the attribute
    right: tuple[_Step, ...]
    precision: float
    in_stories: bool  # a template without a subject holds in the stories that one opens, or else on its page
    value: str  # "name" or "person", if it takes no other value


class _Partial(NamedTuple):
    """Partial matches of one template. Each spans from `left` to `right` so far."""

    left: Ints
    right: Ints
    owners: Ints
    starts: Ints
    ends: Ints

    def where(self, rows: Ints | Mask) -> _Partial:
        return _Partial(*(column[rows] for column in self))

    def edges(self, step: int) -> Ints:
        return self.right if step > 0 else self.left

    def reaching(self, edges: Ints, step: int) -> _Partial:
        return self._replace(right=edges) if step > 0 else self._replace(left=edges)


@cache
def _templates(language: Language, key: str) -> list[_Template]:
    def read_step(text: str) -> _Step:
        words = frozenset(words_of(word, language)[0] for word in text.strip("[]").split("|"))
        return _Step(text if text in (_SUBJECT, _VALUE) else "", words, text.startswith("["))

    templates = []
    for pattern, precision, *value in read_words(language, "attributes").get(key, []):
        left, right = (tuple(map(read_step, side.split())) for side in pattern.split(_ATTRIBUTE))
        plainest = " ".join(word.partition("|")[0] for word in pattern.split() if not word.startswith("["))
        text = plainest.replace(_SUBJECT, "X").replace(_VALUE, "Y")
        templates.append(_Template(text, left[::-1], right, precision, key == _STORY_RULES, "".join(value)))
    return templates


def _within(found: _Partial, stretches: Places) -> _Partial:
    """Those in a stretch of text that is about one subject, with that subject."""
    rows = np.searchsorted(stretches.starts, found.left, "right") - 1
    found, rows = found.where(rows >= 0), rows[rows >= 0]
    return found._replace(owners=stretches.owners[rows]).where(found.left < stretches.ends[rows])


class Sentences:
    """The prose round the subjects' mentions, and at the top of their pages."""

    def __init__(self, subjects: Subjects) -> None:
        self.subjects, self._language = subjects, subjects.language
        self._corpus = Unwrapped(subjects.corpus, subjects.passages[subjects.in_prose])
        self._names = Names(subjects.index, self._corpus)

    @property
    def mentions(self) -> Places:
        """Those in prose, each with any "Inc" and aside that follow it."""
        return self._stored(self._mentions)

    @property
    def whole_mentions(self) -> Places:
        """Those of them that are no part of a longer name."""
        return self._stored(self._whole_mentions)

    def _stored(self, places: Places) -> Places:
        return Places(places.owners, self._corpus.stored(places.starts), self._corpus.stored(places.ends - 1) + 1)

    def _joined(self, places: Places) -> Places:
        return Places(places.owners, *map(self._corpus.joined, places[1:]))

    def providers(self, attribute: str) -> Iterator[Provider]:
        """One for each template that finds anything."""
        language, names = self._language, synonyms_of(attribute, self._language)
        is_title = expected_type(attribute, language) == ValueType.PERSON
        nouns = self._with_other_titles(*self._find([words_of(name, language) for name in names], is_title=is_title))
        paraphrases = read_words(language, "attributes").get("verbs", {})
        verbs = [verb for name in names for verb in paraphrases.get(name.lower(), [name] * self._is_verb(name))]
        for said, (starts, ends), keys in (
            (attribute, nouns, ("rules", "page_rules", _STORY_RULES)),
            ("".join(verbs[:1]), self._find([words_of(verb, language) for verb in verbs]), ("verb_rules",)),
        ):
            for template in (template for key in keys for template in _templates(language, key)) if len(starts) else ():
                if len((found := self._match(template, starts, ends)).owners):
                    values = self._stored(Places(found.owners, found.starts, found.ends))
                    matched = self._stored(Places(found.owners, found.left, found.right))
                    yield Provider(
                        RULE, template.text.replace(_ATTRIBUTE, said), template.precision, values, matched=matched
                    )

    def _is_verb(self, name: str) -> bool:
        """As "designed by" is."""
        return len(words := name.lower().split()) > 1 and bool(
            self._language.word_traits.get(words[-1], 0) & t.PREPOSITION
        )

    @cached_property
    def _mentions(self) -> Places:
        corpus, language, mentions = (
            self._corpus,
            self._language,
            self._joined(self.subjects.mentions.where(self.subjects.in_prose)),
        )
        suffixes, ends = words_of(" ".join(sorted(language.legal_suffixes)), language), mentions.ends.copy()
        words, bits = window(corpus, ends, 2)
        ends += has(bits[:, 0], t.CONJUNCTION) & has(bits[:, 1], t.CAPITAL) & among(words[:, 1], suffixes)
        words, bits = window(corpus, ends, 1)
        rows = np.flatnonzero(has(bits[:, 0], t.CAPITAL | t.OPENING) | among(words[:, 0], words_of("<", language)))
        words, bits = window(corpus, ends[rows], 2)
        ends[rows] += leading(among(words, suffixes) & has(bits, t.CAPITAL))
        words, bits = window(corpus, ends[rows], _LONGEST_ASIDE)
        opens = has(bits[:, 0], t.OPENING) | among(words[:, 0], words_of("<", language))
        closes = has(bits, t.CLOSING) | among(words, words_of(">", language))
        ends[rows] += opens * closes.any(axis=1) * (closes.argmax(axis=1) + 1)
        is_enclosed = stands_at(corpus, words_of("<", language), mentions.starts - 1)
        is_enclosed &= stands_at(corpus, words_of(">", language), ends)
        return Places(mentions.owners, mentions.starts - is_enclosed, np.maximum.accumulate(ends + is_enclosed))

    @cached_property
    def _whole_mentions(self) -> Places:
        mentions = self._mentions.where(self._is_whole(self._mentions.starts, -1, is_name=True))
        following = window(self._corpus, mentions.ends, 2)[1]
        is_named = has(following, t.INSIDE) & has(following, t.CAPITAL)
        is_linked = has(following[:, 0], t.INSIDE) & has(following[:, 0], t.LINKING)
        return mentions.where(~is_named[:, 0] & ~(is_linked & is_named[:, 1]))

    @cached_property
    def _openings(self) -> Places:
        """The first paragraphs of the subjects' pages, in order of position."""
        corpus, pages = self.subjects.corpus, self.subjects.pages.where(np.argsort(self.subjects.pages.starts))
        documents = corpus.document_at(pages.starts)
        leads = corpus.get("documents.lead", documents)
        last = np.minimum(leads + _OPENING_PASSAGES - 1, corpus.passage_at(corpus.extent(documents)[1]))
        return self._joined(Places(pages.owners, corpus.bounds(leads)[0], corpus.bounds(last)[1]))

    @cached_property
    def _stories(self) -> Places:
        """The documents whose text begins with a subject, each up to the next subject that it names."""
        corpus, mentions = self._corpus, self._whole_mentions
        documents = corpus.document_at(mentions.starts)
        firsts, lasts = map(corpus.joined, corpus.extent(documents))
        leads = corpus.joined(corpus.get("passages.start", corpus.get("documents.lead", documents)))
        opens = np.isin(np.minimum(mentions.starts - firsts, abs(mentions.starts - leads)), (0, 1)) & run_starts(
            documents
        )
        opens &= ~has(traits_at(corpus, mentions.ends), t.POSSESSIVE)
        changes = np.append(mentions.starts[run_starts(mentions.owners)], corpus.size("tokens"))
        ends = np.minimum(changes[np.searchsorted(changes, mentions.starts, "right")], lasts)
        return mentions._replace(ends=np.minimum(ends, mentions.starts + _STORY_TOKENS)).where(opens)

    def gather(self) -> tuple[Ints, Keys]:
        """The positions and words of all the prose in which attributes are sought."""
        return self._tokens

    @cached_property
    def _tokens(self) -> tuple[Ints, Keys]:
        near = self._mentions._replace(starts=self._mentions.starts - _REACH, ends=self._mentions.ends + _REACH)
        spans = join_places([near, self._openings, self._stories])
        spans = spans.where(np.argsort(spans.starts))
        ends = np.minimum(np.maximum.accumulate(spans.ends), self._corpus.size("tokens"))
        starts = np.maximum(spans.starts, np.append(0, ends[:-1]))
        positions = spread(starts, np.maximum(ends - starts, 0))[0]
        return positions, self._corpus.words(positions)

    def _find(self, phrases: list[Phrase], *, is_title: bool = False) -> tuple[Ints, Ints]:
        positions, words = self._tokens
        firsts = [positions[words == np.uint64(word)] for word in {phrase[0] for phrase in phrases if phrase}]
        # A title may follow an adjective, far from any mention of the subject's name.
        elsewhere = (
            Matches(self.subjects.corpus, phrases).sample(_MOST_ELSEWHERE).rows
            if is_title and phrases
            else positions[:0]
        )
        starts = sorted_set(self._corpus.joined(elsewhere.astype(np.int64)), *firsts)
        lengths = longest_phrase(self._corpus, starts, frozenset(phrases), 1)
        return starts[lengths > 0], (starts + lengths)[lengths > 0]

    def _with_other_titles(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Widen "president" to "new chairman and president". A word such as "former" or "vice" stays outside."""
        corpus, language = self._corpus, self._language
        titles, joiners = phrases_of(language, "titles"), phrases_of(language, "title_joiners")
        edges = {-1: starts.copy(), 1: ends + longest_phrase(corpus, ends, phrases_of(language, "title_endings"), 1)}
        for step, edge in edges.items():
            rows = np.arange(len(edge))
            for _ in range(_MOST_TITLES):
                joined = longest_phrase(corpus, edge[rows], joiners, step)
                rows, joined = rows[joined > 0], joined[joined > 0]
                titled = longest_phrase(corpus, edge[rows] + step * joined, titles, step)
                edge[rows] += step * (joined + titled) * (titled > 0)
                rows = rows[titled > 0]
        return edges[-1] - longest_phrase(corpus, edges[-1], phrases_of(language, "harmless_modifiers"), -1), edges[1]

    def _match(self, template: _Template, starts: Ints, ends: Ints) -> _Partial:
        found = _Partial(starts, ends, *np.full((3, len(starts)), -1))
        if all(step.slot != _SUBJECT for step in template.left + template.right):
            found = _within(found, self._stories if template.in_stories else self._openings)
        sides = [(template.left, -1), (template.right, 1)]
        # The subject's side goes first, since few places get past it, and values are slow to read.
        for steps, direction in sorted(sides, key=lambda side: all(step.slot != _SUBJECT for step in side[0])):
            for step in steps:
                if len(found.left):
                    found = self._advance(found, step, direction, template.value)
            if len(found.left) and (not steps or steps[-1].slot == _SUBJECT):
                found = found.where(self._is_whole(found.edges(direction), direction, is_name=bool(steps)))
        if len(template.left) == 1 and not template.left[0].slot:  # "half of the area of X is forest" gives no area
            is_article = has(traits_at(self._corpus, found.left), t.ARTICLE)
            found = found.where(~(is_article & has(traits_at(self._corpus, found.left - 1), t.PREPOSITION)))
        return found

    def _advance(self, found: _Partial, step: _Step, direction: int, value: str) -> _Partial:
        edges = found.edges(direction)
        if step.slot == _SUBJECT:
            near, far = self._mentions[1:] if direction > 0 else self._mentions[:0:-1]
            rows = locate(near, edges)
            owners, far = pick(self._mentions.owners + 1, rows) - 1, pick(far, rows)
            if direction < 0 and value == "person":
                unnamed = np.flatnonzero(rows < 0)
                owners[unnamed], far[unnamed] = self._nationalities(edges[unnamed]), edges[unnamed] - 1
            return found._replace(owners=owners).reaching(far, direction).where(owners >= 0)
        if step.slot == _VALUE:
            starts, ends, usable = self._read_value(edges, direction, value)
            return (
                found._replace(starts=starts, ends=ends)
                .reaching(ends if direction > 0 else starts, direction)
                .where(usable)
            )
        stands = among(window(self._corpus, edges - (direction < 0), 1)[0][:, 0], step.words)
        found = found.reaching(edges + direction * stands, direction)
        return found if step.is_optional else found.where(stands)

    def _nationalities(self, edges: Ints) -> Ints:
        """The subject whose adjective ends at each edge, as in "the Peruvian president Y", or else -1."""
        owners, rows = np.full(len(edges), -1), np.flatnonzero(has(traits_at(self._corpus, edges - 1), t.CAPITAL))
        adjectives = self._corpus.spellings(edges[rows] - 1)
        nouns = {word: map(self.subjects.number_of, self._language.nouns_of(word)) for word in set(adjectives)}
        numbers = {word: max(found, default=-1) for word, found in nouns.items()}
        owners[rows] = [numbers[word] for word in adjectives]
        return owners

    def _is_whole(self, edges: Ints, direction: int, *, is_name: bool) -> Mask:
        """Whether the subject or the attribute at a match's edge is no part of a longer phrase."""
        words, bits = (column[:, 0] for column in window(self._corpus, edges - (direction < 0), 1))
        is_of = among(words, word_set(self._language, "attributes", "belonging"))
        if direction > 0:
            goes_on = has(bits, _IN_NOUN_PHRASE) & ~has(bits, t.VERB | t.WEAK)
            if is_name:
                return np.asarray(~goes_on)
            return np.asarray(~goes_on & ~is_of & ~among(words, word_set(self._language, "attributes", "saying")))
        if not is_name:
            return np.asarray(~has(bits, _IN_NOUN_PHRASE))
        further = traits_at(self._corpus, edges - 2)
        is_end_of_name = has(bits, t.INSIDE) & has(bits, t.CAPITAL | t.LINKING)
        is_past = among(words, word_set(self._language, "attributes", "past"))
        return np.asarray(~is_end_of_name & ~is_past & ~(is_of & has(further, t.CAPITAL)))

    def _read_value(self, edges: Ints, direction: int, wanted: str) -> tuple[Ints, Ints, Mask]:
        corpus = self._corpus
        starts, ends = value_from(corpus, edges, self._language) if direction > 0 else name_before(corpus, edges)
        first = traits_at(corpus, starts)
        is_name = has(first, t.CAPITAL) & (ends > starts)
        is_name &= ~among(window(corpus, starts, 1)[0][:, 0], word_set(self._language, "attributes", "months"))
        kinds = np.full(len(starts), -1)
        starts[is_name], ends[is_name], kinds[is_name] = self._names.within(starts[is_name], ends[is_name], direction)
        following = traits_at(corpus, ends)
        usable = (
            (ends > starts) & ~has(following, t.POSSESSIVE) & ~stands_at(corpus, words_of("-", self._language), ends)
        )
        usable &= ~(has(traits_at(corpus, ends - 1), t.LETTER) & has(following, t.FULL_STOP) & (wanted == "person"))
        if wanted == "person" and direction < 0:  # one word before a comma may be the end of any list
            usable &= ends > starts + 1
        if wanted:
            return starts, ends, usable & (kinds == KINDS.index(wanted) if wanted in KINDS else kinds >= 0)
        # A capital that opens a sentence makes no name, and plain words are a value only if the clause ends with them.
        usable &= ~(is_name & (kinds < 0) & has(first, t.INITIAL | t.STOP))
        is_plain = ~has(first, t.CAPITAL | t.NUMBER | t.PUNCTUATION)
        is_closed = has(following, t.FULL_STOP | t.SEPARATOR | t.OPENING | t.BREAK) & (direction > 0)
        return starts, ends, usable & (~is_plain | is_closed)
