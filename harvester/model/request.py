"""What a harvest is asked to do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harvester.model.feedback import Source

_NAMING_SEEDS = 3


@dataclass(frozen=True, slots=True)
class ClassSpec:
    """A class as the user describes it: a name, seeds, or both."""

    name: str | None = None
    labels: tuple[str, ...] = ()  # other names for the class
    seeds: tuple[str, ...] = ()
    negatives: tuple[str, ...] = ()

    @property
    def nickname(self) -> str:
        """What a class is called that has no name."""
        return next(iter(self.labels), ", ".join(sorted(self.seeds)[:_NAMING_SEEDS]))

    def with_seeds(self, more: Sequence[str]) -> ClassSpec:
        return replace(self, seeds=(*self.seeds, *more))


@dataclass(frozen=True, slots=True)
class Feedback:
    """What the user has said about earlier results."""

    accepted: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    muted: frozenset[str] = frozenset()  # the `text` of each pattern that is switched off
    distinct: tuple[str, ...] = ()  # unmarked names that the user merged, split or renamed; each keeps its own row
    dropped_labels: frozenset[str] = frozenset()  # inferred names, subclasses and rivals that are not to be followed
    muted_sources: tuple[Source, ...] = ()  # what is known of those patterns, and the lists that are switched off
    trusted: tuple[Source, ...] = ()
    sought: tuple[str, ...] = ()  # names that get a row if they occur, and teach the harvest nothing


@dataclass(frozen=True, slots=True)
class Settings:
    """Budgets and parts of a harvest."""

    rounds: int | None = None  # three, and one more where seeds or pages have to be found first
    rule_files: tuple[Path, ...] = ()  # read after the built-in rules
    without: frozenset[str] = frozenset()  # names of extractors and assessors to leave out
    ranker: Path | None = None  # weights that the user fitted, in place of the shipped ones
    plugins: tuple[str, ...] = ()  # names of the extractors and assessors that were passed in, which cannot be saved


NO_FEEDBACK = Feedback()
