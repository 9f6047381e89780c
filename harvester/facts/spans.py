"""Reads the value that starts or ends at a position: a name, a quantity, a date, or the rest of a field."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Ints, Keys, Mask
from harvester.facts.wording import word_set
from harvester.index.corpus import Corpus
from harvester.index.search import term_counts
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.tokens import Phrase, to_phrase

_WIDTH = 16  # tokens of a value, at most
_FEW = 5_000  # comparisons, which are quicker than a sort
_CURRENCIES, _FOOTNOTES = "$ € £ ¥", "^ † *"


def window(corpus: Corpus, starts: Ints, width: int, step: int = 1) -> tuple[Keys, Ints]:
    """Words and traits from each start, forwards or backwards. Beyond the corpus are breaks."""
    positions = starts[:, None] + step * np.arange(width)
    last = corpus.size("tokens") - 1
    # A row may run on into the next segment, so each position is looked up alone.
    words, bits = corpus.tokens(np.where((positions < 0) | (positions > last), last, positions).ravel())
    return words.reshape(positions.shape), bits.reshape(positions.shape)


def traits_at(corpus: Corpus, positions: Ints) -> Ints:
    return window(corpus, positions, 1)[1][:, 0]


def stands_at(corpus: Corpus, phrase: Phrase, starts: Ints) -> Mask:
    return np.asarray((window(corpus, starts, len(phrase))[0] == np.array(phrase, np.uint64)).all(axis=1))


def among(words: Keys, wanted: frozenset[int] | Phrase) -> Mask:
    keys = np.fromiter(wanted, np.uint64)
    return (
        np.asarray((words[..., None] == keys).any(axis=-1)) if words.size * len(keys) < _FEW else np.isin(words, keys)
    )


def longest_phrase(corpus: Corpus, edges: Ints, phrases: frozenset[Phrase], step: int) -> Ints:
    """The length of the longest of some phrases that begins at each edge, or ends there if `step` is -1."""
    lengths = np.zeros(len(edges), np.int64)
    outwards = sorted((phrase[::step] for phrase in phrases if phrase), key=len)
    nearest = window(corpus, edges - (step < 0), 1)[0][:, 0]
    rows = np.flatnonzero(among(nearest, tuple(phrase[0] for phrase in outwards)))
    if len(rows):
        words = window(corpus, edges[rows] - (step < 0), len(outwards[-1]), step)[0]
        for phrase in outwards:
            lengths[rows[(words[:, : len(phrase)] == np.array(phrase, np.uint64)).all(axis=1)]] = len(phrase)
    return lengths


def leading(kept: Mask) -> Ints:
    """How many of each row's first columns are true."""
    return np.asarray(np.logical_and.accumulate(kept, axis=1).sum(axis=1))


def _trimmed(bits: Ints, lengths: Ints, unwanted: int) -> Ints:
    for _ in range(2):
        lengths = lengths - ((lengths > 0) & has(bits[np.arange(len(bits)), lengths - 1], unwanted))
    return lengths


def field_from(corpus: Corpus, starts: Ints, language: Language) -> tuple[Ints, Ints]:
    """The rest of a cell or line, up to an aside or a footnote mark. Empty if that is too long for a value."""
    starts = starts + stands_at(corpus, to_phrase(":", language), starts)
    words, bits = window(corpus, starts, _WIDTH + 1)
    # A raised figure is a power after "×10" or a unit, and a footnote mark after anything else.
    scaled = np.logical_or.accumulate(among(words, to_phrase("×", language)), axis=1)
    power = among(words, to_phrase("^", language)) & (scaled | ~has(np.roll(bits, 1, 1), t.CAPITAL | t.NUMBER))
    power &= has(bits, t.GLUED)
    stops = has(bits, t.BREAK | t.OPENING) | (among(words, to_phrase(_FOOTNOTES, language)) & ~power)
    stops[:, 0] &= ~among(words[:, 0], to_phrase("[", language))
    lengths = leading(~stops)
    lengths = _trimmed(bits, lengths, t.SEPARATOR | t.DASH | t.FULL_STOP)
    worded = leading(has(bits, t.PUNCTUATION)) < lengths
    return starts, starts + lengths * (worded & (lengths < _WIDTH))


def value_from(corpus: Corpus, starts: Ints, language: Language) -> tuple[Ints, Ints]:
    """The name, date or quantity that begins in running text at each start."""
    first = traits_at(corpus, starts)
    starts = starts + has(first, t.ARTICLE | t.QUOTE)
    words, bits = window(corpus, starts, _WIDTH)
    place, number = np.arange(_WIDTH), has(bits, t.NUMBER)
    inside, capital = has(bits, t.INSIDE), has(bits, t.CAPITAL)
    before_year = has(bits, t.SEPARATOR) & np.roll(number, 1, 1) & np.roll(number, -1, 1) & (place == 2)
    proper = (
        (inside & has(bits, t.CAPITAL | t.LINKING | t.POSSESSIVE)) | number | before_year | (capital & (place == 0))
    )
    common = inside & ~has(bits, t.VERB | t.WEAK)

    figure = number | among(words, word_set(language, "attributes", "magnitudes"))
    figure[:, 0] |= among(words[:, 0], to_phrase(_CURRENCIES, language))
    figures = leading(figure)[:, None]
    unit = (common & (place < figures + 2)) | (has(bits, t.LETTER) & (place <= figures + 1))
    unit |= among(words, to_phrase("% °", language)) & (place == figures)
    joined = has(bits, t.GLUED) & among(words, to_phrase("/ –", language))
    quantity = (place < figures) | unit | joined | (np.roll(joined, 1, 1) & (inside | number))

    is_quantity = figure[:, 0] & (number[:, 0] | number[:, 1])
    kept = np.select([is_quantity[:, None], capital[:, :1]], [quantity, proper], common)
    return starts, starts + _trimmed(bits, leading(kept), t.LINKING | t.SEPARATOR | t.DASH)


def name_before(corpus: Corpus, ends: Ints) -> tuple[Ints, Ints]:
    """The noun phrase that ends at each position, or its capitalised end."""
    bits = window(corpus, ends - 1, _WIDTH, -1)[1]
    proper = has(bits[:, :1], t.CAPITAL)
    kept = has(bits, t.INSIDE) & np.where(proper, has(bits, t.CAPITAL | t.LINKING), ~has(bits, t.VERB | t.WEAK))
    kept[:, 0] |= proper[:, 0]
    return ends - _trimmed(bits, leading(kept), t.LINKING), ends


def first_name(corpus: Corpus, starts: Ints, ends: Ints) -> Ints:
    """Where columns have run together: the end of the longest beginning that stands alone elsewhere, if any does."""
    best = ends.copy()
    for length in range(1, int((ends - starts).max(initial=0)) + 1):
        rows = np.flatnonzero(ends - starts >= length)
        alone = term_counts(corpus, corpus.span_keys(starts[rows], starts[rows] + length)).exact > 0
        best[rows[alone]] = starts[rows[alone]] + length
    return best


def shapes_of(corpus: Corpus, starts: Ints) -> Ints:
    """0 for a value in lower case, 1 for a name and 2 for a figure."""
    bits = traits_at(corpus, starts)
    return np.select([has(bits, t.NUMBER | t.PUNCTUATION), has(bits, t.CAPITAL)], [2, 1], 0)
