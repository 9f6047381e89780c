"""What the bootstrap and the user have said of a class, which is all that the sweep learns it from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harvester.arrays import Floats, Keys, Mask, mask_of
from harvester.assessors.pmi import Discriminators, count_discriminators
from harvester.state.labels import Label
from harvester.state.ranked import RankedNames
from harvester.text.language import Language, load_language
from harvester.text.tokens import Phrase
from harvester.vectors.class_nouns import english_noun

_LEADERS = 10


@dataclass(frozen=True)
class Core:
    # One entry for each name of the bootstrap's pool:
    keys: Keys
    phrases: Sequence[Phrase]
    log_odds: Floats  # the ranker's
    confidence: Floats  # calibrated
    scores: Mapping[str, Floats]
    accepted: Mask  # seeds too
    rejected: Mask

    label: str  # the class's name, as given or inferred, and in English if it can be; or else empty
    head: int  # its word that says what kind of thing a member is, or 0
    modifiers: Sequence[int]  # its other words
    named_by_user: bool
    label_trust: float  # from 0 to 1
    discriminators: Discriminators  # the phrases that stand beside it, for PMI
    label_hits: tuple[int, int]  # of the whole label, and of its head

    def score(self, name: str) -> Floats:
        """Zero where it was not measured."""
        return np.nan_to_num(self.scores.get(name, np.zeros(len(self.keys))))

    @cached_property
    def sureness(self) -> float:
        """How much the bootstrap found beyond what it was given, from 0 to 1."""
        return float(np.sort(self.confidence[~self.accepted])[-_LEADERS:].sum() / _LEADERS)

    @staticmethod
    def of(ranked: RankedNames) -> Core:
        state, table = ranked.state, ranked.table
        accepted, rejected = (
            mask_of([row for row, said in state.given.verdicts.items() if said == verdict], len(table))
            for verdict in (True, False)
        )
        label = state.labels[0] if state.labels else None
        mentions = state.class_mentions
        return Core(
            *(table.keys, table.phrases, ranked.log_odds, ranked.confidence, ranked.scores, accepted, rejected),
            label=_spelled(label, state.index.language) if label else "",
            head=label.head if label else 0,
            modifiers=label.modifiers if label else (),
            named_by_user=state.named_by_user,
            label_trust=1.0 if state.named_by_user else state.name_confidence,
            discriminators=count_discriminators(state),
            label_hits=(mentions.whole.total, mentions.head.total) if mentions else (0, 0),
        )


def _spelled(label: Label, language: Language) -> str:
    """In the singular and the plural."""
    english, words = load_language("en"), label.plural.split()
    if language.code != english.code and (noun := english_noun(words[0 if language.head_first else -1])):
        return f"{noun} {english.plural(noun)}"
    return f"{label.singular} {label.plural}"
