"""What is seen at each token, and the templates that make features of it.

An attribute gives each token a 64-bit value, or ABSENT. A template names attributes at offsets from the token:
`word`, `shape@-1`, or the conjunction `shape@-1&word`. A feature is a template with one value.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from harvester.arrays import Ints, Keys, mix
from harvester.text.spelling import hash_text

ABSENT = np.uint64(0)
EDGE = np.uint64(1)  # the value of every attribute beyond the ends of a sequence


def text_values(texts: Iterable[str]) -> Keys:
    """An empty string is absent."""
    return np.fromiter((hash_text(text) if text else 0 for text in texts), np.uint64)


def number_values(numbers: Ints) -> Keys:
    """A negative number is absent."""
    return np.where(numbers < 0, 0, numbers.astype(np.int64) + 2).astype(np.uint64)


def conjoin(first: Keys, second: Keys) -> Keys:
    return np.where((first == ABSENT) | (second == ABSENT), ABSENT, mix(first) + second)


@cache
def atoms_of(template: str) -> tuple[tuple[str, int], ...]:
    parts = (atom.partition("@") for atom in template.split("&"))
    return tuple((attribute, int(offset or 0)) for attribute, _, offset in parts)


def around(attributes: str, *offsets: int) -> list[str]:
    """A template for each of some attributes at each offset."""
    return [f"{attribute}@{offset}" if offset else attribute for attribute in attributes.split() for offset in offsets]


@dataclass
class Observations:
    """Sequences laid end to end. What depends on spelling alone is held once for each form, and so is scored once."""

    starts: Ints  # of each sequence, and one more for the end
    forms: Ints  # for each token, its row in `by_form`
    by_form: dict[str, Keys] = field(default_factory=dict)
    by_token: dict[str, Keys] = field(default_factory=dict)
    _neighbours: dict[int, Ints] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.forms)

    def shifted(self, values: Ints, offset: int, edge: int | np.uint64) -> Ints:
        """For each token, the value of the one `offset` places on, or `edge` if its sequence has none."""
        if not offset:
            return values
        moved = np.roll(values, -offset, axis=0)
        beyond = self.starts[:, None] - (np.arange(offset) + 1 if offset > 0 else -np.arange(-offset))
        moved[beyond[(beyond >= 0) & (beyond < len(values))]] = edge
        return moved

    def forms_at(self, offset: int) -> Ints:
        """Each token's neighbour, as a row of `form_values`."""
        if offset not in self._neighbours:
            self._neighbours[offset] = self.shifted(self.forms.astype(np.intp), offset, -1)
        return self._neighbours[offset]

    def form_values(self, attribute: str) -> Keys:
        return np.append(self.by_form[attribute], EDGE)

    def values(self, template: str) -> Keys:
        first, *others = (
            self.form_values(attribute)[self.forms_at(offset)]
            if attribute in self.by_form
            else self.shifted(self.by_token[attribute], offset, EDGE)
            for attribute, offset in atoms_of(template)
        )
        for other in others:
            first = conjoin(first, other)
        return first
