"""One class being grown over one state of the index, a round at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harvester.arrays import Floats, Keys, sorted_set
from harvester.assessors.panel import Assessment, Panel
from harvester.index import Index
from harvester.learning import logit, sigmoid
from harvester.loop.admission import admit
from harvester.loop.decisions import without_muted_lists
from harvester.loop.parts import Parts
from harvester.loop.preparation import prepare, with_productive_rules
from harvester.loop.promotion import promote
from harvester.loop.seed_senses import with_seed_senses
from harvester.loop.seeds import admit_names, first_state
from harvester.model.request import ClassSpec, Feedback
from harvester.ranking.calibration import calibrate
from harvester.ranking.confidence import summed
from harvester.ranking.feedback import corrected
from harvester.ranking.ranker import rank
from harvester.ranking.statements import corpus_trust, stated_confidence, trust_in_statistics
from harvester.state.ranked import RankedNames
from harvester.workers.garbage import collector_paused


class Bootstrap:
    """Holds the current state. Each step reads it and returns its result, and nothing but this class replaces it."""

    def __init__(self, index: Index, spec: ClassSpec, feedback: Feedback, parts: Parts) -> None:
        self.spec, self.feedback, self.parts = spec, feedback, parts
        self._extractors = [each(index) for each in parts.extractors if each.name not in parts.settings.without]
        self.panel = Panel(index, parts.assessors, parts.kinds, parts.settings.without)
        state = replace(first_state(index, spec, feedback, parts.rules), trust=corpus_trust(index))
        self.state = promote(state, np.zeros(len(state.pool)))
        self._proposed: Keys = np.empty(0, np.uint64)
        # Of the last round:
        self._assessment = Assessment()
        self._ranking: Floats = np.empty(0)  # the ranker's own log odds
        self.queries: list[str] = []
        self.admitted = 0

    @collector_paused()
    def run_round(self) -> None:
        """Propose, admit, assess and rank. Promotion waits until any rival classes have done the same."""
        state = prepare(self.state, self._assessment.supports, infers_labels=self.parts.infers_labels)
        proposals = [extractor.propose(state) for extractor in self._extractors]
        lists = [source for source in self.feedback.muted_sources if source.document]
        findings = [without_muted_lists(state, each, lists) for proposal in proposals for each in proposal.findings]
        state, proposed = admit(state, findings)
        self._assessment = self.panel.assess(state, findings)
        state = replace(state, trust=trust_in_statistics(state, self._assessment.supports))
        self._ranking = rank(state, self._assessment, self._ranking, self.parts.ranker)

        self.queries = [query for proposal in proposals for query in proposal.queries]
        self.admitted = len(state.pool) - len(self.state.pool)
        self._proposed = sorted_set(self._proposed, proposed)
        self.state = with_seed_senses(state, self._assessment.supports) if state.plan.first else state

    def promote(self, confidence: Floats) -> None:
        state = promote(replace(self.state, round=self.state.round + 1), confidence)
        self.state = with_productive_rules(state, self._assessment.supports)

    def log_odds(self) -> Floats:
        """On which to promote: the ranker's, with the say of the plug-ins and of the user."""
        added = summed(self.panel.log_odds(self.state, self.state.pool), len(self.state.pool))
        return self._with_marks(self._ranking + added)

    def calibrated_log_odds(self) -> Floats:
        """With which to end. The plug-ins have their last say later, when all names are known."""
        state, last = self.state, self._assessment
        log_odds = calibrate(state, last, self._ranking, self.parts.ranker)
        stated = stated_confidence(state, state.pool, last.supports, sigmoid(log_odds))
        return self._with_marks(np.where(stated > 0, np.maximum(log_odds, logit(stated)), log_odds))

    def _with_marks(self, log_odds: Floats) -> Floats:
        return self.state.given.overrule(corrected(self.state, self._assessment.supports, self.panel, log_odds))

    def include(self, names: Sequence[str]) -> dict[str, int]:
        """After the last round, adds names to the pool with their sightings and scores. Returns each one's row."""
        self.state, rows = admit_names(self.state, names)
        self._assessment = self.panel.assess(self.state, [each.findings for each in self._assessment.supports])
        self._ranking = np.append(self._ranking, np.full(len(self.state.pool) - len(self._ranking), np.nan))
        return rows

    def ranked(self, confidence: Floats) -> RankedNames:
        last, state = self._assessment, self.state
        return RankedNames(state, state.pool, confidence, self._ranking, last.scores, last.supports, self._proposed)

    def moved_to(self, index: Index) -> Bootstrap:
        """The same class over an index that has grown, keeping its members and labels."""
        old, moved = self.state, Bootstrap(index, self.spec, self.feedback, self.parts)
        members = {old.pool.names[row]: weight for row, weight in enumerate(old.beliefs.members.tolist()) if weight}
        state, rows = admit_names(moved.state, list(members))
        confidence = np.zeros(len(state.pool))
        confidence[list(rows.values())] = [members[name] for name in rows]
        seeds = {old.given.seeds[name]: row for name, row in state.given.seeds.items() if name in old.given.seeds}
        state = replace(
            state.with_labels(old.labels),
            round=old.round if rows else 1,
            name_confidence=old.name_confidence,
            related=old.related,
            subclasses=old.subclasses,
            productive=old.productive,
            senses=tuple([seeds[row] for row in sense if row in seeds] for sense in old.senses),
        )
        moved.state, moved._proposed = promote(state, confidence), self._proposed
        return moved
