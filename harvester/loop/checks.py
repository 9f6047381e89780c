"""Refuses a request that cannot be harvested, before any work is done."""

from __future__ import annotations

from harvester.index import Index
from harvester.model.errors import UsageError, WorkspaceError
from harvester.model.request import ClassSpec, Feedback, Settings
from harvester.state.labels import make_label
from harvester.text.identity import name_identity

LONGEST_TEXT = 300  # characters in a class name or a seed
MOST_SEEDS = 20_000


def check_request(index: Index, spec: ClassSpec, feedback: Feedback, settings: Settings, *, can_fetch: bool) -> None:
    if not (spec.name or spec.labels or spec.seeds or feedback.accepted):
        raise UsageError("There is nothing to start from. Give a class name, some seeds, or both.")
    for text in (spec.name or "", *spec.labels, *spec.seeds, *spec.negatives):
        if len(text) > LONGEST_TEXT:
            raise UsageError(
                f"{text[:40]!r}… is over {LONGEST_TEXT} characters, too long for a name. Give one name at a time."
            )
    if len(spec.seeds) + len(spec.negatives) > MOST_SEEDS:
        raise UsageError(f"There are over {MOST_SEEDS:,} seeds and negatives. A few dozen do as well.")
    if spec.name and not spec.seeds and not make_label(spec.name, index.language):
        raise UsageError(f"The class name {spec.name!r} holds no noun. Name the class in the plural, or give seeds.")
    negatives = {name_identity(name, index.language) for name in spec.negatives}
    if both := sorted(seed for seed in spec.seeds if name_identity(seed, index.language) in negatives):
        raise UsageError(f"{both[0]!r} is both a seed and a negative. Give it as one or the other.")
    if settings.rounds is not None and settings.rounds < 1:
        raise UsageError("A harvest needs at least one round.")

    if index.is_empty and not can_fetch:
        raise WorkspaceError(
            "Nothing is indexed yet. Run `harvester index FOLDER` first, or harvest with --from or --web."
        )
