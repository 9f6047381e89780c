"""Relations that have no name but the words which join two classes' members, such as "flows into"."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from harvester.facts.providers import PATTERN, Provider
from harvester.facts.sentences import Sentences
from harvester.facts.spans import leading, traits_at, window
from harvester.facts.subjects import Places, Subjects
from harvester.index.corpus import Corpus
from harvester.text import traits as t
from harvester.text.phrases import has

_LONGEST = 6  # tokens between the two
_PRECISION = 0.6
_NO_LINK = t.BREAK | t.FULL_STOP | t.CAPITAL | t.NUMBER | t.NEGATOR | t.CONJUNCTION | t.OPENING | t.CLOSING | t.QUOTE
_OPENS_A_CLAUSE = t.SEPARATOR | t.STOP | t.VERB | t.WEAK | t.PLURAL
_LEFT_OUT = t.PUNCTUATION | t.ARTICLE | t.SINGULAR_VERB


def joining_phrases(sentences: Sentences, targets: Subjects) -> list[Provider]:
    """Each is named by its words, as "flows into", or as "Y-based X" if the value comes first."""
    subjects, found = sentences.subjects, defaultdict(list)
    mentions, others = sentences.whole_mentions, Sentences(targets).whole_mentions
    # Within one class, a phrase that is read backwards only repeats itself.
    for step in (1,) if subjects.names == targets.names else (1, -1):
        for name, (owner, target, start) in _joined(subjects.corpus, mentions, others, step):
            if subjects.names[owner] != targets.names[target]:
                found[name].append((owner, start))
    providers = []
    for name, own in sorted(found.items()):
        owners, starts = np.array(own).T
        ends = targets.mentions.ends[np.searchsorted(targets.mentions.starts, starts)]
        providers.append(Provider(PATTERN, name, _PRECISION, Places(owners, starts, ends)))
    return providers


def _joined(corpus: Corpus, mentions: Places, others: Places, step: int) -> Iterator[tuple[str, list[int]]]:
    """The words from each mention to the nearest of the others on one side, with both owners and the other's start."""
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
    says_something &= has(bits[:, 0], _OPENS_A_CLAUSE)  # unlike "invasion" in "the Y invasion of X"
    rows, bits = rows[says_something], bits[says_something]
    firsts = starts[rows] + leading(has(bits, _LEFT_OUT))
    lasts = ends[rows] - has(traits_at(corpus, ends[rows] - 1), t.ARTICLE)
    places = np.array([mentions.owners, others.owners, others.starts]).T[rows].tolist()
    for text, place in zip(corpus.texts(firsts, lasts), places, strict=True):
        yield text if step > 0 else f"Y {text} X".replace(" -", "-", 1).replace(" 's", "'s", 1), place
