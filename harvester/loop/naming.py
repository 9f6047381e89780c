"""What the corpus calls a set of names: the rules run backwards, and the captions of their lists."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harvester.arrays import (
    Floats,
    Ints,
    best_by,
    distinct,
    first_rows,
    pair_keys,
    rank_in_run,
    sum_by,
    tally_pairs,
    top,
)
from harvester.extractors.matching import RuleMatcher
from harvester.extractors.rules import RULE
from harvester.index.search import Matches, titled_documents
from harvester.index.variants import LOWER_CASE, count_variants
from harvester.model.document import Role
from harvester.state import Family, State, Support
from harvester.state.labels import Label, make_label
from harvester.text import traits as t
from harvester.text.phrases import has, noun_phrases
from harvester.text.tokens import span_keys

_LONGEST_LABEL = 3
_MEMBERS, _OTHERS = 30, 25
_PASSAGES = 1000
_COORDINATIONS = 400
_MOST_FROM_LISTS = 0.35  # a heading names a role ("Opponents") as often as a class
_LISTS = 60
_SHORTLIST = 40
# The power to which each sign of a good class name is raised, from a conditional logit fit on the training classes.
_POWERS = {
    "covered": 0.7,
    "anchors": 0.3,
    "precision": 1.4,
    "statements": 1.0,
    "headings": 0.7,
    "words": -1.0,
    "common": 0.2,
}
_SUBCLASSES = 5
_LEAST_SUBCLASS_PRIOR = 0.7

_Sightings = tuple[Ints, Ints, Ints, Floats]  # a name's row, the far end of its label's phrase, its head, a weight


class Naming(NamedTuple):
    label: Label
    fit: float
    signs: dict[str, float]  # from which the fit is worked out


def find_labels(state: State, supports: Sequence[Support]) -> list[Naming]:
    """Labels of the members and of the best names that were turned down, those that fit the class best first."""
    corpus, language = state.index.documents, state.index.language
    weights = state.beliefs.members**2 + 2 * state.beliefs.anchors
    members = state.beliefs.leaders(_MEMBERS)
    if not corpus.size("tokens") or not len(members):
        return []
    others = top(state.beliefs.confidence * (weights == 0), _OTHERS)
    parts = [_by_rules(state, supports, members, others)]
    parts += [
        _by_lists(state, each) for each in supports if each.kind.family is Family.SIBLINGS and not each.kind.in_prose
    ]
    rows, starts, heads, votes = map(np.concatenate, zip(*parts, strict=True))

    # "Large European rivers" is also a sighting of "European rivers" and of "rivers".
    room = np.minimum(np.abs(heads - starts) + 1, _LONGEST_LABEL)
    sighting, extra = np.nonzero(np.arange(_LONGEST_LABEL) < room[:, None])
    begins = heads[sighting] if language.head_first else heads[sighting] - extra
    edge = begins + extra if language.head_first else begins
    usable = ~has(corpus.traits(edge), t.LINKING | t.NOT_A_WORD)
    sighting, begins, lengths = sighting[usable], begins[usable], extra[usable] + 1
    keys, _, label_of = distinct(corpus.span_keys(begins, begins + lengths))
    pairs, firsts, pair_of = distinct(pair_keys(label_of, rows[sighting]))
    pair_labels, pair_rows = label_of[firsts], rows[sighting][firsts]
    by_rule = sighting < len(parts[0][0])
    said, headed = (1 - np.exp(-sum_by(pair_of, votes[sighting] * kind, len(pairs))) for kind in (by_rule, ~by_rule))
    sure = said + (1 - said) * headed * _MOST_FROM_LISTS
    covered = sum_by(pair_labels, sure * weights[pair_rows], len(keys)) / weights[members].sum()
    seen = sum_by(pair_labels, sure, len(keys))
    shortlist = top((covered + 0.002 * seen) * (sum_by(pair_labels, None, len(keys)) > 1), _SHORTLIST)

    lower_case = ~has(corpus.traits(begins + lengths - 1), t.CAPITAL) + 0.5 * ~has(corpus.traits(begins), t.CAPITAL)
    example = best_by(label_of, lower_case)[shortlist]
    spans = begins[example], begins[example] + lengths[example]
    hits = Matches(corpus, corpus.phrases(*spans)).counts.sum(axis=1)
    head_words = heads[sighting][example]
    cases = Matches(corpus, corpus.phrases(head_words, head_words + 1)).counts
    passages = corpus.get("passages.content", corpus.passage_at(heads[sighting])).astype(np.int64)
    statements = tally_pairs(label_of[by_rule], passages[by_rule])[0]
    headings = tally_pairs(label_of[~by_rule], passages[~by_rule])[0]
    belief = np.maximum(state.beliefs.confidence, state.beliefs.anchors)[pair_rows]

    def total(values: Floats) -> Floats:
        return sum_by(pair_labels, values, len(keys))[shortlist]

    signs = {
        "covered": np.minimum(covered[shortlist], 1) + 0.01,
        "anchors": total(said * state.beliefs.anchors[pair_rows]) / state.beliefs.anchors.sum() + 0.1,
        "precision": total(sure * belief) / (seen[shortlist] + 1) + 0.05,
        "statements": np.bincount(statements, minlength=len(keys))[shortlist] + 0.5,
        "headings": np.bincount(headings, minlength=len(keys))[shortlist] + 1,
        "common": (count_variants(cases, LOWER_CASE) + 0.5) / (cases.sum(axis=1) + 1) + 0.05,
        "words": lengths[example],
    }
    fits = np.prod([signs[name] ** power for name, power in _POWERS.items()], axis=0)
    # A run of words that occurs once is as likely a verb and its object.
    fits *= (hits > 1) | (lengths[example] == 1) | has(corpus.traits(spans[0]), t.CAPITAL)
    namings = [
        Naming(label, float(fits[number]), {name: float(values[number]) for name, values in signs.items()})
        for number, text in enumerate(corpus.texts(*spans))
        if fits[number] and (label := as_label(text, state))
    ]
    return sorted(namings, key=lambda naming: (-naming.fit, naming.label.text))


def as_label(text: str, state: State) -> Label | None:
    """In the plural. None for words that say nothing of what the members are, or that the user has dropped."""
    language = state.index.language
    label = make_label(text if " " in text or text.isupper() else text.lower(), language)
    if not label or label.singular.split()[0 if language.head_first else -1].lower() in language.vague_labels:
        return None
    return None if _is_dropped(label, state) else make_label(label.plural, language) or label


def _is_dropped(label: Label, state: State) -> bool:
    dropped = (make_label(text, state.index.language) for text in state.dropped_labels)
    return any(each and each.core == label.core for each in dropped)


def find_subclasses(state: State, supports: Sequence[Support]) -> list[Label]:
    """Common nouns in the plural that the class's own rules found, as in "scientists such as chemists"."""
    labels = []
    for support in supports:
        if support.kind is RULE:
            found, corpus = support.found, support.findings.corpus
            last = corpus.traits(found.starts + found.lengths - 1)
            kinds = support.total(has(last, t.PLURAL) * ~has(last, t.CAPITAL) * (found.shares > 0.9) * support.priors)
            labels += [
                make_label(state.pool.names[row], state.index.language)
                for row in top(kinds * (kinds > _LEAST_SUBCLASS_PRIOR), _SUBCLASSES).tolist()
            ]
    return [label for label in labels if label and not _is_dropped(label, state)]


def _by_rules(state: State, supports: Sequence[Support], members: Ints, others: Ints) -> _Sightings:
    corpus, pool = state.index.documents, state.pool
    names = np.append(members, others)
    owners, starts = pool.mention_column("starts", of=names)
    in_prose = pool.mention_column("roles", of=names)[1] != Role.CELL
    owners, starts = owners[in_prose], starts[in_prose]
    starts = starts[
        np.argsort(rank_in_run(owners) / (1 + 8 * state.beliefs.anchors[owners]), kind="stable")[:_PASSAGES]
    ]
    for support in supports:
        if support.kind.family is Family.SIBLINGS and support.kind.in_prose:
            mass = support.mass(state.beliefs.members)
            best = np.isin(support.patterns, top(mass**2 / np.maximum(support.findings.sizes, 1), _COORDINATIONS))
            starts = np.append(
                starts, support.found.starts[best][best_by(support.patterns[best], -support.found.starts[best])]
            )
    leads, _ = corpus.bounds(corpus.get("documents.lead", titled_documents(corpus, pool.keys[names]).rows))
    text = corpus.around(np.append(starts, leads), np.append(starts, leads + 30), 20, 16)
    matcher = RuleMatcher(text, state.rules, state.index.language)
    matched = matcher.matches()
    readings = matcher.instances(matched)
    rows = pool.rows_of(span_keys(text.words, readings.starts, readings.lengths))
    matched, rows = matched.where(readings.owners[rows >= 0]), rows[rows >= 0]
    heads = text.positions[matched.heads]
    once = first_rows(pair_keys(heads, rows))
    votes = np.array([template.precision for template in state.rules])[matched.templates] ** 2
    return rows[once], text.positions[matched.label_edges][once], heads[once], votes[once]


def _by_lists(state: State, support: Support) -> _Sightings:
    """The plural nouns in the captions and page titles of the lists that match the members best."""
    corpus, findings = state.index.documents, support.findings
    assert findings.captions is not None and findings.documents is not None
    mass = support.mass(state.beliefs.members)
    quality = mass**2 / (mass + 2) / np.maximum(findings.sizes, 1) * findings.each(findings.weights)
    lists = top(quality * np.sqrt(mass), _LISTS)
    passages = np.append(findings.captions[lists], corpus.get("documents.first", findings.documents[lists]))
    first, last = corpus.bounds(passages)
    # A page with no title begins with some other passage, which labels nothing.
    opens_page = passages == np.tile(passages[len(lists) :], 2)
    last = np.where(opens_page & np.isin(corpus.get("passages.role", passages), (Role.ITEM, Role.MENU)), first, last)
    text = corpus.excerpts(np.maximum(first, last - 15), last)
    starts, ends = noun_phrases(text.traits)
    inside = np.flatnonzero(has(text.traits, t.INSIDE))
    phrase = np.searchsorted(starts, inside, "right") - 1
    # A column's header is a label even in the singular.
    is_header = (
        (inside == ends[phrase] - 1)
        & (np.diff(text.starts)[text.owners[inside]] <= 3)
        & (text.owners[inside] < len(lists))
    )
    is_header &= np.isin(corpus.get("passages.role", passages), (Role.CELL, Role.HEADING))[text.owners[inside]]
    is_head = (has(text.traits[inside], t.PLURAL) & ~has(text.traits[inside + 1], t.CAPITAL)) | is_header
    heads, phrase = inside[is_head], phrase[is_head]
    patterns = np.tile(lists, 2)[text.owners[heads]]
    label, sighting = np.nonzero(patterns[:, None] == support.patterns[np.isin(support.patterns, lists)])
    rows = support.rows[np.isin(support.patterns, lists)][sighting]
    # A page's title names its lists only if it is in the plural: "Rivers of Peru", not "1998 Lions season".
    in_title = text.owners[heads] >= len(lists)
    votes = quality[patterns] * np.where(in_title & (has(text.traits[heads + 1], t.INSIDE)), 0.1, 1)
    edges = ends[phrase] - 1 if state.index.language.head_first else starts[phrase]
    return rows, text.positions[edges][label], text.positions[heads][label], votes[label]
