"""Relations that have no name but the words which join two classes' members, such as "flows into"."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from harvester.facts.providers import PATTERN, Provider
from harvester.facts.spans import leading, traits_at, window
from harvester.facts.subjects import Places, Subjects
from harvester.text import traits as t
from harvester.text.phrases import has

_LONGEST = 6  # tokens between the two
_PRECISION = 0.6
_NO_LINK = t.BREAK | t.FULL_STOP | t.CAPITAL | t.NUMBER | t.NEGATOR | t.CONJUNCTION | t.OPENING | t.CLOSING | t.QUOTE
_LEFT_OUT = t.PUNCTUATION | t.ARTICLE | t.SINGULAR_VERB


def joining_phrases(mentions: Places, targets: Subjects) -> list[Provider]:
    """Each is named by its words, as "flows into", or as "Y-based X" if the value comes first."""
    found: dict[str, list[list[int]]] = defaultdict(list)
    for name, place in (*_joined(mentions, targets, 1), *_joined(mentions, targets, -1)):
        found[name].append(place)
    return [Provider(PATTERN, name, _PRECISION, Places(*np.array(own).T)) for name, own in sorted(found.items())]


def _joined(mentions: Places, targets: Subjects, step: int) -> Iterator[tuple[str, list[int]]]:
    """The words from each mention to the nearest target on one side, with the subject and the target's span."""
    corpus, others = targets.corpus, targets.mentions.where(targets.whole)
    others = others.where(~has(traits_at(corpus, others.ends), t.POSSESSIVE))
    if step > 0:
        nearest = np.searchsorted(others.starts, mentions.ends)
    else:
        nearest = np.searchsorted(others.ends, mentions.starts, "right") - 1
    exists = (nearest >= 0) & (nearest < len(others.owners))
    mentions, others = mentions.where(exists), others.where(nearest[exists])
    starts, ends = (mentions.ends, others.starts) if step > 0 else (others.ends, mentions.starts)
    rows = np.flatnonzero(ends - starts <= _LONGEST)
    bits = window(corpus, starts[rows], _LONGEST)[1]
    bits = np.where(np.arange(_LONGEST) < (ends - starts)[rows, None], bits, t.STOP)
    says_something = (~has(bits, t.NOT_A_WORD)).any(axis=1) & ~has(bits, _NO_LINK).any(axis=1)
    says_something &= ~has(bits[:, 1:], t.SEPARATOR).any(axis=1)
    rows, bits = rows[says_something], bits[says_something]
    firsts = starts[rows] + leading(has(bits, _LEFT_OUT))
    lasts = ends[rows] - has(traits_at(corpus, ends[rows] - 1), t.ARTICLE)
    places = np.array([mentions.owners, others.starts, others.ends]).T[rows].tolist()
    for text, place in zip(corpus.texts(firsts, lasts), places, strict=True):
        yield text if step > 0 else f"Y {text} X".replace(" -", "-", 1).replace(" 's", "'s", 1), place
