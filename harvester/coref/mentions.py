"""What is known about each mention before any two are compared."""

from __future__ import annotations

from enum import IntEnum

import numpy as np

from harvester.arrays import Floats, Ints, Keys, Mask, mix, offsets_of, run_starts, spread, sum_by
from harvester.coref.discourse import PRONOUNS, Discourse
from harvester.coref.syntax import NOUNS, VERBS, Kind, Role, Syntax, Tag, among, last_where, next_where
from harvester.learning.hashed import Features, both, bucket
from harvester.text import traits as t
from harvester.text.phrases import has, shifted

Form = IntEnum("Form", "PRONOUN NAME NOMINAL", start=0)
Gender = IntEnum("Gender", "UNKNOWN MALE FEMALE", start=0)
_LONGEST = 30  # tokens of a mention that are read
_LONGEST_NAME = 8
_SPEAKER_REACH = 6


class Mentions:
    """Columns with a row for each mention. Rows are in order of start, the longer of two first."""

    def __init__(self, text: Discourse, syntax: Syntax, starts: Ints, ends: Ints, heads: Ints, given: bool) -> None:
        order = np.lexsort((-ends, starts))
        self.starts, self.ends, self.heads = starts, ends, heads = starts[order], ends[order], heads[order]
        self.text, self.tags, self.given = text, syntax.tags, given
        tags = syntax.tags
        self.documents, self.sentences = text.documents[heads], text.sentences[heads]
        self.firsts = np.searchsorted(self.documents, self.documents)  # each document's first mention
        self.pronouns = sum((n * text.is_a(p)[heads] for n, p in enumerate(PRONOUNS, 1)), np.zeros_like(heads))
        capital = has(text.traits, t.CAPITAL)
        proper = capital & (among(tags, Tag.NAME, Tag.NAMES) | ~has(text.traits, t.INITIAL | t.STOP))
        self.forms = np.where(self.pronouns > 0, Form.PRONOUN, np.where(proper[heads], Form.NAME, Form.NOMINAL))
        self.is_name, self.is_pronoun = self.forms == Form.NAME, self.forms == Form.PRONOUN
        is_pair = tags[heads] == Tag.CONJUNCTION
        leading = np.where(is_pair, last_where(syntax.is_head)[heads], heads)
        self.roles = syntax.roles[leading]

        # A name runs both ways from its head: "Bank of Norway", "Apollo 11".
        in_name = proper & has(text.traits, t.INSIDE) | has(text.traits, t.LINKING) & (tags != Tag.POSSESSIVE)
        in_name |= has(text.traits, t.NUMBER) & has(text.traits, t.INSIDE)
        self.name_starts = np.maximum.reduce([last_where(~in_name)[heads] + 1, starts, heads - _LONGEST_NAME])
        self.name_ends = np.minimum.reduce([next_where(~in_name)[heads], ends, heads + _LONGEST_NAME])

        content = ~has(text.traits, t.ARTICLE | t.PUNCTUATION | t.POSSESSIVE)
        self.head_keys = np.where(self.is_pronoun, self.pronouns.astype(np.uint64), text.stems[heads])
        self.keys = self._sum(content, starts, ends)
        self.head_keys[is_pair] = self.keys[is_pair]
        self.core_keys = self._sum(content, starts, self.name_ends)
        self.name_keys = self._sum(content, self.name_starts, self.name_ends)
        self.core_words = self._word_set(~has(text.traits, t.STOP | t.PUNCTUATION), starts, self.name_ends)
        self.all_words = self._word_set(~has(text.traits, t.STOP | t.PUNCTUATION), starts, ends)
        self.head_words = self._word_set(among(tags, *NOUNS), heads, heads + 1)
        self.proper_words = self._word_set(proper | has(text.traits, t.NUMBER), starts, ends)

        _, first_seen, self.same_head, counts = np.unique(
            both(self.head_keys, self.documents), return_index=True, return_inverse=True, return_counts=True
        )
        self.is_new, self.frequencies = first_seen[self.same_head] == np.arange(len(heads)), counts[self.same_head]
        self.kinds = self._kinds(syntax.kinds[leading])
        self.genders = self._genders()
        self.is_plural = among(tags[heads], Tag.NOUNS, Tag.NAMES) | text.is_a("we", "they")[heads]
        self.is_joined = is_pair | (tags[heads + 1] == Tag.CONJUNCTION) & (ends > heads + 2)
        self.is_nested = ends <= np.maximum.accumulate(np.concatenate([[0], ends]))[:-1]
        self.described = self._described()
        self.descriptions = self._descriptions()
        self.quotes, self.is_quoted, self.speaks, self.speakers = self._speech()
        self.verbs = np.cumsum(tags == Tag.FINITE)[heads]
        self.agreement, self.agreeing = self._agreement()
        by_head = np.argsort(self.same_head, kind="stable")
        self.next_same_head = np.empty(len(heads), np.int64)
        self.next_same_head[by_head] = np.where(
            shifted(run_starts(self.same_head[by_head]), 1), len(heads), shifted(by_head, 1)
        )
        self.is_definite = (self.forms == Form.NOMINAL) & text.is_a("definite")[starts] & (ends - starts <= 3)
        self.noun_classes = text.is_a("organisation")[heads] + 2 * text.is_a("place")[heads]
        self.is_aside = has(text.traits[heads], t.BRACKETED)
        self.commas = np.cumsum(tags == Tag.COMMA)[heads]
        self.subjects = offsets_of((self.roles == Role.SUBJECT) & ~self.is_nested)
        self.follows_copula = text.is_a("copula")[starts - 1]

    def __len__(self) -> int:
        return len(self.heads)

    def name(self, mention: int) -> str:
        return " ".join(self.text.spellings[self.name_starts[mention] : self.name_ends[mention]])

    def _reduce(self, join: np.ufunc, values: Keys, starts: Ints, ends: Ints) -> Keys:
        lengths = np.minimum(ends - starts, _LONGEST)
        return np.asarray(join.reduceat(values[spread(starts, lengths)[0]], offsets_of(lengths)[:-1]))

    def _sum(self, wanted: Mask, starts: Ints, ends: Ints) -> Keys:
        return self._reduce(np.add, self.text.words * wanted, starts, ends)

    def _word_set(self, wanted: Mask, starts: Ints, ends: Ints) -> Keys:
        """A set of words as two bits for each, so that sets compare in one instruction."""
        hashes, one = mix(self.text.stems), np.uint64(1)
        bits = one << (hashes & np.uint64(63)) | one << (hashes >> np.uint64(58))
        return self._reduce(np.bitwise_or, bits * wanted, starts, ends)

    def _kinds(self, scores: Floats) -> Ints:
        """All of a name's occurrences vote on what kind of thing it is."""
        pooled = np.zeros_like(scores)
        np.add.at(pooled, self.same_head[self.is_name], scores[self.is_name])
        kinds = np.where(self.is_name[:, None], pooled[self.same_head], scores).argmax(axis=1)
        return np.where(self.text.is_a("i", "you", "he", "she")[self.heads], Kind.PERSON, kinds)

    def _genders(self) -> Ints:
        """From a title, first name or noun. A bare surname takes the gender of its fuller forms, if they agree."""
        text, capital = self.text, has(self.text.traits, t.CAPITAL)
        marked = (
            text.is_a("male") | text.is_a("male_name") & capital,
            text.is_a("female") | text.is_a("female_name") & capital,
        )
        of_token = (marked[0] * Gender.MALE + marked[1] * Gender.FEMALE) % len(Gender)
        first = np.where(self.is_name, self.name_starts, self.heads)
        own = np.where(of_token[first] > 0, of_token[first], of_token[np.minimum(first + 1, self.heads)])
        male, female = (sum_by(self.same_head, own == g, len(own))[self.same_head] > 0 for g in list(Gender)[1:])
        return np.where(own > 0, own, (male * Gender.MALE + female * Gender.FEMALE) % len(Gender))

    def _agreement(self) -> tuple[Ints, Ints]:
        """Which of he, she, it and they each mention would be, and running counts of the mentions that each fits."""
        plural, person = self.is_plural | self.is_joined, self.kinds == Kind.PERSON
        third = ~self.text.is_a("i", "we", "you")[self.heads]
        he, she = (person & ~plural & (self.genders != other) for other in (Gender.FEMALE, Gender.MALE))
        fits = np.array([he, she, ~person & ~plural, plural]).T & third[:, None]
        return fits.argmax(axis=1), np.cumsum(np.vstack([np.zeros((1, 4), bool), fits]), axis=0)

    def _described(self) -> Ints:
        """The mention of which each is an apposition or a predicate nominal, or -1."""
        text, described = self.text, np.full(len(self), -1)
        ending_at, subject_at = np.full(len(text), -1), np.full(len(text), -1)
        ending_at[self.ends - 1] = np.arange(len(self))
        subjects = np.flatnonzero(self.roles == Role.SUBJECT)
        subject_at[self.heads[subjects]] = subjects
        before = last_where(self.tags != Tag.ADVERB)[self.starts]
        apposed = among(self.tags[before], Tag.COMMA, Tag.OPENING) & (self.roles != Role.CONJUNCT) & ~self.is_pronoun
        apposed &= self.roles != Role.SUBJECT
        described[apposed] = ending_at[before - 1][apposed]
        predicate = text.is_a("copula")[before]
        described[predicate] = subject_at[last_where((subject_at >= 0) | text.is_break)[before]][predicate]
        described[shifted(self.starts, -1) == self.starts] = -1
        return described

    def _descriptions(self) -> Keys:
        """The nouns that the document uses to say what each name is."""
        nouns = np.flatnonzero((self.described >= 0) & (self.forms == Form.NOMINAL))
        sets = np.zeros(len(self), np.uint64)
        np.bitwise_or.at(sets, self.same_head[self.described[nouns]], self.head_words[nouns])
        return np.where(self.is_name, sets[self.same_head], np.uint64(0))

    def _speech(self) -> tuple[Ints, Mask, Mask, Ints]:
        """For each mention: quotations begun so far, whether it is in one, whether it speaks, and its speaker or -1."""
        text = self.text
        straight = text.is_word('"') & ~text.is_a("opening_quote", "closing_quote")
        starts_speech = shifted(text.is_break, -1) | shifted(has(text.traits, t.CAPITAL), 1) & ~among(
            shifted(self.tags, -1), Tag.COMMA, Tag.STOP
        )
        opens = text.is_a("opening_quote") | straight & (starts_speech | shifted(text.is_a("speech"), -2)) & ~shifted(
            text.is_break, 1
        )
        closes = text.is_a("closing_quote") & (self.tags != Tag.POSSESSIVE) | straight & ~opens
        closes[text.document_starts[1:] - 1] = True
        inside, numbers = opens[last_where(opens | closes)], np.cumsum(opens)
        is_quoted, speech = inside[self.heads], text.is_a("speech")
        speaks = ~is_quoted & (speech[self.starts - 1] | speech[self.ends] | speech[self.heads + 1])
        speaking = np.flatnonzero(speaks)
        speakers = np.full(int(numbers.max(initial=0)) + 2, -1)
        heads = self.heads[speaking]
        following, preceding = next_where(opens)[heads], last_where(closes)[heads]
        leads = opens[following] & (
            text.sentences[following] - text.sentences[heads] <= (following - heads < _SPEAKER_REACH)
        )
        leads &= text.documents[following] == text.documents[heads]
        speakers[numbers[following[leads]]] = speaking[leads]
        trails = (heads - preceding < _SPEAKER_REACH) & ~text.is_break[preceding]
        speakers[numbers[preceding[trails]]] = speaking[trails]
        return numbers[self.heads], is_quoted, speaks, np.where(is_quoted, speakers[numbers[self.heads]], -1)

    def features(self, side: str) -> Features:
        text, tags, rows = self.text, self.tags, np.arange(len(self))
        opener = among(tags[self.starts], Tag.DETERMINER, Tag.POSSESSOR, Tag.PRONOUN)
        opening = np.searchsorted(self.sentences, self.sentences)
        next_word = next_where(~has(text.traits, t.BRACKETED) & (tags != Tag.ADVERB))[self.heads]
        features = {
            "form": both(self.forms, np.full(len(self), self.given)),
            "pronoun": both(self.pronouns, self.is_quoted),
            "head": np.where(self.is_name, np.uint64(0), text.words[self.heads]),
            "head tag": both(tags[self.heads], self.is_joined),
            "head class": text.classes[self.heads],
            "opener": np.where(opener, text.words[self.starts], tags[self.starts].astype(np.uint64)),
            "length": both(bucket(self.heads - self.starts, 1, 2, 3), bucket(self.ends - self.heads, 2, 3, 7)),
            "word before": text.words[self.starts - 1],
            "word after": text.words[self.ends],
            "tag before": tags[self.starts - 1],
            "tag after": tags[self.ends],
            "tag beyond": both(
                tags[self.ends + 1], tags[self.ends + 2] == Tag.TO, self.pronouns == PRONOUNS.index("it") + 1
            ),
            "kind": both(self.kinds, self.forms),
            "gender": self.genders,
            "aside": both(self.is_aside, tags[self.ends] == Tag.OPENING),
            "clause": both(
                np.minimum(self.verbs - self.verbs[opening], 2), self.roles == Role.SUBJECT, tags[next_word]
            ),
            "first tag": tags[last_where(text.is_break)[self.heads] + 1],
            "governor": text.stems[last_where(among(tags, *VERBS, Tag.BREAK))[self.starts]]
            * (self.roles == Role.OBJECT),
            "name length": both(np.minimum(self.name_ends - self.name_starts, 3), self.is_name, self.is_new),
            "role": both(self.roles, self.is_nested),
            "place": both(bucket(rows - opening, 1, 2, 4), self.speaks, self.described >= 0),
            "frequency": both(bucket(self.frequencies, 2, 3, 5, 9), self.is_new, self.forms),
            "topic": both(self.firsts == rows, self.same_head == self.same_head[self.firsts], self.is_name),
        }
        return {f"{side} {name}": values for name, values in features.items()}
