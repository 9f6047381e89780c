"""One step's order of the names, described for the networks that judge where the class ends.

A class that goes on has leaders which are named only once, seeds that are little alike, and scores that fall slowly.
One that has ended has frequent leaders, which the bootstrap found in lists together, and then a step down.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from harvester.arrays import Floats, Ints, top
from harvester.learning import logit, sigmoid
from harvester.sweep.class_model import ClassModel, Signals
from harvester.sweep.label import label_measures

CUTS = np.unique(np.geomspace(2, 40_000, 52).astype(np.int64))
_DEPTHS = (10, 50, 250, 1250)  # ranks at which the class as a whole is read
_SURENESS = (0.02, 0.995)
_RARE = 2  # hits
_STAND_INS = 3  # leading rows, where there are no seeds
_AS_FREQUENT = 1 / 3  # of the seeds' hits
_SEED_VIEWS = ("type", "meaning", "usage", "nearby", "contexts", "lists")
# How the names begin of those measures of the class that say how sure its rows are.
_CALIBRATING = (
    *("seeded", "named", "modified", "lexicon", "size", "bootstrap"),
    *("curve", "rare", "hits", "seeds.rank", "seeds.as_frequent", "fit.members"),
)
# Signals whose level just above a cut, and fall across it, are measured.
_FOLLOWED = (
    *("bootstrap.confidence", "label.name", "label.head_nearby", "label.head_last", "link.peers"),
    *("meaning.anchors", "usage.anchors", "type.anchors", "meaning.discriminant", "name.hits", "name.confidence"),
    *("type.members", "contexts.members", "words.members", "lists.members", "label.fit", "label.lead"),
    *("signature", "bootstrap.text signature", "bootstrap.theme", "bootstrap.walk", "bootstrap.pooled"),
)


class Ranking:
    """The judged rows of one step, ordered by their scores."""

    def __init__(self, model: ClassModel, signals: Signals, scores: Floats) -> None:
        self.model, self.signals, self.scores = model, signals, scores
        self.order = np.argsort(-scores, kind="stable")
        self.ranks = np.argsort(self.order) + 1
        self.cuts: Ints = CUTS.clip(max=len(scores))

    def cut_signals(self) -> dict[str, Floats]:
        """An entry for each of the `cuts`."""
        depth, inside = np.log(self.cuts), self._band(self.scores, 0.5, 1)
        signals = {
            "depth": depth,
            "depth.lexicon": depth - self.of_class["lexicon"],
            "depth.bootstrap": depth - self.of_class["bootstrap.size"],
            "score": inside,
            "score.fall": inside - self._band(self.scores, 1, 2),
            "score.fallen": self._band(self.scores, 0, 0.25) - inside,
        }
        for name in _FOLLOWED:
            signals[name] = self._band(self.signals.of_names[name], 0.5, 1)
            signals[f"{name}.fall"] = signals[name] - self._band(self.signals.of_names[name], 1, 3)
        return signals | {f"class.{name}": np.full(len(depth), value) for name, value in self.of_class.items()}

    def odds_signals(self, cut: int, extent: Mapping[str, float]) -> dict[str, Floats]:
        """An entry for each row, from which its probability follows once the best cut is known."""
        at_cut = self.scores[self.order[cut - 1]]
        of_class = {name: value for name, value in self.of_class.items() if name.startswith(_CALIBRATING)}
        of_class |= {"depth": np.log(cut), "at_cut": at_cut, "inside": self.scores[self.order[:cut]].mean()}
        of_class |= extent
        of_rows = {"score": self.scores, "above_cut": self.scores - at_cut, "beyond_cut": np.log(self.ranks / cut)}
        of_rows["bootstrap"] = self.signals.of_names["bootstrap.confidence"]
        return of_rows | {f"class.{name}": np.full(len(self.scores), value) for name, value in of_class.items()}

    @cached_property
    def of_class(self) -> dict[str, float]:
        core, order, of_names = self.model.core, self.order, self.signals.of_names
        hits, found = self.model.profiles.names.hits[self.signals.rows], core.confidence * ~core.accepted
        curve = np.interp(_DEPTHS, np.arange(1, len(order) + 1), self.scores[order])
        measures = {
            "modified": core.named_by_user and bool(core.modifiers),
            "size": np.log1p(sigmoid(self.scores).sum()),
            "bootstrap.size": np.log1p(found.sum()),
            "bootstrap.sure": np.log1p(np.count_nonzero(found > 0.5)),
            "bootstrap.certainty": float(logit(np.clip(core.sureness, *_SURENESS))),
            "bootstrap.agreement": core.score("agreement")[top(found, _DEPTHS[0])].sum(),
            **{f"curve.{depth}": score for depth, score in zip(_DEPTHS, curve, strict=True)},
            **{f"rare.{depth}": np.mean(hits[order[:depth]] <= _RARE) for depth in _DEPTHS},
            **{f"hits.{depth}": of_names["name.hits"][order[:depth]].mean(dtype=float) for depth in _DEPTHS[1:3]},
        }
        measures |= label_measures(core, self.model.profiles)
        return {name: float(value) for name, value in (measures | self.signals.of_class | self._of_seeds()).items()}

    def _of_seeds(self) -> dict[str, float]:
        """A seed's rank among the names most like the other seeds is about that of any member, so it tells the size."""
        rows, of_names, profiles = self.signals.rows, self.signals.of_names, self.model.profiles
        seeds = np.flatnonzero(np.isin(rows, self.model.accepted))
        can_compare = len(seeds) > 1
        seeds = seeds if len(seeds) else self.order[:_STAND_INS]
        hits = profiles.names.hits[rows]
        is_frequent = hits >= _AS_FREQUENT * np.median(hits[seeds])
        likeness = {view: of_names[f"{view}.anchors"].astype(float) for view in _SEED_VIEWS}

        def usual_rank(values: Floats, weights: Floats) -> float:
            order = np.argsort(values)
            above = np.cumsum(weights[order][::-1])[::-1]
            return float(np.log1p(above[np.searchsorted(values[order], values[seeds])]).mean())

        alike, weights = np.sum(list(likeness.values()), axis=0), profiles.weights[rows]
        measures = {
            **{f"alike.{view}": values[seeds].mean() * can_compare for view, values in likeness.items()},
            "rank_alike": usual_rank(alike, weights) * can_compare,
            "rank_alike_frequent": usual_rank(alike, weights * is_frequent) * can_compare,
            "rank_by_label": usual_rank(of_names["label.name"], weights),
            "rank": np.log(self.ranks[seeds]).mean(),
            "score": self.scores[seeds].mean(),
            "hits": np.log1p(hits[seeds]).mean(),
            "as_frequent": np.log1p(sigmoid(self.scores) @ is_frequent),
        }
        return {f"seeds.{name}": value for name, value in measures.items()}

    def _band(self, values: Floats, start: float, end: float) -> Floats:
        """For each cut, the mean over the ranks between two multiples of it."""
        sums, count = np.append(0, np.cumsum(values[self.order], dtype=float)), len(values)
        first = np.minimum((self.cuts * start).astype(np.int64), count - 1)
        last = np.clip((self.cuts * end).astype(np.int64), first + 1, count)
        return np.asarray((sums[last] - sums[first]) / (last - first))
