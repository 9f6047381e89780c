"""Harvests and fits in turn, so that later rounds learn to recover from the mistakes of earlier ones."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from harvester.learning import Network, save_networks
from harvester.loop.plugins import NO_PLUGINS, Plugins
from harvester.training.examples import Case, Examples, observe
from harvester.training.fitting import fit_rankers
from harvester.workers import Pool

_KEPT_PASSES = 3  # earlier ones were made by rankers that are too unlike the last


def fold_weights(folder: Path, fold: int) -> Path:
    return folder / f"fold-{fold}.npz"


@dataclass
class Training:
    """Each class is harvested by a ranker that was fitted without its fold. Those rankers are kept in `folder`."""

    folder: Path
    pool: Pool
    afresh: bool
    plugins: Plugins = NO_PLUGINS
    on_progress: Callable[[int, int], None] | None = None
    _rankers: dict[int, Path] = field(default_factory=dict)
    _passes: deque[list[Examples]] = field(default_factory=lambda: deque(maxlen=_KEPT_PASSES))
    _fittings: int = 0

    def harvest(self, cases: Sequence[Case]) -> float:
        """One pass, which gathers examples. Returns its mean average precision."""
        observed = []
        for each in self.pool.map(observe, cases, self._rankers, self.plugins):
            observed.append(each)
            if self.on_progress:
                self.on_progress(len(observed), len(cases))
        self._passes.append([examples for each in observed for examples in each.examples])
        return fmean(each.average_precision for each in observed)

    def fit_folds(self) -> Mapping[int, Path]:
        """The rankers for the next pass. Each has a file of a new name, since workers remember those they have read."""
        self._fittings += 1
        folder = self.folder / f"pass-{self._fittings}"
        folder.mkdir(parents=True, exist_ok=True)
        folds = sorted({each.fold for each in self._examples})
        for fold, networks in fit_rankers(self._examples, folds, afresh=self.afresh).items():
            assert fold is not None
            self._rankers[fold] = fold_weights(folder, fold)
            save_networks(networks, self._rankers[fold])
        return self._rankers

    def fit_all(self) -> Mapping[str, Network]:
        """Empty if no harvest consulted the ranker."""
        return fit_rankers(self._examples, [None], afresh=self.afresh).get(None, {})

    @property
    def _examples(self) -> list[Examples]:
        return [examples for each in self._passes for examples in each]
