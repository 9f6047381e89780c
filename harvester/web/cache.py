"""Answers on disk, by address."""

from __future__ import annotations

import json
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from harvester.kb.salvage import examining
from harvester.kb.sqlite import explained
from harvester.model.report import REPAIR_ADVICE, Damage
from harvester.web.messages import Answer
from harvester.web.options import WebOptions

_FILE = "answers.sqlite"
_BUSY_SECONDS = 60
_PASSING_FAILURE_SECONDS = 3600  # for so long a time-out or a busy server is not asked again
_INSERT = "REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
_KEPT_HEADERS = ("content-type", "location", "x-robots-tag")
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS answers (
        url TEXT PRIMARY KEY, status INTEGER, headers TEXT, problem TEXT, transient INTEGER, tries INTEGER,
        fetched REAL, terms TEXT, body BLOB
    )
"""


class Cache:
    """Each answer is committed as it arrives, so an interrupted run loses none. Safe across threads and processes."""

    def __init__(self, folder: Path, options: WebOptions) -> None:
        self._path = folder / _FILE
        self._options = options
        self._opened = time.time()
        # A failure says nothing of what a request would bring on other terms.
        self._terms = json.dumps([options.contact, options.timeout, options.max_bytes, sorted(options.private_hosts)])

    def get(self, url: str) -> Answer | None:
        row = self._execute("SELECT * FROM answers WHERE url = ?", url)
        if row is None or (answer := _answer(row)) is None:
            return None
        *_, terms, _ = row
        unwanted = self._options.refresh or (answer.problem and (self._options.retry_failed or terms != self._terms))
        has_passed = answer.transient and answer.fetched < self._opened - _PASSING_FAILURE_SECONDS
        return None if has_passed or (unwanted and answer.fetched < self._opened) else answer

    def put(self, answer: Answer) -> None:
        headers = {name: answer.headers[name] for name in _KEPT_HEADERS if name in answer.headers}
        self._execute(
            _INSERT,
            *(answer.url, answer.status, json.dumps(headers), answer.problem, answer.transient, answer.tries),
            *(answer.fetched, self._terms, zlib.compress(answer.body)),
        )

    def _execute(self, statement: str, *values: object) -> Any:
        with explained(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None)) as database:
                database.execute(_SCHEMA)
                return database.execute(statement, values).fetchone()


def purge_cache(folder: Path, is_kept: Callable[[list[str]], list[bool]]) -> None:
    """Erase the answers whose addresses are not to be kept, and the queries that led to any."""
    path = folder / _FILE
    if not path.exists():
        return
    with explained(path), closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as database, database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute(_SCHEMA)
        urls = [url for (url,) in database.execute("SELECT url FROM answers")]
        unwanted = [(url,) for url, kept in zip(urls, is_kept(urls), strict=True) if not kept]
        database.executemany("DELETE FROM answers WHERE url = ?", unwanted)
    for journal in folder.glob("queries-*.json"):
        journal.unlink()


def check_cache(folder: Path, *, repair: bool) -> list[Damage]:
    """A repair keeps the answers that can be read. The others are fetched again when they are next needed."""
    path, draft = folder / _FILE, folder / f"{_FILE}.draft"
    with explained(path):
        with examining(path, _BUSY_SECONDS) as wreck:
            is_unused = wreck.query("SELECT * FROM sqlite_master") == []
            is_whole = wreck.is_whole() and wreck.query("SELECT url, body FROM answers LIMIT 0") is not None
            if is_unused or (is_whole and all(map(_answer, wreck.rows("answers")))):
                return []
            remedy = REPAIR_ADVICE
            if repair:
                kept = _write_answers(draft, filter(_answer, wreck.rows("answers")))
                remedy = f"Readable answers kept: {kept:,}. Any others will be fetched again when they are needed."
        if repair:
            draft.replace(path)
    return [Damage(f"{folder.name}/{_FILE}", "Some of the fetched pages cannot be read.", remedy, repair)]


def _write_answers(path: Path, rows: Iterable[Sequence[Any]]) -> int:
    path.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA journal_mode = OFF")  # a draft is used only once it is whole
            database.execute(_SCHEMA)
            return database.executemany(_INSERT, rows).rowcount
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _answer(row: Sequence[Any]) -> Answer | None:
    """None if it is damaged. The body's compression holds a checksum."""
    try:
        url, status, headers, problem, transient, tries, fetched, _, body = row
        return Answer(
            url, int(status), dict(json.loads(headers)), zlib.decompress(body), problem, bool(transient),
            tries=int(tries), fetched=float(fetched),
        )  # fmt: skip
    except (zlib.error, TypeError, ValueError):
        return None
