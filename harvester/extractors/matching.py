"""Matches rule templates against text, for any class at once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Keys, Mask, offsets_of, spread
from harvester.index.corpus import Excerpts
from harvester.model.rules import Template
from harvester.text import traits as t
from harvester.text.coordination import Coordinations, find_coordinations
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.readings import Readings, combine
from harvester.text.spelling import describe
from harvester.text.tokens import Phrase, split_name, to_phrase


class RuleMatches(NamedTuple):
    """Positions are within the excerpts."""

    templates: Ints
    label_edges: Ints  # the token of the class's noun phrase that is farthest from its head
    heads: Ints
    instances: Ints  # the phrase next to the rule's words

    def where(self, rows: Ints) -> RuleMatches:
        return RuleMatches(*(column[rows] for column in self))


class RuleMatcher:
    def __init__(
        self, text: Excerpts, templates: Sequence[Template], language: Language, unmarked: Sequence[int] = ()
    ) -> None:
        """The `unmarked` words count as plural wherever a rule wants one."""
        self._text, self._templates, self._language = text, templates, language
        self._plural = has(text.traits, t.PLURAL) | np.isin(text.words, np.array(unmarked, np.uint64))
        self._places: dict[Phrase, Ints] = {}
        # A rule's own words are no part of the phrases beside them, even where they could be nouns.
        bits = text.traits.copy()
        for template in templates:
            for words in _noun_like(template, language):
                bits[self._find(words)[:, None] + np.arange(len(words))] &= ~t.INSIDE
        self.phrases: Coordinations = find_coordinations(bits)
        self._phrase_at = np.full(len(text.words) + 1, -1)
        tokens, phrases = spread(self.phrases.starts, self.phrases.ends - self.phrases.starts)
        self._phrase_at[tokens] = phrases

    def matches(self) -> RuleMatches:
        found = [self._match(number, template) for number, template in enumerate(self._templates)]
        return RuleMatches(*map(np.concatenate, zip(*found, strict=True)))

    def instances(self, matches: RuleMatches) -> Readings:
        """The readings of each match's instances, owned by the match."""
        parts = []
        flags = np.array([(rule.class_first, rule.plural, rule.proper) for rule in self._templates])[matches.templates]
        for follows in (True, False):
            rows = np.flatnonzero(flags[:, 0] == follows)
            lists = self.phrases.lists[matches.instances[rows]]
            chosen = np.zeros(len(self.phrases.sizes), bool)
            chosen[lists] = True
            readings = self.phrases.readings(chosen, bounded_left=follows, bounded_right=not follows)
            firsts, lasts = (np.searchsorted(readings.owners, lists, side) for side in ("left", "right"))
            at, owners = spread(firsts, lasts - firsts)
            readings = readings.where(at)._replace(owners=rows[owners])
            nearest = matches.instances[readings.owners]
            beyond = readings.starts - self.phrases.starts[nearest]
            if not follows:
                beyond = self.phrases.ends[nearest] - readings.starts - readings.lengths
            kept = (beyond == 0) | ((beyond > 0) & flags[readings.owners, 1])
            kept &= ~flags[readings.owners, 2] | has(self._text.traits[readings.starts], t.CAPITAL)
            parts.append(readings.where(kept))
        return combine(parts)

    def _find(self, words: Phrase) -> Ints:
        if words not in self._places:
            if len(words) == 1:
                self._places[words] = np.flatnonzero(self._text.words == np.uint64(words[0]))
            else:
                # The text ends in a break, which is no word, so the next position always exists.
                starts = self._find(words[:-1])
                self._places[words] = starts[self._text.words[starts + len(words) - 1] == np.uint64(words[-1])]
        return self._places[words]

    def _stands_at(self, words: Phrase, starts: Ints) -> Mask:
        return np.isin(starts, self._find(words)) if words else np.ones(len(starts), bool)

    def _match(self, number: int, template: Template) -> RuleMatches:
        bits, phrases = self._text.traits, self.phrases
        parts = []
        for (before, after), betweens in _compile(template, self._language).items():
            places = [self._find(between) for between in betweens]
            starts = np.concatenate(places)
            ends = starts + np.repeat(list(map(len, betweens)), list(map(len, places)))
            left, right = self._phrase_before(starts), self._phrase_after(ends)
            both = (left >= 0) & (right >= 0) & (left != right)
            left, right = left[both], right[both]
            worded = self._stands_at(before, phrases.starts[left] - len(before)) & self._stands_at(
                after, phrases.ends[right]
            )
            parts.append((left[worded], right[worded]))
        left, right = map(np.concatenate, zip(*parts, strict=True))
        label, instance = (left, right) if template.class_first else (right, left)
        if self._language.head_first:  # a verb may stand before the head, so each word is tried
            heads, rows = spread(phrases.starts[label], phrases.ends[label] - phrases.starts[label])
            label, instance = label[rows], instance[rows]
        else:
            heads = self._heads(label, template)
        label_starts = phrases.starts[label]
        good = (heads >= 0) & (self._plural[heads] if template.plural else ~has(bits[heads], t.PLURAL))
        good &= ~has(bits[label_starts - 1], t.NEGATOR)
        good &= ~(has(bits[label_starts - 2], t.NEGATOR) & has(bits[label_starts - 1], t.STOP))
        if template.coordinated:
            good &= phrases.sizes[phrases.lists[instance]] > 1
        if not template.class_first:
            opener = phrases.list_starts[phrases.lists[instance]] - 1
            opener -= has(bits[opener], t.ARTICLE)
            good &= ~has(bits[opener], t.NEGATOR)
            if not template.plural:  # in "the mayor of Rome is a lawyer", Rome is not the subject
                good &= ~has(bits[opener], t.PREPOSITION)
                subjects = phrases.starts[instance]
                alone = (phrases.ends[instance] == subjects + 1) & ~has(bits[subjects], t.CAPITAL)
                good &= ~(alone & np.isin(self._text.words[subjects], _stand_ins(self._language)))
        edges = phrases.ends[label] - 1 if self._language.head_first else label_starts
        return RuleMatches(np.full(len(label), number), edges, heads, instance).where(good)

    def _phrase_before(self, positions: Ints) -> Ints:
        """Passing over quotation marks, and an aside in brackets."""
        bits = self._text.traits
        at = positions - 1
        while len(
            skip := np.flatnonzero(
                has(bits[at], t.QUOTE) | (has(bits[at], t.BRACKETED) & ~has(bits[positions], t.BRACKETED))
            )
        ):
            at[skip] -= 1
        return np.asarray(self._phrase_at[at])

    def _phrase_after(self, positions: Ints) -> Ints:
        for _ in range(2):
            positions = positions + has(self._text.traits[positions], t.ARTICLE | t.QUOTE)
        return np.asarray(self._phrase_at[positions])

    def _heads(self, labels: Ints, template: Template) -> Ints:
        """A phrase after the rule's words may run on into a verb, so its head need not be its last word."""
        starts, ends = self.phrases.starts[labels], self.phrases.ends[labels]
        if template.class_first:
            return np.asarray(ends - 1)
        tokens, owners = spread(starts, ends - starts)
        bits = self._text.traits[tokens]
        heads = np.full(len(labels), -1)
        if template.plural:
            plural = self._plural[tokens] & ~(has(bits, t.CAPITAL) & (tokens < ends[owners] - 1))
            heads[owners[plural][::-1]] = tokens[plural][::-1]
        else:
            nouns = offsets_of(~has(bits, t.WEAK | t.CAPITAL))
            after_noun = nouns[:-1] > nouns[offsets_of(ends - starts)[owners]]
            verbs = offsets_of(has(bits, t.WEAK) & after_noun)
            usable = (verbs[1:] == verbs[offsets_of(ends - starts)[owners]]) & ~has(bits, t.WEAK)
            heads[owners[usable]] = tokens[usable]
        return heads


@cache
def _stand_ins(language: Language) -> Keys:
    return np.array([describe(word, language)[0] for word in sorted(language.stand_ins)], np.uint64)


@cache
def _noun_like(template: Template, language: Language) -> list[Phrase]:
    """The template's runs of words that hold more than function words and punctuation."""
    texts = dict.fromkeys(text for wording in template.wordings for text in wording)
    return [
        to_phrase(text, language)
        for text in texts
        if not all(describe(form, language)[1] & t.NOT_A_WORD for form in split_name(text, language))
    ]


@cache
def _compile(template: Template, language: Language) -> dict[tuple[Phrase, Phrase], list[Phrase]]:
    """The words between the two phrases, grouped by the words outside them."""
    wordings: dict[tuple[Phrase, Phrase], list[Phrase]] = {}
    for before, between, after in template.wordings:
        outer = to_phrase(before, language), to_phrase(after, language)
        wordings.setdefault(outer, []).append(to_phrase(between, language))
    return wordings
