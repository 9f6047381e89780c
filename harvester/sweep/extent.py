"""Where a class ends.

That turns on one question: is it closed, like the planets, or open, like companies? One network answers that, and two
more say how good a list each cut would give in either case. The one best cut is chosen, since the mean of "twenty"
and "two thousand" would suit neither.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats
from harvester.learning import Network, sigmoid
from harvester.sweep.ranking import CUTS, Ranking

_BEYOND = 7  # cuts, which is about four times as deep
_OF_LABEL = ("class.label", "class.fit", "class.lead", "class.typed", "label", "beyond.label")
# Scores that fall off a cliff all but prove a class closed. Few classes have one, so the network makes little of it.
_CLIFF, _CLIFF_WEIGHT = 1.4, 6.0


class ExtentNetworks(NamedTuple):
    """Those of one step."""

    openness: Network
    if_closed: Network
    if_open: Network

    @staticmethod
    def of(step: str, networks: Mapping[str, Network]) -> ExtentNetworks:
        return ExtentNetworks(*(networks[f"{step}-{part}"] for part in ExtentNetworks._fields))


@dataclass(frozen=True)
class Extent:
    """What each step so far has said, in log odds: that the class is open, and that each of the `CUTS` is the best."""

    open_odds: tuple[float, ...] = ()
    if_closed: tuple[Floats, ...] = ()
    if_open: tuple[Floats, ...] = ()

    def after(self, ranking: Ranking, networks: ExtentNetworks) -> Extent:
        of_cuts = ranking.cut_signals()
        if_closed, if_open = networks.if_closed.logits(of_cuts), networks.if_open.logits(of_cuts)
        signals = openness_signals(of_cuts, if_closed, if_open)
        [odds] = networks.openness.logits(signals) - _CLIFF_WEIGHT * (signals["score.fall"] - _CLIFF).clip(0)
        return Extent((*self.open_odds, odds), (*self.if_closed, if_closed), (*self.if_open, if_open))

    def restarted(self) -> Extent:
        """For a longer shortlist. That is full of the parent class, so what the short one said still counts."""
        return Extent(self.open_odds)

    @property
    def openness(self) -> float:
        """The chance that the class is open."""
        return float(sigmoid(fmean(self.open_odds)))

    @property
    def size(self) -> int:
        """The number of rows that make the best list."""
        return self._best_cut(self.openness)

    @property
    def size_if_closed(self) -> int:
        return self._best_cut(0)

    @property
    def size_if_open(self) -> int:
        return self._best_cut(1)

    def measures(self) -> dict[str, float]:
        sizes = {"size_if_closed": self.size_if_closed, "size_if_open": self.size_if_open}
        return {"openness": self.openness} | {name: float(np.log(size)) for name, size in sizes.items()}

    def _best_cut(self, openness: float) -> int:
        if_closed, if_open = (sigmoid(np.mean(each, axis=0)) for each in (self.if_closed, self.if_open))
        return int(CUTS[np.argmax((1 - openness) * if_closed + openness * if_open)])


def openness_signals(of_cuts: Mapping[str, Floats], if_closed: Floats, if_open: Floats) -> dict[str, Floats]:
    """One entry, which describes the class, the place where it would end if it were closed, and the rows beyond."""
    end = if_closed.argmax(axis=0, keepdims=True)
    beyond = np.minimum(end + _BEYOND, len(CUTS) - 1)
    signals = {
        **{name: values[end] for name, values in of_cuts.items()},
        **{f"beyond.{name}": values[beyond] for name, values in of_cuts.items() if not name.startswith("class.")},
        "merit_if_closed": if_closed[end],
        "merit_if_open": if_open.max(keepdims=True),
        "depth_if_open": of_cuts["depth"][if_open.argmax(axis=0, keepdims=True)],
    }
    # What the typer makes of the class's name counts for more if the user gave it, and with no qualifier.
    is_plain = signals["class.named"] * (1 - signals["class.modified"])
    of_label = {f"plain.{name}": is_plain * values for name, values in signals.items() if name.startswith(_OF_LABEL)}
    return signals | of_label | {"plain": is_plain}
