"""Training examples for the name detector: tokens, and how likely each state would be to get the labels that they have.

The labelled sets are mostly edited prose. Users also bring lists, headings and queries, so those are made from them.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from bench.names_data import NO_NAME, ORGANISATION, PERSON, PLACE, THING, UNSURE, Mark, Passage, Source
from harvester.arrays import Floats, Ints, Mask, offsets_of, spread
from harvester.names.spans import STATES
from harvester.text import traits as t
from harvester.text.language import load_language
from harvester.text.phrases import has, shifted
from harvester.text.vocabulary import Tokens, tokenise

_NEVER = 1e-4  # leaves room for errors in the labels
_INSIDE, _LAST, _ALONE = (STATES.names.index(f"{role}-name") for role in "ILU")
_PARSER_MISSES = 0.01
_NAME_GOES_ON = 0.5  # how much less likely a noun phrase is not to end with a marked name
_CAPITAL_OUTSIDE = 0.3  # how much less likely an unmarked English capital is outside a name than in an unmarked one
_LISTS_TO_A_PASSAGE = 0.15
# Where names stand outside sentences. They hold no name themselves.
_FRAMES = {
    "en": (
        *["{}"] * 10,
        *("{}, {}", "{}, {}, {}", "{}, {} and {}", "{}, {}, {}, and {}", "{} and {}", "{} or {}", "{}; {}; {}"),
        *("{} | {}", "{} / {}", "{} ({})", "{} ({year})", "{} – {}", "{number}. {}", "{} [{number}]", "{} vs {}"),
        *("such as {}, {} and {}.", "including {}, {}, {} or {}.", '"{}"', "{} · {} · {}", "{} ({number})"),
    ),
    "de": ("{}", "{}", "{}, {} und {}", "wie {}, {} oder {}.", "„{}“", "{} ({year})"),
    "zh": (
        "{}",
        "{}",
        "{}、{}和{}等",
        "{}、{}、{}",
        "包括{}、{}及{}。",
        "{}与{}的",
        "《{}》",
        "和《{}》、《{}》一样，",
        "“{}”",
    ),
}


@dataclass(frozen=True)
class Examples:
    tokens: Tokens
    evidence: Floats  # [token, head, state]: the log likelihood of its label
    kinds: Ints  # for each token; negative where unknown


def with_lists(passages: Sequence[Passage], language: str) -> list[Passage]:
    """The passages, and then their names again as items, cells and enumerations."""
    draw = random.Random(0)
    names = sorted({(p.text[m.start : m.end], m.kind) for p in passages for m in p.names if m.kind >= 0})
    by_kind = [[name for name in names if name[1] == kind] for kind in (PERSON, PLACE, ORGANISATION, THING)]

    def made() -> Iterator[Passage]:
        for _ in range(min(len(names), int(_LISTS_TO_A_PASSAGE * len(passages)))):
            frame = draw.choice(_FRAMES[language]).replace("{year}", str(draw.randint(1900, 2025)))
            text, *gaps = frame.replace("{number}", str(draw.randint(1, 99))).split("{}")
            alike, marks = by_kind[draw.choice(names)[1]], []
            for gap in gaps:
                name, kind = draw.choice(alike)
                marks.append(Mark(len(text), len(text) + len(name), kind))
                text += name + gap
            yield Passage(text, marks)

    return [*passages, *made()]


def to_examples(passages: Sequence[Passage], source: Source) -> Examples:
    tokens = tokenise([passage.text for passage in passages], load_language(source.language))
    bits = tokens.traits
    names = _Aligned(passages, [passage.names for passage in passages], tokens)
    nouns = _Aligned(passages, [passage.nouns or () for passage in passages], tokens)
    is_parsed = np.repeat([passage.nouns is not None for passage in passages], np.diff(tokens.starts))

    is_capital = has(bits, t.CAPITAL) & ~has(bits, t.INITIAL)
    misses = np.where(is_capital, source.misses_capitalised, source.misses_other)
    misses[is_parsed & ~nouns.covered & ~is_capital] *= 0.1
    of_names = _unmarked(bits, misses)
    # An unmarked "Bank of America" says nothing against its being one name.
    links = has(bits, t.STOP | t.CONNECTOR) & (has(bits, t.LINKING) | shifted(is_capital, -1) & shifted(is_capital, 1))
    of_names[links, _INSIDE] = source.misses_capitalised
    if source.misses_capitalised == 1:
        of_names[is_capital, 0] = _CAPITAL_OUTSIDE
    of_nouns = _unmarked(bits, np.where(is_parsed, _PARSER_MISSES, 1))
    of_nouns[is_capital & ~is_parsed, 0] = _CAPITAL_OUTSIDE
    names.constrain(of_names)
    nouns.constrain(of_nouns)
    # Where nothing is parsed, a name still shows where a noun phrase ends.
    ends_name = (of_names[:, _LAST] + of_names[:, _ALONE] > 1) & (of_names[:, 0] == _NEVER) & ~is_parsed
    of_nouns[ends_name, :_LAST] = _NAME_GOES_ON
    of_nouns[names.covered & ~is_parsed & ~ends_name] = 1
    kinds = np.where(nouns.covered & ~names.covered & ~has(bits, t.CAPITAL), THING, names.kinds)
    return Examples(tokens, np.log(np.stack([of_names, of_nouns], axis=1)).astype(np.float16), kinds)


def _unmarked(bits: Ints, misses: Floats) -> Floats:
    """A word without a mark may be in a name that the set ignores. A function word can only be well inside one."""
    likelihoods = np.repeat(misses[:, None], len(STATES), axis=1)
    is_minor = has(bits, t.PUNCTUATION) | has(bits, t.STOP) & (~has(bits, t.CAPITAL) | has(bits, t.INITIAL))
    likelihoods[is_minor] *= 0.02
    likelihoods[has(bits, t.NUMBER)] *= 0.3
    likelihoods[is_minor, _INSIDE] = misses[is_minor] * np.where(has(bits[is_minor], t.CONNECTOR), 1, 0.3)
    likelihoods[:, 0] = 1
    return np.maximum(likelihoods, _NEVER)


class _Aligned:
    """Marks as spans of tokens. One that cuts through a token, or overlaps another, only makes its tokens unsure."""

    def __init__(self, passages: Sequence[Passage], marks: Sequence[Sequence[Mark]], tokens: Tokens) -> None:
        sizes = np.fromiter(map(len, tokens.spellings), np.int64).take(tokens.forms)
        edges = offsets_of(sizes)  # in characters other than spaces
        rows = []
        for passage, own, first, after in zip(passages, marks, tokens.starts, tokens.starts[1:], strict=False):
            visible = list(accumulate((not letter.isspace() for letter in passage.text), initial=int(edges[first])))
            if visible[-1] == edges[after - 1]:
                rows += [(visible[start], visible[min(end, len(passage.text))], kind) for start, end, kind in own]
            else:  # the tokeniser dropped some characters
                rows.append((edges[first], edges[after - 1], UNSURE))
        begins, stops, kinds = np.array([row for row in rows if row[0] < row[1]], np.int64).reshape(-1, 3).T
        starts, ends = np.searchsorted(edges, begins, "right") - 1, np.searchsorted(edges, stops)
        positions, owners = spread(starts, ends - starts)
        overlapping = np.bincount(owners, np.bincount(positions).take(positions) > 1, len(starts)) > 0
        kinds = np.where(overlapping | (edges[starts] != begins) | (edges[ends] != stops), UNSURE, kinds)
        self._positions, self._kinds = positions, kinds[owners]
        self._states = np.where(self._kinds == NO_NAME, 0, STATES.of_spans(starts, ends, np.zeros_like(starts)))
        self.kinds = np.full(len(sizes), NO_NAME)
        self.kinds[positions] = self._kinds
        self.covered: Mask = self.kinds != NO_NAME

    def constrain(self, likelihoods: Floats) -> None:
        likelihoods[self._positions] = np.where(self._kinds == UNSURE, 1, _NEVER)[:, None]
        likelihoods[self._positions, self._states] = 1
