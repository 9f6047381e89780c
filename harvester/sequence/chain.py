"""A trained model. Both kinds are weights on features and on transitions, and so they decode alike."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from harvester.arrays import Floats, Ints, Keys
from harvester.sequence.finder import Finder
from harvester.sequence.lattice import Lattice, Posterior
from harvester.sequence.observations import Observations, atoms_of
from harvester.sequence.states import Span, States


class Weights(NamedTuple):
    """The features of one template."""

    values: Keys  # ascending
    rows: Floats  # a weight for each value and state, and a last row of zeros for values never seen

    @classmethod
    def of(cls, values: Keys, rows: Floats) -> Weights:
        return cls(values, np.vstack([rows, np.zeros((1, rows.shape[1]))], dtype=np.float32))


@dataclass(frozen=True)
class Chain:
    states: States
    weights: Mapping[str, Weights]  # by template
    transitions: Floats

    @cached_property
    def _finders(self) -> dict[str, Finder]:
        return {template: Finder(weights.values) for template, weights in self.weights.items()}

    def scores(self, seen: Observations) -> Floats:
        """For each token and state, the sum of its features' weights."""
        total = np.zeros((len(seen), len(self.states)), np.float32)
        tables: dict[int, Floats] = {}
        for template, (_, rows) in self.weights.items():
            find = self._finders[template].find
            (attribute, offset), *others = atoms_of(template)
            if others or attribute not in seen.by_form:
                _add_rows(total, rows, find(seen.values(template)))
            else:
                values = seen.form_values(attribute)
                if offset not in tables:
                    tables[offset] = np.zeros((len(values), len(self.states)), np.float32)
                _add_rows(tables[offset], rows, find(values))
        for offset, table in tables.items():
            total += table.take(seen.forms_at(offset), axis=0)
        return total

    def best_path(self, seen: Observations) -> Ints:
        return Lattice(seen.starts).best_path(self.scores(seen), self.transitions)

    def posterior(self, seen: Observations) -> Posterior:
        return Posterior(Lattice(seen.starts), self.scores(seen), self.transitions)

    def decode(self, seen: Observations) -> list[Span]:
        """The spans on the best path, each with the probability that it has just that label and those edges."""
        lattice, scores, states = Lattice(seen.starts), self.scores(seen), self.states
        starts, ends, labels = states.spans_in(lattice.best_path(scores, self.transitions), lattice.firsts)
        posterior = Posterior(lattice, scores, self.transitions)
        confidences = posterior.span_probabilities(starts, ends, states.of_spans(starts, ends, labels), states.joins)
        names = (states.labels[label] for label in labels.tolist())
        return list(map(Span, starts.tolist(), ends.tolist(), names, confidences.tolist()))

    def strong_features(self, least: float) -> dict[str, Keys]:
        """Those whose weights for some two states differ by more than `least`."""
        return {
            template: values[np.ptp(rows[:-1], axis=1) > least] for template, (values, rows) in self.weights.items()
        }


def _add_rows(total: Floats, rows: Floats, at: Ints) -> None:
    """Most templates find a feature at few tokens, and it is then quicker to touch only those."""
    found = np.flatnonzero(at >= 0)
    if 4 * len(found) > len(at):
        total += rows.take(at, axis=0)
    else:
        total[found] = total.take(found, axis=0) + rows.take(at[found], axis=0)
