"""The harvests on which the sweep is trained, as they go through its steps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from bench.spilling import Spill
from bench.sweep_cases import PLANTED, Case
from harvester.arrays import mask_of
from harvester.index.lexicon.table import Lexicon
from harvester.sweep.candidates import Candidates
from harvester.sweep.core import Core
from harvester.sweep.edges import Edges
from harvester.sweep.growth import Growth
from harvester.sweep.profiles import Profiles
from harvester.sweep.ranking import Ranking
from harvester.sweep.shortlist import first_candidates, is_small, likeliest_names
from harvester.sweep.views import DenseView, SparseView
from harvester.sweep.weights import Encoders
from harvester.text.folding import fold_name
from harvester.training.gold import UNJUDGED, WRONG

_DEPTH = 1000
_MOST_BYTES = 2**36
_WIDENED_CORE, _WIDENED_SIZE, _WIDE = 85, 500, ", wide"
_BEST_LABELLED, _GIVEN_WEIGHT = ("closed", "open", "term", PLANTED), 2.0


@dataclass
class Trial:
    """One harvest on its way through the steps."""

    case: Case
    growth: Growth
    judged: frozenset[int] | None = None  # the keys of the names whose truth is known, if not all
    accepted: int = 0
    _members: tuple[Profiles | None, np.ndarray] = field(default=(None, np.empty(0)))

    @property
    def weight(self) -> float:
        return _GIVEN_WEIGHT if self.case.group in _BEST_LABELLED or self.case.group.endswith(_WIDE) else 1.0

    def restarted(self) -> Trial:
        return replace(self, growth=Growth(self.growth.model.core, self.growth.model.profiles))

    def members(self) -> np.ndarray:
        """For each candidate: the number of the member that it is, or WRONG, or UNJUDGED."""
        model = self.growth.model
        if self._members[0] is not model.profiles:
            members = self.case.gold.judge_folded(_folded_texts(model.profiles))
            if self.judged is not None:
                members[[key not in self.judged for key in model.profiles.names.keys.tolist()]] = UNJUDGED
            given = members[model.accepted]
            members[np.isin(members, given[given >= 0])] = members[model.accepted] = UNJUDGED
            self._members = model.profiles, members.astype(np.int16)
        return self._members[1]

    def labels(self, rows: np.ndarray, *, once: bool = False) -> np.ndarray:
        """1 for a member, 0 for a wrong name and -1 for any other. If `once`, so is a member's second spelling."""
        members = self.members()[rows]
        labels = np.select([members >= 0, members == WRONG], [1, 0], -1)
        if once:
            labels[(members >= 0) & ~mask_of(np.unique(members, return_index=True)[1], len(rows))] = -1
        return labels

    def ranked_labels(self, ranking: Ranking, *, once: bool = False) -> np.ndarray:
        """In the ranking's order. A decline tells how many rows are members but not which, so it teaches no order."""
        if self.case.decline:
            return self.case.decline.labels(len(ranking.order))
        return self.labels(ranking.signals.rows[ranking.order], once=once)

    def scores(self) -> tuple[float, ...]:
        """Average precision, F1, precision and accepted rows, before aliases are merged."""
        judgement, size = self.growth.judgement, max(len(self.case.gold.members) - len(self.case.spec.seeds), 1)
        order = np.argsort(-judgement.log_odds, kind="stable")
        labels = self.labels(judgement.rows[order], once=True)
        accepted = labels[: self.accepted]
        ranked, accepted = labels[labels >= 0][: max(_DEPTH, 3 * size)], accepted[accepted >= 0]
        precision_sum = (np.cumsum(ranked) / np.arange(1, len(ranked) + 1)) @ ranked
        right = int(accepted.sum())
        return precision_sum / size, 2 * right / (len(accepted) + size), right / max(len(accepted), 1), len(accepted)


@lru_cache(maxsize=1)
def _folded_texts(profiles: Profiles) -> list[str]:
    names = profiles.names
    return list(map(fold_name, profiles.corpus.texts(names.starts[names.firsts], names.ends[names.firsts])))


class Trials:
    """Starts them. The profiles of all together would not fit in memory."""

    def __init__(self, lexicons: Mapping[str, Lexicon], encoders: Sequence[Encoders]) -> None:
        """There are encoders for each fold."""
        self._lexicons, self._encoders, self._spill = lexicons, encoders, Spill(_MOST_BYTES)

    def first(self, cores: Sequence[tuple[Case, Core]]) -> Iterator[Trial]:
        by_corpus: dict[str, list[tuple[Case, Core]]] = defaultdict(list)
        for case, core in cores:
            by_corpus[case.gold.corpus].append((case, core))
        for corpus, each in by_corpus.items():
            lexicon, shared = self._lexicons[corpus], None
            if is_small(lexicon):
                shared = self._described(each[0][0], likeliest_names(lexicon, *(core for _, core in each)))
            for case, core in each:
                profiles = shared or self._described(case, first_candidates(lexicon, core))
                yield Trial(case, Growth(core, profiles), self._judged(case))

    def widened(self, sized: Sequence[Trial]) -> Iterator[Trial]:
        """Those that a harvest would start again on a longer shortlist."""
        for trial in sized:
            core, extent = trial.growth.model.core, trial.growth.extent
            # A long shortlist must not itself say that the class is large, so the larger closed classes get one too.
            size = _WIDENED_SIZE * (core.confidence.sum() >= _WIDENED_CORE)
            if names := trial.growth.wider_candidates(self._lexicons[trial.case.gold.corpus], size):
                growth = Growth(core, self._described(trial.case, names), extent)
                yield Trial(trial.case._replace(group=trial.case.group + _WIDE), growth, trial.judged)

    def _judged(self, case: Case) -> frozenset[int] | None:
        if case.labelled_in:
            return frozenset(self._lexicons[case.labelled_in].keys.tolist())
        return None if case.has_gold else frozenset()

    def _described(self, case: Case, names: Candidates) -> Profiles:
        profiles = Profiles(self._lexicons[case.gold.corpus].corpus, names, self._encoders[case.fold])
        self._spill.move(profiles, (Candidates, DenseView, SparseView, Edges, csr_array))
        return profiles


def report(title: str, trials: Sequence[Trial]) -> None:
    groups: dict[str, dict[str, list[tuple[float, ...]]]] = defaultdict(lambda: defaultdict(list))
    for trial in (trial for trial in trials if trial.case.has_gold):
        groups[trial.case.group][trial.case.mode].append(trial.scores())
    print(f"{title}: MAP, F1, precision, accepted; {sum(not trial.growth.is_spent for trial in trials)} classes go on")
    for group, modes in groups.items():
        cells = (
            "{} {:.3f} {:.3f} {:.2f} {:4.0f}".format(mode, *np.mean(modes[mode], axis=0)) for mode in sorted(modes)
        )
        print(f"  {group:14}", *cells, sep=" | ", flush=True)
