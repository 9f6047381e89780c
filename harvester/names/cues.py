"""What punctuation, script, layout and a language's rules say of names, beyond what the network has learned."""

from __future__ import annotations

import numpy as np

from harvester.arrays import Floats, Ints, Mask
from harvester.names.spans import LONGEST_NAME, STATES, Spans
from harvester.sequence.states import OUTSIDE
from harvester.text import traits as t
from harvester.text.language import load_language
from harvester.text.phrases import has, shifted
from harvester.text.prefixes import is_amount, is_title
from harvester.text.spelling import describe
from harvester.text.vocabulary import Tokens

# The least probability of each.
_WORK, _WHOLE, _QUOTED, _ALONE, _TITLED = 0.9, 0.6, 0.2, 0.04, 0.024
_LONGEST_PLAIN = 8  # tokens, of a span that only capitals or its standing alone set apart
_WORK_MARKS = "《》"  # in Chinese, these enclose the title of a work and nothing else
_KATAKANA = (0x30A1, 0x30FA)
_HIRAGANA = ("\u3041", "\u3097")
_RULE_SCORE = 3
_BEGIN = STATES.names.index("B-name")


def rule_scores(tokens: Tokens) -> Floats:
    """For each state and token. They count against amounts, titles, Japanese particles and a leading "l'"."""
    bits, scores = tokens.traits, np.zeros((len(STATES), len(tokens.traits)), np.float32)
    is_particle = tokens.spelling_traits & (t.STOP | t.UNSPACED) == t.STOP | t.UNSPACED
    is_particle[is_particle] = [_HIRAGANA[0] <= tokens.spellings[at] < _HIRAGANA[1] for at in is_particle.nonzero()[0]]
    scores[OUTSIDE, is_amount(bits) | is_title(bits) | is_particle.take(tokens.forms)] = _RULE_SCORE
    scores[_BEGIN, _is_elided_article(bits) & ~has(bits, t.CAPITAL)] = -_RULE_SCORE
    return scores


def unelided(bits: Ints) -> Ints:
    """Traits as if a space followed an article such as "l'". The network has seen no elisions."""
    return np.where(shifted(_is_elided_article(bits), -1), bits & ~t.GLUED, bits)


def _is_elided_article(bits: Ints) -> Mask:
    is_joined = shifted(bits, 1) & (t.GLUED | t.UNSPACED | t.NOT_A_WORD) == t.GLUED
    return np.asarray(is_joined & has(bits, t.ARTICLE) & ~has(bits, t.UNSPACED))


def cued_spans(tokens: Tokens) -> list[Spans]:
    """The spans that stay possible whatever their words are."""
    bits = tokens.traits
    return [
        _spans(*_works(tokens), _WORK, LONGEST_NAME),
        _spans(*_whole_tokens(tokens), _WHOLE, 1),
        _spans(*_quoted(bits), _QUOTED, LONGEST_NAME),
        _spans(*_alone(tokens), _ALONE, _LONGEST_PLAIN),
        _spans(*_titled(bits), _TITLED, _LONGEST_PLAIN),
    ]


def _spans(starts: Ints, ends: Ints, probability: float, longest: int) -> Spans:
    kept = (ends > starts) & (ends - starts <= longest)
    return Spans(starts[kept], (ends - starts)[kept], np.full(kept.sum(), probability))


def _works(tokens: Tokens) -> tuple[Ints, Ints]:
    opening, closing = (np.uint64(describe(mark, load_language())[0]) for mark in _WORK_MARKS)
    marks = np.flatnonzero(has(tokens.traits, t.QUOTE | t.BREAK))
    paired = (tokens.words[marks[:-1]] == opening) & (tokens.words[marks[1:]] == closing)
    return marks[:-1][paired] + 1, marks[1:][paired]


def _whole_tokens(tokens: Tokens) -> tuple[Ints, Ints]:
    """Identifiers, which hold "_" or "::", and runs of katakana."""
    text = "\n".join(["", *tokens.spellings, ""])
    characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    edges, is_colon = np.flatnonzero(characters == ord("\n")), characters == ord(":")
    joints = np.flatnonzero((characters == ord("_")) | (is_colon & shifted(is_colon, 1)))
    initials = characters.take(edges[:-1] + 1)
    is_whole = (initials >= _KATAKANA[0]) & (initials <= _KATAKANA[1]) & (np.diff(edges) > 2)
    is_whole[np.searchsorted(edges, joints) - 1] = True
    starts = np.flatnonzero(is_whole.take(tokens.forms))
    return starts, starts + 1


def _quoted(bits: Ints) -> tuple[Ints, Ints]:
    """Quotations that begin with a capital, and are no sentences."""
    marks = np.flatnonzero((bits & (t.QUOTE | t.CONNECTOR) == t.QUOTE) | has(bits, t.BREAK))
    left, right = marks[:-1], marks[1:]
    opens = bits[left] & (t.QUOTE | t.GLUED) == t.QUOTE
    opens &= (bits[left + 1] & (t.CAPITAL | t.GLUED) == t.CAPITAL | t.GLUED) & has(bits[right], t.QUOTE)
    opens &= ~has(bits[right - 1], t.PUNCTUATION)
    return left[opens] + 1, right[opens]


def _alone(tokens: Tokens) -> tuple[Ints, Ints]:
    """Whole items, cells and queries that hold no list."""
    bits, starts, ends = tokens.traits, tokens.starts[:-1], tokens.starts[1:] - 1
    is_plain = ~has(np.bitwise_or.reduceat(bits, starts), t.SEPARATOR | t.OPENING | t.DASH | t.QUOTE)
    is_plain &= ~has(bits[starts], t.PUNCTUATION | t.NUMBER) & ~has(bits[ends - 1], t.PUNCTUATION)
    return starts[is_plain], ends[is_plain]


def _titled(bits: Ints) -> tuple[Ints, Ints]:
    """Runs of capitalised words with at most two function words between them, as in "Gone with the Wind"."""
    capital = has(bits, t.CAPITAL) & ~(bits & (t.STOP | t.INITIAL) == t.STOP | t.INITIAL)
    minor = has(bits, t.PREPOSITION | t.ARTICLE | t.CONJUNCTION | t.POSSESSIVE) & ~capital
    follows_capital = minor & shifted(capital, -1)
    two = follows_capital & shifted(minor, 1) & shifted(capital, 2)
    inside: Mask = capital | (follows_capital & shifted(capital, 1)) | two | shifted(two, -1)
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    is_telling = (ends - starts > 1) | ~has(bits[starts], t.INITIAL)
    return starts[is_telling], ends[is_telling]
