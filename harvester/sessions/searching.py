"""Searches the web on a harvest's behalf, and remembers what it asked.

A harvest's queries depend on the pages that it has so far. A rerun starts with more pages and would ask others, so it
is given the earlier queries instead, which the page cache can answer.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

from harvester.files import replacing
from harvester.kb.codec import to_json
from harvester.model.report import IndexReport
from harvester.sessions.sources import Sources, add_up
from harvester.text.language import language_codes
from harvester.web import Web, WebOptions

if TYPE_CHECKING:
    from harvester.index import Index

Fetch = Callable[[Sequence[str]], "Index | None"]


def search_web(
    sources: Sources,
    service: str,
    options: WebOptions,
    language: str | None,
    purpose: object,
    explore: Callable[[Index, Fetch], object],
) -> IndexReport:
    """Index what `service` finds for the queries that `explore` passes to its `Fetch`, round by round.

    `purpose` is all that those queries depend on. The same purpose again asks the same queries.
    """
    if language is None and sources.open().is_empty:
        language = next((code for code in language_codes() if service == f"wikipedia:{code}"), None)
    report = sources.add(service, [], language)  # settles the language of a new index
    name = blake2b(to_json([service, purpose]).encode(), digest_size=16).hexdigest()
    journal = sources.cache_folder / f"queries-{name}.json"
    earlier, finished, asked_in = ([], False, None) if options.refresh else _read(journal)
    # A language that was detected in the first run's pages must not change the addresses that a rerun asks for.
    search_language = sources.language() if asked_in is None else asked_in
    web = Web(sources.cache_folder, options, search_language)
    asked: list[Sequence[str]] = []

    def fetch(queries: Sequence[str]) -> Index | None:
        asked.append(earlier[len(asked)] if len(asked) < len(earlier) else queries)
        added = sources.add(service, list(web.search(service, asked[-1])), language)
        add_up(report, added)
        if len(asked) > len(earlier):
            _write(journal, asked, search_language, finished=False)
        return sources.open() if added.documents else None

    if finished:
        for queries in earlier:
            fetch(queries)
    else:
        explore(sources.open(), fetch)
        _write(journal, asked, search_language, finished=True)
    return report


def _read(journal: Path) -> tuple[list[list[str]], bool, str | None]:
    try:
        rounds, finished, *language = json.loads(journal.read_bytes())
    except (FileNotFoundError, ValueError):  # like the rest of the cache, it can be lost
        return [], False, None
    return rounds, finished, "".join(language)  # the first release stored none


def _write(journal: Path, rounds: Sequence[Sequence[str]], language: str, *, finished: bool) -> None:
    journal.parent.mkdir(exist_ok=True)
    with replacing(journal) as file:
        file.write(to_json([rounds, finished, language]).encode())
