"""What each view knows of a name: its spelling, its meaning, and the words and lists that it stands in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from harvester.arrays import Floats, Ints, Keys, mix, offsets_of, run_starts, sum_by
from harvester.index.search import term_items
from harvester.model.document import Layout, Role
from harvester.sweep.windows import DISTANCES, LEFT, REACH, RIGHT, Windows
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import span_keys, sum_words
from harvester.vectors import load_vectors
from harvester.vectors.table import unit_rows
from harvester.workers.threads import in_threads

NAME_DIMENSIONS, END_DIMENSIONS, NEARBY_DIMENSIONS, SIDE_DIMENSIONS = 256, 96, 128, 64
CONTEXT_REACHES = ((1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (0, 3), (1, 1))  # tokens before and after a name
_FORM_SCALE = 0.25  # which makes its numbers about as large together as a vector of unit length
_SIDE_DECAY = 0.6  # of a word's weight, with each token that lies between
_NEARBY_HALVED = 6  # tokens
_COMMON_WORD = 1e-3  # the frequency from which a word says much less of its neighbours
_ANY_NUMBER = np.uint64(4)  # stands for the word of every number
_LISTS = 12  # sampled for one name
_LETTER_RUN = 4
_ENDINGS = (1, 2, 3, 5)
_SHAPE = t.CAPITAL | t.UPPER | t.NUMBER | t.PUNCTUATION | t.STOP | t.LETTER


class Entries(NamedTuple):
    """Sparse features."""

    owners: Ints
    features: Keys
    values: Floats


def dense_features(windows: Windows, form: Mapping[str, Floats]) -> dict[str, Floats]:
    numbers = np.column_stack(list(form.values())).astype(np.float32) * _FORM_SCALE
    usage, meaning = in_threads(lambda vectors: vectors(windows), (context_vectors, name_vectors))
    return {"meaning": meaning, "usage": usage, "form": numbers}


def name_vectors(windows: Windows) -> Floats:
    """Of the whole name, and of its last word, which in most names says what kind of thing it is."""
    vectors = load_vectors()
    spellings, numbers = windows.spelled(windows.own_positions[windows.own_lasts])
    ends = vectors.embed(spellings, END_DIMENSIONS).take(numbers, axis=0)
    return np.hstack([vectors.embed(windows.texts, NAME_DIMENSIONS), ends])


def context_vectors(windows: Windows) -> Floats:
    """Of the words nearby, and of those just to the left and just to the right."""
    spellings, numbers = windows.spelled(windows.positions)
    table = load_vectors().embed(spellings, NEARBY_DIMENSIONS)
    rarity = (1 + np.bincount(numbers.ravel()) / numbers.size / _COMMON_WORD) ** -0.5
    rarity, shares = rarity.astype(np.float32), windows.shares.astype(np.float32)
    mentions = offsets_of(windows.names.counts)

    def summed(words: Ints, weights: Floats, offsets: Ints, vectors: Floats) -> Floats:
        parts = (rarity.take(words) * weights).ravel(), words.ravel(), offsets.astype(words.dtype)
        return unit_rows(sparse.csr_array(parts, (len(windows.names), len(vectors))) @ vectors)

    cells, counts = np.flatnonzero(windows.is_content), np.count_nonzero(windows.is_content, axis=1)
    closeness = np.outer(shares, (1 / (1 + DISTANCES / _NEARBY_HALVED)).astype(np.float32))
    nearby = summed(numbers.take(cells), closeness.take(cells), offsets_of(counts).take(mentions), table)

    reach, short = REACH // 2, np.ascontiguousarray(table[:, :SIDE_DIMENSIONS])
    decay = np.outer(shares, _SIDE_DECAY ** np.arange(reach, dtype=np.float32))
    sides = [summed(numbers[:, side : side + reach], decay, mentions * reach, short) for side in (LEFT, RIGHT)]
    return np.hstack([nearby, *sides])


def form(windows: Windows) -> dict[str, Floats]:
    """How a name is written and where it stands, in a few numbers."""
    names, corpus, own = windows.names, windows.corpus, windows.own_traits
    first, last = corpus.traits(names.starts), corpus.traits(names.ends - 1)
    left, right = windows.traits.T[[LEFT, RIGHT]]
    roles = corpus.get("passages.role", windows.passages)

    def among_tokens(wanted: int) -> Floats:
        return sum_by(windows.own_owners, has(own, wanted), len(names)) / names.lengths

    return {
        **{f"kind_{number}": names.kinds[:, number] for number in range(names.kinds.shape[1])},
        "one_token": names.lengths == 1,
        "two_tokens": names.lengths == 2,
        "length": np.log(names.lengths) / 2,
        "capital": windows.mean(has(first, t.CAPITAL)),
        "last_capital": windows.mean(has(last, t.CAPITAL)),
        "opens_sentence": windows.mean(has(first, t.INITIAL)),
        "plural": windows.mean(has(last, t.PLURAL)),
        "all_capitals": among_tokens(t.UPPER),
        "numbers": among_tokens(t.NUMBER),
        "function_words": among_tokens(t.STOP),
        "punctuation": among_tokens(t.PUNCTUATION),
        "opens_weakly": has(own[windows.own_firsts], t.STOP | t.PUNCTUATION),
        "ends_weakly": has(own[windows.own_lasts], t.STOP | t.PUNCTUATION | t.WEAK),
        "after_article": windows.mean(has(left, t.ARTICLE)),
        "after_word": windows.mean(windows.is_content[:, LEFT]),
        "before_word": windows.mean(windows.is_content[:, RIGHT]),
        "after_capital": windows.mean(has(left, t.CAPITAL) & ~has(left, t.INITIAL)),
        "before_capital": windows.mean(has(right, t.CAPITAL)),
        "quoted": windows.mean(has(left, t.QUOTE) & has(right, t.QUOTE)),
        "bracketed": windows.mean(has(left, t.OPENING) & has(right, t.CLOSING)),
        "alone": windows.mean(has(left, t.BREAK) & has(right, t.BREAK)),
        "in_menu": windows.mean(roles == Role.MENU),
    }


def contexts(windows: Windows) -> Entries:
    return _of_mentions(windows, context_features(windows))


def context_features(windows: Windows) -> list[Keys]:
    """For each mention: the words within each of the `CONTEXT_REACHES`, and then the shapes on either side."""
    near = [side + step for side in (LEFT, RIGHT) for step in range(max(map(max, CONTEXT_REACHES)))]
    traits = {column: windows.traits[:, column].copy() for column in near}
    words = {column: np.where(has(traits[column], t.NUMBER), _ANY_NUMBER, windows.words[:, column]) for column in near}
    features = []
    for number, (before, after) in enumerate(CONTEXT_REACHES):
        run = np.full(len(windows.words), number, np.uint64)
        for column in (*range(LEFT, LEFT + before), *range(RIGHT, RIGHT + after)):
            run = mix(run + words[column])
        features.append(run)
    for side in (LEFT, RIGHT):
        first, second = (
            np.where(has(traits[at], t.STOP | t.PUNCTUATION), words[at], (traits[at] & _SHAPE).astype(np.uint64))
            for at in (side, side + 1)
        )
        features.append(mix(mix(first + np.uint64(side + 1)) + second))
    return features


def nearby_words(windows: Windows) -> Entries:
    cells = np.flatnonzero(windows.is_content)
    mentions = cells // (2 * REACH)
    return Entries(windows.names.owners.take(mentions), windows.words.take(cells), _counts(windows).take(mentions))


def places(windows: Windows) -> Entries:
    """The documents and sections in which a name stands."""
    corpus, passages = windows.corpus, windows.passages
    documents = corpus.get("documents.content", corpus.get("passages.document", passages))
    headings = corpus.get("passages.content", corpus.get("passages.heading", passages)).astype(np.uint64)
    return _of_mentions(windows, [documents, mix(headings + corpus.get("passages.role", passages))])


def lists(windows: Windows) -> Entries:
    """The lists, columns and enumerations of which a name is an item. Copies of one count once."""
    corpus = windows.corpus
    owners, items = term_items(corpus, windows.names.keys, _LISTS)
    groups = corpus.group_of(items)
    kept = ~np.isin(corpus.get("groups.layout", groups), (Layout.LONE, Layout.MENU))
    return Entries(owners[kept], corpus.get("groups.content", groups[kept]), np.ones(int(kept.sum())))


def own_words(windows: Windows) -> Entries:
    """Each word of a name, those at its ends, and the shapes of its tokens."""
    words, owners, rows = windows.own_words, windows.own_owners, np.arange(len(windows.names))
    shapes = (windows.own_traits & _SHAPE).astype(np.uint64)
    follows = np.flatnonzero(~run_starts(owners))
    return _joined(
        [
            (owners, words),
            (rows, words[windows.own_firsts]),
            (rows, words[windows.own_lasts]),
            (owners[follows], mix(words[follows - 1]) + words[follows]),
            (rows, sum_words(mix(shapes + np.uint64(1)), windows.names.lengths)),
        ]
    )


def letters(windows: Windows) -> Entries:
    """Runs of letters, the endings of a name, and its pattern of capitals, digits and marks."""
    text = "".join([f" {name} " for name in windows.texts])
    written = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    characters = written.view("<U1")
    lengths = np.fromiter(map(len, windows.texts), np.int64, len(windows.texts)) + 2
    rows, ends = np.arange(len(lengths)), offsets_of(lengths)[1:]
    owners = rows.repeat(lengths)
    upper = np.strings.isupper(characters)
    folded = mix(written | upper.astype(np.uint32) << 5)
    classes = np.select(
        [upper, np.strings.isalpha(characters), np.strings.isdigit(characters)], [1, 2, 3], written.astype(int)
    )
    changes = run_starts(owners, classes)

    def parts() -> Iterator[tuple[Ints, Keys]]:
        starts = np.flatnonzero(owners[: 1 - _LETTER_RUN] == owners[_LETTER_RUN - 1 :])
        yield owners[starts], span_keys(folded, starts, np.full(len(starts), _LETTER_RUN))
        for length in _ENDINGS:
            kept = np.minimum(length, lengths - 1)
            yield rows, span_keys(folded, ends - 1 - kept, kept)
        yield rows, sum_words(mix(classes[changes]), np.bincount(owners[changes]))

    return _joined(list(parts()))


def _counts(windows: Windows) -> Floats:
    """How much each mention counts: 1 on average for each name."""
    return np.asarray(windows.shares * windows.names.counts.take(windows.names.owners), np.float32)


def _of_mentions(windows: Windows, features: Sequence[Keys]) -> Entries:
    count = len(features)
    return Entries(
        windows.names.owners.repeat(count), np.column_stack(features).ravel(), _counts(windows).repeat(count)
    )


def _joined(kinds: Sequence[tuple[Ints, Keys]]) -> Entries:
    """Features of different kinds are kept apart."""
    owners = np.concatenate([rows for rows, _ in kinds])
    features = np.concatenate([mix(keys + np.uint64(kind)) for kind, (_, keys) in enumerate(kinds)])
    return Entries(owners, features, np.ones(len(owners), np.float32))
