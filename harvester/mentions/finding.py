"""Finds every mention of some rows, in any of their spellings. No two mentions overlap."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Mask, mask_of, spread, take_rows
from harvester.index import Index
from harvester.index.corpus import Corpus
from harvester.index.search import Matches
from harvester.text import traits as t
from harvester.text.identity import spaced_and_hyphenated
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.spelling import describe, name_forms
from harvester.text.tokens import Phrase


class Member(NamedTuple):
    """A row of a class, or a name that has none."""

    id: str
    spellings: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.spellings[0]


class Spans(NamedTuple):
    """Mentions: the row of each, and its tokens."""

    rows: Ints
    starts: Ints
    ends: Ints

    def where(self, kept: Mask | Ints) -> Spans:
        return Spans(*take_rows(self, kept))

    def renumbered(self, numbers: Sequence[int]) -> Spans:
        """With each row's new number, and without the rows whose number is -1."""
        rows = np.array(numbers, np.int64).take(self.rows)
        return self._replace(rows=rows).where(rows >= 0)

    def joined(self, others: Spans) -> Spans:
        return Spans(*map(np.concatenate, zip(self, others, strict=True)))


class _Spelling(NamedTuple):
    row: int
    phrase: Phrase
    first: int = 0  # the traits of its first token
    last: int = 0


def find_mentions(index: Index, corpus: Corpus, rows: Sequence[Member]) -> Spans:
    """In order of position. Where mentions overlap, the longest stands, and then the one of the earlier row."""
    return _without_overlaps(find_spellings(index, corpus, rows))


def find_spellings(index: Index, corpus: Corpus, rows: Sequence[Member]) -> Spans:
    """Every place where a row is spelled, even within another."""
    spellings = _spellings(rows, index.language)
    owners, spans = _occurrences(corpus, spellings)
    if corpus is index.documents:  # capitals mean nothing in a log
        spans = spans.where(_is_written_as(corpus, spans, spellings, owners))
    # A name that the user added may have been typed without care for capitals, accents or hyphens.
    if unseen := np.flatnonzero(~mask_of(spans.rows, len(rows))).tolist():
        alike = zip(unseen, index.look_alikes([rows[row].name for row in unseen]), strict=True)
        _, others = _occurrences(corpus, [_Spelling(row, phrase) for row, phrases in alike for phrase in phrases])
        spans = spans.joined(others)
    return spans


def _spellings(rows: Sequence[Member], language: Language) -> list[_Spelling]:
    found = []
    for row, member in enumerate(rows):
        for text in dict.fromkeys(text for name in member.spellings for text in spaced_and_hyphenated(name)):
            if described := [describe(form, language) for form in name_forms(text, language)]:
                words, traits = zip(*described, strict=True)
                found.append(_Spelling(row, words, traits[0], traits[-1]))
    return list(dict.fromkeys(found))


def _occurrences(corpus: Corpus, spellings: Sequence[_Spelling]) -> tuple[Ints, Spans]:
    """Whatever their capitals and number. Returns which spelling each is, too."""
    matches = Matches(corpus, [spelling.phrase for spelling in spellings])
    owners, starts = matches.every()
    rows = np.array([spelling.row for spelling in spellings], np.int64)
    return owners, Spans(rows.take(owners), starts, starts + matches.lengths.take(owners))


def _is_written_as(corpus: Corpus, spans: Spans, spellings: Sequence[_Spelling], owners: Ints) -> Mask:
    """Whether each occurrence has the capitals and the number that its spelling needs."""
    own_first, own_last = np.array([spelling[2:] for spelling in spellings], np.int64).reshape(-1, 2).take(owners, 0).T
    first, last = corpus.traits(spans.starts), corpus.traits(spans.ends - 1)
    is_proper, is_one_word = has(own_first, t.CAPITAL), spans.ends - spans.starts == 1
    # "Turkey" is not "turkey", nor "Williams" "William".
    as_proper = has(first, t.CAPITAL) & (has(last, t.PLURAL) == has(own_last, t.PLURAL))
    # "US" is not "Us", and "The Who" is not the "Who" that opens a question.
    stands_out = np.where(has(own_first, t.UPPER), has(first, t.UPPER), ~has(first, t.INITIAL | t.UPPER))
    as_proper &= stands_out | ~(is_one_word & has(own_first, t.STOP))
    return np.asarray(as_proper | ~is_proper)


def _without_overlaps(spans: Spans) -> Spans:
    if not len(spans.rows):
        return spans
    spans = spans.where(np.lexsort((spans.rows, -spans.ends, spans.starts)))
    reach = np.maximum.accumulate(spans.ends)
    kept = spans.starts >= np.append(0, reach[:-1])  # the first of each run of overlapping spans
    firsts = np.flatnonzero(kept)
    ends = np.append(firsts[1:], len(kept))
    # Nearly always it covers the others. The rest, such as "New York City College", are settled one by one.
    crossed = spans.ends.take(firsts) < reach.take(ends - 1)
    contested, _ = spread(firsts[crossed], (ends - firsts)[crossed])
    taken: set[int] = set()
    for at in contested[np.argsort((spans.starts - spans.ends)[contested], kind="stable")].tolist():
        tokens = range(spans.starts[at], spans.ends[at])
        kept[at] = taken.isdisjoint(tokens)
        if kept[at]:
            taken.update(tokens)
    return spans.where(kept)
