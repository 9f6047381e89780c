"""The words that the text puts beside each name and that may name its class."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, spread
from harvester.discovery.lists import Lists
from harvester.extractors.matching import RuleMatcher
from harvester.index.corpus import Corpus
from harvester.index.search import Matches
from harvester.model.document import Role
from harvester.model.rules import load_templates
from harvester.sweep.candidates import Candidates
from harvester.sweep.windows import LEFT, RIGHT, Windows
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has, noun_phrases
from harvester.text.tokens import name_keys, span_keys, to_phrase

_HITS = 5_000  # of the words of one rule
_BEFORE, _AFTER = 16, 32  # tokens read round a hit
_LEAST_PRECISION = 0.5
_LONGEST_CAPTION = 15
_LONGEST_HEADER = 4
_TITLE_WEIGHT = 0.5  # of a page's title, against the caption of the list itself


class Source(Enum):
    """Where a label stands."""

    RULE = auto()  # "rivers such as the Orrin"
    CAPTION = auto()
    ADJOINING = auto()  # "the river Orrin"
    OWN_END = auto()  # "Orrin River"
    NEARBY = auto()

    @property
    def weight(self) -> float:
        return _WEIGHTS[self]


_WEIGHTS = {Source.RULE: 1.0, Source.CAPTION: 0.3, Source.ADJOINING: 0.4, Source.OWN_END: 0.35, Source.NEARBY: 0.4}


class Sightings(NamedTuple):
    """Each sets the head of a noun phrase beside a name."""

    names: Ints  # rows
    heads: Ints  # positions
    weights: Floats


def find_sightings(windows: Windows, lists: Lists, language: Language) -> dict[Source, Sightings]:
    return {
        Source.RULE: _by_rules(windows.corpus, windows.names, language),
        Source.CAPTION: _in_captions(windows.corpus, lists, language),
        Source.ADJOINING: _adjoining(windows),
        Source.OWN_END: _own_ends(windows),
        Source.NEARBY: _nearby(windows),
    }


def _by_rules(corpus: Corpus, names: Candidates, language: Language) -> Sightings:
    """The rules, run backwards: they are matched with no label, round a sample of their own words."""
    rules = [rule for path in language.rule_files for rule in load_templates(path) if rule.precision > _LEAST_PRECISION]
    wordings = sorted({to_phrase(wording.between, language) for rule in rules for wording in rule.wordings})
    hits = Matches(corpus, wordings).sample(_HITS).rows if wordings else np.empty(0, np.int64)
    leads, _ = corpus.bounds(corpus.get("documents.lead", np.arange(corpus.size("documents"))))
    text = corpus.excerpts(*_stretches(corpus, np.append(hits, leads)))
    matcher = RuleMatcher(text, rules, language)
    matched = matcher.matches()
    found = matcher.instances(matched)
    keys = name_keys(span_keys(text.words, found.starts, found.lengths), text.traits[found.starts + found.lengths - 1])
    rows = names.rows_of(keys)
    matched = matched.where(found.owners[rows >= 0])
    precisions = np.array([rule.precision for rule in rules])
    return Sightings(rows[rows >= 0], text.positions[matched.heads], precisions[matched.templates] ** 3)


def _stretches(corpus: Corpus, hits: Ints) -> tuple[Ints, Ints]:
    """The text round the hits, joined where it overlaps."""
    hits = np.sort(hits)
    first, last = corpus.bounds(corpus.passage_at(hits))
    starts, ends = np.maximum(hits - _BEFORE, first), np.minimum(hits + _AFTER, last)
    opens = np.append(True, starts[1:] > ends[:-1])[: len(hits)]
    return starts[opens], ends[np.roll(opens, -1)]


def _in_captions(corpus: Corpus, lists: Lists, language: Language) -> Sightings:
    """The heading or column header above each list, and the title of its page."""
    titles = corpus.get("documents.first", corpus.get("passages.document", lists.captions))
    has_title = (corpus.get("passages.role", titles) == Role.TITLE) & (titles != lists.captions)
    parts = []
    for passages, weights in (lists.captions, lists.known), (titles, lists.known * has_title * _TITLE_WEIGHT):
        heads, holders = _caption_heads(corpus, passages, language)
        counts = np.bincount(holders, minlength=len(passages))[lists.owners]
        at, rows = spread(np.searchsorted(holders, lists.owners), counts * (weights[lists.owners] > 0))
        parts.append((lists.names[rows], heads[at], weights[lists.owners[rows]] / counts[rows]))
    return Sightings(*map(np.concatenate, zip(*parts, strict=True)))


def _caption_heads(corpus: Corpus, captions: Ints, language: Language) -> tuple[Ints, Ints]:
    """Plural nouns, and the head of a short header in any number. Returns their positions and their captions."""
    first, last = corpus.bounds(captions)
    roles = corpus.get("passages.role", captions)
    last = np.where(np.isin(roles, (Role.ITEM, Role.MENU)), first, last)
    text = corpus.excerpts(np.maximum(first, last - _LONGEST_CAPTION), last)
    starts, ends = noun_phrases(text.traits)
    is_head = has(text.traits, t.PLURAL) & has(text.traits, t.INSIDE)
    is_header = (last - first <= _LONGEST_HEADER) & np.isin(roles, (Role.CELL, Role.HEADING))
    in_header = is_header[text.owners[starts]]
    heads = (starts if language.head_first else ends - 1)[in_header]
    is_head[heads] = True
    # "Catalog name" heads a column of catalogs.
    vague = [word for label in sorted(language.vague_labels) for word in to_phrase(label, language)]
    qualified = np.isin(text.words[heads], np.array(vague, np.uint64)) & (ends - starts > 1)[in_header]
    is_head[heads[qualified] + (1 if language.head_first else -1)] = True
    return text.positions[is_head], text.owners[is_head]


def _adjoining(windows: Windows) -> Sightings:
    """The words just before and after each mention, beyond any quotation mark or bracket."""
    parts = []
    for side in LEFT, RIGHT:
        columns = side + has(windows.traits[:, side], t.QUOTE | t.OPENING | t.CLOSING)
        mentions = np.flatnonzero(windows.is_content[np.arange(len(columns)), columns])
        heads = windows.positions[mentions, columns[mentions]]
        parts.append((windows.names.owners[mentions], heads, windows.shares[mentions]))
    return Sightings(*map(np.concatenate, zip(*parts, strict=True)))


def _own_ends(windows: Windows) -> Sightings:
    """The first and last words of each longer name."""
    longer = np.flatnonzero(windows.names.lengths > 1)
    heads = windows.own_positions[np.append(windows.own_firsts[longer], windows.own_lasts[longer])]
    return Sightings(np.tile(longer, 2), heads, np.ones(len(heads)))


def _nearby(windows: Windows) -> Sightings:
    mentions, columns = np.nonzero(windows.is_content)
    return Sightings(windows.names.owners[mentions], windows.positions[mentions, columns], windows.shares[mentions])
