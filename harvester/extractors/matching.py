"""Matches rule templates against text, for any class at once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Keys, Mask, mask_of, offsets_of, spread, take_rows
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
        return RuleMatches(*take_rows(self, rows))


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
        bits, phrases = self._text.traits, self.phrases
        numbers, left, right = self._find_wordings()
        class_first, plural, coordinated = self._flags("class_first", "plural", "coordinated")
        label, instance = np.where(class_first[numbers], (left, right), (right, left))
        if self._language.head_first:  # a verb may stand before the head, so each word is tried
            heads, rows = spread(phrases.starts[label], phrases.ends[label] - phrases.starts[label])
            numbers, label, instance = numbers[rows], label[rows], instance[rows]
        else:
            heads = np.where(class_first[numbers], phrases.ends[label] - 1, self._heads(label, plural[numbers]))
        class_first, plural, coordinated = class_first[numbers], plural[numbers], coordinated[numbers]
        label_starts = phrases.starts[label]
        good = (heads >= 0) & np.where(plural, self._plural[heads], ~has(bits[heads], t.PLURAL))
        good &= ~has(bits[label_starts - 1], t.NEGATOR)
        good &= ~(has(bits[label_starts - 2], t.NEGATOR) & has(bits[label_starts - 1], t.STOP))
        good &= ~coordinated | (phrases.sizes[phrases.lists[instance]] > 1)

        opener = phrases.list_starts[phrases.lists[instance]] - 1
        opener -= has(bits[opener], t.ARTICLE)
        subjects = phrases.starts[instance]
        alone = (phrases.ends[instance] == subjects + 1) & ~has(bits[subjects], t.CAPITAL)
        # In "the mayor of Rome is a lawyer", Rome is not the subject.
        no_subject = has(bits[opener], t.PREPOSITION) | (
            alone & np.isin(self._text.words[subjects], _stand_ins(self._language))
        )
        good &= class_first | ~(has(bits[opener], t.NEGATOR) | (~plural & no_subject))
        edges = phrases.ends[label] - 1 if self._language.head_first else label_starts
        return RuleMatches(numbers, edges, heads, instance).where(good)

    def instances(self, matches: RuleMatches) -> Readings:
        """The readings of each match's instances, owned by the match."""
        parts = []
        class_first, plural, proper = self._flags("class_first", "plural", "proper")[:, matches.templates]
        for follows in (True, False):
            rows = np.flatnonzero(class_first == follows)
            lists = self.phrases.lists[matches.instances[rows]]
            chosen = mask_of(lists, len(self.phrases.sizes))
            readings = self.phrases.readings(chosen, bounded_left=follows, bounded_right=not follows)
            firsts, lasts = (np.searchsorted(readings.owners, lists, side) for side in ("left", "right"))
            at, owners = spread(firsts, lasts - firsts)
            readings = readings.where(at)._replace(owners=rows[owners])
            nearest = matches.instances[readings.owners]
            beyond = readings.starts - self.phrases.starts[nearest]
            if not follows:
                beyond = self.phrases.ends[nearest] - readings.starts - readings.lengths
            kept = (beyond == 0) | ((beyond > 0) & plural[readings.owners])
            kept &= ~proper[readings.owners] | has(self._text.traits[readings.starts], t.CAPITAL)
            parts.append(readings.where(kept))
        return combine(parts)

    def _flags(self, *names: str) -> Mask:
        return np.array([[getattr(template, name) for template in self._templates] for name in names], bool)

    def _find(self, words: Phrase) -> Ints:
        if words not in self._places:
            if len(words) == 1:
                self._places[words] = (self._text.words == np.uint64(words[0])).nonzero()[0]
            elif len(starts := self._find(words[:-1])):
                # The text ends in a break, which is no word, so the next position always exists.
                self._places[words] = starts[self._text.words[starts + len(words) - 1] == np.uint64(words[-1])]
            else:
                return starts
        return self._places[words]

    def _stands_at(self, words: Phrase, starts: Ints) -> Mask:
        found = self._text.words.take(starts[:, None] + np.arange(len(words)), mode="wrap")
        return np.asarray((found == np.array(words, np.uint64)).all(axis=1))

    def _find_wordings(self) -> tuple[Ints, Ints, Ints]:
        """Wherever a rule's words stand between two phrases: the rule, and the phrases on the left and right."""
        wordings = [
            (number, before, between, after)
            for number, template in enumerate(self._templates)
            for before, between, after in _compile(template, self._language)
            if len(self._find(between))
        ]
        places = [self._find(between) for _, _, between, _ in wordings]
        which = np.arange(len(wordings)).repeat(list(map(len, places)))
        starts = np.concatenate([np.empty(0, np.int64), *places])
        ends = starts + np.array([len(between) for _, _, between, _ in wordings], np.int64)[which]
        left, right = self._phrase_before(starts), self._phrase_after(ends)
        which, left, right = take_rows((which, left, right), (left >= 0) & (right >= 0) & (left != right))
        worded, edges = np.ones(len(which), bool), which.searchsorted(np.arange(len(wordings) + 1)).tolist()
        for (_, before, _, after), own in zip(wordings, starmap(slice, pairwise(edges)), strict=True):
            if before:
                worded[own] &= self._stands_at(before, self.phrases.starts[left[own]] - len(before))
            if after:
                worded[own] &= self._stands_at(after, self.phrases.ends[right[own]])
        numbers = np.array([wording[0] for wording in wordings], np.int64)
        return numbers[which[worded]], left[worded], right[worded]

    def _phrase_before(self, positions: Ints) -> Ints:
        """Passing over quotation marks, and an aside in brackets."""
        bits, at = self._text.traits, positions - 1
        passed = np.where(has(bits[positions], t.BRACKETED), t.QUOTE, t.QUOTE | t.BRACKETED)
        pending = np.arange(len(at))
        while len(pending := pending[bits[at[pending]] & passed[pending] != 0]):
            at[pending] -= 1
        return np.asarray(self._phrase_at[at])

    def _phrase_after(self, positions: Ints) -> Ints:
        for _ in range(2):
            positions = positions + has(self._text.traits[positions], t.ARTICLE | t.QUOTE)
        return np.asarray(self._phrase_at[positions])

    def _heads(self, labels: Ints, plural: Mask) -> Ints:
        """A phrase after the rule's words may run on into a verb, so its head need not be its last word."""
        starts, ends = self.phrases.starts[labels], self.phrases.ends[labels]
        tokens, owners = spread(starts, ends - starts)
        bits, firsts = self._text.traits[tokens], offsets_of(ends - starts)[owners]
        heads = np.full(len(labels), -1)
        nouns = offsets_of(~has(bits, t.WEAK | t.CAPITAL))
        verbs = offsets_of(has(bits, t.WEAK) & (nouns[:-1] > nouns[firsts]))
        last_noun = ~plural[owners] & (verbs[1:] == verbs[firsts]) & ~has(bits, t.WEAK)
        heads[owners[last_noun]] = tokens[last_noun]
        first_plural = plural[owners] & self._plural[tokens] & ~(has(bits, t.CAPITAL) & (tokens < ends[owners] - 1))
        heads[owners[first_plural][::-1]] = tokens[first_plural][::-1]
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
def _compile(template: Template, language: Language) -> list[tuple[Phrase, ...]]:
    """Each wording's words before, between and after the two phrases."""
    return [tuple(to_phrase(text, language) for text in wording) for wording in template.wordings]
