"""The spans of a text that may be names, as the name detector reads it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Keys, Mask, first_rows, max_by, offsets_of, pair_keys, spread
from harvester.names.detector import CERTAIN, KINDS, load_detector
from harvester.taggers.text import Gap, Text
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has, mark_phrases
from harvester.text.spelling import BREAK_FORM, describe
from harvester.text.tokens import span_keys
from harvester.text.vocabulary import Tokens


class Spans(NamedTuple):
    starts: Ints
    ends: Ints
    probabilities: Floats  # that just this span is a name, of any class
    kinds: Floats  # [span, kind]

    def where(self, rows: Ints) -> Spans:
        return Spans(*(column[rows] for column in self))


@dataclass(frozen=True)
class Readings:
    """Rival readings of one place overlap. Positions are those of the text's own tokens."""

    text: Text
    words: Keys
    traits: Ints
    detected: Spans

    @classmethod
    def of(cls, text: Text, language: Language) -> Readings:
        tokens, places = _with_breaks(text, language)
        found = load_detector().find(tokens)
        starts = np.searchsorted(places, found.starts)
        detected = Spans(starts, starts + found.lengths, found.probabilities / CERTAIN, found.kinds / CERTAIN)
        return cls(text, tokens.words[places], tokens.traits[places], detected)

    def keys(self, spans: Spans) -> Keys:
        return span_keys(self.words, spans.starts, spans.ends - spans.starts)

    def at(self, starts: Ints, ends: Ints) -> Spans:
        """Any spans, with what the detector made of them. One that it passed over has no probability."""
        unread = Spans(starts, ends, np.zeros(len(starts)), np.full((len(starts), len(KINDS)), 1 / len(KINDS)))
        both = joined(self.detected, unread)
        _, firsts, same = np.unique(pair_keys(both.starts, both.ends), return_index=True, return_inverse=True)
        return both.where(firsts[same[len(self.detected.starts) :]])

    def within_longer(self, spans: Spans) -> Floats:
        """For each span, the probability of the likeliest longer name around it."""
        starts, ends, probabilities, _ = self.detected
        # Readings are in order of start, and no longer than the longest of them.
        firsts = np.searchsorted(starts, spans.ends - (ends - starts).max(initial=0))
        rows, owners = spread(firsts, np.maximum(np.searchsorted(starts, spans.starts, "right") - firsts, 0))
        around = (ends[rows] >= spans.ends[owners]) & ((ends - starts)[rows] > (spans.ends - spans.starts)[owners])
        return max_by(owners, probabilities[rows] * around, len(spans.starts))

    def has_word(self, spans: Spans) -> Mask:
        """Whether each span holds more than pronouns, other function words, figures and punctuation."""
        words_before = offsets_of(~has(self.traits, t.NOT_A_WORD))
        return np.asarray(words_before[spans.ends] > words_before[spans.starts])

    def possible_names(self) -> Spans:
        first, last = self.traits[self.detected.starts], self.traits[self.detected.ends - 1]
        is_ragged = has(first, t.PUNCTUATION) | has(last, t.FULL_STOP | t.SEPARATOR | t.OPENING | t.DASH)
        return self.detected.where(self.has_word(self.detected) & ~is_ragged)


def joined(one: Spans, other: Spans) -> Spans:
    return Spans(*map(np.concatenate, zip(one, other, strict=True)))


def distinct_spans(spans: Spans) -> Spans:
    return spans.where(first_rows(pair_keys(spans.starts, spans.ends)))


def _with_breaks(text: Text, language: Language) -> tuple[Tokens, Ints]:
    """The text as the detector takes it, with a break after each sequence, and where its own tokens then stand."""
    spellings = [*text.spellings, BREAK_FORM]
    described = np.array([describe(form, language) for form in spellings], np.uint64)
    words, bits = described[:, 0], described[:, 1].astype(np.int32)
    places, starts = np.arange(len(text.forms)) + text.sequences, text.starts + np.arange(len(text.starts))
    forms, glued = np.full(starts[-1], len(text.spellings)), np.zeros(starts[-1], np.int32)
    forms[places], glued[places] = text.forms, (text.gaps == Gap.NONE) * t.GLUED
    return Tokens(spellings, words, bits, forms, words[forms], mark_phrases(bits[forms] | glued), starts), places
