"""As much grammar as coreference needs: parts of speech, then the heads of mentions, then their boundaries."""

from __future__ import annotations

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Mask, best_by, offsets_of, spread
from harvester.coref.discourse import PRONOUNS, Discourse
from harvester.learning.hashed import Features, HashedNetwork, both, bucket
from harvester.text import traits as t
from harvester.text.phrases import has, shifted

Tag = IntEnum(
    "Tag",
    "BREAK NOUN NOUNS NAME NAMES PRONOUN POSSESSOR DETERMINER ADJECTIVE NUMBER PREPOSITION OF SUBORDINATOR TO "
    "CONJUNCTION POSSESSIVE INFINITIVE FINITE GERUND PARTICIPLE ADVERB RELATIVE COMMA STOP OPENING CLOSING QUOTE "
    "DASH OTHER",
    start=0,
)
Kind = IntEnum("Kind", "PERSON PLACE ORGANISATION TIME OBJECT EVENT ABSTRACT", start=0)
Role = IntEnum(
    "Role", "SUBJECT OBJECT OBLIQUE MODIFIER POSSESSOR COMPOUND APPOSITION PREDICATE CONJUNCT OTHER", start=0
)

# Where each answer lies among the outputs of the network for heads.
IS_HEAD, KINDS, ROLES = slice(0, 2), slice(2, 2 + len(Kind)), slice(2 + len(Kind), 2 + len(Kind) + len(Role))
NOUNS = (Tag.NOUN, Tag.NOUNS, Tag.NAME, Tag.NAMES)
_PREMODIFIERS = (*NOUNS, Tag.DETERMINER, Tag.POSSESSOR, Tag.ADJECTIVE, Tag.NUMBER, Tag.POSSESSIVE)
VERBS = (Tag.INFINITIVE, Tag.FINITE, Tag.GERUND, Tag.PARTICIPLE)
_PAUSES = (Tag.BREAK, Tag.COMMA, Tag.STOP, Tag.DASH)
_TAGS = np.arange(len(Tag))
_FARTHEST_START, _FARTHEST_END = 10, 24


class Syntax(NamedTuple):
    """For each token."""

    tags: Ints
    is_head: Mask
    kinds: Floats  # a score for each kind
    roles: Ints


def among(tags: Ints, *wanted: int) -> Mask:
    return np.asarray(np.isin(_TAGS, wanted)[tags])


def last_where(marked: Mask) -> Ints:
    """For each token, the nearest marked one before it."""
    return np.maximum.accumulate(np.where(shifted(marked, -1), np.arange(len(marked)) - 1, -1))


def next_where(marked: Mask) -> Ints:
    return np.asarray(np.minimum(len(marked) - 1 - last_where(marked[::-1])[::-1], len(marked) - 1))


def analyse(text: Discourse, networks: Mapping[str, HashedNetwork]) -> Syntax:
    tags = find_tags(text, networks["tags"])
    scores = networks["heads"](head_features(text, tags))
    named = among(tags, Tag.NAME, Tag.NAMES) & has(text.traits, t.CAPITAL)
    # Whatever the network says, a name has one head, which is its last word.
    is_head = np.where(
        named, ~shifted(named, 1) & ~shifted(_joins_name(text, tags), 1), scores[:, IS_HEAD].argmax(axis=1) == 1
    )
    is_head = is_head & ~text.is_break | text.is_a(*PRONOUNS)
    return Syntax(tags, is_head, scores[:, KINDS], scores[:, ROLES].argmax(axis=1))


def find_tags(text: Discourse, network: HashedNetwork) -> Ints:
    scores = network(tag_features(text))
    scores[:, Tag.BREAK] = np.where(text.is_break, np.inf, -np.inf)
    capital = has(text.traits, t.CAPITAL) & ~has(text.traits, t.STOP)
    proper = capital & ~has(text.traits, t.INITIAL)
    allowed = np.where(
        (proper & shifted(capital, -1))[:, None],
        among(_TAGS, Tag.NAME, Tag.NAMES),
        among(_TAGS, Tag.NAME, Tag.NAMES, Tag.ADJECTIVE),
    )
    return np.asarray(np.where(allowed | ~proper[:, None], scores, -np.inf).argmax(axis=1))


def _joins_name(text: Discourse, tags: Ints) -> Mask:
    """`von`, `&` and the stop after an initial; not `of`, `the` or `'s`, which have a name on each side."""
    return np.asarray(has(text.traits, t.LINKING) & (~has(text.traits, t.STOP) | (tags == Tag.CONJUNCTION)))


def _window(name: str, values: Ints, *steps: int) -> Features:
    return {f"{name}{step:+}": shifted(values, step) for step in steps}


def tag_features(text: Discourse) -> Features:
    features = _window("word", text.words, -2, -1, 0, 1, 2) | _window("shape", text.shapes, -1, 0, 1)
    features |= _window("traits", text.traits, -2, -1, 0, 1, 2) | _window("ending", text.affixes[1], -1, 1)
    features |= {f"affix{number}": affix for number, affix in enumerate(text.affixes)}
    return features | {"classes": text.classes, "stem": text.stems}


def head_features(text: Discourse, tags: Ints) -> Features:
    inside = among(tags, *_PREMODIFIERS)
    before, after = last_where(~inside), next_where(~inside)
    verb_before = last_where(among(tags, Tag.FINITE, Tag.BREAK, Tag.RELATIVE, Tag.SUBORDINATOR))
    verb_after = next_where(among(tags, Tag.FINITE, Tag.RELATIVE, Tag.CONJUNCTION, *_PAUSES))
    features = _window("word", text.words, -2, -1, 0, 1) | _window("tag", tags, -3, -2, -1, 0, 1, 2, 3)
    return (
        features
        | _window("classes", text.classes, -2, -1, 0)
        | _window("traits", text.traits, 0, 1)
        | {
            "stem": text.stems,
            "ending": text.affixes[2],
            "shape": text.shapes,
            "word before": text.words[before],
            "tags before": both(tags[before], shifted(tags, -1)[before]),
            "class before": both(text.classes[before], text.classes[last_where(among(tags, *VERBS, Tag.BREAK))]),
            "opener": shifted(tags, 1)[before],
            "word after": text.words[after],
            "tags after": both(tags[after], shifted(tags, 1)[after]),
            "clause before": tags[verb_before],
            "clause after": both(tags[verb_after], bucket(verb_after - np.arange(len(tags)), 2, 3, 5, 9)),
        }
    )


def find_heads(text: Discourse, tags: Ints, starts: Ints, ends: Ints) -> Ints:
    """The head of each span: the last word of its first run of nouns, past any possessor."""
    noun, following = among(tags, *NOUNS), shifted(tags, 1)
    continues = among(following, *NOUNS, Tag.POSSESSIVE) | (following == Tag.ADJECTIVE) & shifted(noun, 2)
    continues |= shifted(_joins_name(text, tags), 1)
    stops = noun & ~continues | among(following, Tag.OF, Tag.RELATIVE) & ~among(tags, Tag.COMMA)
    lasts = ends - 1 - ((tags[ends - 1] == Tag.POSSESSIVE) & (ends - starts > 1))
    return np.asarray(np.minimum(np.where(stops[starts], starts, next_where(stops)[starts]), lasts))


def edge_choices(text: Discourse, syntax: Syntax, heads: Ints, side: int) -> tuple[Ints, Ints, Features]:
    """The tokens that could be each head's first (side -1) or last (side 1), whose they are, and their features."""
    tags = syntax.tags
    if side < 0:
        reach = np.minimum(heads - last_where(among(tags, Tag.BREAK, Tag.FINITE))[heads], _FARTHEST_START)
        possible = among(tags, *_PREMODIFIERS, Tag.ADVERB, Tag.PARTICIPLE, Tag.GERUND) & (tags != Tag.POSSESSIVE)
    else:
        reach = np.minimum(next_where(text.is_break)[heads] - heads, _FARTHEST_END)
        possible = among(tags, *NOUNS, Tag.NUMBER, Tag.CLOSING, Tag.QUOTE, Tag.PRONOUN)
        possible &= ~among(shifted(tags, 1), *NOUNS, Tag.POSSESSIVE)
        possible |= among(shifted(tags, 1), *_PAUSES) & ~among(tags, *_PAUSES)
    reach[text.is_a(*PRONOUNS)[heads]] = 1
    steps, owners = spread(np.zeros(len(heads), np.int64), reach)
    kept = (steps == 0) | possible[heads[owners] + side * steps]
    steps, owners = steps[kept], owners[kept]
    head = heads[owners]
    edge = head + side * steps

    def between(marked: Mask) -> Ints:
        totals = offsets_of(marked)
        return np.asarray(np.minimum(np.abs(totals[edge + (side > 0)] - totals[head + (side > 0)]), 3))

    _, first_seen, same = np.unique(
        both(text.stems[heads], text.documents[heads]), return_index=True, return_inverse=True
    )
    is_new = (first_seen[same] == np.arange(len(heads)))[owners]
    _, same, repeats = np.unique(
        both(text.stems[head], text.stems[edge], steps, text.documents[head]), return_inverse=True, return_counts=True
    )
    features = {
        "new": both(is_new, tags[head], steps > 0),
        "repeated": both(np.minimum(repeats[same], 3), is_new, steps > 0),
        "steps": bucket(steps, 1, 2, 3, 4, 6, 9, 14),
        "head": text.words[head],
        "head tag": both(tags[head], syntax.roles[head]),
        "word by head": both(text.words[head + side], steps > 0),
        "tags by head": both(tags[head + side], tags[head + 2 * side], steps > 0),
        "opener": shifted(tags, 1)[last_where(~among(tags, *_PREMODIFIERS))[head]],
        "edge": text.words[edge],
        "edge tag": both(tags[edge], syntax.is_head[edge] * (syntax.roles[edge] + 1)),
        "inside": tags[edge - side],
        "outside": text.words[edge + side],
        "outside tag": both(tags[edge + side], text.traits[edge + side] & (t.INSIDE | t.LINKING | t.CAPITAL)),
        "beyond": tags[edge + 2 * side],
        "next role": syntax.roles[next_where(syntax.is_head)[edge]],
        "verbs": both(between(tags == Tag.FINITE), between(among(tags, Tag.RELATIVE, Tag.SUBORDINATOR))),
        "participles": between(among(tags, Tag.INFINITIVE, Tag.GERUND, Tag.PARTICIPLE)),
        "pauses": both(between(among(tags, *_PAUSES)), between(tags == Tag.CONJUNCTION)),
        "prepositions": both(between(tags == Tag.PREPOSITION), between(tags == Tag.OF)),
        "brackets": both(between(tags == Tag.OPENING) - between(tags == Tag.CLOSING), between(tags == Tag.QUOTE)),
        "heads": both(between(syntax.is_head), between(among(tags, Tag.DETERMINER, Tag.POSSESSOR))),
        "phrase": between(~has(text.traits, t.INSIDE)),
    }
    return edge, owners, features


def _coordinations(text: Discourse, syntax: Syntax, starts: Ints, ends: Ints, heads: Ints) -> Ints:
    """The start, end and head of each "A and B". The conjunction stands as the head."""
    ending_at, starting_at = np.full((2, len(text)), -1)
    np.maximum.at(ending_at, ends, np.arange(len(heads)))
    np.maximum.at(starting_at, starts, np.arange(len(heads)))
    joins = np.flatnonzero((syntax.tags == Tag.CONJUNCTION) & (ending_at >= 0) & (shifted(starting_at, 1) >= 0))
    first, second = ending_at[joins], starting_at[joins + 1]
    alike = syntax.kinds[heads[first]].argmax(axis=1) == syntax.kinds[heads[second]].argmax(axis=1)
    alike &= (syntax.roles[heads[second]] == Role.CONJUNCT) & (syntax.tags[starts[first] - 1] != Tag.CONJUNCTION)
    return np.array([starts[first], ends[second], joins])[:, alike]


def find_spans(text: Discourse, syntax: Syntax, networks: Mapping[str, HashedNetwork]) -> tuple[Ints, Ints, Ints]:
    """Each mention's start, end and head. A possessive ending is part of its mention, as in CoNLL-2012."""
    heads, edges = np.flatnonzero(syntax.is_head), []
    for side, name in ((-1, "starts"), (1, "ends")):
        choices, owners, features = edge_choices(text, syntax, heads, side)
        edges.append(choices[best_by(owners, networks[name](features)[:, 0])])
    in_name = among(syntax.tags, Tag.NAME, Tag.NAMES) & has(text.traits, t.CAPITAL) | _joins_name(text, syntax.tags)
    name_starts = np.maximum(last_where(~in_name)[heads] + 1, heads - _FARTHEST_START)
    starts, ends = np.minimum(edges[0], np.where(in_name[heads], name_starts, heads)), edges[1] + 1
    ends += (syntax.tags[ends] == Tag.POSSESSIVE) & (ends == heads + 1) & ~text.is_a(*PRONOUNS)[heads]
    for opening, closing in (
        (text.is_a("opening_quote"), text.is_a("closing_quote")),
        (syntax.tags == Tag.OPENING, syntax.tags == Tag.CLOSING),
    ):
        depths = offsets_of(opening.astype(np.int64) - closing)
        ends += (depths[ends] > depths[starts]) & closing[ends]
    joined = _coordinations(text, syntax, starts, ends, heads)
    starts, ends, heads = np.hstack([[starts, ends, heads], joined])
    _, distinct = np.unique(starts * len(text) + ends, return_index=True)
    return starts[distinct], ends[distinct], heads[distinct]
