"""All that is known and believed at one point of a harvest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from harvester.arrays import Ints
from harvester.index import Index
from harvester.index.search import Matches
from harvester.model.rules import Template
from harvester.state.beliefs import Beliefs, Given
from harvester.state.class_mentions import ClassMentions
from harvester.state.findings import Findings
from harvester.state.labels import Label
from harvester.state.member_pages import MemberPages
from harvester.state.pool import Pool
from harvester.state.schedule import RoundPlan, plan_of
from harvester.state.support import Support
from harvester.text.tokens import Phrase


@dataclass(frozen=True)
class State:
    index: Index
    rules: Sequence[Template]
    pool: Pool
    beliefs: Beliefs = field(default_factory=Beliefs.none)
    given: Given = field(default_factory=Given)
    muted: frozenset[str] = frozenset()  # the patterns that the user has switched off
    dropped_labels: frozenset[str] = frozenset()  # that the user has said are not the class's, or related to it
    round: int = 1  # that is running, or else the next

    trust: float = 0.0  # from 0 to 1: how far the learned ranker decides, and not direct evidence alone

    labels: tuple[Label, ...] = ()  # the user's, or else the inferred one
    named_by_user: bool = False
    name_confidence: float = 0.0  # that the inferred label is apt
    related: tuple[Label, ...] = ()  # labels that the corpus gives to the leading names
    subclasses: tuple[Label, ...] = ()  # those of them that a rule put under the class
    productive: tuple[int, ...] | None = None  # the numbers of the rules that do well, best first, once tried
    class_mentions: ClassMentions | None = None
    member_pages: MemberPages | None = None
    senses: tuple[Sequence[int], ...] = ()  # the seeds' rows, in two groups if they do not belong together

    @property
    def plan(self) -> RoundPlan:
        return plan_of(self.round)

    @property
    def is_seeded(self) -> bool:
        """A list that was grown from its name starts from it again, or it would hang on the first row accepted."""
        return any(self.given.verdicts.values()) and (bool(self.given.seeds) or not self.named_by_user)

    def with_names(
        self, phrases: Sequence[Phrase], matches: Matches, variants: Ints, names: Sequence[str], depth: int = 1
    ) -> State:
        """With those of these names in the pool that are new to it. The arguments are as for `Pool.with_names`."""
        pool = self.pool.with_names(phrases, matches, variants, names, self.round, depth)
        return replace(self, pool=pool, beliefs=self.beliefs.padded(len(pool)))

    def with_labels(self, labels: Sequence[Label]) -> State:
        if not labels or tuple(labels) == self.labels:
            return self
        return replace(self, labels=tuple(labels), class_mentions=ClassMentions(self.index.main, labels))

    def support(self, findings: Findings) -> Support:
        return Support(findings, self.pool, self.beliefs)
