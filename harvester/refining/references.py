"""What coreference adds to a list: in "Saab opened a plant. The company is a car maker", Saab is a car maker."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, offsets_of
from harvester.coref.discourse import split_text
from harvester.coref.documents import Mention, Resolver
from harvester.extractors.matching import RuleMatcher
from harvester.extractors.rules import names_class
from harvester.index import Index
from harvester.index.corpus import Corpus, Excerpts
from harvester.index.search import Matches
from harvester.index.variants import SINGULAR
from harvester.model.errors import UsageError
from harvester.model.harvest import Candidate, Evidence, Harvest
from harvester.model.rules import Template, load_templates
from harvester.state.labels import Label, make_label
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.spelling import describe
from harvester.text.tokens import Phrase, name_phrase, split_name, to_phrase
from harvester.text.vocabulary import tokenise

COREFERENCE = "coreference"
_PLACES = 400  # occurrences of a label that are read
_BEFORE, _AFTER = 120, 25  # tokens around each
_CLAUSE = 120  # characters on each side of a mention in which a rule may match
_STAND_IN = "Zyxwv"  # takes a mention's place, since rules want a name
_DESCRIPTION_PRECISION = 0.7  # of "the car maker"
_QUOTES = 2


class Reference(NamedTuple):
    """A later mention of a name that puts it in the class."""

    name: str
    precision: float
    quote: Evidence


class _Window(NamedTuple):
    """The text that leads up to an occurrence of a label."""

    text: str
    label: Label
    label_start: int  # characters
    label_end: int
    passage: int


class _Link(NamedTuple):
    window: _Window
    name: Mention
    later: Mention


def find_references(index: Index, harvest: Harvest, muted: Container[str] = ()) -> list[Reference]:
    """Reads back from the class's label, so that it also finds names that the harvest missed."""
    corpus, language = index.documents, index.language
    texts = (harvest.spec.name, *harvest.spec.labels, harvest.inferred_name)
    labels = dict.fromkeys(label for text in texts if text and (label := make_label(text, language)))
    # That something is a river does not make it one of the "rivers of Asia".
    windows = [each for label in labels if len(label.modifiers) < len(label.core) for each in _windows(corpus, label)]
    if not windows:
        return []
    try:
        resolver = Resolver(language)
    except UsageError:  # the language has no model
        return []
    resolved = zip(windows, resolver.resolve(window.text for window in windows), strict=True)
    links = [link for window, entities in resolved for entity in entities for link in _links(window, entity, language)]
    found: dict[tuple[str, str], Reference] = {}
    for link, pattern, precision in chain(_definitions(links, language), _descriptions(links, language)):
        if pattern not in muted:
            name, quote = _bare(link.name.text, language), _quote(corpus, link, pattern, language)
            found.setdefault((name, quote.text), Reference(name, precision, quote))
    return list(found.values())


def credit(
    index: Index, harvest: Harvest, references: Sequence[Reference], trust: float, refused: Sequence[str]
) -> list[Candidate]:
    """The rows, and any new ones after them, with each name's confidence raised by the references to it."""
    key = partial(name_phrase, language=index.language)
    by_name: dict[Phrase, list[Reference]] = defaultdict(list)
    for reference in references:
        by_name[key(reference.name)].append(reference)
    barred, rows = set(map(key, refused)), []
    for row in harvest.candidates:
        keys = [key(name) for name in (row.name, *row.aliases)]
        own = [reference for each in keys for reference in by_name.pop(each, ())]
        rows.append(_supported(row, own, trust) if own and barred.isdisjoint(keys) else row)
    last_round = max((row.round for row in rows), default=0) + 1
    for phrase, own in by_name.items():
        if phrase not in barred:
            fresh = Candidate(own[0].name, 0.0, False, round=last_round, hits=index.hits(own[0].name))
            rows.append(_supported(fresh, own, trust))
    return rows


def _supported(row: Candidate, references: Sequence[Reference], trust: float) -> Candidate:
    """A reference weighs less for a common name, of which the ranker has seen much else."""
    support = 1 - float(np.prod([1 - reference.precision for reference in references]))
    support *= min(1.0, float(np.sqrt(5 * len(references) / max(row.hits, 1))))
    quotes = [reference.quote for reference in sorted(references, key=lambda each: -each.precision)[:_QUOTES]]
    return replace(
        row,
        confidence=round(1 - (1 - row.confidence) * (1 - trust * support), 4),
        extractors=(*row.extractors, COREFERENCE),
        scores={**row.scores, COREFERENCE: round(support, 4)},
        load_evidence=lambda: [*row.evidence, *quotes],
    )


def _windows(corpus: Corpus, label: Label) -> Iterator[_Window]:
    matches = Matches(corpus, label.spellings)
    owners, positions = matches.sample(_PLACES, SINGULAR)
    for start, length in zip(positions[:_PLACES].tolist(), matches.lengths[owners].tolist(), strict=False):
        passage = corpus.passage_at(np.array([start]))
        opening = corpus.extent(corpus.get("passages.document", passage))[0]
        first, last = max(int(opening[0]), start - _BEFORE), int(corpus.bounds(passage)[1][0])
        bits = corpus.traits(np.arange(first, start + 1))
        if first > opening[0]:  # half a sentence would mislead the resolver
            skipped = int(has(bits, t.INITIAL).argmax())
            first, bits = first + skipped, bits[skipped:]
        breaks = first + np.flatnonzero(has(bits, t.BREAK))
        starts: Ints = np.r_[first, breaks + 1]
        ends = [start, start + length, min(last, start + length + _AFTER)]
        *earlier, before, through, whole = corpus.texts(np.r_[starts, starts[-1], starts[-1]], np.r_[breaks, ends])
        lead = "".join(f"{text}\n\n" for text in earlier)
        yield _Window(lead + whole, label, len(lead + before), len(lead + through), int(passage[0]))


def _links(window: _Window, entity: Sequence[Mention], language: Language) -> Iterator[_Link]:
    """Each pronoun or description near the label, with the entity's last name before it."""
    name = None
    for mention in entity:
        if mention.form == "name":
            name = mention
        elif name and name.end <= mention.start < window.label_end and window.label_start - mention.end < _CLAUSE:
            bare = name_phrase(_bare(name.text, language), language)
            if bare and bare not in (*window.label.spellings, name_phrase(mention.text, language)):
                yield _Link(window, name, mention)


def _bare(text: str, language: Language) -> str:
    """A name without its article, or what follows a comma or bracket. Empty if it is more of a description."""
    words = re.split(r"[,(<\[]", text)[0].split()
    for at, word in reversed(list(enumerate(words[:-1]))):
        if word.islower() and not describe(word, language)[1] & (t.STOP | t.CONNECTOR):  # as in "Last year Saab"
            del words[: at + 1]
            break
    if len(words) > 1 and describe(words[0], language)[1] & t.ARTICLE:
        del words[0]
    name = " ".join(words)
    if not words or words[0].islower() or words[-1].islower() or name not in text:
        return ""
    return "" if any(describe(form, language)[1] & t.POSSESSIVE for form in split_name(name, language)) else name


def _definitions(links: Sequence[_Link], language: Language) -> Iterator[tuple[_Link, str, float]]:
    """The links whose later mention a singular rule would extract, if it were a name."""
    rules: list[Template] = [rule for path in language.rule_files for rule in load_templates(path) if not rule.plural]
    links = [link for link in links if link.later.end <= link.window.label_start]
    if not links or not rules:
        return
    clauses = (
        f"{window.text[max(later.start - _CLAUSE, 0) : later.start]}{_STAND_IN}{window.text[later.end :]}"
        for window, _, later in links
    )
    tokens = tokenise((clause.split("\n\n")[-1] for clause in clauses), language)
    owners = np.repeat(np.arange(len(links)), np.diff(tokens.starts))
    text = Excerpts(np.arange(len(owners)), owners, tokens.starts, tokens.words, tokens.traits)
    matcher = RuleMatcher(text, rules, language)
    matched = matcher.matches()
    stands_in = text.words[matcher.phrases.ends[matched.instances] - 1] == np.uint64(to_phrase(_STAND_IN, language)[0])
    for label in dict.fromkeys(link.window.label for link in links):
        for row in np.flatnonzero(stands_in & names_class(text, matched, label, language.head_first)).tolist():
            link, rule = links[owners[matched.heads[row]]], rules[matched.templates[row]]
            if link.window.label == label:
                yield link, rule.describe(label.singular, label.plural), rule.precision


def _descriptions(links: Sequence[_Link], language: Language) -> Iterator[tuple[_Link, str, float]]:
    """The links whose later mention is the label itself: "the car maker", "the Swedish car maker"."""
    for link in links:
        window, name, later = link
        if later.start < window.label_start and later.end == window.label_end:
            opener, *rest = (describe(form, language)[1] for form in split_name(later.text, language))
            is_plain = opener & t.ARTICLE and not any(bits & (t.PREPOSITION | t.POSSESSIVE) for bits in rest)
            # Within a sentence this is an apposition or a definition, which the rules have counted.
            if is_plain and any(name.end < start <= later.start for start, _ in _sentences(window.text, language)):
                yield link, f"_ … the {window.label.singular}", _DESCRIPTION_PRECISION


def _quote(corpus: Corpus, link: _Link, pattern: str, language: Language) -> Evidence:
    """The name's sentence and the label's, with an ellipsis for any between them."""
    window, name, _ = link
    spans = [span for span in _sentences(window.text, language) if span[1] > name.start]
    spans = [span for span in spans if span[0] < window.label_end]
    joint = " … " if len(spans) > 2 else " "
    text = joint.join(window.text[start:end] for start, end in dict.fromkeys([spans[0], spans[-1]]))
    bare = _bare(name.text, language)
    start = name.start + name.text.index(bare) - spans[0][0]
    passage = np.array([window.passage])
    source, page = corpus.source(int(corpus.get("passages.document", passage)[0])), corpus.get("passages.page", passage)
    return Evidence(source, text, COREFERENCE, start, start + len(bare), pattern, int(page[0]))


def _sentences(text: str, language: Language) -> list[tuple[int, int]]:
    [(sentences, offsets)] = split_text([text], language)
    edges = offsets_of(np.array([len(each) for each in sentences], np.int64)).tolist()
    return [(offsets[first][0], offsets[last - 1][1]) for first, last in pairwise(edges)]
