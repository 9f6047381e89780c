"""Settles a new request against what the user has said of the class before, and says what came of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from harvester.kb.names import name_key, tidy, tidy_names
from harvester.kb.records import Action
from harvester.kb.stored import StoredClass
from harvester.model.errors import UsageError
from harvester.model.request import ClassSpec

_MOST_NAMED = 10


class SpecChanges(NamedTuple):
    """What is None stays as it is."""

    name: str | None = None
    seeds: Iterable[str] | None = None
    negatives: Iterable[str] | None = None

    def applied_to(self, spec: ClassSpec, class_name: str) -> ClassSpec:
        """A new seed stops being a negative, and the other way round. A class left without seeds goes by its name."""
        if self.name is not None and not tidy(self.name):
            raise UsageError("The new name is empty.")

        def replaced(old: tuple[str, ...], new: Iterable[str] | None, opposed: Iterable[str]) -> tuple[str, ...]:
            keys = set(map(name_key, opposed))
            return tuple(name for name in old if name_key(name) not in keys) if new is None else tidy_names(new)

        new_seeds, new_negatives = (None if each is None else tidy_names(each) for each in (self.seeds, self.negatives))
        seeds = replaced(spec.seeds, new_seeds, new_negatives or ())
        name = tidy(self.name) if self.name else spec.name or (None if seeds or spec.labels else class_name)
        return replace(spec, name=name, seeds=seeds, negatives=replaced(spec.negatives, new_negatives, new_seeds or ()))


def carry_over(spec: ClassSpec, earlier: ClassSpec) -> tuple[ClassSpec, list[str]]:
    """Seeds, negatives and labels each stay as they were, unless new ones are given. Also returns notes."""
    notes, kept = [], {}
    for part, opposed in ("seeds", spec.negatives), ("negatives", spec.seeds), ("labels", ()):
        given = getattr(spec, part)
        mentioned = set(map(name_key, (*given, *opposed)))
        if not (left := tuple(name for name in getattr(earlier, part) if name_key(name) not in mentioned)):
            continue
        if given:
            notes.append(f"The new {part} replace {_listed(left)}. `harvester restore` goes back to the earlier list.")
        else:
            kept[part] = left
            notes.append(f"Kept the {part} from last time: {_listed(left)}. --fresh leaves them out.")
    carried = {part: kept.get(part, getattr(spec, part)) for part in ("labels", "seeds", "negatives")}
    return ClassSpec(spec.name, **carried), notes


def defer_to_marks(spec: ClassSpec, stored: StoredClass) -> tuple[ClassSpec, list[str]]:
    """Leave out the seeds and negatives that contradict a mark, which was made on seeing the evidence."""
    marks = stored.marks_of((*spec.seeds, *spec.negatives))
    rejected = [seed for seed in spec.seeds if marks.get(seed) == Action.REJECT]
    accepted = [negative for negative in spec.negatives if marks.get(negative) == Action.ACCEPT]
    notes = [
        f"You {marked} {_listed(names)}, and that mark wins over the {part}. `harvester mark --clear` removes it."
        for names, marked, part in ((rejected, "rejected", "seed"), (accepted, "accepted", "negative (--not)"))
        if names
    ]
    seeds = tuple(seed for seed in spec.seeds if marks.get(seed) != Action.REJECT)
    negatives = tuple(negative for negative in spec.negatives if marks.get(negative) != Action.ACCEPT)
    # Without a name, the seeds are all that says which class is meant.
    return replace(spec, seeds=seeds if seeds or spec.name else spec.seeds, negatives=negatives), notes


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(map(repr, names[:_MOST_NAMED])) + more
