"""The words that the text puts beside each name and that may name its class."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, spread, take_rows
from harvester.discovery.lists import Lists
from harvester.extractors.matching import RuleMatcher
from harvester.index.corpus import Corpus
from harvester.index.lookups import join_segments
from harvester.index.schema import Arrays
from harvester.index.search import Matches
from harvester.model.document import Role
from harvester.model.rules import load_templates
from harvester.sweep.candidates import Candidates
from harvester.sweep.windows import LEFT, RIGHT, Windows
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has, noun_phrases, shifted
from harvester.text.tokens import name_keys, span_keys, to_phrase

_HITS = 5_000  # of the words of one rule
_LEADS = 20_000  # documents, whose first sentences often say what their subjects are
_BEFORE, _AFTER = 16, 32  # tokens read round a hit
_LEAST_PRECISION = 0.5
_SINGULAR_WEIGHT = 0.7  # "is a" gives a role or a description as often as a class
_FURTHER_CHARACTERS = 3
_LONGEST_CAPTION = 15
_LONGEST_HEADER = 4
_COMMON_PHRASE = 0.25  # its weight, against that of a proper name
_TITLE_WEIGHT = 0.8  # of a page's title, against the caption of the list itself


class Source(Enum):
    """Where a label stands."""

    RULE = auto()  # "rivers such as the Orrin"
    CAPTION = auto()  # "Rivers", above a list
    HEADER = auto()  # "River", above a column; as often a role, such as "Opponent"
    ADJOINING = auto()  # "the river Orrin"
    OWN_END = auto()  # "Orrin River"
    NEARBY = auto()

    @property
    def weight(self) -> float:
        return _WEIGHTS[self]


_WEIGHTS = {
    Source.RULE: 1.0,
    Source.CAPTION: 0.7,
    Source.HEADER: 0.2,
    Source.ADJOINING: 0.4,
    Source.OWN_END: 0.35,
    Source.NEARBY: 0.4,
}


class Sightings(NamedTuple):
    """Each sets the head of a noun phrase beside a name."""

    names: Ints  # rows
    heads: Ints  # positions
    weights: Floats


def find_sightings(windows: Windows, lists: Lists, language: Language) -> dict[Source, Sightings]:
    above = _in_captions(windows.corpus, lists, language)
    is_plural = has(windows.corpus.traits(above.heads), t.PLURAL | _unmarked(language))
    in_cell = windows.corpus.get("passages.role", windows.corpus.passage_at(above.heads)) == Role.CELL
    return {
        Source.RULE: _by_rules(windows.corpus, windows.names, language),
        Source.CAPTION: Sightings(*take_rows(above, is_plural)),
        Source.HEADER: Sightings(*take_rows(above, in_cell)),
        Source.ADJOINING: _adjoining(windows),
        Source.OWN_END: _own_ends(windows),
        Source.NEARBY: _nearby(windows),
    }


def _by_rules(corpus: Corpus, names: Candidates, language: Language) -> Sightings:
    """The rules, run backwards: they are matched with no label, round a sample of their own words."""
    rules = [rule for path in language.rule_files for rule in load_templates(path) if rule.precision > _LEAST_PRECISION]
    wordings = sorted({to_phrase(wording.between, language) for rule in rules for wording in rule.wordings})
    hits = Matches(corpus, wordings).sample(_HITS).rows if wordings else np.empty(0, np.int64)
    contents, leads = join_segments(corpus.in_segments(_some_leads), corpus.bases["tokens"])
    leads = leads[np.argsort(contents, kind="stable")[:_LEADS]]
    text = corpus.excerpts(*_stretches(corpus, np.append(hits, leads)))
    unmarked = has(text.traits, _unmarked(language))
    matcher = RuleMatcher(text, rules, language, np.unique(text.words[unmarked]).tolist())
    matched = matcher.matches()
    found = matcher.instances(matched)
    keys = name_keys(span_keys(text.words, found.starts, found.lengths), text.traits[found.starts + found.lengths - 1])
    rows = names.rows_of(keys)
    matched = matched.where(found.owners[rows >= 0])
    weights = np.array([rule.precision**3 * (1 if rule.plural else _SINGULAR_WEIGHT) for rule in rules])
    # Where a token is one character, the matcher knows only where a label that follows its instances begins.
    follows = np.array([rule.plural and not rule.class_first for rule in rules], bool)[matched.templates]
    is_open = follows & has(text.traits[matched.heads], t.UNSPACED)
    heads, at = spread(matched.heads + is_open, np.where(is_open, _FURTHER_CHARACTERS, 1))
    return Sightings(rows[rows >= 0][at], text.positions.take(heads, mode="clip"), weights[matched.templates[at]])


def _some_leads(segment: Arrays) -> list[Ints]:
    """The documents with the lowest hashes of their content, which are a random sample, and where their leads start."""
    documents = np.argsort(segment["documents.content"], kind="stable")[:_LEADS]
    starts = segment["passages.start"][segment["documents.lead"][documents]]
    return [segment["documents.content"][documents], starts.astype(np.int64)]


def _unmarked(language: Language) -> int:
    """The traits of nouns whose endings do not show their number, and any of which may be a plural."""
    return t.UNSPACED | t.CAPITAL * language.capitalises_nouns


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
    (owners, names), parts = lists.items.nonzero(), []
    for passages, weights in (lists.captions, lists.known), (titles, lists.known * has_title * _TITLE_WEIGHT):
        heads, holders = _caption_heads(corpus, passages, language)
        counts = np.bincount(holders, minlength=len(passages))[owners]
        at, rows = spread(np.searchsorted(holders, owners), counts * (weights[owners] > 0))
        parts.append((names[rows], heads[at], weights[owners[rows]] / counts[rows]))
    return Sightings(*map(np.concatenate, zip(*parts, strict=True)))


def _caption_heads(corpus: Corpus, captions: Ints, language: Language) -> tuple[Ints, Ints]:
    """Plural nouns, and the head of a short header in any number. Returns their positions and their captions."""
    first, last = corpus.bounds(captions)
    roles = corpus.get("passages.role", captions)
    last = np.where(np.isin(roles, (Role.ITEM, Role.MENU)) & (last - first > _LONGEST_HEADER), first, last)
    text = corpus.excerpts(np.maximum(first, last - _LONGEST_CAPTION), last)
    starts, ends = noun_phrases(text.traits)
    is_head = has(text.traits, t.PLURAL) & has(text.traits, t.INSIDE)
    if not language.head_first:  # "1998 Lions season" lists no lions
        is_head &= ~has(shifted(text.traits, 1), t.INSIDE) | has(shifted(text.traits, 1), t.LINKING)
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
    # Phrases that merely share a word, as the headings of a chapter do, are less of a class than proper names are.
    is_alone = has(windows.traits[:, LEFT], t.BREAK) & has(windows.traits[:, RIGHT], t.BREAK)
    proper = windows.mean(has(windows.corpus.traits(windows.names.ends - 1), t.CAPITAL | t.UNSPACED) & ~is_alone)
    return Sightings(np.tile(longer, 2), heads, np.tile(np.maximum(proper[longer], _COMMON_PHRASE), 2))


def _nearby(windows: Windows) -> Sightings:
    mentions, columns = np.nonzero(windows.is_content)
    return Sightings(windows.names.owners[mentions], windows.positions[mentions, columns], windows.shares[mentions])
