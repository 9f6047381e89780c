"""A tagger for one class, learned from where the corpus mentions its members and its non-members."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from harvester.arrays import Ints, Keys, Mask, mix, spread
from harvester.index import Index
from harvester.model.errors import WorkspaceError
from harvester.sequence.chain import Chain
from harvester.sequence.crf import Training, train_crf
from harvester.sequence.observations import ABSENT, Observations, around
from harvester.sequence.states import OUTSIDE, Scheme, States
from harvester.taggers.choices import Task
from harvester.taggers.features import Features
from harvester.taggers.lexicons import Lexicon
from harvester.taggers.occurrences import Occurrences, sample_occurrences
from harvester.text import traits as t
from harvester.text.phrases import has

FEWEST_MEMBERS = 3
OCCURRENCES = 12  # of each name; members get more while they are few
_MEMBER_OCCURRENCES, MOST_OCCURRENCES = 1500, 30
_TRAINING = Training(variance=1.0, epochs=5, dropout=0.4, batch_tokens=1500)
_PROPER_CLASS = 0.8  # the share of members with a capital, above which words without one are no members
_MEMBERS = "lexicon0"
_TEMPLATES = [
    *around("word", -3, -2, -1, 0, 1, 2, 3),
    *around("shape", -1, 0, 1),
    *around(_MEMBERS, -4, -3, -2, -1, 1, 2, 3, 4),
    *["outline", "prefix3", "suffix2", "suffix3", "suffix4", f"{_MEMBERS}@-2&word@-1", f"{_MEMBERS}@2&word@1"],
    *["word@-2&word@-1", "word@1&word@2", "word@-1&word@1", "case@-1&case&case@1", "word@-1&case", "case&word@1"],
]


class Verdict(IntEnum):
    NO = -1
    UNKNOWN = 0
    MEMBER = 1


class TooFewMembersError(WorkspaceError):
    """The corpus mentions too few members to learn from."""


class TrainingSet:
    """The corpus, labelled by what is believed of some names. Spans in `without` are not used."""

    def __init__(
        self, index: Index, label: str, names: Sequence[str], verdicts: Ints, without: Ints | None = None
    ) -> None:
        members = [name for name, verdict in zip(names, verdicts, strict=True) if verdict == Verdict.MEMBER]
        self.states = States([label], Scheme.BILOU)
        self.features = Features(Task.NAMES, index.language, None, {label: Lexicon.of(members, index.language)})
        each = np.clip(_MEMBER_OCCURRENCES // max(len(members), 1), OCCURRENCES, MOST_OCCURRENCES)
        self.occurrences = sample_occurrences(
            index, names, np.where(verdicts == Verdict.MEMBER, each, OCCURRENCES), without
        )
        said = verdicts[self.occurrences.names]
        said[(said == Verdict.MEMBER) & ~self.occurrences.whole] = Verdict.UNKNOWN
        if len(np.unique(self.occurrences.names[said == Verdict.MEMBER])) < FEWEST_MEMBERS:
            raise TooFewMembersError(
                f"A tagger needs {FEWEST_MEMBERS} accepted members that the corpus mentions, and {label!r} has fewer. "
                "Accept more, or index more text."
            )
        self.seen = self.observe(self.occurrences)
        self._owners = self.occurrences.names[self.occurrences.windows.text.sequences]
        self._allowed = self._allow(said)
        self._shared = self._shared_features()

    def observe(self, occurrences: Occurrences) -> Observations:
        """Whether the sampled name is itself on the list is hidden, since that is what is to be learned."""
        seen = self.features.observe(occurrences.windows.text)
        seen.by_token[_MEMBERS][spread(occurrences.starts, occurrences.ends - occurrences.starts)[0]] = ABSENT
        return seen

    def train(self, withheld: Mask | None = None) -> Chain:
        """A model that has not learned from the `withheld` names."""
        allowed = self._allowed if withheld is None else self._allowed | withheld[self._owners, None]
        return train_crf(self.seen, self._shared, self.states, allowed, _TRAINING)

    def _allow(self, said: Ints) -> Mask:
        """The sampled name is labelled, and so are words that can be in no member. Other names stay unknown."""
        occurrences, states = self.occurrences, np.arange(len(self.states))
        bits, is_member = occurrences.windows.traits, said == Verdict.MEMBER
        plain = ~has(bits, t.INSIDE)
        if has(bits[occurrences.starts[is_member]], t.CAPITAL).mean() > _PROPER_CLASS:
            plain |= ~has(bits, t.CAPITAL | t.LINKING)
        allowed = np.ones((len(bits), len(states)), bool)
        allowed[plain & (said != Verdict.UNKNOWN)[occurrences.windows.text.sequences]] = states == OUTSIDE
        tokens, owners = spread(occurrences.starts, occurrences.ends - occurrences.starts)
        path = np.where(is_member[owners], occurrences.path(self.states), OUTSIDE)
        judged = said[owners] != Verdict.UNKNOWN
        allowed[tokens[judged]] = path[judged, None] == states
        return allowed

    def _shared_features(self) -> dict[str, Keys]:
        """Those seen with two names or more. The rest would only let the model learn the list by heart."""
        tokens = np.flatnonzero(~self._allowed.all(axis=1))
        salts, features = mix(self._owners[tokens]), {}
        for template in _TEMPLATES:
            values = self.seen.values(template)[tokens]
            values, counts = np.unique(values[np.unique(values + salts, return_index=True)[1]], return_counts=True)
            features[template] = values[(counts > 1) & (values != ABSENT)]
        return features
