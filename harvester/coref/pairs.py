"""Which mentions are compared, and by what features. Each has a bounded number of candidates."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Keys, Mask, offsets_of, spread
from harvester.coref import names
from harvester.coref.mentions import Form, Gender, Mentions
from harvester.coref.syntax import Kind, Role, Tag
from harvester.learning.hashed import Features, HashedNetwork, both, bucket
from harvester.text.language import Language
from harvester.text.spelling import hash_text

UNRELATED, SAME, ALIAS, SHORTER, LONGER, CONFLICT = range(6)
_NEAREST = {Form.PRONOUN: 22, Form.NAME: 5, Form.NOMINAL: 8}
_NAMED_FIRM = 2.0  # log odds, for each sign that a name is the firm meant
_AHEAD = 8
_PAIRS_AT_ONCE = 8192
_SHARING_A_WORD = 5  # earlier names that each word of a name proposes


class Pairs(NamedTuple):
    """In order of anaphor, then antecedent."""

    antecedents: Ints
    anaphors: Ints
    relations: Ints  # between two names


def find_pairs(mentions: Mentions) -> Pairs:
    m, rows = mentions, np.arange(len(mentions))
    reach = np.minimum(np.array([_NEAREST[form] for form in Form])[m.forms], rows - m.firsts)
    everyone, is_person = np.ones(len(m), bool), m.kinds == Kind.PERSON
    refers_back = m.is_pronoun | (m.forms == Form.NOMINAL) & (m.tags[m.starts] == Tag.DETERMINER)
    aliases = _sharing_words(m)
    found = [
        spread(rows - reach, reach),
        (m.firsts[refers_back], rows[refers_back]),
        _recent(m.same_head, rows, everyone, everyone, 3),
        _recent(m.same_head, rows, m.is_new, ~m.is_pronoun, 1),
        _recent(both(m.same_head, m.is_quoted), rows, everyone, m.is_pronoun, 3),
        _recent(both(m.core_keys, m.documents), rows, everyone, ~m.is_pronoun, 2),
        _recent(both(m.kinds, m.documents), rows, m.is_name, refers_back, 3),
        _recent(both(m.genders, m.documents), rows, is_person & ~m.is_pronoun, is_person, 2),
        _recent(m.documents, rows, m.is_name & (m.roles == Role.SUBJECT), refers_back, 2),
        aliases,
        _following(m),
    ]
    size = max(len(m), 1)
    codes = np.sort(np.concatenate([later * size + earlier for earlier, later in found]))
    later, earlier = np.divmod(codes[np.diff(codes, prepend=-1) > 0], size)
    earlier, later = earlier[earlier != later], later[earlier != later]
    relations = np.zeros(len(later), np.int8)
    named = np.unique(aliases[1] * size + aliases[0])
    relations[np.searchsorted(later * size + earlier, named)] = _relations(m, named % size, named // size)
    relations[m.is_name[earlier] & m.is_name[later] & (m.name_keys[earlier] == m.name_keys[later])] = SAME
    return Pairs(earlier, later, relations)


def _following(m: Mentions) -> tuple[Ints, Ints]:
    """A pronoun may come first: "In her speech, Lee said"."""
    rows = np.flatnonzero(m.text.is_a("he", "she", "it", "they")[m.heads])
    ahead, owners = spread(
        rows + 1, np.minimum(np.searchsorted(m.sentences, m.sentences[rows], "right") - rows - 1, _AHEAD)
    )
    kept = m.is_name[ahead] | (m.roles[ahead] == Role.SUBJECT) & ~m.is_pronoun[ahead]
    kept &= (m.commas[ahead] > m.commas[rows[owners]]) | (m.roles[rows[owners]] != Role.SUBJECT)
    return ahead[kept], rows[owners[kept]]


def _recent(keys: Keys, owners: Ints, offered: Mask, asking: Mask, count: int) -> tuple[Ints, Ints]:
    """For each row that asks, the last few earlier mentions that are offered under the same key."""
    size = int(owners.max(initial=0)) + 1
    groups = np.unique(keys, return_inverse=True)[1] * size
    listed = np.sort((groups + owners)[offered])
    ends = np.searchsorted(listed, (groups + owners)[asking])
    counts = np.minimum(ends - np.searchsorted(listed, groups[asking]), count)
    at, askers = spread(ends - counts, counts)
    return listed[at] % size, owners[asking][askers]


def _sharing_words(m: Mentions) -> tuple[Ints, Ints]:
    """Pairs of names with a word or an acronym in common: the latest mentions, and the first of each spelling."""
    rows, language = np.flatnonzero(m.is_name), m.text.language
    _, spelt, spelling = np.unique(m.name_keys[rows], return_index=True, return_inverse=True)
    words = [_name_words(m.name(row), language) for row in rows[spelt].tolist()]
    counts = np.array([len(each) for each in words], np.int64)
    at, owners = spread(offsets_of(counts)[spelling], counts[spelling])
    is_first = np.zeros(len(rows), bool)
    is_first[np.unique(both(spelling, m.documents[rows]), return_index=True)[1]] = True
    keys = both(np.array([word for each in words for word in each], np.uint64)[at], m.documents[rows[owners]])
    everyone = np.ones(len(at), bool)
    found = [
        _recent(keys, rows[owners], offered, everyone, _SHARING_A_WORD) for offered in (everyone, is_first[owners])
    ]
    earlier, later = np.concatenate(found, axis=1)
    return earlier, later


def _name_words(name: str, language: Language) -> list[int]:
    words = {word for word in names.parse_name(name, language).words if word not in language.word_traits}
    return [
        hash_text(word) for word in (words | names.initials(name, language) if " " in name else words or {name.lower()})
    ]


def _relations(m: Mentions, earlier: Ints, later: Ints) -> Ints:
    _, distinct, same = np.unique(
        both(m.name_keys[earlier], m.name_keys[later]), return_index=True, return_inverse=True
    )
    pairs = zip(earlier[distinct].tolist(), later[distinct].tolist(), strict=True)
    return np.array([_relation(m.name(a), m.name(b), m.text.language) for a, b in pairs], np.int8)[same]


def _relation(one: str, other: str, language: Language) -> int:
    if one == other:
        return SAME
    if names.names_conflict(one, other, language):
        return CONFLICT
    if names.is_acronym(one, other, language) or names.is_acronym(other, one, language):
        return ALIAS
    if names.differ_by_legal_suffix(one, other, language):
        return ALIAS
    if names.is_short_form(other, one, language):
        return SHORTER
    return LONGER if names.is_short_form(one, other, language) else UNRELATED


def _overlap(one: Keys, other: Keys) -> Ints:
    """Whether two sets of words share any, and whether each has words of its own."""
    return np.asarray((np.bitwise_count(one & other) > 1) + 2 * (one & ~other > 0) + 4 * (other & ~one > 0))


def pair_features(m: Mentions, pairs: Pairs) -> Features:
    a, b = pairs.antecedents, pairs.anaphors
    forms = m.forms[a] * 3 + m.forms[b]
    pronouns = m.pronouns[a] * 8 + m.pronouns[b]
    sentences, same_head = m.sentences[b] - m.sentences[a], m.head_keys[a] == m.head_keys[b]
    quoting = (m.is_quoted[a] * 2 + m.is_quoted[b]) * 8 + np.minimum(m.quotes[b] - m.quotes[a], 5)
    said_by_a, said_by_b = m.speakers[a], m.speakers[b]
    same_speaker = m.name_keys[said_by_a] == m.name_keys[said_by_b]
    speakers = np.where((said_by_a >= 0) & (said_by_b >= 0), 1 + same_speaker, 0)
    speakers += 3 * ((said_by_b >= 0) & (m.name_keys[said_by_b] == m.name_keys[a])) + 6 * (said_by_b == a)
    speakers += 12 * (said_by_a == b)
    # How many mentions that agree as well stand between the two.
    rivals = m.agreeing[b, m.agreement[b]] - m.agreeing[a + 1, m.agreement[b]]
    return {
        "string match": forms * 8 + same_head + 2 * (m.core_keys[a] == m.core_keys[b]) + 4 * (m.keys[a] == m.keys[b]),
        "modifiers": (forms * 2 + same_head) * 8 + _overlap(m.core_words[a], m.core_words[b]),
        "all words": same_head * 8 + _overlap(m.all_words[a], m.all_words[b]),
        "proper words": same_head * 8 + _overlap(m.proper_words[a], m.proper_words[b]),
        "alias": (pairs.relations * 2 + same_head) * 2 + (m.kinds[a] == Kind.PERSON),
        "pronouns": pronouns * 2 + (m.is_quoted[a] == m.is_quoted[b]),
        "number": ((m.is_plural[a] | m.is_joined[a]) * 2 + (m.is_plural[b] | m.is_joined[b])) * 8 + m.pronouns[b],
        "gender": (m.genders[a] * 3 + m.genders[b]) * 9 + forms,
        "animacy": m.kinds[a] * 8 + m.pronouns[b],
        "semantic class": (m.kinds[a] == m.kinds[b]) * 9 + forms,
        "noun for name": (m.is_name[a] & m.is_definite[b]) * (1 + m.noun_classes[b] * 8 + m.kinds[a]),
        "noun for subject": (m.is_name[a] & m.is_definite[b])
        * (1 + m.noun_classes[b] * 2 + (m.roles[a] == Role.SUBJECT)),
        "description": forms * 4
        + _is_in(m.head_words[b], m.descriptions[a])
        + 2 * _is_in(m.head_words[b], m.core_words[a]),
        "apposition or predicate": (m.described[b] == a) * (1 + m.follows_copula[b]),
        "nesting": m.forms[b] * 4 + (m.ends[a] >= m.ends[b]) + 2 * (m.ends[a] == m.starts[b]),
        "roles": (m.roles[a] * 16 + m.roles[b]) * 2 + (sentences == 0),
        "clauses": np.clip(m.verbs[b] - m.verbs[a], -2, 4) * 4 + (sentences == 0) + 2 * m.is_pronoun[b],
        "sentences": bucket(sentences, 1, 2, 3, 5, 9, 20) * 3 + m.forms[b],
        "mentions": bucket(b - a, 2, 3, 4, 6, 9, 14, 23, 60) * 3 + m.forms[b],
        "tokens": bucket(m.starts[b] - m.heads[a], 2, 3, 4, 6, 10, 16, 30, 60),
        "ahead": (a > b) * (1 + m.roles[a]),
        "subjects between": np.clip(m.subjects[b] - m.subjects[a + 1], -1, 3) * 32
        + (m.roles[a] == Role.SUBJECT) * 16
        + m.roles[b],
        "commas between": np.clip(m.commas[b] - m.commas[a], -2, 3) * 2 + (sentences == 0),
        "rivals": np.clip(rivals, -1, 5) * 3 + m.forms[b],
        "repeated": (m.next_same_head[a] < b) * 18 + same_head * 9 + forms,
        "quotations": quoting * 4 + np.where(m.pronouns[b] < 4, m.pronouns[b], 0),
        "speakers": speakers * 8 + m.pronouns[b],
    }


def _is_in(word: Keys, words: Keys) -> Mask:
    return np.asarray((word > 0) & (word & ~words == 0))


def blocks(pairs: Pairs) -> Iterator[Pairs]:
    for start in range(0, max(len(pairs.anaphors), 1), _PAIRS_AT_ONCE):
        yield Pairs(*(column[start : start + _PAIRS_AT_ONCE] for column in pairs))


def score_pairs(mentions: Mentions, pairs: Pairs, network: HashedNetwork) -> tuple[Floats, Floats]:
    """Two log odds for each pair: that this is the antecedent rather than none, and that the two corefer."""
    as_antecedent, as_anaphor = (network.embed(mentions.features(side)) for side in ("antecedent", "anaphor"))
    scores = [
        network.finish(
            network.embed(pair_features(mentions, part)) + as_antecedent[part.antecedents] + as_anaphor[part.anaphors]
        )
        for part in blocks(pairs)
    ]
    # The open training data holds almost no business writing, so this one preference is written down, not learned.
    m, a, b = mentions, pairs.antecedents, pairs.anaphors
    is_firm = m.is_definite & m.text.is_a("firm")[m.heads] & (m.heads == m.starts + 1)
    signs = (m.is_name & (m.genders == Gender.UNKNOWN)) * np.add(
        m.kinds == Kind.ORGANISATION, m.roles == Role.SUBJECT, dtype=int
    )
    links, affinities = np.vstack(scores).T + _NAMED_FIRM * signs[a] * is_firm[b]
    return links, affinities
