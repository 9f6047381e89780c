"""What the user should know about a harvest besides its rows."""

from __future__ import annotations

from collections.abc import Iterable

from harvester.loop.absence import suggest
from harvester.loop.search import Search

_MOST_NAMED = 10


def write_notes(search: Search, found: int, guesses: int) -> list[str]:
    """`found` rows were accepted besides the user's own, and `guesses` were not."""
    return notes_on_seeds(search) + ([] if found else [_why_nothing(search, guesses)])


def notes_on_seeds(search: Search) -> list[str]:
    index, names = search.inquiry.index, search.inquiry.pool.names
    unseen = sorted(set(search.spec.seeds) - search.seeds.keys())
    notes = [
        f"The seed {seed!r} does not occur in what is indexed.{suggest(index, seed)}" for seed in unseen[:_MOST_NAMED]
    ]
    if len(unseen) > _MOST_NAMED:
        notes.append(f"{len(unseen) - _MOST_NAMED:,} more seeds do not occur either.")
    if len(search.senses) > 1:
        main, odd = (_listed(names[row] for row in rows) for rows in search.senses)
        if len(search.senses[1]) == 1:
            notes.append(
                f"The seed {odd} does not fit with {main}: it keeps other company. Remove it if it is a mistake."
            )
        else:
            notes.append(
                f"The seeds split into two senses: {main}, and apart from those {odd}. Harvest each on its own."
            )
    return notes


def _why_nothing(search: Search, guesses: int) -> str:
    inquiry = search.inquiry
    subject = repr(inquiry.labels[0].text) if inquiry.labels else "the seeds"
    if inquiry.index.main is inquiry.index.queries:
        cause, fix = "The query log is too thin to accept any new name.", "Index the site's pages as well."
    elif search.seeds:
        cause = "No new name was accepted: the seeds share too few lists or patterns with others."
        fix = "Add seeds or documents."
    elif inquiry.topic and inquiry.topic.whole.total:
        cause = f"Nothing was accepted: {subject} occurs, but seldom with members named."
        fix = "Give two or three seeds."
    else:
        cause = f"Nothing was accepted: the documents never mention {subject}."
        fix = "Try another name, other seeds or more documents."
    return f"{cause} The rows are ranked guesses. {fix}" if guesses else f"{cause} {fix}"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, sorted(names)[:_MOST_NAMED]))
