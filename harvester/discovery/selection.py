"""Chooses classes that are good, well named and unlike each other, and merges the proposals that describe each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Mask, mask_of
from harvester.discovery.labels import Labels
from harvester.discovery.matrices import relative, row_sums
from harvester.discovery.naming import NO_LABEL, Naming, Option, is_narrower, is_same
from harvester.discovery.pool import Pool
from harvester.discovery.proposals import Origin, Proposals
from harvester.vectors.table import unit_rows

_MOST_CLASSES = 200
_LEAST_GAIN = 0.02  # of the first class's
_CLEAR_FIT = 0.7  # a better one adds nothing
_CLEAR_OWN_FIT = 0.25  # likewise for a proposal that came from a label, which is bound to fit it

_DUPLICATE_OVERLAP, _DUPLICATE_LIKENESS = 0.5, 0.95  # the share of the larger class; the cosine of their centres
_CLOSE_OVERLAP, _CLOSE_LIKENESS = 0.3, 0.8  # likewise, but the share of the smaller
_ACCOUNTED_FOR = 0.7
_OVERLAP_DISCOUNT, _LIKENESS_DISCOUNT = 0.3, 0.7

_SUITS = 0.4  # the fit of a label, against that of the proposal's best
_CHOSEN_VOTES = 3.0  # against at most one for each other proposal
_LEAST_SUPPORT, _STATED_SUPPORT = 0.2, 0.35  # of a member, against that of the best
_STATED = 0.6  # the votes for a label that a plain statement gives
_RIVAL_SHARE = 0.5  # of the votes for the best label, below which a name goes to that class alone
_FAIRLY_LIKE = 0.6  # of the members' mean likeness to their centre


class Choice(NamedTuple):
    name: Option
    members: Ints  # rows of the pool
    scores: Floats  # up to 1


class Selection:
    """What is left to choose from. Arrays have an entry for each proposal."""

    def __init__(
        self, proposals: Proposals, worth: Floats, namings: Sequence[Naming], pool: Pool, labels: Labels
    ) -> None:
        self._worth, self._namings, self._pool, self._labels = worth, namings, pool, labels
        self._holds, self._shares = proposals.names.sign(), relative(proposals.names)
        self._counts, self._centres = row_sums(self._holds), unit_rows(self._holds @ pool.points)
        self._clear_fits = np.where(proposals.origins == Origin.LABEL, _CLEAR_OWN_FIT, _CLEAR_FIT)
        self._free = [each.options for each in namings]
        self._novelty, self._in_named = np.ones(len(namings)), np.zeros(len(pool), np.float32)

    def choices(self) -> Iterator[Choice]:
        """At each step the class that adds most to those before it, with its best name that is still free."""
        least_gain = 0.0
        for _ in range(_MOST_CLASSES):
            # What has no name of its own is no class if named classes hold most of it.
            is_new = self._holds @ self._in_named < _ACCOUNTED_FOR * self._counts
            fits = [
                own[0].fit if own and (own[0].text or new) else 0 for own, new in zip(self._free, is_new, strict=True)
            ]
            gains = self._worth * self._novelty * np.sqrt(np.minimum(fits, self._clear_fits))
            if gains.max() <= least_gain:
                return
            least_gain = least_gain or _LEAST_GAIN * gains.max()
            yield self._take(int(gains.argmax()))

    def exclude(self, chosen: Choice, is_close: Mask | None = None) -> Floats:
        """Rule out its name and its duplicates. Returns the share of each proposal that it holds."""
        size, within = len(chosen.members), self._holds @ mask_of(chosen.members, len(self._pool)).astype(np.float32)
        self._novelty *= within < _DUPLICATE_OVERLAP * np.maximum(self._counts, size)
        is_part = self._counts < _DUPLICATE_OVERLAP * size
        is_close = within >= _CLOSE_OVERLAP * self._counts if is_close is None else is_close
        self._free = [_still_free(chosen.name, *each) for each in zip(self._free, is_close, is_part, strict=True)]
        return np.asarray(within / self._counts)

    def _take(self, best: int) -> Choice:
        name, counts = self._free[best][0], self._counts
        likeness = np.maximum(self._centres @ self._centres[best], 0)
        shared = self._holds @ self._holds[[best]].toarray()[0]
        is_close = (shared >= _CLOSE_OVERLAP * np.minimum(counts, counts[best])) | (likeness > _CLOSE_LIKENESS)
        votes = _votes(best, name, self._namings, is_close) * np.minimum(self._worth / self._worth[best], 1) ** 2
        chosen = _merged(votes @ self._shares, name, self._pool, self._labels)

        if name.text:
            self._in_named[chosen.members] = 1
        held = self.exclude(chosen, is_close)
        is_duplicate = (shared >= _DUPLICATE_OVERLAP * np.maximum(counts, counts[best])) | (
            likeness > _DUPLICATE_LIKENESS
        )
        self._novelty *= ~is_duplicate * (1 - _LIKENESS_DISCOUNT * likeness**4) * (1 - _OVERLAP_DISCOUNT * held)
        return chosen


def _votes(best: int, name: Option, namings: Sequence[Naming], is_close: Mask) -> Floats:
    """The say of each proposal in who the members are. Those close to the chosen one have a say if its name suits."""
    if name.label == NO_LABEL or name != namings[best].options[0]:
        return mask_of([best], len(namings)).astype(np.float32)
    fits, best_fits = np.array([(each.fits[name.label], each.options[0].fit) for each in namings]).T
    votes = np.minimum(fits / name.fit, 1) ** 2 * is_close * (fits >= _SUITS * best_fits)
    votes[best] *= _CHOSEN_VOTES
    return np.asarray(votes)


def _merged(support: Floats, name: Option, pool: Pool, labels: Labels) -> Choice:
    """Names that have the label count for more. Those stated to be members are, if they are at all like the others."""
    support = (support / support.max()).astype(np.float32)
    if name.label != NO_LABEL:
        votes, likeness = labels.votes_for(name.label), pool.points @ (support @ pool.points)
        is_alike = likeness > _FAIRLY_LIKE * np.average(likeness, weights=support)
        is_stated = (votes >= _STATED) & (is_alike | pool.is_small)
        support = np.maximum(support, _STATED_SUPPORT * is_stated) * (1 + min(name.fit, 1) * np.minimum(votes, _STATED))
        support /= support.max()
    members = np.flatnonzero(support >= _LEAST_SUPPORT)
    return Choice(name, members, support[members])


def without_rivals(classes: Sequence[Choice], labels: Labels) -> Iterator[Choice]:
    """Takes from each class the names that the text gives to an unrelated one. Only a small corpus is so clear."""
    votes = {each.name: labels.votes_for(each.name.label) for each in classes if each.name.label != NO_LABEL}
    for name, members, scores in classes:
        kept = np.ones(len(members), bool)
        if name in votes:
            unrelated = [each for each in votes if not (is_narrower(each, name) or is_narrower(name, each))]
            best = np.max([votes[each][members] for each in unrelated], axis=0)
            kept = (best < _STATED) | (votes[name][members] >= _RIVAL_SHARE * best)
        yield Choice(name, members[kept], scores[kept])


def _still_free(taken: Option, options: list[Option], is_close: bool, is_part: bool) -> list[Option]:
    """A close proposal that wanted the same name can come back only as a part, under a narrower one."""
    if is_close and options and is_same(options[0], taken):
        return [each for each in options if is_part and is_narrower(each, taken)]
    return [each for each in options if not is_same(each, taken)]
