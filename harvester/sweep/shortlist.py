"""Chooses the names to judge. A small lexicon is judged whole, and a large one is screened first."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Keys, mask_of, sorted_set, spread, sum_by, top
from harvester.index.lexicon.contexts import FEATURES
from harvester.index.lexicon.table import Lexicon
from harvester.index.search import term_items
from harvester.model.document import Layout
from harvester.sweep.candidates import Candidates
from harvester.sweep.core import Core
from harvester.text.tokens import Phrase

SMALL_LEXICON = 250_000  # names
_MOST_CANDIDATES = 60_000
_FIRST_SCREENED, _SCREENED_PER_MEMBER, _MOST_SCREENED = 1500, 25, 30_000
_WORTH_WIDENING = 2  # times as many candidates
_BACKGROUND = 1200  # names drawn at random, which show what a name is usually like
_LEAST_POOLED = 0.01  # the confidence from which a pooled name is judged even if the detector never marked it
_MOST_POOLED = 1000  # of the pool's leading names that a screened shortlist takes, however unlikely they are
_EXAMPLES, _LISTED_EXAMPLES, _LISTS, _LONGEST_LIST = 1000, 200, 6, 400
_USUAL_NAMES = 100_000  # from which it is learned how common each context is
_KIND_DOUBT, _LEAST_CONFIDENCE = 0.05, 1e-3
_LARGEST_SEEN = 1_000_000  # names
_ROOMY_LEXICON, _MOST_CROWDING = 1_200_000, 3


class _Screen(NamedTuple):
    """The weights of a quick look at each name."""

    prior_share: float  # of all names, imagined to stand in each context
    variety_power: float  # a name's contexts count for less as it has more of them
    confidence: float
    kind: float
    lists: float


# The members of a small class are named often, and listed together. Most of a large one's are named once, in prose.
_FOR_A_SMALL_CLASS = _Screen(prior_share=1e-3, variety_power=0, confidence=2, kind=2, lists=3)
_FOR_A_LARGE_CLASS = _Screen(prior_share=5e-5, variety_power=0.375, confidence=3, kind=5, lists=2)


class _Likeness(NamedTuple):
    """What the members have in common."""

    contexts: Floats  # the support of each
    kinds: Floats
    listed: Ints  # the names in their lists
    votes: Floats


def is_small(lexicon: Lexicon) -> bool:
    return len(lexicon) <= SMALL_LEXICON


def first_candidates(lexicon: Lexicon, core: Core) -> Candidates:
    if is_small(lexicon):
        return likeliest_names(lexicon, core)
    return screened_names(lexicon, core, core.keys, core.confidence, _FIRST_SCREENED)


def wider_candidates(
    lexicon: Lexicon, core: Core, names: Candidates, beliefs: Floats, size: float
) -> Candidates | None:
    """None if these names are enough for a class with so many members."""
    count = min(int(_SCREENED_PER_MEMBER * size), _MOST_SCREENED)
    if is_small(lexicon) or _crowding(lexicon) * count < _WORTH_WIDENING * len(names):
        return None
    return screened_names(lexicon, core, names.keys, beliefs, count)


def likeliest_names(lexicon: Lexicon, *cores: Core) -> Candidates:
    """All of a small lexicon but its least likely readings, with the pool."""
    return _with_pools(lexicon, cores, top(lexicon.confidence, _MOST_CANDIDATES), np.empty(0, np.int64), None)


def screened_names(lexicon: Lexicon, core: Core, keys: Keys, beliefs: Floats, count: int) -> Candidates:
    """The names that a quick look at the whole lexicon finds most like some believed members, with the pool."""
    best = top(beliefs, _EXAMPLES)
    rows = lexicon.rows_of(keys[best])
    members, weights = rows[rows >= 0], beliefs[best][rows >= 0]
    if not len(members):
        return _with_pools(lexicon, [core], members, _random_rows(lexicon))
    weights = (weights**2 / (weights**2).sum()).astype(np.float32)
    usual, total = _usual_contexts(lexicon)
    support = lexicon.contexts[members].T @ weights
    shared = np.flatnonzero(support)
    screen = _FOR_A_LARGE_CLASS if count > _FIRST_SCREENED else _FOR_A_SMALL_CLASS
    count = int(_crowding(lexicon) * count)
    support[shared] = np.log1p(support[shared] / (usual[shared] / total + screen.prior_share))
    likeness = _Likeness(support, weights @ lexicon.kinds[members], *_listed_with(lexicon, members[:_LISTED_EXAMPLES]))
    found = lexicon.in_blocks(_most_promising, likeness, screen, count)
    rows, promise = map(np.concatenate, zip(*found, strict=True))
    return _with_pools(lexicon, [core], np.append(members, rows[top(promise, count)]), _random_rows(lexicon))


def _crowding(lexicon: Lexicon) -> float:
    """How many times as long a shortlist must be, for the names that a very large lexicon adds."""
    return min(max(len(lexicon) / _ROOMY_LEXICON, 1), _MOST_CROWDING)


def _most_promising(
    lexicon: Lexicon, rows: slice, likeness: _Likeness, screen: _Screen, count: int
) -> tuple[Ints, Floats]:
    contexts = lexicon.contexts_of(rows)
    promise = contexts @ likeness.contexts
    if screen.variety_power:
        promise *= (np.diff(contexts.indptr).astype(np.float32) / len(FEATURES)) ** -screen.variety_power
    promise += screen.confidence * np.log(lexicon.confidence[rows] / _LEAST_CONFIDENCE + 1)
    promise += screen.kind * np.log(lexicon.kinds[rows] @ (likeness.kinds / _KIND_DOUBT) + 1)
    listed = slice(*likeness.listed.searchsorted([rows.start, rows.stop]))
    promise[likeness.listed[listed] - rows.start] += screen.lists * np.log1p(likeness.votes[listed])
    best = top(promise, count)
    return best + rows.start, promise[best]


@lru_cache(maxsize=1)
def _usual_contexts(lexicon: Lexicon) -> tuple[Floats, float]:
    """Keys are hashes, so the first rows are a random sample."""
    rows = slice(0, min(len(lexicon), _USUAL_NAMES))
    return lexicon.contexts_of(rows).T @ lexicon.confidence[rows], float(lexicon.confidence[rows].sum())


def _random_rows(lexicon: Lexicon) -> Ints:
    """Keys are hashes, so any evenly spaced rows are a random sample."""
    return np.arange(0, len(lexicon), max(len(lexicon) // _BACKGROUND, 1))


def _listed_with(lexicon: Lexicon, members: Ints) -> tuple[Ints, Floats]:
    """The names in lists that hold members, and how many members stand with each."""
    corpus = lexicon.corpus
    groups, counts = np.unique(
        corpus.group_of(term_items(corpus, lexicon.keys[members], _LISTS).rows), return_counts=True
    )
    sizes = corpus.get("groups.items", groups)
    kept = (sizes <= _LONGEST_LIST * counts) & ~np.isin(corpus.get("groups.layout", groups), (Layout.LONE, Layout.MENU))
    items, owners = spread(corpus.get("groups.first", groups[kept]), sizes[kept])
    starts = corpus.get("items.start", items)
    rows = lexicon.rows_of(corpus.span_keys(starts, starts + corpus.get("items.length", items)))
    listed, numbers = np.unique(rows[rows >= 0], return_inverse=True)
    return listed, sum_by(numbers, counts[kept][owners[rows >= 0]], len(listed))


def _with_pools(
    lexicon: Lexicon, cores: Sequence[Core], chosen: Ints, drawn: Ints, most_pooled: int | None = _MOST_POOLED
) -> Candidates:
    unmarked: dict[int, Phrase] = {}
    for core in cores:
        pooled = lexicon.rows_of(core.keys)
        is_wanted = (core.confidence >= _LEAST_POOLED) | core.accepted | core.rejected
        is_leading = mask_of(np.argsort(-core.log_odds, kind="stable")[:most_pooled], len(pooled))
        chosen = sorted_set(chosen, pooled[(pooled >= 0) & (is_wanted | is_leading)])
        wanted = np.flatnonzero((pooled < 0) & is_wanted)
        unmarked |= {int(core.keys[row]): core.phrases[row] for row in wanted.tolist()}
    rows = sorted_set(chosen, drawn)
    # The networks have seen no larger lexicon, and would take any class for a small one beside so many names.
    stands_for = np.where(np.isin(rows, chosen), 1, min(len(lexicon), _LARGEST_SEEN) / max(len(drawn), 1))
    others = Candidates.from_phrases(lexicon.corpus, np.array(list(unmarked), np.uint64), list(unmarked.values()))
    return Candidates.from_lexicon(lexicon, rows, stands_for).joined(others)
