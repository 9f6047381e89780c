"""What the user should know about a harvest besides its rows."""

from __future__ import annotations

from collections.abc import Iterable

from harvester.model.request import ClassSpec
from harvester.results.absence import suggest
from harvester.results.ambiguity import two_circles
from harvester.state import State
from harvester.state.ranked import RankedNames

_MOST_NAMED = 10


def write_notes(ranked: RankedNames, spec: ClassSpec, found: int, guesses: int) -> list[str]:
    """`found` rows were accepted besides the user's own, and `guesses` were not."""
    return (
        notes_on_seeds(ranked.state, spec)
        + _on_ambiguity(ranked)
        + ([] if found else [_why_nothing(ranked.state, guesses)])
    )


def notes_on_seeds(state: State, spec: ClassSpec) -> list[str]:
    index, names = state.index, state.pool.names
    unseen = sorted(set(spec.seeds) - state.given.seeds.keys())
    notes = [
        f"The seed {seed!r} does not occur in what is indexed.{suggest(index, seed)}" for seed in unseen[:_MOST_NAMED]
    ]
    if len(unseen) > _MOST_NAMED:
        notes.append(f"{len(unseen) - _MOST_NAMED:,} more seeds do not occur either.")
    if len(state.senses) > 1:
        main, odd = (_listed(names[row] for row in rows) for rows in state.senses)
        if len(state.senses[1]) == 1:
            notes.append(
                f"The seed {odd} does not fit with {main}: it keeps other company. Remove it if it is a mistake."
            )
        else:
            notes.append(
                f"The seeds split into two senses: {main}, and apart from those {odd}. Harvest each on its own."
            )
    return notes


def _on_ambiguity(ranked: RankedNames) -> list[str]:
    """A class name or a second member would have chosen the sense."""
    state = ranked.state
    if state.named_by_user or len(state.given.verdicts) > 1 or not state.given.seeds:
        return []
    seed, row = next(iter(state.given.seeds.items()))
    if not (circles := two_circles(ranked, row)):
        return []
    one, other = (_listed(ranked.table.names[row] for row in rows.tolist()) for rows in circles)
    return [
        f"The seed {seed!r} has two senses: beside {one}, and beside {other}. "
        "Add a second seed or a class name to choose one."
    ]


def _why_nothing(state: State, guesses: int) -> str:
    subject = repr(state.labels[0].text) if state.labels else "the seeds"
    if state.index.main is state.index.queries:
        cause, fix = "The query log is too thin to accept any new name.", "Index the site's pages as well."
    elif state.given.seeds:
        cause = "No new name was accepted: the seeds share too few lists or patterns with others."
        fix = "Add seeds or documents."
    elif state.class_mentions and state.class_mentions.whole.total:
        cause = f"Nothing was accepted: {subject} occurs, but seldom with members named."
        fix = "Give two or three seeds."
    else:
        cause = f"Nothing was accepted: the documents never mention {subject}."
        fix = "Try another name, other seeds or more documents."
    return f"{cause} The rows are ranked guesses. {fix}" if guesses else f"{cause} {fix}"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, sorted(names)[:_MOST_NAMED]))
